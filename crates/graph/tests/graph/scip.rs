use protobuf::Message;
use scip::types::{Document, Index as Scip, Occurrence};
use tenet_git::testing::TestRepo;
use tenet_graph::scip::{Imported, ScipError, coverage, forget, import};
use tenet_graph::{Confidence, Graph};

use crate::fixture::{label, read};

const FLEET: &str =
    "class Truck:\n    def load(self): pass\nclass Barge:\n    def load(self): pass\n";
const USE: &str =
    "def known(é, x): x.load()\ndef library(x): x.load()\ndef hidden(): eval('load')\n";

/// What an indexer that ran in `app` would write.
fn project() -> TestRepo {
    let repo = TestRepo::with(&format!("//- app/fleet.py\n{FLEET}//- app/use.py\n{USE}"));
    let occurrence = |symbol: &str, range: [i32; 3], symbol_roles| Occurrence {
        symbol: format!("scip-python python app 1 {symbol}"),
        range: range.into(),
        symbol_roles,
        ..Occurrence::default()
    };
    let document = |path: &str, occurrences| Document {
        relative_path: path.to_owned(),
        occurrences,
        ..Document::default()
    };
    let documents = vec![
        document(
            "fleet.py",
            vec![
                occurrence("Truck#load().", [1, 8, 12], 1),
                occurrence("Barge#load().", [3, 8, 12], 1),
            ],
        ),
        document(
            "use.py",
            vec![
                occurrence("Barge#load().", [0, 19, 23], 8),
                occurrence("json/load().", [1, 18, 22], 8),
                occurrence("Barge#load().", [2, 20, 24], 8),
            ],
        ),
        document("built.py", vec![]),
    ];
    std::fs::write(
        repo.scratch().join("index.scip"),
        Scip { documents, ..Scip::default() }.write_to_bytes().unwrap(),
    )
    .unwrap();
    repo
}

fn imported(repo: &TestRepo, root: Option<&str>) -> Result<Imported, ScipError> {
    read(repo, |index| import(index, &repo.scratch().join("index.scip"), root))
}

fn users(repo: &TestRepo, symbol: &str) -> Vec<String> {
    read(repo, |index| {
        let edges = Graph::new(index).to_symbol(index.symbols_named(symbol)[0]).edges;
        let mark = |confidence| if confidence == Confidence::Sure { "" } else { "?" };
        edges
            .iter()
            .map(|edge| {
                format!(
                    "{}{}",
                    mark(edge.confidence),
                    label(index, edge.from).replace("app/use.py::", "")
                )
            })
            .collect()
    })
}

#[test]
fn the_compilers_edges_win_until_the_file_changes() {
    let repo = project();
    let guessed = ["?known", "?library"];
    assert_eq!(users(&repo, "Barge.load"), guessed);
    let report = imported(&repo, None).unwrap();
    assert_eq!(
        (report.root.as_str(), report.files, report.references, report.absent.len()),
        ("app", 2, 2, 1)
    );
    assert_eq!(
        (users(&repo, "Barge.load"), users(&repo, "Truck.load")),
        (vec!["known".to_owned(), "hidden".to_owned()], vec![])
    );

    repo.write("app/fleet.py", format!("\n\n{FLEET}"));
    assert_eq!(users(&repo, "Barge.load"), ["known", "hidden"]);
    repo.write("app/use.py", format!("{USE}\n"));
    assert_eq!(users(&repo, "Barge.load"), guessed);
    assert_eq!(read(&repo, |index| (coverage(index).current, coverage(index).outdated)), (0, 2));

    repo.write("app/use.py", USE.replace('\n', "\r\n"));
    assert_eq!(users(&repo, "Barge.load"), ["known", "hidden"]);
    assert!(read(&repo, |index| forget(index).unwrap()));
    assert_eq!(users(&repo, "Barge.load"), guessed);
}

#[test]
fn a_file_that_changed_before_the_import_is_left_out() {
    let repo = project();
    repo.write("app/use.py", format!("import os\n{USE}"));
    assert_eq!(imported(&repo, None).unwrap().changed, ["app/use.py"]);
    assert_eq!(users(&repo, "Truck.load"), ["?known", "?library"]);
}

#[test]
fn a_bad_index_is_refused_and_damage_is_not_used() {
    let repo = project();
    assert!(matches!(imported(&repo, Some("web")), Err(ScipError::Elsewhere { documents: 3, .. })));
    imported(&repo, None).unwrap();
    let whole = std::fs::read(repo.scratch().join("index.scip")).unwrap();
    for bad in [
        &whole[..whole.len() - 3],
        b"",
        b"{\"documents\": []}",
        b"\x1f\x8b\x08",
        b"\x12\xff\xff\xff\xff\x07",
    ] {
        std::fs::write(repo.scratch().join("index.scip"), bad).unwrap();
        assert!(matches!(imported(&repo, None), Err(ScipError::Malformed(..))), "{bad:?}");
    }
    assert_eq!(users(&repo, "Barge.load"), ["known", "hidden"]);
    repo.write(".git/tenet/scip-1", [0xff; 40]);
    assert_eq!(users(&repo, "Barge.load"), ["?known", "?library"]);
    assert!(read(&repo, |index| coverage(index).is_damaged));
}
