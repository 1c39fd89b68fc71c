use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::shop::{RETRY, Run, Shop, assert_has, column, field};
use crate::team::keeps;
use crate::worker::STATS;

pub(super) fn token(shop: &Shop, name: &str, scopes: &str) -> String {
    field(&shop.json(&["token", "create", name, "--scope", scopes]), "token")
}

#[test]
fn a_token_keeps_to_its_scopes_and_never_gives_a_verdict() {
    let shop = Shop::new();
    let (server, reader, writer) =
        (shop.serve(&[]), token(&shop, "reader", "read"), token(&shop, "writer", "write,work"));
    let proposal = json!({ "text": RETRY, "at": "src" });
    server.post_as(&reader, "remember", proposal.clone()).error(403, "not_permitted");
    server.get_as(&writer, "export/record").error(403, "not_permitted");
    let review = server.post_as(&writer, "remember", proposal).json()["review"].clone();
    assert_eq!(
        server.get_as(&reader, "review/list").json()["reviews"][0]["author"]["agent"],
        "writer"
    );
    for (route, body) in [
        ("review/approve", json!({ "ids": [review] })),
        ("token/create", json!({ "name": "more", "scope": "read" })),
    ] {
        server.post_as(&writer, route, body).error(403, "person_required");
    }
    server.post_as(&writer, "repos", json!({ "folder": "." })).error(403, "person_required");
    shop.agent(&["token", "create", "more", "--scope", "read"]).ask().error(1, "person_required");
    shop.fails(&["remember", &format!("Use {reader}"), "--at", "."], 1, "secret");
    assert!(
        !fs::read_to_string(shop.root().join(".git/tenet-local/tokens.json"))
            .unwrap()
            .contains(&reader)
    );
}

#[test]
fn a_token_ends_when_it_expires_is_revoked_or_its_person_retires() {
    let shop = Shop::new();
    let (server, revoked) = (shop.serve(&[]), token(&shop, "revoked", "read"));
    shop.by("bob", &["task", "create", "Join"]).json();
    let bobs =
        field(&shop.by("bob", &["token", "create", "bobs", "--scope", "read"]).json(), "token");
    [&revoked, &bobs].iter().for_each(|it| _ = server.get_as(it, "status").json());
    shop.fails(&["token", "create", "revoked", "--scope", "read"], 1, "name_taken");
    assert_has(&shop.text(&["token", "revoke", "revoked"]), "Token `revoked` is revoked.");
    shop.carry(&["org", "retire", "bob@example.com", "--successor", "alice@example.com"]);
    // Last, since making a token forgets those that have expired.
    let brief = field(
        &shop.json(&["token", "create", "brief", "--scope", "read", "--expires", "1s"]),
        "token",
    );
    std::thread::sleep(std::time::Duration::from_secs(1));
    for (token, said) in [(revoked, "revoked"), (brief, "expired"), (bobs, "no access")] {
        assert_has(&server.get_as(&token, "status").error(401, "bad_token"), said);
    }
}

#[test]
fn a_guest_sees_nothing_that_the_clone_keeps_private() {
    let shop = Shop::new();
    shop.json(&["remember", "My own hunch", "--at", ".", "--private"]);
    let task = shop.task("Write to Jane Roe", &["--data", "customer"]);
    let (server, guest) = (shop.serve(&[]), token(&shop, "guest", "read,write,work"));
    assert_has(server.get("context?query=deliver").ok(), "My own hunch");
    for path in [
        "context?query=deliver",
        &format!("task/show?id={task}"),
        "log",
        "/tasks",
        "/brief?task=deliver",
    ] {
        let answered = server.get_as(&guest, path);
        assert!(!answered.ok().contains("hunch") && !answered.text.contains("Jane"), "{path}");
    }
    server.get_as(&guest, "note/list").error(403, "not_permitted");
    server
        .post_as(&guest, "remember", json!({ "text": "Mine", "at": ".", "private": true }))
        .error(403, "not_permitted");
    server.post_as(&guest, "work/next", json!({ "data": "customer" })).error(409, "no_work");
}

