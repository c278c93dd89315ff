//! Times the language server from the editor's side of its pipes.

#[expect(dead_code, reason = "the protocol tests use the rest")]
#[path = "../../covaudit-lsp/tests/protocol/client.rs"]
mod client;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;
use walkdir::WalkDir;

use self::client::Client;
use crate::measure::{Bench, Build};
use crate::workspaces::Shape;
use crate::{published, table};

const KEYSTROKES: usize = 200;
const LONG_SESSION: usize = 10_000;

/// A folder to open, and the package within it that gets the typing.
struct Input {
    name: String,
    root: PathBuf,
    package: PathBuf,
}

/// The times of one job in ascending order, and a hash of its last answer.
struct Timed {
    job: &'static str,
    times: Vec<Duration>,
    hash: u32,
}

pub fn run(bench: &Bench, crates: &[String]) {
    let usual = [published::USUAL[0].to_owned()];
    let mut inputs = Vec::new();
    for (index, name) in if crates.is_empty() { &usual } else { crates }.iter().enumerate() {
        let root = bench.folder(&format!("editor{index}"));
        covaudit_tests::copy(&published::copy(bench, name), &root);
        let larger = ten_times(name, &root, bench.folder(&format!("editor{index}-ten")));
        inputs.extend([Input { name: name.clone(), package: root.clone(), root }, larger]);
    }
    for (name, shape) in [("generated, small", Shape::SMALL), ("generated, large", Shape::LARGE)] {
        let root = bench.folder(name);
        shape.write(&root);
        inputs.push(Input { name: name.into(), package: root.join("p0"), root });
    }

    let compared: &[&str] =
        if bench.other.is_some() { &["other build", "its output"] } else { &[] };
    table::header(
        "In the editor",
        &[&["input", "job", "median", "95%", "output"], compared].concat(),
    );
    for input in &inputs {
        let other = bench.other.as_ref().map(|build| time_jobs(build, input, bench.runs));
        for (index, ours) in time_jobs(&bench.build, input, bench.runs).iter().enumerate() {
            let times = [50, 95].map(|percent| table::time(ours.percentile(percent)));
            print!(
                "| {} | {} | {} | `{:08x}` |",
                input.name,
                ours.job,
                times.join(" | "),
                ours.hash
            );
            if let Some(other) = other.as_ref().map(|other| &other[index]) {
                let (time, verdict) = (
                    other.percentile(50),
                    if other.hash == ours.hash { "same" } else { "DIFFERS" },
                );
                print!(
                    " {} ({}) | {verdict} |",
                    table::time(time),
                    table::ratio(time, ours.percentile(50))
                );
            }
            println!();
        }
    }
    long_session(&bench.build, &inputs[0]);
}

