//! The methods of `Option` and `Result` that tell whether a call succeeded. The rest are in the
//! model.

use super::methods::MethodCall;
use super::ty::Ty;
use super::value::Value;
use super::{Flow, Hint, Jump, Machine, patterns};

/// What a method says of the value that it is called on.
pub(super) fn receiver_hint(method: &str, arguments: usize, hint: &Hint) -> Hint {
    match method {
        "unwrap" | "expect" if arguments == usize::from(method == "expect") => {
            Hint::wrapping(&hint.ty, true)
        }
        "map_err" | "ok" | "ok_or" | "ok_or_else" | "context" | "with_context" | "map"
        | "and_then" => Hint { succeeds: hint.succeeds, ..Hint::default() },
        "is_ok" | "is_some" if hint.succeeds && hint.ty.is("bool") => {
            Hint::wrapping(&Ty::Unknown, true)
        }
        _ => Hint::default(),
    }
}

impl Machine<'_> {
    pub(super) fn wrapper_method(&mut self, call: &MethodCall, ty: &Ty) -> Option<Flow> {
        let is_wrapper = self.is_wrapper_type(ty) || ty.is(Ty::WRAPPED) || ty.is("Result");
        if !is_wrapper && ty.head().is_some() {
            return None;
        }
        let value = self.load(&call.receiver);
        let is_success = self.is_success(&value);
        let unknown = |this: &mut Self, ty: Ty| {
            this.escape(&value);
            let result = patterns::inherit_call(this.opaque(&call.args, ty), &value);
            this.with_outcome_of(result, &value, false)
        };
        let payload = self.payload(&value);
        let rewrapped = match self.type_of(&payload) {
            Ty::Foreign => Ty::Foreign,
            ty => Ty::named(Ty::WRAPPED, [ty]),
        };
        Some(Ok(match (call.name, is_success) {
            ("unwrap" | "expect", Some(false)) | ("unwrap_err" | "expect_err", Some(true)) => {
                return Some(Err(Jump::Panic));
            }
            ("unwrap" | "expect", _) => {
                self.assume(&value, true);
                self.coerce(payload, &call.hint.ty)
            }
            ("unwrap_err" | "expect_err", _) => {
                self.assume(&value, false);
                value.parts().first().cloned().unwrap_or_else(|| Value::unknown(ty.arg(1)))
            }
            ("is_ok" | "is_some", _) => self.with_outcome_of(is_success.into(), &value, false),
            ("is_err" | "is_none", _) => {
                self.with_outcome_of(is_success.map(|success| !success).into(), &value, true)
            }
            (
                "ok" | "ok_or" | "ok_or_else" | "map_err" | "context" | "with_context" | "as_ref"
                | "as_deref",
                None,
            ) if is_wrapper || call.args.is_empty() => {
                unknown(self, if is_wrapper { rewrapped } else { ty.clone() })
            }
            ("err", None) => self.with_outcome_of(Value::unknown(Ty::Unknown), &value, true),
            ("ok", Some(success)) => self.option(success.then_some(payload)),
            ("err", Some(success)) => {
                self.option(value.parts().first().filter(|_| !success).cloned())
            }
            ("ok_or" | "ok_or_else" | "map_err" | "context" | "with_context", Some(true)) => {
                self.ok(payload)
            }
            ("as_ref" | "as_deref", Some(_)) => value,
            _ => return None,
        }))
    }
}
