use std::fs;
use std::path::PathBuf;

use tenet_git::testing::TestRepo;
use tenet_graph::{Index, Options};

use crate::fixture::{defined, dump, read};

const TIDE: &str = "//- tide.py\ndef level(): return 4\n//- dock.py\nfrom tide import level\ndef moor(): level()\n";

fn cached(repo: &TestRepo, extension: &str) -> Vec<PathBuf> {
    let list = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|child| child.unwrap().path());
    let all = list(repo.root().join(".git/tenet")).flat_map(list);
    all.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

#[test]
fn any_damage_to_the_cache_leaves_the_answers_right() {
    let repo = TestRepo::with(TIDE);
    repo.write(
        "long.py",
        (0..400).map(|n| format!("def level{n}(): return level{}()\n", n + 1)).collect::<String>(),
    );
    let answers = || read(&repo, |index| dump(index, &["level", "level7"]));
    let right = answers();
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[3] ^= 1,
        |bytes| bytes.iter_mut().skip(5000).step_by(3001).for_each(|byte| *byte ^= 0x40),
        |bytes| bytes.fill(0xff),
    ];
    for (place, damage) in damages.into_iter().enumerate() {
        for extension in ["segment", "manifest"] {
            for path in cached(&repo, extension) {
                let mut bytes = fs::read(&path).unwrap();
                damage(&mut bytes);
                fs::write(path, bytes).unwrap();
            }
            assert!(answers() == right, "damage {place} to each {extension}");
            assert_eq!(read(&repo, Index::parsed), 0, "the cache is whole again");
        }
    }
}

#[test]
fn damage_to_each_page_in_turn_is_met_and_mended() {
    let repo = TestRepo::empty();
    repo.write(
        "long.py",
        (0..300).map(|n| format!("def level{n}(): return level{}()\n", n + 1)).collect::<String>(),
    );
    let line = || read(&repo, |index| index.symbol(index.symbols_named("level250")[0]).line);
    let mut page = 0;
    while line() == 251 {
        let path = cached(&repo, "segment").remove(0);
        let mut bytes = fs::read(&path).unwrap();
        let Some(byte) = bytes.get_mut(page * 4096 + 100) else { return assert!(page > 5) };
        *byte ^= 1;
        fs::write(path, bytes).unwrap();
        page += 1;
    }
    panic!("page {page} gave a wrong answer");
}

#[test]
fn a_cache_that_cannot_be_written_is_said_and_the_answer_stands() {
    let repo = TestRepo::with(TIDE);
    // A file in the folder's place stops even the superuser.
    repo.write(".git/tenet", "");
    assert_eq!(defined(&repo, "level"), ["tide.py"]);
    assert!(read(&repo, |index| index.unsaved().unwrap().contains(".git/tenet")));
}

#[test]
fn many_edits_leave_few_segments_and_lose_no_facts() {
    let repo = TestRepo::with(TIDE);
    for turn in 0..60 {
        repo.write("tide.py", format!("def level(): return {turn}\n"));
        read(&repo, Index::parsed);
    }
    assert!(cached(&repo, "segment").len() < 30);
    repo.write("tide.py", "def level(): return 0\n");
    assert_eq!(
        (read(&repo, Index::parsed), defined(&repo, "moor")),
        (0, vec!["dock.py".to_owned()])
    );
}

#[test]
fn writers_and_readers_at_once_each_see_their_own_write() {
    let repo = TestRepo::with(TIDE);
    std::thread::scope(|scope| {
        for writer in 0..6 {
            let repo = &repo;
            scope.spawn(move || {
                for turn in 0..12 {
                    let (path, name) = (format!("w{writer}.py"), format!("f{writer}_{turn}"));
                    repo.write(&path, format!("def {name}(): pass\n"));
                    assert_eq!(defined(repo, &name), [path]);
                }
            });
        }
    });
    let options = Options { verify: true, ..Options::default() };
    assert_eq!(Index::read(&repo.checkout(), &options, |index| index.totals().symbols).unwrap(), 8);
}
