//! Stands in for the scanner until it is built: every space with a `call` is an error.

use crate::scan::{Problem, Subject, SubjectScan};
use crate::source::workspace::{Selection, Workspace};
use crate::text::Files;

pub struct Scan {
    pub subjects: Vec<Result<SubjectScan, Vec<Problem>>>,
    pub unreadable: Vec<Problem>,
}

pub struct Proposal {
    pub name: String,
    pub package: String,
}

impl Proposal {
    pub fn to_toml(&self) -> String {
        String::new()
    }
}

#[derive(Default)]
pub struct Scanner(());

const MESSAGE: &str = "the scanner is not built yet";

impl Scanner {
    pub fn scan(&mut self, _: &Files, _: &Workspace, _: &Selection, subjects: &[Subject]) -> Scan {
        let refuse = |subject: &Subject| {
            Err(vec![Problem {
                message: MESSAGE.into(),
                at: subject.calls[0].at.clone(),
                help: None,
            }])
        };
        Scan { subjects: subjects.iter().map(refuse).collect(), unreadable: Vec::new() }
    }

    pub fn propose(
        &mut self,
        _: &Files,
        _: &Workspace,
        _: &Selection,
        _: Option<&str>,
    ) -> Result<Vec<Proposal>, String> {
        Err(MESSAGE.into())
    }
}
