//! Keeps each file's tokens and items for as long as its text stays the same.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::ast::{Item, ItemKind, Items};
use super::lex::{self, Lexed};
use super::on_deep_stacks;
use super::parse::{self, SyntaxError};
use super::token::FileId;
use crate::text::SourceText;

#[derive(Default)]
pub struct ParseCache {
    files: Mutex<FxHashMap<(PathBuf, u16), Arc<ParsedFile>>>,
}

#[derive(Debug)]
pub struct ParsedFile {
    pub id: FileId,
    pub text: Arc<SourceText>,
    edition: u16,
    lexed: OnceLock<Result<Lexed, SyntaxError>>,
    items: OnceLock<Result<Items, SyntaxError>>,
}

impl ParseCache {
    pub fn get(&self, text: Arc<SourceText>, edition: u16) -> Arc<ParsedFile> {
        // Later editions lex alike.
        let key = (text.path().to_owned(), edition.min(2018));
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let id = match files.get(&key) {
            Some(known) if Arc::ptr_eq(&known.text, &text) => return Arc::clone(known),
            Some(known) => known.id,
            None => FileId(files.len() as u32 + 1),
        };
        let file = Arc::new(ParsedFile::new(id, text, edition));
        files.insert(key, Arc::clone(&file));
        file
    }
}

impl ParsedFile {
    pub(super) fn new(id: FileId, text: Arc<SourceText>, edition: u16) -> Self {
        Self { id, text, edition, lexed: OnceLock::new(), items: OnceLock::new() }
    }

    pub fn lexed(&self) -> Result<&Lexed, &SyntaxError> {
        self.lexed.get_or_init(|| lex::lex_file(self.text.text(), self.id, self.edition)).as_ref()
    }

    pub fn items(&self) -> Result<&Items, &SyntaxError> {
        let tokens = &self.lexed()?.tokens;
        self.items.get_or_init(|| parse::items(tokens)).as_ref()
    }
}

/// Whether a file's items parse, and the body of whichever holds the offset `edited`.
pub fn parses(text: &Arc<SourceText>, edition: u16, edited: usize) -> bool {
    fn body_parses(items: &[Arc<Item>], edited: usize) -> bool {
        let mut around = items.iter().filter(|item| item.tokens.span().range().contains(&edited));
        around.all(|item| match &item.kind {
            ItemKind::Function(function) => {
                function.signature.get().is_ok()
                    && function.body.iter().all(|body| body.get().is_ok())
            }
            ItemKind::Constant(constant) => constant.value.iter().all(|value| value.get().is_ok()),
            ItemKind::Module(Some(items))
            | ItemKind::Impl { items, .. }
            | ItemKind::Trait { items, .. } => body_parses(items, edited),
            _ => true,
        })
    }
    on_deep_stacks(|| {
        let file = ParsedFile::new(FileId::NONE, Arc::clone(text), edition);
        match file.items() {
            Ok(items) => body_parses(&items.items, edited),
            // A file for `include!` may hold one expression.
            Err(_) => file.lexed().is_ok_and(|lexed| parse::expr(&lexed.tokens).is_ok()),
        }
    })
}
