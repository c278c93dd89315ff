//! Finds the combinations that failing cases share and no passing row holds.

use std::collections::BTreeMap;

/// Combinations of up to this many values are considered.
const MAX_SIZE: usize = 3;
/// Sizes stop growing before they would need more than this many comparisons of rows.
const MAX_WORK: usize = 20_000_000;

/// Values that only failing rows hold together.
#[derive(Debug, PartialEq)]
pub struct Suspect {
    /// The parameters. Their values are those of any of the `failing` rows.
    pub params: Vec<usize>,
    /// Indices of the failing rows that hold it: two or more.
    pub failing: Vec<usize>,
}

/// The smallest suspects, those that explain most failures first. One is left out if another
/// explains all its failures and more. Where nothing passes, the options are not the cause.
pub fn suspects<V: Ord>(failing: &[Vec<V>], passing: &[Vec<V>]) -> Vec<Suspect> {
    if passing.is_empty() {
        return Vec::new();
    }
    let width = failing.first().map_or(0, Vec::len);
    let mut found: Vec<Suspect> = Vec::new();
    let mut sets: Vec<Vec<usize>> = vec![Vec::new()];
    for _ in 0..MAX_SIZE {
        if sets.len() * width * (failing.len() + passing.len()) > MAX_WORK {
            break;
        }
        sets = sets.iter().flat_map(|set| extensions(set, width)).collect();
        let smaller = found.len();
        for params in &sets {
            let mut holders: BTreeMap<Vec<&V>, Vec<usize>> = BTreeMap::new();
            for (index, row) in failing.iter().enumerate() {
                holders.entry(project(row, params)).or_default().push(index);
            }
            for row in passing {
                holders.remove(&project(row, params));
            }
            for failing in holders.into_values().filter(|rows| rows.len() > 1) {
                if !found[..smaller].iter().any(|other| explains(&other.failing, &failing)) {
                    found.push(Suspect { params: params.clone(), failing });
                }
            }
        }
    }
    found.sort_by_key(|suspect| std::cmp::Reverse(suspect.failing.len()));
    let mut kept: Vec<Suspect> = Vec::new();
    for suspect in found {
        let rows = &suspect.failing;
        if !kept
            .iter()
            .any(|other| other.failing.len() > rows.len() && explains(&other.failing, rows))
        {
            kept.push(suspect);
        }
    }
    kept
}

fn extensions(set: &[usize], width: usize) -> impl Iterator<Item = Vec<usize>> {
    (set.last().map_or(0, |last| last + 1)..width).map(move |param| [set, &[param]].concat())
}

fn project<'a, V>(row: &'a [V], params: &[usize]) -> Vec<&'a V> {
    params.iter().map(|&param| &row[param]).collect()
}

fn explains(held: &[usize], rows: &[usize]) -> bool {
    rows.iter().all(|row| held.binary_search(row).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faulty_pair_is_named_and_its_triples_are_not() {
        let failing = [vec![1, 1, 0, 0], vec![1, 1, 0, 1], vec![1, 1, 1, 0]];
        let passing = [vec![1, 0, 0, 0], vec![0, 1, 1, 1]];
        let expected = Suspect { params: vec![0, 1], failing: vec![0, 1, 2] };
        assert_eq!(suspects(&failing, &passing), [expected]);
    }

    #[test]
    fn failures_with_nothing_of_their_own_name_nothing() {
        assert_eq!(suspects(&[vec![0, 1], vec![1, 1]], &[vec![2, 1]]), []);
        assert_eq!(suspects(&[vec![0, 1], vec![1, 1]], &[]), []);
    }
}
