//! Chooses the shape of a template's table.

use crate::fix::code;
use crate::fix::task::{Slot, Task};
use crate::source::lex::lex_text;
use crate::source::token::Tokens;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// An array in a loop, with a variable for each parameter.
    Loop,
    /// A local macro with one invocation to a row: for types, and values that no variable can hold.
    Macro,
}

/// The index of the `$` of each placeholder.
pub fn holes(tokens: &Tokens) -> impl Iterator<Item = usize> + '_ {
    (0..tokens.len())
        .filter(|&at| tokens[at].is("$") && tokens.get(at + 1).is_some_and(|name| name.is_name()))
}

impl Form {
    pub fn of(task: &Task, template: &Tokens) -> Self {
        let is_plain = |param| has_one_type(task, param) && suits_variable(task, param, template);
        if (0..task.params.len()).all(is_plain) { Self::Loop } else { Self::Macro }
    }
}

fn sources(task: &Task, param: usize) -> impl Iterator<Item = Tokens> {
    task.params[param].values().iter().filter_map(|value| lex_text(value.source()?).ok())
}

/// Whether all values of a parameter surely fit one column of an array.
fn has_one_type(task: &Task, param: usize) -> bool {
    let is_generic = task.targets.iter().any(|it| matches!(it.slots[param], Slot::Generic(_)));
    let has_own_type = |code: Tokens| {
        code.iter()
            .any(|it| matches!(&*it.text, "[" | "|" | "!" | "&") || it.text.starts_with("b\""))
    };
    !is_generic
        && !task.params[param].values().iter().any(|value| value.is_class)
        && !sources(task, param).any(has_own_type)
}

/// Whether the template means the same, and compiles, with a variable for this placeholder.
fn suits_variable(task: &Task, param: usize, template: &Tokens) -> bool {
    let name = &task.params[param].name;
    let uses: Vec<usize> = holes(template).filter(|&at| template[at + 1].is(name)).collect();
    // The type of a number is not known yet where a method is called on it.
    let is_receiver = uses.iter().any(|&at| template.get(at + 2).is_some_and(|next| next.is(".")));
    let is_taken = code::variables(template)
        .any(|(at, used)| used == name && !template[..at].last().is_some_and(|it| it.is("$")));
    !name.contains(char::is_uppercase)
        && !is_receiver
        && !is_taken
        && (uses.len() == 1 || is_copy(task, param))
}

fn is_copy(task: &Task, param: usize) -> bool {
    let is_scalar = |code: Tokens| {
        code.iter()
            .all(|it| !it.is_name() || matches!(&*it.text, "true" | "false" | "Some" | "None"))
    };
    let vantage = task.vantage();
    let of_type = task.option_type(&vantage, param).and_then(|ty| vantage.type_def(ty));
    sources(task, param).all(is_scalar)
        || of_type.is_some_and(|def| vantage.implements(def, "Copy"))
}
