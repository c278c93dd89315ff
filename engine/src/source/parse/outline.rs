//! Writes tokens as the text that `syn` reads, and maps its spans back.
//!
//! Each token gets a line of its own, so a span's line names its token. What the tree keeps as
//! tokens (bodies, signatures, initialisers, attributes, macro input, literals) is left out.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::nesting::Nesting;
use super::{SyntaxError, exact, plain};
use crate::source::ast::{Attr, Expr, Ident};
use crate::source::token::{Delimiter, Fragment, Span, Token, TokenKind, Tokens};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// Also the parameters of a function, and the lists that [`plain`] could read.
    Everything,
    Code,
    /// Only the top level, which is enough to tell where an expression or an item ends.
    Surface,
}

/// The indices of a node's first and last token.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub first: usize,
    pub last: usize,
}

impl Extent {
    pub fn to(self, end: Extent) -> Extent {
        Extent { last: end.last, ..self }
    }
}

pub(super) struct Outline<'t> {
    pub tokens: &'t Tokens,
    pub text: String,
    detail: Detail,
    token_on_line: Vec<u32>,
    /// The contents of the groups that were left out as plain, by where each opens.
    plain_lists: RefCell<FxHashMap<usize, Vec<Expr>>>,
}

impl<'t> Outline<'t> {
    pub fn new(tokens: &'t Tokens, detail: Detail) -> Result<Self, SyntaxError> {
        let (text, token_on_line, plain_lists) = Default::default();
        let mut outline = Self { tokens, text, detail, token_on_line, plain_lists };
        outline.write(0..tokens.len(), Nesting::default())?;
        Ok(outline)
    }

    /// The index of the token at `span`; the last one where `syn` ran out of input.
    pub fn index(&self, span: proc_macro2::Span) -> usize {
        self.token_on(span.start().line)
    }

    fn token_on(&self, line: usize) -> usize {
        let at = self.token_on_line.get(line.wrapping_sub(1));
        at.or(self.token_on_line.last()).map_or(0, |&at| at as usize)
    }

    pub fn span(&self, span: proc_macro2::Span) -> Span {
        self.tokens.get(self.index(span)).map_or_default(|token| token.span)
    }

    /// The group that opens at `open`, with its delimiters.
    pub fn group(&self, open: proc_macro2::Span) -> Tokens {
        let at = self.index(open);
        self.tokens.slice(at..at + self.tokens[at].len as usize)
    }

    pub fn at(&self, span: proc_macro2::Span) -> Extent {
        let at = self.index(span);
        Extent { first: at, last: at }
    }

    pub fn group_at(&self, delimiters: &proc_macro2::extra::DelimSpan) -> Extent {
        let first = self.index(delimiters.open());
        Extent { first, last: first + self.tokens[first].len as usize - 1 }
    }

    /// The last token of `node`, at the cost of printing it.
    pub fn last_of(&self, node: &impl syn::spanned::Spanned) -> Extent {
        let at = self.token_on(node.span().end().line);
        Extent { first: at, last: at }
    }

    /// Where a part of these tokens lies.
    pub fn of(&self, part: &Tokens) -> Extent {
        let first = part.offset_in(self.tokens);
        Extent { first, last: first + part.len() - 1 }
    }

    /// Widened to whole trees, since `syn` does not see the groups around captures.
    pub fn slice(&self, Extent { mut first, mut last }: Extent) -> Tokens {
        let tokens = self.tokens;
        loop {
            if let Some(open) = first.checked_sub(1).map(|at| &tokens[at])
                && matches!(open.kind, TokenKind::Open(Delimiter::Captured(_)))
                && first + open.len as usize - 2 <= last + 1
            {
                first -= 1;
                last = last.max(first + open.len as usize - 1);
                continue;
            }
            if tokens.get(last + 1).is_some_and(Token::closes_capture) {
                let mut end = first;
                while end <= last {
                    end += tokens[end].len as usize;
                }
                if end > last + 1 {
                    last = end - 1;
                    continue;
                }
            }
            return tokens.slice(first..last + 1);
        }
    }

    pub fn ident(&self, ident: &syn::Ident) -> Ident {
        let token = &self.tokens[self.index(ident.span())];
        Ident { name: token.text.clone(), span: token.span }
    }

    pub fn attrs(&self, attrs: &[syn::Attribute]) -> Vec<Attr> {
        let attr = |attr: &syn::Attribute| {
            let group = self.group(attr.bracket_token.span.open());
            let span = self.span(attr.pound_token.span).to(group.span());
            Attr::new(&if group[0].is_open() { group.inside(0) } else { group }, span)
        };
        exact(attrs.iter().map(attr))
    }

    pub fn take_plain_list(&self, delimiters: &proc_macro2::extra::DelimSpan) -> Option<Vec<Expr>> {
        let mut lists = self.plain_lists.borrow_mut();
        if lists.is_empty() { None } else { lists.remove(&self.index(delimiters.open())) }
    }

