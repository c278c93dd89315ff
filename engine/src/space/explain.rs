//! Names the rules behind an impossibility.

use rustc_hash::FxHashSet;

use super::diagram::{Diagram, Outcome};
use super::formula::TooHard;
use super::sat::{Rules, Sat};
use super::{Cell, Compiled, Fault, ParamId, RuleId, SpaceError, UNKNOWN, ValueId};

/// Why no valid row holds some values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclusion {
    /// Ascending. Together they exclude the values, and none of them can be spared.
    pub rules: Vec<RuleId>,
}

impl Exclusion {
    /// Whether it takes several rules together; otherwise one forbids the values directly.
    pub fn is_implied(&self) -> bool {
        self.rules.len() > 1
    }
}

impl Compiled {
    pub(super) fn clauses_of(&self, rule: RuleId) -> &[Diagram] {
        let from = &self.diagrams[self.diagrams.partition_point(|diagram| diagram.rule < rule)..];
        &from[..from.partition_point(|diagram| diagram.rule == rule)]
    }

    fn diagrams_of(&self, component: usize) -> impl Iterator<Item = &Diagram> {
        self.components[component].diagrams.iter().map(|&index| &self.diagrams[index])
    }

    /// Ascending.
    pub(super) fn components_of(&self, params: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut components: Vec<usize> =
            params.filter_map(|param| self.component_of[param]).collect();
        components.sort_unstable();
        components.dedup();
        components
    }

    pub(super) fn rules_of(&self, component: usize) -> Vec<RuleId> {
        let mut rules: Vec<RuleId> =
            self.diagrams_of(component).map(|diagram| diagram.rule).collect();
        rules.dedup();
        rules
    }

    pub(super) fn sat(&self, component: usize, rules: Rules) -> Sat {
        Sat::new(
            &self.sizes,
            &self.components[component].params,
            self.diagrams_of(component),
            rules,
        )
    }

    /// A row on which `extra` holds, as does every rule but `except`.
    pub(super) fn row_with(
        &self,
        extra: &Diagram,
        except: Option<RuleId>,
    ) -> Result<Option<Vec<Cell>>, TooHard> {
        let touched = self.components_of(extra.params.iter().copied());
        let mut params = extra.params.clone();
        params.extend(touched.iter().flat_map(|&component| &self.components[component].params));
        params.sort_unstable();
        params.dedup();
        let others = touched.iter().flat_map(|&component| self.diagrams_of(component));
        let diagrams = others.filter(|diagram| Some(diagram.rule) != except).chain([extra]);
        let mut sat = Sat::new(&self.sizes, &params, diagrams, Rules::Fixed);
        let mut row = vec![UNKNOWN; self.sizes.len()];
        Ok(sat.solve(&row)?.then(|| {
            sat.read(&mut row);
            row
        }))
    }
}

pub(super) fn first_valid_row(space: &Compiled) -> Result<Vec<Cell>, SpaceError> {
    let (mut row, unknown) = (vec![0; space.sizes.len()], vec![UNKNOWN; space.sizes.len()]);
    for component in 0..space.components.len() {
        if space.diagrams_of(component).all(|diagram| diagram.holds(&row)) {
            continue;
        }
        let mut sat = space.sat(component, Rules::Fixed);
        if !sat
            .solve(&unknown)
            .map_err(|TooHard| SpaceError::TooHard { rules: space.rules_of(component) })?
        {
            let rules = minimal_rules(
                space,
                component,
                &mut space.sat(component, Rules::Switched),
                &unknown,
            );
            return Err(SpaceError::NoValidRow { rules: rules.unwrap_or_default() });
        }
        sat.read(&mut row);
    }
    Ok(row)
}

/// Fails if an otherwise valid row meets one of these faults.
pub(super) fn check_faults(
    space: &Compiled,
    faults: &[(Fault, Diagram)],
) -> Result<(), SpaceError> {
    for (fault, diagram) in faults {
        let rule = diagram.rule;
        if let Some(row) = space
            .row_with(diagram, None)
            .map_err(|TooHard| SpaceError::TooHard { rules: vec![rule] })?
        {
            let at = diagram
                .params
                .iter()
                .map(|&param| (ParamId(param), ValueId(row[param].into())))
                .collect();
            return Err(SpaceError::Fault { rule, fault: *fault, at });
        }
    }
    Ok(())
}

