//! Changes as pull requests, on a real Gitea.

use reqwest::Method;
use serde_json::{Value, json};
use tenet_git::testing::TestRepo;
use tenet_http::testing::{Reply, Request, Server};

use super::Answered;
use crate::gitea::url;
use crate::modelling::until;
use crate::shop::{RETRY, Run, Shop, assert_has, column, field};
use crate::team::{Team, new_key};
use crate::trust::require_signatures;
use crate::worker::STATS;

const ONE: &str = "def count_bounces():\n    return 1\n";
const SHIPS: &str = "[change]\nland = 'forge'\n[[workflow]]\nname = 'ship'\nversion = 1\n[[workflow.step]]\nship = { command = 'true' }";

pub(super) fn site() -> String {
    format!(
        "http://{}",
        std::env::var("TENET_TEST_GITEA").expect("`cargo xtask test-services` sets it")
    )
}

pub(super) fn gitea(account: &str, method: Method, path: &str, body: Value) -> Answered {
    let request = super::client()
        .request(method, format!("{}/api/v1/{path}", site()))
        .basic_auth(account, Some(account));
    request.header("content-type", "application/json").body(body.to_string()).into()
}

/// Alice's clone and her repository there, where Bob is linked and holds the board, and Carol is nobody.
struct Hosted {
    shop: Shop,
    name: &'static str,
    token: String,
}

impl Hosted {
    fn new(name: &'static str, settings: &str) -> Self {
        let shop = Shop::with_settings(settings);
        shop.git(&["remote", "add", "origin", &url("alice", name)]);
        shop.git(&["push", "-q", "origin", "main"]);
        let scopes = ["write:repository", "write:issue", "read:user"];
        let token = field(
            &gitea(
                "alice",
                Method::POST,
                "users/alice/tokens",
                json!({ "name": name, "scopes": scopes }),
            )
            .json(),
            "sha1",
        );
        shop.tenet(&["secret", "set", "gitea", "--store", "file"]).feed(token.as_bytes()).text();
        let it = Self { shop, name, token };
        until(|| it.call("alice", Method::GET, "branches/main", Value::Null).status == 200);
        it.call("alice", Method::PUT, "collaborators/bob", json!({ "permission": "write" })).ok();
        it.shop.json(&[
            "forge",
            "set",
            "gitea",
            &format!("{}/alice/{name}", site()),
            "--secret",
            "gitea",
        ]);
        it.shop.carry(&["org", "seat", "board", "bob@example.com"]);
        it.shop.carry(&["org", "link", "bob@example.com", "--forge", "bob"]);
        it.shop.sync();
        it
    }

    fn call(&self, account: &str, method: Method, path: &str, body: Value) -> Answered {
        gitea(account, method, &format!("repos/alice/{}/{path}", self.name), body)
    }

    fn read(&self, path: &str) -> Value {
        self.call("alice", Method::GET, path, Value::Null).json()
    }

    #[track_caller]
    fn sync(&self) -> Value {
        self.shop.json(&["forge", "sync"])
    }

    fn shown(&self, review: &str) -> Value {
        self.shop.json(&["review", "show", review])
    }

    /// Gitea takes in a push a moment after it.
    fn commit(&self, review: &str) -> String {
        let commit = field(&self.shown(review)["candidate"], "commit");
        until(|| {
            self.read("pulls/1")["head"]["sha"] == commit
                && self.read("pulls/1/commits")[0]["sha"] == commit
        });
        commit
    }

    fn review(&self, account: &str, event: &str, commit: &str) {
        self.call(
            account,
            Method::POST,
            "pulls/1/reviews",
            json!({ "event": event, "commit_id": commit, "body": format!("Says {account}") }),
        )
        .ok();
    }

    fn status(&self, commit: &str) -> String {
        let all = self.read(&format!("commits/{commit}/status"))["statuses"].take();
        field(
            all.as_array().unwrap().iter().find(|it| it["context"] == "tenet/review").unwrap(),
            "status",
        )
    }

