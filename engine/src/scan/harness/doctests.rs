//! Doctests, named as rustdoc names them.

use std::sync::Arc;

use super::{Body, TestCase, TestKind, Watch, Why};
use crate::source::doctest::Mode;
use crate::source::program::{CrateId, DoctestCrate, Program, Sources};

pub fn of_crate(
    program: &Program,
    sources: Sources,
    watch: &Watch,
    library: CrateId,
) -> Vec<TestCase> {
    let case = |doctest: DoctestCrate| {
        let at = program.locate(doctest.fence)?;
        let file = at.path_from(&program[library].manifest_dir);
        let item =
            if doctest.item.is_empty() { String::new() } else { format!("{} ", doctest.item) };
        let mut test = TestCase {
            name: format!("{file} - {item}(line {})", at.line()),
            krate: doctest.krate,
            kind: TestKind::Doc,
            at: doctest.fence,
            should_panic: doctest.mode == Mode::ShouldPanic,
            is_ignored: doctest.mode == Mode::Ignored,
            doubt: None,
            body: Body::Doc(Arc::new(doctest)),
        };
        if matches!(&test.body, Body::Doc(doctest) if !doctest.is_sure) {
            test.doubt_by(Why::Cfg, test.at);
        }
        Some(test)
    };
    program
        .doctests(sources, library, &|text| watch.heat.is_mentioned_in_text(text))
        .into_iter()
        .filter_map(case)
        .collect()
}
