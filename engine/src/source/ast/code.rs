//! Statements, expressions and patterns.

use std::sync::Arc;

use super::{Attr, Ident, Item, MacroCall, Path, Segment, Type};
use crate::source::token::{Name, Span, Tokens};

#[derive(Debug)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    /// With its braces, if it has any.
    pub tokens: Tokens,
}

#[derive(Debug)]
pub struct Stmt {
    pub attrs: Vec<Attr>,
    pub kind: StmtKind,
    /// With its semicolon, without its attributes.
    pub tokens: Tokens,
}

#[derive(Debug)]
pub enum StmtKind {
    Let {
        pat: Pat,
        init: Option<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Item(Arc<Item>),
    /// A statement macro is an expression here.
    Expr {
        expr: Expr,
        semicolon: bool,
    },
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub tokens: Tokens,
    /// For what a macro captured, where its caller wrote it.
    pub span: Span,
}

impl Expr {
    /// Without the parentheses around it.
    pub fn bare(&self) -> &Expr {
        match &self.kind {
            ExprKind::Paren(inner) => inner.bare(),
            _ => self,
        }
    }
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    Path(Path),
    /// Written parentheses, or the invisible ones around what a macro captured.
    Paren(Box<Expr>),
    /// An element, argument or operand with attributes of its own.
    Attributed(Vec<Attr>, Box<Expr>),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat {
        element: Box<Expr>,
        count: Box<Expr>,
    },
    Struct {
        path: Path,
        fields: Vec<FieldValue>,
        base: Option<Box<Expr>>,
    },
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Call {
        callee: Box<Expr>,
        args: Vec<Expr>,
    },
    MethodCall {
        receiver: Box<Expr>,
        method: Segment,
        args: Vec<Expr>,
    },
    Macro(MacroCall),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Ref {
        mutable: bool,
        to: Box<Expr>,
    },
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `a = b`, or with an operator `a += b`.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Box<Type>),
    Try(Box<Expr>),
    Await(Box<Expr>),
    Closure(Arc<Closure>),
    /// An `async` block, as a closure without parameters.
    Async(Arc<Closure>),
    Block(Option<Ident>, Block),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Let(Box<Pat>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    /// `loop`, or with a condition `while`.
    Loop {
        label: Option<Ident>,
        condition: Option<Box<Expr>>,
        body: Block,
    },
    For {
        label: Option<Ident>,
        pat: Box<Pat>,
        over: Box<Expr>,
        body: Block,
    },
    Break(Option<Ident>, Option<Box<Expr>>),
    Continue(Option<Ident>),
    Return(Option<Box<Expr>>),
    /// `_` on the left of an assignment.
    Underscore,
    /// Unstable syntax.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    /// With its suffix, which may be empty.
    Int(u128, Name),
    Float(f64, Name),
    Char(char),
    Str(Name),
    Bytes(Arc<[u8]>),
    Other,
}

#[derive(Debug)]
pub struct FieldValue {
    pub attrs: Vec<Attr>,
    pub ident: Ident,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Closure {
    pub params: Vec<Pat>,
    pub output: Option<Type>,
    pub body: Expr,
    pub is_move: bool,
    pub is_async: bool,
}

#[derive(Debug)]
pub struct Arm {
    pub attrs: Vec<Attr>,
    pub pat: Pat,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Deref,
    Not,
    Neg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    And,
    Or,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Debug)]
pub enum Pat {
    Wild,
    /// `..` in a tuple or slice.
    Rest,
    /// A new name, unless it resolves to a constant or a unit variant.
    Bind(Binding),
    /// A literal, a path or a const block.
    Value(Box<Expr>),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Ref(Box<Pat>),
    Tuple(Vec<Pat>),
    Slice(Vec<Pat>),
    TupleStruct(Path, Vec<Pat>),
    Struct(Path, Vec<(Name, Pat)>),
    Or(Vec<Pat>),
    Typed(Box<Pat>, Box<Type>),
    /// A macro or unstable syntax, by the names that it may bind.
    Other(Vec<Ident>),
}

#[derive(Debug)]
pub struct Binding {
    pub ident: Ident,
    pub mutable: bool,
    pub by_ref: bool,
    pub inner: Option<Box<Pat>>,
}
