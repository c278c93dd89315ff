//! The `#[builder(..)]` attributes of a struct or a field, as one flat list.

use crate::source::ast::Attr;
use crate::source::parse;
use crate::source::token::{Delimiter, Fragment, Token, TokenKind, Tokens};

/// Each key is a path such as `setter.into`. A later entry overrides an earlier one.
#[derive(Clone, Default)]
pub struct Settings(Vec<(String, Said)>);

#[derive(Clone)]
enum Said {
    Flag(bool),
    Value(Tokens),
}

impl Settings {
    pub fn add(&mut self, attrs: &[Attr]) {
        let lists = attrs.iter().filter(|attr| attr.name() == "builder").filter_map(Attr::args);
        lists.for_each(|list| self.add_list("", &list));
    }

    fn add_list(&mut self, prefix: &str, list: &Tokens) {
        // The first entry of `on(..)` is a type.
        for entry in parse::arguments(list).into_iter().skip(usize::from(prefix == "on.")) {
            let is_negated = entry.first().is_some_and(|first| first.is("!"));
            let entry = entry.skip(usize::from(is_negated));
            let Some(name) = entry.first() else { continue };
            let (key, rest) = (format!("{prefix}{}", name.text), entry.skip(1));
            match (rest.as_group(Delimiter::Paren), &rest.skip(1).uncaptured()[..]) {
                (Some(inner), _) => self.add_list(&format!("{key}."), &inner),
                (None, []) => self.0.push((key, Said::Flag(!is_negated))),
                (None, _) => self.0.push((key, Said::Value(rest.skip(1).uncaptured()))),
            }
        }
    }

    /// Those below `prefix`, with `replacement` in its place.
    pub fn below(&self, prefix: &str, replacement: &str) -> Self {
        let renamed = |(key, said): &(String, Said)| {
            Some((format!("{replacement}{}", key.strip_prefix(prefix)?), said.clone()))
        };
        Self(self.0.iter().filter_map(renamed).collect())
    }

    /// Whether each key is among the words of `known`, or lies below one that ends in a dot.
    pub fn are_all(&self, known: &str) -> bool {
        let covers =
            |word: &str, key: &str| word == key || word.ends_with('.') && key.starts_with(word);
        self.0.iter().all(|(key, _)| known.split(' ').any(|word| covers(word, key)))
    }

    fn get(&self, key: &str) -> Option<&Said> {
        self.0.iter().rev().find(|(own, _)| own == key).map(|(_, said)| said)
    }

    pub fn is_on(&self, key: &str) -> bool {
        match self.get(key) {
            Some(Said::Flag(is_on)) => *is_on,
            Some(Said::Value(value)) => !value[0].is("false"),
            None => false,
        }
    }

    /// The code after `key =`.
    pub fn code(&self, key: &str) -> Option<String> {
        let Said::Value(value) = self.get(key)? else { return None };
        Some(source(value))
    }

    /// The same, where code may stand in quotes.
    pub fn unquoted(&self, key: &str) -> Option<String> {
        let Said::Value(value) = self.get(key)? else { return None };
        Some(value[0].string().filter(|_| value.len() == 1).unwrap_or_else(|| source(value)))
    }
}

/// Text that lexes to the same tokens.
pub fn source(tokens: &[Token]) -> String {
    let text = |token: &Token| match token.kind {
        TokenKind::RawIdent => format!("r#{} ", token.text),
        TokenKind::Open(Delimiter::Captured(Fragment::Expr)) => "(".into(),
        TokenKind::Close(Delimiter::Captured(Fragment::Expr)) => ")".into(),
        TokenKind::Doc => String::new(),
        _ => format!("{} ", token.text),
    };
    tokens.iter().map(text).collect::<String>().trim_end().into()
}