/// The first rule with a clause that the known `cells` break on their own.
pub(super) fn directly(space: &Compiled, cells: &[Cell]) -> Option<RuleId> {
    let readers = (0..cells.len())
        .filter(|&param| cells[param] != UNKNOWN)
        .flat_map(|param| &space.readers[param]);
    let diagrams = readers.map(|&index| &space.diagrams[index]);
    diagrams.filter(|diagram| !diagram.can(Outcome::Holds, cells)).map(|diagram| diagram.rule).min()
}

/// Rules of one component that exclude the known `cells`; `None` if all of them together do not.
/// The set is minimal unless the solver's budget runs out.
pub(super) fn minimal_rules(
    space: &Compiled,
    component: usize,
    sat: &mut Sat,
    cells: &[Cell],
) -> Option<Vec<RuleId>> {
    sat.refill();
    let mut rules = space.rules_of(component);
    if sat.solve_under(cells, &mut rules).unwrap_or(false) {
        return None;
    }
    // A rule of several clauses may suffice alone, although the proof took another way.
    let owners: Vec<RuleId> = space.diagrams_of(component).map(|diagram| diagram.rule).collect();
    for same in owners.chunk_by(RuleId::eq).filter(|same| same.len() > 1) {
        if !sat.solve_under(cells, &mut vec![same[0]]).unwrap_or(true) {
            return Some(vec![same[0]]);
        }
    }
    let (mut needed, mut row) = (FxHashSet::default(), vec![0; cells.len()]);
    while let Some(rule) = rules.iter().copied().find(|rule| !needed.contains(rule)) {
        let mut fewer: Vec<RuleId> = rules.iter().copied().filter(|&other| other != rule).collect();
        match sat.solve_under(cells, &mut fewer) {
            Ok(true) => {
                sat.read(&mut row);
                Rotation { space, cells, rules: &rules, needed: &mut needed }.spread(rule, &row);
            }
            Ok(false) => rules = fewer,
            Err(TooHard) => break,
        }
    }
    Some(rules)
}

/// Model rotation. A row that breaks just one of the rules shows that this one is needed, and so
/// may its neighbours for others. Along a chain that saves every further call to the solver.
struct Rotation<'a> {
    space: &'a Compiled,
    /// Known cells stay as they are.
    cells: &'a [Cell],
    rules: &'a [RuleId],
    needed: &'a mut FxHashSet<RuleId>,
}

impl Rotation<'_> {
    /// `row` breaks `rule` and no other.
    fn spread(&mut self, rule: RuleId, row: &[Cell]) {
        let mut next = vec![(rule, row.to_vec())];
        self.needed.insert(rule);
        while let Some((rule, mut row)) = next.pop() {
            let own = self.space.clauses_of(rule);
            let Some(clause) = own.iter().find(|diagram| !diagram.holds(&row)) else { continue };
            for &param in clause.params.iter().filter(|&&param| self.cells[param] == UNKNOWN) {
                let old = row[param];
                for value in 0..self.space.sizes[param] as Cell {
                    row[param] = value;
                    let is_mended =
                        clause.holds(&row) && own.iter().all(|diagram| diagram.holds(&row));
                    if let Some(other) =
                        is_mended.then(|| self.only_broken_at(param, &row)).flatten()
                        && self.needed.insert(other)
                    {
                        next.push((other, row.clone()));
                    }
                }
                row[param] = old;
            }
        }
    }

    fn only_broken_at(&self, param: usize, row: &[Cell]) -> Option<RuleId> {
        let readers = self.space.readers[param].iter().map(|&index| &self.space.diagrams[index]);
        let mut broken = readers.filter(|diagram| {
            !diagram.holds(row) && self.rules.binary_search(&diagram.rule).is_ok()
        });
        let rule = broken.next()?.rule;
        broken.all(|diagram| diagram.rule == rule).then_some(rule)
    }
}
