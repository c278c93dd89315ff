//! Times the language server from the editor's side of its pipes.

#[expect(dead_code, reason = "the protocol tests use the rest")]
#[path = "../../../covaudit-lsp/tests/protocol/client.rs"]
mod client;
mod jobs;
mod typist;
mod usage;

use std::fs;
use std::path::{Path, PathBuf};

use self::client::Client;
use self::typist::Typist;
pub use self::usage::Usage;
use crate::measure::{Bench, Build};
use crate::workspaces::Shape;
use crate::{published, table};

/// The requests about a place in a file.
pub const REQUESTS: [&str; 6] =
    ["hover", "inlayHint", "codeLens", "completion", "definition", "codeAction"];
const LONG_SESSION: usize = 10_000;

/// A folder to open, and the package within it that gets the typing.
struct Input {
    name: String,
    root: PathBuf,
    package: PathBuf,
}

pub fn run(bench: &Bench, crates: &[String]) {
    let usual = [published::USUAL[0].to_owned()];
    for name in if crates.is_empty() { &usual } else { crates } {
        let root = published::copy(bench, name);
        let larger = ten_times(name, &root, bench.folder("ten"));
        compare(bench, &Input { name: name.clone(), package: root.clone(), root });
        compare(bench, &larger);
    }
    for (size, shape) in [("small", Shape::SMALL), ("large", Shape::LARGE)] {
        let root = bench.folder(size);
        let name = format!("a {size} crate of {} lines", shape.write(&root));
        compare(bench, &Input { name, package: root.join("p0"), root });
    }
}

/// The baseline is what an editor would have to run without a server.
fn compare(bench: &Bench, input: &Input) {
    let check = bench.sample(&[0, 1], || bench.build.covaudit(&input.root, "check --workspace"));
    let title = format!("In the editor, on {} (`check`: {})", input.name, table::time(check.wall));
    let columns = ["job", "median", "95%", "÷ `check`", "CPU", "output"];
    table::header(&title, &[&columns, table::compared(bench)].concat());
    let others = bench.other.as_ref().map(|build| jobs::time_all(bench, build, input));
    for ours in jobs::time_all(bench, &bench.build, input) {
        let median = ours.percentile(50);
        let cells = [
            ours.job.to_owned(),
            table::time(median),
            table::time(ours.percentile(95)),
            table::ratio(median, check.wall),
            ours.cpu.map_or_default(table::time),
            table::output(ours.output),
        ];
        let other = others.iter().flatten().find(|other| other.job == ours.job);
        let compared = other.map(|other| {
            table::comparison((median, ours.output), (other.percentile(50), other.output))
        });
        table::line(cells.into_iter().chain(compared.into_iter().flatten()));
    }
}

/// Shows the server's memory over many edits, each of which is audited.
pub fn long_session(bench: &Bench, crates: &[String]) {
    let name = crates.first().map_or(published::USUAL[0], String::as_str);
    let root = published::copy(bench, name);
    let mut client = start(&bench.build, &root);
    if Usage::of(&client).is_none() {
        return println!("\nLeaving out the server's memory, which is measured on Linux only");
    }
    let mut typist = Typist::new(&mut client, &root);
    table::header(&format!("The server's memory on {name}"), &["edits", "resident", "peak"]);
    for edits in 1..=LONG_SESSION {
        // New names each time, in case any table keeps them.
        typist.press(&mut client, &format!(" + n{edits}"));
        if edits == 100 || edits % (LONG_SESSION / 5) == 0 {
            let usage = Usage::of(&client).expect("the server runs");
            let sizes = [usage.resident_bytes, usage.peak_bytes].map(table::bytes);
            table::line([edits.to_string()].into_iter().chain(sizes));
        }
    }
}

/// Starts the server on a folder, and waits for its first diagnostics.
pub fn start(build: &Build, root: &Path) -> Client {
    let mut client = Client::start(build.program("covaudit-lsp"), client::introduction(&[root]));
    client.settle();
    client
}

/// A workspace of ten copies of a package, each with its spaces.
fn ten_times(name: &str, package: &Path, root: PathBuf) -> Input {
    let members = Vec::from_iter((0..10).map(|index| format!("copy{index}")));
    let workspace = format!("[workspace]\nresolver = '2'\nmembers = {members:?}\n");
    fs::write(root.join("Cargo.toml"), workspace).unwrap();
    let manifest =
        fs::read_to_string(package.join("Cargo.toml")).unwrap().replace("[workspace]", "");
    for (index, member) in members.iter().enumerate() {
        covaudit_tests::copy(package, &root.join(member));
        let prefix = if index == 0 { "" } else { member };
        let renamed = manifest.replacen("\nname = \"", &format!("\nname = \"{prefix}"), 1);
        fs::write(root.join(member).join("Cargo.toml"), renamed).unwrap();
    }
    Input { name: format!("{name}, ten times"), package: root.join(&members[0]), root }
}
