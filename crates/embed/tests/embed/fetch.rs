use std::fs;

use tempfile::TempDir;
use tenet_embed::testing::{Reply, Server};
use tenet_embed::{ModelFolder, Pace, Pin, PinnedModel};

use crate::assert_fails;

const TINY: PinnedModel = PinnedModel {
    name: "acme/tiny",
    revision: "r1",
    files: &[Pin {
        name: "weights",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    }],
};

fn folder() -> (TempDir, ModelFolder) {
    let models = tempfile::tempdir().unwrap();
    let folder = ModelFolder::new(models.path(), TINY);
    (models, folder)
}

#[test]
fn a_model_is_fetched_once_from_its_revision_and_through_a_redirect() {
    let hub = Server::start(|_, before| match before {
        0 => Reply::Whole(302, "location: /blob\r\n", Vec::new()),
        _ => Reply::ok("abc"),
    });
    let (_models, folder) = folder();
    assert_fails(folder.check(Pace::Query), "not fetched");
    let mut last = (0, 0);
    assert_eq!(folder.fetch(&hub.url, |done, total| last = (done, total)).unwrap(), 3);
    assert_eq!(last, (3, 3));
    assert_eq!(folder.fetch(&hub.url, |_, _| {}).unwrap(), 0);
    assert_eq!(hub.requests().len(), 2);
    assert!(hub.requests()[0].head.starts_with("GET /acme/tiny/resolve/r1/weights "));
    assert!(folder.remove().unwrap() && !folder.remove().unwrap());
}

#[test]
fn a_bad_download_leaves_nothing() {
    let hub = Server::start(|_, before| match before {
        0 => Reply::Cut(b"abc".into()),
        1 => Reply::ok("ab"),
        2 => Reply::ok("abd"),
        3 => Reply::ok("abc, and much more"),
        _ => Reply::Whole(404, "", b"abc".into()),
    });
    let (_models, folder) = folder();
    for problem in ["cut short", "at 2 of 3 bytes", "SHA-256", "more than its 3 bytes", "404"] {
        assert_fails(folder.fetch(&hub.url, |_, _| {}), problem);
        let left = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().file_name());
        assert_eq!(left.collect::<Vec<_>>(), ["lock"]);
    }
    assert_fails(folder.fetch("no address", |_, _| {}), "HF_ENDPOINT");
}

#[test]
fn a_damaged_file_is_named_and_fetched_again() {
    let hub = Server::start(|_, _| Reply::ok("abc"));
    let (_models, folder) = folder();
    folder.fetch(&hub.url, |_, _| {}).unwrap();
    for (content, problem) in [("a", "cut short"), ("abd", "altered"), ("", "cut short")] {
        fs::write(folder.path().join("weights"), content).unwrap();
        assert_fails(folder.check(Pace::Query), problem);
        assert_eq!(folder.fetch(&hub.url, |_, _| {}).unwrap(), 3);
        folder.check(Pace::Query).unwrap();
    }
}

#[test]
fn a_query_notices_a_change_after_the_file_was_checked() {
    let (_models, folder) = folder();
    let weights = folder.path().join("weights");
    folder.fetch(&Server::start(|_, _| Reply::ok("abc")).url, |_, _| {}).unwrap();
    while !weights.with_extension("checked").exists() {
        folder.check(Pace::Query).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    let modified = fs::metadata(&weights).unwrap().modified().unwrap();
    fs::write(&weights, "abd").unwrap();
    fs::File::open(&weights).unwrap().set_modified(modified).unwrap();
    assert_fails(folder.check(Pace::Query), "altered");
}

#[test]
fn fetches_at_once_download_once() {
    let hub = Server::start(|_, _| Reply::ok("abc"));
    let (_models, folder) = folder();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| folder.fetch(&hub.url, |_, _| {}).unwrap());
        }
    });
    assert_eq!(hub.requests().len(), 1);
}
