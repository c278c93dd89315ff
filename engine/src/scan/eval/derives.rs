//! What derives write: `Default`, and the lists of variants of `strum` and its kind.

use ecow::EcoVec;

use super::ty::Ty;
use super::value::{Data, Made, Maker, Value};
use super::{Flow, Hint, Jump, MAX_DEPTH, Machine};
use crate::source::ast::Attr;
use crate::source::program::{DefId, Head};

impl Machine<'_> {
    pub(super) fn derives(&self, def: DefId, name: &str) -> bool {
        self.is_model(def) || self.program[def].derives(name)
    }

    /// Whether a macro that is not a plain derive may have written `impl`s for it.
    pub(super) fn has_foreign_attributes(&self, def: DefId) -> bool {
        let is_known = |attr: &Attr| {
            attr.is_doc_comment()
                || matches!(
                    attr.name(),
                    "derive" | "doc" | "cfg" | "allow" | "repr" | "must_use" | "non_exhaustive"
                )
        };
        !self.program[def].attrs().iter().all(is_known)
    }

    pub fn default_of(&mut self, ty: &Ty) -> Flow {
        self.spend(1)?;
        if self.run.depth >= MAX_DEPTH {
            return Err(Jump::GiveUp);
        }
        self.run.depth += 8;
        let value = self.default_by_type(ty);
        self.run.depth -= 8;
        value
    }

    fn default_by_type(&mut self, ty: &Ty) -> Flow {
        let bare = ty.peeled();
        Ok(match bare {
            Ty::Number(number) if number.is_float() => Value::float(0.0, *number),
            Ty::Number(number) => Value::int(Some(0), *number),
            Ty::Def(def, _) if *def == self.std.option => {
                self.construct(*def, 0, bare.args().into(), EcoVec::new(), Hint::NONE)
            }
            Ty::Def(..) if self.has_member(ty, "default") => {
                let mut written = self.members(ty, "default", &[]);
                written.retain(|found| found.of_trait.is_some());
                match &written[..] {
                    [only] => {
                        self.call_instance(only.clone(), Vec::new(), &Hint::of(ty.clone()))?
                    }
                    _ => Value::unknown(ty.clone()),
                }
            }
            Ty::Def(def, _) => {
                let value =
                    self.derived_default(*def, bare)?.unwrap_or_else(|| Value::unknown(ty.clone()));
                value.made(Made::Call(
                    Maker::Path([self.program[*def].name().clone(), "default".into()].into()),
                    EcoVec::new(),
                ))
            }
            Ty::Named(name, args) => match (name.as_str(), &args[..]) {
                ("bool", _) => Some(false).into(),
                ("char", _) => Data::Char('\0').into(),
                ("Vec" | "[_]", _) => self.list(EcoVec::new(), &ty.arg(0)),
                ("[_; _]", [element, Ty::Const(count)]) => {
                    let element = self.default_of(element)?;
                    self.repeated(element, usize::try_from(*count).ok())
                }
                (Head::TUPLE, parts) => Value::tuple(
                    parts.iter().map(|part| self.default_of(part)).collect::<Flow<Vec<_>>>()?,
                ),
                _ if ty.is(Head::TEXT) => Value::text(""),
                _ => self.foreign_result(
                    [name.clone(), "default".into()].into(),
                    Vec::new(),
                    ty.clone(),
                ),
            },
            _ => Value::unknown(ty.clone()),
        })
    }

    fn derived_default(&mut self, def: DefId, ty: &Ty) -> Flow<Option<Value>> {
        let definition = &self.program[def];
        let krate = self.program.crate_of(def);
        let is_marked = |attrs: &[Attr]| {
            let expanded = self.program.apply_cfg_attrs(krate, attrs);
            expanded.as_deref().unwrap_or(attrs).iter().any(|attr| attr.name() == "default")
        };
        let mut variants = definition.variants().iter();
        let variant = variants.position(|variant| {
            !definition.is_enum()
                || is_marked(&variant.attrs)
                    && self.is_present(&variant.attrs, definition.site) == Some(true)
        });
        // A field with `#[default(..)]` belongs to another crate's derive of this name.
        let is_std = definition
            .variants()
            .iter()
            .flat_map(|variant| &variant.fields)
            .all(|field| !is_marked(&field.attrs));
        match variant.filter(|_| is_std && definition.derives("Default")) {
            Some(variant) => self.with_default_fields(def, variant, ty).map(Some),
            None => Ok(None),
        }
    }

    fn with_default_fields(&mut self, def: DefId, variant: usize, ty: &Ty) -> Flow {
        let definition = &self.program[def];
        let fields =
            definition.variants()[variant].fields.iter().enumerate().map(|(index, field)| {
                if self.is_present(&field.attrs, definition.site) == Some(false) {
                    return Ok(Data::Unset.into());
                }
                let ty = self.field_type(ty, def, variant, index);
                self.default_of(&ty)
            });
        let fields = fields.collect::<Flow<_>>()?;
        Ok(self.construct(def, variant, ty.args().into(), fields, Hint::NONE))
    }

    pub(super) fn derived_function(&mut self, ty: &Ty, name: &str) -> Option<Flow> {
        let derive = match name {
            "iter" => "EnumIter",
            "all" => "Sequence",
            _ => return None,
        };
        let variants = self.all_variants(ty, derive)?;
        Some(self.call_method(variants, "into_iter", Vec::new(), Hint::NONE))
    }

    pub(super) fn derived_constant(&mut self, ty: &Ty, name: &str) -> Option<Value> {
        // `VariantNames` has a constant of the same name.
        let is_plain = name == "VARIANTS" && !self.program[ty.def()?].derives("VariantNames");
        self.all_variants(ty, "VariantArray").filter(|_| is_plain)
    }

    fn all_variants(&mut self, ty: &Ty, derive: &str) -> Option<Value> {
        let def = ty
            .def()
            .filter(|&def| self.program[def].is_enum() && self.program[def].derives(derive))?;
        let (definition, krate) = (&self.program[def], self.program.crate_of(def));
        let mut values = EcoVec::new();
        for (index, variant) in definition.variants().iter().enumerate() {
            let attrs = self
                .program
                .apply_cfg_attrs(krate, &variant.attrs)
                .unwrap_or_else(|| variant.attrs.clone());
            let is_disabled = attrs
                .iter()
                .any(|attr| attr.tokens.mentions("strum") && attr.tokens.mentions("disabled"));
            if !variant.fields.is_empty() && derive != "EnumIter" {
                return None;
            } else if self.is_present(&variant.attrs, definition.site)? && !is_disabled {
                values.push(self.with_default_fields(def, index, ty.peeled()).ok()?);
            }
        }
        Some(self.list(values, ty.peeled()))
    }
}
