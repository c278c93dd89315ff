//! The space's `template`, as one table-driven test that later fixes extend.
//!
//! The table is an array in a loop where all values are plain ones. Types, and values that must be
//! made anew for each use, need a local macro with one invocation to a row.

use super::table::End;
use crate::fix::code::{self, Statement, quote, word};
use crate::fix::donor::Donors;
use crate::fix::home::Home;
use crate::fix::insertion::{Insertion, NewTest, Title};
use crate::fix::layout::{Kind, Line};
use crate::fix::naming;
use crate::fix::task::{Case, Slot, Task};
use crate::fix::vantage::{Vantage, path_heads};
use crate::prose;
use crate::scan::Written;
use crate::source::ast::ExprKind;
use crate::source::lex::lex_text;
use crate::source::program::DefId;
use crate::source::token::{Name, TokenKind, Tokens};
use crate::text::Location;

/// What is wrong with a space's `template`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct TemplateError {
    pub message: String,
    pub at: Location,
}

pub struct Template {
    /// With `$name` for each parameter.
    tokens: Tokens,
    is_loop: bool,
    /// Those where its names resolve best come first.
    pub homes: Vec<Home>,
    /// The table that an earlier `fix` made of it.
    existing: Option<(DefId, End)>,
}

impl Template {
    pub fn new(task: &Task, written: &Written, donors: &Donors) -> Result<Self, TemplateError> {
        let error = |message: String| TemplateError { message, at: written.at.clone() };
        let tokens = lex_text(&written.text)
            .map_err(|syntax| error(format!("the template is not Rust: {}", syntax.message)))?;
        let used: Vec<&str> = holes(&tokens).map(|at| tokens[at + 1].text.as_str()).collect();
        let names = || task.params.iter().map(|param| param.name.as_str());
        if let Some(unknown) = used.iter().find(|&&name| !names().any(|known| known == name)) {
            let help = prose::closest(unknown, names())
                .map_or(format!("its parameters are {}", prose::code_list(names())), |near| {
                    format!("did you mean `${near}`?")
                });
            return Err(error(format!(
                "`${unknown}` in the template is no parameter of `{}`; {help}",
                task.space.name()
            )));
        } else if let Some(unused) = names().find(|name| !used.contains(name)) {
            return Err(error(format!(
                "the template must use every parameter, but lacks `${unused}`"
            )));
        } else if let Err(syntax) = crate::source::parse::statements(&filled(&tokens, word)) {
            return Err(error(format!("the template is not a test's body: {}", syntax.message)));
        }
        let is_plain = |(index, param): (usize, &crate::fix::task::Param)| {
            let is_generic =
                task.targets.iter().any(|target| matches!(target.slots[index], Slot::Generic(_)));
            let sources =
                || param.values().iter().filter_map(|value| lex_text(value.source()?).ok());
            let is_copied = sources().all(|code| {
                code.iter().all(|it| {
                    !it.is_name() || ["true", "false", "Some", "None"].contains(&it.text.as_str())
                })
            });
            let is_one_type = sources().all(|code| {
                !code.iter().any(|it| {
                    ["[", "|", "!", "&"].contains(&it.text.as_str()) || it.text.starts_with("b\"")
                })
            });
            let is_receiver = holes(&tokens).any(|at| {
                tokens[at + 1].is(&param.name)
                    && tokens.get(at + 2).is_some_and(|next| next.is("."))
            });
            let is_shadowed = code::variables(&tokens).any(|(at, name)| {
                name == param.name && !tokens[..at].last().is_some_and(|it| it.is("$"))
            });
            let is_once = used.iter().filter(|&&name| name == param.name).count() == 1;
            let is_derived = !param.values().iter().any(|value| value.is_class)
                && !param.name.contains(char::is_uppercase);
            !is_generic
                && is_derived
                && is_one_type
                && !is_receiver
                && !is_shadowed
                && (is_copied || is_once || is_copy(task, index))
        };
        let is_loop = task.params.iter().enumerate().all(is_plain);
        let mut template = Self { tokens, is_loop, homes: Vec::new(), existing: None };
        let beside = donors
            .all
            .iter()
            .enumerate()
            .take(8)
            .filter_map(|(index, _)| Some(donors.study(index)?.home.clone()));
        for home in beside.chain(Home::candidates(task)) {
            if !template.homes.iter().any(|known| known.site.scope == home.site.scope) {
                template.homes.push(home);
            }
        }
        let tokens = &template.tokens;
        template.homes.sort_by_cached_key(|home| {
            let vantage = Vantage::new(task.program, home.site);
            std::cmp::Reverse(
                path_heads(tokens).filter(|&at| vantage.lookup(&tokens[at].text).is_some()).count(),
            )
        });
        template.existing = donors
            .all
            .iter()
            .rev()
            .filter_map(|donor| donor.test)
            .collect::<Vec<_>>()
            .chunk_by(|a, b| a == b)
            .find_map(|same| template.table_in(task, same[0]));
        Ok(template)
    }