    fn merge(&self, style: &str) {
        until(|| {
            self.call("bob", Method::POST, "pulls/1/merge", json!({ "Do": style })).status == 200
        });
    }

    fn start_shipping(&self) -> String {
        field(&self.shop.json(&["workflow", "run", "ship"]), "id")
    }

    fn has_shipped(&self, execution: &str) -> bool {
        self.shop.tenet(&["work", "loop", "--until-idle"]).ask();
        self.shop.json(&["workflow", "show", execution])["state"] == "done"
    }

    fn comments(&self) -> Vec<String> {
        column(&self.read("issues/1/comments"), "body")
    }
}

#[test]
#[ignore = "needs Gitea; `cargo xtask test-services` runs it"]
fn services_forge_takes_a_change_through_its_pull_request() {
    let it = Hosted::new(
        "through",
        "[change]\nland = \"forge\"\n[[gate]]\nname = \"ci\"\ncheck = \"build\"",
    );
    let shop = &it.shop;
    shop.carry(&["trust", "enrol", "--use", "server", "--key", &new_key(shop, "server")]);
    require_signatures(shop);
    let task = shop.task("Count one @bob <b>bounce</b> ```", &[]);
    let first = shop.claim(&[]).review(&[(STATS, "def count_bounces():\n    return 2\n")]);
    it.sync();
    let (old, body) = (it.commit(&first), field(&it.read("pulls/1"), "body"));
    ["````text\nTask ", "Gates that it has yet to pass on the forge", "count_bounces  changed"]
        .iter()
        .for_each(|part| assert_has(&body, part));
    assert_eq!(it.status(&old), "pending");
    it.call(
        "alice",
        Method::POST,
        &format!("statuses/{old}"),
        json!({ "context": "build", "state": "success" }),
    )
    .ok();
    let lines = json!([{ "path": STATS, "new_position": 2, "body": "One is enough" }]);
    let objection = json!({ "event": "REQUEST_CHANGES", "commit_id": old, "body": "Says bob", "comments": lines });
    it.call("bob", Method::POST, "pulls/1/reviews", objection).ok();
    it.sync();
    shop.carry(&["org", "link", "carol@example.com", "--forge", "carol"]);
    it.review("carol", "REQUEST_CHANGES", &old);
    it.sync();
    it.sync();
    assert_eq!(shop.kinds().iter().filter(|it| *it == "task.noted").count(), 1);
    shop.carry(&["org", "unlink", "--forge", "carol"]);
    assert_eq!((shop.state(&task), it.status(&old)), ("ready".into(), "failure".into()));

    let claim = shop.claim(&[]);
    for said in ["Says bob", "return 2`", "One is enough", "Says carol"] {
        assert_has(&claim.brief(), said);
    }
    let second = claim.review(&[(STATS, ONE)]);
    it.sync();
    let new = it.commit(&second);
    it.review("bob", "APPROVED", &old);
    it.review("carol", "APPROVED", &new);
    it.call(
        "alice",
        Method::POST,
        &format!("statuses/{new}"),
        json!({ "context": "build", "state": "failure" }),
    )
    .ok();
    it.sync();
    assert_eq!(
        (&it.shown(&second)["verdicts"], &it.shown(&second)["candidate"]["awaits"]),
        (&json!([]), &json!(["ci"]))
    );
    for said in ["is linked to no person", "it is not of commit", "has not succeeded"] {
        assert_has(&it.comments().concat(), said);
    }

    it.review("bob", "APPROVED", &new);
    it.sync();
    it.sync();
    assert_eq!(
        (column(&it.shown(&second)["verdicts"], "known"), it.status(&new)),
        (vec!["signed-in".into()], "pending".into())
    );
    it.call(
        "alice",
        Method::POST,
        &format!("statuses/{new}"),
        json!({ "context": "build", "state": "success" }),
    )
    .ok();
    let _server = shop.serve(&["--every", "1", "--forge-every", "1"]);
    until(|| it.status(&new) == "success");
    it.merge("squash");
    until(|| shop.kinds().contains(&"pull.closed".into()));
    let shown = shop.json(&["task", "show", &task]);
    assert_eq!(
        (&shown["state"], &shown["commit"]),
        (&json!("done"), &it.read("pulls/1")["merge_commit_sha"])
    );
    assert_eq!(it.comments().iter().filter(|it| it.contains("Approved, and landed")).count(), 1);
    assert_eq!(column(&it.read("branches"), "name"), ["main"]);
    shop.json(&["verify"]);
}

