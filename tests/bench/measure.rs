//! Runs a command several times, and reports its time, peak memory and a hash of its output.
//!
//! Invariant: this process stays small, since a child's peak memory starts from its parent's.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use wait4::Wait4;

/// After this much time, no further run of the same command starts.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Bench {
    pub build: Build,
    /// The build to compare with.
    pub other: Option<Build>,
    pub runs: usize,
    pub scratch: TempDir,
}

/// A folder that holds the two programs.
pub struct Build(PathBuf);

#[derive(Clone, Copy)]
pub struct Sample {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
    /// Of the standard output; `None` if runs disagreed.
    pub hash: Option<u64>,
}

/// One job, done by the build under test and by the one to compare with.
pub struct Measured {
    pub ours: Sample,
    pub other: Option<Sample>,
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
        self.covaudit_after(folder, arguments, || {})
    }

    /// The same for a command that changes its input, which `prepare` restores before each run.
    pub fn covaudit_after(&self, folder: &Path, arguments: &str, prepare: impl Fn()) -> Measured {
        self.each_build(|build| {
            self.sample(&[0], || {
                prepare();
                build.covaudit(folder, arguments)
            })
        })
    }

    /// The build under test goes last, so that [`Bench::output`] is its own.
    pub fn each_build(&self, measure: impl Fn(&Build) -> Sample) -> Measured {
        let other = self.other.as_ref().map(&measure);
        Measured { ours: measure(&self.build), other }
    }

    /// The median times and the highest peak of a command, which must exit with one of `statuses`.
    pub fn sample(&self, statuses: &[i32], command: impl Fn() -> Command) -> Sample {
        let started = Instant::now();
        let runs = (0..self.runs).take_while(|&run| run == 0 || started.elapsed() < PATIENCE);
        let samples = Vec::from_iter(runs.map(|_| self.run_once(statuses, command())));
        let median = |time: fn(&Sample) -> Duration| {
            let mut times = Vec::from_iter(samples.iter().map(time));
            times.sort();
            times[times.len() / 2]
        };
        Sample {
            wall: median(|sample| sample.wall),
            cpu: median(|sample| sample.cpu),
            peak_bytes: samples.iter().map(|sample| sample.peak_bytes).max().unwrap_or(0),
            hash: samples[0].hash.filter(|&first| samples.iter().all(|s| s.hash == Some(first))),
        }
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
        if !ended.status.code().is_some_and(|code| statuses.contains(&code)) {
            panic!("{command:?}: {}\n{}", ended.status, fs::read_to_string(stderr).unwrap());
        }
        // The scratch folder's name differs between runs of the benchmark.
        let scratch = self.scratch.path().to_string_lossy();
        let mut hasher = DefaultHasher::new();
        for line in self.output().lines() {
            hasher.write(line.unwrap().replace(&*scratch, "").as_bytes());
        }
        let usage = ended.rusage;
        let cpu = usage.utime + usage.stime;
        Sample { wall, cpu, peak_bytes: usage.maxrss, hash: Some(hasher.finish()) }
    }
}
