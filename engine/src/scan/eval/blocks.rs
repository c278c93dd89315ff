//! Blocks and statements.

use std::sync::Arc;

use super::macros::Position;
use super::ty::Ty;
use super::value::{Data, Value};
use super::{Flow, Hint, Jump, Machine, Why};
use crate::source::ast::{Block, Expr, ExprKind, Ident, ItemKind, Pat, Stmt, StmtKind};
use crate::source::program::LocalItems;

impl Machine<'_> {
    /// Runs `work`, and drops the names that it declares.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.cx.site, self.cx.locals.clone(), self.cx.statement);
        let result = work(self);
        (self.cx.site, self.cx.locals, self.cx.statement) = outer;
        result
    }

    pub fn block(&mut self, block: &Block, hint: &Hint) -> Flow {
        self.scoped(|this| this.statements(block, hint))
    }

    pub(super) fn labelled_block(&mut self, label: &Ident, block: &Block, hint: &Hint) -> Flow {
        let checkpoint = self.checkpoint();
        let (label, flow) =
            self.scoped(|this| (this.declare_label(label), this.statements(block, hint)));
        self.catch(checkpoint, flow, |jump| match jump {
            Jump::Break(Some(target), value) if *target == label => Some(value.clone()),
            _ => None,
        })
    }

    /// Runs the statements in the current scope, which is how a statement macro declares names.
    pub(super) fn statements(&mut self, block: &Block, hint: &Hint) -> Flow {
        self.run_statements(block, hint, false)
    }

    /// Runs a function's body, but not the end of one that has nothing more to give.
    pub fn body(&mut self, block: &Block, hint: &Hint) -> Flow {
        self.run_statements(block, hint, hint.is_unused && self.cx.author.is_test())
    }

    fn run_statements(&mut self, block: &Block, hint: &Hint, may_stop: bool) -> Flow {
        let items = self.items_of(block);
        if let Some(items) = &items {
            self.cx.site.scope = items.scope;
            for name in items.names.iter().filter(|_| self.cx.author.is_test()) {
                if !self.run.local_names.contains(name) {
                    self.run.local_names.push(name.clone());
                }
            }
            items.values.iter().for_each(|name| self.hide_variable(name));
        }
        let site = self.cx.site;
        let is_kept = |stmt: &Stmt| self.is_present(&stmt.attrs, site) == Some(true);
        let last_kept = block.stmts.iter().rposition(is_kept).unwrap_or(0);
        let idle_from = if may_stop { self.idle_from(&block.stmts) } else { usize::MAX };
        let mut value = Value::unit();
        for (index, stmt) in block.stmts.iter().enumerate() {
            // The first few may still judge a target's result.
            if index.checked_sub(idle_from).is_some_and(|idle| idle < 4)
                && self.is_idle(&block.tokens[stmt.tokens.offset_in(&block.tokens)..], |_| true)
            {
                return Ok(Value::unknown(Ty::Unknown));
            }
            let hint = (index >= last_kept).then_some(hint);
            if let (StmtKind::Item(item), Some(items)) = (&stmt.kind, &items) {
                if matches!(item.kind, ItemKind::MacroRules(_)) {
                    self.define_macro(items.macros_after[index]);
                }
                continue;
            }
            self.cx.statement = stmt.tokens.span();
            value = match self.is_present(&stmt.attrs, site) {
                Some(true) => self.statement(stmt, hint)?,
                Some(false) => continue,
                None => self.undecided_statement(stmt, value, hint)?,
            };
        }
        Ok(value)
    }

    fn items_of(&mut self, block: &Block) -> Option<Arc<LocalItems>> {
        let mut has_items = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Expr { expr: Expr { kind: ExprKind::Macro(call), .. }, .. } => {
                self.expands_to_items(call)
            }
            kind => matches!(kind, StmtKind::Item(_)),
        };
        block.stmts.iter().find(|stmt| has_items(stmt))?;
        let (site, presence) = (self.cx.site, self.cx.presence);
        let items = self.caches.local_items.entry((std::ptr::from_ref(block) as usize, site));
        let items = items.or_insert_with(|| {
            // The block may give a type a new method.
            self.caches.members.clear();
            Arc::new(self.program.local_items(self.sources, site, presence, block))
        });
        Some(Arc::clone(items))
    }

    /// A statement behind a `cfg` that cannot be decided. A name that it binds may also still be
    /// the earlier one.
    fn undecided_statement(
        &mut self,
        stmt: &Stmt,
        value_so_far: Value,
        hint: Option<&Hint>,
    ) -> Flow {
        let outer = self.cx.locals.clone();
        let value = self
            .perhaps(Why::Cfg, stmt.attrs[0].span, value_so_far, |this| this.statement(stmt, hint));
        self.blur_locals_since(&outer);
        value
    }

    /// `hint` is `None` where the block does not end with this statement.
    fn statement(&mut self, stmt: &Stmt, hint: Option<&Hint>) -> Flow {
        match &stmt.kind {
            StmtKind::Item(_) => {}
            StmtKind::Let { pat, init: None, .. } => self.bind(pat, Data::Unset.into()),
            StmtKind::Let { pat, init: Some(init), otherwise } => {
                self.let_statement(pat, init, otherwise.as_deref())?
            }
            StmtKind::Expr { expr, semicolon } => {
                let (position, hint) = match hint.filter(|_| !semicolon) {
                    Some(hint) => (Position::Value, hint),
                    None if self.in_model() => (Position::Statement, Hint::NONE),
                    None => (Position::Statement, Hint::UNUSED),
                };
                let value = match &expr.kind {
                    ExprKind::Macro(call) => self.invoke(expr, call, position, hint)?,
                    _ => self.eval(expr, hint)?,
                };
                if !semicolon {
                    return Ok(value);
                }
            }
        }
        Ok(Value::unit())
    }

    fn let_statement(&mut self, pat: &Pat, init: &Expr, otherwise: Option<&Expr>) -> Flow<()> {
        let hint = Hint::of(self.pattern_type(pat));
        let matched = self.scrutinee(init, &hint)?;
        let Some(otherwise) = otherwise else {
            let declared = match pat {
                Pat::Typed(..) => hint.ty,
                _ if self.in_model() => Ty::Unknown,
                _ => {
                    let value = self.load(&matched.operand);
                    self.static_type(init, &value)
                }
            };
            self.bind_scrutinee(pat, &matched);
            self.declare_type(pat, declared);
            return Ok(());
        };
        let outer = self.cx.locals.clone();
        let test = self.test_pattern(pat, &matched);
        let diverge = |this: &mut Self| {
            this.with_locals(outer.clone(), |this| this.eval(otherwise, Hint::NONE))
        };
        match test.truth() {
            Some(false) => drop(diverge(self)?),
            _ if self.surely_fails(otherwise, Hint::NONE) => self.assume(&test, true),
            Some(true) => {}
            // Whatever the block calls, it does not come back.
            None => drop(self.perhaps(Why::Condition, init.span, Value::unit(), |this| {
                diverge(this).and(Err(Jump::Return(Value::unknown(Ty::Unknown))))
            })?),
        }
        Ok(())
    }
}
