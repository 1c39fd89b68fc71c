use tenet_git::testing::TestRepo;
use tenet_graph::{Index, Options};

use crate::fixture::{check, read};

const TREE: &str = "//- src/a.py\npass\n//- src/gen/b.py\npass\n//- src/gen/keep.py\npass\n//- docs/c.txt\nwords\n";

fn skipped(repo: &TestRepo, settings: &str) -> Vec<String> {
    repo.write("tenet.toml", settings);
    read(repo, |index| {
        index
            .paths()
            .filter_map(|(file, path)| Some(format!("{path}: {}", index.skip(file)?)))
            .collect()
    })
}

#[test]
fn each_change_of_the_settings_holds_at_once() {
    let repo = TestRepo::with(TREE);
    repo.write("src/long.py", "pass\n".repeat(500));
    // Lets the stamps settle, so that only the settings say to look again.
    std::thread::sleep(std::time::Duration::from_millis(60));
    assert_eq!(
        skipped(&repo, "[index]\nexclude = ['gen/', '!keep.py']"),
        ["src/gen/b.py: left out by tenet.toml"]
    );
    assert_eq!(
        skipped(&repo, "\u{feff}[index]\r\ninclude = ['./src', '*.toml']\r\n"),
        ["docs/c.txt: left out by tenet.toml"]
    );
    assert_eq!(skipped(&repo, "[index]\nmax_file_kib = 1"), ["src/long.py: larger than 1 KiB"]);
    assert_eq!(skipped(&repo, "[[gate]]\nname = 'other'"), [""; 0]);
}

#[test]
fn include_keeps_the_manifests_that_imports_need() {
    check(
        "
//- tenet.toml
index.include = ['*.go']
//- go.mod
module mill
//- stone/a.go
package stone
func Grind() {}
//- main.go
package main
import \"mill/stone\"
func main() { stone.Grind() } // ->> Grind
",
    );
}

#[test]
fn a_mistake_is_named() {
    let repo = TestRepo::with(TREE);
    for (settings, named) in [
        ("[index]\n\nexlude = []", "tenet.toml:3: unknown field `exlude`"),
        ("[index]\ninclude = 'src'", "tenet.toml:2: invalid type"),
        ("[index]\nmax_file_kib = 0", "0 KiB is not from 1 to"),
        ("[index]\nexclude = ['{a']", "{a"),
    ] {
        repo.write("tenet.toml", settings);
        let error =
            Index::read(&repo.checkout(), &Options::default(), |_| ()).unwrap_err().to_string();
        assert!(error.contains(named), "{error}");
    }
}