    /// The end of the table in `test`, if that is this template's.
    fn table_in(&self, task: &Task, test: DefId) -> Option<(DefId, End)> {
        let def = &task.program[test];
        let statements = def.name().contains("cases").then(|| {
            Statement::all(&def.function()?.body.as_ref()?.tokens.uncaptured().inside(0))
        })??;
        // rustfmt adds and drops commas and braces, so only the words are compared.
        let words = |code: &Tokens| {
            code.iter()
                .filter(|it| it.is_name() || it.kind == TokenKind::Literal)
                .map(|it| it.text.clone())
                .collect::<Vec<_>>()
        };
        let first = statements.first()?;
        let (expected, found) =
            (words(&self.body(task, &Vantage::new(task.program, def.site))), words(&first.tokens));
        let names: Vec<Name> = task.params.iter().map(|param| param.name.as_str().into()).collect();
        let header: Vec<Name> = found
            .iter()
            .filter(|word| !["for", "macro_rules", "case", "expr", "ty"].contains(&word.as_str()))
            .take(names.len())
            .cloned()
            .collect();
        let end = match first.effect().map(|expr| &expr.kind) {
            _ if !found.ends_with(&expected) || header != names => return None,
            Some(ExprKind::For { over, .. }) if self.is_loop => {
                let last = first.code(code::children(over).last()?.span).span();
                End::Element(task.program.locate(last)?, first.tokens.span().range())
            }
            None => {
                End::Line(task.program.locate(statements.last()?.tokens.span())?, Kind::Statements)
            }
            _ => return None,
        };
        Some((test, end))
    }

    pub fn extension(&self, task: &Task, case: &Case) -> Result<Insertion, String> {
        let (test, end) = self.existing.as_ref().ok_or("")?;
        let vantage = Vantage::new(task.program, task.program[*test].site);
        let row = row(task, &vantage, case, matches!(end, End::Element(..)))?;
        Ok(Insertion::Row {
            draft: end.draft(row, vantage.krate().edition),
            name: Title { stem: String::new(), parts: Vec::new() },
            test: Some(task.program[*test].name().to_string()),
        })
    }

    pub fn new_table(&self, task: &Task, home: usize, case: &Case) -> Result<Insertion, String> {
        let (home, names) =
            (&self.homes[home], task.params.iter().map(|param| param.name.as_str()));
        let vantage = Vantage::new(task.program, home.site);
        let statements = |depth: usize| -> Vec<Line> {
            let parts = self.body(task, &vantage).split(";").into_iter();
            parts
                .map(|part| {
                    (
                        depth,
                        code::print(&part)
                            + if part.last().is_some_and(|it| it.text == "}") && !part[0].is("let")
                            {
                                ""
                            } else {
                                ";"
                            },
                    )
                })
                .collect()
        };
        let row = row(task, &vantage, case, self.is_loop)?;
        let (body, at, row) = if self.is_loop {
            let pattern = tuple(names.map(|name| code::print(&word(name))).collect());
            let body = [
                vec![(0, format!("for {pattern} in [")), (0, "] {".to_owned())],
                announcement(task, &vantage).into_iter().collect(),
                statements(1),
                vec![(0, "}".to_owned())],
            ];
            (body.concat(), 1, (1, row + ","))
        } else {
            let is_type = |index: usize| task.is_type_parameter(index);
            let pattern = names.enumerate().map(|(index, name)| {
                format!("${name}:{}", if is_type(index) { "ty" } else { "expr" })
            });
            let opening = vec![
                (0, "macro_rules! case {".to_owned()),
                (1, format!("({}) => {{{{", pattern.collect::<Vec<_>>().join(", "))),
            ];
            let body =
                [opening, statements(2), vec![(1, "}};".to_owned()), (0, "}".to_owned())]].concat();
            let at = body.len();
            (body, at, (0, row))
        };
        let name =
            Title { stem: naming::stem(task, &task.targets[0]), parts: vec!["cases".to_owned()] };
        let is_async = self.tokens.mentions("await");
        let attributes = vec![if is_async { "#[tokio::test]" } else { "#[test]" }.to_owned()];
        Ok(Insertion::NewTable {
            test: NewTest { home: home.clone(), attributes, is_async, name, body },
            at,
            row,
        })
    }

