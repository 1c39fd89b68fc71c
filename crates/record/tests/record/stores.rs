//! One suite for every store.

use tenet_git::Checkout;
use tenet_git::testing::TestRepo;
use tenet_record::{Appended, Digest, GitLog, Log, MemoryLog};

use crate::{append, batch, lines};

fn on_each_store(test: impl Fn(&(dyn Log + Sync))) {
    test(&MemoryLog::default());

    let repo = TestRepo::empty();
    test(&GitLog::open(&repo.checkout()).unwrap());
    repo.git(&["fsck", "--strict"]);

    repo.git(&["init", "-q", "--object-format=sha256", "long"]);
    test(&GitLog::open(&Checkout::discover(&repo.root().join("long")).unwrap()).unwrap());
    repo.git(&["-C", "long", "fsck", "--strict"]);
}

#[test]
fn lines_come_back_in_order() {
    on_each_store(|log| {
        assert_eq!(log.read().unwrap().revision, None);
        append(log, "a\nb", &[]);
        append(log, "c", &[]);
        assert_eq!(lines(log), ["a", "b", "c"]);
    });
}

#[test]
fn an_append_at_an_old_revision_writes_no_event() {
    on_each_store(|log| {
        append(log, "a", &[]);
        let old = log.read().unwrap().revision;
        append(log, "b", &[]);
        for revision in [old.as_ref(), None] {
            let appended = log.lock().unwrap().append(revision, &batch("late", &[])).unwrap();
            assert_eq!(appended, Appended::Moved);
        }
        assert_eq!(lines(log), ["a", "b"]);
    });
}

#[test]
fn receipts_of_every_batch_are_kept_exactly() {
    on_each_store(|log| {
        let mut bodies: Vec<_> = (0..120).map(|number| format!("body {number}")).collect();
        bodies.extend(["", "done\n", "data 3\r\n\0倉庫"].map(String::from));
        let bodies: Vec<_> = bodies.iter().map(String::as_str).collect();
        append(log, "a", &bodies[..100]);
        append(log, "b", &bodies[95..]);
        let digests: Vec<_> = bodies.iter().chain(&["never filed"]).map(Digest::of).collect();
        let held = log.receipts(&digests).unwrap();
        assert_eq!(held.len(), bodies.len());
        assert!(bodies.iter().all(|body| held[&Digest::of(body)] == body.as_bytes()));
    });
}

#[test]
fn writers_take_turns_and_lose_nothing() {
    on_each_store(|log| {
        let name = |writer, turn| format!("{writer}.{turn}");
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let write = move |turn| append(log, &name(writer, turn), &[&name(writer, turn)]);
                scope.spawn(move || (0..3).for_each(write));
            }
        });
        let mut written = lines(log);
        written.sort();
        assert_eq!(written, (0..12).map(|n| name(n / 3, n % 3)).collect::<Vec<_>>());
        let digests: Vec<_> = written.iter().map(Digest::of).collect();
        assert_eq!(log.receipts(&digests).unwrap().len(), 12);
    });
}
