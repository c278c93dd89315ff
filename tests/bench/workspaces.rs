//! Writes seeded workspaces of any size, whose code compiles and whose tests pass.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use walkdir::WalkDir;

/// How much there is of everything. All but `packages` count within one package or file.
#[derive(Clone, Copy)]
pub struct Shape {
    pub packages: usize,
    /// Library files, of about 350 lines each, with docs, doctests and unit tests.
    pub modules: usize,
    pub spaces: usize,
    pub test_files: usize,
    /// Tests in each test file. Three in four call a target.
    pub tests: usize,
    /// Rows in each table-driven test.
    pub rows: usize,
}

impl Shape {
    pub const SMALL: Shape =
        Shape { packages: 1, modules: 2, spaces: 1, test_files: 1, tests: 4, rows: 2 };
    pub const LARGE: Shape =
        Shape { packages: 1, modules: 200, spaces: 10, test_files: 50, tests: 40, rows: 4 };
    pub const MILLION_LINES: Shape =
        Shape { packages: 100, modules: 20, spaces: 2, test_files: 10, tests: 36, rows: 4 };

    /// Writes the workspace, whose packages are `p0`, `p1` and so on, and returns its lines of Rust.
    pub fn write(self, root: &Path) -> usize {
        let mut rng = Rng::with_seed(1);
        let mut lines = 0;
        let mut put = |path: String, text: String| {
            lines += if path.ends_with(".rs") { text.lines().count() } else { 0 };
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        let members = Vec::from_iter((0..self.packages).map(|index| format!("p{index}")));
        put("Cargo.toml".into(), format!("[workspace]\nresolver = '3'\nmembers = {members:?}\n"));
        for name in &members {
            let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n");
            put(format!("{name}/Cargo.toml"), manifest);
            put(format!("{name}/covaudit.toml"), repeat(self.spaces, space));
            let modules = repeat(self.modules, |index| format!("pub mod part{index};\n"));
            put(format!("{name}/src/lib.rs"), modules + TYPES + &repeat(self.spaces, target));
            for module in 0..self.modules {
                let items = repeat(7, |item| library_item(name, module, item, &mut rng));
                put(format!("{name}/src/part{module}.rs"), items);
            }
            let files = repeat(self.test_files, |index| format!("mod topic{index};\n"));
            put(format!("{name}/tests/all/main.rs"), files);
            for file in 0..self.test_files {
                let tests = repeat(self.tests, |index| self.test(index, &mut rng));
                let text = format!("use {name}::*;\n{TEST_SUPPORT}{tests}");
                put(format!("{name}/tests/all/topic{file}.rs"), text);
            }
        }
        lines
    }

    fn test(self, index: usize, rng: &mut Rng) -> String {
        let call = format!("draw{}", rng.usize(..self.spaces));
        let body = match index % 4 {
            0 => {
                let rows = repeat(self.rows, |_| format!("        ({}),\n", row(rng).join(", ")));
                format!(
                    "for (align, border, width, depth, wrap) in [\n{rows}    ] {{
        let style = Style::new().align(align).border(border).width(width);
        assert!({call}(\"text\", &style, depth, wrap).contains(\"text\"));
    }}"
                )
            }
            1 => {
                let [align, _, width, depth, wrap] = row(rng);
                format!(
                    "let mut style = Style::new();
    style = style.align({align});
    let drawn = {call}(\"a line\", &style.width({width}), {depth}, {wrap});
    assert!(!drawn.is_empty(), \"{{drawn:?}}\");"
                )
            }
            2 => format!("draws!({call}, {});", row(rng).join(", ")),
            _ => format!(
                "let mut ledger = part{}::Ledger0::default();
    for amount in [{}, 20, 300] {{
        ledger.record(\"entry\", amount).unwrap();
    }}
    assert_eq!(ledger.describe().lines().count(), 3);",
                rng.usize(..self.modules),
                rng.u8(1..),
            ),
        };
        format!("\n#[test]\nfn case{index}() {{\n    {body}\n}}\n")
    }
}

/// The Rust files under a folder, each with its text.
pub fn rust_files(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    sources.filter_map(|path| fs::read_to_string(&path).ok().map(|text| (path, text)))
}

fn repeat(count: usize, piece: impl FnMut(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// No test uses `Border::Double` or a width of 120, so there are always gaps.
fn row(rng: &mut Rng) -> [&'static str; 5] {
    let domains: [&[&str]; 5] = [
        &["Align::Start", "Align::Middle", "Align::End"],
        &["Border::Plain", "Border::Round", "Border::Thick"],
        &["0", "8", "20", "40", "80"],
        &["0", "1", "2", "3", "4", "5"],
        &["false", "true"],
    ];
    domains.map(|values| values[rng.usize(..values.len())])
}

fn space(index: usize) -> String {
    format!(
        "[space.draw{index}]
call = 'draw{index}'
forbid = ['border == Double && width == 0']

[space.draw{index}.params]
align = 'auto'
border = 'auto'
width = [0, 8, 20, 40, 80, 120]
depth = [0, 1, 2, 3, 4, 5]
wrap = 'auto'

"
    )
}

fn target(index: usize) -> String {
    format!(
        "
pub fn draw{index}(text: &str, style: &Style, depth: u8, wrap: bool) -> String {{
    format!(\"{{text}} {{:?}} {{:?}} {{}} {{depth}} {{wrap}}\", style.align, style.border, style.width)
}}
"
    )
}

const TYPES: &str = "
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Align { #[default] Start, Middle, End }

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Border { #[default] Plain, Round, Thick, Double }

#[derive(Clone, Debug, Default)]
pub struct Style { align: Align, border: Border, width: u16 }

impl Style {
    pub fn new() -> Self { Self::default() }
    pub fn align(self, align: Align) -> Self { Self { align, ..self } }
    pub fn border(self, border: Border) -> Self { Self { border, ..self } }
    pub fn width(self, width: u16) -> Self { Self { width, ..self } }
}
";

const TEST_SUPPORT: &str = "
macro_rules! draws {
    ($draw:ident, $align:expr, $border:expr, $width:expr, $($rest:expr),*) => {
        let style = Style::new().align($align).border($border).width($width);
        assert!($draw(\"word\", &style, $($rest),*).starts_with(\"word\"));
    };
}
";

fn library_item(package: &str, module: usize, item: usize, rng: &mut Rng) -> String {
    let (limit, step) = (rng.u32(1000..9000), rng.u32(2..50));
    format!(
        r#"/// Keeps named amounts, up to a total of {limit}.
///
/// ```
/// let mut ledger = {package}::part{module}::Ledger{item}::default();
/// assert!(ledger.record("first", {step}).is_ok());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger{item} {{
    entries: Vec<(String, u32)>,
    total: u32,
}}

impl Ledger{item} {{
    /// Adds an entry and returns the new total.
    pub fn record(&mut self, name: &str, amount: u32) -> Result<u32, String> {{
        match self.total.checked_add(amount) {{
            Some(total) if total <= {limit} => self.total = total,
            _ => return Err(format!("{{name}} exceeds the limit by {{amount}}")),
        }}
        self.entries.push((name.to_owned(), amount));
        Ok(self.total)
    }}

    pub fn describe(&self) -> String {{
        let mut text = String::new();
        for (index, (name, amount)) in self.entries.iter().enumerate() {{
            // Amounts are rounded down to whole steps.
            let rounded = amount / {step} * {step};
            text.push_str(&format!("{{index}}: {{name}} {{rounded}}\n"));
        }}
        text
    }}

    pub fn largest(&self, prefix: Option<&str>) -> Option<u32> {{
        let wanted = |name: &str| prefix.is_none_or(|prefix| name.starts_with(prefix));
        self.entries.iter().filter(|(name, _)| wanted(name)).map(|entry| entry.1).max()
    }}
}}

#[cfg(test)]
mod ledger{item}_tests {{
    use super::*;

    #[test]
    fn refuses_too_much() {{
        let mut ledger = Ledger{item}::default();
        assert!(ledger.record("all", {limit} + 1).is_err());
    }}
}}

"#
    )
}
