//! The methods that rules may call.

use super::{Lowered, Lowering, bare, place};
use crate::config::spelling::scalar;
use crate::config::syntax::Fault;
use crate::space::{Arithmetic, Comparison, Expr, Scalar, Unary, Value};

const METHODS: [&str; 12] = [
    "contains",
    "abs",
    "pow",
    "min",
    "max",
    "len",
    "is_empty",
    "starts_with",
    "ends_with",
    "is_some",
    "is_none",
    "unwrap",
];

impl Lowering<'_> {
    pub(super) fn method(&self, call: &syn::ExprMethodCall) -> Lowered {
        let (receiver, name) = (bare(&call.receiver), call.method.to_string());
        let unary = |op| Ok(Expr::Unary(op, self.expr(receiver)?.into()));
        let binary = |op, other| Ok(Expr::arithmetic(op, self.expr(receiver)?, self.expr(other)?));
        match (name.as_str(), receiver, call.args.iter().collect::<Vec<_>>().as_slice()) {
            ("contains", syn::Expr::Array(list), [item]) => list
                .elems
                .iter()
                .map(|entry| self.equals(item, entry))
                .collect::<Result<_, _>>()
                .map(Expr::Any),
            ("contains", syn::Expr::Range(range), [item]) => self.within(item, range),
            ("contains", _, [part]) => {
                self.text_test(receiver, part, |text, part| text.contains(part))
            }
            ("starts_with", _, [part]) => {
                self.text_test(receiver, part, |text, part| text.starts_with(part))
            }
            ("ends_with", _, [part]) => {
                self.text_test(receiver, part, |text, part| text.ends_with(part))
            }
            ("abs", _, []) => unary(Unary::Abs),
            ("len", _, []) => unary(Unary::Len),
            ("is_empty", _, []) => {
                Ok(Expr::compare(Comparison::Eq, unary(Unary::Len)?, Expr::Const(Scalar::Int(0))))
            }
            ("pow", _, [other]) => binary(Arithmetic::Pow, other),
            ("min", _, [other]) => binary(Arithmetic::Min, other),
            ("max", _, [other]) => binary(Arithmetic::Max, other),
            ("is_some" | "is_none", _, []) => self.lookup(receiver, |value| {
                option(value).map(|inner| Scalar::Bool(inner.is_some() == (name == "is_some")))
            }),
            ("unwrap", _, []) => {
                self.lookup(receiver, |value| scalar(self.scope.parser, option(value)??))
            }
            (name, ..) if METHODS.contains(&name) => {
                Err(Fault::new(place(&call.method), format!("`{name}` takes other arguments")))
            }
            _ => Err(Fault::new(place(&call.method), format!("a rule cannot call `{name}`"))
                .choices("it can call", METHODS.into_iter().map(str::to_owned))),
        }
    }

    fn text_test(
        &self,
        receiver: &syn::Expr,
        part: &syn::Expr,
        test: fn(&str, &str) -> bool,
    ) -> Lowered {
        let part = match self.scalar(part) {
            Some(Scalar::Text(text)) => text,
            Some(Scalar::Char(character)) => character.to_string(),
            _ => return Err(Fault::new(place(part), "expected a string or character literal")),
        };
        self.lookup(receiver, |value| match &value.scalar {
            Some(Scalar::Text(text)) => Some(Scalar::Bool(test(text, &part))),
            _ => None,
        })
    }

    /// Works out a method for every value of the parameter that it is called on.
    fn lookup(&self, receiver: &syn::Expr, result: impl Fn(&Value) -> Option<Scalar>) -> Lowered {
        let Expr::Param(param) = self.expr(receiver)? else {
            return Err(Fault::new(
                place(receiver),
                "a rule can call this method only on a parameter",
            ));
        };
        self.spend(self.scope.domain(param).param.values.len())?;
        Ok(Expr::Lookup(param, self.scope.domain(param).param.values.iter().map(result).collect()))
    }
}

/// The source of what an `Option` holds; `None` if the value is not spelled as one.
fn option(value: &Value) -> Option<Option<&str>> {
    match value.label.trim().trim_start_matches("Option::") {
        "None" => Some(None),
        other => other.strip_prefix("Some(")?.strip_suffix(')').map(Some),
    }
}
