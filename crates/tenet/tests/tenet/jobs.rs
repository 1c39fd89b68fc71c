//! Work that is a person's.

use crate::shop::{Run, Shop, assert_has, column, field};

fn contract(shop: &Shop) -> String {
    shop.task("Get it signed", &["--assignee", "bob@example.com", "--obligation", "contract"])
}

fn practice(shop: &Shop, text: &str, options: &[&str]) {
    shop.carry(&[&["job", "practice", "contract", text], options].concat());
}

#[test]
fn only_the_assignee_closes_a_job_and_it_can_be_passed_on() {
    let shop = Shop::new();
    let job = contract(&shop);
    shop.agent(&["work", "next"]).ask().error(1, "no_work");
    assert_has(&shop.fails(&["job", "done", &job], 1, "not_the_assignee"), "bob@example.com");
    shop.agent(&["job", "done", &job])
        .env("GIT_AUTHOR_EMAIL", "bob@example.com")
        .ask()
        .error(1, "person_required");
    shop.by("carol", &["job", "reassign", &job, "carol@example.com"]).error(1, "not_board");
    shop.by("bob", &["job", "reassign", &job, "Carol@Example.com"]).json();
    shop.by("bob", &["job", "done", &job]).error(1, "not_the_assignee");
    assert_eq!(column(&shop.by("carol", &["job", "list"]).json()["tasks"], "id"), [&*job]);
    assert_eq!(
        shop.by("carol", &["job", "fail", &job, "--because", "No pen"]).json()["state"],
        "failed"
    );
}

#[test]
fn a_job_keeps_the_practice_of_its_hand_off() {
    let shop = Shop::new();
    let (early, first) = (contract(&shop), shop.task("Draft it", &["--judgment"]));
    let waiting = shop.task(
        "Sign",
        &["--assignee", "bob@example.com", "--obligation", "contract", "--after", &first],
    );
    shop.by("bob", &["job", "done", &waiting]).error(1, "refused");
    practice(&shop, "File the signed copy", &["--evidence", "filed"]);
    shop.json(&["task", "answer", &first, "Drafted"]);
    practice(&shop, "A word is enough", &[]);

    shop.by("bob", &["job", "done", &early]).json();
    shop.by("bob", &["job", "done", &contract(&shop)]).json();
    assert_has(&shop.by("bob", &["job", "done", &waiting]).error(1, "unaccepted"), "there is none");
    let copy = shop.save("copy.txt", "Signed");
    let done = shop.by("bob", &["job", "done", &waiting, "--evidence-file", &copy]).json();
    assert_eq!(done["job"]["evidence"][0]["grade"], "filed");
}

#[test]
fn evidence_is_graded_by_what_the_record_can_tell_and_not_by_its_label() {
    let shop = Shop::with_settings(
        "[[workflow]]\nname = \"t\"\nversion = 1\n[[workflow.step]]\nt = { command = \"true\" }",
    );
    let tested = || {
        let root = shop.start(&["t"]);
        shop.work(&[]).json();
        field(&shop.member(&root, "t"), "id")
    };
    practice(&shop, "The tests must have passed", &["--evidence", "verified"]);
    let (stale, job) = (tested(), contract(&shop));
    let (said, log) =
        (shop.task("Did they pass?", &["--judgment"]), shop.save("log.txt", "VERIFIED: 12 passed"));
    shop.json(&["task", "answer", &said, "Verified"]);
    for (option, evidence, grade) in [
        ("--evidence", "verified: the tests pass", "asserted"),
        ("--evidence-file", &log, "filed"),
        ("--evidence", &said, "filed"),
        ("--evidence", &stale, "filed"),
    ] {
        let refusal =
            shop.by("bob", &["job", "done", &job, option, evidence]).error(1, "unaccepted");
        assert_has(&refusal, &format!("this is only {grade}"));
    }
    assert_eq!(
        shop.by("bob", &["job", "done", &job, "--evidence", &tested()]).json()["state"],
        "done"
    );
}

#[test]
fn an_exception_counts_only_if_someone_else_authorized_it() {
    let shop = Shop::new();
    practice(&shop, "File the signed copy", &["--evidence", "filed"]);
    let job = contract(&shop);
    shop.by("bob", &["job", "done", &job, "--excepted"]).error(1, "unaccepted");
    shop.by("bob", &["job", "except", &job, "--because", "Trust me"]).error(1, "refused");
    shop.by("carol", &["job", "except", &job, "--because", "Trust him"]).error(1, "not_board");
    shop.json(&["job", "except", &job, "--because", "I saw it"]);
    shop.json(&["job", "reassign", &job, "alice@example.com"]);
    shop.fails(&["job", "done", &job, "--excepted"], 1, "unaccepted");
    shop.json(&["job", "reassign", &job, "bob@example.com"]);
    assert_eq!(
        shop.by("bob", &["job", "done", &job, "--excepted"]).json()["job"]["exceptions"][0]["used"],
        true
    );
}

#[test]
fn an_outside_decision_is_recorded_as_reported_and_closes_a_job_only_by_its_practice() {
    let shop = Shop::new();
    let (plain, mail) = (contract(&shop), shop.save("reply.eml", "We agree"));
    practice(&shop, "Their word by mail will do", &["--reported"]);
    for (job, state) in [(plain, "running"), (contract(&shop), "done")] {
        let report = ["job", "report", &job, "Agreed", "--by", "Acme", "--via", "email"];
        shop.by("bob", &[&report[..], &["--evidence", "They said so"]].concat())
            .error(1, "unaccepted");
        assert_eq!(
            shop.by("bob", &[&report[..], &["--evidence-file", &mail]].concat()).json()["state"],
            state
        );
        assert_has(
            &shop.text(&["task", "show", &job]),
            "bob@example.com reports that someone outside decided",
        );
    }
}

#[test]
fn a_person_retires_to_a_successor_and_no_work_is_dropped() {
    let shop = Shop::new();
    shop.organize("[[step]]\ndo = \"open\"\nposition = \"legal\"\nscopes = [\"db\"]\nholders = [\"bob@example.com\"]");
    let (held, root) =
        (contract(&shop), shop.start(&["deliver", "Count", "--assignee", "bob@example.com"]));
    shop.carry(&["org", "retire", "bob@example.com", "--successor", "carol@example.com"]);
    shop.fails(
        &["org", "retire", "carol@example.com", "--successor", "bob@example.com"],
        1,
        "refused",
    );
    shop.carry(&["org", "retire", "carol@example.com", "--successor", "dan@example.com"]);

    for job in [held.clone(), field(&shop.member(&root, "confirmation"), "id"), contract(&shop)] {
        assert_eq!(shop.json(&["task", "show", &job])["job"]["assignee"], "dan@example.com");
    }
    assert_eq!(shop.by("dan", &["board"]).json()["positions"][0], "legal");
    assert_has(
        &shop.fails(&["job", "reassign", &held, "bob@example.com"], 1, "refused"),
        "has retired",
    );
    shop.by("bob", &["task", "create", "More"]).error(1, "refused");
    assert_has(
        &shop.fails(
            &["org", "retire", "alice@example.com", "--successor", "dan@example.com"],
            1,
            "refused",
        ),
        "last holder",
    );
}
