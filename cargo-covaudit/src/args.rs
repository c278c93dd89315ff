//! The command line, and the flags that every command shares.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use covaudit_engine::cover::{self, Strength};
use covaudit_engine::source::workspace::Selection;

use crate::command::{check, explain, generate, init, report, rows};

const EXAMPLES: &str = "\
Examples:
  cargo covaudit                      Audit; with no config, infer the spaces
  cargo covaudit init                 Write those spaces to covaudit.toml
  cargo covaudit fix --record         Add passing tests for the gaps
  cargo covaudit --fail-under 90      Gate in CI
  cargo covaudit report --format html > coverage.html

Exit status: 0 passed, 1 the gate or a denied lint failed, 2 could not run.";

/// Shows which combinations of options a crate's tests never try, and writes the missing tests
#[derive(Parser)]
#[command(name = "cargo-covaudit", bin_name = "cargo covaudit", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: check::Args,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Subcommand)]
pub enum Command {
    /// Measure the tests against each space (the default)
    Check(check::Args),
    /// List the calls that the scanner saw, with their values and status
    Rows(rows::Args),
    /// Print the fewest cases that complete a space
    Generate(generate::Args),
    /// Write the missing cases into the tests
    Fix(crate::fix::Args),
    /// Explain a space: its pair matrix, exclusions, bounds, and what each test adds
    Report(report::Args),
    /// Say which tests cover a combination, or why none can
    Explain(explain::Args),
    /// Propose spaces, and add them to covaudit.toml
    Init(init::Args),
    /// Print the JSON Schema of covaudit.toml
    Schema,
    /// Print a shell's completion script for `cargo-covaudit`
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    /// Parses the arguments, with or without the `covaudit` that cargo puts first.
    pub fn from_environment() -> Self {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        if words.get(1).is_some_and(|word| word == "covaudit") {
            words.remove(1);
        }
        let mut command = Self::command();
        let matches = command.try_get_matches_from_mut(words).unwrap_or_else(|error| error.exit());
        // `check`'s flags stand at the top only for when no command is named.
        if let Some(name) = matches.subcommand_name() {
            let mut own = command.get_arguments().filter(|arg| !arg.is_global_set());
            let is_given = |id: &str| {
                matches.ids().any(|given| given == id)
                    && matches.value_source(id) == Some(ValueSource::CommandLine)
            };
            if let Some(flag) =
                own.find(|arg| is_given(arg.get_id().as_str())).and_then(|arg| arg.get_long())
            {
                let message = format!("write `--{flag}` after `{name}`");
                command.clone().error(ErrorKind::ArgumentConflict, message).exit();
            }
        }
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

/// What to audit, and how to talk about it.
#[derive(Args, Clone)]
pub struct Scope {
    /// Read this config in place of the workspace's; spaces without `call` then need no crate
    #[arg(long, global = true, value_name = "FILE", help_heading = "Spaces")]
    pub config: Option<PathBuf>,
    /// Only this space (repeatable)
    #[arg(long = "space", global = true, value_name = "NAME", help_heading = "Spaces")]
    pub spaces: Vec<String>,
    /// Cover combinations of N parameters, whatever the config says
    #[arg(long, global = true, value_name = "N", help_heading = "Spaces")]
    #[arg(value_parser = strength)]
    pub strength: Option<Strength>,

    /// Path to Cargo.toml
    #[arg(short, long, global = true, value_name = "PATH", help_heading = "Packages")]
    pub manifest_path: Option<PathBuf>,
    /// Package to audit
    #[arg(short, long = "package", global = true, value_name = "SPEC", help_heading = "Packages")]
    pub packages: Vec<String>,
    /// Audit all packages in the workspace
    #[arg(long, global = true, help_heading = "Packages")]
    pub workspace: bool,
    /// Leave a package out of --workspace
    #[arg(long, global = true, value_name = "SPEC", help_heading = "Packages")]
    pub exclude: Vec<String>,
    /// Features to activate, separated by spaces or commas
    #[arg(short = 'F', long, global = true, help_heading = "Packages")]
    pub features: Vec<String>,
    /// Activate all features
    #[arg(long, global = true, help_heading = "Packages")]
    pub all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long, global = true, help_heading = "Packages")]
    pub no_default_features: bool,
    /// Read `cfg` as for this target
    #[arg(long, global = true, value_name = "TRIPLE", help_heading = "Packages")]
    pub target: Option<String>,

