//! Lets a `// covaudit:` comment settle what the code does not tell of a call.

use super::comments::Directive;
use super::domain::{Domain, Reading};
use super::eval::Machine;
use super::harness::Ran;
use super::record::Seen;
use super::{Call, CellValue, Problem, Reach, Written};
use crate::prose;

impl Machine<'_> {
    pub(super) fn apply_directive(
        &mut self,
        directive: &Directive,
        seen: &Seen,
        ran: &Ran,
        call: &mut Call,
    ) -> Result<(), Problem> {
        let (name, value) = match directive {
            Directive::Malformed(problem) => return Err(problem.clone()),
            Directive::Value { name, value } => (name, value),
            Directive::Runs(_) if call.reach != Reach::Sure => {
                call.reach = Reach::Declared;
                return Ok(());
            }
            Directive::Runs(_) | Directive::Ignore => return Ok(()),
        };
        let spaces = &self.watch.spaces;
        let domains = &spaces[seen.target.space].domains;
        let Some(index) = domains.iter().position(|domain| domain.name == name.text) else {
            // The same line may hold a call of another space.
            let is_foreign = ran.calls.iter().any(|other| {
                spaces[other.target.space].domains.iter().any(|domain| domain.name == name.text)
            });
            let names = prose::code_list(domains.iter().map(|domain| &domain.name));
            let help = Some(format!("its parameters are {names}"));
            let message = format!("this call has no parameter `{}`", name.text);
            return if is_foreign {
                Ok(())
            } else {
                Err(Problem { message, at: name.at.clone(), help })
            };
        };
        let (domain, cell) = (&domains[index], &mut call.cells[index]);
        let said = self.declared_value(domain, value)?;
        match &cell.value {
            CellValue::Unknown => (cell.value, cell.declared) = (said, true),
            known if *known == said => {}
            known => {
                let actual = match known {
                    CellValue::Outside(text) => text,
                    _ => domain
                        .choices
                        .iter()
                        .find(|choice| choice.cell == *known)
                        .map_or(&name.text, |choice| &choice.entry.label.text),
                };
                let message = format!(
                    "this comment says `{} = {}`, but the code passes `{actual}`",
                    name.text, value.text
                );
                return Err(Problem {
                    message,
                    at: value.at.clone(),
                    help: Some("correct the comment or remove it".into()),
                });
            }
        }
        Ok(())
    }

    fn declared_value(&mut self, domain: &Domain, value: &Written) -> Result<CellValue, Problem> {
        let by_last_segment = domain
            .choices
            .iter()
            .position(|choice| choice.entry.label.text.rsplit("::").next() == Some(&value.text));
        match (self.written_reading(domain, value), by_last_segment) {
            (Ok(Reading::Choice(index)), _) | (_, Some(index)) => {
                Ok(domain.choices[index].cell.clone())
            }
            _ => {
                let labels =
                    prose::code_list(domain.choices.iter().map(|choice| &choice.entry.label.text));
                let message = format!("`{}` is not a value of `{}`", value.text, domain.name);
                Err(Problem {
                    message,
                    at: value.at.clone(),
                    help: Some(format!("its values are {labels}")),
                })
            }
        }
    }
}
