use tenet_git::testing::TestRepo;
use tenet_search::{Aids, Edits, replay};

use crate::fixture::{SHOP, history, read, search};

fn edit(repo: &TestRepo, paths: &[&str], line: &str, message: &str) {
    for path in paths {
        let before = std::fs::read_to_string(repo.root().join(path)).unwrap_or_default();
        repo.write(path, format!("{before}{line}\n"));
    }
    repo.commit(message);
}

#[test]
fn a_past_message_leads_to_the_file_that_it_changed() {
    let repo = TestRepo::with(SHOP);
    edit(&repo, &["billing/invoice.ts"], "", "Tune it\n\nThe letter about dunning came early.");
    let history = history(&repo);
    read(&repo, |index| {
        let first = |history| {
            search(index, "dunning", Aids { history, ..Aids::default() })
                .hits
                .first()
                .map(|it| index.path(it.place.file))
        };
        assert_eq!((first(None), first(Some(&history))), (None, Some("billing/invoice.ts")));
    });
}

#[test]
fn a_replay_sees_neither_a_commits_text_nor_its_message() {
    let repo = TestRepo::with(SHOP);
    // Only its own commit ties each word to the file, and only `relay` was known before.
    for word in ["zeppelin", "xylophone", "quagga"] {
        edit(&repo, &["billing/invoice.ts"], &format!("// {word}"), word);
    }
    edit(&repo, &["billing/invoice.ts"], "// relay relay relay", "relay");
    edit(&repo, &["mail/send.py"], "#", "mailbox");
    edit(&repo, &["docs/guide.txt"], "More.", "refunds");
    let trials = replay(&repo.checkout(), &history(&repo), 100, |_, _| ()).unwrap();
    assert_eq!(Vec::from_iter(trials.iter().map(|it| it.is_right)), [true, false]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_replay_runs_no_filter_of_the_repository() {
    let repo = TestRepo::with(&format!("{SHOP}//- .gitattributes\n*.py filter=loud\n"));
    edit(&repo, &["mail/send.py"], "#", "mailbox");
    let mark = repo.scratch().join("ran");
    repo.git(&["config", "filter.loud.smudge", &format!("touch {}; cat", mark.display())]);
    assert_eq!(replay(&repo.checkout(), &history(&repo), 100, |_, _| ()).unwrap().len(), 1);
    assert!(!mark.exists());
}

#[test]
fn what_changed_together_lately_is_predicted_first() {
    let repo = TestRepo::empty();
    for other in ["old", "old", "old", "once", "new", "new", "new"] {
        edit(&repo, &["core", other], "x", "Edit");
    }
    let history = history(&repo);
    let found = Edits::of(&history).predict(&[history.path_id("core").unwrap()], |_| true);
    let found = found.iter().map(|it| (history.path(it.file), it.together, it.of));
    assert_eq!(Vec::from_iter(found), [("new", 3, 7), ("old", 3, 7)]);
}

#[test]
fn a_replayed_prediction_knows_only_earlier_commits() {
    let repo = TestRepo::empty();
    (0..2).for_each(|_| edit(&repo, &["a", "b"], "x", "Both"));
    assert_eq!(Edits::of(&history(&repo)).replay(&history(&repo), 100), []);
    edit(&repo, &["a", "b"], "x", "Both");
    edit(&repo, &["a"], "x", "One");
    edit(&repo, &["a", "b"], "x", "Both");
    let trials = Edits::of(&history(&repo)).replay(&history(&repo), 100);
    assert_eq!(Vec::from_iter(trials.iter().map(|it| it.is_right)), [true, false, true]);
}
