//! Errands for a shell script that stands in for each harness.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use tenet_runner::{Ending, Errand, Harness, Job, Sandbox};

use crate::reports::success;

const KEY: &str = "made-up-key";
const STAND_IN: &str = "#!/bin/sh\ncat > input; env > variables; echo \"$@\" > args; . ./script\n";

/// A process cannot safely change its own `PATH`, so the test runs again in another.
fn with_stand_ins(test: impl FnOnce(&Path)) {
    if let Some(folder) = env::var_os("STAND_INS") {
        return test(Path::new(&folder));
    }
    let folder = tempfile::tempdir().unwrap();
    let job = Job::shell("cat > stand-in; chmod +x stand-in", folder.path());
    crate::run(Job { input: STAND_IN.into(), ..job });
    for harness in Harness::ALL {
        symlink("stand-in", folder.path().join(harness.program())).unwrap();
    }
    let mut again = Command::new(env::current_exe().unwrap());
    again.args([thread::current().name().unwrap(), "--exact", "--include-ignored"]);
    again.env("PATH", format!("{}:{}", folder.path().display(), env::var("PATH").unwrap()));
    let output = again.env("STAND_INS", folder.path()).env("LC_TIME", "C").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains(" 1 passed"), "{said}");
}

fn errand<'a>(harness: Harness, folder: &'a Path, script: &str) -> Errand<'a> {
    fs::write(folder.join("script"), script).unwrap();
    Errand {
        harness,
        prompt: "Mend it. ".repeat(20_000),
        folder,
        home: folder,
        model: Some("maker/big".into()),
        url: Some("http://model.invalid".into()),
        key: Some(KEY.into()),
        allowance_micros: Some(1_050_000),
        limit: Duration::from_secs(60),
        sandbox: None,
    }
}

#[test]
fn the_prompt_goes_by_input_and_the_key_by_a_cleared_environment() {
    with_stand_ins(|folder| {
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        for harness in Harness::ALL {
            let (output, expected) = success(harness);
            let noise = "head -c 300000 /dev/zero; echo";
            let errand = errand(harness, folder, &format!("{noise}; echo '{output}'; {noise}"));
            let prompt = errand.prompt.clone();
            let report = errand.run(&mut || true).unwrap();
            assert_eq!((report.failure, report.tokens), (None, expected.tokens));
            assert_eq!(read("input"), prompt);
            let (args, variables) = (read("args"), read("variables"));
            assert!(args.contains("--model=maker/big") && !args.contains(KEY));
            assert_eq!(args.contains("--max-budget-usd=1.050000"), harness == Harness::ClaudeCode);
            for lax in ["bypassPermissions", "danger-full-access", "yolo", "--auto"] {
                assert!(!args.contains(lax));
            }
            assert!(format!("{args}{variables}").contains("http://model.invalid"));
            assert!(variables.contains(&format!("_KEY={KEY}\n")));
            assert!(variables.contains(&format!("HOME={}\n", folder.display())));
            assert!(variables.contains(&format!("TENET_AGENT={harness}\n")));
            assert!(variables.contains("LC_TIME=C\n") && !variables.contains("STAND_INS"));
        }
    });
}

#[test]
fn a_bad_exit_gives_the_end_of_its_errors_without_the_key() {
    with_stand_ins(|folder| {
        let script = r"seq 999 >&2; printf '\033[91mno\033[0m %s\n' $CODEX_API_KEY >&2; exit 3";
        let report = errand(Harness::Codex, folder, script).run(&mut || true).unwrap();
        let failure = report.failure.unwrap();
        assert!(failure.starts_with("exited with 3: ") && failure.ends_with("999 no (key)"));
        assert!(failure.len() < 300);
    });
}

#[test]
fn a_refused_key_is_not_tried_for_minutes() {
    with_stand_ins(|folder| {
        let retry = r#"{"type":"system","subtype":"api_retry","attempt":3,"error_status":401}"#;
        let errand = errand(Harness::ClaudeCode, folder, &format!("echo '{retry}'; exec sleep 99"));
        let failure = errand.run(&mut || true).unwrap().failure.unwrap();
        assert_eq!(failure, "failed: its key or sign-in was refused (401)");
    });
}

fn check_stopping(folder: &Path, sandbox: Option<&Sandbox>) {
    let script = r#"
        last() { echo '{"type":"result","is_error":true,"total_cost_usd":2}'; exit; }
        trap last INT
        mkfifo held
        setsid sh -c 'exec 3<>held; touch ready; exec sleep 60' &
        wait"#;
    let errand = Errand { sandbox, ..errand(Harness::ClaudeCode, folder, script) };
    let report = errand.run(&mut || !folder.join("ready").exists()).unwrap();
    assert_eq!(report.failure.unwrap(), "was stopped");
    assert_eq!(report.cost_micros, Some(2_000_000));
    // A pipe that nobody holds open for reading cannot be written to.
    let limit = Duration::from_secs(1);
    let probe = Job { limit: Some(limit), ..Job::shell("sleep 0.3; echo > held", folder) };
    assert_eq!(crate::run(probe).ending, Ending::TimedOut(limit));
}

#[test]
#[cfg(target_os = "linux")]
fn a_stopped_errand_reports_its_cost_and_leaves_no_process() {
    with_stand_ins(|folder| check_stopping(folder, None));
}

#[test]
#[ignore = "needs bubblewrap, and leave to make namespaces"]
fn services_a_confined_errand_is_stopped_the_same_way() {
    with_stand_ins(|folder| check_stopping(folder, Some(&Sandbox::default())));
}
