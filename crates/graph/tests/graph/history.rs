use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tenet_git::Checkout;
use tenet_git::testing::TestRepo;
use tenet_graph::history::{History, MAX_COMPANION_FILES};
use tenet_graph::{Options, Progress};

fn read(checkout: &Checkout) -> History {
    History::read(checkout, &Options::default()).unwrap()
}

/// The subjects of the commits that changed a file, under any of its names.
fn subjects<'a>(history: &'a History, path: &str) -> Vec<&'a str> {
    let commits = history.commits().iter();
    let commits = commits.filter(|it| it.changes.iter().any(|it| history.path(it.file) == path));
    commits.map(|commit| &*commit.subject).collect()
}

fn edit(repo: &TestRepo, path: &str, subject: &str) {
    let old = fs::read_to_string(repo.root().join(path)).unwrap_or(format!("{path}\n").repeat(20));
    repo.write(path, format!("{old}{subject}\n"));
    repo.commit(subject);
}

#[test]
fn an_updated_history_equals_a_cold_one() {
    for seed in 1..=4_u64 {
        let (repo, mut state) = (TestRepo::with("//- start\nstart\n"), seed);
        let mut below = |bound: usize| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) as usize % bound
        };
        repo.git(&["branch", "side"]);
        for step in 0..25 {
            let (files, subject) = (repo.git(&["ls-files"]), format!("step {step}"));
            let files: Vec<_> = files.lines().collect();
            let (file, name) = (files[below(files.len())], format!("f{}", below(5)));
            let branch = ["main", "side"][below(2)];
            match below(8) {
                0 if file != name => {
                    repo.git(&["mv", "-f", file, &name]);
                    repo.commit(&subject);
                }
                1 => _ = repo.git(&["switch", "-q", branch]),
                2 => _ = repo.git(&["merge", "-q", "-s", "ours", "-m", &subject, branch]),
                3 => _ = repo.git(&["commit", "-q", "--amend", "--allow-empty", "-m", &subject]),
                4 if read(&repo.checkout()).commits().len() > 1 => {
                    repo.git(&["reset", "-q", "--hard", "HEAD~"]);
                }
                _ => edit(&repo, &name, &subject),
            }
            // An amended root leaves the branches with nothing in common.
            if repo.git(&["rev-list", "--max-parents=0", "main", "side"]).lines().count() > 1 {
                let other =
                    if repo.git(&["branch", "--show-current"]) == "main" { "side" } else { "main" };
                repo.git(&["branch", "-f", other]);
            }
            let cache_dir = Some(repo.scratch().join(&subject));
            let cold =
                History::read(&repo.checkout(), &Options { cache_dir, ..Options::default() });
            let updated = read(&repo.checkout());
            assert_eq!(updated, cold.unwrap(), "seed {seed}, {subject}");
            assert_eq!(
                updated.commits().len().to_string(),
                repo.git(&["rev-list", "--count", "HEAD"])
            );
        }
    }
}

#[test]
fn only_new_commits_are_read_and_a_damaged_cache_is_made_again() {
    let repo = TestRepo::with("//- a\na\n");
    let commits_read = || {
        let count = AtomicUsize::new(0);
        let progress = |progress: Progress| count.store(progress.total, Relaxed);
        let options = Options { progress: Some(&progress), ..Options::default() };
        History::read(&repo.checkout(), &options).unwrap();
        count.into_inner()
    };
    edit(&repo, "a", "second");
    assert_eq!([commits_read(), commits_read()], [2, 0]);
    edit(&repo, "a", "third");
    assert_eq!(commits_read(), 1);
    let only = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let saved = only(only(repo.root().join(".git/tenet")));
    let mut bytes = fs::read(&saved).unwrap();
    bytes[60] ^= 1;
    fs::write(saved, bytes).unwrap();
    assert_eq!(commits_read(), 3);
    let nowhere = Options { cache_dir: Some(repo.root().join("a")), ..Options::default() };
    assert_eq!(History::read(&repo.checkout(), &nowhere).unwrap(), read(&repo.checkout()));
}

#[test]
fn a_file_keeps_its_past_through_a_rename_but_not_as_of_an_earlier_commit() {
    let repo = TestRepo::empty();
    for setting in ["log.showSignature", "diff.noprefix", "log.follow"] {
        repo.git(&["config", setting, "true"]);
    }
    repo.git(&["config", "diff.renames", "false"]);
    edit(&repo, "old\nname", "make");
    let first = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["mv", "old\nname", "新"]);
    edit(&repo, "新", "move");
    repo.write("old\nname", "another");
    repo.commit("reuse");
    let history = read(&repo.checkout());
    assert_eq!(subjects(&history, "新"), ["move", "make"]);
    assert_eq!(subjects(&history, "old\nname"), ["reuse"]);
    let then = history.as_of(&first).unwrap();
    assert_eq!((subjects(&then, "old\nname"), then.path_id("新")), (vec!["make"], None));
}

#[test]
fn a_sweep_ties_no_files_together() {
    let repo = TestRepo::with("//- a\n1\n//- b\n1\n");
    (0..MAX_COMPANION_FILES).for_each(|n| repo.write(&format!("f{n}"), "x"));
    edit(&repo, "a", "sweep");
    let history = read(&repo.checkout());
    let found = history.companions(|path| path == "a");
    assert_eq!(
        found.iter().map(|it| (history.path(it.file), it.of)).collect::<Vec<_>>(),
        [("b", 1)]
    );
}

#[test]
fn shallow_and_partial_clones_say_what_they_lack_and_fetch_nothing() {
    let repo = TestRepo::empty();
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    edit(&repo, "a", "make");
    repo.git(&["mv", "a", "b"]);
    edit(&repo, "b", "move");
    edit(&repo, "b", "edit");
    let clone = |option: &str| {
        let folder = repo.scratch().join(option.replace(['-', '=', ':'], ""));
        let origin = format!("file://{}", repo.root().display());
        repo.git(&["clone", "-q", option, &origin, folder.to_str().unwrap()]);
        Checkout::discover(&folder).unwrap()
    };
    let shallow = clone("--depth=2");
    let history = read(&shallow);
    assert_eq!((subjects(&history, "b"), history.limits().is_shallow), (vec!["edit"], true));
    repo.git(&["-C", shallow.root().to_str().unwrap(), "fetch", "-q", "--unshallow"]);
    assert_eq!(read(&shallow), read(&repo.checkout()));

    for (filter, commits, unfetched) in [("--filter=blob:none", 3, 0), ("--filter=tree:0", 0, 3)] {
        let partial = clone(filter);
        let objects = || partial.run(&["count-objects", "-v"]).unwrap();
        let (before, history) = (objects(), read(&partial));
        let limits = history.limits();
        assert_eq!(
            (history.commits().len(), limits.unfetched, limits.is_partial),
            (commits, unfetched, true)
        );
        assert_eq!(objects(), before);
    }
}
