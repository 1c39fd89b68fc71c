use std::fs;

use tenet_git::Checkout;
use tenet_git::testing::TestRepo;
use tenet_graph::{Index, Options};

use crate::fixture::{defined, dump, read};

#[test]
fn only_new_content_is_parsed() {
    let repo = TestRepo::with("//- a.py\ndef a(): pass\n//- b.py\ndef b(): pass\n");
    assert_eq!([read(&repo, Index::parsed), read(&repo, Index::parsed)], [2, 0]);
    repo.git(&["mv", "a.py", "c.py"]);
    assert_eq!(read(&repo, Index::parsed), 0);
    repo.write("b.py", "def z(): pass\n");
    assert_eq!(read(&repo, Index::parsed), 1);
    repo.git(&["checkout", "-q", "b.py"]);
    assert_eq!(read(&repo, Index::parsed), 0);
}

#[test]
fn a_query_right_after_a_write_of_the_same_size_sees_it() {
    let repo = TestRepo::empty();
    for turn in 10..40 {
        repo.write("a.py", format!("def turn{turn}(): pass\n"));
        assert_eq!(defined(&repo, &format!("turn{turn}")), ["a.py"]);
    }
}

#[test]
fn a_write_that_puts_the_old_time_back_is_seen() {
    let repo = TestRepo::with("//- a.py\ndef old(): pass\n");
    let path = repo.root().join("a.py");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    // Lets the stamp settle, so that it is trusted.
    std::thread::sleep(std::time::Duration::from_millis(60));
    assert_eq!(defined(&repo, "old"), ["a.py"]);
    repo.write("a.py", "def new(): pass\n");
    fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    assert_eq!(defined(&repo, "new"), ["a.py"]);
}

#[test]
fn a_query_that_meets_a_changed_file_runs_again() {
    let repo = TestRepo::with("//- a.py\ndef old(): pass\n");
    let source = read(&repo, |index| {
        repo.write("a.py", "def new(): pass\n");
        let file = index.file("a.py").unwrap();
        (index.source(file), index.symbols_named("new").len())
    });
    assert_eq!(source, ("def new(): pass\n".to_owned(), 1));
}

#[test]
fn work_trees_share_facts_and_keep_their_own_answers() {
    let repo = TestRepo::with("//- a.py\ndef shared(): pass\n");
    read(&repo, Index::parsed);
    repo.git(&["worktree", "add", "-q", "inner"]);
    repo.write("inner/b.py", "def own(): pass\n");
    let inner = Checkout::discover(&repo.root().join("inner")).unwrap();
    let answer = Index::read(&inner, &Options::default(), |index| {
        (index.parsed(), index.symbols_named("own").len())
    });
    assert_eq!(answer.unwrap(), (1, 1));
    assert_eq!(
        (defined(&repo, "own"), defined(&repo, "shared")),
        (vec![], vec!["a.py".to_owned()])
    );
}

const NAMES: [&str; 4] = ["oak", "elm", "ash", "fir"];

/// SplitMix64, so that a seed replays a failure.
struct Dice(u64);

impl Dice {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        options[((mixed ^ (mixed >> 27)) >> 16) as usize % options.len()]
    }

    fn path(&mut self) -> String {
        format!(
            "{}{}.{}",
            self.pick(&["", "pkg/"]),
            self.pick(&NAMES),
            self.pick(&["py", "ts", "go"])
        )
    }

    /// Code that imports, extends and calls other files of the same few names, cycles and all.
    fn code(&mut self, path: &str) -> String {
        let [a, b, c, d] = [(); 4].map(|()| self.pick(&NAMES));
        match path.rsplit('.').next() {
            Some("py") => format!(
                "from {a} import *\nfrom .{b} import {c}\nclass {d}({c}):\n  def {a}(self): return {b}().{c}()\n"
            ),
            Some("ts") => format!(
                "import {{ {a} }} from './{b}'\nexport * from './{c}'\nexport const {d} = () => {a}().{c}()\n"
            ),
            _ => {
                format!("package p\ntype {a} struct {{ {b} }}\nfunc (x {c}) {d}() {{ x.{b}() }}\n")
            }
        }
    }
}

#[test]
fn an_incremental_index_equals_a_cold_one() {
    for seed in 0..4 {
        let (repo, mut dice) = (TestRepo::with("//- go.mod\nmodule p\n"), Dice(seed));
        repo.git(&["branch", "other"]);
        for step in 0..60 {
            let (path, other) = (dice.path(), dice.path());
            match dice.pick(&[
                "write", "write", "write", "write", "write", "remove", "rename", "copy", "switch",
            ]) {
                "write" => repo.write(&path, dice.code(&path)),
                "remove" => _ = fs::remove_file(repo.root().join(path)),
                "rename" => _ = fs::rename(repo.root().join(path), repo.root().join(other)),
                "copy" => repo.write(&other, fs::read(repo.root().join(path)).unwrap_or_default()),
                _ => {
                    repo.commit("step");
                    repo.git(&["switch", "-q", dice.pick(&["main", "other"])]);
                }
            }
            let cold = Options {
                cache_dir: Some(repo.scratch().join(format!("cold{step}"))),
                ..Options::default()
            };
            let cold = Index::read(&repo.checkout(), &cold, |index| dump(index, &NAMES)).unwrap();
            assert!(read(&repo, |index| dump(index, &NAMES)) == cold, "seed {seed}, step {step}");
        }
    }
}
