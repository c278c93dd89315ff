//! Sets the options of a struct that lies within an argument's fields.

use super::carrier::{Carrier, Taken, Wish, out_of_reach};
use super::{Changes, Spot, trace};
use crate::fix::code::{self, quote, word};
use crate::fix::setter::Passing;
use crate::fix::spelling::converted;
use crate::source::token::{Name, Tokens};

impl<'a> Carrier<'a, '_> {
    /// Sets the options of the struct that `path` leads to from the value at `spot`: within struct
    /// literals as far as the old test wrote them, and else by statements.
    pub fn set_within(
        &self,
        spot: Spot<'a>,
        path: &[Name],
        wishes: &[Wish],
        changes: &mut Changes,
    ) -> Result<(), String> {
        let Some((first, rest)) = path.split_first() else {
            return self.set(spot, wishes, changes);
        };
        let chain = trace::aliases(self.body, spot);
        let is_steady = !chain.iter().any(|&link| trace::is_changed(self.body, link));
        match chain.last().and_then(|whole| whole.field(first)).filter(|_| is_steady) {
            Some(field) => self.of_field(first)?.set_within(field, rest, wishes, changes),
            None => self.assign(spot, path, wishes, changes),
        }
    }

    fn of_field(&self, name: &Name) -> Result<Self, String> {
        let ty = self.vantage.settable(self.of_type, name);
        let of_type =
            ty.and_then(|ty| self.vantage.type_def(ty)).ok_or_else(|| out_of_reach(name))?;
        Ok(Self { of_type, taken: Taken::AsItIs, ..*self })
    }

    fn assign(
        &self,
        spot: Spot<'a>,
        path: &[Name],
        wishes: &[Wish],
        changes: &mut Changes,
    ) -> Result<(), String> {
        let inner = path.iter().try_fold(Self { ..*self }, |outer, name| outer.of_field(name))?;
        let making = self.take_apart(spot, &[], changes);
        self.ensure_type(&making, changes)?;
        let variable = making.mutable_variable(self.body, changes);
        let place =
            code::separated([variable].into_iter().chain(path.iter().map(|it| word(it))), ".");
        for wish in wishes {
            let (name, value) = (word(wish.name), wish.value.clone()?);
            self.drop_assignments(&quote("$.$ =", &[&place, &name]), spot, changes);
            let statement =
                match (self.vantage.settable(inner.of_type, wish.name), inner.setter(wish)) {
                    (Some(ty), None) => quote("$.$ = $;", &[&place, &name, &converted(value, ty)]),
                    (_, Some(setter)) => {
                        match (setter.call(self.vantage, value), setter.passing(self.vantage)) {
                            (Some(call), Passing::Owned) => {
                                quote("$ = $$;", &[&place, &place, &call])
                            }
                            (Some(call), _) => quote("$$;", &[&place, &call]),
                            (None, _) => continue,
                        }
                    }
                    (None, None) => return Err(out_of_reach(wish.name)),
                };
            changes.insert(spot.index, statement);
        }
        Ok(())
    }

    /// Drops the statements before `spot` that start with `head`.
    fn drop_assignments(&self, head: &Tokens, spot: Spot, changes: &mut Changes) {
        for (index, statement) in self.body.statements[..spot.index].iter().enumerate() {
            let start = statement.tokens.iter().take(head.len());
            if start.map(|token| &token.text).eq(head.iter().map(|token| &token.text)) {
                changes.remove(index);
            }
        }
    }
}
