//! Lowers blocks and statements.

use super::exprs::leading_attrs;
use super::outline::Outline;
use crate::source::ast::{Block, Expr, ExprKind, Stmt, StmtKind};
use crate::source::token::Tokens;

impl Outline<'_> {
    pub fn statements(&self, stmts: &[syn::Stmt], tokens: Tokens) -> Block {
        Block { stmts: stmts.iter().filter_map(|stmt| self.stmt(stmt)).collect(), tokens }
    }

    pub fn block(&self, block: &syn::Block) -> Block {
        self.statements(&block.stmts, self.group(block.brace_token.span.open()))
    }

    pub fn block_expr(&self, block: &syn::Block) -> Expr {
        let block = self.block(block);
        self.node(self.of(&block.tokens), ExprKind::Block(None, block))
    }

    fn stmt(&self, stmt: &syn::Stmt) -> Option<Stmt> {
        let (attrs, expr, semicolon) = match stmt {
            syn::Stmt::Local(local) => {
                let init = local.init.as_ref();
                let kind = StmtKind::Let {
                    pat: self.pat(&local.pat),
                    init: init.map(|init| self.expr(&init.expr)),
                    otherwise: init.and_then(|init| Some(self.operand(&init.diverge.as_ref()?.1))),
                };
                let tokens =
                    self.slice(self.at(local.let_token.span).to(self.at(local.semi_token.span)));
                return Some(Stmt { attrs: self.attrs(&local.attrs), kind, tokens });
            }
            syn::Stmt::Item(item) => {
                let item = self.item(item)?;
                return Some(Stmt {
                    attrs: Vec::new(),
                    tokens: item.tokens.clone(),
                    kind: StmtKind::Item(item),
                });
            }
            syn::Stmt::Expr(syn::Expr::Verbatim(empty), _) if empty.is_empty() => return None,
            syn::Stmt::Expr(expr, semicolon) => (leading_attrs(expr), self.bare(expr), semicolon),
            syn::Stmt::Macro(stmt) => {
                (&stmt.attrs[..], self.macro_expr(&stmt.mac), &stmt.semi_token)
            }
        };
        let extent = self.of(&expr.tokens);
        let tokens = self.slice(semicolon.map_or(extent, |last| extent.to(self.at(last.span))));
        let kind = StmtKind::Expr { expr, semicolon: semicolon.is_some() };
        Some(Stmt { attrs: self.attrs(attrs), kind, tokens })
    }
}
