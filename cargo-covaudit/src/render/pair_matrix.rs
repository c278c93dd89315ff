//! Draws the pairs of a space in the terminal. The marks differ in shape, so colour only helps.

use covaudit_engine::audit::SpaceAudit;
use covaudit_engine::cover::{PairMatrix, Status};
use covaudit_engine::space::{ParamId, Space};
use unicode_width::UnicodeWidthStr;

use super::style::{BAD, FAINT, GOOD, STRONG, WARN, paint, visible};

/// The widest drawing, in columns, apart from its labels.
const WIDTH: usize = 120;
const LABEL_CHARS: usize = 28;

/// Every pair of values if they fit, or else every pair of parameters. `None` for one parameter.
pub fn draw(space: &SpaceAudit) -> Option<String> {
    let params = space.space().params();
    if params.len() > WIDTH {
        return Some("too many parameters to draw here: `--format html` shows them\n".to_owned());
    }
    let pairs = space.coverage.pair_matrix().ok()?;
    let by_value: usize =
        params[..params.len() - 1].iter().map(|param| 3 * param.values.len() + 1).sum();
    let fits = by_value <= WIDTH && params.iter().all(|param| param.values.len() < 50);
    Some(if fits { of_values(space.space(), &pairs) } else { of_params(space.space(), &pairs) })
}

/// A triangle. Each value has a numbered line, and the columns are those of the lines above it.
fn of_values(space: &Space, pairs: &PairMatrix) -> String {
    let name_width = widest(space.params().iter().map(|param| &param.name));
    let value_width =
        widest(space.params().iter().flat_map(|param| &param.values).map(|value| &value.label));
    let (mut out, mut footer, mut number) =
        (String::new(), " ".repeat(name_width + value_width + 5), 0);
    for param in space.param_ids() {
        let is_column = param.0 + 1 < space.params().len();
        footer.push(' ');
        for value in space.param(param).value_ids() {
            number += 1;
            let name = if value.0 == 0 { &space.param(param).name } else { "" };
            let own = paint(FAINT, &format!("{number:3}"));
            out += &format!(
                "{} {own} {}",
                paint(STRONG, &fitted(name, name_width)),
                fitted(space.label(param, value), value_width)
            );
            for other in space.param_ids().take(param.0) {
                out.push(' ');
                for other_value in space.param(other).value_ids() {
                    out +=
                        &format!("  {}", mark(pairs.status((param, value), (other, other_value))));
                }
            }
            out.push('\n');
            footer.extend(is_column.then_some(own));
        }
    }
    let [covered, missing, excluded] =
        [Status::Covered, Status::Missing, Status::Excluded].map(mark);
    format!("{out}{footer}\n{covered} covered   {missing} missing   {excluded} excluded\n")
}

fn mark(status: Status) -> String {
    match status {
        Status::Covered => paint(GOOD, "#"),
        Status::Missing => paint(BAD, "."),
        Status::Excluded => paint(FAINT, "x"),
    }
}

/// A triangle with one character for two parameters. Column numbers read downwards.
fn of_params(space: &Space, pairs: &PairMatrix) -> String {
    let (count, name_width) =
        (space.params().len(), widest(space.params().iter().map(|param| &param.name)));
    let gap = if 2 * count <= WIDTH { " " } else { "" };
    let mut out = String::new();
    for param in space.param_ids() {
        out += &format!(
            "{} {} ",
            paint(STRONG, &fitted(&space.param(param).name, name_width)),
            paint(FAINT, &format!("{:3}", param.0 + 1))
        );
        for tally in (0..param.0).map(|other| pairs.tally(param, ParamId(other))) {
            out += gap;
            out += &match tally.covered {
                _ if tally.is_complete() => mark(Status::Covered),
                0 => mark(Status::Missing),
                covered => paint(WARN, &(10 * covered / tally.feasible).to_string()),
            };
        }
        out.push('\n');
    }
    for place in [100, 10, 1].into_iter().filter(|&place| place < count) {
        let digit = |number: usize| {
            if number < place { format!("{gap} ") } else { format!("{gap}{}", number / place % 10) }
        };
        out += &format!(
            "{}{}\n",
            " ".repeat(name_width + 5),
            paint(FAINT, &(1..count).map(digit).collect::<String>())
        );
    }
    let (all, none) = (mark(Status::Covered), mark(Status::Missing));
    format!(
        "{out}of the pairs of two parameters: {all} all covered   {} tenths covered   {none} none\n",
        paint(WARN, "0-9")
    )
}

fn shortened(text: &str) -> String {
    let text: Vec<char> = visible(text).chars().collect();
    // The end of a path is what tells variants apart.
    match text.len().checked_sub(LABEL_CHARS) {
        Some(over @ 1..) => "..".chars().chain(text[over + 2..].iter().copied()).collect(),
        _ => text.into_iter().collect(),
    }
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> usize {
    texts.map(|text| shortened(text).width()).max().unwrap_or(0)
}

fn fitted(text: &str, width: usize) -> String {
    let text = shortened(text);
    format!("{text}{}", " ".repeat(width - text.width()))
}
