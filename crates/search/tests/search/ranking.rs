use tenet_git::testing::TestRepo;
use tenet_graph::{FileId, Place};
use tenet_search::{Advice, Aids, Lesson, Query, Request, Vote, Within, Wording, find, rank_texts};

use crate::fixture::{SHOP, check, hits, labels, read, search};

#[test]
fn each_field_is_searched() {
    check(
        SHOP,
        &[
            ("late fees", "addLateFee"),
            ("which relay gets letters", "deliver"),
            ("error: mailbox is full", "deliver"),
            ("billing", "billing/invoice.ts:1"),
            ("refund", "docs/guide.txt:2"),
            ("数量", "docs/guide.txt:2"),
        ],
    );
}

#[test]
fn a_qualified_name_picks_its_owners_member() {
    let survive = "make Mailer.send survive a timeout";
    check(SHOP, &[(survive, "Mailer.send"), ("Courier::send", "Courier.send")]);
}

#[test]
fn a_qualified_name_outweighs_the_words_of_a_namesake() {
    let fixture = "
//- shell.py
class Shell:
    def run(self): pass
class Task:
    def run(self):
        '''Handles an empty environment variable, and reports the environment variable.'''
";
    check(fixture, &[("Shell.run should handle an empty environment variable", "Shell.run")]);
}

#[test]
fn source_comes_before_its_test_unless_the_test_is_named() {
    let repo = TestRepo::with(SHOP);
    assert_eq!(hits(&repo, "add_late_fee"), ["addLateFee", "test_add_late_fee"]);
    assert_eq!(hits(&repo, "test_add_late_fee")[0], "test_add_late_fee");
}

#[test]
fn hits_can_be_bounded_and_taken_one_a_file() {
    read(&TestRepo::with(SHOP), |index| {
        let ask = |task, one_per_file, folder| {
            let touches = |file: FileId| index.path(file).starts_with(folder);
            let covers = |place: Place| touches(place.file);
            let (query, aids) = (&Query::read(index, task), Aids::default());
            let within = Some(Within { touches: &touches, covers: &covers });
            labels(index, &find(index, &Request { query, limit: 10, one_per_file, within, aids }))
        };
        assert_eq!(ask("late fee", false, "tests/"), ["test_add_late_fee"]);
        assert_eq!(ask("send", true, "").len(), 1);
    });
}

#[test]
fn words_in_the_tasks_order_beat_the_same_words_apart() {
    let fixture = r#"
//- a.py
def scatter(): return "cannot", "row", "twice", "the", "table", "into", "insert", "same"
//- b.py
def refuse(): raise Error("cannot insert the same row twice into table")
"#;
    check(
        fixture,
        &[("Saving fails\nError: cannot insert the same row twice into table x", "refuse")],
    );
}

#[test]
fn code_is_reached_through_the_test_that_has_the_tasks_words() {
    let test = "from kiln import fire\ndef test_glaze_cracks_when_cooled(): fire()\n";
    let repo = TestRepo::with(&format!(
        "//- kiln.py\ndef fire(): pass\n//- pot.py\ndef throw(): pass\n//- test_it.py\n{test}"
    ));
    let found = hits(&repo, "glaze cracks when cooled");
    assert!(found.contains(&"fire".into()) && !found.contains(&"throw".into()), "{found:?}");
}

#[test]
fn a_manual_does_not_crowd_out_the_code() {
    let manual = (1..9).map(|n| format!("# Rotate token {n}\nHow to rotate the token.\n"));
    let code = "//- a.py\ndef rotate_token(): pass\ndef login(): rotate_token()\n";
    let repo = TestRepo::with(&format!("{code}//- token.md\n{}", manual.collect::<String>()));
    let found = &hits(&repo, "rotate the token")[..5];
    for wanted in ["rotate_token", "login", "Rotate token 1"] {
        assert!(found.contains(&wanted.into()), "{found:?}");
    }
}

#[test]
fn a_lesson_moves_files_for_like_tasks_only_and_the_last_word_wins() {
    read(&TestRepo::with(SHOP), |index| {
        let task = "letters bounce at the relay";
        let lesson = |path: &str, weight| Lesson {
            gist: search(index, task, Aids::default()).gist,
            votes: vec![Vote { path: path.to_owned(), symbol: None, weight }],
        };
        let first = |task, lessons: &[Lesson]| {
            let found = search(index, task, Aids { lessons, ..Aids::default() });
            (index.path(found.hits[0].place.file), found.is_own_choice)
        };
        let raised = [lesson("billing/invoice.ts", 1.0), lesson("gone.py", 1.0)];
        assert_eq!(first(task, &raised), ("billing/invoice.ts", false));
        assert_eq!(first("a letter bounced at our relay", &raised).0, "billing/invoice.ts");
        assert_eq!(first("Courier.send", &raised), ("mail/send.py", true));
        let changed = [lesson("billing/invoice.ts", 1.0), lesson("billing/invoice.ts", -1.0)];
        assert_eq!(first(task, &changed), ("mail/send.py", true));
    });
}

#[test]
fn meaning_finds_code_that_shares_no_word_but_only_if_it_is_near() {
    read(&TestRepo::with(SHOP), |index| {
        let fee = Place::from(index.symbols_named("addLateFee")[0]);
        let ask = |cosine| {
            search(index, "overdue penalty", Aids { similar: &[(fee, cosine)], ..Aids::default() })
        };
        assert_eq!(
            (labels(index, &ask(0.5)), ask(0.5).advice),
            (vec!["addLateFee".into()], Advice::Reverify)
        );
        assert_eq!((ask(0.1).hits.len(), ask(0.1).advice), (0, Advice::Abstain));
    });
}

#[test]
fn texts_rank_by_the_rare_words_that_they_share_and_by_meaning() {
    let query = read(&TestRepo::with(SHOP), |index| Query::read(index, "retrying the mail"));
    let texts = ["Retry mail once", "Sign all mail", "Round half up"].map(Wording::of);
    let rank = |cosines| {
        Vec::from_iter(rank_texts(&query, &texts.each_ref(), cosines).iter().map(|it| it.total()))
    };
    let scores = rank(&[]);
    assert!(scores[0] > scores[1] && scores[1] > 0.0 && scores[2] == 0.0, "{scores:?}");
    let scores = rank(&[None, Some(0.1), Some(0.5)]);
    assert!(scores[2] > scores[1], "{scores:?}");
}
