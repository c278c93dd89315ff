//! The JSON of every command. Keys keep their order, and long lists are written as they are found.

use covaudit_engine::audit::{
    Analysis, Audit, AuditRow, Cases, Earns, Explanation, Finding, Share, SpaceAudit, Standing,
};
use covaudit_engine::cover::{Cause, Rejection};
use covaudit_engine::space::{
    Exclusion, Idle, Interaction, ParamId, Row, RowCount, RuleId, Scalar, Value, ValueId, Verdict,
};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::phrase;

const VERSION: u32 = 1;

/// An object with these keys in this order.
macro_rules! object {
    ($($key:ident: $value:expr),* $(,)?) => {{
        #[allow(non_camel_case_types, reason = "each key also names the type of its value")]
        mod shape {
            #[derive(serde::Serialize)]
            pub struct Object<$($key),*> { $(pub $key: $key),* }
        }
        shape::Object { $($key: $value),* }
    }};
}
pub(super) use object;

/// A list that is made while it is written.
struct List<F>(F);

impl<F: Fn() -> I, I: IntoIterator<Item: Serialize>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// An object whose keys are parameters, in their order.
struct Values<'a, V>(Vec<(&'a str, V)>);

impl<V: Serialize> Serialize for Values<'_, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        self.0.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.end()
    }
}

fn values(
    space: &SpaceAudit,
    values: impl Iterator<Item = (ParamId, ValueId)>,
) -> Values<'_, &str> {
    let space = space.space();
    Values(
        values
            .map(|(param, value)| (space.param(param).name.as_str(), space.label(param, value)))
            .collect(),
    )
}

fn interaction<'a>(space: &'a SpaceAudit, interaction: &Interaction) -> Values<'a, &'a str> {
    values(space, interaction.values().iter().copied())
}

fn rows<'a>(space: &'a SpaceAudit, rows: &'a [Row]) -> impl Serialize {
    List(move || rows.iter().map(move |row| values(space, row.known())))
}

fn labels(values: &[Value]) -> Vec<&str> {
    values.iter().map(|value| value.label.as_str()).collect()
}

fn numbers(rules: &[RuleId]) -> Vec<usize> {
    rules.iter().map(|rule| rule.number()).collect()
}

/// `check` and `rows`.
pub fn check(audit: &Audit, limit: Option<usize>) -> impl Serialize {
    whole(audit, List(move || audit.spaces.iter().map(move |space| measured(audit, space, limit))))
}

fn whole(audit: &Audit, spaces: impl Serialize) -> impl Serialize {
    object! {
        version: VERSION,
        passed: audit.passed(),
        inferred: audit.inferred,
        spaces: spaces,
        findings: List(move || audit.findings.iter().map(move |found| finding(audit, found))),
    }
}

fn measured<'a>(audit: &'a Audit, space: &'a SpaceAudit, limit: Option<usize>) -> impl Serialize {
    let (limit, tally, rejections) =
        (limit.unwrap_or(usize::MAX), space.tally(), space.rejections.tally());
    let params = space.space().params().iter().map(|param| {
        object! { name: &param.name, values: labels(&param.values), invalid: labels(&param.invalid) }
    });
    let rules = space.config.rules.iter().zip(1..).map(|(rule, number): (_, usize)| {
        object! { number: number, kind: rule.kind.name(), when: &rule.when.text, reason: &rule.reason, rejected: rule.rejected }
    });
    let excluded = move |(values, why): (Interaction, Exclusion)| {
        object! { values: interaction(space, &values), rules: numbers(&why.rules), implied: why.is_implied() }
    };
    let baseline = space.ratchet.as_ref().map(|ratchet| {
        object! {
            known: ratchet.known,
            closed: ratchet.closed,
            new: ratchet.new,
            new_missing: List(move || ratchet.new_interactions.iter().take(limit).map(move |gap| interaction(space, gap))),
            new_rejections: List(move || ratchet.new_rejections.iter().take(limit).map(move |gap| rejection(space, gap))),
        }
    });
    object! {
        name: space.name(),
        package: &space.package,
        call: space.config.calls.iter().map(|call| &call.text).collect::<Vec<_>>(),
        strength: space.goal().strength().get(),
        feasible: tally.feasible,
        covered: tally.covered,
        declared: space.declared,
        missing_count: tally.missing(),
        excluded_count: space.goal().excluded_count(),
        fail_under: space.fail_under.map(|percent| percent.to_f64()),
        passed: space.passes_gate(),
        params: params.collect::<Vec<_>>(),
        rules: rules.collect::<Vec<_>>(),
        rows: List(move || space.rows.iter().map(move |each| row(audit, space, each))),
        missing: List(move || space.coverage.missing().take(limit).map(move |gap| interaction(space, &gap))),
        excluded: List(move || space.goal().excluded().take(limit).map(excluded)),
        rejections: object! {
            feasible: rejections.feasible,
            covered: rejections.covered,
            missing: List(move || space.rejections.missing().take(limit).map(move |gap| rejection(space, &gap))),
        },
        by_package: shares(space.by_package(), |package| package),
        by_kind: shares(space.by_kind(), phrase::kind),
        baseline: baseline,
    }
}

