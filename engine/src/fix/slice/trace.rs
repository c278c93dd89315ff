//! Follows a value back from where it is used to where it is written, and puts another there.

use super::{Body, Changes, Spot};
use crate::fix::code;
use crate::fix::spelling::converted;
use crate::fix::types::Declared;
use crate::source::ast::{ExprKind, UnaryOp};
use crate::source::token::Tokens;

/// Methods that give the same value in the same type, or a view of it.
const COPIES: &[&str] =
    &["clone", "as_ref", "as_slice", "as_str", "as_mut", "as_mut_slice", "borrow"];
/// Methods that give the same value in another type.
const CONVERSIONS: &[&str] = &["into", "to_owned", "to_string", "to_vec"];

/// `spot`, and each expression from which it has its value in turn.
pub fn aliases<'b>(body: &'b Body, spot: Spot<'b>) -> Vec<Spot<'b>> {
    std::iter::successors(Some(spot), |&spot| source(body, spot)).collect()
}

fn is_conversion(spot: Spot) -> bool {
    match (&spot.expr.kind, spot.called_path().map(|path| &path.segments[..])) {
        (ExprKind::MethodCall { method, .. }, _) => CONVERSIONS.contains(&&*method.ident.name),
        (_, Some([.., of, function])) => of.ident.name == "String" && function.ident.name == "from",
        _ => false,
    }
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
        ExprKind::Call { args, .. } if is_conversion(spot) => Some(spot.with(args.first()?)),
        ExprKind::Path(_) => {
            let index = body.binder(spot.variable()?, spot.index)?;
            body.statements[index].simple_binding().and(body.top(index))
        }
        ExprKind::Field(base, name) => {
            let whole = *aliases(body, spot.with(base)).last()?;
            match &whole.expr.kind {
                ExprKind::Tuple(fields) => {
                    Some(whole.with(fields.get(name.parse::<usize>().ok()?)?))
                }
                _ => whole.field(name),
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
            .any(|statement| code::uses(&statement.tokens, name))
}

/// Writes `value` where the expression at `spot` has its own from, so that the test's other uses of
/// a variable change with it.
pub fn set_value(
    body: &Body,
    spot: Spot,
    value: Tokens,
    ty: Option<Declared>,
    changes: &mut Changes,
) {
    let chain = aliases(body, spot);
    let (place, value) = placed(body, &chain, value, ty);
    changes.replace(if changes.touches(place) { spot } else { place }, &value);
}

/// The link of `chain` whose type is that of `value`, and the value as it must stand there.
pub fn placed<'b>(
    body: &Body,
    chain: &[Spot<'b>],
    value: Tokens,
    ty: Option<Declared>,
) -> (Spot<'b>, Tokens) {
    let is_string = code::is_string(&value);
    let end = chain.iter().position(|&spot| is_changed(body, spot)).unwrap_or(chain.len() - 1);
    let old = chain[end].code();
    if code::is_literal(&value) && code::is_literal(&old) && (is_string || !code::is_string(&old)) {
        return (chain[end], value);
    }
    let end = chain[..end].iter().position(|&spot| is_conversion(spot)).unwrap_or(end);
    let borrow =
        chain[..end].iter().rposition(|spot| matches!(spot.expr.kind, ExprKind::Ref { .. }));
    match (borrow, ty) {
        (Some(at), _) if is_string || value.first().is_some_and(|first| first.is("&")) => {
            (chain[at], value)
        }
        (Some(_), _) | (None, None) => (chain[end], value),
        // The example of a class stands for the old one, whatever its type.
        (None, Some(ty))
            if ty.is_reference()
                && chain[end].callee().is_some()
                && code::expression(&value)
                    .is_some_and(|it| matches!(it.kind, ExprKind::Call { .. })) =>
        {
            (chain[end], value)
        }
        (None, Some(ty)) => (chain[end], converted(value, ty)),
    }
}
