//! Drops what the roots of a body do not need, and tidies what is left so that it warns of nothing.

use super::ending::{calls, is_assertion};
use super::{Body, Changes, MISSING, flow};
use crate::fix::code::{self, Role, Statement, quote, word};
use crate::fix::vantage::{Vantage, path_heads};
use crate::source::ast::{ExprKind, Item, ItemKind, StmtKind};
use crate::source::token::{Name, TokenKind};

/// Macros that only print.
const PRINTING: &[&str] =
    &["print", "println", "eprint", "eprintln", "dbg", "trace", "debug", "info"];

pub struct Pruning<'a, 'p> {
    pub vantage: &'a Vantage<'p>,
    /// The targets and the helpers that lead to them: other calls of these are no set-up.
    pub callers: &'a [Name],
    /// Methods that are known not to change their receiver.
    pub readers: &'a [Name],
}

impl Pruning<'_, '_> {
    /// `None` if the roots need something that cannot be written.
    pub fn prune(&self, body: &Body) -> Option<Body> {
        let mut pruned = Body { statements: self.needed(body), ..body.clone() };
        while let Some(shorter) = fold_binding(&pruned) {
            pruned = shorter;
        }
        let is_stuck =
            |statement: &Statement| statement.tokens.mentions(MISSING) || leaves_early(statement);
        self.without_warnings(&pruned).filter(|body| !body.statements.iter().any(is_stuck))
    }

    fn needed(&self, body: &Body) -> Vec<Statement> {
        let (mut wanted, mut kept) = (Vec::<&str>::new(), Vec::new());
        for (index, statement) in body.statements.iter().enumerate().rev() {
            let reads = statement.reads();
            let changes_wanted =
                || flow::changed(body, index).iter().any(|name| wanted.contains(&name.as_str()));
            let is_other_case = || {
                let is_noise = |spot| {
                    is_assertion(spot) || spot.callee().is_some_and(|name| PRINTING.contains(&name))
                };
                body.spots_in(index).any(is_noise)
                    || self.callers.iter().any(|name| calls(statement, name))
                    || leaves_early(statement)
            };
            let is_needed = match &statement.syntax.kind {
                _ if statement.role == Role::Root => true,
                StmtKind::Item(_) => false,
                StmtKind::Let { .. } => {
                    let is_guard = |name: &Name| {
                        name.starts_with('_') && statement.role == Role::Setup && !is_other_case()
                    };
                    let lends = || {
                        statement.tokens.windows(2).any(|pair| pair[0].is("&") && pair[1].is("mut"))
                    };
                    let mut names =
                        statement.bindings().into_iter().map(|binding| &binding.ident.name);
                    names.any(|name| wanted.contains(&name.as_str()) || is_guard(name))
                        || lends() && changes_wanted() && !is_other_case()
                }
                StmtKind::Expr { .. } => {
                    let locals =
                        || reads.iter().filter(|(_, name)| body.binder(name, index).is_some());
                    let prepares = locals().next().is_none()
                        || locals().any(|(_, name)| wanted.contains(name));
                    prepares && !is_other_case() && !self.calls_checker(body, index)
                }
            };
            if is_needed {
                wanted.retain(|name| !statement.binds(name));
                wanted.extend(reads.iter().map(|(_, name)| name));
                kept.push(index);
            }
        }
        // Items may use each other in any order.
        while let Some(item) = (0..body.statements.len())
            .find(|index| !kept.contains(index) && self.is_used(body, *index, &kept))
        {
            kept.push(item);
        }
        kept.sort_unstable();
        kept.into_iter().map(|index| body.statements[index].clone()).collect()
    }

    /// Whether a statement calls a helper that asserts, and so belongs to another case.
    fn calls_checker(&self, body: &Body, index: usize) -> bool {
        let asserts = |(inner, range): (Body, std::ops::Range<usize>)| {
            range.flat_map(|at| inner.spots_in(at)).any(is_assertion)
        };
        let is_helper = |top: &super::Spot| !matches!(top.expr.kind, ExprKind::MethodCall { .. });
        body.top(index)
            .filter(is_helper)
            .and_then(|top| super::inline::inline(body, top, self.vantage))
            .is_some_and(asserts)
    }

