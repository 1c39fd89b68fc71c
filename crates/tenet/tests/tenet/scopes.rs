use crate::shop::{Run, Shop, assert_has};

#[test]
fn a_scope_is_stored_from_the_root_with_its_kind() {
    let shop = Shop::new();
    let absolute = shop.root().join("src/mail").display().to_string();
    let cases = [
        (".", "app/[id]/page.txt", "file app/[id]/page.txt"),
        (".", "src/mail/send.py::send", "symbol src/mail/send.py::Mailer.send"),
        (".", &absolute, "folder src/mail"),
        (".", "language:python", "node language:python"),
        ("src", "mail/", "folder src/mail"),
        ("src", "src/mail", "folder src/mail"),
        ("src", ".", "folder src"),
        ("src", "..", "root ."),
        ("src", "/", "root ."),
        ("src", "../db/up.sql", "file db/up.sql"),
        ("src", "**/*.py", "glob src/**/*.py"),
        ("src", "/**/*.py", "glob **/*.py"),
        ("src", "**/*.sql", "glob **/*.sql"),
    ];
    for (number, (folder, typed, _)) in cases.iter().enumerate() {
        let args = ["remember", &number.to_string(), "--at", typed];
        shop.tenet(&args).current_dir(shop.root().join(folder)).ask().json();
    }
    let stored = shop.entries("scope_kind").into_iter().zip(shop.entries("scope"));
    let stored: Vec<_> = stored.map(|(kind, scope)| format!("{kind} {scope}")).collect();
    assert_eq!(stored, cases.map(|(.., expected)| expected));
}

#[test]
fn a_mistyped_scope_is_named_with_the_near_one() {
    let shop = Shop::new();
    shop.write(".gitignore", "build\n");
    shop.write("build/out.txt", "");
    let refs = shop.refs();
    for (typed, code, said) in [
        ("src/mial", "unknown_scope", "Did you mean `src/mail`?"),
        ("src\\billing", "unknown_scope", "`src/billing`"),
        ("invoice.py", "unknown_scope", "`src/billing/invoice.py`"),
        ("deliver", "unknown_scope", "`src/mail/send.py::deliver`"),
        ("src/mail/sned.py::Mailer", "unknown_scope", "`src/mail/send.py`"),
        ("src/mail/send.py::Mailer.sned", "unknown_symbol", "`src/mail/send.py::Mailer.send`"),
        ("src/mail/send.py::total", "unknown_symbol", "`src/billing/invoice.py::total`"),
        ("*.sql", "unknown_scope", "`**/*.sql`"),
        ("language:pyton", "unknown_scope", "`language:python`"),
        ("build", "unknown_scope", "ignored"),
        ("../elsewhere", "unknown_scope", "outside the repository"),
        ("src/[a", "bad_scope", "is not a glob"),
        ("src::Mailer", "bad_scope", "is a folder"),
        (" ", "bad_scope", "empty"),
        (&"a".repeat(1025), "bad_scope", "1024 bytes"),
    ] {
        assert_has(&shop.fails(&["remember", "text", "--at", typed], 2, code), said);
    }
    assert_has(
        &shop.fails(&["brief", "task", "--at", "src/mial"], 2, "unknown_scope"),
        "`src/mial`",
    );
    assert_eq!(shop.refs(), refs);
}
