//! Headings, sentences and tables that are written once, and shown in a terminal or as Markdown.

use std::fmt::Display;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::style::{FAINT, STRONG, paint, visible};

#[derive(Default)]
pub struct Document(pub Vec<Block>);

pub enum Block {
    Title(String),
    Heading(String),
    /// Backticks mark code.
    Text(String),
    Table(Table),
    /// Styled lines of fixed width, already safe to print.
    Picture(String),
}

pub struct Table {
    pub header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone)]
pub struct Cell {
    pub text: String,
    pub kind: Kind,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Backticks mark code.
    Prose,
    Code,
    /// Aligned to the right.
    Number,
}

impl Cell {
    pub fn prose(text: impl Display) -> Self {
        Self { text: text.to_string(), kind: Kind::Prose, style: Style::new() }
    }

    pub fn code(text: impl Display) -> Self {
        Self { kind: Kind::Code, ..Self::prose(text) }
    }

    pub fn number(text: impl Display) -> Self {
        Self { kind: Kind::Number, ..Self::prose(text) }
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

impl Table {
    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { header: header.iter().map(Cell::prose).collect(), rows: rows.into_iter().collect() }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.first().is_some_and(|row| row[column].kind == Kind::Number)
    }

    /// Indented by two spaces. A table of one column shows no header.
    pub fn to_terminal(&self) -> String {
        /// One long value should not push every other row's cells off the screen.
        const WIDEST: usize = 72;
        let header: Vec<_> = self.header.iter().map(|cell| cell.clone().styled(FAINT)).collect();
        let lines = || (header.len() > 1).then_some(&header).into_iter().chain(&self.rows);
        let width = |cell: &Cell| visible(&cell.text).width();
        let widest =
            |column: usize| lines().map(|line| width(&line[column])).max().unwrap_or(0).min(WIDEST);
        let widths: Vec<usize> = (0..header.len()).map(widest).collect();
        let mut out = String::new();
        for line in lines() {
            for (column, cell) in line.iter().enumerate() {
                let padding = " ".repeat(widths[column].saturating_sub(width(cell)));
                let text = if cell.text.is_empty() {
                    String::new()
                } else {
                    paint(cell.style, &cell.text)
                };
                let (left, right) =
                    if self.is_numeric(column) { (&padding, &text) } else { (&text, &padding) };
                out.extend(["  ", left, right]);
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
        out
    }
}

impl Document {
    pub fn title(&mut self, text: impl Into<String>) {
        self.0.push(Block::Title(text.into()));
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.0.push(Block::Heading(text.into()));
    }

    pub fn text(&mut self, text: impl Into<String>) {
        self.0.push(Block::Text(text.into()));
    }

    /// Adds nothing if the table has no rows.
    pub fn table(&mut self, table: Table) {
        self.0.extend((!table.rows.is_empty()).then_some(Block::Table(table)));
    }

    /// A table of the first of `total` things, and a line for the rest.
    pub fn first_of(&mut self, total: u64, table: Table) {
        let more = total - table.rows.len() as u64;
        let lead = if table.rows.is_empty() { "" } else { "and " };
        self.table(table);
        if more > 0 {
            self.text(format!("{lead}{more} more; `--limit` lists them"));
        }
    }

    pub fn to_terminal(&self) -> String {
        let mut out = String::new();
        for block in &self.0 {
            let gap = if out.is_empty() { "" } else { "\n" };
            out += &match block {
                Block::Title(text) => format!("{gap}{}\n", paint(STRONG, text)),
                Block::Heading(text) => format!("{gap}{}\n", paint(STRONG.underline(), text)),
                Block::Text(text) => format!("  {}\n", visible(text)),
                Block::Table(table) => table.to_terminal(),
                Block::Picture(lines) => lines
                    .lines()
                    .map(|line| format!("  {line}").trim_end().to_owned() + "\n")
                    .collect(),
            };
        }
        out
    }
}