    /// Reads the group at `open` without `syn`, if it surely holds expressions and all are plain.
    fn keeps_plain_list(&mut self, before: &[Token], open: usize) -> bool {
        let (group, inside) = (&self.tokens[open], || self.tokens.inside(open));
        let leads_value = |token: &Token| token.is("=") || token.is("in");
        let holds_expressions = match before {
            [.., dot, name] if group.opens(Delimiter::Paren) => dot.is(".") && name.is_name(),
            // A type in brackets has no comma.
            _ => {
                group.opens(Delimiter::Bracket)
                    && before.iter().rfind(|token| !token.is("&")).is_some_and(leads_value)
                    && inside().find(",").is_some()
            }
        };
        let is_tried = holds_expressions && self.detail == Detail::Code && group.len > 2;
        let list = is_tried.then(|| plain::list(&inside())).flatten();
        list.map(|list| self.plain_lists.get_mut().insert(open, list)).is_some()
    }

    fn line(&mut self, at: usize, text: &str) {
        self.text.push_str(text);
        self.text.push('\n');
        self.token_on_line.push(at as u32);
    }

    /// In edition 2015 a trait's method may leave its parameters unnamed, which `syn` does not
    /// allow.
    fn parameters(&mut self, range: Range<usize>, nesting: Nesting) -> Result<(), SyntaxError> {
        let list = self.tokens.slice(range.clone());
        let (mut start, mut open_angles, mut is_named) = (0, 0usize, false);
        for at in list.trees().chain([list.len()]) {
            match list.get(at).map(|token| token.text.as_str()) {
                Some(angles @ ("<" | "<<")) => open_angles += angles.len(),
                Some(angles @ (">" | ">>")) => {
                    open_angles = open_angles.saturating_sub(angles.len())
                }
                Some(":" | "self" | "...") => is_named = true,
                Some(",") if open_angles > 0 => {}
                Some(",") | None => {
                    if !is_named && start < at {
                        self.line(range.start + start, "_:");
                    }
                    let end = list.len().min(at + 1);
                    self.write(range.start + start..range.start + end, nesting)?;
                    (start, is_named) = (end, false);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn write(&mut self, range: Range<usize>, mut nesting: Nesting) -> Result<(), SyntaxError> {
        let tokens = self.tokens;
        let mut header = Header::None;
        let mut at = range.start;
        while at < range.end {
            let (before, token) = (&tokens[range.start..at], &tokens[at]);
            let end = at + token.len as usize;
            let after = &tokens[end..range.end];
            let mut left_out = 0;
            if !nesting.step(before.last(), token) {
                return Err(SyntaxError::too_deep(token.span));
            }
            match token.kind {
                TokenKind::Open(Delimiter::Captured(Fragment::Expr | Fragment::Literal))
                    if self.detail == Detail::Surface =>
                {
                    self.line(at, "0")
                }
                TokenKind::Open(Delimiter::Captured(fragment)) if !header.is_body(token, after) => {
                    let (open, close) = brackets(fragment, &tokens.inside(at), after.first());
                    self.line(at, open);
                    self.write(at + 1..end - 1, nesting.enter())?;
                    self.line(end - 1, close);
                }
                TokenKind::Open(Delimiter::Captured(_)) => self.line(at, "{}"),
                TokenKind::Open(delimiter) => {
                    self.line(at, &token.text);
                    if delimiter == Delimiter::Bracket && is_attribute(before) {
                        self.line(at, "a");
                    } else if header == Header::Function && is_parameter_list(before, token) {
                        if self.detail == Detail::Everything {
                            self.parameters(at + 1..end - 1, nesting.enter())?;
                        } else {
                            left_out = output_len(after);
                        }
                        header = Header::Parameters;
                    } else if !is_macro_input(before)
                        && !header.is_body(token, after)
                        && (self.detail != Detail::Surface || delimiter != Delimiter::Brace)
                        && !self.keeps_plain_list(before, at)
                    {
                        self.write(at + 1..end - 1, nesting.enter())?;
                    }
                    self.line(end - 1, &tokens[end - 1].text);
                }
                // Docs that belong to nothing are only a warning to rustc.
                TokenKind::Doc if after.is_empty() && token.text == "///" => {}
                TokenKind::Doc => self.line(at, if token.text == "///" { "#[a]" } else { "#![a]" }),
                TokenKind::Literal if token.is_string() => self.line(at, "\"\""),
                TokenKind::RawIdent => self.line(at, &format!("r#{}", token.text)),
                TokenKind::Ident if token.text == "$crate" => self.line(at, "crate"),
                TokenKind::Ident if is_bare_closure_type(before, token, after) => {
                    self.line(at, "dyn Fn");
                }
                _ => self.line(at, &token.text),
            }
            header = header.next(before, token, after);
            at = end + left_out;
            if header == Header::Initialiser {
                let rest = tokens.slice(at..range.end);
                if let Some(length) = rest.find(";") {
                    self.line(at, "0");
                    at += length;
                }
                header = Header::None;
            }
        }
        Ok(())
    }
}

/// How far into an item with a part to leave out the writer is.
#[derive(Clone, Copy, PartialEq)]
enum Header {
    None,
    Function,
    /// Past those of a function.
    Parameters,
    Constant {
        open_angles: usize,
    },
    Initialiser,
}

impl Header {
    fn next(self, before: &[Token], token: &Token, after: &[Token]) -> Self {
        let names_constant = || {
            let rest = &after[usize::from(after.first().is_some_and(|next| next.is("mut")))..];
            rest.first().is_some_and(Token::is_name)
                && rest.get(1).is_some_and(|colon| colon.is(":"))
                && !before.last().is_some_and(|previous| previous.is("<") || previous.is(","))
        };
        match self {
            _ if token.is(";") || self.is_body(token, after) => Self::None,
            Self::None if token.is("fn") && after.first().is_some_and(Token::is_name) => {
                Self::Function
            }
            Self::None if (token.is("const") || token.is("static")) && names_constant() => {
                Self::Constant { open_angles: 0 }
            }
            Self::Constant { open_angles } if token.kind == TokenKind::Punct => {
                match token.text.as_str() {
                    "=" if open_angles == 0 => Self::Initialiser,
                    "<" | "<<" => Self::Constant { open_angles: open_angles + token.text.len() },
                    ">" | ">>" => {
                        Self::Constant { open_angles: open_angles.saturating_sub(token.text.len()) }
                    }
                    ">=" | ">>=" => Self::None,
                    _ => self,
                }
            }
            _ => self,
        }
    }

    fn is_body(self, token: &Token, after: &[Token]) -> bool {
        matches!(self, Self::Function | Self::Parameters) && may_be_body(token, after)
    }
}

fn may_be_body(token: &Token, after: &[Token]) -> bool {
    let is_const_argument = || after.first().is_some_and(|t| t.is(",") || t.is(">") || t.is(">>"));
    (token.opens(Delimiter::Brace) || token.opens(Delimiter::Captured(Fragment::Block)))
        && !is_const_argument()
}

/// How many of the tokens after a function's parameters say what it returns.
pub(super) fn output_len(after: &[Token]) -> usize {
    let mut len = 0;
    while let Some(token) = after.get(len).filter(|_| after[0].is("->")) {
        let end = len + token.len as usize;
        let is_closing = matches!(token.kind, TokenKind::Close(_));
        if is_closing || token.is(";") || token.is("where") || may_be_body(token, &after[end..]) {
            break;
        }
        len = end;
    }
    len
}

/// What keeps a capture in one piece where it now stands.
fn brackets(
    fragment: Fragment,
    inside: &Tokens,
    next: Option<&Token>,
) -> (&'static str, &'static str) {
    let before = |text: &str| next.is_some_and(|next| next.is(text));
    let inside = inside.uncaptured();
    match fragment {
        // Literals go bare, because patterns and const arguments take no parentheses.
        Fragment::Expr | Fragment::Literal => match &inside[..] {
            [_] => ("", ""),
            [minus, _] if minus.is("-") && !before(".") => ("", ""),
            _ => ("(", ")"),
        },
        Fragment::Type | Fragment::Path
            if before("::") && inside.iter().any(|token| !token.is_name() && !token.is("::")) =>
        {
            ("<", ">")
        }
        Fragment::Stmt if next.is_some() && !before(";") => ("", ";"),
        _ => ("", ""),
    }
}

fn is_parameter_list(before: &[Token], group: &Token) -> bool {
    let [.., keyword, last] = before else { return false };
    group.opens(Delimiter::Paren) && (keyword.is("fn") || last.is(">") || last.is(">>"))
}

fn is_attribute(before: &[Token]) -> bool {
    match before {
        [.., pound, bang] if bang.is("!") => pound.is("#"),
        [.., pound] => pound.is("#"),
        [] => false,
    }
}

fn is_macro_input(before: &[Token]) -> bool {
    match before {
        [.., name, bang] if bang.is("!") => {
            let captured = name.kind == TokenKind::Close(Delimiter::Captured(Fragment::Path));
            captured || name.is_name() && !name.leads_expression()
        }
        [.., rules, bang, _] => bang.is("!") && rules.is("macro_rules"),
        _ => false,
    }
}

/// Editions before 2021 allow `Box<Fn()>`, which `syn` does not.
fn is_bare_closure_type(before: &[Token], token: &Token, after: &[Token]) -> bool {
    matches!(token.text.as_str(), "Fn" | "FnMut" | "FnOnce")
        && after.first().is_some_and(|next| next.opens(Delimiter::Paren))
        && before.last().is_some_and(|previous| {
            previous.kind == TokenKind::Lifetime || ["<", "&", "mut"].iter().any(|t| previous.is(t))
        })
}