fn shares<'a, K>(shares: Vec<Share<K>>, name: impl Fn(K) -> &'a str) -> impl Serialize {
    Values(
        shares
            .into_iter()
            .map(|share| (name(share.key), object! { rows: share.rows, covered: share.covered }))
            .collect(),
    )
}

fn row<'a>(audit: &Audit, space: &'a SpaceAudit, row: &'a AuditRow) -> impl Serialize + use<'a> {
    let (call, at) = (space.call(row), space.place(row));
    let outside = space.space().param_ids().filter(|&param| row.values.get(param).is_none());
    let outside = outside.filter_map(|param| {
        Some((space.space().param(param).name.as_str(), space.spelling(row, param)?))
    });
    object! {
        values: values(space, row.values.known()),
        status: row.status.name(),
        test: call.map(|call| &call.test.name),
        file: audit.display_path(at.path()),
        line: at.line(),
        package: call.map(|call| &call.test.package),
        kind: call.map(|call| phrase::kind(call.test.kind)),
        earns: row.earns != Earns::Nothing,
        outside: Values(outside.collect()),
        breaks: if let Verdict::Breaks(rules) = &row.verdict { numbers(rules) } else { Vec::new() },
    }
}

fn rejection<'a>(space: &'a SpaceAudit, gap: &Rejection) -> impl Serialize + use<'a> {
    caused(space, gap.cause, interaction(space, &gap.values))
}

fn caused<'a>(space: &'a SpaceAudit, cause: Cause, values: Values<'a, &'a str>) -> impl Serialize {
    let (invalid, rule) = match cause {
        Cause::Invalid(param, _) => (Some(&space.space().param(param).name), None),
        Cause::Rule(rule) => (None, Some(rule.number())),
    };
    object! { values: values, invalid: invalid, rule: rule }
}

fn finding<'a>(audit: &'a Audit, finding: &'a Finding) -> impl Serialize {
    object! {
        code: finding.code.name(),
        level: finding.level.name(),
        space: finding.space.map(|index| audit.spaces[index].name()),
        file: audit.display_path(finding.at.path()),
        line: finding.at.line(),
        column: finding.at.column(),
        message: &finding.message,
        help: &finding.help,
    }
}

pub fn generate(suites: &[(&SpaceAudit, Cases)]) -> impl Serialize {
    object! { version: VERSION, spaces: List(move || suites.iter().map(|(space, cases)| suite(space, cases))) }
}

fn suite<'a>(space: &'a SpaceAudit, cases: &'a Cases) -> impl Serialize {
    object! {
        name: space.name(),
        package: &space.package,
        strength: space.goal().strength().get(),
        existing: rows(space, &cases.existing),
        cases: rows(space, &cases.suite.cases),
        lower_bound: cases.suite.bound.cases,
        lower_bound_reason: space.describe_bound(cases),
        minimal: cases.suite.is_minimal(),
        rejections: List(move || cases.rejections.iter().map(move |(cause, row)| caused(space, *cause, values(space, row.known())))),
    }
}