/// A workspace of ten copies of a package, each with its spaces.
fn ten_times(name: &str, package: &Path, root: PathBuf) -> Input {
    let members = Vec::from_iter((0..10).map(|index| format!("copy{index}")));
    fs::write(
        root.join("Cargo.toml"),
        format!("[workspace]\nresolver = '2'\nmembers = {members:?}\n"),
    )
    .unwrap();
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

fn time_jobs(build: &Build, input: &Input, runs: usize) -> Vec<Timed> {
    let mut started = Vec::new();
    let first = input.time("first diagnostics", runs, |_| {
        started.push(input.start(build));
        started.last().unwrap().status.clone()
    });
    drop(started);

    let mut typist = Typist::new(build, input);
    let keystroke = input.time("keystroke to diagnostics", KEYSTROKES, |_| typist.press("1"));
    let half_typed =
        input.time("the same, leaving an open bracket", KEYSTROKES, |_| typist.press("("));
    let mut timed = vec![first, keystroke, half_typed];

    let Typist { mut client, file, .. } = typist;
    let config = input.package.join("covaudit.toml");
    client.open(&config);
    let text = client.text(&config);
    timed.push(input.time("keystroke in the config", KEYSTROKES / 4, |run| {
        client.edit(&config, text.len()..text.len() + run % 2, ["\n", ""][run % 2]);
        client.settle();
        client.status.clone()
    }));
    let at = |mark: &str| {
        let offset = text.find(mark).expect("the config has a space with a call") + mark.len();
        client.about(&config, offset..offset)
    };
    let whole = client.about(&file, 0..client.text(&file).len());
    let space = at("[space.");
    for (job, params) in [
        ("inlayHint", whole.clone()),
        ("codeLens", whole),
        ("hover", space.clone()),
        ("completion", at("\nc")),
        ("definition", space.clone()),
        ("codeAction", space.clone()),
    ] {
        timed.push(
            input.time(job, runs, |_| {
                client.request(&format!("textDocument/{job}"), params.clone())
            }),
        );
    }
    let actions = client.request("textDocument/codeAction", space);
    for job in ["Insert a case", "Insert all", "Forbid"] {
        let is_it =
            |action: &&Value| action["title"].as_str().is_some_and(|title| title.starts_with(job));
        let Some(action) = actions.as_array().unwrap().iter().find(is_it) else { continue };
        timed.push(input.time(job, runs, |_| {
            let edit = client.request("codeAction/resolve", action.clone())["edit"].take();
            assert!(edit.is_object(), "`{job}` was refused: {:?}", client.heard.last());
            edit
        }));
    }
    timed
}

/// Resident memory is read from `/proc`, so it is measured on Linux only.
fn long_session(build: &Build, input: &Input) {
    let mut typist = Typist::new(build, input);
    let status = format!("/proc/{}/status", typist.client.server.id());
    let resident = || {
        let status = fs::read_to_string(&status).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        line.split_whitespace().next()?.parse::<u64>().ok()
    };
    if resident().is_none() {
        return;
    }
    table::header(&format!("The server's memory on {}", input.name), &["edits", "resident"]);
    for edits in 1..=LONG_SESSION {
        // New names each time, in case any table keeps them.
        typist.press(&format!(" + n{edits}"));
        if edits == 100 || edits % (LONG_SESSION / 4) == 0 {
            println!("| {edits} | {} MB |", resident().unwrap().div_ceil(1000));
        }
    }
}

/// Types into the last test of the package's largest file of tests.
struct Typist {
    client: Client,
    file: PathBuf,
    cursor: usize,
    typed: usize,
}

impl Typist {
    fn new(build: &Build, input: &Input) -> Self {
        let paths =
            WalkDir::new(&input.package).into_iter().map(|entry| entry.unwrap().into_path());
        let sources =
            paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
        let texts = sources.filter_map(|path| Some((fs::read_to_string(&path).ok()?, path)));
        let (text, file) = texts
            .filter(|(text, _)| text.contains("#[test]"))
            .max_by_key(|(text, _)| text.len())
            .unwrap();
        let test = text.rfind("#[test]").unwrap();
        let body = test + text[test..].find('{').unwrap() + 1;
        let mut client = input.start(build);
        client.open(&file);
        client.edit(&file, body..body, "let _ = 1;");
        client.settle();
        Self { client, file, cursor: body + "let _ = 1".len(), typed: 0 }
    }

    /// Types `text`, or takes back what was typed last, and waits for the diagnostics.
    fn press(&mut self, text: &str) -> Value {
        let text = if self.typed == 0 { text } else { "" };
        self.client.heard.clear();
        self.client.edit(&self.file, self.cursor..self.cursor + self.typed, text);
        self.typed = text.len();
        self.client.settle();
        self.client.status.clone()
    }
}

impl Input {
    fn start(&self, build: &Build) -> Client {
        let mut client =
            Client::start(build.program("covaudit-lsp"), client::introduction(&[&self.root]));
        client.settle();
        assert!(client.status["spaces"][0].is_object(), "{}: {:?}", self.name, client.diagnostics);
        client
    }

    fn time(&self, job: &'static str, runs: usize, mut work: impl FnMut(usize) -> Value) -> Timed {
        let (mut times, mut answer) = (Vec::new(), Value::Null);
        for run in 0..runs {
            let start = Instant::now();
            answer = work(run);
            times.push(start.elapsed());
        }
        times.sort();
        let mut hasher = DefaultHasher::new();
        let scratch = self.root.parent().unwrap().to_string_lossy();
        answer.to_string().replace(&*scratch, "").hash(&mut hasher);
        Timed { job, times, hash: hasher.finish() as u32 }
    }
}

impl Timed {
    fn percentile(&self, percent: usize) -> Duration {
        self.times[(self.times.len() * percent).div_ceil(100) - 1]
    }
}
