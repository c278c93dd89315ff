//! The space's `template`, as one table-driven test that later fixes extend.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::table_end::End;
use super::template_form::{Form, holes};
use super::{Attempt, MAX_TRIES};
use crate::fix::attributes::TEST;
use crate::fix::code::{self, Statement, quote, word};
use crate::fix::donor::Donors;
use crate::fix::home::{self, Home};
use crate::fix::insertion::{Insertion, NewTest, Title};
use crate::fix::layout::{Kind, Line};
use crate::fix::naming;
use crate::fix::task::{Case, Task};
use crate::fix::vantage::{Vantage, path_heads};
use crate::prose;
use crate::scan::Written;
use crate::source::ast::ExprKind;
use crate::source::lex::lex_text;
use crate::source::parse;
use crate::source::program::DefId;
use crate::source::token::{Name, TokenKind, Tokens};
use crate::text::Location;

/// How many calls offer their modules as homes.
const MAX_STUDIED: usize = 8;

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
    form: Form,
    /// Those where its names resolve best come first.
    homes: Vec<Home>,
    /// The table that an earlier `fix` made of it.
    existing: Option<(DefId, End)>,
}

impl Template {
    pub fn new(task: &Task, written: &Written, donors: &Donors) -> Result<Self, TemplateError> {
        let tokens = parsed(task, &written.text)
            .map_err(|message| TemplateError { message, at: written.at.clone() })?;
        let (form, homes) = (Form::of(task, &tokens), homes(task, donors, &tokens));
        let template = Self { tokens, form, homes, existing: None };
        let mut tests = donors.tests().rev();
        let existing = tests.find_map(|test| Some((test, template.table_in(task, test)?)));
        Ok(Self { existing, ..template })
    }

    pub fn attempts(&self) -> impl Iterator<Item = Attempt> + use<> {
        let homes = (0..self.homes.len().min(MAX_TRIES)).map(Attempt::Template);
        self.existing.is_some().then_some(Attempt::TemplateRow).into_iter().chain(homes)
    }

    /// The end of the table in `test`, if that is this template's.
    fn table_in(&self, task: &Task, test: DefId) -> Option<End> {
        let def = Some(&task.program[test]).filter(|def| def.name().contains("cases"))?;
        let statements = Statement::all(&code::body_of(def.function()?)?)?;
        let first = statements.first()?;
        // rustfmt adds and drops commas and braces, so only the words are compared.
        let words = |code: &Tokens| -> Vec<Name> {
            let words = code.iter().filter(|it| it.is_name() || it.kind == TokenKind::Literal);
            words.map(|it| it.text.clone()).collect()
        };
        let found = words(&first.tokens);
        let is_ours = |word: &str| matches!(word, "for" | "macro_rules" | "case" | "expr" | "ty");
        let header = found.iter().map(Name::as_str).filter(|word| !is_ours(word));
        let body = self.body(task, &Vantage::new(task.program, def.site));
        if !header.take(task.params.len()).eq(names(task)) || !found.ends_with(&words(&body)) {
            return None;
        }
        match (self.form, first.effect().map(|expr| &expr.kind)) {
            (Form::Loop, Some(ExprKind::For { over, .. })) => {
                let last = first.code(code::children(over).last()?.span).span();
                Some(End::Element(task.program.locate(last)?, first.tokens.span().range()))
            }
            (_, None) => {
                let last = task.program.locate(statements.last()?.tokens.span())?;
                Some(End::Line(last, Kind::Statements))
            }
            _ => None,
        }
    }

    /// One more row for the table that is there.
    pub fn extension(&self, task: &Task, case: &Case) -> Result<Insertion, String> {
        let (test, end) = self.existing.as_ref().expect("only a table is extended");
        let vantage = Vantage::new(task.program, task.program[*test].site);
        let form = if matches!(end, End::Element(..)) { Form::Loop } else { Form::Macro };
        Ok(Insertion::Row {
            draft: end.draft(row(&cells(task, &vantage, case)?, form), vantage.krate().edition),
            name: None,
            test: Some(task.program[*test].name().to_string()),
        })
    }

