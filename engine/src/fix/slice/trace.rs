//! Follows a value back from where it is used to where it is written.

use super::{Body, Spot};
use crate::source::ast::{ExprKind, UnaryOp};

/// Methods that give the same value in the same type, or a view of it.
const COPIES: &[&str] =
    &["clone", "as_ref", "as_slice", "as_str", "as_mut", "as_mut_slice", "borrow"];
/// Methods that give the same value in another type.
const CONVERSIONS: &[&str] = &["into", "to_owned", "to_string", "to_vec"];

/// `spot`, and each expression from which it has its value in turn.
pub fn aliases<'b>(body: &'b Body, spot: Spot<'b>) -> Vec<Spot<'b>> {
    std::iter::successors(Some(spot), |&spot| source(body, spot)).collect()
}

pub fn is_conversion(spot: Spot) -> bool {
    matches!(spot.expr.kind, ExprKind::MethodCall { .. })
        && spot.callee().is_some_and(|name| CONVERSIONS.contains(&name))
}

/// The expression from which `spot` has its value, if it only passes one on.
pub fn source<'b>(body: &'b Body, spot: Spot<'b>) -> Option<Spot<'b>> {
    match &spot.expr.kind {
        ExprKind::Paren(inner)
        | ExprKind::Ref { to: inner, .. }
        | ExprKind::Unary(UnaryOp::Deref, inner) => Some(spot.with(inner)),
        ExprKind::MethodCall { receiver, method, args } if args.is_empty() => (is_conversion(spot)
            || COPIES.contains(&method.ident.name.as_str()))
        .then(|| spot.with(receiver)),
        ExprKind::Path(_) => {
            let index = body.binder(spot.variable()?, spot.index)?;
            body.statements[index].simple_binding().and(body.top(index))
        }
        ExprKind::Field(base, name) => {
            let whole = *aliases(body, spot.with(base)).last()?;
            match &whole.expr.kind {
                ExprKind::Struct { fields, .. } => {
                    Some(whole.with(&fields.iter().find(|field| field.ident.name == *name)?.value))
                }
                ExprKind::Tuple(fields) => {
                    Some(whole.with(fields.get(name.parse::<usize>().ok()?)?))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether `spot` is a variable that a statement between its `let` and here may change.
pub fn is_changed(body: &Body, spot: Spot) -> bool {
    let Some((name, index)) =
        spot.variable().and_then(|name| Some((name, body.binder(name, spot.index)?)))
    else {
        return false;
    };
    let is_mutable = body.statements[index].bindings().iter().any(|binding| binding.mutable);
    is_mutable
        && body.statements[index + 1..spot.index]
            .iter()
            .any(|statement| crate::fix::code::uses(&statement.tokens, name))
}
