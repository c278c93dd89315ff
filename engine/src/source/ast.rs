//! The syntax tree: plain data that can be shared between threads and kept between audits.
//!
//! Bodies, initialisers and macro arguments stay tokens until someone asks for them.

use std::sync::{Arc, OnceLock};

use super::parse::{self, SyntaxError};
use super::token::{Delimiter, Name, Span, TokenKind, Tokens};

#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The `T` and `Trait` of `<T as Trait>::`.
    pub qualifier: Option<Box<(Type, Option<Path>)>>,
    /// Starts with `::`.
    pub global: bool,
    pub segments: Vec<Segment>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub ident: Ident,
    pub args: Vec<Type>,
}

impl Path {
    /// The name, if that is all there is.
    pub fn as_ident(&self) -> Option<&Ident> {
        match &self.segments[..] {
            [only] if self.qualifier.is_none() && !self.global => Some(&only.ident),
            _ => None,
        }
    }

    pub fn last(&self) -> &Segment {
        self.segments.last().expect("a path has a segment")
    }
}

#[derive(Clone, Debug)]
pub enum Type {
    Path(Path),

    Ref {
        mutable: bool,
        to: Box<Type>,
    },
    /// A raw pointer.
    Pointer,
    Slice(Box<Type>),
    Array(Box<Type>, Arc<Expr>),
    Tuple(Vec<Type>),
    /// `impl Trait`, by its bounds.
    Impl(Vec<Path>),
    /// `dyn Trait`, by its bounds.
    Dyn(Vec<Path>),
    /// A const argument.
    Const(Arc<Expr>),
    /// `Item = T` among a trait's arguments; `Fn() -> T` gives `Output = T`.
    Binding(Name, Box<Type>),
    Never,
    /// `_`, a function pointer or a macro.
    Other,
}

/// An attribute or a run of doc comments.
#[derive(Clone, Debug)]
pub struct Attr {
    /// What is between the brackets, or the one `Doc` token.
    pub tokens: Tokens,
    pub span: Span,
}

impl Attr {
    pub fn new(tokens: &Tokens, span: Span) -> Self {
        Self { tokens: tokens.uncaptured(), span }
    }

    pub fn is_doc_comment(&self) -> bool {
        self.tokens.first().is_some_and(|token| token.kind == TokenKind::Doc)
    }

    /// The segments of its path.
    pub fn path(&self) -> impl Iterator<Item = &str> {
        let in_path = self.tokens.iter().take_while(|token| token.is_name() || token.is("::"));
        in_path.filter(|token| token.is_name()).map(|token| token.text.as_str())
    }

    /// The last segment of its path.
    pub fn name(&self) -> &str {
        self.path().last().unwrap_or_default()
    }

    /// Whether it turns a function into one or more tests.
    pub fn makes_test(&self) -> bool {
        matches!(
            self.name(),
            "test" | "rstest" | "test_case" | "test_matrix" | "quickcheck" | "proptest" | "gtest"
        )
    }

    /// What is in its parentheses.
    pub fn args(&self) -> Option<Tokens> {
        let open = self.tokens.iter().position(|token| !token.is_name() && !token.is("::"))?;
        self.tokens[open].opens(Delimiter::Paren).then(|| self.tokens.inside(open))
    }

