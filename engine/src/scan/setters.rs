//! Reads an option out of a struct. A setter's option is the state that it writes: a value is the
//! current one if passing it to the setter would change nothing.

use super::domain::{Choice, Domain, Form, Reading};
use super::eval::ty::Ty;
use super::eval::value::{Data, Value};
use super::eval::{Hint, Machine};
use super::options::option_name;
use crate::source::ast::Receiver;
use crate::source::program;
use crate::source::program::DefId;

/// How deep a builder's own structs are opened to see what a method writes.
const MAX_STRUCT_DEPTH: usize = 3;

/// The fields that lead from a struct to a part of it.
pub type FieldPath = Vec<usize>;

/// How one option of a struct is read.
#[derive(Debug)]
pub struct Probe {
    pub setter: Option<DefId>,
    /// A method that gives back whatever the setter was passed.
    pub getter: Option<DefId>,
    /// What the setter may write, or the one field.
    pub writes: Vec<FieldPath>,
    /// What each choice stores there, if none of that depends on the state.
    pub footprints: Vec<(usize, Vec<Value>)>,
    /// Whether what the setter stores can be read, so that only the state can tell its value.
    pub is_readable: bool,
}

impl Probe {
    pub fn of_field(index: Option<usize>) -> Self {
        let writes = vec![index.into_iter().collect()];
        Self { setter: None, getter: None, writes, footprints: Vec::new(), is_readable: true }
    }
}

/// One option that is being read.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    pub domain: &'a Domain,
    pub probe: &'a Probe,
    /// The setters of the space's other parameters.
    pub siblings: &'a [DefId],
}

