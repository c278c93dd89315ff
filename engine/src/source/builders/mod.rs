//! Writes out, as Rust, the builders that `derive_builder`, `typed-builder` and `bon` derive.
//!
//! Invariant: the code is never compiled. It only has to give each field the value that the real
//! builder gives it, or an unknown one.

mod dialects;
mod settings;

pub use self::dialects::Dialect;
use self::settings::{Settings, source};
use super::ast::{Attr, Item, Visibility};
use super::token::{Delimiter, Fragment, Span, Token, Tokens};
use super::{lex, parse};

/// A call that nothing defines.
const UNKNOWN: &str = "unknown_to_covaudit()";

struct Builder {
    name: String,
    /// The function that makes an empty one.
    start: String,
    finish: Option<String>,
    validate: Option<String>,
    style: Style,
}

/// How its methods take `self`.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Owned,
    Mutable,
    Immutable,
}

/// How one field gets its value.
struct Member {
    setters: Vec<Setter>,
    /// `None` if it must be set.
    default: Option<String>,
}

struct Setter {
    name: String,
    /// The type of `value`, and whether anything that converts into that is taken.
    param: Option<(String, bool)>,
    /// An `Option` of the field's type.
    stores: String,
}

/// The items that the derive adds to the struct `item`. `attrs` and those of `fields` are the ones
/// that `cfg_attr` leaves.
pub fn derive(
    dialect: Dialect,
    item: &Item,
    attrs: &[Attr],
    fields: &[(&str, Vec<Attr>)],
) -> Option<Tokens> {
    let mut settings = Settings::default();
    settings.add(attrs);
    let builder = dialect.builder(&settings, &item.ident.name)?;
    let (generics, types) = (generics(item)?, field_types(item)?);
    let (target, name) = (format!("r#{}{generics}", item.ident.name), &builder.name);
    let [mut slots, mut methods, mut checks, mut locals, mut getters, mut names] =
        <[String; 6]>::default();
    for (field, attrs) in fields {
        let ty = &types.iter().find(|(name, _)| name.text == *field)?.1;
        let mut own = dialect.inherited(&settings);
        own.add(attrs);
        let member = dialect.member((&target, &settings), &own, field, ty);
        slots += &format!("r#{field}: Option<{ty}>,");
        names += &format!("r#{field},");
        let Some(Member { setters, default }) = member else {
            locals += &format!("let r#{field}: {ty} = {UNKNOWN};");
            continue;
        };
        if default.is_none() && dialect == Dialect::DeriveBuilder {
            checks += &format!("if self.r#{field}.is_none() {{ return Err({UNKNOWN}); }}");
        }
        let copy = if builder.style == Style::Owned { "" } else { ".clone()" };
        let default = default.as_deref().unwrap_or(UNKNOWN);
        let value = format!("match self.r#{field}{copy} {{ Some(set) => set, None => {default} }}");
        locals += &format!("let r#{field}: {ty} = {value};");
        if let Some(Setter { name, .. }) = setters.first() {
            let name = name.trim_start_matches("r#");
            getters += &format!("fn get_{name}(&self) -> {ty} {{ self.as_built().r#{field} }}");
        }
        methods.extend(setters.iter().map(|setter| setter.code(field, builder.style)));
    }
    let receiver = if builder.style == Style::Owned { "self" } else { "&self" };
    let (starter, output, result) = match dialect {
        Dialect::DeriveBuilder => {
            (format!("{name}{generics}"), format!("Result<{target}, _>"), "Ok(self.as_built())")
        }
        _ => (target.clone(), target.clone(), "self.as_built()"),
    };
    checks.extend(builder.validate.iter().map(|path| format!("{path}(&self)?;")));
    methods.extend(
        builder.finish.iter().map(|finish| {
            format!("pub fn {finish}({receiver}) -> {output} {{ {checks} {result} }}")
        }),
    );
    let (start, own) = (&builder.start, &item.ident.name);
    let vis = if item.vis == Visibility::Public { "pub" } else { "pub(crate)" };
    let code = format!(
        "#[derive(Clone, Default)] {vis} struct {name}{generics} {{ {slots} }}
         impl{generics} {starter} {{
             pub fn {start}() -> {name}{generics} {{ Default::default() }}
         }}
         impl{generics} {name}{generics} {{ {methods} }}
         impl{generics} DerivedBuilder for {name}{generics} {{
             fn as_built(&self) -> {target} {{ {locals} r#{own} {{ {names} }} }} {getters}
         }}"
    );
    Some(placed(&lex::lex_text(&code).ok()?, item.ident.span))
}

impl Setter {
    fn code(&self, field: &str, style: Style) -> String {
        let (param, conversion) = match &self.param {
            None => Default::default(),
            Some((ty, false)) => (format!("value: {ty}"), String::new()),
            Some((ty, true)) => {
                (format!("value: impl Into<{ty}>"), format!("let value: {ty} = value.into();"))
            }
        };
        let (receiver, output, copy, this) = match style {
            Style::Owned => ("mut self", "Self", "", "self"),
            Style::Mutable => ("&mut self", "&mut Self", "", "self"),
            Style::Immutable => ("&self", "Self", "let mut copy = self.clone();", "copy"),
        };
        let Self { name, stores, .. } = self;
        let name = name.trim_start_matches("r#");
        format!(
            "pub fn r#{name}({receiver}, {param}) -> {output} {{
                 {conversion} {copy} {this}.r#{field} = {stores}; {this}
             }}"
        )
    }
}

/// `None` where a const parameter would need its type too.
fn generics(item: &Item) -> Option<String> {
    let names = item
        .generics
        .iter()
        .map(|generic| generic.const_type.is_none().then(|| format!("{},", generic.name)));
    Some(format!("<{}>", names.collect::<Option<String>>()?))
}

/// Each field's name, with its type as text.
fn field_types(item: &Item) -> Option<Vec<(Token, String)>> {
    let tokens = item.tokens.uncaptured();
    let body = tokens.skip(tokens.trees().last()?).as_group(Delimiter::Brace)?;
    let field = |colon: usize| {
        let rest = body.skip(colon + 1);
        Some((
            body[colon - 1].clone(),
            source(&rest[..parse::fragment_len(Fragment::Type, &rest)?]),
        ))
    };
    body.trees().filter(|&at| at > 0 && body[at].is(":")).map(field).collect()
}

/// Messages about any of this code point at the struct's name.
fn placed(tokens: &Tokens, span: Span) -> Tokens {
    tokens.iter().map(|token| Token { span, ..token.clone() }).collect::<Vec<_>>().into()
}