    /// What follows its `=`.
    pub fn value(&self) -> Option<Tokens> {
        Some(self.tokens.skip(self.tokens.find("=")? + 1).uncaptured())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Private,
    Super,
    /// `pub(crate)` or `pub(in path)`.
    Crate,
    Public,
}

/// The items of a file or of a macro's output, with the inner attributes before them.
#[derive(Debug, Default)]
pub struct Items {
    pub attrs: Vec<Attr>,
    pub items: Vec<Arc<Item>>,
}

#[derive(Debug)]
pub struct Item {
    /// Outer and inner.
    pub attrs: Vec<Attr>,
    pub vis: Visibility,
    /// For an item without a name, its keyword with an empty name.
    pub ident: Ident,
    pub generics: Vec<Generic>,
    pub kind: ItemKind,
    /// From its first attribute to its end.
    pub tokens: Tokens,
}

#[derive(Debug)]
pub enum ItemKind {
    Function(Function),
    /// A `const` or a `static`.
    Constant(Constant),
    /// A struct has one variant, named like itself.
    Struct(Variant),
    Enum(Vec<Variant>),
    /// A type alias or an associated type; a union is one of `Type::Other`.
    Alias(Type),
    Trait {
        supertraits: Vec<Path>,
        items: Vec<Arc<Item>>,
    },
    Impl {
        of_trait: Option<Path>,
        self_type: Type,
        items: Vec<Arc<Item>>,
    },
    /// `None` for a module in a file of its own.
    Module(Option<Vec<Arc<Item>>>),
    Use(Vec<Import>),
    /// `extern crate NAME as ident`.
    ExternCrate(Name),
    MacroRules(Arc<super::macros::MacroRules>),
    Macro(MacroCall),
    /// An `extern` block, whose items belong to the enclosing module.
    Foreign(Vec<Arc<Item>>),
}

#[derive(Debug)]
pub struct Generic {
    pub name: Name,
    /// From the parameter list and the `where` clause.
    pub bounds: Vec<Path>,
    /// The type of a const parameter.
    pub const_type: Option<Type>,
    pub default: Option<Type>,
}

#[derive(Debug)]
pub struct Function {
    pub receiver: Option<Receiver>,
    /// The receiver is the first, named `self`, of type `Self`.
    pub params: Vec<Param>,
    pub output: Option<Type>,
    pub is_async: bool,
    pub is_unsafe: bool,
    pub body: Option<Lazy<Block>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    Value,
    Shared,
    Mutable,
}

#[derive(Debug)]
pub struct Param {
    pub attrs: Vec<Attr>,
    pub pat: Pat,
    pub ty: Type,
    /// The tokens of the type, to write it again.
    pub type_tokens: Tokens,
}

impl Param {
    pub fn name(&self) -> Option<&Name> {
        match &self.pat {
            Pat::Bind(binding) => Some(&binding.ident.name),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Constant {
    pub ty: Type,
    /// `None` for a `static mut` too, whose value is never known.
    pub value: Option<Lazy<Expr>>,
}

#[derive(Debug)]
pub struct Variant {
    pub attrs: Vec<Attr>,
    pub ident: Ident,
    pub style: VariantStyle,
    pub fields: Vec<Field>,
    pub discriminant: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariantStyle {
    Unit,
    Tuple,
    Named,
}

#[derive(Debug)]
pub struct Field {
    pub attrs: Vec<Attr>,
    pub vis: Visibility,
    /// A tuple field's index is its name.
    pub name: Name,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub path: Path,
    /// `None` for a glob.
    pub name: Option<Name>,
}

/// Tokens that are parsed on first use.
#[derive(Debug)]
pub struct Lazy<T> {
    /// A body's tokens include its braces.
    pub tokens: Tokens,
    parsed: OnceLock<Result<T, SyntaxError>>,
}

impl<T> Lazy<T> {
    pub fn new(tokens: Tokens) -> Self {
        Self { tokens, parsed: OnceLock::new() }
    }
}

impl Lazy<Block> {
    pub fn get(&self) -> Result<&Block, &SyntaxError> {
        self.parsed.get_or_init(|| parse::block(&self.tokens)).as_ref()
    }
}

impl Lazy<Expr> {
    pub fn get(&self) -> Result<&Expr, &SyntaxError> {
        self.parsed.get_or_init(|| parse::expr(&self.tokens)).as_ref()
    }
}

#[derive(Debug)]
pub struct MacroCall {
    pub path: Path,
    /// Without the delimiters.
    pub tokens: Tokens,
    pub span: Span,
    args: OnceLock<Vec<Lazy<Expr>>>,
}

impl MacroCall {
    pub fn new(path: Path, tokens: Tokens, span: Span) -> Self {
        Self { path, tokens, span, args: OnceLock::new() }
    }

    pub fn name(&self) -> &Name {
        &self.path.last().ident.name
    }

    /// Its input as comma-separated expressions, each of which may fail to be one.
    pub fn args(&self) -> &[Lazy<Expr>] {
        self.args
            .get_or_init(|| parse::arguments(&self.tokens).into_iter().map(Lazy::new).collect())
    }
}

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
