use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::meddling::{append, last_batch, take_back};
use crate::shop::{RETRY, Run, Shop, assert_has, column, field};
use crate::team::{Team, key_of_type, new_key};

/// Enrols a key of the holder of the board, requires signatures, and gives the key.
pub(crate) fn require_signatures(shop: &Shop) -> String {
    let key = new_key(shop, "first");
    shop.carry(&["trust", "enrol", "--key", &key]);
    shop.carry(&["trust", "require-signatures"]);
    key
}

fn sign_only_with(shop: &Shop, key: &str) {
    shop.git(&["config", "--replace-all", "tenet.key", key]);
}

#[test]
fn a_borrowed_name_counts_under_local_trust_and_nowhere_under_signed() {
    let team = Team::new();
    let (alice, mallory) = (&team.alice, team.member("mallory"));
    mallory.git(&["config", "user.email", "alice@example.com"]);
    mallory.ratify("oak", "src", &[]);
    mallory.sync();
    alice.sync();
    let (_, review) = alice.propose("ash", "src", &[]);
    alice.sync();
    mallory.sync();
    require_signatures(alice);
    alice.sync();

    // This clone has not heard yet, so it writes the verdict and pushes it.
    mallory.json(&["review", "approve", &review]);
    assert_has(&column(&mallory.sync()["refused"], "summary")[0], "sign");
    assert_has(&mallory.fails(&["review", "approve", &review], 1, "unsigned"), "trust enrol");
    alice.sync();
    for clone in [alice, &team.member("carol")] {
        assert_eq!(clone.entries("status"), ["ratified", "proposed"]);
        clone.fails(&["verify"], 1, "bad_event");
    }
}

#[test]
fn a_signature_covers_one_event_and_a_stripped_copy_does_not_use_it_up() {
    let shop = Shop::new();
    require_signatures(&shop);
    let (_, review) = shop.propose(RETRY, "src", &[]);
    shop.json(&["review", "reject", &review]);
    let genuine = take_back(&shop).remove(0);
    let (mut altered, mut stripped) = (genuine.clone(), genuine.clone());
    altered["event"]["body"]["decision"] = "approve".into();
    stripped.as_object_mut().unwrap().remove("signatures");
    append(&shop, &format!("{altered}\n{stripped}\n"));
    assert_eq!(shop.entries("status"), ["proposed"]);
    append(&shop, &format!("{genuine}\n"));
    assert_eq!(shop.entries("status"), ["declined"]);
    assert_eq!(shop.json(&["status"])["record"]["flawed_events"], 2);
}

#[test]
fn openssh_accepts_the_signature_of_each_type_of_key() {
    for options in [["-t", "ed25519"], ["-t", "ecdsa"], ["-t", "rsa"]] {
        let shop = Shop::new();
        let key = key_of_type(&shop, "key", &options);
        shop.carry(&["trust", "enrol", "--key", &key]);
        shop.carry(&["trust", "require-signatures"]);
        let event = field(&shop.json(&["log", "--limit", "1"])["events"][0], "id");
        let sshsig = shop.save("sshsig", field(&last_batch(&shop)[0]["signatures"][0], "sshsig"));
        let mut check = Command::new("ssh-keygen");
        check.args(["-Y", "check-novalidate", "-n", "tenet-event", "-s", &sshsig]);
        check.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let fingerprint = field(&shop.json(&["trust", "show"])["keys"][0], "key");
        assert_has(&check.feed(format!("{event}\n").as_bytes()).text(), &fingerprint);
    }
}

struct Agent(Child);

