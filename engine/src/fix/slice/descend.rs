//! Enters the loops, branches and closures around the call, so that it stands in straight code.

use super::trace::aliases;
use super::{Body, Spot, TableRow, binding, missing};
use crate::fix::code::{self, Role, Statement, quote, word};
use crate::fix::vantage::Vantage;
use crate::source::ast::{Expr, ExprKind, ItemKind, Pat, Path};
use crate::source::parse;
use crate::source::token::{Span, Tokens};

/// How many blocks may stand around a call.
const MAX_BLOCKS: usize = 32;

/// `hints` are the spellings of the values that the call had, to choose among a table's rows.
pub fn descend(mut body: Body, vantage: &Vantage, hints: &[String]) -> Option<Body> {
    for _ in 0..MAX_BLOCKS {
        let site = body.site()?;
        let around: Vec<Spot> =
            body.spots_in(site.index).filter(|spot| spot.contains(site)).collect();
        let mut pairs = around.windows(2).enumerate();
        let Some((depth, _)) = pairs.find(|(_, pair)| is_boundary(pair[0], pair[1])) else {
            return Some(body);
        };
        let caller = depth.checked_sub(1).map(|outer| around[outer]);
        body = Entry { body: &body, vantage, hints }.enter(
            caller,
            around[depth],
            around[depth + 1],
        )?;
    }
    None
}

/// Whether `inner` runs under a condition, repeatedly, or among variables of `outer`'s own.
fn is_boundary(outer: Spot, inner: Spot) -> bool {
    let is = |expr: &Expr| std::ptr::eq(expr, inner.expr);
    match &outer.expr.kind {
        ExprKind::Block(..) => !outer.code()[0].is("unsafe"),
        ExprKind::Closure(_) | ExprKind::Async(_) => true,
        ExprKind::If { condition: first, .. }
        | ExprKind::Match(first, _)
        | ExprKind::For { over: first, .. } => !is(first),
        ExprKind::Loop { condition, .. } => !condition.as_deref().is_some_and(is),
        _ => false,
    }
}

struct Entry<'a, 'p> {
    body: &'a Body,
    vantage: &'a Vantage<'p>,
    hints: &'a [String],
}

impl Entry<'_, '_> {
    fn enter(&self, caller: Option<Spot>, outer: Spot, inner: Spot) -> Option<Body> {
        let inside = |span: Span| {
            let code = outer.statement.code(span);
            Statement::all(&code.inside(code.trees().last()?))
        };
        let as_tail = || Some(vec![Statement::new(inner.code(), Role::Setup)?]);
        let mut row = None;
        let (patterns, code): (Vec<Statement>, _) = match &outer.expr.kind {
            ExprKind::Block(_, block) => (Vec::new(), inside(block.tokens.span())?),
            ExprKind::For { pat, over, body, .. } => {
                (self.first_round(pat, outer.with(over), &mut row)?, inside(body.tokens.span())?)
            }
            ExprKind::Loop { condition, body, .. } => (
                unknown(condition.iter().flat_map(|it| patterns_in(it)))?,
                inside(body.tokens.span())?,
            ),
            ExprKind::If { condition, .. } => (unknown(patterns_in(condition))?, as_tail()?),
            ExprKind::Match(_, arms) => {
                let arm = arms.iter().find(|arm| std::ptr::eq(&arm.body, inner.expr))?;
                (unknown([&arm.pat])?, as_tail()?)
            }
            ExprKind::Closure(closure) | ExprKind::Async(closure) => {
                let over = caller.filter(|call| {
                    matches!(call.callee(), Some("for_each" | "map" | "all" | "flat_map"))
                });
                let patterns = match (&closure.params[..], over) {
                    ([pat], Some(call)) => self.first_round(pat, call.arguments()[0], &mut row)?,
                    (params, _) => unknown(params)?,
                };
                // What becomes of the closure's value is lost with the closure.
                let mut body = self.body.clone();
                body.statements.splice(outer.index.., patterns.into_iter().chain(as_tail()?));
                body.rows.extend(row);
                return Some(body);
            }
            _ => return None,
        };
        let (mut body, _) = self.body.unfold(outer, patterns.into_iter().chain(code).collect())?;
        body.rows.extend(row);
        Some(body)
    }

