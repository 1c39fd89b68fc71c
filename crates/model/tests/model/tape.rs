use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use tenet_model::{Prompt, Reply, Tape, TapeError, Tokens, Tool, ToolCall, ToolResult, Turn};

use crate::{assert_has, prompt};

fn said(text: &str) -> Reply {
    Reply { text: text.to_owned(), ..Reply::default() }
}

fn record(calls: &[(&Prompt, &str)], is_protected: bool) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let tape = Tape::recording(folder.path()).unwrap();
    for (prompt, text) in calls {
        tape.keep(prompt, "small", &said(text), is_protected).unwrap();
    }
    folder
}

fn only_file(folder: &TempDir) -> PathBuf {
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    assert_eq!(files.len(), 1);
    files[0].clone()
}

fn miss(folder: &TempDir, prompt: &Prompt, is_protected: bool) -> String {
    let error = Tape::replaying(folder.path()).unwrap().play(prompt, is_protected).unwrap_err();
    assert!(matches!(error, TapeError::Miss(_)));
    error.to_string()
}

#[test]
fn identical_requests_get_their_answers_in_order() {
    let (why, how) = (prompt("Why?"), prompt("How?"));
    let folder = record(&[(&why, "One."), (&how, "So."), (&why, "Two.")], false);
    let tape = Tape::replaying(folder.path()).unwrap();
    for (prompt, text) in [(&why, "One."), (&why, "Two."), (&how, "So.")] {
        assert_eq!(tape.play(prompt, false).unwrap(), ("small".to_owned(), said(text)));
    }
    assert_has(tape.play(&why, false).unwrap_err(), "occurrence 3 of it was never recorded");
}

#[test]
fn ids_and_counts_are_no_part_of_a_key() {
    let run = |word: &str, id: &str, input| {
        let mut prompt = prompt(&format!("Review ({word})."));
        let calls = vec![ToolCall { id: id.into(), name: "read".into(), arguments: "{}".into() }];
        let reply = Reply { calls, tokens: Some(Tokens { input, output: 1 }), ..said("") };
        let result = ToolResult { id: id.into(), text: format!("at {word}") };
        prompt.turns.extend([Turn::Model(reply), Turn::Results(vec![result])]);
        prompt
    };
    let folder = record(&[(&run("0123abcd", "toolu_X", 1), "Fine.")], false);
    let tape = Tape::replaying(folder.path()).unwrap();
    tape.play(&run("fedcba9876543210", "call_7", 2), false).unwrap();
    for word in ["0123abc", "0123ABCD", "x0123abcd", "0123abcd_a"] {
        assert_has(miss(&folder, &run(word, "toolu_X", 1), false), word);
    }
}

#[test]
fn a_miss_names_the_first_difference_from_the_nearest_call() {
    let long = |word: &str| prompt(&format!("One\n{0}{word}{0}\nThree", "é ".repeat(200)));
    let folder = record(&[(&prompt("Other"), "No."), (&long("old"), "Yes.")], false);
    let message = miss(&folder, &long("new"), false);
    for part in ["turn 1 (user), line 2: it has \"…", "old", "new"] {
        assert_has(&message, part);
    }
    assert!(message.chars().count() < 350);

    let system = Prompt { system: "Be brief.\nBe kind.".into(), ..long("old") };
    let expected = "system, line 2: it has no such line, and this one has \"Be kind.\"";
    assert_has(miss(&folder, &system, false), expected);
    let tool = Tool { name: "read".into(), description: String::new(), schema: "{}".into() };
    assert_has(miss(&folder, &Prompt { tools: vec![tool], ..long("old") }, false), "tools, line 1");
    let mut longer = long("old");
    longer.turns.push(Turn::Model(said("Yes.")));
    assert_has(miss(&folder, &longer, false), "ends before turn 2");
    assert_has(miss(&record(&[], false), &longer, false), "the tape is empty");
}

#[test]
fn a_protected_call_leaves_no_words_and_cannot_be_replayed() {
    let secret = prompt("The password?");
    let folder = record(&[(&secret, "Swordfish.")], true);
    let kept = fs::read_to_string(only_file(&folder)).unwrap();
    assert!(["password", "Swordfish", "brief"].iter().all(|word| !kept.contains(word)));
    let error = Tape::replaying(folder.path()).unwrap().play(&secret, true).unwrap_err();
    assert_has(error, "cannot replay");

    let message = miss(&record(&[(&prompt("The weather?"), "Wet.")], false), &secret, true);
    assert!(!message.contains("password") && !message.contains("weather"));
}

#[test]
fn a_file_survives_an_editor_and_a_damaged_one_is_named() {
    let why = prompt("Why?\r\nWhy not?");
    let folder = record(&[(&why, "One.\nTwo.")], false);
    let path = only_file(&folder);
    let kept = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("\u{feff}{}", kept.replace('\n', "\r\n"))).unwrap();
    let (_, reply) = Tape::replaying(folder.path()).unwrap().play(&why, false).unwrap();
    assert_eq!(reply, said("One.\nTwo."));

    for damaged in [&kept[..40], "", "[]", r#"{"format":2}"#, &kept.replace("Why", "How")] {
        fs::write(&path, damaged).unwrap();
        let error = Tape::replaying(folder.path()).err().unwrap();
        assert!(!matches!(error, TapeError::Miss(_)));
        assert_has(error, path.to_str().unwrap());
    }
    assert!(Tape::replaying(&folder.path().join("absent")).is_err());
}

#[test]
fn threads_that_share_a_tape_lose_no_call() {
    let folder = tempfile::tempdir().unwrap();
    let tape = Tape::recording(folder.path()).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| tape.keep(&prompt("Why?"), "small", &said("So."), false).unwrap());
        }
    });
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
}
