//! Tells options from data. An option says how to do the work, and has few values that matter;
//! data is what the work is done on.

use std::collections::BTreeSet;

use super::values::{MAX_KEPT, Used};
use crate::scan::binding::{Access, Binding};
use crate::scan::domain::Domain;
use crate::scan::eval::Machine;
use crate::scan::eval::ty::Ty;
use crate::scan::eval::value::Data;
use crate::scan::options::Candidate;
use crate::scan::pass::Draft;
use crate::scan::setters::FieldPath;
use crate::scan::target::Function;
use crate::scan::{ParamSpec, Written};
use crate::source::ast::{Receiver, VariantStyle};
use crate::source::parse;
use crate::source::program::{DefId, Head};
use crate::text::Location;

/// An enum with more variants is a vocabulary, not a choice.
const MAX_VARIANTS: usize = 16;

/// Names of operands and coordinates.
const DATA_NAMES: [&str; 40] = [
    "a", "b", "c", "i", "j", "m", "n", "v", "x", "y", "z", "lhs", "rhs", "other", "value", "val",
    "num", "input", "data", "id", "index", "idx", "pos", "position", "start", "end", "from", "to",
    "seed", "year", "month", "week", "day", "hour", "min", "sec", "secs", "lo", "mid", "hi",
];

/// A struct, and a part of it that an option sets.
type Write = (DefId, FieldPath);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A `bool`, or an enum of choices.
    Choice,
    /// A number, a character or the like, which is an option only beside a choice.
    Setting,
    Data,
}

