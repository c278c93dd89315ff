//! Writes a `// covaudit:` comment above a call.

use super::insert;
use crate::audit::SpaceAudit;
use crate::source::lex::lex_file;
use crate::source::token::{FileId, Token, TokenKind};
use crate::space::{ParamId, ValueId};
use crate::text::{Edit, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comment {
    Value(ParamId, ValueId),
    Runs,
    Ignore,
}

impl Comment {
    pub fn text(self, space: &SpaceAudit) -> String {
        match self {
            Self::Value(param, value) => {
                format!("// covaudit: {}", space.describe([(param, value)]))
            }
            Self::Runs => "// covaudit: runs".to_owned(),
            Self::Ignore => "// covaudit: ignore".to_owned(),
        }
    }
}

/// `None` where a line cannot be added without changing the program, as within a string.
pub fn annotate(at: &Location, comment: &str) -> Option<Edit> {
    let (text, start) = (at.file.text(), at.file.line_start(at.range.start));
    let before = text[start..at.range.start].trim_start_matches('\u{feff}');
    let code = before.trim_start_matches([' ', '\t']);
    let is_doctest = at.path().extension().is_some_and(|extension| extension == "md")
        || token_around(text, at.range.start) == Some(TokenKind::Doc);
    let (code, hidden, is_in_string) = if is_doctest {
        let example = text[..start].rsplit("```").next().unwrap_or_default();
        let code = code.strip_prefix("///").or(code.strip_prefix("//!")).unwrap_or(code);
        // The reader of the docs has no use for the comment.
        (code.trim_start(), "# ", example.replace("\\\"", "").matches('"').count() % 2 == 1)
    } else {
        (code, "", token_around(text, start) == Some(TokenKind::Literal))
    };
    let line = format!("{}{hidden}{comment}\n", &before[..before.len() - code.len()]);
    let is_safe = !is_in_string && !comment.contains(['\n', '\r']);
    is_safe.then(|| insert(at, at.range.start - before.len(), &line))
}

/// The kind of the token that `offset` would split.
fn token_around(text: &str, offset: usize) -> Option<TokenKind> {
    let tokens = lex_file(text, FileId::NONE, 2021).ok()?.tokens;
    let is_split =
        |token: &&Token| token.span.range().start < offset && offset < token.span.range().end;
    tokens.iter().find(is_split).map(|token| token.kind)
}