    /// The statements that each row runs, with their names spelled for `vantage`.
    fn body<'p>(&self, task: &Task<'p>, vantage: &Vantage<'p>) -> Tokens {
        let locals: Vec<Name> = Statement::all(&filled(&self.tokens, word))
            .into_iter()
            .flatten()
            .flat_map(|it| {
                it.bindings()
                    .into_iter()
                    .map(|b| b.ident.name.clone())
                    .chain(it.inner_names())
                    .collect::<Vec<_>>()
            })
            .collect();
        let tokens = &self.tokens;
        let is_item = |&at: &usize| {
            !locals.contains(&tokens[at].text) && !tokens[..at].last().is_some_and(|it| it.is("$"))
        };
        let unknown = path_heads(tokens).filter(is_item).filter(|&at| {
            vantage.lookup(&tokens[at].text).is_none() && !vantage.is_global(&tokens[at].text)
        });
        let paths = unknown.filter_map(|at| {
            Some((
                at..at + 1,
                vantage.spell(&task.find(vantage, &tokens[at].text)?, &tokens[at].text)?,
            ))
        });
        let holes = holes(tokens).filter_map(|at| match tokens.get(at + 2) {
            _ if self.is_loop => Some((at..at + 2, word(&tokens[at + 1].text))),
            Some(next) if next.is("::") => {
                Some((at..at + 2, quote("<$>", &[&tokens.slice(at..at + 2)])))
            }
            _ => None,
        });
        code::splice(tokens, paths.chain(holes).collect())
    }
}

/// Prints the row, so that the output of a failing test ends with the one that failed.
fn announcement<'p>(task: &Task<'p>, vantage: &Vantage<'p>) -> Option<Line> {
    let prints = |param| {
        task.targets[0].option_type(vantage, param).is_some_and(|ty| vantage.is_printable(ty))
    };
    let has_std = !vantage.krate().contents().attrs.iter().any(|attr| attr.name() == "no_std");
    let fields: Vec<_> = task.params.iter().map(|param| format!("{{{}:?}}", param.name)).collect();
    let is_possible = has_std && vantage.krate().edition >= 2021 && (0..fields.len()).all(prints);
    is_possible.then(|| (1, format!("println!(\"{}\");", fields.join(", "))))
}

fn is_copy(task: &Task, param: usize) -> bool {
    let target = &task.targets[0];
    let vantage = Vantage::new(task.program, task.program[target.def].site);
    let ty = target.option_type(&vantage, param);
    ty.and_then(|ty| vantage.type_def(ty)).is_some_and(|def| vantage.implements(def, "Copy"))
}

/// The index of the `$` of each placeholder.
fn holes(tokens: &Tokens) -> impl Iterator<Item = usize> + '_ {
    (0..tokens.len())
        .filter(|&at| tokens[at].is("$") && tokens.get(at + 1).is_some_and(|name| name.is_name()))
}

fn filled(tokens: &Tokens, fill: impl Fn(&str) -> Tokens) -> Tokens {
    code::splice(tokens, holes(tokens).map(|at| (at..at + 2, fill(&tokens[at + 1].text))).collect())
}

fn row<'p>(
    task: &Task<'p>,
    vantage: &Vantage<'p>,
    case: &Case,
    is_loop: bool,
) -> Result<String, String> {
    let cell = |(param, value)| {
        let ty = task.targets.iter().find_map(|target| target.option_type(vantage, param));
        Ok(code::print(&task.spell(vantage, value, ty)?))
    };
    let cells =
        case.values.iter().copied().enumerate().map(cell).collect::<Result<Vec<_>, String>>()?;
    Ok(if is_loop { tuple(cells) } else { format!("case!({});", cells.join(", ")) })
}

fn tuple(parts: Vec<String>) -> String {
    if let [only] = &parts[..] { only.clone() } else { format!("({})", parts.join(", ")) }
}
