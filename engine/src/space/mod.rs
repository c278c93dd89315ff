//! Parameters, values and rules, and which combinations of them can exist.
//!
//! Knows no Rust syntax and no files. Invariant: a [`Space`] has at least one valid row, and every
//! rule can be evaluated on every valid row.

mod builder;
mod compile;
mod diagram;
mod enumerate;
mod error;
mod evaluate;
mod explain;
mod extensions;
mod formula;
mod idle;
mod pack;
mod param;
mod repair;
mod row;
mod rule;
mod sat;
mod solver;

use std::sync::Arc;

pub(crate) use diagram::Diagram;
pub use enumerate::RowCount;
pub use error::{Fault, SpaceError};
pub use explain::Exclusion;
pub(crate) use extensions::Extensions;
pub(crate) use formula::TooHard;
pub use idle::Idle;
pub use param::{Param, ParamId, Scalar, Value, ValueId};
pub(crate) use repair::Repair;
pub(crate) use row::{Cell, UNKNOWN};
pub use row::{Interaction, Row, Verdict};
pub use rule::{Arithmetic, Comparison, Expr, Rule, RuleId, RuleKind, Unary};
pub(crate) use solver::Solver;

use compile::OnFault;
use diagram::Outcome;

/// The most parameters in a space.
pub const MAX_PARAMS: usize = 2_000;
/// The most values of one parameter, invalid ones included.
pub const MAX_VALUES: usize = 1_000;

/// Parameters and the rules between them. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Space(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    params: Vec<Param>,
    rules: Vec<Rule>,
    sizes: Vec<usize>,
    /// A row is valid when all of these hold. In the order of their rules.
    diagrams: Vec<Diagram>,
    /// For each parameter, the diagrams that read it.
    readers: Vec<Vec<usize>>,
    components: Vec<Component>,
    component_of: Vec<Option<usize>>,
    /// One valid row.
    witness: Vec<Cell>,
}

/// Parameters that rules tie together. Components are solved apart.
#[derive(Debug)]
pub(crate) struct Component {
    pub params: Vec<usize>,
    pub diagrams: Vec<usize>,
}

impl Space {
    /// Checks and compiles a space. A [`RuleId`] is an index into `rules`.
    ///
    /// # Panics
    /// If a rule holds an id that `params` does not have.
    pub fn new(params: Vec<Param>, rules: Vec<Rule>) -> Result<Space, SpaceError> {
        Space::build(params, rules, OnFault::Report)
    }

    /// A space where a row that a rule cannot evaluate is not valid.
    pub(crate) fn derived(params: Vec<Param>, rules: Vec<Rule>) -> Result<Space, SpaceError> {
        Space::build(params, rules, OnFault::Break)
    }

    fn build(params: Vec<Param>, rules: Vec<Rule>, on_fault: OnFault) -> Result<Space, SpaceError> {
        param::check(&params)?;
        let sizes: Vec<usize> = params.iter().map(|param| param.values.len()).collect();
        let compiled = compile::compile(&params, &rules, on_fault)?;
        let diagrams = compiled.diagrams;
        let mut readers = vec![Vec::new(); params.len()];
        for (index, diagram) in diagrams.iter().enumerate() {
            if diagram.params.is_empty() {
                return Err(SpaceError::NoValidRow { rules: vec![diagram.rule] });
            }
            diagram.params.iter().for_each(|&param| readers[param].push(index));
        }
        let (components, component_of) = connect(&diagrams, &readers);
        let witness = vec![0; params.len()];
        let mut space =
            Compiled { params, rules, sizes, diagrams, readers, components, component_of, witness };
        space.witness = explain::first_valid_row(&space)?;
        explain::check_faults(&space, &compiled.faults)?;
        Ok(Space(Arc::new(space)))
    }

    pub fn params(&self) -> &[Param] {
        &self.0.params
    }

    pub fn param(&self, id: ParamId) -> &Param {
        &self.0.params[id.0]
    }

    pub fn param_ids(&self) -> impl ExactSizeIterator<Item = ParamId> + use<> {
        (0..self.0.params.len()).map(ParamId)
    }

    pub fn find_param(&self, name: &str) -> Option<ParamId> {
        self.0.params.iter().position(|param| param.name == name).map(ParamId)
    }

