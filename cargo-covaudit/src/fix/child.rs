//! Runs one command until it ends, falls silent for too long, or the user interrupts.
//!
//! Invariant: a command that is cut short takes the processes that it started with it.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::Failure;

const POLL: Duration = Duration::from_millis(10);

/// A command that has printed this many bytes is stopped like one that hangs.
const MAX_OUTPUT: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Succeeded,
    Failed,
    TimedOut,
}

pub struct Finished {
    pub end: End,
    pub stdout: String,
    pub stderr: String,
}

/// `patience` is how long the command may go without printing a byte to its standard output.
pub fn run(mut command: Command, patience: Option<Duration>) -> Result<Finished, Failure> {
    // Files need no reader, and cannot be held open against us by a grandchild.
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    command.stdin(Stdio::null()).stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut group = Group(command.spawn().map_err(|error| format!("cannot run cargo: {error}"))?);
    let (mut printed, mut since) = (0, Instant::now());
    let end = loop {
        super::ensure_not_interrupted()?;
        if let Some(status) = group.0.try_wait()? {
            break if status.success() { End::Succeeded } else { End::Failed };
        }
        let now = stdout.as_file().metadata()?.len();
        if now > printed {
            (printed, since) = (now, Instant::now());
        }
        if now > MAX_OUTPUT || patience.is_some_and(|patience| since.elapsed() > patience) {
            break End::TimedOut;
        }
        std::thread::sleep(POLL);
    };
    drop(group);
    let read = |file| fs::read(file).map(String::from_utf8_lossy_owned);
    Ok(Finished { end, stdout: read(&stdout)?, stderr: read(&stderr)? })
}

/// A child that takes its own children with it when dropped.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        if let Ok(Some(_)) = self.0.try_wait() {
            return;
        }
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        #[cfg(windows)]
        let _ =
            Command::new("taskkill").args(["/F", "/T", "/PID", &self.0.id().to_string()]).output();
        let _ = self.0.wait();
    }
}