    fn is_used(&self, body: &Body, index: usize, kept: &[usize]) -> bool {
        let StmtKind::Item(item) = &body.statements[index].syntax.kind else { return false };
        let users = || kept.iter().map(|&user| &body.statements[user].tokens);
        let is_named = |name: &str| users().any(|code| code.mentions(name));
        match &**item {
            Item { kind: ItemKind::Use(imports), .. } => {
                imports.iter().any(|import| match &import.name {
                    Some(name) => is_named(name) || is_for_methods(body, name),
                    None => users()
                        .any(|code| path_heads(code).any(|at| self.is_unknown(body, code, at))),
                })
            }
            Item {
                kind: ItemKind::Impl { self_type: crate::source::ast::Type::Path(path), .. },
                ..
            } => is_named(&path.last().ident.name),
            _ => is_named(&item.ident.name),
        }
    }

    /// Whether only a glob import within the body can give this name a meaning.
    fn is_unknown(&self, body: &Body, code: &crate::source::token::Tokens, at: usize) -> bool {
        let name = &code[at].text;
        let is_item = name.starts_with(char::is_uppercase)
            || code.get(at + 1).is_some_and(|next| next.text == "(");
        let is_local = body.statements.iter().any(|statement| statement.binds(name));
        is_item
            && !code[at].leads_expression()
            && !code[at].is("let")
            && !is_local
            && self.vantage.lookup(name).is_none()
            && !self.vantage.is_global(name)
    }

    fn without_warnings(&self, body: &Body) -> Option<Body> {
        let mut changes = Changes::default();
        for (index, statement) in body.statements.iter().enumerate() {
            for binding in statement.bindings() {
                let (name, at) = (&binding.ident.name, binding.ident.span.start as usize);
                let end = body.statements[index + 1..]
                    .iter()
                    .position(|later| later.binds(name))
                    .map_or(body.statements.len(), |at| index + at + 2);
                let later = body.statements[index + 1..end].iter();
                let uses: Vec<_> = later
                    .flat_map(|it| {
                        it.reads()
                            .into_iter()
                            .filter(|read| read.1 == name)
                            .map(move |read| (it, read.0))
                    })
                    .collect();
                if uses.is_empty() && !name.starts_with('_') {
                    changes.edit(index, at..at + 1, word(&format!("_{name}")));
                }
                if binding.mutable
                    && !binding.by_ref
                    && !uses.iter().any(|&(user, at)| self.may_change(user, at))
                {
                    changes.edit(index, at - 1..at, Default::default());
                }
            }
            if let StmtKind::Item(item) = &statement.syntax.kind
                && let ItemKind::Use(imports) = &item.kind
            {
                let is_used = |name: &Name| {
                    name == "_"
                        || is_for_methods(body, name)
                        || body.statements.iter().filter(|it| it.tokens.mentions(name)).count() > 1
                };
                let unused = imports
                    .iter()
                    .filter(|import| import.name.as_ref().is_some_and(|name| !is_used(name)));
                for span in unused
                    .map(|import| import.path.last().ident.span.range())
                    .filter(|_| imports.len() > 1)
                {
                    let is_leaf = !statement.tokens[span.start - 1].is("::")
                        && !statement.tokens[span.end].is("as");
                    let comma = usize::from(statement.tokens[span.end].is(","));
                    if is_leaf {
                        changes.edit(index, span.start..span.end + comma, Default::default());
                    }
                }
            }
            let closures: Vec<_> = body
                .spots_in(index)
                .filter(|spot| matches!(spot.expr.kind, ExprKind::Closure(_) | ExprKind::Async(_)))
                .collect();
            for spot in body.spots_in(index).filter(|&spot| {
                matches!(spot.expr.kind, ExprKind::Try(_))
                    && !closures.iter().any(|it| it.contains(spot))
            }) {
                changes.edit(
                    index,
                    spot.range().end - 1..spot.range().end,
                    quote(".unwrap()", &[]),
                );
            }
            let is_block = statement.tokens.last().is_some_and(|last| last.text == "}")
                && !matches!(statement.effect().map(|it| &it.kind), Some(ExprKind::Macro(_)));
            if statement.is_tail() && !is_block {
                changes.edit(
                    index,
                    statement.tokens.len()..statement.tokens.len(),
                    quote(";", &[]),
                );
            }
        }
        changes.apply(body)
    }

