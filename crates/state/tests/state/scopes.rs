use tenet_state::{Direction, Place, Scope};

use crate::team::scope;

#[test]
fn a_scope_covers_what_is_wholly_inside_it() {
    for (outer, inner, covered) in [
        (".", "language:rust", true),
        ("src/mail", "src/mail/send.py::Mailer", true),
        ("src/mail", "src/mailer", false),
        ("src/mail", "src", false),
        ("src", "src/**/*.py", true),
        ("src", "**/*.py", false),
        ("a.py", "a.py::Mailer.send", true),
        ("a.py::Mailer", "a.py::Mailer.send", true),
        ("a.py::Mailer", "a.py::MailerPool", false),
        ("a.py::Mailer", "b.py::Mailer", false),
        ("a.py::Mailer", "a.py", false),
        ("**/*.sql", "up.sql", true),
        ("**/*.sql", "db/up.sql::users", true),
        ("*.sql", "db/up.sql", false),
        ("**/*.sql", "db", false),
        ("db/**", "db", true),
        ("**/tests/**", "app/tests/unit", true),
        ("db/**", "dbx", false),
        ("app/[id]", "app/[id]/page.tsx", true),
        ("app/[id]", "app/i/page.tsx", false),
        ("position:api", "position:api/reviewer", true),
    ] {
        assert_eq!(scope(outer).covers(&scope(inner)), covered, "{outer} over {inner}");
    }
}

#[test]
fn a_language_covers_the_places_written_in_it() {
    let place = Place { scope: scope("lib.rs::run"), language: Some("rust".into()) };
    assert!(scope("language:rust").coverage()(&place));
    assert!(!scope("language:go").coverage()(&place));
}

#[test]
fn direction_comes_from_where_a_proposal_starts() {
    let from = |at, from| scope(at).direction_from(&scope(from));
    assert_eq!(from("src/mail", "src"), Ok(Direction::Goal));
    assert_eq!(from("src", "src/mail/send.py"), Ok(Direction::Concern));
    assert_eq!(from("src", "src"), Ok(Direction::Initiative));
    assert_eq!(from("src/mail/send.py", "src/billing"), Err(scope("src")));
    assert_eq!(from("a.py::A.x", "a.py::A.y"), Err(scope("a.py::A")));
    assert_eq!(from("src", "docs"), Err(Scope::Root));
}

#[test]
fn an_ill_formed_scope_is_invalid() {
    for text in ["", "/etc", "a//b", "../a.py", "a.py::", "src/[*", ":x", &"x".repeat(1025)] {
        assert!(scope(text).validate().is_err(), "{text}");
    }
}