    pub fn label(&self, param: ParamId, value: ValueId) -> &str {
        &self.param(param).value(value).label
    }

    pub fn rules(&self) -> &[Rule] {
        &self.0.rules
    }

    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.0.rules[id.0]
    }

    /// Says whether a row obeys the rules, and so whether it earns coverage.
    ///
    /// # Panics
    /// If the row is not as wide as the space.
    pub fn judge(&self, row: &Row) -> Verdict {
        assert_eq!(row.width(), self.0.params.len(), "a row has one cell for each parameter");
        let invalid: Vec<ParamId> = row
            .known()
            .filter(|&(param, value)| self.param(param).is_invalid(value))
            .map(|(param, _)| param)
            .collect();
        if !invalid.is_empty() {
            return Verdict::Invalid(invalid);
        }
        let (mut broken, mut doubtful) = (Vec::new(), Vec::new());
        for diagram in
            self.0.diagrams.iter().filter(|diagram| diagram.can(Outcome::Breaks, row.cells()))
        {
            if diagram.can(Outcome::Holds, row.cells()) {
                doubtful.push(diagram.rule);
            } else {
                broken.push(diagram.rule);
            }
        }
        broken.dedup();
        doubtful.dedup();
        if !broken.is_empty() {
            Verdict::Breaks(broken)
        } else if !doubtful.is_empty() && !row.is_vouched_for() {
            Verdict::MayBreak(doubtful)
        } else {
            Verdict::Valid
        }
    }

    /// A valid complete row that has the known values of `row`, or the rules that leave none.
    /// Where the rules allow, an unknown value is taken from `like`, or else is its parameter's first.
    ///
    /// # Panics
    /// If `row` holds an invalid value.
    pub fn complete(&self, row: &Row, like: Option<&Row>) -> Result<Row, Exclusion> {
        let mut solver = Solver::new(self);
        let liked = |param: usize| {
            like.map(|like| like.cells()[param])
                .filter(|&cell| usize::from(cell) < self.0.sizes[param])
        };
        let mut cells: Vec<Cell> =
            (0..row.width()).map(|param| liked(param).unwrap_or(0)).collect();
        if solver.complete(row.cells(), &mut cells) {
            Ok(Row::from_cells(cells))
        } else {
            Err(solver.explain(row.cells()))
        }
    }

    /// Why no valid row holds these values; `None` if one does.
    pub fn exclusion(&self, interaction: &Interaction) -> Option<Exclusion> {
        self.complete(&interaction.to_row(self.0.params.len()), None).err()
    }

    pub(crate) fn sizes(&self) -> &[usize] {
        &self.0.sizes
    }

    pub(crate) fn witness(&self) -> &[Cell] {
        &self.0.witness
    }

    pub(crate) fn component_of(&self, param: usize) -> Option<usize> {
        self.0.component_of[param]
    }

    pub(crate) fn components(&self) -> &[Component] {
        &self.0.components
    }

    /// The first diagram that reads `param` and that the complete row breaks.
    #[inline]
    pub(crate) fn broken_at(&self, param: usize, cells: &[Cell]) -> Option<&Diagram> {
        self.0.readers[param]
            .iter()
            .map(|&index| &self.0.diagrams[index])
            .find(|diagram| !diagram.holds(cells))
    }
}

fn connect(diagrams: &[Diagram], readers: &[Vec<usize>]) -> (Vec<Component>, Vec<Option<usize>>) {
    let mut components = Vec::new();
    let mut component_of = vec![None; readers.len()];
    let mut seen = vec![false; diagrams.len()];
    for start in 0..readers.len() {
        if readers[start].is_empty() || component_of[start].is_some() {
            continue;
        }
        let id = Some(components.len());
        let mut component = Component { params: Vec::new(), diagrams: Vec::new() };
        let mut stack = vec![start];
        while let Some(param) = stack.pop() {
            if std::mem::replace(&mut component_of[param], id).is_some() {
                continue;
            }
            component.params.push(param);
            for &index in &readers[param] {
                if !std::mem::replace(&mut seen[index], true) {
                    component.diagrams.push(index);
                    stack.extend(&diagrams[index].params);
                }
            }
        }
        component.params.sort_unstable();
        component.diagrams.sort_unstable();
        components.push(component);
    }
    (components, component_of)
}
