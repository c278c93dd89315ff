//! A doctest, as the statements of an ordinary test.

use super::code::{self, Statement};
use super::vantage::{Vantage, path_heads};
use crate::source::ast::{Import, ItemKind};
use crate::source::program::{Crate, Res};
use crate::source::token::{Token, Tokens};

/// `code` is the whole doctest of `library`. Imports that `vantage` has already are left out.
pub fn statements(code: &Tokens, library: &Crate, vantage: &Vantage) -> Option<Vec<Statement>> {
    let mut statements = Vec::new();
    for statement in Statement::all(&code::written(code))? {
        match statement.item().map(|item| (&item.kind, item.ident.name.as_str())) {
            Some((ItemKind::ExternCrate(_), _)) => {}
            Some((ItemKind::Use(imports), _))
                if imports.iter().all(|it| is_at_hand(it, library, vantage)) => {}
            Some((ItemKind::Function(_), "main")) => {
                let body = statement.tokens.inside(statement.tokens.trees().last()?);
                statements.extend(Statement::all(&body)?);
            }
            _ => statements.push(statement),
        }
    }
    statements.iter().map(|statement| respelled(statement, library, vantage)).collect()
}

/// Whether the name that is imported has a meaning here, and for an item of the library the same.
fn is_at_hand(import: &Import, library: &Crate, vantage: &Vantage) -> bool {
    let Some(here) = import.name.as_ref().and_then(|name| vantage.lookup(name)) else {
        return false;
    };
    let mut names = import.path.segments.iter().map(|segment| &segment.ident.name);
    let within = |outer: Res, name| match outer {
        Res::Module(scope) => vantage.lookup_in(scope, name),
        _ => None,
    };
    names.next() != Some(&library.name)
        || names.try_fold(Res::Module(library.root), within) == Some(here)
}

/// The statement without the library's name, which means nothing within the library.
fn respelled(statement: &Statement, library: &Crate, vantage: &Vantage) -> Option<Statement> {
    let own = vantage.spell(&Res::Module(library.root), &library.name)?;
    let tokens = &statement.tokens;
    let starts = path_heads(tokens).filter(|&at| {
        tokens[at].text == library.name && tokens.get(at + 1).is_some_and(|next| next.is("::"))
    });
    let edit = |at: usize| {
        let item =
            tokens.get(at + 2).map(|item| &item.text).filter(|_| statement.imports().is_empty());
        let meanings =
            item.and_then(|item| vantage.lookup(item).zip(vantage.lookup_in(library.root, item)));
        if meanings.is_some_and(|(here, there)| here == there) {
            (at..at + 2, Tokens::default())
        } else {
            (at..at + 1, vec![Token { text: own[0].text.clone(), ..tokens[at].clone() }].into())
        }
    };
    statement.edited(starts.map(edit).collect())
}