    pub fn new_table(&self, task: &Task, home: usize, case: &Case) -> Result<Insertion, String> {
        let home = &self.homes[home];
        let vantage = Vantage::new(task.program, home.site);
        let (code, row) =
            (self.body(task, &vantage), row(&cells(task, &vantage, case)?, self.form));
        let line = |depth: usize, text: &str| vec![(depth, text.to_owned())];
        let (head, row, tail) = match self.form {
            Form::Loop => {
                let tail =
                    [line(0, "] {"), announcement(task, &vantage), lines(&code, 1), line(0, "}")];
                (line(0, &format!("for {} in [", pattern(task))), (1, row + ","), tail.concat())
            }
            Form::Macro => {
                let matcher = names(task).enumerate().map(|(param, name)| {
                    format!("${name}:{}", if task.is_type_parameter(param) { "ty" } else { "expr" })
                });
                let head = [
                    line(0, "macro_rules! case {"),
                    line(1, &format!("({}) => {{{{", matcher.collect::<Vec<_>>().join(", "))),
                    lines(&code, 2),
                    line(1, "}};"),
                    line(0, "}"),
                ];
                (head.concat(), (0, row), Vec::new())
            }
        };
        let at = head.len();
        let test = self.test(task, home.clone(), vec!["cases".to_owned()], [head, tail].concat());
        Ok(Insertion::NewTable { test, at, row })
    }

    /// A test of one case, in one of the homes or else after the table that is there.
    pub fn single(&self, task: &Task, home: Option<usize>, case: &Case) -> Result<NewTest, String> {
        let after_table = || {
            let (test, _) = self.existing.as_ref()?;
            let neighbour = home::source_of(task.program, *test)?;
            Some(Home::after(task.program, task.program[*test].site, &neighbour))
        };
        let home = home.map(|home| self.homes[home].clone()).or_else(after_table);
        let home = home.ok_or("the template's table cannot be found")?;
        let vantage = Vantage::new(task.program, home.site);
        let (code, cells) = (self.body(task, &vantage), cells(task, &vantage, case)?);
        let body = match self.form {
            Form::Loop => {
                let values = (0, format!("let {} = {};", pattern(task), row(&cells, Form::Loop)));
                [vec![values], lines(&code, 0)].concat()
            }
            Form::Macro => {
                let fill = |at: usize| {
                    let param = names(task).position(|name| code[at + 1].is(name))?;
                    let (hole, value) = (at..at + 2, &cells[param]);
                    let is_type = task.is_type_parameter(param);
                    let value =
                        if is_type { value.clone() } else { code::fitted(value, &code, &hole) };
                    Some((hole, value))
                };
                lines(&code::splice(&code, holes(&code).filter_map(fill).collect()), 0)
            }
        };
        Ok(self.test(task, home, naming::describe(task, &case.values), body))
    }

    fn test(&self, task: &Task, home: Home, parts: Vec<String>, body: Vec<Line>) -> NewTest {
        let name = Title { stem: naming::stem(task, &task.targets[0]), parts };
        let is_async = self.tokens.mentions("await");
        let attributes = vec![if is_async { "#[tokio::test]" } else { TEST }.to_owned()];
        NewTest { home, attributes, is_async, name, body }
    }

    /// The statements that each row runs, with their names spelled for `vantage`.
    fn body<'p>(&self, task: &Task<'p>, vantage: &Vantage<'p>) -> Tokens {
        let tokens = &self.tokens;
        let statements = Statement::all(&with_variables(tokens)).unwrap_or_default();
        let locals: Vec<Name> = statements.iter().flat_map(Statement::local_names).collect();
        let is_unknown = |&at: &usize| {
            let (name, before) = (&tokens[at].text, tokens[..at].last());
            !locals.contains(name) && !before.is_some_and(|it| it.is("$")) && !vantage.knows(name)
        };
        let paths = path_heads(tokens).filter(is_unknown).filter_map(|at| {
            let name = &tokens[at].text;
            Some((at..at + 1, vantage.spell(&task.find(vantage, name)?, name)?))
        });
        let holes = holes(tokens).filter_map(|at| match (self.form, tokens.get(at + 2)) {
            (Form::Loop, _) => Some((at..at + 2, word(&tokens[at + 1].text))),
            (Form::Macro, Some(next)) if next.is("::") => {
                Some((at..at + 2, quote("<$>", &[&tokens.slice(at..at + 2)])))
            }
            (Form::Macro, _) => None,
        });
        code::splice(tokens, paths.chain(holes).collect())
    }
}