#[test]
#[ignore = "needs Gitea; `cargo xtask test-services` runs it"]
fn services_forge_gives_a_merge_that_differs_a_review_of_its_own() {
    for (name, style) in [("extra-merge", "merge"), ("extra-rebase", "rebase")] {
        let it = Hosted::new(name, SHIPS);
        let (shop, review) = (&it.shop, it.shop.change(&[(STATS, ONE)]));
        it.sync();
        shop.json(&["review", "approve", &review]);
        let (bob, task) = (
            Shop(TestRepo::clone_of(&url("bob", name), "bob")),
            field(&it.shown(&review)["candidate"], "task"),
        );
        for (branch, file) in [
            ("main".to_owned(), "meanwhile.txt"),
            (format!("tenet-task/{}", &task[..8]), "slipped.txt"),
        ] {
            bob.git(&["checkout", "-q", &branch]);
            bob.write(file, "New\n");
            bob.commit(file);
            bob.git(&["push", "-q", "origin", "HEAD"]);
        }
        until(|| it.read("pulls/1/commits").as_array().unwrap().len() == 2);
        until(|| it.sync().to_string().contains("Someone has pushed"));
        it.merge(style);
        shop.json(&["change", "land", &review]);
        it.sync();
        let own = field(&shop.json(&["task", "show", &task]), "review");
        assert!(own != review && shop.state(&task) == "review");
        assert_eq!(
            it.shown(&own)["candidate"]["route"]["paths"],
            json!(["slipped.txt", STATS]),
            "{style}"
        );
        assert_has(&it.comments().concat(), "not what was approved");
        let shipping = it.start_shipping();
        assert!(!it.has_shipped(&shipping));
        bob.sync();
        bob.json(&["review", "approve", &own]);
        assert_eq!(it.sync()["pulls"][0]["state"], "done");
        assert!(it.has_shipped(&shipping));
    }
}

#[test]
#[ignore = "needs Gitea; `cargo xtask test-services` runs it"]
fn services_forge_reviews_what_was_merged_after_its_task_had_ended() {
    let it = Hosted::new("late", SHIPS);
    let review = it.shop.change(&[(STATS, ONE)]);
    it.sync();
    it.commit(&review);
    it.shop.json(&["review", "reject", &review]);
    it.merge("merge");
    it.sync();
    assert_has(&it.shop.text(&["review", "list"]), "merged after task");

    let own = column(&it.shop.json(&["review", "list"])["reviews"], "id").remove(0);
    it.shop.json(&["review", "reject", &own]);
    let shipping = it.start_shipping();
    assert!(!it.has_shipped(&shipping));
    it.shop.git(&["pull", "-q", "--ff-only", "origin", "main"]);
    it.shop.git(&["revert", "--no-edit", "-m", "1", "HEAD"]);
    it.shop.git(&["push", "-q", "origin", "main"]);
    assert!(it.has_shipped(&shipping));
}

