//! One suite for every store.

use tenet_git::Checkout;
use tenet_git::testing::TestRepo;
use tenet_record::{Digest, GitStore, MemoryStore, Move, RecordError, Slot, Store, Turn};

use crate::{append, lines, receipts};

fn on_each_store(test: impl Fn(&dyn Store)) {
    test(&MemoryStore::default());

    let repo = TestRepo::empty();
    test(&GitStore::new(&repo.checkout()));
    repo.git(&["fsck", "--strict"]);

    repo.git(&["init", "-q", "--object-format=sha256", "long"]);
    test(&GitStore::new(&Checkout::discover(&repo.root().join("long")).unwrap()));
    repo.git(&["-C", "long", "fsck", "--strict"]);
}

#[test]
fn lines_come_back_in_order() {
    on_each_store(|store| {
        assert!(store.tips().unwrap().is_empty());
        append(store, "a\nb", &[]);
        append(store, "c", &[]);
        assert_eq!(lines(store), ["a", "b", "c"]);
    });
}

#[test]
fn a_ref_moves_only_from_where_it_was_read() {
    on_each_store(|store| {
        append(store, "a", &[]);
        let old = store.tips().unwrap()[&Slot::Record].clone();
        append(store, "b", &[]);
        for from in [Some(old.clone()), None] {
            let back = Move { slot: Slot::Record, from, to: old.clone() };
            assert!(matches!(store.lock().unwrap().move_refs(&[back]), Err(RecordError::Moved)));
        }
        assert_eq!(lines(store), ["a", "b"]);
    });
}

#[test]
fn shelves_merge_as_a_union_less_what_is_redacted() {
    on_each_store(|store| {
        let bodies: Vec<_> = (0..60).map(|number| number.to_string()).collect();
        let bodies: Vec<_> = bodies.iter().map(String::as_str).collect();
        let digests: Vec<_> = bodies.iter().map(Digest::of).collect();
        append(store, "a", &bodies[..40]);
        let theirs = store.tips().unwrap();
        let erased = Turn::wait(store).unwrap().erase(&digests[..20].iter().copied().collect());
        append(store, "b", &bodies[40..]);
        assert_eq!((erased.unwrap(), receipts(store, &digests).len()), (20, 40));

        let redacted = [digests[0], digests[59]].into();
        Turn::wait(store).unwrap().merge_receipts(&theirs, &redacted).unwrap();
        let held = receipts(store, &digests);
        assert_eq!((held.len(), held.contains_key(&digests[0])), (59, false));
    });
}

#[test]
fn the_same_receipts_make_the_same_shelves() {
    on_each_store(|store| {
        append(store, "a", &["text"]);
        let before = store.tips().unwrap();
        let mut turn = Turn::wait(store).unwrap();
        turn.erase(&[Digest::of("text")].into()).unwrap();
        drop(turn);
        append(store, "b", &["text"]);
        let changed = store.tips().unwrap().into_iter().filter(|(slot, tip)| before[slot] != *tip);
        assert_eq!(changed.map(|(slot, _)| slot).collect::<Vec<_>>(), [Slot::Record]);
    });
}

#[test]
fn receipts_of_every_batch_are_kept_exactly() {
    on_each_store(|store| {
        let mut bodies: Vec<_> = (0..120).map(|number| format!("body {number}")).collect();
        bodies.extend(["", "done\n", "data 3\r\n\0倉庫"].map(String::from));
        let bodies: Vec<_> = bodies.iter().map(String::as_str).collect();
        append(store, "a", &bodies[..100]);
        append(store, "b", &bodies[95..]);
        let digests: Vec<_> = bodies.iter().chain(&["never filed"]).map(Digest::of).collect();
        let held = receipts(store, &digests);
        assert_eq!(held.len(), bodies.len());
        assert!(bodies.iter().all(|body| held[&Digest::of(body)] == body.as_bytes()));
    });
}

#[test]
fn writers_take_turns_and_lose_nothing() {
    on_each_store(|store| {
        let name = |writer, turn| format!("{writer}.{turn}");
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let write = move |turn| append(store, &name(writer, turn), &[&name(writer, turn)]);
                scope.spawn(move || (0..3).for_each(write));
            }
        });
        let mut written = lines(store);
        written.sort();
        assert_eq!(written, (0..12).map(|n| name(n / 3, n % 3)).collect::<Vec<_>>());
        let digests: Vec<_> = written.iter().map(Digest::of).collect();
        assert_eq!(receipts(store, &digests).len(), 12);
    });
}
