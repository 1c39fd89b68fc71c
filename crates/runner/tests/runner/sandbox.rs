//! Paths that lie in each other, and behind links.

use std::os::unix::net::UnixListener;
use std::path::Path;

use tenet_runner::{Job, Sandbox};

use crate::run;

const LAYOUT: &str = "
    mkdir -p repo/.git/own/.git repo/.git/own/secrets repo/.git/home repo/docs vault/inner
    for file in repo/code repo/docs/page repo/docs/key repo/.git/own/secrets/key vault/inner/key
    do echo text > $file; done
    ln -s vault linked; ln -s .git/home repo/home";
const PROBE: &str = "
    exec 2>&1
    touch mine $TOP/repo/home/mine
    touch .git/theirs $TOP/repo/docs/theirs 2> /dev/null
    find secrets $TOP/vault -mindepth 1
    cat $TOP/repo/docs/key $TOP/socket $TOP/repo/docs/page
    ls $TOP/repo";

fn check_nesting(top: &Path) {
    assert!(run(Job::shell(LAYOUT, top)).ending.is_success());
    let _socket = UnixListener::bind(top.join("socket")).unwrap();
    let paths = |names: &str| names.split(' ').map(|name| top.join(name)).collect();
    let sandbox = Sandbox {
        writable: paths("repo/home"),
        readable: paths("repo/docs missing"),
        hidden: paths(
            "vault/inner linked repo/.git repo repo/code repo/docs/key repo/.git/own/secrets \
             socket missing",
        ),
    };
    let own = top.join("repo/.git/own");
    let variables = vec![("TOP".into(), top.display().to_string())];
    let ran = run(Job { sandbox: Some(&sandbox), variables, ..Job::shell(PROBE, &own) });
    assert_eq!(ran.output.text(), "text\ndocs\nhome\n");
    assert!(own.join("mine").exists() && top.join("repo/home/mine").exists());
    assert!(!own.join(".git/theirs").exists() && !top.join("repo/docs/theirs").exists());
}

#[test]
#[ignore = "needs bubblewrap, and leave to make namespaces"]
fn services_the_innermost_path_wins() {
    for place in ["/tmp", "/var/tmp"] {
        check_nesting(tempfile::tempdir_in(place).unwrap().path());
    }
}
