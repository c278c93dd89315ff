//! Cuts a new test out of an existing one.
//!
//! A test is first made flat around its call: loops and branches are entered ([`descend`]), and
//! helpers and macros written out ([`inline`]). Then it gets its end ([`ending`]) and its options
//! ([`options`]), and loses all that neither needs ([`prune`]).
//!
//! Invariant: no expected value of the old test is in the new one.

mod carrier;
mod changes;
pub mod descend;
pub mod ending;
pub mod flow;
pub mod generics;
pub mod inline;
pub mod making;
mod nested;
pub mod options;
pub mod prune;
pub mod reading;
mod tidy;
pub mod trace;

use std::ops::Range;

use self::changes::Changes;
use super::code::{self, Role, Statement, quote, word};
use crate::source::ast::{Binding, Expr, ExprKind, Path};
use crate::source::token::{Name, Span, Tokens};

/// Stands for a value that cannot be written. A slice that needs one is of no use.
const MISSING: &str = "COVAUDIT_MISSING";

/// The statements of a test, one of which holds the call of interest.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub statements: Vec<Statement>,
    pub anchor: Anchor,
    /// The `cfg` attributes of the blocks that were entered.
    pub conditions: Vec<Tokens>,
    /// The rows from which loop variables and parameters took their values.
    pub rows: Vec<TableRow>,
    /// What the old test imports and never names: traits, for their methods.
    pub imported_traits: Vec<Name>,
    /// Some of it was written for another module, so it may lack an import.
    pub is_imported: bool,
    /// Some of it can be read here, but would not compile here.
    pub is_private: bool,
    /// Its call must fail, and has no result to show that.
    pub must_panic: bool,
}

/// Knows an expression by its first and last tokens, wherever they move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Anchor(Span, Span);

#[derive(Clone, Debug)]
pub struct TableRow {
    pub row: Span,
    /// The last row of the same table.
    pub last: Span,
    /// The statement or item that holds an array; `None` for rows that are attributes.
    pub holder: Option<Span>,
}

/// An expression in a body.
#[derive(Clone, Copy)]
pub struct Spot<'b> {
    pub index: usize,
    pub statement: &'b Statement,
    pub expr: &'b Expr,
}

impl Anchor {
    pub fn of(code: &Tokens) -> Self {
        Self(code[0].span, code[code.len() - 1].span)
    }

    /// Where it stands among `tokens`.
    pub fn within(self, tokens: &Tokens) -> Option<Range<usize>> {
        let start = tokens
            .iter()
            .position(|token| token.span == self.0 && !token.span.range().is_empty())?;
        Some(start..start + tokens[start..].iter().position(|token| token.span == self.1)? + 1)
    }
}

impl<'b> Spot<'b> {
    pub fn with(self, expr: &'b Expr) -> Self {
        Self { expr, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.expr.span.range()
    }

    pub fn code(self) -> Tokens {
        self.statement.code(self.expr.span)
    }

    pub fn is(self, other: Spot) -> bool {
        std::ptr::eq(self.expr, other.expr)
    }

    /// Whether it is all of its statement.
    pub fn is_statement(self) -> bool {
        self.statement.effect().is_some_and(|expr| std::ptr::eq(expr, self.expr))
    }

    pub fn contains(self, other: Spot) -> bool {
        self.index == other.index
            && self.range().start <= other.range().start
            && other.range().end <= self.range().end
    }

    /// The name of the function, method or macro that it calls. A `for` loop calls `into_iter`.
    pub fn callee(self) -> Option<&'b str> {
        match &self.expr.kind {
            ExprKind::Call { callee, .. } => match &callee.bare().kind {
                ExprKind::Path(path) => Some(&path.last().ident.name),
                _ => Some(""),
            },
            ExprKind::MethodCall { method, .. } => Some(&method.ident.name),
            ExprKind::Macro(call) => Some(call.name()),
            ExprKind::For { .. } => Some("into_iter"),
            _ => None,
        }
    }

