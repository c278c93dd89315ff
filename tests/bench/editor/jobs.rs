//! Every notification and request, timed in one session.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::client::{self, Client};
use super::typist::Typist;
use super::{Input, Usage};
use crate::measure::{Bench, Build, Output};

/// An even number, so that all that is typed is also taken back.
const KEYSTROKES: usize = 100;

/// After this much time, no further run of the same job starts.
const PATIENCE: Duration = Duration::from_secs(4);

pub struct Timed {
    pub job: &'static str,
    /// In ascending order.
    times: Vec<Duration>,
    /// The server's, for one run.
    pub cpu: Option<Duration>,
    /// Of the last answer, and of the diagnostics after it.
    pub output: Output,
}

struct Session<'a> {
    bench: &'a Bench,
    client: Client,
    timed: Vec<Timed>,
}

pub fn time_all(bench: &Bench, build: &Build, input: &Input) -> Vec<Timed> {
    let mut session = Session::start(bench, build, input);
    let config = input.package.join("covaudit.toml");
    let tests = session.typing(&input.package, &config);
    session.requests(&tests.file, &config);
    session.actions(&config);
    session.timed
}

impl Timed {
    pub fn percentile(&self, percent: usize) -> Duration {
        self.times[(self.times.len() * percent).div_ceil(100) - 1]
    }
}

impl<'a> Session<'a> {
    fn start(bench: &'a Bench, build: &Build, input: &Input) -> Self {
        let (mut times, mut last) = (Vec::new(), None);
        for _ in 0..bench.runs {
            drop(last.take());
            let started = Instant::now();
            last = Some(super::start(build, &input.root));
            times.push(started.elapsed());
        }
        let client = last.expect("there is at least one run");
        assert!(client.status["spaces"][0].is_object(), "{}: {:?}", input.name, client.diagnostics);
        let cpu = Usage::of(&client).map(|usage| usage.cpu);
        let mut session = Self { bench, client, timed: Vec::new() };
        session.note("first diagnostics", times, cpu, &Value::Null);
        session
    }

    fn typing(&mut self, package: &Path, config: &Path) -> Typist {
        let runs = self.bench.runs;
        self.change("a file is opened", runs, |client, run| {
            if run > 0 {
                client.close(config);
            }
            client.open(config);
        });
        let mut typist = Typist::new(&mut self.client, package);
        self.change("keystroke", KEYSTROKES, |client, _| typist.press(client, "1"));
        self.change("keystroke that leaves an open bracket", KEYSTROKES / 2, |client, _| {
            typist.press(client, "(");
        });
        let end = self.client.text(config).len();
        self.change("keystroke in the config", KEYSTROKES / 5, |client, run| {
            client.edit(config, end..end + run % 2, ["\n", ""][run % 2]);
        });
        for (job, file) in [
            ("a closed file changes", package.join("src/lib.rs")),
            ("the manifest changes", package.join("Cargo.toml")),
        ] {
            let Ok(text) = fs::read_to_string(&file) else { continue };
            self.change(job, runs, |client, run| {
                fs::write(&file, text.clone() + &"\n".repeat(run + 1)).unwrap();
                client.written(&file);
            });
            fs::write(&file, text).unwrap();
            self.client.written(&file);
            self.client.settle();
        }
        typist
    }

    fn requests(&mut self, tests: &Path, config: &Path) {
        let whole = self.client.about(tests, 0..self.client.text(tests).len());
        let space = self.after(config, "[space.");
        for (job, method, params) in [
            ("inlay hints", "inlayHint", whole),
            ("code lenses", "codeLens", space.clone()),
            ("hover", "hover", space.clone()),
            ("completing a key", "completion", self.after(config, "\nc")),
            ("completing a parameter", "completion", self.after(config, ".params]\n")),
            ("completing a function", "completion", self.after(config, "call = ")),
            ("definition", "definition", space.clone()),
            ("actions on a space", "codeAction", space),
            ("actions on a test", "codeAction", self.after(tests, "#[test]\n")),
            ("actions on a function", "codeAction", self.after(tests, "    pub fn ")),
        ] {
            self.time(job, self.bench.runs, |client, _| {
                client.request(&format!("textDocument/{method}"), params.clone())
            });
        }
    }

