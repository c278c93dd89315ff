//! Runs a command several times, and reports its time, peak memory and a hash of its output.
//!
//! Invariant: this process stays small, since a child's peak memory starts from its parent's.

use std::cell::Cell;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use wait4::Wait4;
use walkdir::WalkDir;

/// After this much time, no further run of the same command starts.
const PATIENCE: Duration = Duration::from_secs(2);

/// Commands that are compared run this often however long they take, so that one slow spell of the
/// machine decides no ratio.
const FEWEST_TURNS: usize = 3;

pub struct Bench {
    pub build: Build,
    /// The build to compare with.
    pub other: Option<Build>,
    pub runs: usize,
    pub scratch: TempDir,
    /// How many jobs have failed, in either build.
    pub failures: Cell<usize>,
}

/// A folder that holds the two programs.
pub struct Build(PathBuf);

#[derive(Clone, Copy)]
pub struct Sample {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
    pub output: Output,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Hash(u64),
    /// Two runs disagreed.
    Varies,
    Failed,
}

/// One job, done by the build under test and by the one to compare with.
pub struct Measured {
    pub ours: Sample,
    pub other: Option<Sample>,
}

impl Sample {
    /// The median times and the highest peak.
    fn of_all(samples: &[Sample]) -> Sample {
        let median = |time: fn(&Sample) -> Duration| {
            let mut times = Vec::from_iter(samples.iter().map(time));
            times.sort();
            times[times.len() / 2]
        };
        Sample {
            wall: median(|sample| sample.wall),
            cpu: median(|sample| sample.cpu),
            peak_bytes: samples.iter().map(|sample| sample.peak_bytes).max().unwrap_or(0),
            output: match samples[0].output {
                first if samples.iter().all(|sample| sample.output == first) => first,
                _ => Output::Varies,
            },
        }
    }
}

impl Build {
    pub fn in_folder(folder: &Path) -> Build {
        Build(folder.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", folder.display())))
    }

    pub fn program(&self, name: &str) -> Command {
        Command::new(self.0.join(name))
    }

    pub fn covaudit(&self, folder: &Path, arguments: &str) -> Command {
        let mut command = self.program("cargo-covaudit");
        command.arg("covaudit").args(arguments.split_whitespace()).current_dir(folder);
        command
    }
}

impl Bench {
    /// An empty folder for an input.
    pub fn folder(&self, name: &str) -> PathBuf {
        let folder = self.scratch.path().join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// Measures `cargo covaudit ARGUMENTS` in a folder.
    pub fn covaudit(&self, folder: &Path, arguments: &str) -> Measured {
        self.each_build(|build| self.sample(&[0], || build.covaudit(folder, arguments)))
    }

    /// The same in turns with a baseline, whose sample comes first. A shared machine's speed can
    /// halve from one minute to the next.
    pub fn beside(
        &self,
        baseline: impl Fn() -> Command,
        folder: &Path,
        arguments: &str,
    ) -> (Sample, Measured) {
        let run = |build: &Build| self.run_once(&[0], build.covaudit(folder, arguments));
        let (mut base, mut ours, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for _ in self.turns(FEWEST_TURNS) {
            base.push(self.run_once(&[0], baseline()));
            others.extend(self.other.as_ref().map(run));
            ours.push(run(&self.build));
        }
        let other = self.other.as_ref().map(|_| Sample::of_all(&others));
        (Sample::of_all(&base), Measured { ours: Sample::of_all(&ours), other })
    }

    /// Measures a command that changes the folder, which `restore` writes afresh before each
    /// run. The files that it leaves count as its output.
    pub fn covaudit_after(&self, folder: &Path, arguments: &str, restore: impl Fn()) -> Measured {
        self.each_build(|build| {
            let mut sample = self.sample(&[0], || {
                restore();
                build.covaudit(folder, arguments)
            });
            if let Output::Hash(hash) = &mut sample.output {
                *hash ^= hash_of_files(folder);
            }
            sample
        })
    }

    /// The build under test goes last, so that [`Bench::output`] is its own.
    pub fn each_build(&self, measure: impl Fn(&Build) -> Sample) -> Measured {
        let other = self.other.as_ref().map(&measure);
        Measured { ours: measure(&self.build), other }
    }

    /// Measures a command, which must exit with one of `statuses`.
    pub fn sample(&self, statuses: &[i32], command: impl Fn() -> Command) -> Sample {
        Sample::of_all(&Vec::from_iter(self.turns(1).map(|_| self.run_once(statuses, command()))))
    }

    fn turns(&self, fewest: usize) -> impl Iterator<Item = usize> {
        let started = Instant::now();
        (0..self.runs).take_while(move |&turn| turn < fewest || started.elapsed() < PATIENCE)
    }

    /// Notes a failure, and lets the other jobs go on.
    pub fn fail(&self, report: &str) -> Output {
        eprintln!("{report}");
        self.failures.set(self.failures.get() + 1);
        Output::Failed
    }

    /// Leaves out the scratch folder's name, which differs between runs of the benchmark.
    pub fn hash(&self, lines: impl IntoIterator<Item = String>) -> Output {
        let scratch = self.scratch.path().to_string_lossy();
        let mut hasher = DefaultHasher::new();
        lines.into_iter().for_each(|line| line.replace(&*scratch, "").hash(&mut hasher));
        Output::Hash(hasher.finish())
    }

    /// What the latest run printed.
    pub fn output(&self) -> BufReader<File> {
        BufReader::new(File::open(self.scratch.path().join("stdout")).unwrap())
    }

    fn run_once(&self, statuses: &[i32], mut command: Command) -> Sample {
        let stderr = self.scratch.path().join("stderr");
        command.stdin(Stdio::null()).stderr(File::create(&stderr).unwrap());
        command.stdout(File::create(self.scratch.path().join("stdout")).unwrap());
        let started = Instant::now();
        let ended = command.spawn().and_then(Wait4::wait4);
        let wall = started.elapsed();
        let ended = ended.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let errors = || fs::read_to_string(&stderr).unwrap();
        let printed = self.output().lines().map(Result::unwrap);
        let output = match ended.status.code().filter(|code| statuses.contains(code)) {
            Some(0) => self.hash(printed),
            // A refusal is on standard error, where a success has only its progress.
            Some(_) => self.hash(printed.chain([errors()])),
            None => self.fail(&format!("{command:?}: {}\n{}", ended.status, errors())),
        };
        let usage = ended.rusage;
        Sample { wall, cpu: usage.utime + usage.stime, peak_bytes: usage.maxrss, output }
    }
}

fn hash_of_files(folder: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.unwrap();
        if entry.file_type().is_file() {
            (entry.file_name(), fs::read(entry.path()).unwrap()).hash(&mut hasher);
        }
    }
    hasher.finish()
}
