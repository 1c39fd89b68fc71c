use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use tenet_git::testing::TestRepo;
use tenet_graph::Skip;

use crate::fixture::{defined, read};

fn indexed(repo: &TestRepo) -> Vec<String> {
    read(repo, |index| index.files().map(|file| index.path(file).to_owned()).collect())
}

fn skipped(repo: &TestRepo) -> Vec<(String, Skip)> {
    read(repo, |index| {
        index
            .paths()
            .filter_map(|(file, path)| Some((path.to_owned(), index.skip(file)?.clone())))
            .collect()
    })
}

#[test]
fn gits_ignore_rules_hold_but_not_for_tracked_files() {
    let repo = TestRepo::with("//- build/kept.py\npass\n");
    repo.write(".gitignore", "build/\n*.log\n!wanted.log\n");
    repo.write(".git/info/exclude", "mine.py\n");
    for path in ["build/made.py", "noise.log", "wanted.log", "mine.py", "new.py"] {
        repo.write(path, "pass\n");
    }
    assert_eq!(indexed(&repo), [".gitignore", "build/kept.py", "new.py", "wanted.log"]);
}

#[test]
fn a_repository_with_no_commit_is_indexed() {
    let repo = TestRepo::empty();
    assert!(indexed(&repo).is_empty());
    repo.write("a.py", "def first(): pass\n");
    assert_eq!(defined(&repo, "first"), ["a.py"]);
}

#[test]
fn submodules_are_indexed_and_other_repositories_inside_are_not() {
    let library = TestRepo::with("//- lib.py\ndef lent(): pass\n");
    let repo = TestRepo::with("//- a.py\npass\n");
    let source = library.root().to_str().unwrap();
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", source, "deps/lib"]);
    repo.git(&["clone", "-q", source, "stray"]);
    assert_eq!(defined(&repo, "lent"), ["deps/lib/lib.py"]);
    repo.git(&["submodule", "deinit", "-q", "-f", "deps/lib"]);
    assert_eq!(skipped(&repo), [("deps/lib".to_owned(), Skip::Folder)]);
}

#[test]
fn what_cannot_be_searched_is_listed_with_why() {
    let repo = TestRepo::empty();
    repo.write("bundle.js", "function a(){}".repeat(2000));
    repo.write("logo.png", b"\x89PNG\0\0");
    symlink(".", repo.root().join("loop")).unwrap();
    fs::File::create(repo.root().join("huge.py")).unwrap().set_len(2 << 30).unwrap();
    let reasons: Vec<_> =
        skipped(&repo).iter().map(|(path, why)| format!("{path}: {why}")).collect();
    assert_eq!(
        reasons,
        [
            "bundle.js: minified",
            "huge.py: larger than 4096 KiB",
            "logo.png: binary",
            "loop: a symbolic link"
        ]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_listed() {
    let repo = TestRepo::empty();
    fs::write(repo.root().join(std::ffi::OsStr::from_bytes(b"caf\xe9.py")), "pass\n").unwrap();
    assert_eq!(skipped(&repo), [("caf\u{fffd}.py".to_owned(), Skip::NameNotUtf8)]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let repo = TestRepo::empty();
    let text = "def opener():\n    pass\n\ndef closer():\n    pass\n";
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    repo.write("bom.py", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    repo.write("wide.py", utf16);
    repo.write("地図/LOUD.PY", text);
    read(&repo, |index| {
        let found = index.symbols_named("closer");
        assert_eq!(found.len(), 3);
        for symbol in found {
            assert_eq!((index.symbol(symbol).line, index.source(symbol.file).as_str()), (4, text));
        }
    });
}
