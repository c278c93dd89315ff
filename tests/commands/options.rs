//! The engine's options in combination, as this repository's own `covaudit.toml` asks.

use covaudit_engine::cover::{Effort, Goal, Request, Strength};
use covaudit_engine::source::workspace::{Selection, Workspace};
use covaudit_engine::space::{Param, Space};
use covaudit_tests::Project;

#[test]
fn flags_for_packages_features_and_targets_do_not_disturb_each_other() {
    let manifest = "[package]\nname = 'root'\n[features]\ndefault = ['usual']\nusual = []\nextra = []\n[workspace]\nmembers = ['member']";
    let project = Project::with(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", ""),
        ("tests/outer.rs", ""),
        ("member/Cargo.toml", "[package]\nname = 'member'"),
        ("member/src/lib.rs", ""),
    ]);
    let loaded: Workspace = Workspace::load(project.root(), None, None).unwrap();
    let root = loaded.package_named("root").unwrap();
    for (workspace, all_features, no_default_features) in SWITCHES {
        for (lib, tests, doc) in SWITCHES {
            let selection = Selection {
                workspace,
                all_features,
                no_default_features,
                lib,
                tests,
                doc,
                ..Selection::default()
            };
            let plan = loaded.plan(&selection).unwrap();
            let has = |feature: &str| plan.features(root).contains(feature);
            let runs = |name: &str| {
                loaded[root]
                    .targets
                    .iter()
                    .any(|target| target.name == name && plan.runs_tests(root, target))
            };
            let all = !(lib || tests || doc);
            assert_eq!(
                [
                    plan.selected.len() == 2,
                    has("usual"),
                    has("extra"),
                    runs("root"),
                    runs("outer"),
                    plan.runs_doctests(root)
                ],
                [
                    workspace,
                    all_features || !no_default_features,
                    all_features,
                    all || lib || tests,
                    all || tests,
                    all || doc
                ],
                "{selection:?}"
            );
        }
    }
}

const SWITCHES: [(bool, bool, bool); 8] = [
    (false, false, false),
    (false, false, true),
    (false, true, false),
    (false, true, true),
    (true, false, false),
    (true, false, true),
    (true, true, false),
    (true, true, true),
];

#[test]
fn no_effort_shortens_an_exhaustive_suite() {
    let flags = ["a", "b", "c"].map(|name| Param::new(name, [false, true]));
    let goal: Goal =
        Goal::new(&Space::new(flags.into(), Vec::new()).unwrap(), Strength::PAIRS, &[]).unwrap();
    for effort in [Effort::Quick, Effort::Normal, Effort::Thorough] {
        for (exhaustive, cases) in [(false, 4), (true, 8)] {
            let suite =
                goal.generate(&Request { effort, exhaustive, ..Request::default() }).unwrap();
            assert_eq!(suite.cases.len(), cases, "{effort:?}");
        }
    }
}
