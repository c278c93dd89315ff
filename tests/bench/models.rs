//! Seeded models for the generator, in the input formats of covaudit, PICT and coverwise.

use fastrand::Rng;
use serde_json::{Value, json};

/// Parameter `p0` has the values `v0`, `v1` and so on.
pub struct Model {
    sizes: Vec<usize>,
    /// Each rule forbids one combination of (parameter, value) pairs.
    rules: Vec<Vec<(usize, usize)>>,
    /// Tests that exist already.
    rows: Vec<Vec<usize>>,
}

impl Model {
    /// `shape` pairs a number of values with how many parameters have that many.
    pub fn new(shape: &[(usize, usize)], rules: usize, rows: usize) -> Model {
        let mut rng = Rng::with_seed(7);
        let sizes = Vec::from_iter(shape.iter().flat_map(|&(size, count)| vec![size; count]));
        // No rule names a first value, so that valid rows exist and any row can be repaired.
        let rules = Vec::from_iter((0..rules).map(|rule| {
            let params = rng.choose_multiple(0..sizes.len(), if rule % 4 == 3 { 3 } else { 2 });
            Vec::from_iter(params.into_iter().map(|param| (param, rng.usize(1..sizes[param]))))
        }));
        let rows = Vec::from_iter((0..rows).map(|_| {
            let mut row = Vec::from_iter(sizes.iter().map(|&size| rng.usize(..size)));
            for rule in &rules {
                if rule.iter().all(|&(param, value)| row[param] == value) {
                    row[rule[rng.usize(..rule.len())].0] = 0;
                }
            }
            row
        }));
        Model { sizes, rules, rows }
    }

    pub fn covaudit(&self) -> String {
        let params = self.params().map(|(name, values)| format!("{name} = {values:?}\n"));
        let rules = self.rules(" && ", |param, value| format!("p{param} == \"v{value}\""));
        let rows = self.rows.iter().map(|row| {
            let cells =
                row.iter().enumerate().map(|(param, value)| format!("p{param} = 'v{value}'"));
            format!("{{ {} }},\n", Vec::from_iter(cells).join(", "))
        });
        let (rows, params) = (String::from_iter(rows), String::from_iter(params));
        format!(
            "[space.model]\nforbid = {rules:?}\nrows = [{rows}]\n[space.model.params]\n{params}"
        )
    }

    pub fn pict(&self) -> String {
        let params = self.params().map(|(name, values)| format!("{name}: {}\n", values.join(", ")));
        let rules = self.rules(" OR ", |param, value| format!("[p{param}] <> \"v{value}\""));
        params.chain(rules.into_iter().map(|rule| format!("\n{rule};"))).collect()
    }

    /// The existing rows, as PICT's seed file.
    pub fn pict_rows(&self) -> String {
        let names = Vec::from_iter(self.params().map(|(name, _)| name));
        let rows =
            self.rows.iter().map(|row| row.iter().map(|value| format!("v{value}")).collect());
        std::iter::once(names).chain(rows).map(|cells| cells.join("\t") + "\n").collect()
    }

    pub fn coverwise(&self) -> Value {
        let params = self.params().map(|(name, values)| json!({ "name": name, "values": values }));
        let rules = self.rules(" OR ", |param, value| format!("p{param} != v{value}"));
        json!({ "parameters": Value::from_iter(params), "constraints": rules })
    }

    pub fn coverwise_rows(&self) -> Value {
        let cell = |(param, value)| (format!("p{param}"), format!("v{value}"));
        self.rows.iter().map(|row| Value::from_iter(row.iter().enumerate().map(cell))).collect()
    }

    fn params(&self) -> impl Iterator<Item = (String, Vec<String>)> {
        let values = |size| (0..size).map(|value| format!("v{value}")).collect();
        self.sizes.iter().enumerate().map(move |(param, &size)| (format!("p{param}"), values(size)))
    }

    fn rules(&self, joint: &str, term: impl Fn(usize, usize) -> String) -> Vec<String> {
        let terms = |rule: &Vec<_>| Vec::from_iter(rule.iter().map(|&(p, value)| term(p, value)));
        self.rules.iter().map(|rule| terms(rule).join(joint)).collect()
    }
}