    /// The path of the function that it calls.
    pub fn called_path(self) -> Option<&'b Path> {
        let ExprKind::Call { callee, .. } = &self.expr.kind else { return None };
        if let ExprKind::Path(path) = &callee.kind { Some(path) } else { None }
    }

    /// The value that it gives a field, if it is a struct literal.
    pub fn field(self, name: &str) -> Option<Self> {
        let ExprKind::Struct { fields, .. } = &self.expr.kind else { return None };
        Some(self.with(&fields.iter().find(|field| field.ident.name == name)?.value))
    }

    /// The receiver, if there is one, and the arguments.
    pub fn arguments(self) -> Vec<Spot<'b>> {
        let children = code::children(self.expr).into_iter();
        let (skipped, taken) = match self.expr.kind {
            ExprKind::Call { .. } => (1, usize::MAX),
            ExprKind::For { .. } => (0, 1),
            _ => (0, usize::MAX),
        };
        children.skip(skipped).take(taken).map(|expr| self.with(expr)).collect()
    }

    /// The local variable that it is.
    pub fn variable(self) -> Option<&'b Name> {
        let ExprKind::Path(path) = &self.expr.kind else { return None };
        path.as_ident()
            .map(|ident| &ident.name)
            .filter(|name| !name.starts_with(char::is_uppercase))
    }
}

impl Body {
    pub fn new(statements: Vec<Statement>) -> Self {
        let is_unnamed = |name: &Name| {
            statements.iter().filter(|statement| statement.tokens.mentions(name)).count() == 1
        };
        let imports = statements.iter().flat_map(Statement::imports);
        let imported_traits =
            imports.filter_map(|import| import.name.clone()).filter(is_unnamed).collect();
        Self { statements, imported_traits, ..Self::default() }
    }

    pub fn spots(&self) -> impl Iterator<Item = Spot<'_>> {
        (0..self.statements.len()).flat_map(|index| self.spots_in(index))
    }

    pub fn spots_in(&self, index: usize) -> impl Iterator<Item = Spot<'_>> {
        let statement = &self.statements[index];
        statement.exprs().into_iter().map(move |expr| Spot { index, statement, expr })
    }

    /// The whole expression of a statement.
    pub fn top(&self, index: usize) -> Option<Spot<'_>> {
        let statement = &self.statements[index];
        Some(Spot { index, statement, expr: statement.expr()? })
    }

    /// The call of interest.
    pub fn site(&self) -> Option<Spot<'_>> {
        self.statements.iter().enumerate().find_map(|(index, statement)| {
            let expr = statement.expr_at(&self.anchor.within(&statement.tokens)?)?;
            Some(Spot { index, statement, expr })
        })
    }

    /// The call of interest, even after its first token has been replaced.
    pub fn edited_site(&self) -> Option<Spot<'_>> {
        let ends_there = |spot: &Spot| {
            spot.callee().is_some()
                && spot.statement.tokens[spot.range().end - 1].span == self.anchor.1
        };
        self.site().or_else(|| self.spots().find(ends_there))
    }

    /// The statement whose variable `name` is in scope at the statement `before`.
    pub fn binder(&self, name: &str, before: usize) -> Option<usize> {
        self.statements[..before].iter().rposition(|statement| statement.binds(name))
    }

    /// Puts `code`, the inside of a block, where the expression at `spot` stood. Returns the new
    /// body and the indices of the statements that came of it.
    pub fn unfold(&self, spot: Spot, mut code: Vec<Statement>) -> Option<(Self, Range<usize>)> {
        if !spot.is_statement() {
            let tail = code.pop_if(|last| last.is_tail())?;
            let value = code::fitted(&tail.tokens, &spot.statement.tokens, &spot.range());
            code.push(spot.statement.edited(vec![(spot.range(), value)])?);
        }
        let mut body = self.clone();
        body.conditions.extend(spot.statement.conditions());
        let new = spot.index..spot.index + code.len();
        body.statements.splice(spot.index..=spot.index, code);
        Some((body, new))
    }
}

/// `let pattern = value;`, as a statement of ours.
pub fn binding(pattern: &Tokens, value: &Tokens) -> Option<Statement> {
    Statement::new(quote("let $ = $;", &[pattern, value]), Role::Binding)
}

/// The `let` that stands for a function's parameter.
pub fn typed_binding(variable: &Binding, ty: &Tokens, value: &Tokens) -> Option<Statement> {
    let pattern = if variable.mutable { "mut $: $" } else { "$: $" };
    binding(&quote(pattern, &[&word(&variable.ident.name), ty]), value)
}

pub fn missing() -> Tokens {
    word(MISSING)
}
