//! Lowers expressions.

use std::sync::Arc;

use proc_macro2::extra::DelimSpan;
use syn::punctuated::Punctuated;

use super::outline::{Extent, Outline};
use super::{exact, literal};
use crate::source::ast::{
    Arm, BinaryOp, Closure, Expr, ExprKind, FieldValue, Ident, Literal, MacroCall, Segment, Type,
    UnaryOp,
};
use crate::source::token::{Token, TokenKind};

impl Outline<'_> {
    pub fn macro_call(&self, mac: &syn::Macro) -> MacroCall {
        let (path, group) = (self.path(&mac.path), self.group(mac.delimiter.span().open()));
        let span = path.span.to(group.span());
        MacroCall::new(path, if group.len() > 1 { group.inside(0) } else { group }, span)
    }

    pub fn macro_expr(&self, mac: &syn::Macro) -> Expr {
        let extent = self.path_at(&None, &mac.path).to(self.group_at(mac.delimiter.span()));
        self.node(extent, ExprKind::Macro(self.macro_call(mac)))
    }

    pub fn member(&self, member: &syn::Member) -> Ident {
        match member {
            syn::Member::Named(ident) => self.ident(ident),
            syn::Member::Unnamed(index) => {
                Ident { name: index.index.to_string().into(), span: self.span(index.span) }
            }
        }
    }

    pub fn literal(&self, lit: &syn::Lit) -> Expr {
        let at = self.index(lit.span());
        let leaf = |at: usize| {
            let value = literal(&self.tokens[at]).unwrap_or(Literal::Other);
            self.node(Extent { first: at, last: at }, ExprKind::Literal(value))
        };
        // In a pattern `syn` takes the sign as part of the literal.
        let number =
            || (at..self.tokens.len()).find(|&at| self.tokens[at].kind == TokenKind::Literal);
        match self.tokens[at].is("-").then(number).flatten() {
            Some(last) => self.node(
                Extent { first: at, last },
                ExprKind::Unary(UnaryOp::Neg, Box::new(leaf(last))),
            ),
            None => leaf(at),
        }
    }

    pub fn node(&self, extent: Extent, kind: ExprKind) -> Expr {
        let tokens = self.slice(extent);
        let is_capture = tokens.last().is_some_and(Token::closes_capture);
        Expr {
            span: if is_capture { tokens.uncaptured().span() } else { tokens.span() },
            tokens,
            kind,
        }
    }

    pub fn expr(&self, expr: &syn::Expr) -> Expr {
        let bare = self.bare(expr);
        match leading_attrs(expr) {
            [] => bare,
            attrs => self.node(
                self.of(&bare.tokens),
                ExprKind::Attributed(self.attrs(attrs), Box::new(bare)),
            ),
        }
    }

    pub fn optional(&self, expr: &Option<Box<syn::Expr>>) -> Option<Box<Expr>> {
        expr.as_ref().map(|expr| self.operand(expr))
    }

    pub fn operand(&self, expr: &syn::Expr) -> Box<Expr> {
        Box::new(self.bare(expr))
    }

    fn plain_or(
        &self,
        delimiters: &DelimSpan,
        exprs: &Punctuated<syn::Expr, syn::Token![,]>,
    ) -> Vec<Expr> {
        self.take_plain_list(delimiters).unwrap_or_else(|| self.exprs(exprs))
    }

    fn exprs(&self, exprs: &Punctuated<syn::Expr, syn::Token![,]>) -> Vec<Expr> {
        exact(exprs.iter().map(|expr| self.expr(expr)))
    }

    fn label(&self, label: Option<&syn::Lifetime>) -> Option<Ident> {
        label.map(|label| self.ident(&label.ident))
    }

    /// Lowers `expr` without its attributes.
    pub fn bare(&self, expr: &syn::Expr) -> Expr {
        use syn::Expr as E;
        let label = |label: &Option<syn::Label>| self.label(label.as_ref().map(|l| &l.name));
        let from = |first: proc_macro2::Span, last: Extent| self.at(first).to(last);
        let up_to = |first, last: &Option<Box<Expr>>| {
            last.as_ref().map_or(self.at(first), |last| from(first, self.of(&last.tokens)))
        };
        let (extent, kind) = match expr {
            E::Lit(e) => return self.literal(&e.lit),
            E::Macro(e) => return self.macro_expr(&e.mac),
            E::Path(e) => {
                let path = self.qualified_path(&e.qself, &e.path);
                (self.path_at(&e.qself, &e.path), ExprKind::Path(path))
            }
            E::Paren(e) => {
                (self.group_at(&e.paren_token.span), ExprKind::Paren(self.operand(&e.expr)))
            }
            E::Tuple(e) => {
                (self.group_at(&e.paren_token.span), ExprKind::Tuple(self.exprs(&e.elems)))
            }
            E::Array(e) => (
                self.group_at(&e.bracket_token.span),
                ExprKind::Array(self.plain_or(&e.bracket_token.span, &e.elems)),
            ),
            E::Repeat(e) => {
                let (element, count) = (self.operand(&e.expr), self.operand(&e.len));
                (self.group_at(&e.bracket_token.span), ExprKind::Repeat { element, count })
            }
            E::Struct(e) => {
                let field = |field: &syn::FieldValue| FieldValue {
                    attrs: self.attrs(&field.attrs),
                    ident: self.member(&field.member),
                    value: self.bare(&field.expr),
                };
                let path = self.qualified_path(&e.qself, &e.path);
                let extent = self.path_at(&e.qself, &e.path).to(self.group_at(&e.brace_token.span));
                let fields = e.fields.iter().map(field).collect();
                (extent, ExprKind::Struct { path, fields, base: self.optional(&e.rest) })
            }
            E::Range(e) => {
                let (start, end) = (self.optional(&e.start), self.optional(&e.end));
                let (dots, inclusive) = match e.limits {
                    syn::RangeLimits::HalfOpen(dots) => (dots.spans[0], false),
                    syn::RangeLimits::Closed(dots) => (dots.spans[0], true),
                };
                let tail = up_to(dots, &end);
                let extent = start.as_ref().map_or(tail, |start| self.of(&start.tokens).to(tail));
                (extent, ExprKind::Range { start, end, inclusive })
            }
            E::Call(e) => {
                let callee = self.operand(&e.func);
                let extent = self.of(&callee.tokens).to(self.group_at(&e.paren_token.span));
                (
                    extent,
                    ExprKind::Call { callee, args: self.plain_or(&e.paren_token.span, &e.args) },
                )
            }
            E::MethodCall(e) => {
                let receiver = self.operand(&e.receiver);
                let generics = e.turbofish.as_ref().map(|args| self.generic_args(args));
                let method =
                    Segment { ident: self.ident(&e.method), args: generics.unwrap_or_default() };
                let extent = self.of(&receiver.tokens).to(self.group_at(&e.paren_token.span));
                (
                    extent,
                    ExprKind::MethodCall {
                        receiver,
                        method,
                        args: self.plain_or(&e.paren_token.span, &e.args),
                    },
                )
            }
            E::Field(e) => {
                let (base, member) = (self.operand(&e.base), self.member(&e.member));
                let last = self.last_of(&e.member);
                (self.of(&base.tokens).to(last), ExprKind::Field(base, member.name))
            }
            E::Index(e) => {
                let base = self.operand(&e.expr);
                let extent = self.of(&base.tokens).to(self.group_at(&e.bracket_token.span));
                (extent, ExprKind::Index(base, self.operand(&e.index)))
            }
            E::Reference(e) => {
                let to = self.operand(&e.expr);
                (
                    from(e.and_token.span, self.of(&to.tokens)),
                    ExprKind::Ref { mutable: e.mutability.is_some(), to },
                )
            }
            E::RawAddr(e) => {
                let to = self.operand(&e.expr);
                let extent = from(e.and_token.span, self.of(&to.tokens));
                let borrow = self.node(extent, ExprKind::Ref { mutable: true, to });
                (extent, ExprKind::Cast(Box::new(borrow), Box::new(Type::Pointer)))
            }
            E::Unary(e) => {
                let (op, first) = match e.op {
                    syn::UnOp::Not(token) => (UnaryOp::Not, token.span),
                    syn::UnOp::Neg(token) => (UnaryOp::Neg, token.span),
                    syn::UnOp::Deref(token) => (UnaryOp::Deref, token.span),
                    _ => return self.node(self.last_of(expr), ExprKind::Other),
                };
                let operand = self.operand(&e.expr);
                (from(first, self.of(&operand.tokens)), ExprKind::Unary(op, operand))
            }
            E::Binary(e) => {
                let (left, right) = (self.operand(&e.left), self.operand(&e.right));
                (self.of(&left.tokens).to(self.of(&right.tokens)), binary(e.op, left, right))
            }
            E::Assign(e) => {
                let (left, right) = (self.operand(&e.left), self.operand(&e.right));
                (
                    self.of(&left.tokens).to(self.of(&right.tokens)),
                    ExprKind::Assign(None, left, right),
                )
            }
            E::Cast(e) => {
                let (operand, ty) = (self.operand(&e.expr), self.ty(&e.ty));
                let last = self.last_of(&e.ty);
                (self.of(&operand.tokens).to(last), ExprKind::Cast(operand, Box::new(ty)))
            }
            E::Try(e) => {
                let operand = self.operand(&e.expr);
                (
                    self.of(&operand.tokens).to(self.at(e.question_token.span)),
                    ExprKind::Try(operand),
                )
            }
            E::Await(e) => {
                let operand = self.operand(&e.base);
                (self.of(&operand.tokens).to(self.at(e.await_token.span)), ExprKind::Await(operand))
            }
            E::Closure(e) => {
                let first = e.asyncness.map(|t| t.span).or(e.capture.map(|t| t.span));
                let closure = Closure {
                    params: self.pats(&e.inputs),
                    output: self.output(&e.output),
                    body: self.bare(&e.body),
                    is_move: e.capture.is_some(),
                    is_async: e.asyncness.is_some(),
                };
                let extent =
                    from(first.unwrap_or(e.inputs_begin.span), self.of(&closure.body.tokens));
                (extent, ExprKind::Closure(Arc::new(closure)))
            }
            E::Async(e) => {
                let (body, is_move) = (self.block_expr(&e.block), e.capture.is_some());
                let extent = from(e.async_token.span, self.of(&body.tokens));
                let closure =
                    Closure { params: Vec::new(), output: None, body, is_move, is_async: false };
                (extent, ExprKind::Async(Arc::new(closure)))
            }
            E::Block(e) => {
                let block = self.block(&e.block);
                (self.of(&block.tokens), ExprKind::Block(label(&e.label), block))
            }
            E::Unsafe(e) => {
                let block = self.block(&e.block);
                (from(e.unsafe_token.span, self.of(&block.tokens)), ExprKind::Block(None, block))
            }
            E::Const(e) => {
                let block = self.block(&e.block);
                (from(e.const_token.span, self.of(&block.tokens)), ExprKind::Block(None, block))
            }
            E::If(e) => {
                let then = Box::new(self.block_expr(&e.then_branch));
                let otherwise = e.else_branch.as_ref().map(|(_, branch)| self.operand(branch));
                let extent =
                    from(e.if_token.span, self.of(&otherwise.as_ref().unwrap_or(&then).tokens));
                (extent, ExprKind::If { condition: self.operand(&e.cond), then, otherwise })
            }
            E::Let(e) => {
                let value = self.operand(&e.expr);
                (
                    from(e.let_token.span, self.of(&value.tokens)),
                    ExprKind::Let(Box::new(self.pat(&e.pat)), value),
                )
            }
            E::Match(e) => {
                let extent = from(e.match_token.span, self.group_at(&e.brace_token.span));
                let arms = e.arms.iter().map(|arm| self.arm(arm)).collect();
                (extent, ExprKind::Match(self.operand(&e.expr), arms))
            }
            E::Loop(e) => {
                let (label, body) = (label(&e.label), self.block(&e.body));
                (
                    from(e.loop_token.span, self.of(&body.tokens)),
                    ExprKind::Loop { label, condition: None, body },
                )
            }
            E::While(e) => {
                let (label, body) = (label(&e.label), self.block(&e.body));
                let condition = Some(self.operand(&e.cond));
                (
                    from(e.while_token.span, self.of(&body.tokens)),
                    ExprKind::Loop { label, condition, body },
                )
            }
            E::ForLoop(e) => {
                let (label, body) = (label(&e.label), self.block(&e.body));
                let (pat, over) = (Box::new(self.pat(&e.pat)), self.operand(&e.expr));
                (
                    from(e.for_token.span, self.of(&body.tokens)),
                    ExprKind::For { label, pat, over, body },
                )
            }
            E::Break(e) => {
                let value = self.optional(&e.expr);
                (
                    up_to(e.break_token.span, &value),
                    ExprKind::Break(self.label(e.label.as_ref()), value),
                )
            }
            E::Continue(e) => {
                (self.at(e.continue_token.span), ExprKind::Continue(self.label(e.label.as_ref())))
            }
            E::Return(e) => {
                let value = self.optional(&e.expr);
                (up_to(e.return_token.span, &value), ExprKind::Return(value))
            }
            E::Infer(e) => (self.at(e.underscore_token.span), ExprKind::Underscore),
            _ => (self.last_of(expr), ExprKind::Other),
        };
        self.node(extent, kind)
    }

    fn arm(&self, arm: &syn::Arm) -> Arm {
        let (pat, guard) = match &arm.pat {
            syn::Pat::Guard(guarded) => (&*guarded.pat, Some(self.bare(&guarded.guard))),
            pat => (pat, None),
        };
        Arm { attrs: self.attrs(&arm.attrs), pat: self.pat(pat), guard, body: self.bare(&arm.body) }
    }
}

