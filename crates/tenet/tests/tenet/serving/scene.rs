//! A team in the middle of its work, with something for every page.

use tenet_model::testing::Answer;

use crate::shop::{RETRY, Run, Shop, field};

const SETTINGS: &str = r#"
[[gate]]
name = "compiles"
run = "for file in src/*/*.py; do echo \"$file is fine\"; done"

[[environment]]
name = "production"
deploy = "echo rolled out"
"#;

const CHART: &str = r#"
[[step]]
do = "purpose"
text = "Mail that arrives, and invoices that add up"
[[step]]
do = "open"
position = "mail"
scopes = ["src/mail"]
holders = ["alice@example.com"]
[[step]]
do = "open"
position = "billing"
scopes = ["src/billing"]
"#;

const SEND: &str = r#"import time

PAUSE_SECONDS = 2


class Mailer:
    def send(self, to, retries=1):
        """Deliver a letter, and try again after a timeout."""
        try:
            return deliver(to)
        except TimeoutError:
            if retries == 0:
                raise
            time.sleep(PAUSE_SECONDS)  # The relay asks for a pause.
            return self.send(to, retries - 1)


def deliver(to):
    return len(to)
"#;

pub(super) struct Scene {
    pub(super) shop: Shop,
    pub(super) proposal: String,
    pub(super) change: String,
    /// Every kind of page, each with a name.
    pub(super) pages: Vec<(&'static str, String)>,
}

impl Scene {
    /// `words` are at the end of every text that a user gave.
    pub(super) fn new(words: &str) -> Self {
        let (shop, said) = (Shop::with_settings(SETTINGS), |text: &str| format!("{text}{words}"));
        shop.organize(CHART);
        shop.json(&["deploy", "main"]);
        let entry = shop.ratify(&said(RETRY), "src/mail", &["--cite", "Mailer.send"]);
        shop.ratify(
            &said("Amounts are whole cents, and never floats"),
            "src/billing",
            &["--kind", "decision"],
        );
        shop.carry(&["budget", "set", "20"]);
        let _model =
            shop.model("standard", vec![Answer::text(&said("Only `send` needs to change."))], &[]);
        let execution =
            shop.start(&["deliver", &said("Count the bounces of each day"), "--at", "src/mailer"]);
        shop.work(&["--task", &field(&shop.member(&execution, "approach"), "id")]).json();

        let task = shop.task(&said("Make Mailer.send survive a timeout"), &["--at", "src/mail"]);
        let change = shop
            .claim(&["--task", &task])
            .review(&[("src/mail/send.py", &SEND.replace("a pause.", &said("a pause.")))]);
        let propose = |text: &str, at: &str, more: &[&str]| {
            field(
                &shop.agent(&[&["remember", &said(text), "--at", at], more].concat()).ask().json(),
                "review",
            )
        };
        let because = said("Two callers counted on it");
        let proposal = propose(
            "deliver returns the number of recipients",
            "src/mail",
            &["--cite", "deliver", "--kind", "fact", "--because", &because],
        );
        propose("Every migration has a way back", "db", &[]);
        let motion =
            shop.asks(&["org", "seat", "billing", "carol@example.com", "--because", &because]);
        shop.json(&[
            "concern",
            "raise",
            "src/mail/send.py",
            &said("The relay's timeout is set in three places"),
        ]);
        let job = shop.task(
            &said("Ask the relay's vendor for its limits"),
            &["--assignee", "alice@example.com"],
        );

        let pages = [
            ("inbox", String::new()),
            ("reviews", "reviews?all=1".into()),
            ("change", format!("reviews/{change}")),
            ("proposal", format!("reviews/{proposal}")),
            ("motion", format!("reviews/{motion}")),
            ("concerns", "concerns".into()),
            ("knowledge", "knowledge".into()),
            ("entry", format!("knowledge/{entry}")),
            ("brief", "brief?task=make+Mailer.send+survive+a+timeout".into()),
            ("map", "map?at=src".into()),
            ("symbol", "map?at=src/mail/send.py::Mailer.send".into()),
            ("tasks", "tasks?all=1".into()),
            ("task", format!("tasks/{task}")),
            ("job", format!("tasks/{job}")),
            ("workflows", "workflows".into()),
            ("deploys", "deploys".into()),
            ("execution", format!("workflows/{execution}")),
            ("definition", "workflows/deliver".into()),
            ("usage", "usage".into()),
            ("org", "org?suggest=1".into()),
            ("history", "history".into()),
            ("settings", "settings".into()),
        ];
        Self {
            shop,
            proposal,
            change,
            pages: pages.map(|(name, path)| (name, format!("/{path}"))).into(),
        }
    }
}