impl Machine<'_> {
    pub fn setter_probe(&mut self, domain: &Domain, setter: DefId, owner: DefId) -> Probe {
        let writes = self.written_by(domain, setter, owner, None);
        let blank = self.blank(&Ty::Def(owner, Default::default()), MAX_STRUCT_DEPTH);
        let takes_one = self.signature(setter).params.len() == 2 && !writes.is_empty();
        let footprints = |this: &mut Self| -> Vec<_> {
            let footprint = |(index, choice): (usize, &Choice)| {
                let Form::Value(value, _) = &choice.form else { return None };
                let after = this.apply(domain, setter, &blank, vec![value.clone()])?;
                let stored: Vec<_> = writes.iter().map(|path| this.at(&after, path)).collect();
                stored.iter().all(Value::is_known).then_some((index, stored))
            };
            domain.choices.iter().enumerate().filter(|_| takes_one).map(footprint).collect()
        };
        let exact = footprints(self).into_iter().collect::<Option<_>>().unwrap_or_default();
        self.run.skips_guesses = true;
        let is_readable = footprints(self).iter().any(Option::is_some);
        self.run.skips_guesses = false;
        let getter = takes_one.then(|| self.getter_of(domain, setter, &blank)).flatten();
        Probe { setter: Some(setter), getter, footprints: exact, is_readable, writes }
    }

    fn getter_of(&mut self, domain: &Domain, setter: DefId, blank: &Value) -> Option<DefId> {
        let own = self.program[setter].name();
        let name = option_name(own);
        let (ty, passed) = (self.type_of(blank), Value::marker(domain.accepts.ty.clone()));
        let names =
            [format!("get_{name}"), format!("get_{own}"), format!("is_{name}"), name.into()];
        let mut named: Vec<_> =
            names.iter().flat_map(|name| self.members(&ty, name, &[])).collect();
        named.retain(|found| {
            let method = &self.program[found.def];
            method.receiver() == Some(Receiver::Shared) && method.params().len() == 1
        });
        named.into_iter().map(|found| found.def).find(|&getter| {
            let after = self.apply(domain, setter, blank, vec![passed.clone()]);
            let back = after.and_then(|after| self.get(domain, getter, &after));
            back.is_some_and(|back| back.is_unknown() && back.is_marker(&passed))
        })
    }

    fn get(&mut self, domain: &Domain, getter: DefId, state: &Value) -> Option<Value> {
        self.trial(domain.context(), |this| {
            let ty = this.type_of(state);
            let instance = this.instance(getter, &ty, &[]);
            this.run_function(instance, vec![state.clone()], Hint::NONE).ok()
        })
    }

    /// The parts of its receiver that a method may change.
    pub fn written_by(
        &mut self,
        domain: &Domain,
        method: DefId,
        owner: DefId,
        args: Option<&[Value]>,
    ) -> Vec<FieldPath> {
        if let Some(known) = self.caches.writes.get(&(method, owner)).filter(|_| args.is_none()) {
            return known.clone();
        }
        let blank = self.blank(&Ty::Def(owner, Default::default()), MAX_STRUCT_DEPTH);
        let unknown = || {
            self.signature(method).params[1..]
                .iter()
                .map(|ty| Value::unknown(ty.substitute(&[])))
                .collect()
        };
        let passed = args.map_or_else(unknown, <[Value]>::to_vec);
        let mut paths = Vec::new();
        match self.apply(domain, method, &blank, passed) {
            Some(after) => differences(&blank, &after, &mut Vec::new(), &mut paths),
            None => paths.push(Vec::new()),
        }
        if args.is_none() {
            self.caches.writes.insert((method, owner), paths.clone());
        }
        paths
    }

    /// A struct in which each leaf is an unknown of its own.
    fn blank(&mut self, ty: &Ty, depth: usize) -> Value {
        let is_struct = ty.def().is_some_and(|def| !self.program[def].is_enum());
        let Some(mut value) = (is_struct && depth > 0)
            .then(|| self.unknown_fields(ty.peeled(), Value::unknown))
            .flatten()
        else {
            return Value::marker(ty.clone());
        };
        if let Data::Compound(_, fields) = &mut value.data {
            for field in fields.make_mut() {
                let ty = self.type_of(field);
                *field = self.blank(&ty, depth - 1);
            }
        }
        value
    }

    /// The state after a method; `None` if it would fail.
    fn apply(
        &mut self,
        domain: &Domain,
        method: DefId,
        state: &Value,
        args: Vec<Value>,
    ) -> Option<Value> {
        let is_borrowed = self.program[method].receiver() == Some(Receiver::Mutable);
        self.trial(domain.context(), |this| {
            let (ty, place) = (this.type_of(state), this.allocate(state.clone()));
            let receiver =
                if is_borrowed { Data::Ref(place.clone()).into() } else { state.clone() };
            let instance = this.instance(method, &ty, &[]);

            let result = this
                .run_function(
                    instance,
                    [receiver].into_iter().chain(args).collect(),
                    Hint::SUCCEEDS,
                )
                .ok()?;
            Some(match this.type_of(&result).def().filter(|&def| this.is_wrapper(def)) {
                _ if is_borrowed => this.read(&place),
                Some(_) => this.payload(&result),
                None => result,
            })
        })
    }

    /// Whether setting `value` on `from` gives what `state` holds.
    fn stores(
        &mut self,
        sought: Sought,
        from: &Value,
        value: &Value,
        state: &Value,
    ) -> Option<bool> {
        let Sought { domain, probe, .. } = sought;
        let setter = probe.setter?;
        let arity = self.signature(setter).params.len() - 1;
        let args = if arity == 1 { vec![value.clone()] } else { value.parts().to_vec() };
        let Some(after) = self.apply(domain, setter, from, args) else { return Some(false) };
        let same = probe.writes.iter().map(|path| {
            let (now, then) = (self.at(state, path), self.at(&after, path));
            now.same(&then).or_else(|| {
                (value.is_unknown() && contains(&now, value) && contains(&then, value))
                    .then_some(true)
            })
        });
        program::all(same.collect::<Vec<_>>())
    }

    pub fn at(&mut self, state: &Value, path: &[usize]) -> Value {
        path.iter().fold(state.clone(), |value, &index| self.part_of(&value, index))
    }

    pub fn read_option(&mut self, sought: Sought, state: &Value) -> Reading {
        let Sought { domain, probe, .. } = sought;
        let from_state = match probe.setter {
            None => {
                let field = self.at(state, &probe.writes[0]);
                self.classify(domain, &field)
            }
            Some(_) if probe.writes.is_empty() => Reading::Unknown,
            Some(setter) if self.signature(setter).params.len() == 1 => {
                self.read_switch(sought, state)
            }
            Some(_) => self.read_setter(sought, state),
        };
        match &from_state {
            Reading::Choice(_) => from_state,
            Reading::Outside(value) if !value.is_unknown() => from_state,
            _ => match self.read_history(sought, state) {
                Reading::Unknown => {
                    // A builder that keeps `None` for "not set" tells through its getter what that
                    // means.
                    let got = probe.getter.and_then(|getter| self.get(domain, getter, state));
                    got.filter(|got| !got.is_unknown())
                        .map_or(from_state, |got| self.classify(domain, &got))
                }
                reading => reading,
            },
        }
    }

    /// A setter without an argument is on if calling it again would change nothing.
    fn read_switch(&mut self, sought: Sought, state: &Value) -> Reading {
        let Sought { domain, probe, .. } = sought;
        let unit = Value::unit();
        let is_on = self.stores(sought, state, &unit, state);
        let once = probe.setter.and_then(|setter| self.apply(domain, setter, state, Vec::new()));
        let is_steady =
            once.is_some_and(|once| self.stores(sought, &once, &unit, &once) == Some(true));
        match is_on.filter(|_| is_steady) {
            Some(is_on) => self.classify(domain, &Some(is_on).into()),
            None => Reading::Unknown,
        }
    }

    fn read_setter(&mut self, sought: Sought, state: &Value) -> Reading {
        let Sought { domain, probe, .. } = sought;
        let written: Vec<_> = probe.writes.iter().map(|path| self.at(state, path)).collect();
        let mut alike = probe.footprints.iter().filter(|(_, stored)| {
            stored.iter().zip(&written).all(|(a, b)| a.same(b) == Some(true))
        });
        if let (Some(&(index, _)), None) = (alike.next(), alike.next()) {
            return Reading::Choice(index);
        }
        let mut held = Vec::new();
        written.into_iter().for_each(|part| collect_parts(part, MAX_STRUCT_DEPTH, &mut held));
        let stored = held.into_iter().find(|part| {
            let ty = self.type_of(part);
            let fits = ty.head().is_some() && domain.accepts.ty.head().is_some()
                || domain.accepts.ty.head().is_none()
                || part.is_unknown();
            fits && (part.origin.is_some() || !part.is_unknown())
                && self.unify(&domain.accepts.ty, &ty, &mut Default::default())
                && self.stores(sought, state, part, state) == Some(true)
        });
        let stored = stored.map(|value| self.classify(domain, &value));
        if let Some(Reading::Choice(index)) = stored {
            return Reading::Choice(index);
        }
        // A value that the state merely clamps to what it holds does not count.
        let blank = stored
            .is_some()
            .then(|| self.type_of(state))
            .map(|ty| self.blank(&ty, MAX_STRUCT_DEPTH));
        let skipped = std::mem::replace(&mut self.run.skips_guesses, blank.is_some());
        let equivalent =
            domain.choices.iter().enumerate().filter_map(|(index, choice)| match &choice.form {
                Form::Value(value, _) => {
                    (self.stores(sought, blank.as_ref().unwrap_or(state), value, state)
                        == Some(true))
                    .then_some(index)
                }
                _ => None,
            });
        let equivalent: Vec<_> = equivalent.collect();
        self.run.skips_guesses = skipped;
        match equivalent[..] {
            [] => stored.unwrap_or(Reading::Unknown),
            [only] => Reading::Choice(only),
            _ => match self.read_history(sought, state) {
                Reading::Choice(index) if equivalent.contains(&index) => Reading::Choice(index),
                _ => Reading::Unknown,
            },
        }
    }
}

