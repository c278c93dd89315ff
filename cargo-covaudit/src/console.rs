//! The two output streams: colour, `--quiet`, and a reader that goes away.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use crate::Failure;
use crate::render::style::{BAD, NOTE, WARN, paint, visible};

#[derive(Clone, Copy)]
pub struct Console {
    color: ColorChoice,
    pub quiet: bool,
}

impl Console {
    pub fn new(color: clap::ColorChoice, quiet: bool) -> Self {
        let color = match color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        Self { color, quiet }
    }

    /// Prints a result for people. Its styles are dropped where colour is off.
    pub fn print(self, styled: &str) -> Result<(), Failure> {
        let mut out = AutoStream::new(io::stdout().lock(), self.color);
        if out.current_choice() == ColorChoice::Never {
            // The stream would strip them piece by piece, with a system call for each.
            return self.print_raw(&anstream::adapter::strip_str(styled).to_string());
        }
        finish(out.write_all(styled.as_bytes()).and_then(|()| out.flush()))
    }

    /// Prints a result byte for byte.
    pub fn print_raw(self, text: &str) -> Result<(), Failure> {
        self.stream(|out| out.write_all(text.as_bytes()))
    }

    pub fn print_json(self, value: &impl Serialize) -> Result<(), Failure> {
        self.stream(|out| {
            serde_json::to_writer_pretty(&mut *out, value)?;
            out.write_all(b"\n")
        })
    }

    fn stream(
        self,
        write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        finish(write(&mut out).and_then(|()| out.flush()))
    }

    /// Prints styled text to stderr. If that fails there is nowhere left to say so.
    pub fn eprint(self, styled: &str) {
        let _ = AutoStream::new(io::stderr().lock(), self.color).write_all(styled.as_bytes());
    }

    pub fn error(self, message: &dyn Display) {
        self.say(&paint(BAD, "error"), message);
    }

    pub fn warning(self, message: &dyn Display) {
        self.say(&paint(WARN, "warning"), message);
    }

    pub fn note(self, message: &dyn Display) {
        if !self.quiet {
            self.say(&paint(NOTE, "note"), message);
        }
    }

    fn say(self, level: &str, message: &dyn Display) {
        let message = message.to_string();
        let lines: Vec<_> = message.lines().map(visible).collect();
        self.eprint(&format!("{level}: {}\n", lines.join("\n")));
    }
}

/// A closed pipe means that the reader has seen enough, and leaves the exit status as it is.
fn finish(written: io::Result<()>) -> Result<(), Failure> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("could not write the output: {error}").into())
        }
        _ => Ok(()),
    }
}
