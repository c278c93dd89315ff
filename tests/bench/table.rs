//! Prints Markdown tables a row at a time, so that a long run shows its progress.

use std::time::Duration;

use crate::measure::{Bench, Measured, Output};

/// Starts a table whose rows end in a measurement.
pub fn start(bench: &Bench, title: &str, columns: &[&str]) {
    header(title, &[columns, &["time", "CPU", "peak", "output"], compared(bench)].concat());
}

/// The headings of [`comparison`].
pub fn compared(bench: &Bench) -> &'static [&'static str] {
    if bench.other.is_some() { &["other build", "its output"] } else { &[] }
}

pub fn header(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(cells: &[&str], Measured { ours, other }: &Measured) {
    let measures = [time(ours.wall), time(ours.cpu), bytes(ours.peak_bytes), output(ours.output)];
    let compared =
        other.map(|other| comparison((ours.wall, ours.output), (other.wall, other.output)));
    let cells = cells.iter().map(|&cell| cell.to_owned());
    line(cells.chain(measures).chain(compared.into_iter().flatten()));
}

pub fn line(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", Vec::from_iter(cells).join(" | "));
}

/// The other build's time, and whether its output is ours.
pub fn comparison(ours: (Duration, Output), other: (Duration, Output)) -> [String; 2] {
    let verdict = match other.1 {
        Output::Hash(_) => if other.1 == ours.1 { "same" } else { "DIFFERS" }.to_owned(),
        fault => output(fault),
    };
    [format!("{} ({})", time(other.0), ratio(other.0, ours.0)), verdict]
}

pub fn output(output: Output) -> String {
    match output {
        Output::Hash(hash) => format!("`{:08x}`", hash as u32),
        Output::Varies => "VARIES".to_owned(),
        Output::Failed => "FAILED".to_owned(),
    }
}

pub fn bytes(bytes: u64) -> String {
    format!("{} MB", bytes.div_ceil(1_000_000))
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..0.01 => format!("{:.1} ms", seconds * 1e3),
        seconds @ ..1.0 => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

pub fn ratio(a: Duration, b: Duration) -> String {
    format!("{:.2}×", a.div_duration_f64(b))
}
