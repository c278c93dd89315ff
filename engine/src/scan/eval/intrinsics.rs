//! What the model of `std` cannot write in Rust: growing a list, and asking what its caller
//! expects.

use super::methods::MethodCall;
use super::ty::{Number, Ty};
use super::value::{Code, Data, Shape, Value};
use super::{Flow, Machine};
use crate::source::program::Head;

impl Machine<'_> {
    pub(super) fn intrinsic(&mut self, name: &str, args: Vec<Value>) -> Flow {
        let output = self.cx.output.clone();
        let is_wrapper = |this: &Self, ty: &Ty| ty.is(Ty::WRAPPED) || this.is_wrapper_type(ty);
        let truth = match (name, &args[..]) {
            ("must_succeed", []) => output.succeeds,
            ("wants_nothing", []) => {
                output.ty.is(Head::LIST) && self.is_beside_the_point(&output.ty.arg(0))
            }
            ("wants_number", []) => output.ty.number().is_some(),
            ("wants_list", []) => output.ty.is(Head::LIST),
            ("wants_wrapped_list", []) => {
                output.succeeds && is_wrapper(self, &output.ty) && output.ty.arg(0).is(Head::LIST)
            }
            // Collecting into an `Option` or a `Result` stops at the first failure.
            ("may_stop_at", [item]) => {
                let ty = self.type_of(item);
                let may_wrap = !output.succeeds
                    && (output.ty.head().is_none() || is_wrapper(self, &output.ty));
                may_wrap && self.is_success(item) != Some(true) && self.may_fail(&ty)
            }
            ("drops_a_join", [Value { data: Data::Code(code), .. }]) => match &**code {
                Code::Closure(closure, _) => {
                    let tokens = &closure.body.tokens;
                    let is_checked = |at: usize| {
                        tokens
                            .get(at + 4)
                            .is_some_and(|next| next.is("unwrap") || next.is("expect"))
                    };
                    (0..tokens.len()).any(|at| {
                        tokens[at].is("join")
                            && tokens.get(at + 1).is_some_and(|group| group.len == 2)
                            && !is_checked(at)
                    })
                }
                _ => true,
            },
            ("is_pure", [function]) => self.is_pure(function),
            ("is_list", [value]) => value.as_list().is_some(),
            ("is_borrowed", [value]) => matches!(value.data, Data::Ref(_)),
            ("is_missing", [bound]) => matches!(bound.data, Data::Compound(Shape::Tuple, _)),
            ("successor", [value]) => {
                return Ok(match value.data {
                    Data::Int(int, number) => Data::Int(int.saturating_add(1), number).into(),
                    Data::Char(char) => {
                        (char..).nth(1).map_or(Data::Unknown(Ty::Unknown), Data::Char).into()
                    }
                    _ => Value::unknown(self.type_of(value)),
                });
            }
            _ => return Ok(self.opaque(&args, output.ty)),
        };
        Ok(Some(truth).into())
    }

    pub(super) fn list_method(&mut self, call: &MethodCall, ty: &Ty) -> Option<Flow> {
        if !ty.is(Head::LIST) {
            return None;
        }
        let length = self.load(&call.receiver).as_list()?.len();
        if call.name == "len" {
            self.meet(&Ty::Number(Number::Usize));
            return Some(Ok(Value::size(length)));
        }
        let place = call.receiver.place()?;
        let index = call.args.first().and_then(Value::as_index);
        let (at, removed, added) = match (call.name, &call.args[..], index) {
            ("push", [item], _) => (length, 0, Some(item)),
            ("insert", [_, item], Some(at)) if at <= length => (at, 0, Some(item)),
            ("remove", [_], Some(at)) if at < length => (at, 1, None),
            ("truncate", [_], Some(at)) => (at.min(length), length.saturating_sub(at), None),
            _ => return None,
        };
        let added = added.map(|item| (self.type_of(item), item.clone()));
        self.run.steps += (length - at) / 16;
        Some(Ok(self.modify(place, |list| {
            let Data::Compound(Shape::List(element), items) = &mut list.data else {
                return Value::unit();
            };
            let taken: Vec<_> =
                (0..removed).rev().map(|offset| items.remove(at + offset)).collect();
            if let Some((ty, item)) = added {
                let is_alike =
                    items.is_empty() || element.def().is_none() || element.def() == ty.def();
                *element =
                    if is_alike && !ty.is_unwieldy() { element.refine(&ty) } else { Ty::Unknown };
                list.is_live |= item.is_live;
                items.insert(at, item);
            }
            taken.into_iter().next().filter(|_| call.name == "remove").unwrap_or_else(Value::unit)
        })))
    }
}
