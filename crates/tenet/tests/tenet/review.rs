use crate::shop::{RETRY, Run, Shop, assert_has, column};

#[test]
fn an_agent_gives_no_verdict_and_a_person_in_its_terminal_has_a_way_round() {
    let shop = Shop::new();
    let (_, review) = shop.propose(RETRY, "src", &[]);
    for mark in ["TENET_AGENT", "CLAUDECODE", "CODEX_THREAD_ID", "CURSOR_AGENT", "AI_AGENT"] {
        for verdict in ["approve", "reject"] {
            shop.tenet(&["review", verdict, &review])
                .env(mark, "1")
                .ask()
                .error(1, "person_required");
        }
    }
    let approve = || shop.tenet(&["review", "approve", &review]);
    approve().envs([("CLAUDECODE", "1"), ("TENET_AGENT", "")]).ask().error(1, "person_required");
    approve().envs([("CLAUDECODE", "1"), ("TENET_AGENT", "none")]).ask().json();
    assert_eq!(shop.entries("status"), ["ratified"]);
}

#[test]
fn anyone_proposes_and_only_the_board_decides() {
    let shop = Shop::new();
    shop.git(&["config", "user.email", "bob@example.com"]);
    assert_eq!(shop.json(&["init"])["written"], false);
    let (_, review) = shop.propose(RETRY, "src", &[]);
    assert_has(&shop.text(&["review"]), "(from bob@example.com)");
    assert_has(
        &shop.fails(&["review", "approve", &review], 1, "not_a_signer"),
        "alice@example.com",
    );
    shop.git(&["config", "user.email", "Alice@Example.COM"]);
    shop.json(&["review", "reject", &review]);
    assert_eq!(shop.entries("status"), ["declined"]);
}

#[test]
fn many_verdicts_are_one_commit_or_none() {
    let shop = Shop::new();
    let [(entry, a), (_, b), (_, c)] = ["a", "b", "c"].map(|text| shop.propose(text, "src", &[]));
    shop.json(&["review", "reject", &c]);
    let refs = shop.refs();
    shop.fails(&["review", "approve", &a, &b, &c], 1, "already_decided");
    shop.fails(&["review", "approve", &a, "0000000000"], 2, "unknown_id");
    assert_has(&shop.fails(&["review", "approve", &entry], 2, "unknown_id"), &a[..8]);
    assert_eq!(shop.refs(), refs);

    let decided = shop.json(&["review", "approve", &b, &a, &a[..8]]);
    assert_eq!(column(&decided["reviews"], "id"), [a, b]);
    assert_eq!(shop.git(&["show", "refs/tenet/record:events.jsonl"]).lines().count(), 2);
}

#[test]
fn a_repeated_request_is_one_act_and_a_reused_id_is_refused() {
    let shop = Shop::new();
    let (entry, a) = shop.propose("a", "src", &["--request", "first"]);
    let (_, b) = shop.propose("b", "src", &[]);
    let (_, c) = shop.propose("c", "src", &[]);
    shop.json(&["review", "reject", &a, &b, "--request", "second"]);
    let refs = shop.refs();

    assert_eq!(shop.propose("a", "src", &["--request", "first"]), (entry, a.clone()));
    assert_eq!(shop.json(&["review", "reject", &b, &a, "--request", "second"])["written"], false);
    shop.fails(&["remember", "other", "--at", "src", "--request", "first"], 1, "request_used");
    shop.fails(&["review", "approve", &a, &b, "--request", "second"], 1, "request_used");
    shop.fails(&["review", "reject", &a, "--request", "second"], 1, "request_used");
    shop.fails(&["review", "reject", &a, &b, &c, "--request", "second"], 1, "request_used");
    shop.fails(&["review", "reject", &c, "--request", "two words"], 2, "usage");
    assert_eq!(shop.refs(), refs);
}
