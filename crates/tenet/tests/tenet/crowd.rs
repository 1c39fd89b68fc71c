//! The index under processes that run at once, or are ended in mid-work.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::shop::{Run, Shop, assert_has, column};
use crate::terminal::Session;

const FILES: usize = 240;

/// Enough text for several batches, most of it comments, which cost no resolution.
fn add_files(shop: &Shop, comment_lines: usize) {
    for n in 0..FILES {
        let comments: String =
            (0..comment_lines).map(|line| format!("# note{n} of{line} the hub\n")).collect();
        shop.write(
            &format!("f{n}.py"),
            format!("from hub import hub\n{comments}def f{n}(): hub()\n"),
        );
    }
    shop.write("hub.py", "def hub(): pass\n");
}

fn cache_folders(shop: &Shop) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(shop.root().join(".git/tenet")).into_iter().flatten().map(|it| it.unwrap().path())
}

/// How many files of the cache have an extension.
pub(crate) fn cached(shop: &Shop, extension: &str) -> usize {
    let files = cache_folders(shop).flat_map(|folder| fs::read_dir(folder).unwrap());
    files
        .filter(|file| file.as_ref().unwrap().path().extension().is_some_and(|it| it == extension))
        .count()
}

fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn many_processes_each_see_their_own_write_while_all_update_the_index() {
    let shop = &Shop::without_record();
    add_files(shop, 0);
    std::thread::scope(|threads| {
        for worker in 0..6 {
            threads.spawn(move || {
                for round in 0..3 {
                    let name = format!("w{worker}_{round}");
                    let draft = shop.scratch().join(&name);
                    fs::write(&draft, format!("def {name}(): pass\ndef user(): {name}()\n"))
                        .unwrap();
                    fs::rename(draft, shop.root().join(format!("w{worker}.py"))).unwrap();
                    assert_eq!(column(&shop.json(&["show", &name])["callers"], "symbol"), ["user"]);
                }
                assert_eq!(
                    shop.json(&["impact", "hub"])["affected"].as_array().unwrap().len(),
                    FILES
                );
            });
        }
    });
    let mut cold = shop.tenet(&["export", "json"]);
    let cold = cold.env("TENET_CACHE_DIR", shop.scratch().join("cold")).run().text();
    assert_eq!(shop.text(&["export", "json"]), cold);
}

#[test]
fn a_kill_keeps_the_finished_batches_and_damages_nothing() {
    // Not INT, which a script's background job ignores, and so all that it starts.
    for signal in [Signal::KILL, Signal::TERM] {
        let shop = Shop::without_record();
        add_files(&shop, 450);
        let mut child = shop.tenet(&["index"]).env("RAYON_NUM_THREADS", "1").spawn().unwrap();
        while cached(&shop, "segment") == 0 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(2));
        }
        send(&child, signal);
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        let index = shop.json(&["index"]);
        assert!(index["parsed"].as_u64() < index["files"].as_u64(), "{index}");
        assert_eq!(shop.json(&["show", "hub"])["callers"].as_array().unwrap().len(), FILES);
    }
}

#[test]
fn progress_has_phases_and_counts_and_an_interrupt_wipes_it() {
    let shop = Shop::without_record();
    shop.json(&["show", "deliver"]);
    add_files(&shop, 0);
    // While another process seems to be indexing, the program stays in a phase that can be seen.
    let other = File::create(cache_folders(&shop).next().unwrap().join("lock")).unwrap();
    other.lock().unwrap();

    let mut interrupted = Session::start(shop.tenet(&["index"]));
    interrupted.answer("Waiting for another process that is indexing", "");
    send(&interrupted.child, Signal::INT);
    let mut rest = Vec::new();
    interrupted.screen.read_to_end(&mut rest).ok();
    assert_eq!(interrupted.child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    assert!(rest.ends_with(b"\r\x1b[2K"), "{:?}", String::from_utf8_lossy(&rest));

    let mut session = Session::start(shop.tenet(&["index"]));
    session.answer("Waiting for another process that is indexing", "");
    // Counts are held back for the first 300 ms.
    std::thread::sleep(Duration::from_millis(350));
    drop(other);
    let shown = session.finish();
    for part in ["Indexing [", " files", "Resolving calls [", "1/1 commits"] {
        assert_has(&shown, part);
    }
}
