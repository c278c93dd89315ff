//! Adds a `forbid` rule for one interaction.
//!
//! Invariant: an edit is returned only if the config, read again, excludes that interaction.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::last_good::spaces_in;
use super::spelling::{name_in_rule, toml_string, value_in_rule};
use super::{Refusal, insert, line_end, list};
use crate::audit::SpaceAudit;
use crate::config;
use crate::fix::apply;
use crate::space::Interaction;
use crate::text::{Edit, Location, SourceText};

pub fn forbid(space: &SpaceAudit, interaction: &Interaction) -> Result<Vec<Edit>, Refusal> {
    let params = space.space().params();
    let tests = interaction.values().iter().map(|&(param, value)| {
        let param = &params[param.0];
        format!("{} == {}", name_in_rule(param), value_in_rule(params, param, value))
    });
    let rule = toml_string(&tests.collect::<Vec<_>>().join(" && "));
    for edits in candidates(space, &rule).unwrap_or_default() {
        let changed = SourceText::new(space.config.name.at.path(), apply(&edits).remove(0).after);
        let mut spaces = spaces_in(&changed).unwrap_or_default().into_iter();
        let Some((_, Ok(config))) = spaces.find(|(name, _)| name.text == space.name()) else {
            continue;
        };
        let scanned = space.scan.as_ref().map(|scan| scan.params.as_slice());
        let model = config.model(scanned, None).map_err(|error| Refusal(error.message))?;
        if model.space.exclusion(interaction).is_some() {
            return Ok(edits);
        }
    }
    Err(Refusal(format!("there is no safe place for the rule; add {rule} to `forbid` by hand")))
}

/// TOML has several ways to write a table, and each takes a new key differently.
fn candidates(space: &SpaceAudit, rule: &str) -> Option<Vec<Vec<Edit>>> {
    let name = &space.config.name.at;
    let text = name.file.text();
    let document = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let leads: &[&[&str]] = if name.path().ends_with(config::FILE_NAME) {
        &[&["space"]]
    } else {
        &[
            &["package", "metadata", "covaudit", "space"],
            &["workspace", "metadata", "covaudit", "space"],
        ]
    };
    let (lead, table) = leads.iter().find_map(|lead| {
        let mut keys = lead.iter().copied().chain([space.name()]);
        Some((
            lead,
            keys.try_fold(&document, |table, key| Some(table.get(key)?.get_ref()))?.as_table()?,
        ))
    })?;
    let path = format!("{}.{}", lead.join("."), name.text());
    if let Some(rules) = table.get("forbid") {
        let in_list = list::append(&Location::new(&name.file, rules.span()), rule);
        let as_table = insert(name, text.len(), &format!("\n[[{path}.forbid]]\nwhen = {rule}\n"));
        return Some(vec![in_list, vec![as_table]]);
    }
    let entry = format!("forbid = [{rule}]");
    let beside = |(key, value): (Range<usize>, Range<usize>)| {
        // Under dotted keys, the new one needs the same lead as its neighbour.
        let lead = text[name.file.line_start(key.start)..key.start].trim_start_matches('\u{feff}');
        [
            insert(name, line_end(text, value.end), &format!("\n{lead}{entry}")),
            insert(name, value.end, &format!(", {entry}")),
        ]
    };
    let neighbour = table.get_key_value("call").or_else(|| table.get_key_value("params"));
    let neighbour = neighbour.map(|(key, value)| (key.span(), value.span()));
    let under_header = insert(name, line_end(text, name.range.end), &format!("\n{entry}"));
    let line_start = name.file.line_start(name.range.start);
    let line_start = line_start + text[line_start..].find('[').unwrap_or(0);
    let new_table = insert(name, line_start, &format!("[{path}]\n{entry}\n\n"));
    let edits = neighbour.into_iter().flat_map(beside).chain([under_header, new_table]);
    Some(edits.map(|edit| vec![edit]).collect())
}
