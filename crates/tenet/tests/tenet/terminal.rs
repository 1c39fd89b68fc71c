//! The program on a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::shop::{Shop, TASK, assert_has};

pub(crate) struct Session {
    pub(crate) child: Child,
    pub(crate) screen: File,
}

impl Session {
    pub(crate) fn start(mut command: Command) -> Self {
        let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
        let name = ptsname(&screen, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let terminal = rustix::fs::open(name, flags, Mode::empty()).unwrap();
        let stream = || terminal.try_clone().unwrap();
        command.env("TERM", "xterm").stdin(stream()).stdout(stream()).stderr(stream());
        Self { child: command.spawn().unwrap(), screen: screen.into() }
    }

    /// Waits for `prompt`, types `keys`, and gives what came before.
    pub(crate) fn answer(&mut self, prompt: &str, keys: &str) -> String {
        let (mut seen, mut byte) = (Vec::new(), [0]);
        while !seen.ends_with(prompt.as_bytes()) {
            let read = self.screen.read_exact(&mut byte);
            assert!(read.is_ok(), "no `{prompt}` after:\n{}", String::from_utf8_lossy(&seen));
            seen.push(byte[0]);
        }
        self.screen.write_all(keys.as_bytes()).unwrap();
        String::from_utf8(seen).unwrap()
    }

    pub(crate) fn finish(mut self) -> String {
        let mut rest = Vec::new();
        // Linux reports the end of a terminal as an error.
        self.screen.read_to_end(&mut rest).ok();
        assert!(self.child.wait().unwrap().success());
        String::from_utf8(rest).unwrap()
    }
}

const PROMPT: &str = "[q]uit ";

#[test]
fn review_walks_the_queue_one_key_a_verdict() {
    let shop = Shop::new();
    let ids = ["oak", "ash", "elm", "fir", "yew"].map(|text| shop.propose(text, "src", &[]));
    let mut session = Session::start(shop.tenet(&["review"]));
    assert_has(&session.answer(PROMPT, "\u{1b}[200~what a bad idea\u{1b}[201~"), "> oak");
    assert_has(&session.answer(PROMPT, "aa"), "more than one key");
    assert_has(&session.answer(PROMPT, "a"), "more than one key");
    assert_has(&session.answer(PROMPT, "c"), "> ash");
    session.answer("verdict: ", "Too soft\n");
    session.answer(PROMPT, "R");
    assert_has(&session.answer(PROMPT, "s"), "> elm");
    session.answer(PROMPT, "");
    shop.json(&["review", "reject", &ids[3].1]);
    session.answer("", "a");
    assert_has(&session.answer(PROMPT, "q"), "is rejected already");
    assert_has(&session.finish(), "Decided 2 of 5.");
    assert_eq!(
        shop.entries("status"),
        ["ratified", "declined", "proposed", "declined", "proposed"]
    );
    assert_eq!(shop.json(&["review", "show", &ids[1].1])["verdicts"][0]["comment"], "Too soft");
}

#[test]
fn an_agent_at_a_terminal_gets_the_list_and_no_prompt() {
    let shop = Shop::new();
    shop.propose("oak", "src", &[]);
    let mut review = shop.tenet(&["review"]);
    review.env("TENET_AGENT", "helper");
    assert_has(&Session::start(review).finish(), "1 review pending. This terminal is marked");
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let shop = Shop::without_record();
    for args in [&["brief", TASK][..], &["brief", "--help"]] {
        assert_has(&Session::start(shop.tenet(args)).finish(), "\u{1b}[1m");
        let mut plain = shop.tenet(args);
        plain.env("NO_COLOR", "1");
        assert!(!Session::start(plain).finish().contains("\u{1b}[1m"));
    }
}