    /// The library's unit tests
    #[arg(long, global = true, help_heading = TESTS)]
    pub lib: bool,
    /// Unit and integration tests
    #[arg(long, global = true, help_heading = TESTS)]
    pub tests: bool,
    /// This integration test target
    #[arg(long, global = true, value_name = "NAME", help_heading = TESTS)]
    pub test: Vec<String>,
    /// Doctests
    #[arg(long, global = true, help_heading = TESTS)]
    pub doc: bool,
    /// Only tests whose name holds this text
    #[arg(long, global = true, value_name = "TEXT", help_heading = TESTS)]
    pub filter: Vec<String>,
    /// No tests whose name holds this text
    #[arg(long, global = true, value_name = "TEXT", help_heading = TESTS)]
    pub skip: Vec<String>,
    /// Count `#[ignore]` tests too
    #[arg(long, global = true, help_heading = TESTS)]
    pub include_ignored: bool,

    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        env = "CARGO_TERM_COLOR",
        hide_env_values = true
    )]
    #[arg(default_value = "auto", help_heading = "Output")]
    pub color: ColorChoice,
    /// Print no progress, notes or hints
    #[arg(short, long, global = true, help_heading = "Output")]
    pub quiet: bool,
}

const TESTS: &str = "Tests (by default all, doctests too)";

fn strength(text: &str) -> Result<Strength, &'static str> {
    text.parse().ok().and_then(Strength::new).ok_or("expected a whole number from 1")
}

impl Scope {
    pub fn selection(&self) -> Selection {
        Selection {
            packages: self.packages.clone(),
            workspace: self.workspace,
            exclude: self.exclude.clone(),
            features: self.features.clone(),
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            lib: self.lib,
            tests: self.tests,
            test: self.test.clone(),
            doc: self.doc,
            filter: self.filter.clone(),
            skip: self.skip.clone(),
            include_ignored: self.include_ignored,
        }
    }

    /// A command to type next, with the flags that make it speak of the same spaces and tests.
    pub fn command_line(&self, command: &str) -> String {
        let path =
            |path: &Option<PathBuf>| path.iter().map(|path| path.display().to_string()).collect();
        let valued: [(&str, Vec<String>); 11] = [
            ("--manifest-path", path(&self.manifest_path)),
            ("--config", path(&self.config)),
            ("--space", self.spaces.clone()),
            ("--strength", self.strength.iter().map(Strength::to_string).collect()),
            ("-p", self.packages.clone()),
            ("--exclude", self.exclude.clone()),
            ("--features", self.features.clone()),
            ("--target", self.target.iter().cloned().collect()),
            ("--test", self.test.clone()),
            ("--filter", self.filter.clone()),
            ("--skip", self.skip.clone()),
        ];
        let switches = [
            ("--workspace", self.workspace),
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
            ("--lib", self.lib),
            ("--tests", self.tests),
            ("--doc", self.doc),
            ("--include-ignored", self.include_ignored),
        ];
        let mut words: Vec<&str> =
            ["cargo", "covaudit"].into_iter().chain(command.split_whitespace()).collect();
        words.extend(
            valued
                .iter()
                .flat_map(|(flag, values)| values.iter().flat_map(|value| [*flag, value.as_str()])),
        );
        words.extend(switches.iter().filter(|(_, is_on)| *is_on).map(|&(flag, _)| flag));
        shell_words::join(words)
    }
}

/// The space that a command may be given by name, as with `--space`.
#[derive(Args)]
pub struct Only {
    /// Only this space
    #[arg(value_name = "SPACE")]
    pub name: Option<String>,
}

/// The formats of a command that has no page for CI.
#[derive(Clone, Copy, ValueEnum)]
pub enum PlainFormat {
    Human,
    Json,
}

/// How hard to search for a small suite.
#[derive(Args, Clone, Copy)]
pub struct Search {
    /// How much work to spend on making the suite small
    #[arg(long, value_enum, default_value = "normal")]
    pub effort: Effort,
    /// Another seed gives another suite; the same seed, the same
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Effort {
    Quick,
    Normal,
    Thorough,
}

impl Search {
    pub fn request<'a>(self) -> cover::Request<'a> {
        let effort = match self.effort {
            Effort::Quick => cover::Effort::Quick,
            Effort::Normal => cover::Effort::Normal,
            Effort::Thorough => cover::Effort::Thorough,
        };
        cover::Request { effort, seed: self.seed, ..cover::Request::default() }
    }
}