fn binary(op: syn::BinOp, left: Box<Expr>, right: Box<Expr>) -> ExprKind {
    macro_rules! operators {
        ($($plain:ident $(/ $assigning:ident)?),*) => {
            match op {
                $(syn::BinOp::$plain(_) => ExprKind::Binary(BinaryOp::$plain, left, right),
                $(syn::BinOp::$assigning(_) => ExprKind::Assign(Some(BinaryOp::$plain), left, right),)?)*
                _ => ExprKind::Other,
            }
        };
    }
    operators! {
        Add / AddAssign, Sub / SubAssign, Mul / MulAssign, Div / DivAssign, Rem / RemAssign,
        BitAnd / BitAndAssign, BitOr / BitOrAssign, BitXor / BitXorAssign, Shl / ShlAssign,
        Shr / ShrAssign, And, Or, Eq, Ne, Lt, Le, Gt, Ge
    }
}

/// The attributes written before `expr`, which `syn` hangs on the leftmost operand.
pub(super) fn leading_attrs(expr: &syn::Expr) -> &[syn::Attribute] {
    macro_rules! attrs_of {
        ($($variant:ident)*) => {
            match expr {
                syn::Expr::Assign(e) if e.attrs.is_empty() => leading_attrs(&e.left),
                syn::Expr::Binary(e) if e.attrs.is_empty() => leading_attrs(&e.left),
                syn::Expr::Cast(e) if e.attrs.is_empty() => leading_attrs(&e.expr),
                $(syn::Expr::$variant(e) => &e.attrs,)*
                _ => &[],
            }
        };
    }
    attrs_of! {
        Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop If
        Index Lit Loop Macro Match MethodCall Paren Path Range Reference Repeat Return Struct Try
        Tuple Unary Unsafe While
    }
}
