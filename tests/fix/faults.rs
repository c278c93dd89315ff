//! Whatever goes wrong, each file is wholly old or wholly new.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use covaudit_tests::{Project, covaudit};

use crate::{PAD, fix, project, succeeds};

const FILES: [&str; 2] = ["tests/pad.rs", "tests/total.rs"];

/// Two files to change, of which the second is long enough to take a while to write.
fn two_files() -> Project {
    let config = format!(
        "{PAD}[space.total]\ncall = \"total\"\nparams = {{ T = [\"u8\"], skip = [0, 1] }}\n"
    );
    let pad = "use subject::*;\n#[test]\nfn pads() {\n    assert_eq!(pad(\"a\", Side::Left, 1), \"_a\");\n}\n";
    let total = "#[test]\nfn adds() {\n    assert_eq!(subject::total::<u8>(&[1], 0), 1);\n}\n"
        .to_owned()
        + &"// filler\n".repeat(20_000);
    project(&config, &[(FILES[0], pad), (FILES[1], &total)])
}

fn texts(project: &Project) -> [String; 2] {
    FILES.map(|path| project.read(path))
}

#[test]
fn killing_it_at_any_moment_leaves_whole_files() {
    let project = two_files();
    let (old, start) = (texts(&project), Instant::now());
    succeeds(fix(&project, &[]));
    let (new, took) = (texts(&project), start.elapsed());
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..24 {
        FILES.iter().zip(&old).for_each(|(path, text)| project.write(path, text));
        let entries = || fs::read_dir(project.root().join("tests")).unwrap().count();
        let before = entries();
        let mut child = covaudit(project.root()).arg("fix").stdout(Stdio::null()).spawn().unwrap();
        if round % 2 == 0 {
            std::thread::sleep(took.mul_f64(random.f64()));
        } else {
            // The moment that matters most: just as it starts to write.
            while entries() == before && child.try_wait().unwrap().is_none() {
                std::thread::yield_now();
            }
        }
        child.kill().unwrap();
        child.wait().unwrap();
        for ((now, old), new) in texts(&project).iter().zip(&old).zip(&new) {
            assert!(now == old || now == new, "round {round}");
        }
    }
    succeeds(fix(&project, &[]));
    assert!(texts(&project) == new);
}

#[track_caller]
fn assert_untouched(project: &Project, run: impl FnOnce() -> covaudit_tests::Run, reason: &str) {
    let old = texts(project);
    let run = run();
    assert!(run.status == 2 && run.stderr.contains(reason), "{run:?}");
    assert!(run.stderr.contains("no file was changed") && texts(project) == old);
    assert_eq!(fs::read_dir(project.root().join("tests")).unwrap().count(), FILES.len());
}

#[test]
fn a_read_only_file_stops_all_writes() {
    let project = two_files();
    let path = project.root().join(FILES[1]);
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
    assert_untouched(&project, || fix(&project, &[]), "`tests/total.rs`: it is read-only");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;
    use std::time::Duration;

    use covaudit_tests::Run;

    use super::*;
    use crate::isolated;

    #[test]
    fn a_read_only_folder_stops_all_writes() {
        let project = two_files();
        let set_mode = |mode| {
            fs::set_permissions(project.root().join("tests"), fs::Permissions::from_mode(mode))
                .unwrap()
        };
        set_mode(0o555);
        assert_untouched(&project, || fix(&project, &[]), "its folder is read-only");
        set_mode(0o755);
    }

    #[test]
    fn a_write_that_fails_halfway_changes_nothing() {
        let project = two_files();
        let mut limited = Command::new("sh");
        limited.args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$0\" fix"]);
        limited.arg(covaudit(project.root()).get_program()).current_dir(project.root());
        assert_untouched(&project, || Run::of(&mut limited), "cannot write `tests/total.rs`");
    }

    /// Starts `fix --record` on a case that says when it runs, and then waits to be let go.
    fn recording() -> (Project, std::process::Child) {
        let library = r#"pub fn wait(first: bool, second: bool) -> bool {
    let folder = std::path::PathBuf::from(std::env::var_os("SIGNALS").unwrap());
    std::fs::write(folder.join("running"), "").unwrap();
    while !folder.join("go").exists() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    first && second
}
"#;
        let project = project(
            "[space.wait]\ncall = \"wait\"\n",
            &[("src/lib.rs", library), ("../tmp/.keep", "")],
        );
        let mut command = covaudit(project.root());
        command
            .args(["fix", "--record"])
            .env("SIGNALS", project.root())
            .env("TMPDIR", project.root().join("../tmp"));
        let mut child = isolated(&mut command, &project)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        while !project.root().join("running").exists() {
            assert!(child.try_wait().unwrap().is_none(), "{:?}", child.wait_with_output());
            std::thread::sleep(Duration::from_millis(20));
        }
        (project, child)
    }

    #[test]
    fn ctrl_c_while_recording_leaves_nothing_behind() {
        let (project, child) = recording();
        let old = project.read("src/lib.rs");
        succeeds(Run::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])));
        let output = child.wait_with_output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("interrupted; no file was changed")
        );
        assert_eq!(project.read("src/lib.rs"), old);
        assert_eq!(fs::read_dir(project.root().join("../tmp")).unwrap().count(), 1);
    }

    #[test]
    fn an_edit_made_while_recording_is_kept() {
        let (project, child) = recording();
        let edited = project.read("src/lib.rs") + "// mine\n";
        project.write("src/lib.rs", &edited);
        project.write("go", "");
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("it changed while `fix` ran"));
        assert_eq!(project.read("src/lib.rs"), edited);
    }
}
