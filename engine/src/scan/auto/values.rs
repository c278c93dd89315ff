//! The values of a parameter, from its type or from those that tests use. What comes from tests
//! ends in a class for the rest, so that one more literal is never outside the domain.

use std::collections::{BTreeMap, BTreeSet};

use super::Chosen;
use crate::scan::eval::Machine;
use crate::scan::eval::ty::{Number, Ty};
use crate::scan::eval::value::{Data, Value};
use crate::scan::options::is_hidden;
use crate::scan::{Class, Entry, Written, show};
use crate::source::ast::{Variant, VariantStyle};
use crate::source::program::{DefId, Head, Namespace, Program, Res};
use crate::text::Location;

/// Up to this many values of a number or a string are kept apart.
pub const MAX_KEPT: usize = 3;
/// A variant with a field of at most this many values is listed once for each.
const MAX_EXPANDED: usize = 3;

#[derive(Clone, Default)]
pub struct Observed {
    pub values: Vec<Value>,
    pub types: Vec<Ty>,
}

/// A distinct value with its source and how often it is used.
pub struct Used {
    pub value: Value,
    pub source: String,
    pub count: usize,
}

impl Observed {
    /// The most used first.
    pub fn tally(&self, program: &Program) -> Vec<Used> {
        let mut by_source = BTreeMap::<String, Used>::new();
        for value in &self.values {
            let source = show::value(program, value);
            by_source
                .entry(source.clone())
                .or_insert_with(|| Used { value: value.clone(), source, count: 0 })
                .count += 1;
        }
        let mut tally: Vec<_> = by_source.into_values().collect();
        tally.sort_by_key(|used| (std::cmp::Reverse(used.count), used.source.len()));
        tally
    }
}

#[derive(Clone)]
pub enum Shape {
    Plain(String),
    Class { name: String, pattern: String, example: Option<String> },
}

impl Shape {
    pub fn label(&self) -> &str {
        let (Self::Plain(label) | Self::Class { name: label, .. }) = self;
        label
    }

    pub fn entry(&self, at: &Location) -> Entry {
        let written = |text: &str| Written { text: text.into(), at: at.clone() };
        let class = match self {
            Self::Plain(_) => None,
            Self::Class { pattern, example, .. } => {
                Some(Class { pattern: written(pattern), example: example.as_deref().map(written) })
            }
        };
        Entry { label: written(self.label()), class }
    }

    fn class(name: &str, pattern: &str, example: Option<&str>) -> Self {
        Self::Class {
            name: name.into(),
            pattern: pattern.into(),
            example: example.map(String::from),
        }
    }
}

impl<'p> Machine<'p> {
    /// Whether the type alone lists every value.
    pub fn is_closed(&mut self, ty: &Ty) -> bool {
        let shapes = self.shapes(ty, &[], Chosen::ByConfig);
        !shapes.is_empty() && shapes.iter().all(|shape| matches!(shape, Shape::Plain(_)))
    }

    pub(super) fn shapes(&mut self, ty: &Ty, tally: &[Used], chosen: Chosen) -> Vec<Shape> {
        self.typed_shapes(ty, tally, chosen, 3).unwrap_or_else(|| used_shapes(ty, tally))
    }

    fn typed_shapes(
        &mut self,
        ty: &Ty,
        tally: &[Used],
        chosen: Chosen,
        depth: usize,
    ) -> Option<Vec<Shape>> {
        if ty.is("bool") {
            return Some(vec![Shape::Plain("false".into()), Shape::Plain("true".into())]);
        }
        let def = ty.def().filter(|&def| self.program[def].is_enum() && depth > 0)?;
        let mut shapes = Vec::new();
        for (index, variant) in self.usable_variants(def) {
            let name = &variant.ident.name;
            let path = if self.is_model(def) {
                name.to_string()
            } else {
                format!("{}::{name}", self.program[def].name())
            };
            let fields: Vec<_> = (0..variant.fields.len())
                .map(|field| self.field_type(ty, def, index, field))
                .collect();
            let inner = match &fields[..] {
                [only] if variant.style == VariantStyle::Tuple => {
                    self.typed_shapes(only, &[], Chosen::ByConfig, depth - 1)
                }
                _ => None,
            };
            let is_short = |inner: &Vec<Shape>| {
                (inner.len() <= MAX_EXPANDED || self.is_option(def))
                    && inner.iter().all(|shape| matches!(shape, Shape::Plain(_)))
            };
            match (variant.style, inner.filter(is_short)) {
                (VariantStyle::Unit, _) => shapes.push(Shape::Plain(path)),
                (_, Some(inner)) => shapes.extend(
                    inner.iter().map(|shape| Shape::Plain(format!("{path}({})", shape.label()))),
                ),
                (style, None) => {
                    let used = tally
                        .iter()
                        .filter(|used| {
                            used.value.as_variant() == Some((def, index)) && is_writable(used)
                        })
                        .find_map(|used| self.example(&used.value, ty.peeled()));
                    let made_up = || {
                        let values: Vec<_> = fields.iter().map(any_value).collect::<Option<_>>()?;
                        (style == VariantStyle::Tuple)
                            .then(|| format!("{path}({})", values.join(", ")))
                    };
                    let example = used.or_else(made_up);
                    let pattern = format!(
                        "{path}{}",
                        if style == VariantStyle::Tuple { "(..)" } else { " { .. }" }
                    );
                    let is_met =
                        tally.iter().any(|used| used.value.as_variant() == Some((def, index)));
                    if example.is_some() || is_met || chosen == Chosen::ByConfig {
                        shapes.push(Shape::class(name, &pattern, example.as_deref()));
                    }
                }
            }
        }
        Some(shapes)
    }