#[test]
#[ignore = "needs Gitea; `cargo xtask test-services` runs it"]
fn services_forge_lands_by_push_and_closes_what_is_rejected() {
    let it = Hosted::new("pushed", "[change]\nland = \"push\"");
    let good = it.shop.change(&[(STATS, ONE)]);
    it.sync();
    it.review("bob", "APPROVED", &it.commit(&good));
    let bad = it.shop.change(&[("other.txt", "Other\n")]);
    it.sync();
    assert_eq!(it.read("branches/main")["commit"]["id"], it.shown(&good)["candidate"]["commit"]);
    it.shop.json(&["review", "reject", &bad, "--comment", "Not now"]);
    it.sync();
    assert_has(&it.read("issues/2/comments").to_string(), "Not now");
    assert_eq!((it.read("pulls?state=open"), it.sync()["pulls"].take()), (json!([]), json!([])));
}

#[test]
#[ignore = "needs Gitea; `cargo xtask test-services` runs it"]
fn services_forge_keeps_one_comment_on_any_pull_request() {
    let it = Hosted::new("commented", "");
    it.shop.ratify(RETRY, "src/mail", &["--cite", "deliver"]);
    it.shop.ratify("Never print", "src", &["--forbid", "print($$$A)"]);
    it.shop.sync();
    let bob = Shop(TestRepo::clone_of(&url("bob", it.name), "bob"));
    let push = |line: &str| {
        bob.write("src/mail/send.py", format!("class Mailer:\n    def send(self, to):\n        return deliver(to)\n\n\ndef deliver(to):\n    {line}\n"));
        bob.commit("Deliver");
        bob.git(&["push", "-q", "origin", "HEAD:refs/heads/topic"]);
    };
    let in_ci = || {
        until(|| it.read("pulls/1")["head"]["sha"] == bob.git(&["rev-parse", "HEAD"]).trim());
        let run = Shop(TestRepo::clone_of(&url("carol", it.name), "runner"));
        let variables = [
            ("GITHUB_SERVER_URL", &*site()),
            ("GITHUB_REPOSITORY", "alice/commented"),
            ("GITHUB_REF", "refs/pull/1/head"),
            ("GITEA_ACTIONS", "true"),
            ("GITHUB_TOKEN", &it.token),
        ];
        run.tenet(&["forge", "comment"]).envs(variables).ask()
    };
    push("print(to)");
    until(|| {
        it.call(
            "bob",
            Method::POST,
            "pulls",
            json!({ "head": "topic", "base": "main", "title": "Mine" }),
        )
        .status
            == 201
    });
    in_ci().error(1, "found");
    ["### Failed checks", "Never print", "### Entries that it makes stale", RETRY, "Mailer.send"]
        .iter()
        .for_each(|part| assert_has(&it.comments()[0], part));
    push("return 1");
    in_ci().json();
    assert!(it.comments().len() == 1 && !it.comments()[0].contains("Failed checks"));
}

#[test]
fn a_forge_that_is_down_or_limits_its_rate_loses_nothing() {
    let forge = Server::start(|_: &Request, before| match before {
        0 => Reply::ok("{}"),
        1 => Reply::Whole(503, "", Vec::new()),
        _ => Reply::Whole(429, "retry-after: 600\r\n", Vec::new()),
    });
    let team = Team::new();
    let (shop, address) = (&team.alice, format!("{}/alice/shop", forge.url));
    let run = |args: &[&str]| shop.tenet(args).env("TENET_FORGE_TOKEN", "a-token").ask();
    assert_has(
        &shop.fails(&["forge", "set", "github", &address], 3, "bad_setting"),
        "TENET_FORGE_TOKEN",
    );
    let warnings = run(&["forge", "set", "GitHub", &address]).stderr;
    assert_has(&warnings, "remote does not look like");
    assert_has(&warnings, "lands only in this clone");
    let review = shop.change(&[(STATS, ONE)]);
    assert_has(&run(&["forge", "sync"]).error(3, "forge_down"), "answered 503");
    for _ in 0..2 {
        assert_has(&run(&["forge", "sync"]).error(3, "forge_down"), "limits the rate");
    }
    assert_eq!(forge.requests().len(), 3);
    shop.json(&["review", "approve", &review]);
    assert_eq!(shop.state(&review), "done");
}
