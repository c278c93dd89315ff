//! Cuts a new test out of an existing one.
//!
//! A test is first made flat around its call: loops and branches are entered ([`descend`]), and
//! helpers and macros written out ([`inline`]). Then it gets its end ([`ending`]) and its options
//! ([`options`]), and loses all that neither needs ([`prune`]).
//!
//! Invariant: no expected value of the old test is in the new one.

pub mod carrier;
pub mod descend;
pub mod ending;
pub mod flow;
pub mod generics;
pub mod inline;
pub mod options;
pub mod prune;
pub mod trace;

use std::ops::Range;

use super::code::{self, Role, Statement, quote, word};
use crate::source::ast::{Expr, ExprKind, ItemKind, StmtKind};
use crate::source::token::{Name, Span, Tokens};

/// Stands for a value that cannot be written. A slice that needs one is of no use.
const MISSING: &str = "COVAUDIT_MISSING";

/// The statements of a test, one of which holds the call of interest.
#[derive(Clone, Debug)]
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
        let (anchor, conditions, rows) = Default::default();
        let imports = statements.iter().flat_map(|statement| match &statement.syntax.kind {
            StmtKind::Item(item) => {
                if let ItemKind::Use(imports) = &item.kind {
                    &imports[..]
                } else {
                    &[]
                }
            }
            _ => &[],
        });
        let is_unnamed = |name: &Name| {
            statements.iter().filter(|statement| statement.tokens.mentions(name)).count() == 1
        };
        let imported_traits =
            imports.filter_map(|import| import.name.clone()).filter(is_unnamed).collect();
        Self {
            statements,
            anchor,
            conditions,
            rows,
            imported_traits,
            is_imported: false,
            is_private: false,
        }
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

    pub fn find(&self, anchor: Anchor) -> Option<Spot<'_>> {
        self.statements.iter().enumerate().find_map(|(index, statement)| {
            Some(Spot {
                index,
                statement,
                expr: statement.expr_at(&anchor.within(&statement.tokens)?)?,
            })
        })
    }

    /// The call of interest.
    pub fn site(&self) -> Option<Spot<'_>> {
        self.find(self.anchor)
    }

    /// The statement whose variable `name` is in scope at the statement `before`.
    pub fn binder(&self, name: &str, before: usize) -> Option<usize> {
        self.statements[..before].iter().rposition(|statement| statement.binds(name))
    }

    /// Puts `code`, the inside of a block, where the expression at `spot` stood. Returns the new
    /// body and the indices of the statements that came of it.
    pub fn unfold(&self, spot: Spot, mut code: Vec<Statement>) -> Option<(Self, Range<usize>)> {
        let is_whole = spot.statement.effect().is_some_and(|expr| std::ptr::eq(expr, spot.expr));
        if !is_whole {
            let tail = code.pop_if(|last| last.is_tail())?;
            let value = code::fitted(&tail.tokens, &spot.statement.tokens, &spot.range());
            code.push(spot.statement.edited(vec![(spot.range(), value)])?);
        }
        let mut body = self.clone();
        let conditions = spot.statement.syntax.attrs.iter().filter(|attr| attr.name() == "cfg");
        body.conditions.extend(conditions.map(|attr| spot.statement.code(attr.span)));
        let new = spot.index..spot.index + code.len();
        body.statements.splice(spot.index..=spot.index, code);
        Some((body, new))
    }
}

/// Changes to a body, all made at once so that none moves another.
#[derive(Default)]
pub struct Changes {
    edits: Vec<(usize, Range<usize>, Tokens)>,
    /// New statements, each before the old one with this index.
    inserted: Vec<(usize, Tokens)>,
    removed: Vec<usize>,
}

impl Changes {
    pub fn edit(&mut self, index: usize, range: Range<usize>, code: Tokens) {
        self.edits.push((index, range, code));
    }

    pub fn replace(&mut self, spot: Spot, code: &Tokens) {
        self.edit(
            spot.index,
            spot.range(),
            code::fitted(code, &spot.statement.tokens, &spot.range()),
        );
    }

    pub fn touches(&self, spot: Spot) -> bool {
        self.edits.iter().any(|(index, range, _)| *index == spot.index && *range == spot.range())
    }

    pub fn insert(&mut self, before: usize, statement: Tokens) {
        self.inserted.push((before, statement));
    }

    /// Moves an expression, with the edits made to it so far, into a `let mut` of its own.
    pub fn hoist(&mut self, spot: Spot, name: &Tokens) {
        let Range { start, end } = spot.range();
        let inner = self.edits.extract_if(.., |(index, range, _)| {
            *index == spot.index && start <= range.start && range.end <= end
        });
        let value = code::splice(
            &spot.code(),
            inner.map(|(_, range, code)| (range.start - start..range.end - start, code)).collect(),
        );
        self.insert(spot.index, quote("let mut $ = $;", &[name, &value]));
        self.replace(spot, name);
    }

    pub fn remove(&mut self, index: usize) {
        self.removed.push(index);
    }

    pub fn apply(&self, body: &Body) -> Option<Body> {
        let mut statements = Vec::new();
        for (index, statement) in body.statements.iter().enumerate() {
            for (_, code) in self.inserted.iter().filter(|(before, _)| *before == index) {
                statements.push(Statement::new(code.clone(), Role::Setup)?);
            }
            let edits = self.edits.iter().filter(|edit| edit.0 == index);
            if !self.removed.contains(&index) {
                statements.push(statement.edited(
                    edits.map(|(_, range, code)| (range.clone(), code.clone())).collect(),
                )?);
            }
        }
        Some(Body { statements, ..body.clone() })
    }
}

/// `let pattern = value;`, as a statement of ours.
pub fn binding(pattern: &Tokens, value: &Tokens) -> Option<Statement> {
    Statement::new(quote("let $ = $;", &[pattern, value]), Role::Binding)
}

pub fn missing() -> Tokens {
    word(MISSING)
}
