//! One statement, as tokens and as a tree.
//!
//! Invariant: the spans in the tree count tokens, not bytes, so that any node can be cut out.

use std::ops::Range;
use std::sync::Arc;

use super::parsed;
use super::walk::{bindings, visit};
use crate::source::ast::{Binding, Expr, ExprKind, Import, Item, ItemKind, Pat, Stmt, StmtKind};
use crate::source::parse;
use crate::source::token::{Name, Span, Tokens};

#[derive(Clone, Debug)]
pub struct Statement {
    pub tokens: Tokens,
    pub syntax: Arc<Stmt>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The user's, and kept only if something needs it.
    Setup,
    /// Ours: gives a parameter or a loop variable its value.
    Binding,
    /// What the test is for: the call, its options, a check, or the placeholder.
    Root,
}

/// Parses `tokens` with spans that count them.
pub fn expression(tokens: &Tokens) -> Option<Expr> {
    parse::expr(&parsed::numbered(tokens)).ok()
}

impl Statement {
    pub fn new(tokens: Tokens, role: Role) -> Option<Self> {
        let [syntax] = parsed::statements(&tokens)?.try_into().ok()?;
        Some(Self { tokens, syntax, role })
    }

    /// The statements of a block's inside.
    pub fn all(tokens: &Tokens) -> Option<Vec<Self>> {
        // A semicolon always ends a statement, and mostly just one stands before it.
        let ends = tokens.trees().filter(|&at| tokens[at].is(";")).map(|at| at + 1);
        let cuts: Vec<usize> = [0].into_iter().chain(ends).chain([tokens.len()]).collect();
        let mut all = Vec::new();
        for part in cuts.windows(2).map(|pair| tokens.slice(pair[0]..pair[1])) {
            let start = |stmt: &Arc<Stmt>| {
                stmt.attrs.first().map_or(stmt.tokens.span(), |attr| attr.span).start as usize
            };
            let starts: Vec<usize> =
                parsed::statements(&part)?.iter().map(start).chain([part.len()]).collect();
            for pair in starts.windows(2) {
                all.push(Self::new(part.slice(pair[0]..pair[1]), Role::Setup)?);
            }
        }
        Some(all)
    }

    pub fn edited(&self, edits: Vec<(Range<usize>, Tokens)>) -> Option<Self> {
        if edits.is_empty() {
            return Some(self.clone());
        }
        Self::new(super::splice(&self.tokens, edits), self.role)
    }

    pub fn code(&self, span: Span) -> Tokens {
        self.tokens.slice(span.range())
    }

    /// The expression that it is, or that it binds.
    pub fn expr(&self) -> Option<&Expr> {
        match &self.syntax.kind {
            StmtKind::Let { init, .. } => init.as_ref(),
            StmtKind::Expr { expr, .. } => Some(expr),
            StmtKind::Item(_) => None,
        }
    }

    pub fn item(&self) -> Option<&Item> {
        match &self.syntax.kind {
            StmtKind::Item(item) => Some(item),
            _ => None,
        }
    }

    /// What it imports, if it is a `use`.
    pub fn imports(&self) -> &[Import] {
        match self.item().map(|item| &item.kind) {
            Some(ItemKind::Use(imports)) => imports,
            _ => &[],
        }
    }

    /// Its `cfg` attributes.
    pub fn conditions(&self) -> impl Iterator<Item = Tokens> {
        self.syntax
            .attrs
            .iter()
            .filter(|attr| attr.name() == "cfg")
            .map(|attr| self.code(attr.span))
    }

    /// The expression, if that is all it is.
    pub fn effect(&self) -> Option<&Expr> {
        self.expr().filter(|_| matches!(self.syntax.kind, StmtKind::Expr { .. }))
    }

    /// Whether it lacks the semicolon, and so gives its block a value.
    pub fn is_tail(&self) -> bool {
        let is_loop =
            |expr: &Expr| matches!(expr.kind, ExprKind::For { .. } | ExprKind::Loop { .. });
        matches!(&self.syntax.kind, StmtKind::Expr { expr, semicolon: false } if !is_loop(expr))
    }

    /// Every expression in it, outer ones first.
    pub fn exprs(&self) -> Vec<&Expr> {
        let mut all = Vec::new();
        self.expr().inspect(|expr| visit(expr, &mut |inner| all.push(inner)));
        all
    }

    pub fn expr_at(&self, range: &Range<usize>) -> Option<&Expr> {
        self.exprs().into_iter().find(|expr| expr.span.range() == *range)
    }

    /// The variables that it binds for later statements.
    pub fn bindings(&self) -> Vec<&Binding> {
        match &self.syntax.kind {
            StmtKind::Let { pat, .. } => bindings(pat),
            _ => Vec::new(),
        }
    }

    pub fn binds(&self, name: &str) -> bool {
        match &self.syntax.kind {
            StmtKind::Let { pat: Pat::Bind(plain), .. } if plain.inner.is_none() => {
                plain.ident.name == name
            }
            _ => self.bindings().iter().any(|binding| binding.ident.name == name),
        }
    }

    /// The variable of `let name = ..` or `let name: Type = ..`.
    pub fn simple_binding(&self) -> Option<&Binding> {
        let StmtKind::Let { pat, init: Some(_), .. } = &self.syntax.kind else { return None };
        match if let Pat::Typed(pat, _) = pat { pat } else { pat } {
            Pat::Bind(binding) if !binding.by_ref => Some(binding),
            _ => None,
        }
    }

    pub fn is_typed(&self) -> bool {
        matches!(self.syntax.kind, StmtKind::Let { pat: Pat::Typed(..), .. })
    }

    /// The names that it reads, which leaves out those of a `let`'s own pattern.
    pub fn reads(&self) -> Vec<(usize, &str)> {
        let own: Vec<usize> = self.bindings().iter().map(|b| b.ident.span.start as usize).collect();
        super::variables(&self.tokens).filter(|(at, _)| !own.contains(at)).collect()
    }

    /// The variables that it binds, for later statements or within itself.
    pub fn local_names(&self) -> Vec<Name> {
        let own = self.bindings().into_iter().map(|binding| binding.ident.name.clone());
        own.chain(self.inner_names()).collect()
    }

    /// The variables of the closures, loops, matches and blocks within it.
    pub fn inner_names(&self) -> Vec<Name> {
        let mut patterns: Vec<&Pat> = Vec::new();
        for expr in self.exprs() {
            match &expr.kind {
                ExprKind::Closure(closure) => patterns.extend(&closure.params),
                ExprKind::For { pat, .. } | ExprKind::Let(pat, _) => patterns.push(pat),
                ExprKind::Match(_, arms) => patterns.extend(arms.iter().map(|arm| &arm.pat)),
                _ => {}
            }
            if let ExprKind::Block(_, block)
            | ExprKind::For { body: block, .. }
            | ExprKind::Loop { body: block, .. } = &expr.kind
            {
                patterns.extend(block.stmts.iter().filter_map(|stmt| match &stmt.kind {
                    StmtKind::Let { pat, .. } => Some(pat),
                    _ => None,
                }));
            }
        }
        patterns.into_iter().flat_map(bindings).map(|binding| binding.ident.name.clone()).collect()
    }
}