    /// Binds a loop's pattern to one of the values that it runs over.
    fn first_round(
        &self,
        pat: &Pat,
        over: Spot,
        row: &mut Option<TableRow>,
    ) -> Option<Vec<Statement>> {
        let (mut source, mut is_borrowed) = (over, false);
        let mut is_copied = false;
        loop {
            source = match &source.expr.kind {
                ExprKind::MethodCall { receiver, method, args } if args.is_empty() => {
                    match method.ident.name.as_str() {
                        "copied" | "cloned" => is_copied = true,
                        "iter" => is_borrowed = true,
                        "into_iter" | "rev" | "clone" => {}
                        _ => break,
                    }
                    source.with(receiver)
                }
                _ => break,
            };
        }
        let chain = aliases(self.body, source);
        is_borrowed |= chain.iter().any(|alias| matches!(alias.expr.kind, ExprKind::Ref { .. }));
        let source = *chain.last()?;
        let (table, holder) = match &source.expr.kind {
            ExprKind::Range { start: Some(start), .. } => {
                return bind(pat, &source.with(start).code(), Access::Value);
            }
            ExprKind::Path(path) => self.constant(path).unwrap_or((source.code(), Span::default())),
            _ => (source.code(), source.statement.tokens.span()),
        };
        let is_borrowed =
            (is_borrowed || table.first().is_some_and(|first| first.is("&"))) && !is_copied;
        let Some(rows) = elements(&table) else {
            let first = quote("$.into_iter().next().unwrap()", &[&code::operand(&over.code())]);
            return if matches!(pat, Pat::Bind(_)) {
                bind(pat, &first, Access::Value)
            } else {
                unknown([pat])
            };
        };
        let tokens = likeliest(&rows, self.hints)?.clone();
        let bound = bind(pat, &tokens, if is_borrowed { Access::Reference } else { Access::Value });
        *row =
            Some(TableRow { row: tokens.span(), last: rows.last()?.span(), holder: Some(holder) });
        bound
    }

    /// The value and the place of a `const` table.
    fn constant(&self, path: &Path) -> Option<(Tokens, Span)> {
        let declares = |statement: &&Statement| {
            statement.item().is_some_and(|item| item.ident.name == path.last().ident.name)
        };
        let local = self.body.statements.iter().find(declares).map(|it| it.tokens.clone());
        let item = local.or_else(|| {
            let def =
                self.vantage.definition(path).filter(|&def| self.vantage.is_test_code(def))?;
            let item = &self.vantage.program[def].item;
            matches!(item.kind, ItemKind::Constant(_)).then(|| code::written(&item.tokens))
        })?;
        let value = item.slice(item.find("=")? + 1..item.len() - 1);
        // A length in the type would have to change with the table.
        let has_length = item[..item.find("=")?].iter().any(|token| token.is(";"));
        Some((value, if has_length { Span::default() } else { item.span() }))
    }
}

/// The elements of `[..]`, `&[..]` or `vec![..]`.
fn elements(table: &Tokens) -> Option<Vec<Tokens>> {
    let open = table.trees().last()?;
    let is_list = table[open].text == "["
        && table[..open].iter().all(|token| token.is("&") || token.is("vec") || token.is("!"));
    let inside = is_list.then(|| table.inside(open))?;
    inside.find(";").is_none().then(|| parse::arguments(&inside))
}

/// The row that spells the most hints; of those, the longest, which is seldom a corner case.
pub fn likeliest<'r>(rows: &'r [Tokens], hints: &[String]) -> Option<&'r Tokens> {
    let score = |row: &&Tokens| {
        let text = code::print(row);
        (hints.iter().filter(|hint| text.contains(hint.as_str())).count(), text.len().min(80))
    };
    rows.iter().rev().max_by_key(score)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Value,
    Reference,
}

/// One `let` for each variable of `pat`, with its part of `value`.
pub fn bind(pat: &Pat, value: &Tokens, access: Access) -> Option<Vec<Statement>> {
    let expr = code::expression(value)?;
    let part = |expr: &Expr| value.slice(expr.span.range());
    let all = |parts: Vec<(&Pat, &Expr)>| {
        let bound = parts.into_iter().map(|(pat, expr)| bind(pat, &part(expr), access));
        Some(bound.collect::<Option<Vec<_>>>()?.concat())
    };
    match (pat, &expr.kind) {
        (Pat::Bind(variable), _) => {
            let name = word(&variable.ident.name);
            let pattern = if variable.mutable { quote("mut $", &[&name]) } else { name };
            let borrowed = || quote("&$", &[&code::operand(value)]);
            Some(vec![binding(
                &pattern,
                &if access == Access::Reference { borrowed() } else { value.clone() },
            )?])
        }
        (Pat::Ref(inner), _) => bind(inner, value, Access::Value),
        (Pat::Typed(inner, _), _) => bind(inner, value, access),
        (Pat::Tuple(pats), ExprKind::Tuple(parts))
        | (Pat::Slice(pats), ExprKind::Array(parts))
        | (Pat::TupleStruct(_, pats), ExprKind::Call { args: parts, .. })
            if pats.len() == parts.len() =>
        {
            all(pats.iter().zip(parts).collect())
        }
        (Pat::Struct(_, pats), ExprKind::Struct { fields, base: None, .. }) => {
            let field = |name| {
                fields.iter().find(|field| field.ident.name == name).map(|field| &field.value)
            };
            all(pats
                .iter()
                .map(|(name, pat)| Some((pat, field(name.clone())?)))
                .collect::<Option<_>>()?)
        }
        _ => unknown([pat]),
    }
}

/// Binds variables whose values cannot be written.
fn unknown<'a>(patterns: impl IntoIterator<Item = &'a Pat>) -> Option<Vec<Statement>> {
    let variables = patterns.into_iter().flat_map(code::bindings);
    variables.map(|variable| binding(&word(&variable.ident.name), &missing())).collect()
}

fn patterns_in(condition: &Expr) -> Vec<&Pat> {
    let mut patterns = Vec::new();
    code::visit(condition, &mut |expr| {
        if let ExprKind::Let(pat, _) = &expr.kind {
            patterns.push(&**pat);
        }
    });
    patterns
}
