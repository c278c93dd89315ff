//! Macro invocations in code: those of the workspace are expanded, the others are guessed at
//! safely.

use std::sync::Arc;

use super::ty::Ty;
use super::value::{Made, Maker, Value};
use super::{Flow, Hint, Jump, Machine, Why};
use crate::source::ast::{Block, Expr, MacroCall, Stmt, StmtKind};
use crate::source::macros::{MAX_MACRO_DEPTH, MacroError};
use crate::source::parse;
use crate::source::program::Expanded;
use crate::source::token::{Delimiter, Name, TokenKind};

pub enum Expansion {
    Code(Block),
    Foreign(Name),
    Failed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Value,
    Statement,
}

impl Machine<'_> {
    fn expansion(&mut self, call: &MacroCall) -> Arc<Expansion> {
        let key = (std::ptr::from_ref(call) as usize, self.cx.site);
        if let Some(known) = self.caches.expansions.get(&key) {
            return Arc::clone(known);
        }
        let code = |tokens| match parse::statements(tokens) {
            Ok(block) => Expansion::Code(block),
            Err(error) => {
                Expansion::Failed(format!("its output does not parse: {}", error.message))
            }
        };
        let expansion =
            Arc::new(match &self.names.expand(self.sources, self.cx.site, call, call.span) {
                Expanded::Tokens(tokens) => code(tokens),
                Expanded::File(file) => file.lexed().map_or_else(
                    |error| Expansion::Failed(error.message.clone()),
                    |lexed| code(&lexed.tokens),
                ),
                Expanded::Foreign(name) => Expansion::Foreign(name.clone()),
                Expanded::Failed(error) => Expansion::Failed(error.clone()),
            });
        self.caches.expansions.insert(key, Arc::clone(&expansion));
        expansion
    }

    pub(super) fn expands_to_items(&mut self, call: &MacroCall) -> bool {
        let is_item = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Item(_));
        matches!(&*self.expansion(call), Expansion::Code(block) if block.stmts.iter().any(is_item))
    }

    pub(super) fn is_foreign_macro(&mut self, call: &MacroCall) -> bool {
        matches!(*self.expansion(call), Expansion::Foreign(_))
    }

    pub(super) fn invoke(
        &mut self,
        expr: &Expr,
        call: &MacroCall,
        position: Position,
        hint: &Hint,
    ) -> Flow {
        if self.run.macro_depth >= MAX_MACRO_DEPTH {
            return Ok(self.unexpanded(call, &MacroError::TooDeep.to_string()));
        }
        match &*self.expansion(call) {
            Expansion::Code(block) => {
                self.spend(1 + block.tokens.len() / 4)?;
                self.meet_names(&block.tokens);
                self.run.macro_depth += 1;
                let statement = self.cx.statement;
                let flow = self.at_step(expr, call.span, |this| this.statements(block, hint));
                self.cx.statement = statement;
                self.run.macro_depth -= 1;
                flow
            }
            Expansion::Foreign(name) => match self.std_macro(name, call, hint) {
                Some(flow) => flow,
                None => self.foreign_macro(name, expr, call, position, hint),
            },
            Expansion::Failed(error) => Ok(self.unexpanded(call, error)),
        }
    }

    fn unexpanded(&mut self, call: &MacroCall, error: &str) -> Value {
        if self.cx.author.is_test() && (self.is_hot(call.name()) || self.mentions_hot(&call.tokens))
        {
            self.run
                .shortfalls
                .push((call.span, format!("`{}!` cannot be expanded: {error}", call.name())));
        }
        self.forget_mentioned(&call.tokens);
        self.may_jump(Jump::Return(Value::unknown(Ty::Unknown)), Why::Macro, call.span);
        Value::unknown(Ty::Unknown)
    }

    /// It may run its arguments or not, and change or hide the variables that they name. As a
    /// statement it may also return, which is how tests skip themselves.
    fn foreign_macro(
        &mut self,
        name: &Name,
        expr: &Expr,
        call: &MacroCall,
        position: Position,
        hint: &Hint,
    ) -> Flow {
        self.forget_mentioned(&call.tokens);
        let mut args = Vec::new();
        for arg in call.args() {
            let is_constant =
                arg.tokens.iter().all(|token| token.kind == TokenKind::Literal || token.is("-"));
            args.push(match arg.get() {
                Ok(expr) if is_constant => self.eval(expr, Hint::NONE)?,
                Ok(expr) if self.cx.author.is_test() && self.mentions_hot(&arg.tokens) => self
                    .perhaps(Why::Macro, call.span, Value::unknown(Ty::Unknown), |this| {
                        this.scoped(|this| this.eval(expr, Hint::NONE))
                    })?,
                Ok(_) => Value::unknown(Ty::Unknown),
                Err(_) => self.unreadable_input(&arg.tokens, call.span),
            });
        }
        self.forget_mentioned(&call.tokens);
        let leaves = |word| call.tokens.iter().any(|token| token.is(word));
        let only_fails = self.cx.output.succeeds && matches!(name.as_str(), "ensure" | "bail");
        if (position == Position::Statement || may_leave(name, expr)) && !only_fails
            || ["return", "break", "continue"].into_iter().any(leaves)
        {
            self.may_jump(Jump::Return(Value::unknown(Ty::Unknown)), Why::Macro, call.span);
            self.mentioned_variables(&call.tokens)
                .into_iter()
                .for_each(|variable| self.shadow(variable));
        }
        let result = self.opaque(&args, hint.ty.clone());
        Ok(result.made(Made::Call(Maker::Path([name.clone()].into()), args.into())))
    }
}

/// Whether a foreign macro that gives a value looks as if it could return instead: its name says
/// so, or it has no input to build a value from.
fn may_leave(name: &str, invocation: &Expr) -> bool {
    const EXITS: &[&str] = &[
        "try", "tri", "otry", "ready", "return", "skip", "bail", "require", "ensure", "or",
        "unwrap", "guard", "break", "continue",
    ];
    const FACTS: &[&str] = &["line", "column", "name", "version", "command", "location"];
    let has_word = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
    let has_no_input =
        matches!(&invocation.tokens[..], [.., open, _] if open.opens(Delimiter::Paren));
    has_word(EXITS) || has_no_input && !has_word(FACTS)
}