#[test]
fn a_remote_worker_claims_gets_its_code_and_submits_without_the_record() {
    let shop = Shop::with_settings(&format!(
        "[[gate]]\nname = \"one\"\nrun = \"grep -q 'return 1' {STATS}\""
    ));
    shop.git(&["config", "tenet.allowUnconfined", "true"]);
    shop.ratify(RETRY, ".", &[]);
    let task = shop.task("Count one bounce", &[]);
    let (server, worker, other) =
        (shop.serve(&[]), token(&shop, "builder", "work"), token(&shop, "other", "work"));
    server.get_as(&worker, "task/list").error(403, "not_permitted");
    let claim = server.post_as(&worker, "work/next", json!({})).json();
    assert_has(&field(&claim, "brief"), RETRY);
    let held = |name: &str, value: Value| {
        let mut body = json!({ "attempt": claim["attempt"], "lease": claim["lease"] });
        body.as_object_mut().unwrap().extend((!name.is_empty()).then(|| (name.to_owned(), value)));
        body
    };
    for route in ["work/source", "work/renew", "work/release", "work/submit"] {
        server.post_as(&other, route, held("", Value::Null)).error(403, "not_permitted");
    }

    let bundle = field(
        &server.post_as(&worker, "work/source", held("", Value::Null)).json(),
        "bundle_base64",
    );
    shop.git(&[
        "clone",
        "-q",
        &shop.save("work.bundle", BASE64_STANDARD.decode(bundle).unwrap()),
        "../remote",
    ]);
    assert!(!keeps(&shop, "../remote", RETRY));
    let patch = |files: &[(&str, &[u8])]| {
        files.iter().for_each(|(path, bytes)| {
            fs::write(shop.scratch().join("remote").join(path), bytes).unwrap()
        });
        shop.git(&["-C", "../remote", "add", "--all"]);
        held(
            "patch",
            format!(
                "{}\n\n",
                shop.git(&["-C", "../remote", "diff", "--cached", "--binary", "origin/base"])
            )
            .into(),
        )
    };
    assert_has(
        &server
            .post_as(&worker, "work/submit", held("patch", "Nonsense".into()))
            .error(400, "bad_file"),
        "does not apply",
    );
    server
        .post_as(&worker, "work/submit", patch(&[("logo.bin", b"\0\xff")]))
        .error(409, "gate_failed");
    let good = patch(&[(STATS, b"def count_bounces():\n    return 1\n")]);
    let submit = |mut body: Value, request: Value| {
        body["request"] = request;
        server.post_as(&worker, "work/submit", body)
    };
    let review = submit(good.clone(), "first".into()).json()["review"].clone();
    for request in [Value::Null, "first".into()] {
        assert_eq!(submit(good.clone(), request.clone()).json()["review"], review);
        submit(patch(&[("more.txt", b"More")]), request).error(409, "refused");
    }
    server.post("review/approve", json!({ "ids": [review] })).json();
    assert_eq!(
        (shop.state(&task), fs::read(shop.root().join("logo.bin")).unwrap()),
        ("done".into(), b"\0\xff".into())
    );
    assert_eq!(column(&shop.json(&["token", "list"])["tokens"], "name"), ["builder", "other"]);
}

#[test]
#[ignore = "needs bubblewrap: cargo xtask test-services"]
fn services_a_guests_gates_see_only_what_the_guest_may() {
    let (shop, other) = (Shop::new(), Shop::new());
    let gate = format!(
        "git log --format=%s; git cat-file --batch-all-objects --batch | grep -a H.sh; \
         ls {}/.git/tenet-local {}; false",
        shop.root().display(),
        other.root().display()
    );
    shop.write("tenet.toml", format!("[[gate]]\nname = 'nosy'\nrun = '{gate}'"));
    shop.commit("Settings");
    shop.propose("Hush", ".", &[]);
    other.write("theirs.txt", "");
    let server = shop.serve(&["--repo", &format!("other={}", other.root().display())]);
    let both = ["token", "create", "reader", "--scope", "work", "--scope", "read"];
    let (worker, reader) = (token(&shop, "builder", "work"), field(&shop.json(&both), "token"));
    for (token, can_read) in [(worker, false), (reader, true)] {
        shop.task("Make a change", &[]);
        let claim = server.post_as(&token, "work/next", json!({})).json();
        fs::write(format!("{}/new.txt", field(&claim, "worktree")), "New\n").unwrap();
        let held = json!({ "attempt": claim["attempt"], "lease": 1 });
        let said = server.post_as(&token, "work/submit", held).error(409, "gate_failed");
        assert_eq!(
            ["Settings", "Hush", "tokens.json", "theirs.txt"].map(|word| said.contains(word)),
            [true, can_read, false, false],
            "{said}"
        );
    }
}
