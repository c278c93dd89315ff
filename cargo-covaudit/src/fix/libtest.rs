//! Reads what the test harness prints.

use std::time::Duration;

use super::child::{End, Finished};
use super::outcome::Outcome;

/// How much of a panic's message is shown.
const MAX_LINES: usize = 8;

pub enum Verdict {
    Ok,
    Failed,
}

/// What a test's own line says, if it came to that.
pub fn verdict(finished: &Finished, name: &str) -> Option<Verdict> {
    finished.stdout.lines().find_map(|line| {
        match line.strip_prefix("test ")?.strip_prefix(name)?.trim_start_matches(" - should panic")
        {
            " ... ok" => Some(Verdict::Ok),
            " ... FAILED" => Some(Verdict::Failed),
            _ => None,
        }
    })
}

/// The outcome of a run of one test, which had this much time. `None` if no test has the name.
pub fn outcome(finished: &Finished, limit: Duration) -> Option<Outcome> {
    Some(match finished.end {
        End::TimedOut => Outcome::TimedOut(limit),
        End::Succeeded if finished.stdout.contains("test result: ok. 0 passed") => return None,
        End::Succeeded => Outcome::Passed,
        End::Failed => {
            let lines: Vec<&str> = finished.stderr.lines().chain(finished.stdout.lines()).collect();
            let message = panic_message(&lines).or_else(|| other_cause(&lines));
            Outcome::Failed(message.unwrap_or_else(|| "it failed".to_owned()))
        }
    })
}

/// Where and why a test panicked.
fn panic_message(lines: &[&str]) -> Option<String> {
    let (start, place) = lines.iter().enumerate().find_map(|(index, line)| {
        Some((index, &line[line.find("panicked at ").filter(|_| line.starts_with("thread '"))?..]))
    })?;
    let is_own = |line: &&str| {
        !(line.is_empty()
            || line.starts_with("note: run with")
            || line.starts_with("error: test failed"))
    };
    let message = lines[start + 1..].iter().copied().take_while(is_own);
    Some([place].into_iter().chain(message).take(MAX_LINES).collect::<Vec<_>>().join("\n"))
}

/// How a test ended that did not panic.
fn other_cause(lines: &[&str]) -> Option<String> {
    let from = |cause| lines.iter().find_map(|line| Some(&line[line.find(cause)?..]));
    let said = ["Error: ", "did not panic", "overflowed its stack"].into_iter().find_map(from);
    // Cargo puts this in parentheses.
    let end = ["signal: ", "exit status: ", "exit code: "].into_iter().find_map(from);
    let end = end.map(|end| format!("its process ended with {}", end.trim_end_matches(')')));
    said.map(str::to_owned).or(end)
}
