use serde_json::json;

use super::scene::Scene;
use crate::shop::{Shop, assert_has};

const MARKUP: &str = " \"'><script>alert(1)</script><img src=x>";

#[test]
fn every_page_keeps_markup_as_text_and_every_link_leads_somewhere() {
    let scene = Scene::new(MARKUP);
    scene.shop.write("src/<img src=x>\u{202e}.py", "def f():\n    pass\n");
    let server = scene.shop.serve(&["--rate", "10000"]);
    let link = regex::Regex::new(r#"(?:href|src)="(/[^"]*)""#).unwrap();
    let (mut links, mut quoting) = (std::collections::BTreeSet::new(), 0);
    for (name, path) in &scene.pages {
        let page = server.get(path);
        assert!(
            !["<script>", "<img src=x", "\u{202e}", " style="]
                .iter()
                .any(|it| page.ok().contains(it)),
            "{name}"
        );
        quoting += usize::from(page.text.contains("&lt;script&gt;alert(1)"));
        links.extend(link.captures_iter(&page.text).map(|it| it[1].replace("&amp;", "&")));
    }
    assert!(quoting >= 15, "{quoting}");
    // A name with a hidden character is shown spelled out, and is linked by its real bytes.
    links.iter().for_each(|path| _ = server.get(path).ok());
    assert!(!server.get("/reviews/%3Cscript%3E?id=<script>").text.contains("<script>"));
}

#[test]
fn a_review_has_all_that_a_verdict_rests_on() {
    let scene = Scene::new("");
    let server = scene.shop.serve(&[]);
    let change = server.get(&format!("/reviews/{}", scene.change));
    for part in [
        r#"<span class="k">except</span>"#,
        "retries=1)",
        "send.py is fine",
        "waiting</span> <strong>mail",
        "Entries that it makes stale",
    ] {
        assert_has(change.ok(), part);
    }
    let proposal = server.get(&format!("/reviews/{}", scene.proposal));
    for part in
        [r#"<span class="f">deliver</span>"#, "Ratified in the same place", "Retry a send once"]
    {
        assert_has(proposal.ok(), part);
    }
    assert_has(server.get("/brief?task=Mailer.send").ok(), "Why: </strong>covers src/mail");
}

#[test]
fn the_map_marks_and_lists_the_findings_of_an_analysis() {
    let shop = Shop::without_record();
    let server = shop.serve(&[]);
    assert!(!server.get("/map").ok().contains("found\" href"));
    let page = server.get("/map?at=src&analysis=unused");
    for part in ["found\" href", "count_bounces", "1 finding", "is not seen"] {
        assert_has(page.ok(), part);
    }
    assert_has(
        server.get("/map?at=src/mail/send.py::deliver&analysis=split").ok(),
        "is a function",
    );
    assert_eq!(
        server.get("analyze/unused?scopes=src").json(),
        shop.json(&["analyze", "unused", "src"])
    );
    server.get("analyze/runtime?files=lcov.info").error(400, "usage");
}

#[test]
fn a_repository_with_no_record_says_what_to_do() {
    let shop = Shop::without_record();
    let server = shop.serve(&[]);
    assert_has(server.get("/").ok(), "Start a record");
    assert_has(server.get("/map").ok(), "treemap");
    server.post("init", json!({})).json();
    for (path, said) in [
        ("/", "Nothing waits on you"),
        ("/tasks", "No task is open"),
        ("/usage", "No model was called"),
        ("/knowledge", "Nothing is ratified"),
    ] {
        assert_has(server.get(path).ok(), said);
    }
}
