//! What an audit has to say, built once; the terminal, CI formats and the editor only render it.

use crate::config::{ConfigError, LintLevel, Lints};
use crate::scan::Problem;
use crate::space::ParamId;
use crate::text::{Edit, Location};

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    pub level: Level,
    pub at: Location,
    pub message: String,
    /// A few words about the text at `at`.
    pub label: Option<String>,
    pub help: Option<String>,
    /// Other places that bear on it, each with why.
    pub related: Vec<(Location, String)>,
    /// An index into [`Audit::spaces`](super::Audit::spaces).
    pub space: Option<usize>,
    /// An index into the rows of that space: the first of those that it speaks of.
    pub row: Option<usize>,
    pub mend: Option<Mend>,
}

/// What a fix needs to know.
#[derive(Clone, Debug)]
pub enum Mend {
    /// Corrects a typo in a config.
    Edit(Edit),
    /// Add cases for the missing interactions or rejections.
    AddCases,
    /// Add this Rust source to the parameter's values.
    AddValue { param: ParamId, value: String },
    /// Write `// covaudit: PARAM = VALUE` at the row's call.
    DeclareValue { param: ParamId },
    /// Write `// covaudit: runs` at the row's call.
    DeclareRuns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Note,
    Warning,
    /// The audit fails.
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code {
    /// A config is not TOML.
    TomlSyntax,
    /// Anything else that is wrong with a config, such as an unknown `call`.
    Config,
    BadComment,
    /// An inferred space could not be audited.
    NotInferred,
    ForbiddenRow,
    OutOfDomain,
    Unresolved,
    Pending,
    /// A Rust file cannot be read, or does not parse.
    UnreadableFile,
    /// At most one for the interactions of a space, and one for its rejections. It is an error
    /// once `fail-under` is missed.
    Missing,
    NewGap,
    ClosedGap,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// One sentence on what it means.
    pub fn summary(self) -> &'static str {
        self.facts().2
    }

    /// Whether the figures are not to be trusted until it is mended.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::TomlSyntax | Self::Config | Self::BadComment)
    }

    fn facts(self) -> (&'static str, Level, &'static str) {
        use Level::{Error, Note, Warning};
        match self {
            Self::TomlSyntax => ("toml-syntax", Error, "A config is not valid TOML."),
            Self::Config => {
                ("config", Error, "A config declares something that cannot be audited.")
            }
            Self::BadComment => {
                ("bad-comment", Error, "A covaudit comment is malformed, or contradicts the code.")
            }
            Self::NotInferred => {
                ("not-inferred", Warning, "An inferred space could not be audited.")
            }
            Self::ForbiddenRow => {
                ("forbidden-row", Error, "A call breaks a rule and does not expect to fail.")
            }
            Self::OutOfDomain => (
                "out-of-domain",
                Warning,
                "A call passes a value that its parameter does not list.",
            ),
            Self::Unresolved => (
                "unresolved",
                Warning,
                "A value, or whether a call runs, cannot be read from the code.",
            ),
            Self::Pending => ("pending", Warning, "A test reaches todo!() or unimplemented!()."),
            Self::UnreadableFile => {
                ("unreadable-file", Warning, "A source file cannot be read or parsed.")
            }
            Self::Missing => {
                ("missing", Note, "No test covers some feasible combinations of options.")
            }
            Self::NewGap => {
                ("new-gap", Error, "A combination is missing that the baseline does not list.")
            }
            Self::ClosedGap => ("closed-gap", Note, "A gap that the baseline lists has closed."),
        }
    }
}

impl Finding {
    pub(super) fn new(code: Code, at: &Location, message: String) -> Self {
        let (level, at) = (code.facts().1, at.clone());
        Self {
            code,
            level,
            at,
            message,
            label: None,
            help: None,
            related: Vec::new(),
            space: None,
            row: None,
            mend: None,
        }
    }

    pub(super) fn of_config(code: Code, error: ConfigError) -> Self {
        Self {
            help: error.help,
            mend: error.mend.map(|edit| Mend::Edit(*edit)),
            ..Self::new(code, &error.at, error.message)
        }
    }

    pub(super) fn of_problem(code: Code, problem: &Problem) -> Self {
        Self { help: problem.help.clone(), ..Self::new(code, &problem.at, problem.message.clone()) }
    }

    /// Cuts the middle out of any text that quotes a huge value.
    pub(super) fn clip(&mut self) {
        const KEPT: usize = 300;
        let texts = [&mut self.message].into_iter().chain(&mut self.label).chain(&mut self.help);
        for text in texts.filter(|text| text.len() > 3 * KEPT) {
            let middle = text.floor_char_boundary(KEPT)..text.ceil_char_boundary(text.len() - KEPT);
            text.replace_range(middle, " ... ");
        }
    }

    /// At the level that `lints` give it; `None` if they allow it.
    pub(super) fn under(self, lints: &Lints) -> Option<Self> {
        let chosen = match self.code {
            Code::ForbiddenRow => lints.forbidden_row,
            Code::OutOfDomain => lints.out_of_domain,
            Code::Unresolved => lints.unresolved,
            Code::Pending => lints.pending,
            Code::UnreadableFile => lints.unreadable_file,
            Code::Missing => lints.missing,
            _ => None,
        };
        match chosen {
            None => Some(self),
            Some(LintLevel::Allow) => None,
            Some(LintLevel::Warn) => Some(Self { level: Level::Warning, ..self }),
            Some(LintLevel::Deny) => Some(Self { level: Level::Error, ..self }),
        }
    }
}
