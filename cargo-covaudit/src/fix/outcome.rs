//! What came of running one case.

use std::time::Duration;

use covaudit_engine::fix::Runnable;
use covaudit_engine::prose;

/// One case that `--record` ran.
pub struct Trial {
    pub test: Runnable,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// It ran to its end, and any checks of its own hold.
    Passed,
    Recorded,
    /// With what it said.
    Failed(String),
    TimedOut(Duration),
    Differs(String, String),
    Unsteady,
    HoldsPath,
    TooLarge(usize),
    Unprintable,
    NoPanic,
    NotCompiled(String),
}

impl Outcome {
    pub fn is_good(&self) -> bool {
        matches!(self, Self::Passed | Self::Recorded)
    }

    /// Whether it speaks against the options, not against the test.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::TimedOut(_) | Self::Differs(..) | Self::Unsteady)
    }

    /// Why the case stays pending.
    pub fn reason(&self) -> String {
        match self {
            Self::Passed | Self::Recorded => String::new(),
            Self::Failed(message) => message.clone(),
            Self::TimedOut(limit) => {
                format!("it ran past the limit of {} s; `--timeout` raises that", limit.as_secs())
            }
            Self::Differs(first, second) => {
                let (first, second) = (prose::abridged(first), prose::abridged(second));
                format!("two runs gave different results:\n{first}\n{second}")
            }
            Self::Unsteady => "it does not behave the same in every run".to_owned(),
            Self::HoldsPath => "its result holds the path of the crate's folder".to_owned(),
            Self::TooLarge(bytes) => format!(
                "its result of {bytes} bytes is too long to review; let its `todo!` show a part"
            ),
            Self::Unprintable => {
                "its result has no `Debug` text; replace its `todo!` with a check".to_owned()
            }
            Self::NoPanic => {
                "its call did not panic; once it does, replace its `todo!` with `#[should_panic]`"
                    .to_owned()
            }
            Self::NotCompiled(message) => format!("its expectation does not compile:\n{message}"),
        }
    }
}
