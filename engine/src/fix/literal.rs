//! Recorded text as Rust source.
//!
//! Invariant: whatever the text holds, the source is one expression that equals it.

use std::f64::consts;

use super::types::is_integer;

/// Longer strings are cut into pieces of about this many characters.
const PIECE: usize = 64;

/// An expression of type `&str`: one literal, or `concat!` of several if the text is long.
pub fn string(text: &str) -> String {
    if text.chars().count() <= PIECE {
        return quoted(text);
    }
    let pieces: Vec<String> = text.split_inclusive('\n').flat_map(pieces).map(quoted).collect();
    match &pieces[..] {
        [one] => one.clone(),
        _ => format!("concat!({})", pieces.join(", ")),
    }
}

/// Cuts a line after commas, which is where `Debug` text has its joints.
fn pieces(line: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut end) = (Vec::new(), 0, 0);
    for part in line.split_inclusive(", ") {
        if end > start && end - start + part.len() > PIECE {
            pieces.push(&line[start..end]);
            start = end;
        }
        end += part.len();
    }
    pieces.push(&line[start..]);
    pieces
}

/// One literal, raw if that spares escapes.
pub fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) && is_printable(text) { raw(text) } else { format!("{text:?}") }
}

/// Whether `text` can stand unescaped on one line of source.
pub fn is_printable(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '"' | '\'' | '\\') || c.escape_debug().len() == 1)
}

pub fn raw(text: &str) -> String {
    let hashes_after_quotes =
        text.split('"').skip(1).map(|rest| rest.len() - rest.trim_start_matches('#').len());
    let fence = "#".repeat(hashes_after_quotes.max().map_or(0, |most| most + 1));
    format!("r{fence}\"{text}\"{fence}")
}

/// The expression that `assert_eq!` can compare with a value of the named type, if the value's
/// `Debug` text is one.
pub fn typed(type_name: &str, debug: &str) -> Option<String> {
    let source = if is_text(type_name) {
        return Some(string(&syn::parse_str::<syn::LitStr>(debug).ok()?.value()));
    } else if let Some(element) = element_of(type_name) {
        // `[]` leaves the element type open.
        (debug != "[]" && (is_text(element) || is_exact(element))).then(|| debug.to_owned())?
    } else if let Some(target) = type_name.strip_prefix('&') {
        is_exact(target).then(|| format!("&{debug}"))?
    } else {
        is_exact(type_name).then(|| debug.to_owned())?
    };
    let has_floats = type_name.contains("f32") || type_name.contains("f64");
    (!has_floats || !has_awkward_float(debug)).then_some(source)
}

/// Whether the type compares with `&str`.
fn is_text(type_name: &str) -> bool {
    let cow = argument_of("alloc::borrow::Cow", type_name).map(|of| of.trim_start_matches("'_, "));
    cow == Some("str")
        || matches!(type_name, "&str" | "alloc::string::String" | "&alloc::string::String")
}

/// The element type of a sequence that compares with an array.
fn element_of(type_name: &str) -> Option<&str> {
    argument_of("alloc::vec::Vec", type_name).or_else(|| {
        let slice = type_name.strip_prefix("&[")?.strip_suffix(']')?;
        (!slice.contains(';')).then_some(slice)
    })
}

/// Whether the `Debug` text of each value is a literal of this very type.
fn is_exact(type_name: &str) -> bool {
    if let Some(inner) = argument_of("core::option::Option", type_name) {
        return is_exact(inner);
    }
    if let Some(fields) = type_name.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        return fields.split(", ").all(is_exact);
    }
    if let Some((element, length)) =
        type_name.strip_prefix('[').and_then(|rest| rest.rsplit_once("; "))
    {
        return length != "0]" && is_exact(element);
    }
    is_integer(type_name) || matches!(type_name, "bool" | "char" | "&str" | "f32" | "f64")
}

fn argument_of<'a>(generic: &str, type_name: &'a str) -> Option<&'a str> {
    type_name.strip_prefix(generic)?.strip_prefix('<')?.strip_suffix('>')
}

/// NaN and the infinities have no literal, and clippy denies one that looks like a named constant.
fn has_awkward_float(debug: &str) -> bool {
    use consts::*;
    const NAMED: [f64; 19] = [
        E,
        FRAC_1_PI,
        FRAC_1_SQRT_2,
        FRAC_2_PI,
        FRAC_2_SQRT_PI,
        FRAC_PI_2,
        FRAC_PI_3,
        FRAC_PI_4,
        FRAC_PI_6,
        FRAC_PI_8,
        LN_10,
        LN_2,
        LOG10_2,
        LOG10_E,
        LOG2_10,
        LOG2_E,
        PI,
        SQRT_2,
        TAU,
    ];
    debug.split([' ', ',', '(', ')', '[', ']']).any(|word| {
        word.parse::<f64>().is_ok_and(|number| {
            let is_named = NAMED.iter().any(|named| (number.abs() - named).abs() < 0.004);
            !number.is_finite() || (word.len() > 3 && is_named)
        })
    })
}

#[cfg(test)]
mod tests {
    use syn::punctuated::Punctuated;

    use super::*;

    fn value_of(source: &str) -> String {
        if let Ok(call) = syn::parse_str::<syn::Macro>(source) {
            let parser = Punctuated::<syn::LitStr, syn::Token![,]>::parse_terminated;
            return call.parse_body_with(parser).unwrap().iter().map(syn::LitStr::value).collect();
        }
        syn::parse_str::<syn::LitStr>(source).unwrap().value()
    }

    #[test]
    fn any_text_reads_back() {
        let parts =
            ["\"", "#", "\\", "\n", "\r\n", "\0", "{}", "\u{202e}", "é", ", ", "*/", "a word "];
        let mut seed = 1_usize;
        for length in 0..600 {
            let mut next = || {
                seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12345);
                parts[(seed >> 16) % (2 + length % (parts.len() - 1))]
            };
            let text: String = (0..length % 60).map(|_| next()).collect();
            let source = string(&text);
            assert!(!source.contains(['\n', '\r', '\0', '\u{202e}']), "{source}");
            assert_eq!(value_of(&source), text);
        }
    }

    #[test]
    fn plain_types_get_literals() {
        for (type_name, debug, source) in [
            ("alloc::borrow::Cow<'_, str>", r#""a\tb""#, Some(r#""a\tb""#)),
            ("alloc::vec::Vec<alloc::string::String>", r#"["a"]"#, Some(r#"["a"]"#)),
            ("core::option::Option<(u8, f32)>", "Some((1, 0.5))", Some("Some((1, 0.5))")),
            ("&usize", "3", Some("&3")),
            ("alloc::vec::Vec<u8>", "[]", None),
            ("alloc::vec::Vec<alloc::vec::Vec<u8>>", "[[1], []]", None),
            ("core::option::Option<alloc::string::String>", r#"Some("a")"#, None),
            ("std::path::PathBuf", r#""a""#, None),
            ("f64", "NaN", None),
            ("f64", "3.141592653589793", None),
        ] {
            assert_eq!(typed(type_name, debug).as_deref(), source, "{type_name}");
        }
    }
}
