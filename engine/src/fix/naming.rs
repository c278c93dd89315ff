//! Names for new tests, made of the values that set them apart.

use heck::ToSnakeCase;

use super::task::{Target, Task, Value};
use crate::source::ast::{ItemKind, Type};

/// A name takes no further value once it would pass this many characters.
const MAX_LENGTH: usize = 72;

/// `pad_left_width_3_no_truncate`. Values that are the declared default go unsaid.
pub(super) fn describe(task: &Task, case: &[&Value]) -> Vec<String> {
    let told = task.params.iter().zip(case).filter(|(param, value)| !param.is_default(value));
    let mut parts: Vec<String> =
        told.map(|(param, value)| phrase(task, &param.name, value)).collect();
    // The reason for a rejection comes first, so that it is never cut off.
    if let Some((param, value)) = task.params.iter().zip(case).find(|(_, value)| value.is_invalid) {
        let reason = phrase(task, &param.name, value);
        parts.retain(|part| *part != reason);
        parts.insert(0, reason);
    }
    if parts.is_empty() { vec!["defaults".to_owned()] } else { parts }
}

/// How the names for a target start: with its own, unless that is one that many types have.
pub(super) fn stem(task: &Task, target: &Target) -> String {
    let is_common = matches!(
        target.name.as_str(),
        "new" | "build" | "finish" | "into_iter" | "from" | "run" | "call"
    );
    let owner = task.program[target.def].owner.map(|owner| &task.program[owner].item.kind);
    match owner {
        Some(ItemKind::Impl { self_type: Type::Path(path), .. }) if is_common => {
            let name = &path.last().ident.name;
            words(name.strip_suffix("Builder").filter(|rest| !rest.is_empty()).unwrap_or(name))
        }
        _ => words(target.name),
    }
}

/// Joins as many parts as fit, and numbers the name if it is taken.
pub(super) fn name(stem: &str, parts: &[String], is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = stem.to_owned();
    for part in parts {
        if name.len() + part.len() >= MAX_LENGTH && name != stem {
            break;
        }
        name = if name.is_empty() { part.clone() } else { format!("{name}_{part}") };
    }
    if !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || syn::parse_str::<syn::Ident>(&name).is_err()
    {
        name = format!("case_{name}");
    }
    let numbered = (2..).map(|number| format!("{name}_v{number}"));
    std::iter::once(name.clone())
        .chain(numbered)
        .find(|name| !is_taken(name))
        .expect("numbers never end")
}

/// `no_trim`, `width_3`; or just `left`, where the value tells which parameter it is for.
fn phrase(task: &Task, param: &str, value: &Value) -> String {
    let others = task.params.iter().filter(|other| other.name != param);
    let is_vague = matches!(value.label.as_str(), "other" | "Some")
        || others.flat_map(|other| other.values()).any(|other| other.label == value.label);
    let (is_type, param, label) =
        (param.starts_with(char::is_uppercase), words(param), value.label.as_str());
    let label =
        label.strip_prefix("Some(").map_or(label, |inner| inner.strip_suffix(')').unwrap_or(inner));
    let is_literal = |text: &str| text.trim_start_matches('b').starts_with(['"', '\'']);
    let path_end = label.find(['(', '{', '<', '"', '\'']).unwrap_or(label.len());
    let short = label[..path_end].rfind("::").map_or(label, |at| &label[at + 2..]);
    let is_variant = short.starts_with(char::is_uppercase) && short.contains(char::is_lowercase);
    let payload =
        short.split_once('(').and_then(|(variant, rest)| Some((variant, rest.strip_suffix(')')?)));
    match label {
        _ if let Some((variant, inner)) =
            payload.filter(|(_, inner)| is_variant && is_literal(inner)) =>
        {
            format!("{}_{}", words(variant), text_words(inner.trim_start_matches('b')))
        }
        "true" => param,
        "false" if value.label != label => format!("{param}_false"),
        "false" if let Some(positive) = param.strip_prefix("no_") => positive.to_owned(),
        "false" | "None" => format!("no_{param}"),
        _ if is_literal(label) => format!("{param}_{}", text_words(label.trim_start_matches('b'))),
        _ if (is_variant || is_type || value.is_class)
            && !is_vague
            && short.starts_with(char::is_alphabetic) =>
        {
            words(short)
        }
        _ => format!("{param}_{}", words(&short.replace('-', " minus ").replace("vec!", ""))),
    }
}

/// Lower-case ASCII words joined by single underscores.
pub(super) fn words(text: &str) -> String {
    let ascii: String = text.chars().map(|c| if c.is_ascii() { c } else { ' ' }).take(60).collect();
    Some(ascii.replace("r#", "").to_snake_case())
        .filter(|words| !words.is_empty())
        .unwrap_or("other".into())
}

/// Names the contents of a string or character literal.
fn text_words(literal: &str) -> String {
    let inside = literal.get(1..literal.len() - 1).unwrap_or_default();
    let known = match inside {
        "" => "empty",
        " " => "space",
        "\\t" => "tab",
        "\\n" => "newline",
        "\\r" => "cr",
        "\\r\\n" => "crlf",
        "\\0" => "nul",
        "\\\\" => "backslash",
        "\"" | "\\\"" => "double_quote",
        "'" | "\\'" => "single_quote",
        "," => "comma",
        ";" => "semicolon",
        ":" => "colon",
        "." => "dot",
        "..." | "…" => "ellipsis",
        "#" => "hash",
        "-" => "dash",
        "_" => "underscore",
        "|" => "pipe",
        "/" => "slash",
        "*" => "star",
        _ => return words(&inside.to_lowercase()),
    };
    known.to_owned()
}
