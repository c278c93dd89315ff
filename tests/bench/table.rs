//! Prints Markdown tables a row at a time, so that a long run shows its progress.

use std::time::Duration;

use crate::measure::{Bench, Measured};

/// Starts a table whose rows end in a measurement.
pub fn start(bench: &Bench, title: &str, columns: &[&str]) {
    let compared: &[&str] =
        if bench.other.is_some() { &["other build", "its output"] } else { &[] };
    header(title, &[columns, &["time", "CPU", "peak", "output"], compared].concat());
}

pub fn header(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(cells: &[&str], Measured { ours, other }: &Measured) {
    let hash = ours.hash.map_or("VARIES".to_owned(), |hash| format!("`{:08x}`", hash as u32));
    let peak = format!("{} MB", ours.peak_bytes.div_ceil(1_000_000));
    let mut measures = vec![time(ours.wall), time(ours.cpu), peak, hash];
    if let Some(other) = other {
        measures.push(format!("{} ({})", time(other.wall), ratio(other.wall, ours.wall)));
        measures.push(if other.hash == ours.hash { "same" } else { "DIFFERS" }.to_owned());
    }
    println!("| {} | {} |", cells.join(" | "), measures.join(" | "));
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