impl Machine<'_> {
    /// The options of a function that may be worth combining.
    pub fn plausible_options(&mut self, function: Function) -> Vec<(Candidate, Role)> {
        let mut plausible = Vec::new();
        for candidate in self.options(function) {
            let role = self.role(&candidate);
            if role != Role::Data
                && let Some(writes) = self.writes_of(function, &candidate)
            {
                plausible.push(((candidate, role), writes));
            }
        }
        let sole: Vec<Write> = plausible
            .iter()
            .filter(|(_, writes)| writes.len() == 1)
            .map(|(_, writes)| writes[0].clone())
            .collect();
        let sets_others =
            |writes: &[Write]| writes.len() > 1 && writes.iter().all(|it| sole.contains(it));
        let (mut found, mut written) = (Vec::new(), Vec::new());
        for (option, writes) in plausible {
            if !sets_others(&writes) && self.is_independent(&option.0, &writes, &written) {
                written.extend(writes.into_iter().filter(|(_, path)| !path.is_empty()));
                found.push(option);
            }
        }
        // The numbers of a struct without a choice in it, such as a point's, are data.
        let argument = |candidate: &Candidate| match candidate.binding {
            Binding::Option { argument, owner, .. } => Some((argument, owner)),
            _ => None,
        };
        let chosen: Vec<_> = found
            .iter()
            .filter(|(_, role)| *role == Role::Choice)
            .filter_map(|(candidate, _)| argument(candidate))
            .collect();
        found.retain(|(candidate, _)| {
            argument(candidate).is_none_or(|within| {
                chosen.contains(&within) || self.is_named_for_options(within.1)
            })
        });
        found
    }

    pub fn is_named_for_options(&self, def: DefId) -> bool {
        let endings = [
            "Options",
            "Opts",
            "Config",
            "Configuration",
            "Settings",
            "Params",
            "Parameters",
            "Builder",
        ];
        endings.iter().any(|ending| self.program[def].name().ends_with(ending))
    }

    /// As `"auto"` parameters, those of the draft's function that has the most.
    pub fn plausible_params(&mut self, draft: &Draft, at: &Location) -> Vec<ParamSpec> {
        let mut each: Vec<_> =
            draft.functions.iter().map(|&(function, _)| self.plausible_options(function)).collect();
        let richest = (0..each.len()).rev().max_by_key(|&at| each[at].len()).unwrap_or_default();
        let options = each.swap_remove(richest);
        options.iter().map(|(option, _)| self.auto_param(option, at)).collect()
    }

    pub fn auto_param(&mut self, option: &Candidate, at: &Location) -> ParamSpec {
        let written = |text: &str| Written { text: text.into(), at: at.clone() };
        let from = (option.from != option.name).then(|| written(&option.from));
        let default = self.fallback_of(option).as_deref().map(written);
        ParamSpec { name: written(&option.name), from, default, values: None, invalid: Vec::new() }
    }

    /// Builders often keep `Option<T>` for "not set", and settle it with
    /// `self.x.unwrap_or(LITERAL)`.
    fn fallback_of(&self, option: &Candidate) -> Option<String> {
        let Binding::Option { owner, access: Access::Setter(_), .. } = &option.binding else {
            return None;
        };
        let program = self.program;
        let impls = program.impls_of(&Head::Def(*owner), self.names.view);
        let bodies = impls
            .iter()
            .flat_map(|&id| program[id].members())
            .filter_map(|&def| program[def].body());
        let literals = bodies.flat_map(|body| body.tokens.windows(6)).filter_map(|tokens| {
            let is_it =
                tokens[0].text == option.name && tokens[2].is("unwrap_or") && tokens[3].len == 3;
            is_it.then(|| parse::literal(&tokens[4]).map(|_| tokens[4].text.to_string()))?
        });
        let literals: BTreeSet<_> = literals.collect();
        literals
            .first()
            .filter(|_| literals.len() == 1 && option.accepts.ty.def().is_none())
            .cloned()
    }

    fn role(&mut self, candidate: &Candidate) -> Role {
        let ty = &candidate.accepts.ty;
        let is_argument = matches!(candidate.binding, Binding::Argument(_));
        let is_operand = DATA_NAMES.contains(&candidate.name.as_str()) || candidate.from == "self";
        match self.role_of_type(ty) {
            _ if matches!(candidate.binding, Binding::Generic(_)) && ty.is_unknown() => {
                Role::Setting
            }
            _ if is_operand && (is_argument || ty.number().is_some()) => Role::Data,
            Role::Data if ty.is(Head::TEXT) && !is_argument => Role::Setting,
            role => role,
        }
    }

    pub fn role_of_type(&mut self, ty: &Ty) -> Role {
        let Some(def) = ty.def() else {
            return match ty.is("bool") {
                true => Role::Choice,
                false if ty.number().is_some() || ty.is("char") => Role::Setting,
                false => Role::Data,
            };
        };
        if self.is_option(def) {
            return if self.is_closed(ty) { self.role_of_type(&ty.arg(0)) } else { Role::Setting };
        } else if !self.program[def].is_enum() || self.is_model(def) {
            return if self.program[def].derives("BitFlags") { Role::Setting } else { Role::Data };
        }
        let variants = self.usable_variants(def);
        let units =
            variants.iter().filter(|(_, variant)| variant.style == VariantStyle::Unit).count();
        let is_scalar = |ty: &Ty| ty.number().is_some() || ty.is("bool") || ty.is("char");
        let rich = variants
            .iter()
            .filter(|(index, _)| !self.field_types(def, *index).iter().all(is_scalar))
            .count();
        match variants.len() {
            count
                if !(2..=MAX_VARIANTS).contains(&count)
                    || rich > units
                    || self.program[def].name().ends_with("Error") =>
            {
                Role::Data
            }
            _ if units == 0 => Role::Setting,
            _ => Role::Choice,
        }
    }

    /// What setting an option changes; `None` if its method is no setter after all.
    fn writes_of(&mut self, function: Function, candidate: &Candidate) -> Option<Vec<Write>> {
        const MAX_SWITCH_TOKENS: usize = 16;
        let Binding::Option { owner, access, .. } = &candidate.binding else {
            return Some(Vec::new());
        };
        let writes = match access {
            Access::Field(name) => vec![self.field_index(*owner, 0, name).into_iter().collect()],
            Access::Setter(setter) => {
                let setter_fn = self.program[*setter].function()?;
                let body = setter_fn.body.as_ref()?;
                let is_switch = body.tokens.len() <= MAX_SWITCH_TOKENS
                    && body.tokens.mentions("true")
                    && (setter_fn.output.is_some() || self.is_named_for_options(*owner));
                let is_query = setter_fn.receiver == Some(Receiver::Mutable)
                    && setter_fn.output.is_some()
                    && self.signature(*setter).output.def() != Some(*owner);
                if setter_fn.params.len() == 1 && !is_switch
                    || is_query && !self.is_named_for_options(*owner)
                {
                    return None;
                }
                self.written_by(
                    &Domain::empty(
                        &candidate.name,
                        candidate.accepts.clone(),
                        self.program[function.def].site,
                    ),
                    *setter,
                    *owner,
                    None,
                )
            }
        };
        Some(writes.into_iter().map(|path| (*owner, path)).collect())
    }

    /// Whether a setter stores a state of its own, unlike a preset, an alias or a computation.
    fn is_independent(
        &mut self,
        candidate: &Candidate,
        writes: &[Write],
        written: &[Write],
    ) -> bool {
        const MAX_WRITES: usize = 2;
        let Binding::Option { owner, .. } = &candidate.binding else { return true };
        let is_whole = writes.iter().any(|(_, path)| path.is_empty())
            || writes.len() == self.program[*owner].variants()[0].fields.len() && writes.len() > 1;
        let is_taken = writes.iter().any(|(_, path)| {
            written.iter().any(|(of, taken)| {
                of == owner && (taken.starts_with(path) || path.starts_with(taken))
            })
        });
        // The flags of a builder may share one field, as bits or within a foreign type.
        let may_share = self.is_named_for_options(*owner)
            && candidate.accepts.ty.is("bool")
            && candidate.setter().is_some_and(|setter| self.signature(setter).params.len() == 2);
        (1..=MAX_WRITES).contains(&writes.len()) && (may_share || !is_whole && !is_taken)
    }

    /// Whether tests use a setting as an option: down to zero, mostly at one value, or at a few
    /// values again and again.
    pub(super) fn is_option_in_use(&mut self, ty: &Ty, tally: &[Used]) -> bool {
        let total: usize = tally.iter().map(|used| used.count).sum();
        let is_boundary = |used: &Used| matches!(used.value.data, Data::Int(..=0, _));
        let is_reused = tally.len() <= MAX_KEPT && tally.iter().all(|used| used.count > 1);
        let has_usual = tally
            .first()
            .is_some_and(|usual| usual.count * 5 >= total * 2 && (usual.count > 1 || total <= 2));
        self.role_of_type(ty) == Role::Choice
            || tally.len() > 1
                && (has_usual || is_reused || ty.def().is_some() || tally.iter().any(is_boundary))
    }
}
