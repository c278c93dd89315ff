//! Markdown in which the user's text stays text.

use covaudit_engine::prose;

/// Plain text, shortened if it is long.
pub fn text(plain: &str) -> String {
    let mut escaped = String::new();
    for character in prose::abridged(plain).chars() {
        match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '!' | '#' => {
                escaped.extend(['\\', character]);
            }
            _ if character.is_control() => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// The first row is the header. Cells are padded, for the editors that show a table as its source.
pub fn table(rows: &[Vec<String>], left_aligned: usize) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |cell: &dyn Fn(usize, usize) -> String| {
        let cells: Vec<_> =
            widths.iter().enumerate().map(|(column, &width)| cell(column, width)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let mut lines = rows.iter().map(|row| {
        line(&|column, width| match &row[column] {
            cell if column < left_aligned => format!("{cell:<width$}"),
            cell => format!("{cell:^width$}"),
        })
    });
    let rule = line(&|column, width| {
        format!(":{}{}", "-".repeat(width - 2), if column < left_aligned { '-' } else { ':' })
    });
    lines.next().into_iter().chain([rule]).chain(lines).collect()
}
