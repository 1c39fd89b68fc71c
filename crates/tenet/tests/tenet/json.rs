//! `docs/json.md` is read off real answers. Set `UPDATE_DOCS=1` to write it again.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use tenet_embed::testing::{Server, meanings};

use crate::shop::{RETRY, Shop, TASK};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/json.md");

const INTRODUCTION: &str = "# JSON answers

These are the fields that commands print under `--json`, read off real answers.
`UPDATE_DOCS=1 cargo test -p tenet json` writes this page again. Fields may be added, and none is
renamed. `list[{a, b}]` is a list of objects. A list shown as `list[]` holds plain values, or was
empty in the sample. [The exports](graph.md#export) have their own formats.

| Field | Values |
|---|---|
| `advice` | `act`, `reverify`, `abstain` or `unprovable`, as [the page on advice](advice.md) explains |
| `confidence` | `sure` or `possible`, as [the graph's guide](graph.md#edges) explains |
| `symbol` | a qualified name, or null outside every symbol |
| `why` | the reasons for an item, under `--explain` |
| `gaps` | sentences about what the answer could not see |

| Command | Fields |
|---|---|
";

fn fields(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            let shapes: BTreeSet<_> = items.iter().map(fields).collect();
            format!("[{}]", shapes.into_iter().max_by_key(String::len).unwrap_or_default())
        }
        Value::Object(object) => {
            let all: BTreeSet<_> =
                object.iter().map(|(name, it)| name.clone() + &fields(it)).collect();
            format!("{{{}}}", Vec::from_iter(all).join(", "))
        }
        _ => String::new(),
    }
}

#[test]
fn the_json_reference_has_the_fields_of_real_answers() {
    let (shop, mut page) = (Shop::without_record(), INTRODUCTION.to_owned());
    let mut ask = |command: &str, args: &[&str]| {
        let answer = shop.json(&[&command.split(' ').collect::<Vec<_>>(), args].concat());
        page += &format!("| `{command}` | `{}` |\n", fields(&answer));
        answer
    };
    for round in 0..3 {
        let test = "from mail.send import *\ndef test_it(): Mailer().send(1)\n";
        shop.write("src/test_send.py", format!("{test}# {round}\n"));
        shop.write(
            "src/post.py",
            format!("from mail.send import *\ndef post(): deliver({round})\n"),
        );
        shop.write("notes.txt", format!("{round}"));
        shop.commit("Post");
    }
    shop.git(&["mv", "notes.txt", "notes.old"]);
    shop.commit("Move");
    shop.write("logo.png", b"\0");
    shop.write("half.py", "def half(:\n");

    ask("init", &[]);
    let entry = ask("remember", &[RETRY, "--at", "src/mail/send.py::deliver"]);
    let [id, review] = ["id", "review"].map(|field| entry[field].as_str().unwrap());
    ask("review list", &[]);
    ask("review approve", &[review]);
    ask("review show", &[review]);
    let brief = ask("brief", &["deliver", "--at", "src/mail/send.py::deliver"]);
    ask("learn", &[brief["digest"].as_str().unwrap(), "correct"]);
    ask("calibrate", &[]);
    ask("predict", &["src/post.py"]);
    ask("knowledge list", &[]);
    ask("knowledge show", &[id]);
    let retirement = ask("knowledge retire", &[id]);
    ask("review reject", &[retirement["review"].as_str().unwrap()]);
    for command in ["status", "log", "index", "map"] {
        ask(command, &[]);
    }
    for command in ["find", "grep", "outline"] {
        ask(command, &["deliver"]);
    }
    ask("show", &["Mailer.send"]);
    crate::embeddings::use_endpoint(&shop, &Server::start(|request, _| meanings(request)));
    ask("embeddings index", &[]);
    ask("embeddings search", &[TASK]);
    ask("embeddings status", &[]);
    ask("embeddings forget", &[]);
    ask("trace", &["post", "deliver"]);
    ask("history", &["notes.old"]);
    shop.write("src/mail/send.py", "class Mailer:\n    def send(self, to): pass\n");
    shop.write("notes.old", "changed");
    ask("impact", &["--diff"]);

    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PATH, &page).unwrap();
    }
    assert_eq!(
        fs::read_to_string(PATH).unwrap(),
        page,
        "run `UPDATE_DOCS=1 cargo test -p tenet json`"
    );
}
