//! A doctest, as the statements of an ordinary test.

use super::code::{self, Statement};
use super::vantage::{Vantage, path_heads};
use crate::source::ast::{ItemKind, StmtKind};
use crate::source::program::{CrateId, Res};
use crate::source::token::{Token, Tokens};

/// `code` is the whole doctest of `library`. Imports that `vantage` has already are left out.
pub fn statements(code: &Tokens, library: CrateId, vantage: &Vantage) -> Option<Vec<Statement>> {
    let (root, name) = (vantage.program[library].root, &vantage.program[library].name);
    let own = vantage.spell(&Res::Module(root), name)?;
    let mut statements = Vec::new();
    for statement in Statement::all(&code::written(code))? {
        let is_known = |name| vantage.lookup(name).is_some();
        match &statement.syntax.kind {
            StmtKind::Item(item) => match &item.kind {
                ItemKind::ExternCrate(_) => {}
                ItemKind::Use(imports)
                    if imports.iter().all(|it| it.name.as_ref().is_some_and(is_known)) => {}
                ItemKind::Function(_) if item.ident.name == "main" => {
                    let body = statement.tokens.inside(statement.tokens.trees().last()?);
                    statements.extend(Statement::all(&body)?);
                }
                _ => statements.push(statement),
            },
            _ => statements.push(statement),
        }
    }
    let respelled = |statement: &Statement| {
        let (tokens, is_import) = (&statement.tokens, statement.tokens[0].is("use"));
        let starts = path_heads(tokens).filter(|&at| {
            tokens[at].text == *name && tokens.get(at + 1).is_some_and(|next| next.is("::"))
        });
        let edit = |at: usize| {
            let item = tokens.get(at + 2).map(|item| &item.text).filter(|_| !is_import);
            let is_at_hand =
                item.and_then(|item| Some(vantage.lookup(item)? == vantage.lookup_in(root, item)?));
            if is_at_hand == Some(true) {
                (at..at + 2, Tokens::default())
            } else {
                (at..at + 1, vec![Token { text: own[0].text.clone(), ..tokens[at].clone() }].into())
            }
        };
        statement.edited(starts.map(edit).collect())
    };
    statements.iter().map(respelled).collect()
}
