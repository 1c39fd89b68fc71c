use serde_json::{Value, json};
use tenet_forge::{ForgeError, Kind, Opinion, Outcome, Place};
use tenet_http::testing::{Reply, Request, Server};

use crate::connect;

fn reply(status: u16, headers: String, body: Value) -> Reply {
    Reply::Whole(status, headers.leak(), body.to_string().into())
}

fn review(id: usize, state: &str) -> Value {
    json!({ "id": id, "state": state, "commit_id": "c", "user": { "id": 7, "login": "bob" } })
}

#[test]
fn an_address_is_read_as_people_copy_it() {
    for typed in ["https://GitHub.com/o/n", " https://me:word@github.com/o/n.git/ "] {
        assert_eq!(
            Place::parse(Kind::GitHub, typed).unwrap().to_string(),
            "https://github.com/o/n"
        );
    }
    assert_eq!(Place::parse(Kind::Gitea, "http://h/git/o/n").unwrap().site, "http://h/git");
    for typed in ["o/n", "git@github.com:o/n.git", "https://github.com/o", "https://h/o/n%20"] {
        assert!(Place::parse(Kind::GitHub, typed).is_err(), "{typed}");
    }
}

#[test]
fn github_is_paged_by_its_links_and_never_to_another_place() {
    let serve = |place: Option<&'static str>| {
        Server::start(move |request: &Request, before| {
            let own = format!("http://{}/api/v3", request.header("host").unwrap());
            let next = format!("link: <{}/x?page=2>; rel=\"next\"\r\n", place.unwrap_or(&own));
            let (link, state) = [(next, "APPROVED"), (String::new(), "DISMISSED")][before].clone();
            reply(200, link, json!([review(before, state)]))
        })
    };
    let reviews = connect(Kind::GitHub, &serve(None)).reviews(1).unwrap();
    let opinions = Vec::from_iter(reviews.iter().filter_map(|it| it.opinion()));
    assert_eq!(opinions, [Opinion::Approves, Opinion::Withdrawn]);

    let other = Server::start(|_: &Request, _| Reply::ok("[]"));
    let error = connect(Kind::GitHub, &serve(Some(other.url.clone().leak()))).reviews(1);
    assert!(error.unwrap_err().to_string().contains("another place"));
    assert!(other.requests().is_empty());
}

#[test]
fn gitea_is_paged_by_its_count_and_an_endless_list_is_an_error() {
    let serve = |total: usize| {
        Server::start(move |_: &Request, before| {
            reply(200, format!("x-total-count: {total}\r\n"), json!([review(before, "APPROVED")]))
        })
    };
    let server = serve(3);
    assert_eq!(connect(Kind::Gitea, &server).reviews(1).unwrap().len(), 3);
    assert!(server.requests()[2].head.contains("page=3"));
    let error = connect(Kind::Gitea, &serve(1_000)).reviews(1).unwrap_err();
    assert!(error.to_string().contains("more than 100 pages"));
}

#[test]
fn a_short_limit_is_waited_out_and_a_long_one_is_reported() {
    let server = Server::start(|_: &Request, before| match before {
        0 => reply(403, "retry-after: 1\r\n".into(), json!({})),
        _ => Reply::ok("[]"),
    });
    assert!(connect(Kind::GitHub, &server).reviews(1).unwrap().is_empty());

    let now = jiff::Timestamp::now().as_second();
    let used_up = format!("x-ratelimit-remaining: 0\r\nx-ratelimit-reset: {}\r\n", now + 900);
    let secondary = json!({ "message": "You have exceeded a secondary rate limit" });
    for (kind, status, headers, body, seconds) in [
        (Kind::GitHub, 403, used_up, json!({}), 900),
        (Kind::GitHub, 403, String::new(), secondary, 60),
        (Kind::Gitea, 429, "retry-after: 300\r\n".into(), json!({}), 300),
    ] {
        let server = Server::start(move |_, _| reply(status, headers.clone(), body.clone()));
        let Err(ForgeError::Limited { until }) = connect(kind, &server).pull(1) else { panic!() };
        assert!((seconds..seconds + 60).contains(&(until.as_second() - now)));
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_refusal_says_why_and_keeps_the_token_out() {
    let server = Server::start(|_: &Request, _| {
        reply(403, String::new(), json!({ "message": "No access for a-token-of-ours" }))
    });
    let error = connect(Kind::GitHub, &server).pull(1).unwrap_err();
    assert!(error.to_string().ends_with("403: No access for (the key)") && !error.is_outage());
    let cut = Server::start(|_: &Request, _| Reply::Cut(b"[1, 2, 3]".into()));
    assert!(connect(Kind::Gitea, &cut).reviews(1).unwrap_err().is_outage());
}

#[test]
fn a_check_is_its_newest_run_on_that_commit_and_only_success_is_success() {
    let server = Server::start(|request: &Request, _| {
        let status = |id, state| json!({ "id": id, "context": "old", "state": state });
        let run = |name, sha, end| json!({ "name": name, "head_sha": sha, "conclusion": end });
        let runs = [run("a", "c", "success"), run("b", "c", "skipped"), run("c", "d", "success")];
        Reply::ok(match request.head.contains("check-runs") {
            true => json!({ "check_runs": runs }).to_string(),
            false => json!([status(1, "success"), status(2, "pending")]).to_string(),
        })
    });
    let checks = connect(Kind::GitHub, &server).checks("c").unwrap();
    assert_eq!(
        Vec::from_iter(checks.iter().map(|it| (&*it.name, it.outcome))),
        [("old", Outcome::Pending), ("a", Outcome::Success), ("b", Outcome::Failure)]
    );
}

#[test]
fn only_the_tokens_own_comment_is_edited() {
    let server = Server::start(|request: &Request, _| {
        let comment = |id, kind| {
            let user = json!({ "id": id, "login": "x", "type": kind });
            json!({ "id": id, "html_url": "", "body": "<!-- tenet t -->\nOld", "user": user })
        };
        match request.head.split(' ').take(2).collect::<Vec<_>>()[..] {
            [_, "/api/v3/user"] => reply(403, String::new(), json!({})),
            ["GET", _] => Reply::ok(json!([comment(1, "User"), comment(2, "Bot")]).to_string()),
            _ => Reply::ok(comment(2, "Bot").to_string()),
        }
    });
    let forge = connect(Kind::GitHub, &server);
    for text in ["Old", "New"] {
        forge.keep_comment(1, "t", text).unwrap();
    }
    let writes = Vec::from_iter(server.requests().into_iter().filter(|it| !it.body.is_empty()));
    assert!(writes.len() == 1 && writes[0].head.contains("issues/comments/2 "));
}
