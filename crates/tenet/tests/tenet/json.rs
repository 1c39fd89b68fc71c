//! `docs/json.md` is read off real answers. Set `UPDATE_DOCS=1` to write it again.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use tenet_embed::testing::{Server, meanings};
use tenet_http::testing::{Reply, Request};
use tenet_model::testing::Answer;

use crate::meddling::append;
use crate::shop::{RETRY, Run, Shop, TASK, field};
use crate::team::{Team, new_key};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/json.md");

const INTRODUCTION: &str = "# JSON answers

These are the fields that commands print under `--json`, read off real answers.
`UPDATE_DOCS=1 cargo test -p tenet json` writes this page again. Fields may be added, and none is
renamed. `list[{a, b}]` is a list of objects. A list shown as `list[]` holds plain values, or was
empty in the sample. [The exports](graph.md#export) and [those of the record](record/README.md#files) have
their own formats.

`receipt release` and `receipt redact` answer as `receipt hold` does. Each `trust` command that opens a
review, and each `org` command about seats and emails, answers as `trust enrol` does; the other `org` commands that open
one as `org apply`; and each `knowledge` command as `knowledge retire`. `work renew` and `work release` answer as
`work friction`, `change list` as `review list`, and `change fault` and each of the `tasks` of `task list` as `task show`.
`workflow show` and `workflow cancel` answer as `workflow run`, where each step is an object of such nodes by key. `task plan`, `task answer`,
`effect resolve` and each `job` command that acts on one answer as `job done`, and `job practice` as `remember`. `schedule list`, `pause`, `resume` and
`withdraw` have `schedules`, each as `schedule declare` gives it. The `models`, `budget`, `spend` and `secret` commands answer as the one shown, or
as `trust enrol` if they open a review.
`token revoke` answers as `token list`, and `forge show` and `unset` as `forge set`. `forge sync` is in [the API's description](server.md#the-api), as are
`ledger status` and `rows`, and the `projection`, `disclosure`, `reading`, `app`, `owner` and `handoff` commands. `ledger adopt` and `abandon` give `{events, gaps[], has_ledger, written}`,
`ledger login add` gives `{bound, name, owner, person, role, url}`, `bus add` gives `{name, password, role, subject, url, user}`, and `dev` one line of `{accounts, bus, database, env}`.
Every analysis answers as `analyze twins`. Each `kind` of finding has fields of its own, which are in the API's description, as are the other `inbox` commands.
`trail back`, `branch` and `resume` answer as `trail show`, `trail save` and `forget` as `trail list`, and each `presence` command as `presence list`.
`rollback` answers as `deploy`, each of whose `recalls` is `{branch, commit, revert, task}`. `reflex propose` answers as `remember`, and `fleet restart` as one of the `firings` of `reflex list`.
`server claim` and `release` answer as one of the `leaders` of `server status`, `server start`, `stop` and `logs` as `{lines[], server}`, and `server provision` also has `script` and `sha256`.
The API's description has the other `fleet` commands, and the fields of `instances` and `firings`.
`hosts uninstall` answers as `hosts install`, and `pressure raise` as `concern raise`. When `verify`
fails, each of its `problems` has `event`, `number` and `why`. It, `check`, `doctor` and
`knowledge export --check` have `error` only when they find something, beside the rest of their answer. So do
`review approve` when an approved change did not land, and `work run` when an attempt was not submitted.

| Field | Values |
|---|---|
| `advice` | `act`, `reverify`, `abstain` or `unprovable`, as [the page on advice](briefs.md#advice) explains |
| `confidence` | `sure` or `possible`, as [the graph's guide](graph.md#edges) explains |
| `symbol` | a qualified name, or null outside every symbol |
| `why` | the reasons for an item, under `--explain` |
| `*_micros` | millionths of a currency's unit, which for models is the US dollar |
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
    let team = Team::around(Shop::without_record());
    let (shop, mut page) = (&team.alice, INTRODUCTION.to_owned());
    let mut ask = |command: &str, args: &[&str]| {
        let done = shop.tenet(&[&command.split(' ').collect::<Vec<_>>(), args].concat()).ask();
        let answer: Value = serde_json::from_str(&done.stdout).unwrap();
        assert!(done.exit == Some(0) || answer["error"]["code"] == "found", "{done:?}");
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
    let entry = shop.json(&["remember", RETRY, "--at", "src/mail/send.py::deliver"]);
    let [id, review] = ["id", "review"].map(|field| entry[field].as_str().unwrap());
    ask("review list", &[]);
    ask("review approve", &[review]);
    ask("review show", &[review]);
    let note = field(&ask("remember --private", &["oak", "--at", "src/mail"]), "id");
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
    let twin = |name| {
        format!(
            "def {name}(a, b):\n    return [a + b * n for n in range(a) if n > b or n < a - b] + sorted([a, b, a * b])\n"
        )
    };
    shop.write("twins.py", twin("one") + &twin("other"));
    ask("analyze twins", &[]);
    ask("explore", &["Mailer.send", "--note", "Here"]);
    shop.json(&["trail", "save", "mail"]);
    ask("trail show", &[]);
    ask("trail compare", &["mail"]);
    ask("trail list", &[]);
    shop.write("body.txt", "return 1\n");
    let preview = ask("edit preview", &["--symbol", "one", "--body", "body.txt"]);
    ask("edit commit", &[&field(&preview, "id")]);
    ask("edit recover", &[]);
    ["twins.py", "body.txt"]
        .into_iter()
        .for_each(|it| fs::remove_file(shop.root().join(it)).unwrap());
    shop.json(&["presence", "set", "Reading", "--at", "src/mail"]);
    ask("presence list", &[]);
    ask("inbox leave", &["It hangs", "--at", "src/mail"]);
    ask("inbox list", &[]);
    crate::embeddings::use_endpoint(shop, &Server::start(|request, _| meanings(request)));
    ask("embeddings index", &[]);
    ask("embeddings search", &[TASK]);
    ask("embeddings status", &[]);
    ask("embeddings forget", &[]);
    ask("trace", &["post", "deliver"]);
    ask("history", &["notes.old"]);
    shop.write("src/mail/send.py", "class Mailer:\n    def send(self, to): pass\n");
    shop.write("notes.old", "changed");
    ask("impact", &["--diff"]);
    ask("knowledge stale", &[]);
    let checks = ["--forbid", "deliver($A)", "--forbid-import", "src/mail"];
    let rule = ask("remember", &[&["Post by the queue", "--at", "src"], &checks[..2]].concat());
    ask("review edit", &[&field(&rule, "review"), "Post through the queue"]);
    shop.ratify("Tests post", "src/test_send.py", &checks[2..]);
    shop.write("AGENTS.md", "- Read `src/mail/lost.py`\n\n@more.md\n");
    ask("check", &[]);
    ask("knowledge import", &[]);
    for command in ["knowledge usage", "knowledge export", "hosts list"] {
        ask(command, &[]);
    }
    ask("hosts install", &["claude", "--dry-run"]);
    ask("concern raise", &["src/mail", "Slow"]);
    ask("signals", &[]);
    let kept = field(&shop.json(&["remember", "--private", "yew", "--at", "."]), "id");
    ask("note promote", &[&kept]);
    ask("personal list", &[]);

    ask("note list", &[]);
    ask("note propose", &[&note]);
    ask("note forget", &[&note]);
    shop.sync();
    let bob = team.member("bob");
    bob.propose("ash", ".", &[]);
    ask("import", &[&shop.save("bob.jsonl", bob.text(&["export", "proposals"]))]);
    bob.propose("elm", ".", &[]);
    bob.sync();
    ask("sync", &[]);
    let digest = field(&ask("receipt file", &["notes.old"]), "digest");
    ask("receipt hold", &[&digest, "--why", "Audit"]);
    ask("receipt show", &[&digest]);
    ask("receipt list", &[]);
    let [recovery, key] = ["recovery", "key"].map(|name| new_key(shop, name));
    let asked = ask("trust enrol", &["--key", &recovery, "--use", "recovery"]);
    shop.json(&["review", "approve", &field(&asked, "review")]);
    ask("trust recover", &["--recovery-key", &recovery, "--key", &key]);
    ask("trust show", &[]);
    shop.write("compose.yaml", "services:\n  mail: { build: src }\n");
    shop.write("src/mail.proto", "");
    shop.write("tenet.toml", "gate = [{ name = 'tests', run = 'true' }]\nenvironment = [{ name = 'live', deploy = 'true' }]");
    shop.commit("Gate");
    ask("org suggest", &[]);
    let batch =
        "step = [{ do = 'expose', contract = 'mail', position = 'board', scopes = ['db'] }]";
    let asked = ask("org apply", &[&shop.save("org.toml", batch)]);
    shop.json(&["review", "approve", &field(&asked, "review")]);
    for command in ["org show", "org processes"] {
        ask(command, &[]);
    }
    let task = field(&ask("task create", &["Change send"]), "id");
    let attempt = field(&ask("work next", &[]), "attempt");
    ask("work friction", &[&attempt, "--lease", "1", "Slow"]);
    shop.json(&["work", "release", &attempt, "--lease", "1"]);
    let edit = "echo 'def post(): pass' > src/post.py";
    shop.task("Rest", &["--after", &task]);
    let ran = shop.json(&["work", "run", "--once", "--", "sh", "-c", edit]);
    ask("work submit", &[&field(&ran, "attempt"), "--lease", "2"]);
    ask("route", &["src"]);
    shop.commit("Move on");
    let review = field(&ask("change refresh", &[&task]), "review");
    let candidate = shop.json(&["review", "show", &review])["candidate"].clone();
    shop.json(&["review", "approve", &review]);
    for command in ["change land", "change drop", "task show"] {
        ask(command, &[&task]);
    }
    ask("deploy", &["main"]);
    shop.carry(&["reflex", "propose", "down", "--when", "up == 0", "--run", "true"]);
    for command in ["fleet show", "reflex list", "server status", "commands"] {
        ask(command, &[]);
    }
    ask("task cancel", &[&shop.task("Never", &[])]);
    ask("work clean", &[]);
    let root = field(&ask("workflow run", &["person", "Sign"]), "id");
    let job = field(&shop.member(&root, "job"), "id");
    ask("task note", &[&job, "Half"]);
    ask("workflow list", &[]);
    ask("job done", &[&job, "--evidence", "I did"]);
    ask(
        "schedule declare",
        &["often", "--workflow", "optimize", "--every", "1s", "--convener", "board"],
    );
    std::thread::sleep(std::time::Duration::from_secs(1));
    ask("tick", &[]);
    shop.carry(&["budget", "set", "1"]);
    let _model = shop.model("standard", vec![Answer::text("Yes")], &[]);
    shop.task("Is it?", &["--judgment"]);
    ask("work loop", &["--until-idle"]);
    ask("models probe", &[]);
    ask("budget show", &[]);
    ask("usage", &["--calls"]);
    shop.carry(&["org", "open", "ops"]);
    shop.carry(&["org", "seat", "ops", "alice@example.com"]);
    shop.carry(&["spend", "grant", "ops", "--limit", "EUR=9", "--to", "acme"]);
    ask("spend reserve", &["1", "EUR", "--as", "ops", "--to", "acme", "--because", "Ink"]);
    ask("spend list", &[]);
    shop.tenet(&["secret", "set", "maker", "--store", "file"]).feed(b"not-a-real-key").text();
    ask("secret list", &[]);
    ask("token create", &["builder", "--scope", "read"]);
    ask("token list", &[]);
    let forge = tenet_http::testing::Server::start(|_: &Request, _| Reply::ok("{}"));
    ask("forge set", &["gitea", &format!("{}/acme/shop", forge.url), "--secret", "maker"]);
    shop.json(&["forge", "unset"]);
    shop.task("Add a file", &[]);
    let others = [
        ("candidate` in a review of a change", candidate),
        ("work run`", shop.json(&["work", "run", "--", "touch", "new"])),
    ];
    let lists = ["board", "report"].map(|command| (command, shop.json(&[command])));
    ask("verify", &[]);
    shop.write(".claude/settings.json", "{");
    ask("doctor", &[]);
    append(shop, "not an event\n");
    let bad = field(&shop.json(&["log", "--refused"])["events"][0], "id");
    ask("dismiss", &[&bad, "--why", "A broken script"]);
    others.iter().for_each(|(what, it)| page += &format!("| `{what} | `{}` |\n", fields(it)));
    for (command, answer) in lists {
        let names = Vec::from_iter(answer.as_object().unwrap().keys().cloned()).join(", ");
        page += &format!("| `{command}` | `{{{names}}}`, with tasks and reviews as above |\n");
    }

    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PATH, &page).unwrap();
    }
    assert_eq!(
        fs::read_to_string(PATH).unwrap(),
        page,
        "run `UPDATE_DOCS=1 cargo test -p tenet json`"
    );
}