fn collect_parts(value: Value, depth: usize, out: &mut Vec<Value>) {
    out.push(value.clone());
    if depth > 0 && value.as_list().is_none() {
        value.parts().iter().for_each(|part| collect_parts(part.clone(), depth - 1, out));
    }
}

/// Whether the very unknown `part` is in `whole`, alone or in a wrapper.
fn contains(whole: &Value, part: &Value) -> bool {
    whole.is_marker(part) || matches!(whole.parts(), [only] if contains(only, part))
}

fn differences(before: &Value, after: &Value, path: &mut FieldPath, out: &mut Vec<FieldPath>) {
    if before.is_unknown() || before.parts().len() != after.parts().len() || after.is_unknown() {
        out.extend((!after.is_marker(before)).then(|| path.clone()));
        return;
    }
    let start = out.len();
    for (index, (before, after)) in before.parts().iter().zip(after.parts()).enumerate() {
        path.push(index);
        differences(before, after, path, out);
        path.pop();
    }
    // A struct that is written whole is one value, which may be the very argument.
    let is_whole = out.len() - start == before.parts().len()
        && out[start..].iter().all(|part| part.len() == path.len() + 1);
    if is_whole && !path.is_empty() && out.len() > start {
        out.truncate(start);
        out.push(path.clone());
    }
}