    /// Whether the use of a variable at `at` may need it to be `mut`.
    fn may_change(&self, statement: &Statement, at: usize) -> bool {
        let (tokens, is_in) =
            (&statement.tokens, |expr: &crate::source::ast::Expr| expr.span.range().contains(&at));
        let starts = |expr: &crate::source::ast::Expr| expr.span.start as usize == at;
        tokens[..at].last().is_some_and(|before| before.is("mut"))
            || statement.exprs().into_iter().any(|expr| match &expr.kind {
                ExprKind::Assign(_, place, _) => is_in(place),
                ExprKind::Call { callee, .. } => starts(callee),
                ExprKind::MethodCall { receiver, method, .. } => {
                    let is_place = !matches!(
                        receiver.kind,
                        ExprKind::MethodCall { .. } | ExprKind::Call { .. } | ExprKind::Try(_)
                    );
                    starts(receiver) && is_place && !self.readers.contains(&method.ident.name)
                }
                ExprKind::Macro(call) => {
                    is_in(expr)
                        && !["todo", "assert", "assert_eq", "assert_ne", "format", "vec"]
                            .contains(&call.name().as_str())
                }
                _ => false,
            })
    }
}

/// Whether an import that nothing names is that of a trait.
fn is_for_methods(body: &Body, name: &str) -> bool {
    name == "_" || body.imported_traits.iter().any(|it| it == name)
}

/// Whether it may leave a loop or a function that the new test lacks.
fn leaves_early(statement: &Statement) -> bool {
    let exprs = statement.exprs();
    let is_within = |inner: &crate::source::ast::Expr, stops: fn(&ExprKind) -> bool| {
        exprs.iter().any(|outer| {
            stops(&outer.kind) && outer.span.range().contains(&(inner.span.start as usize))
        })
    };
    exprs.iter().any(|expr| match expr.kind {
        ExprKind::Return(_) => {
            !is_within(expr, |kind| matches!(kind, ExprKind::Closure(_) | ExprKind::Async(_)))
        }
        ExprKind::Break(..) | ExprKind::Continue(_) => {
            !is_within(expr, |kind| matches!(kind, ExprKind::For { .. } | ExprKind::Loop { .. }))
        }
        _ => false,
    })
}

/// Moves the value of one of our `let`s to its only use, where that cannot change its meaning.
fn fold_binding(body: &Body) -> Option<Body> {
    (0..body.statements.len())
        .filter(|&index| body.statements[index].role == Role::Binding)
        .find_map(|index| {
            let (statement, value) = (&body.statements[index], body.top(index)?);
            let name = &statement.simple_binding().filter(|binding| !binding.mutable)?.ident.name;
            let later = (index + 1..body.statements.len())
                .filter(|&user| body.binder(name, user) == Some(index));
            let mut uses = later.flat_map(|user| {
                body.statements[user]
                    .reads()
                    .into_iter()
                    .filter(|read| read.1 == name)
                    .map(move |read| (user, read.0))
            });
            let (user, at) = uses.next().filter(|_| uses.next().is_none())?;
            let (code, tokens) = (value.code(), &body.statements[user].tokens);
            let is_constant = flow::sources(body, value).is_empty()
                && !code.iter().any(|token| token.text == "(")
                || code[0].is("Some");
            let is_next = body.statements[index + 1..user].iter().all(|between| {
                between.role == Role::Binding
                    && !code::variables(&code).any(|(_, name)| between.binds(name))
            });
            let is_argument = code::stands_alone(tokens[..at].last(), tokens.get(at + 1))
                && tokens[..at].last().is_some_and(|before| !before.is("="));
            let is_repeated = !body.statements[user].inner_names().is_empty();
            let is_safe = tokens[at].kind != TokenKind::Literal
                && (is_constant || is_next && !is_repeated)
                && (is_argument || !statement.is_typed() && code.len() == 1 && code[0].is_name());
            let mut changes = Changes::default();
            changes.edit(user, at..at + 1, code::fitted(&code, tokens, &(at..at + 1)));
            changes.remove(index);
            is_safe.then(|| changes.apply(body))?
        })
}
