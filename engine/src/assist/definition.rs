//! Where a name in a config is defined.

use super::completion::{compared, word_at};
use super::cursor::{Cursor, Slot};
use super::spelling::{name_in_rule, short_label};
use crate::audit::SpaceAudit;
use crate::space::{Param, ParamId, ValueId};
use crate::text::{Location, SourceText};

/// A use of a parameter or value leads to its entry in `params`, and that entry leads to the code.
pub fn definition(file: &SourceText, offset: usize, spaces: &[&SpaceAudit]) -> Vec<Location> {
    find(file, offset, spaces).unwrap_or_default()
}

fn find(file: &SourceText, offset: usize, spaces: &[&SpaceAudit]) -> Option<Vec<Location>> {
    let cursor = Cursor::at(file, offset)?;
    let (mut keys, written) = (cursor.keys(), &file.text()[cursor.content()]);
    if cursor.slot == Slot::Key {
        keys.push(written);
    }
    let ["space", name, within @ ..] = keys.as_slice() else { return None };
    let space = spaces.iter().find(|space| space.name() == *name)?;
    let targets = space.scan.as_ref().map_or(&[][..], |scan| &scan.targets);
    let named = |name: &str| space.space().find_param(name);
    let place = match (within, cursor.slot) {
        ([], Slot::Key) => return Some(targets.to_vec()),
        (["call"], Slot::Value) => {
            let name = written.rsplit("::").next()?;
            let own: Vec<_> = targets.iter().filter(|at| at.text() == name).cloned().collect();
            return Some(if own.is_empty() { targets.to_vec() } else { own });
        }
        (["params", name], Slot::Key) | (["params", name, "from"], Slot::Value) => {
            param_in_code(space, named(name)?)?
        }
        (["params", name] | ["params", name, "values" | "invalid" | "default"], Slot::Value) => {
            let param = named(name)?;
            let value = value_named(space.space().param(param), written);
            value
                .and_then(|value| value_in_code(space, param, value))
                .or_else(|| param_in_code(space, param))?
        }
        (["rows" | "must-include", name], Slot::Key) => param_entry(space, named(name)?)?,
        (["stronger", "params"], Slot::Value) => param_entry(space, named(written)?)?,
        (["rows" | "must-include", name], Slot::Value) => {
            let param = named(name)?;
            value_entry(space, param, value_named(space.space().param(param), written)?)?
        }
        (["forbid" | "require" | "template"] | ["forbid" | "require", "when"], Slot::Value) => {
            let word = word_at(file.text(), cursor.quoted.clone()?, offset)?;
            in_rule(space, &file.text()[cursor.content().start..word.start], &file.text()[word])?
        }
        _ => return None,
    };
    Some(vec![place])
}

fn in_rule(space: &SpaceAudit, before: &str, word: &str) -> Option<Location> {
    let params = space.space().params();
    let as_value_of = |param: &Param| {
        value_entry(space, space.space().find_param(&param.name)?, value_named(param, word)?)
    };
    let as_param = || {
        let index =
            params.iter().position(|param| name_in_rule(param).trim_start_matches("r#") == word);
        param_entry(space, ParamId(index?))
    };
    (compared(params, before).and_then(as_value_of))
        .or_else(as_param)
        .or_else(|| params.iter().find_map(as_value_of))
}

fn value_named(param: &Param, text: &str) -> Option<ValueId> {
    param.find(text).or_else(|| param.value_ids().find(|&id| short_label(param, id) == text))
}

fn param_entry(space: &SpaceAudit, param: ParamId) -> Option<Location> {
    match &space.config.params {
        Some(params) => Some(params[param.0].spec.name.at.clone()),
        None => param_in_code(space, param),
    }
}

fn value_entry(space: &SpaceAudit, param: ParamId, value: ValueId) -> Option<Location> {
    let spec = space.config.params.as_ref().map(|params| &params[param.0].spec);
    match spec.and_then(|spec| spec.values.as_ref()?.iter().chain(&spec.invalid).nth(value.0)) {
        Some(entry) => Some(entry.label.at.clone()),
        None => value_in_code(space, param, value).or_else(|| param_entry(space, param)),
    }
}

fn param_in_code(space: &SpaceAudit, param: ParamId) -> Option<Location> {
    let scan = space.scan.as_ref()?;
    scan.params[param.0].defined_at.as_ref().or(scan.targets.first()).cloned()
}

fn value_in_code(space: &SpaceAudit, param: ParamId, value: ValueId) -> Option<Location> {
    let param = &space.scan.as_ref()?.params[param.0];
    param.values.iter().chain(&param.invalid).nth(value.0)?.defined_at.clone()
}