/// For `fromJSON` in GitHub Actions. Booleans are real ones, since there the string "false" is true.
pub fn matrix<'a>(space: &'a SpaceAudit, cases: &'a Cases) -> impl Serialize {
    let job = move |row: &Row| {
        let value = |(param, value): (ParamId, ValueId)| {
            let (param, value) =
                (space.space().param(param), space.space().param(param).value(value));
            let value = if let Some(Scalar::Bool(flag)) = value.scalar {
                flag.into()
            } else {
                serde_json::Value::from(value.label.as_str())
            };
            (param.name.as_str(), value)
        };
        Values(row.known().map(value).collect())
    };
    object! { include: List(move || cases.suite.cases.iter().map(job)) }
}

/// As `check`, with an `analysis` in each space.
pub fn report<'a>(
    audit: &'a Audit,
    analyses: &'a [Analysis],
    limit: Option<usize>,
) -> impl Serialize {
    #[derive(serde::Serialize)]
    struct Extended<A, B> {
        #[serde(flatten)]
        measured: A,
        analysis: B,
    }
    let extended = move |(space, found): (&'a SpaceAudit, &'a Analysis)| Extended {
        measured: measured(audit, space, limit),
        analysis: analysis(audit, space, found),
    };
    whole(audit, List(move || audit.spaces.iter().zip(analyses).map(extended)))
}

fn analysis<'a>(audit: &'a Audit, space: &'a SpaceAudit, analysis: &'a Analysis) -> impl Serialize {
    let sizes = analysis.sizes.iter().map(|size| {
        object! {
            strength: size.strength.get(),
            stronger: size.with_stronger,
            feasible: size.tally.feasible,
            covered: size.tally.covered,
            to_add: size.to_add,
            from_scratch: size.from_scratch,
        }
    });
    let tests = analysis.tests.iter().map(|(rows, sole)| {
        object! {
            test: space.call(rows[0]).map(|call| &call.test.name),
            file: audit.display_path(space.place(rows[0]).path()),
            line: space.place(rows[0]).line(),
            alone_count: sole.count,
            alone: sole.interactions.iter().map(|values| interaction(space, values)).collect::<Vec<_>>(),
        }
    });
    let idle = analysis
        .idle
        .iter()
        .map(|&(rule, idle)| object! { rule: rule.number(), redundant: idle == Idle::Redundant });
    let (RowCount::Exactly(valid) | RowCount::AtLeast(valid)) = analysis.valid_rows;
    // The largest integer that every JSON reader holds exactly.
    let shown = valid.min((1 << 53) - 1);
    object! {
        suite: suite(space, &analysis.cases),
        prefix_curve: &analysis.curve,
        next_strength: analysis.next.map(|(strength, tally)| object! { strength: strength.get(), feasible: tally.feasible, covered: tally.covered }),
        sizes: sizes.collect::<Vec<_>>(),
        valid_rows: object! { count: shown as u64, exact: analysis.valid_rows == RowCount::Exactly(shown) },
        idle_rules: idle.collect::<Vec<_>>(),
        tests: tests.collect::<Vec<_>>(),
    }
}

pub fn explain<'a>(
    audit: &Audit,
    space: &'a SpaceAudit,
    explained: &'a Explanation,
) -> impl Serialize + use<'a> {
    let listed =
        |rows: &[&'a AuditRow]| rows.iter().map(|each| row(audit, space, each)).collect::<Vec<_>>();
    let (status, covering, case, rules): (_, &[_], _, &[_]) = match &explained.standing {
        Standing::Covered(rows) => ("covered", rows, None, &[]),
        Standing::Missing(case) => ("missing", &[], Some(case), &[]),
        Standing::Excluded(exclusion) => ("excluded", &[], None, &exclusion.rules),
        Standing::Invalid => ("invalid", &[], None, &[]),
    };
    object! {
        version: VERSION,
        space: space.name(),
        values: interaction(space, &explained.values),
        status: status,
        rows: listed(covering),
        case: case.map(|case| values(space, case.known())),
        rules: numbers(rules),
        implied: rules.len() > 1,
        other_rows: listed(&explained.others),
    }
}
