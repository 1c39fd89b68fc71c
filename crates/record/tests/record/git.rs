use std::fs;

use tenet_git::testing::TestRepo;
use tenet_record::{Digest, GitStore, RecordError};

use crate::{append, lines, read, receipts};

const RECORD: &str = "refs/tenet/record";

fn started() -> (TestRepo, GitStore) {
    let repo = TestRepo::with("//- a.txt\na\n");
    let store = GitStore::new(&repo.checkout());
    append(&store, "first", &["text"]);
    append(&store, "second", &[]);
    (repo, store)
}

#[test]
fn a_commit_holds_only_its_own_batch() {
    let (repo, _) = started();
    assert_eq!(repo.git(&["ls-tree", "--name-only", RECORD]), "events.jsonl");
    assert_eq!(repo.git(&["show", "refs/tenet/record:events.jsonl"]), "second");
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn receipts_sit_in_sixteen_commits_without_parents_and_survive_gc() {
    let (repo, store) = started();
    let bodies: Vec<_> = (0..200).map(|number| number.to_string()).collect();
    append(&store, "third", &bodies.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(repo.git(&["rev-list", "--count", "--glob=refs/tenet/receipts"]), "16");
    assert_eq!(repo.git(&["for-each-ref", "refs/tenet"]).lines().count(), 17);
    repo.git(&["gc", "-q", "--prune=now"]);
    append(&store, "fourth", &["more"]);
    assert_eq!(receipts(&store, &["text", "7", "more"].map(Digest::of)).len(), 3);
}

#[test]
fn the_ref_lock_of_a_killed_writer_is_cleared() {
    let (repo, store) = started();
    repo.write(".git/refs/tenet/record.lock", "");
    append(&store, "third", &[]);
    assert_eq!(lines(&store), ["first", "second", "third"]);
}

#[test]
fn a_broken_ref_is_not_an_empty_record() {
    for content in ["", "rubbish\n", "1111111111111111111111111111111111111111\n"] {
        let (repo, store) = started();
        repo.write(".git/refs/tenet/record", content);
        assert!(matches!(read(&store), Err(RecordError::Damaged(_))), "{content:?}");
    }
}

#[test]
fn a_lost_or_corrupt_object_is_not_a_shorter_record() {
    for name in ["~1", "~1^{tree}", "~1:events.jsonl"] {
        let (repo, store) = started();
        let id = repo.git(&["rev-parse", &format!("{RECORD}{name}")]);
        let path = repo.root().join(".git/objects").join(&id[..2]).join(&id[2..]);
        fs::remove_file(&path).unwrap();
        assert!(matches!(read(&store), Err(RecordError::Damaged(_))), "lost {name}");
        fs::write(&path, "rubbish").unwrap();
        assert!(matches!(read(&store), Err(RecordError::Damaged(_))), "corrupt {name}");
    }
}

#[test]
fn a_foreign_commit_or_a_merge_is_one_malformed_line() {
    let (repo, store) = started();
    let foreign = repo.git(&["commit-tree", "-p", RECORD, "-m", "stray", "HEAD^{tree}"]);
    repo.git(&["update-ref", RECORD, &foreign]);
    append(&store, "third", &[]);
    assert_eq!(lines(&store), ["first", "second", &foreign, "third"]);

    let merge = repo.git(&[
        "commit-tree",
        "-p",
        RECORD,
        "-p",
        "HEAD",
        "-m",
        "m",
        &format!("{RECORD}^{{tree}}"),
    ]);
    repo.git(&["update-ref", RECORD, &merge]);
    assert_eq!(lines(&store), ["first", "second", &foreign, "third", &merge]);
}
