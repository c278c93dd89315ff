//! Keeps a loop from piling thousands of findings on one place.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::audit::Finding;

const AT_ONE_PLACE: usize = 3;

/// The first few findings of each kind at each place. The last of them counts the rest.
pub fn without_repeats(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept = Vec::new();
    // For each kind and place, how many there are and the index of the last that was kept.
    let mut piles: FxHashMap<_, (usize, usize)> = FxHashMap::default();
    for finding in findings {
        let key = (finding.code.name(), Arc::as_ptr(&finding.at.file), finding.at.range.clone());
        let (count, last) = piles.entry(key).or_default();
        *count += 1;
        if *count <= AT_ONE_PLACE {
            *last = kept.len();
            kept.push(finding);
        }
    }
    for (count, last) in piles.into_values().filter(|&(count, _)| count > AT_ONE_PLACE) {
        kept[last].message += &format!(" (and {} more like it here)", count - AT_ONE_PLACE);
    }
    kept
}