fn names<'t>(task: &'t Task) -> impl Iterator<Item = &'t str> {
    task.params.iter().map(|param| param.name.as_str())
}

/// The template's tokens, or what is wrong with it.
fn parsed(task: &Task, text: &str) -> Result<Tokens, String> {
    let tokens =
        lex_text(text).map_err(|syntax| format!("the template is not Rust: {}", syntax.message))?;
    let used: Vec<&str> = holes(&tokens).map(|at| tokens[at + 1].text.as_str()).collect();
    if let Some(unknown) = used.iter().find(|&&name| !names(task).any(|known| known == name)) {
        let help = match prose::closest(unknown, names(task)) {
            Some(near) => format!("did you mean `${near}`?"),
            None => format!("its parameters are {}", prose::code_list(names(task))),
        };
        let space = task.space.name();
        return Err(format!("`${unknown}` in the template is no parameter of `{space}`; {help}"));
    }
    if let Some(unused) = names(task).find(|name| !used.contains(name)) {
        return Err(format!("the template must use every parameter, but lacks `${unused}`"));
    }
    parse::statements(&with_variables(&tokens))
        .map_err(|syntax| format!("the template is not a test's body: {}", syntax.message))?;
    Ok(tokens)
}

/// One home to a module, those in which most of the template's names resolve first.
fn homes(task: &Task, donors: &Donors, template: &Tokens) -> Vec<Home> {
    let studied = (0..donors.all.len().min(MAX_STUDIED)).filter_map(|index| donors.study(index));
    let mut modules = FxHashSet::default();
    let all = studied.map(|donor| &donor.home).chain(task.homes());
    let mut homes: Vec<Home> =
        all.filter(|home| modules.insert(home.site.scope)).cloned().collect();
    homes.sort_by_cached_key(|home| {
        let vantage = Vantage::new(task.program, home.site);
        Reverse(path_heads(template).filter_map(|at| vantage.lookup(&template[at].text)).count())
    });
    homes
}

/// Prints the row, so that the output of a failing test ends with the one that failed.
fn announcement<'p>(task: &Task<'p>, vantage: &Vantage<'p>) -> Vec<Line> {
    let prints =
        |param| task.option_type(vantage, param).is_some_and(|ty| vantage.is_printable(ty));
    let krate = vantage.krate();
    if home::is_no_std(krate) || krate.edition < 2021 || !(0..task.params.len()).all(prints) {
        return Vec::new();
    }
    let fields: Vec<_> = names(task).map(|name| format!("{{{name}:?}}")).collect();
    vec![(1, format!("println!(\"{}\");", fields.join(", ")))]
}

fn with_variables(template: &Tokens) -> Tokens {
    let variables = holes(template).map(|at| (at..at + 2, word(&template[at + 1].text)));
    code::splice(template, variables.collect())
}

/// One line for each statement. They are cut by their semicolons, as placeholders do not parse.
fn lines(code: &Tokens, depth: usize) -> Vec<Line> {
    let mut lines: Vec<Line> =
        code.split(";").iter().map(|part| (depth, code::print(part) + ";")).collect();
    // A block in last place needs none.
    if let Some((_, last)) =
        lines.last_mut().filter(|_| code.last().is_some_and(|it| it.text == "}"))
        && !last.starts_with("let ")
    {
        last.pop();
    }
    lines
}

fn cells<'p>(task: &Task<'p>, vantage: &Vantage<'p>, case: &Case) -> Result<Vec<Tokens>, String> {
    let values = case.values.iter().enumerate();
    values
        .map(|(param, value)| task.spell(vantage, value, task.option_type(vantage, param)))
        .collect()
}

fn row(cells: &[Tokens], form: Form) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| code::print(cell)).collect();
    match form {
        Form::Loop => tuple(&cells),
        Form::Macro => format!("case!({});", cells.join(", ")),
    }
}

/// Binds a row of a loop.
fn pattern(task: &Task) -> String {
    tuple(&names(task).map(|name| code::print(&word(name))).collect::<Vec<_>>())
}

fn tuple(parts: &[String]) -> String {
    if let [only] = parts { only.clone() } else { format!("({})", parts.join(", ")) }
}
