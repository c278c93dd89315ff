//! Patterns in rules: `matches!`, `match` and `if let`. A name in a pattern is a value, never a binding.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Pat, RangeLimits, Token};

use super::{Lowered, Lowering, MAX_DEPTH, bare, place, too_deep, unsupported};
use crate::config::spelling::{same_path, scalar, segments};
use crate::config::syntax::Fault;
use crate::space::{Comparison, Expr, ParamId, Scalar};

impl Lowering<'_> {
    pub(super) fn matches(&self, call: &syn::Macro) -> Lowered {
        let (subject, pattern, guard) = call.parse_body_with(|input: ParseStream| {
            let subject: syn::Expr = input.parse()?;
            input.parse::<Token![,]>()?;
            let pattern = Pat::parse_multi_with_leading_vert(input)?;
            let guard = input
                .parse::<Option<Token![if]>>()?
                .map(|_| input.parse::<syn::Expr>())
                .transpose()?;
            input.parse::<Option<Token![,]>>()?;
            Ok((subject, pattern, guard))
        })?;
        let test = self.pattern(&subject, &pattern)?;
        match guard {
            Some(guard) => Ok(Expr::All(vec![test, self.expr(&guard)?])),
            None => Ok(test),
        }
    }

    pub(super) fn arms(&self, choice: &syn::ExprMatch) -> Lowered {
        let depth = self.depth.replace(self.depth.get() + choice.arms.len());
        if self.depth.get() > MAX_DEPTH {
            return Err(too_deep());
        }
        // Not a boolean, so a valid row that no arm matches is reported.
        let no_arm = Expr::Const(Scalar::Text(String::new()));
        let lowered = choice.arms.iter().rev().try_fold(no_arm, |rest, arm| {
            Ok(Expr::if_else(self.pattern(&choice.expr, &arm.pat)?, self.expr(&arm.body)?, rest))
        });
        self.depth.set(depth);
        lowered
    }

    pub(super) fn pattern(&self, subject: &syn::Expr, pattern: &Pat) -> Lowered {
        self.spend(1)?;
        let subject = bare(subject);
        match (pattern, subject, self.param(subject)) {
            (Pat::Wild(_), syn::Expr::Tuple(_), _) | (Pat::Wild(_), _, Some(_)) => {
                Ok(Expr::Const(Scalar::Bool(true)))
            }
            (Pat::Wild(_), ..) => self.expr(subject).map(|_| Expr::Const(Scalar::Bool(true))),
            (Pat::Paren(inner), ..) => self.pattern(subject, &inner.pat),
            (Pat::Reference(inner), ..) => self.pattern(subject, &inner.pat),
            (Pat::Guard(inner), ..) => {
                Ok(Expr::All(vec![self.pattern(subject, &inner.pat)?, self.expr(&inner.guard)?]))
            }
            (Pat::Or(cases), ..) => cases
                .cases
                .iter()
                .map(|case| self.pattern(subject, case))
                .collect::<Result<_, _>>()
                .map(Expr::Any),
            (Pat::Range(range), ..) => self.within(subject, range),
            (Pat::Tuple(patterns), syn::Expr::Tuple(subjects), _) => {
                let pairs = align(&patterns.elems, &subjects.elems).ok_or_else(|| {
                    Fault::new(place(pattern), "this pattern and its tuple differ in length")
                })?;
                pairs
                    .map(|(pattern, subject)| self.pattern(subject, pattern))
                    .collect::<Result<_, _>>()
                    .map(Expr::All)
            }
            (Pat::Lit(_) | Pat::Path(_) | Pat::Ident(_), _, Some(param)) => {
                self.is(param, place(pattern))
            }
            (Pat::TupleStruct(_) | Pat::Tuple(_) | Pat::Struct(_), _, Some(param)) => {
                self.shaped(param, pattern)
            }
            _ => {
                let subject = self.expr(subject)?;
                let constant = self.scalar(pattern).ok_or_else(|| unsupported(pattern))?;
                Ok(Expr::compare(Comparison::Eq, subject, Expr::Const(constant)))
            }
        }
    }

    pub(super) fn within(&self, subject: &syn::Expr, range: &syn::ExprRange) -> Lowered {
        let below = if matches!(range.limits, RangeLimits::Closed(_)) {
            Comparison::Le
        } else {
            Comparison::Lt
        };
        let bounds = [(Comparison::Ge, &range.start), (below, &range.end)];
        let bounds = bounds.into_iter().filter_map(|(op, bound)| Some((op, bound.as_ref()?)));
        let tests =
            bounds.map(|(op, bound)| Ok(Expr::compare(op, self.expr(subject)?, self.expr(bound)?)));
        tests.collect::<Result<_, _>>().map(Expr::All)
    }

    /// Whether `param` has one of the values that fit a pattern such as `Some(_)`.
    fn shaped(&self, param: ParamId, pattern: &Pat) -> Lowered {
        let domain = self.scope.domain(param).param;
        self.spend(domain.values.len())?;
        let fitting = domain.value_ids().filter(|&id| {
            let label = &domain.value(id).label;
            self.scope.parser.expr(label).is_ok_and(|value| self.fits(pattern, &value, label))
        });
        let fitting: Vec<_> = fitting.collect();
        if fitting.is_empty() {
            let labels = domain.values.iter().map(|value| value.label.clone());
            let message = format!("no value of `{}` fits this pattern", domain.name);
            return Err(Fault::new(place(pattern), message).choices("its values are", labels));
        }
        Ok(Expr::In(param, fitting))
    }

    /// `value` is a part of `label`.
    fn fits(&self, pattern: &Pat, value: &syn::Expr, label: &str) -> bool {
        let all = |patterns, values| {
            align(patterns, values).is_some_and(|mut pairs| {
                pairs.all(|(pattern, value)| self.fits(pattern, value, label))
            })
        };

        let held = || scalar(self.scope.parser, &label[place(bare(value))]);
        match (pattern, bare(value)) {
            (Pat::Wild(_), _) => true,
            (Pat::Paren(inner), _) => self.fits(&inner.pat, value, label),
            (Pat::Or(cases), _) => cases.cases.iter().any(|case| self.fits(case, value, label)),
            (Pat::Ident(name), value) => is_path(&[name.ident.to_string()], value),
            (Pat::Path(path), value) if is_path(&segments(&path.path), value) => true,
            (Pat::Tuple(patterns), syn::Expr::Tuple(values)) => all(&patterns.elems, &values.elems),
            (Pat::TupleStruct(variant), syn::Expr::Call(call)) => {
                is_path(&segments(&variant.path), &call.func) && all(&variant.elems, &call.args)
            }
            (Pat::Struct(variant), syn::Expr::Struct(value)) => {
                same_path(&segments(&variant.path), &segments(&value.path))
                    && variant.fields.iter().all(|field| {
                        let mut named =
                            value.fields.iter().filter(|other| other.member == field.member);
                        named.any(|other| self.fits(&field.pat, &other.expr, label))
                    })
            }
            (Pat::Range(range), _) => {
                let number = |scalar| match scalar {
                    Some(Scalar::Int(number)) => Some(number),
                    Some(Scalar::Char(character)) => Some(u32::from(character).into()),
                    _ => None,
                };
                let is_closed = matches!(range.limits, RangeLimits::Closed(_));
                let holds = |bound: &Option<Box<syn::Expr>>, test: &dyn Fn(i128) -> bool| {
                    bound.as_ref().is_none_or(|bound| number(self.scalar(bound)).is_some_and(test))
                };
                number(held()).is_some_and(|held| {
                    holds(&range.start, &|start| start <= held)
                        && holds(&range.end, &|end| held < end || is_closed && held == end)
                })
            }
            _ => held().is_some_and(|held| Some(held) == self.scalar(pattern)),
        }
    }

    pub(super) fn scalar(&self, syntax: &impl Spanned) -> Option<Scalar> {
        scalar(self.scope.parser, &self.text[place(syntax)])
    }
}

fn is_path(path: &[String], value: &syn::Expr) -> bool {
    matches!(value, syn::Expr::Path(value) if same_path(path, &segments(&value.path)))
}

type List<T> = Punctuated<T, Token![,]>;

/// Pairs patterns with values, around a `..` if there is one.
fn align<'a>(
    patterns: &'a List<Pat>,
    values: &'a List<syn::Expr>,
) -> Option<impl Iterator<Item = (&'a Pat, &'a syn::Expr)>> {
    let rest = patterns.iter().position(|pattern| matches!(pattern, Pat::Rest(_)));
    let (front, back) = rest.map_or((patterns.len(), 0), |rest| (rest, patterns.len() - rest - 1));
    let fits = if rest.is_some() { front + back <= values.len() } else { front == values.len() };
    let from_back = patterns.iter().rev().zip(values.iter().rev()).take(back);
    fits.then(|| patterns.iter().zip(values).take(front).chain(from_back))
}