    pub(super) fn usable_variants(&self, def: DefId) -> Vec<(usize, &'p Variant)> {
        let (program, krate) = (self.program, self.program.crate_of(def));
        let is_usable = |(_, variant): &(usize, &Variant)| {
            let expanded = program.apply_cfg_attrs(krate, &variant.attrs);
            self.is_present(&variant.attrs, program[def].site) == Some(true)
                && !is_hidden(expanded.as_deref().unwrap_or(&variant.attrs))
        };
        program[def].variants().iter().enumerate().filter(is_usable).collect()
    }

    /// The types in use, and the numbers for which the workspace implements the parameter's bound.
    pub(super) fn type_shapes(
        &mut self,
        function: DefId,
        name: &str,
        observed: &Observed,
    ) -> Vec<Shape> {
        const MAX_IMPLEMENTORS: usize = 4;
        let program = self.program;
        let bounds = program.generic(function, name).map_or(&[][..], |generic| &generic.bounds);
        let traits: Vec<_> = bounds
            .iter()
            .filter_map(|bound| {
                self.names.whole_path(program[function].site.scope, bound, Namespace::Type)
            })
            .collect();
        let implements = |number: &&str| {
            let impls = program.impls_of(&Head::Named((*number).into()), self.names.view);
            impls.iter().any(|&id| {
                program[id]
                    .implemented()
                    .is_some_and(|of| matches!(of, Res::Def(_)) && traits.contains(of))
            })
        };
        let mut names: Vec<_> = Number::ALL
            .iter()
            .rev()
            .map(|number| number.name())
            .filter(implements)
            .map(String::from)
            .collect();
        if names.len() > MAX_IMPLEMENTORS {
            names.clear();
        }
        let used: BTreeSet<_> = observed
            .types
            .iter()
            .filter(|ty| ty.def().is_none_or(|def| !self.is_model(def)))
            .filter_map(|ty| show::ty(program, ty))
            .collect();
        let used: Vec<_> = used.into_iter().filter(|name| !names.contains(name)).collect();
        names.into_iter().chain(used).map(Shape::Plain).collect()
    }
}

fn is_writable(used: &Used) -> bool {
    const MAX_LENGTH: usize = 80;
    used.value.is_known() && !used.value.is_live && used.source.len() <= MAX_LENGTH
}

fn any_value(ty: &Ty) -> Option<&'static str> {
    match ty.number() {
        Some(number) => Some(if number.is_float() { "1.0" } else { "1" }),
        None if ty.is("char") => Some("'a'"),
        None if ty.is("bool") => Some("true"),
        None => (*ty == Ty::named("&", [Ty::named("str", [])])).then_some("\"a\""),
    }
}

/// The signs, zero and the most used values apart, and then the rest.
fn used_shapes(ty: &Ty, tally: &[Used]) -> Vec<Shape> {
    let sign = |used: &Used| match used.value.data {
        Data::Int(int, _) => Some(int.signum() as i8),
        Data::Float(float, _) => float.partial_cmp(&0.0).map(|order| order as i8),
        _ => None,
    };
    // Bytes read better as characters, if that is what they mostly are.
    let as_byte = |used: &Used| {
        used.value
            .as_int()
            .and_then(|int| u8::try_from(int).ok())
            .filter(|_| ty.number() == Some(Number::U8))
    };
    let are_characters =
        tally.first().and_then(as_byte).is_some_and(|byte| byte.is_ascii_punctuation())
            && tally.iter().all(|used| as_byte(used).is_some_and(|byte| byte >= b'\t'));
    let source = |used: &Used| match as_byte(used).filter(|_| are_characters) {
        Some(byte) => format!("b'{}'", byte.escape_ascii()),
        None => used.source.clone(),
    };
    let mut rest: Vec<_> = tally.iter().filter(|used| is_writable(used)).collect();
    let mut shapes = Vec::new();
    if rest.len() > MAX_KEPT && rest.iter().any(|used| sign(used) != Some(-1)) {
        let pattern = if ty.number().is_some_and(Number::is_float) { "..0.0" } else { "..0" };
        shapes.extend(
            rest.iter()
                .find(|used| sign(used) == Some(-1))
                .map(|used| Shape::class("negative", pattern, Some(&used.source))),
        );
        rest.retain(|used| sign(used) != Some(-1));
    }
    let total: usize = rest.iter().map(|used| used.count).sum();
    let is_few = rest.len() + shapes.len() <= MAX_KEPT;
    let stands_out = |used: &Used| {
        sign(used) == Some(0) || used.source.ends_with("::MAX") || used.count * 5 >= total * 2
    };
    rest.sort_by_key(|used| !stands_out(used));
    let apart = rest
        .iter()
        .take_while(|used| is_few || stands_out(used))
        .count()
        .min(MAX_KEPT)
        .min(rest.len().saturating_sub(1));
    let (apart, rest) = rest.split_at(apart);
    let mut apart = apart.to_vec();
    apart.sort_by_key(|used| used.value.as_int());
    shapes.extend(apart.iter().map(|used| Shape::Plain(source(used))));
    let name = if shapes.is_empty() { "any" } else { "other" };
    shapes.extend(rest.first().map(|used| Shape::class(name, "_", Some(&source(used)))));
    shapes
}
