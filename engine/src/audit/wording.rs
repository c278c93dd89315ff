//! What a space's interactions, bounds and failures are called, in every report alike.

use super::{Cases, SpaceAudit};
use crate::cover::{Cause, GenerateError, Proof, Rejection, Strength};
use crate::prose;
use crate::space::{Interaction, ParamId, ValueId};

impl SpaceAudit {
    /// What one of its interactions is called: "pair", or "interaction" if their sizes differ.
    pub fn noun(&self) -> &'static str {
        let goal = self.goal();
        if goal.is_mixed() { "interaction" } else { Self::noun_for(goal.strength()) }
    }

    pub fn noun_for(strength: Strength) -> &'static str {
        match strength.get() {
            1 => "value",
            2 => "pair",
            3 => "triple",
            _ => "interaction",
        }
    }

    /// "method = Method::Linear, T = f32".
    pub fn describe(&self, values: impl IntoIterator<Item = (ParamId, ValueId)>) -> String {
        let space = self.space();
        let values = values.into_iter().map(|(param, value)| {
            format!("{} = {}", space.param(param).name, space.label(param, value))
        });
        values.collect::<Vec<_>>().join(", ")
    }

    pub fn describe_interaction(&self, interaction: &Interaction) -> String {
        self.describe(interaction.values().iter().copied())
    }

    /// The first of the gaps that the baseline lacks, in words.
    pub fn new_gaps(&self) -> impl Iterator<Item = String> {
        self.ratchet.iter().flat_map(|ratchet| {
            let interactions =
                ratchet.new_interactions.iter().map(|gap| self.describe_interaction(gap));
            interactions
                .chain(ratchet.new_rejections.iter().map(|gap| self.describe_rejection(gap)))
        })
    }

    pub fn describe_rejection(&self, rejection: &Rejection) -> String {
        let values = self.describe_interaction(&rejection.values);
        match rejection.cause {
            Cause::Invalid(..) => values,
            Cause::Rule(rule) => format!("{values}, against rule {}", rule.number()),
        }
    }

    /// Why no fewer cases than the lower bound will do.
    pub fn describe_bound(&self, cases: &Cases) -> String {
        let (bound, noun) = (cases.suite.bound.cases, self.noun());
        match &cases.suite.bound.proof {
            Proof::Complete => "nothing is missing".to_owned(),
            Proof::Requested => "that many were asked for".to_owned(),
            Proof::Combinations(params) => {
                let names =
                    prose::code_list(params.iter().map(|&param| &self.space().param(param).name));
                let what =
                    prose::count(bound, if params.len() == 1 { "value" } else { "combination" });
                format!("the tests miss {what} of {names}, and a case has only one")
            }
            Proof::Conflicts(_) if bound == 1 => {
                let article = if noun == "interaction" { "an" } else { "a" };
                format!("{article} {noun} is missing")
            }
            Proof::Conflicts(_) => format!("no valid case holds two of {bound} missing {noun}s"),
            Proof::BinaryPairs(params) => {
                format!(
                    "the pairs of {params} parameters need that many rows (Kleitman, Spencer and Katona)"
                )
            }
            Proof::Search => "a complete search found no smaller suite".to_owned(),
        }
    }

    /// The error in words that name the space, and what to lower.
    pub fn generate_error(&self, error: &GenerateError) -> String {
        let help = match error {
            GenerateError::TooManyCases { .. }
            | GenerateError::TooManyChoices { .. }
            | GenerateError::Outgrown => "; ask for a lower strength, or use fewer values",
            _ => "",
        };
        format!("could not generate cases for `{}`: {error}{help}", self.name())
    }
}