impl Drop for Agent {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn a_key_that_only_ssh_agent_holds_signs_and_without_it_nothing_is_written() {
    let shop = Shop::new();
    let (key, socket) = (new_key(&shop, "key"), shop.scratch().join("agent"));
    let mut start = Command::new("ssh-agent");
    start.args(["-D", "-s", "-a"]).arg(&socket).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut agent = Agent(start.spawn().unwrap());
    // It prints the socket's path once it listens there.
    BufReader::new(agent.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    let mut add = Command::new("ssh-add");
    assert!(add.args(["-q", &key]).env("SSH_AUTH_SOCK", &socket).status().unwrap().success());
    fs::remove_file(&key).unwrap();

    let ask = |args: &[&str]| shop.tenet(args).env("SSH_AUTH_SOCK", &socket).ask().json();
    let public = format!("{key}.pub");
    for motion in [&["trust", "enrol", "--key", &public][..], &["trust", "require-signatures"]] {
        ask(&["review", "approve", &field(&ask(motion), "review")]);
    }
    assert_eq!(shop.json(&["verify"])["signed_events"], 4);
    let refs = shop.refs();
    assert_has(&shop.fails(&["remember", RETRY, "--at", "."], 3, "cannot_sign"), "ssh-add -l");
    assert_eq!(shop.refs(), refs);
}

#[test]
fn a_newcomer_asks_to_enrol_and_can_propose_once_approved() {
    let team = Team::new();
    require_signatures(&team.alice);
    team.alice.sync();
    let bob = team.member("bob");
    bob.fails(&["remember", RETRY, "--at", "."], 1, "unsigned");
    let review = bob.asks(&["trust", "enrol", "--key", &new_key(&bob, "key")]);
    assert_has(&bob.text(&["trust"]), "This clone's, not approved");
    bob.sync();
    team.alice.sync();
    team.alice.json(&["review", "approve", &review]);
    team.alice.sync();
    bob.sync();
    bob.propose(RETRY, ".", &[]);
    assert_eq!(bob.json(&["verify"])["refused_events"], 0);
}

#[test]
fn a_rotated_key_signs_no_more_and_its_verdicts_stand() {
    let shop = Shop::new();
    let old = require_signatures(&shop);
    shop.ratify("oak", "src", &[]);
    shop.carry(&["trust", "rotate", "--key", &new_key(&shop, "second")]);
    shop.ratify("ash", "src", &[]);
    assert_eq!(column(&shop.json(&["trust", "show"])["keys"], "revoked"), ["false", "true"]);
    sign_only_with(&shop, &old);
    shop.fails(&["remember", "elm", "--at", "."], 1, "unsigned");
    shop.fails(&["trust", "enrol", "--key", &old], 1, "refused");
    assert_eq!(shop.entries("status"), ["ratified"; 2]);
    assert_eq!(shop.json(&["verify"])["refused_events"], 0);
}

#[test]
fn one_command_approves_a_change_of_keys_and_what_comes_after_it() {
    let shop = Shop::new();
    let [first, agent, second] = ["first", "agent", "second"].map(|name| new_key(&shop, name));
    let own = shop.asks(&["trust", "enrol", "--key", &first]);
    let agents = shop.asks(&["trust", "enrol", "--key", &agent, "--use", "agent"]);
    shop.json(&["review", "approve", &own, &agents]);
    shop.carry(&["trust", "require-signatures"]);
    let rotation = shop.asks(&["trust", "rotate", "--key", &second]);
    shop.json(&["review", "approve", &rotation, &shop.propose(RETRY, "src", &[]).1]);
    assert_eq!(shop.entries("status"), ["ratified"]);
}

#[test]
fn the_text_of_a_proposal_that_came_too_late_unsigned_can_still_be_read() {
    let team = Team::new();
    let bob = team.member("bob");
    bob.propose(RETRY, "src", &[]);
    require_signatures(&team.alice);
    team.alice.sync();
    bob.sync();
    assert_has(&bob.text(&["log", "--refused"]), RETRY);
}

#[test]
fn the_board_cannot_lock_itself_out() {
    let shop = Shop::new();
    shop.fails(&["trust", "require-signatures"], 1, "unsigned");
    let key = require_signatures(&shop);
    shop.fails(&["trust", "revoke", &key], 1, "unsigned");
    shop.carry(&["trust", "allow-unsigned"]);
    shop.carry(&["trust", "revoke", &key]);
    shop.ratify(RETRY, "src", &[]);
}

#[test]
fn a_recovery_key_replaces_a_lost_one_and_signs_nothing_else() {
    let shop = Shop::new();
    let lost = require_signatures(&shop);
    let [recovery, new, stranger] = ["recovery", "new", "stranger"].map(|it| new_key(&shop, it));
    shop.carry(&["trust", "enrol", "--key", &recovery, "--use", "recovery"]);
    fs::remove_file(&lost).unwrap();
    fs::remove_file(format!("{lost}.pub")).unwrap();
    sign_only_with(&shop, &recovery);
    shop.fails(&["remember", RETRY, "--at", "."], 1, "unsigned");

    shop.fails(&["trust", "recover", "--recovery-key", &stranger, "--key", &new], 1, "refused");
    let recovered = shop.json(&["trust", "recover", "--recovery-key", &recovery, "--key", &new]);
    assert_eq!(recovered["revoked"].as_array().unwrap().len(), 1);
    shop.ratify(RETRY, "src", &[]);
}

#[test]
fn an_agents_key_proposes_and_gives_no_verdict() {
    let shop = Shop::new();
    require_signatures(&shop);
    let key = new_key(&shop, "agent");
    shop.carry(&["trust", "enrol", "--key", &key, "--use", "agent"]);
    sign_only_with(&shop, &key);
    let (_, review) = shop.propose(RETRY, "src", &[]);
    shop.fails(&["review", "approve", &review], 1, "unsigned");
}

#[test]
fn a_file_that_is_no_usable_key_is_refused() {
    let shop = Shop::new();
    let weak = key_of_type(&shop, "weak", &["-t", "rsa", "-b", "1024"]);
    for path in [&weak, "db/up.sql", "absent", "src"] {
        shop.fails(&["trust", "enrol", "--key", path], 2, "bad_key");
    }
    let crlf = fs::read_to_string(new_key(&shop, "key")).unwrap().replace('\n', "\r\n");
    let enrol = ["trust", "enrol", "--key", &shop.save("crlf", crlf)];
    assert_has(&shop.fails(&enrol, 2, "bad_key"), "CRLF");
}
