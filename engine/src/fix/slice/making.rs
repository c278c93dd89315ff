//! How an old test makes the value that carries its options.

use super::carrier::{Carrier, Wish};
use super::{Body, Changes, Spot, flow, trace};
use crate::fix::code::{quote, word};
use crate::fix::setter::sets;
use crate::source::ast::ExprKind;
use crate::source::token::{Name, Tokens};

pub struct Making<'b> {
    /// The last expression that builds on the value, to which setters can be chained.
    pub built: Spot<'b>,
    /// The expression that it starts as.
    pub root: Spot<'b>,
    /// The use of the variable that holds it last.
    pub variable: Option<Spot<'b>>,
    /// For each wish, whether what set it was taken out.
    pub unset: Vec<bool>,
}

impl Making<'_> {
    /// Whether no method is called on it on its way to the call.
    pub fn is_bare(&self) -> bool {
        self.root.is(self.built)
    }

    /// The name of a `mut` variable that holds the value, which is made if there is none.
    pub fn mutable_variable(&self, body: &Body, changes: &mut Changes) -> Tokens {
        let held = self
            .variable
            .and_then(|used| Some((used.variable()?, body.binder(used.variable()?, used.index)?)));
        let Some((name, binder)) = held else {
            let is_free = |name: &&str| !body.statements.iter().any(|it| it.tokens.mentions(name));
            let name = ["options", "builder", "case_options"].into_iter().find(is_free);
            let name = word(name.unwrap_or("new_options"));
            changes.hoist(self.built, &name);
            return name;
        };
        let statement = &body.statements[binder];
        let is_owned = statement.expr().is_some_and(|it| !matches!(it.kind, ExprKind::Ref { .. }));
        if let Some(binding) = statement.simple_binding().filter(|it| !it.mutable && is_owned) {
            let at = binding.ident.span.start as usize;
            changes.edit(binder, at..at, quote("mut", &[]));
        }
        word(name)
    }
}

impl<'a> Carrier<'a, '_> {
    /// Walks from the call back to where the value starts, taking out what sets a wished option.
    pub fn take_apart(
        &self,
        mut spot: Spot<'a>,
        wishes: &[Wish],
        changes: &mut Changes,
    ) -> Making<'a> {
        let (mut built, mut variable, mut unset) = (None, None, vec![false; wishes.len()]);
        loop {
            if let Some(name) = spot.variable() {
                variable = variable.or(Some(spot));
                for index in self.changers(name, spot, wishes) {
                    changes.remove(index);
                    unset.fill(true);
                }
            }
            spot = match (trace::source(self.body, spot), &spot.expr.kind) {
                (Some(source), _) => source,
                (_, ExprKind::Call { args, .. })
                    if args.len() == 1 && spot.callee() == Some("Some") =>
                {
                    spot.with(&args[0])
                }
                (_, ExprKind::MethodCall { receiver, method, .. })
                    if self.vantage.member(self.of_type, &method.ident.name).is_some() =>
                {
                    built = built.or(Some(spot));
                    if let Some(index) =
                        wishes.iter().position(|it| sets(&method.ident.name, it.name))
                    {
                        self.unchain(spot, &wishes[index], changes);
                        unset[index] = true;
                    }
                    spot.with(receiver)
                }
                _ => return Making { built: built.unwrap_or(spot), root: spot, variable, unset },
            };
        }
    }

    /// Takes a setter out of its chain.
    fn unchain(&self, setter: Spot, wish: &Wish, changes: &mut Changes) {
        let arguments = setter.arguments();
        changes.edit(setter.index, arguments[0].range().end..setter.range().end, Tokens::default());
        // Later checks may read the variable too.
        let variable = arguments.get(1).filter(|argument| argument.variable().is_some());
        if let (Some(&variable), Ok(value)) = (variable, &wish.value) {
            trace::set_value(self.body, variable, value.clone(), wish.ty, changes);
        }
    }

    /// The statements that set wished options on a variable, or lend it to code that might.
    fn changers(&self, name: &Name, used: Spot, wishes: &[Wish]) -> Vec<usize> {
        let is_changer = |&index: &usize| {
            let statement = &self.body.statements[index];
            let tokens = &statement.tokens;
            let is_lent =
                |&(at, read): &(usize, &str)| read == name && at > 0 && tokens[at - 1].is("mut");
            let is_set = |wish: &Wish| {
                tokens.windows(2).any(|pair| pair[0].is(".") && sets(&pair[1].text, wish.name))
            };
            statement.effect().is_some()
                && flow::changed(self.body, index).contains(name)
                && (statement.reads().iter().any(is_lent) || wishes.iter().any(is_set))
        };
        let binder = self.body.binder(name, used.index).filter(|_| !wishes.is_empty());
        binder.into_iter().flat_map(|binder| binder + 1..used.index).filter(is_changer).collect()
    }
}

/// The value that the body last gives to a setter or field of this name, up to the call.
pub fn last_given<'b>(body: &'b Body, name: &Name) -> Option<Spot<'b>> {
    let given = |spot: Spot<'b>| match &spot.expr.kind {
        ExprKind::MethodCall { method, args, .. } if sets(&method.ident.name, name) => {
            Some(spot.with(args.first()?))
        }
        ExprKind::Assign(None, place, value) => {
            matches!(&place.kind, ExprKind::Field(_, field) if field == name)
                .then(|| spot.with(value))
        }
        _ => spot.field(name),
    };
    (0..=body.site()?.index).rev().find_map(|index| body.spots_in(index).find_map(given))
}
