//! Writes a value that a test used so that it compiles elsewhere. A value does not say which
//! references and owned forms it came in, so its declared type has to.

use crate::scan::eval::Machine;
use crate::scan::eval::ty::Ty;
use crate::scan::eval::value::{Data, Made, Maker, Shape, Value};
use crate::scan::show;
use crate::source::ast::Visibility;
use crate::source::program::DefId;

impl Machine<'_> {
    /// `None` where code outside the library, or outside its tests, could not make the value.
    pub(super) fn example(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        let shown = || show::value(self.program, value);
        let inner = ty.args().first().unwrap_or(&Ty::Unknown);
        match (ty.name(), &value.data) {
            (Some("&"), Data::Text(_)) => (inner.name() == Some("str")).then(shown),
            (Some(_), Data::Text(_)) => Some(format!("{}.into()", shown())),
            (Some("&"), _) => Some(format!("&{}", self.example(value, inner)?)),
            (Some("Box" | "Rc" | "Arc"), _) if !self.is_trait_type(inner) => {
                Some(format!("({}).into()", self.example(value, inner)?))
            }
            (_, _) if ty.peeled() != ty => None,
            (name, Data::Compound(Shape::List(_), items)) => {
                let items = self.examples(items, |_, _| inner.clone())?.join(", ");
                Some(if name == Some("Vec") {
                    format!("vec![{items}]")
                } else {
                    format!("[{items}]")
                })
            }
            (_, Data::Compound(Shape::Tuple, parts)) => {
                Some(show::tuple(&self.examples(parts, |_, index| ty.arg(index))?))
            }
            (_, &Data::Compound(Shape::Variant(def, variant, _), ref fields)) => {
                if !self.is_open(def) {
                    return self.constructor_call(value, def);
                }
                let fields =
                    self.examples(fields, |this, index| this.field_type(ty, def, variant, index))?;
                Some(show::variant(self.program, def, variant, &fields))
            }
            (_, Data::Code(_)) => None,
            _ => Some(shown()),
        }
    }

    fn examples(
        &mut self,
        values: &[Value],
        type_at: impl Fn(&mut Self, usize) -> Ty,
    ) -> Option<Vec<String>> {
        let example = |(index, value)| {
            let ty = type_at(self, index);
            self.example(value, &ty)
        };
        values.iter().enumerate().map(example).collect()
    }

    /// Whether a literal of it can be written anywhere.
    fn is_open(&self, def: DefId) -> bool {
        let definition = &self.program[def];
        let mut fields = definition.variants().iter().flat_map(|variant| &variant.fields);
        !definition.presence.is_test_only()
            && (definition.is_enum() || fields.all(|field| field.vis == Visibility::Public))
    }

    fn constructor_call(&mut self, value: &Value, ty: DefId) -> Option<String> {
        let Some(Made::Call(Maker::Def(def), args)) = value.last_call() else { return None };
        let (definition, signature) = (&self.program[*def], self.signature(*def));
        let is_constructor = matches!(signature.output, Ty::Def(output, _) if output == ty)
            && signature.self_ty.as_ref().and_then(Ty::def) == Some(ty)
            && !definition.presence.is_test_only()
            && args.iter().all(Value::is_known);
        let args = self.examples(args, |_, index| signature.params[index].clone());
        let args = args.filter(|_| is_constructor)?.join(", ");
        Some(format!("{}::{}({args})", self.program[ty].name(), definition.name()))
    }
}