    fn actions(&mut self, config: &Path) {
        let space = self.after(config, "[space.");
        for title in ["Insert a case", "Insert all", "Forbid"] {
            self.resolve(title, &space);
        }
        // Without the first value of its list, a test that uses that value is out of its domain.
        let text = self.client.text(config);
        if let Some(start) = text.rfind("= [0, ").map(|at| at + "= [".len()) {
            self.client.edit(config, start..start + "0, ".len(), "");
            self.client.settle();
            let outside = self.client.diagnostics.iter().find_map(|(file, list)| {
                let found = list.iter().find(|it| it["code"] == "out-of-domain")?;
                Some(self.client.about(file, self.client.bytes(file, &found["range"])))
            });
            outside.iter().for_each(|params| self.resolve("Add", params));
            self.client.edit(config, start..start, "0, ");
        }
        let lens = self.client.request("textDocument/codeLens", space)[0]["command"].take();
        self.time("the lens's command, until its edit is audited", 1, |client, _| {
            client.heard.clear();
            client.request("workspace/executeCommand", lens.clone());
            let is_result = |message: &Value| {
                matches!(
                    message["method"].as_str(),
                    Some("workspace/applyEdit" | "window/showMessage")
                )
            };
            client.wait_until(|client| client.heard.iter().any(is_result));
            client.settle();
            let result = client.heard.iter().find(|message| is_result(message));
            unversioned(result.unwrap()["params"]["edit"].clone())
        });
    }

    /// Times the working out of the action that has this `title`, if there is one.
    fn resolve(&mut self, title: &'static str, params: &Value) {
        let actions = self.client.request("textDocument/codeAction", params.clone());
        let is_it = |action: &&Value| action["title"].as_str().unwrap().starts_with(title);
        let Some(action) = actions.as_array().unwrap().iter().find(is_it) else { return };
        self.time(title, self.bench.runs, |client, _| {
            let edit = client.request("codeAction/resolve", action.clone())["edit"].take();
            assert!(edit.is_object(), "`{title}` was refused: {:?}", client.heard.last());
            unversioned(edit)
        });
    }

    /// The parameters of a request at the end of the first `mark` in a file, or else at its start.
    fn after(&self, file: &Path, mark: &str) -> Value {
        let offset = self.client.text(file).find(mark).map_or(0, |at| at + mark.len());
        self.client.about(file, offset..offset)
    }

    /// Times a change until its diagnostics have come.
    fn change(&mut self, job: &'static str, runs: usize, mut make: impl FnMut(&mut Client, usize)) {
        self.time(job, runs, |client, run| {
            make(client, run);
            client.settle();
            Value::Null
        });
    }

    fn time(
        &mut self,
        job: &'static str,
        runs: usize,
        mut work: impl FnMut(&mut Client, usize) -> Value,
    ) {
        let (mut times, mut answer) = (Vec::new(), Value::Null);
        let before = Usage::of(&self.client);
        for run in 0..runs {
            // Keystrokes come in pairs, of which the second takes the first back.
            if run % 2 == 0 && times.iter().sum::<Duration>() > PATIENCE {
                break;
            }
            let started = Instant::now();
            answer = work(&mut self.client, run);
            times.push(started.elapsed());
        }
        let usages = before.zip(Usage::of(&self.client));
        let cpu =
            usages.map(|(before, after)| after.cpu.saturating_sub(before.cpu) / times.len() as u32);
        self.note(job, times, cpu, &answer);
    }

    fn note(
        &mut self,
        job: &'static str,
        mut times: Vec<Duration>,
        cpu: Option<Duration>,
        answer: &Value,
    ) {
        times.sort();
        let diagnostics = self.client.diagnostics.iter();
        let shown =
            diagnostics.map(|(file, list)| client::uri(file) + &Value::from(&**list).to_string());
        let output = self.bench.hash(shown.chain([answer.to_string()]));
        self.timed.push(Timed { job, times, cpu, output });
    }
}

/// A file's version counts the keystrokes so far, and a slower build is given fewer.
fn unversioned(mut edit: Value) -> Value {
    for change in edit["documentChanges"].as_array_mut().into_iter().flatten() {
        change["textDocument"]["version"] = Value::Null;
    }
    edit
}
