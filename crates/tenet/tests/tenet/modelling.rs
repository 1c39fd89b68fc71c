//! A shop with a model on loopback, for the tests of all that calls one.

use serde_json::{Value, json};
use tenet_model::testing::{Answer, MockModel};

use crate::shop::{Done, Run, Shop, column, field};
use crate::worker::STATS;

/// A call to the mock then costs $0.0045.
const PRICES: [&str; 4] = ["--input-price", "3", "--output-price", "15"];

pub(crate) fn write(path: &str, content: &str) -> Answer {
    Answer::tool("write", json!({ "path": path, "content": content }))
}

/// One edit, and the words that end it.
pub(crate) fn edit() -> Vec<Answer> {
    vec![write(STATS, "def count_bounces():\n    return 1\n"), Answer::text("It counts one.")]
}

impl Shop {
    pub(crate) fn model(&self, size: &str, answers: Vec<Answer>, options: &[&str]) -> MockModel {
        let mock = MockModel::scripted(answers);
        self.use_model(size, &mock, &[&["--via", "openai"], options].concat());
        mock
    }

    /// So that the tests pass with bubblewrap and without.
    pub(crate) fn use_model(&self, size: &str, mock: &MockModel, options: &[&str]) {
        self.git(&["config", "tenet.allowUnconfined", "true"]);
        self.json(
            &[&["models", "set", size, "--name", size, "--url", &mock.url()], &PRICES[..], options]
                .concat(),
        );
    }

    pub(crate) fn work(&self, options: &[&str]) -> Done {
        self.tenet(&[&["--json", "work", "loop", "--until-idle"], options].concat()).run()
    }

    #[track_caller]
    pub(crate) fn start(&self, args: &[&str]) -> String {
        field(&self.json(&[&["workflow", "run"], args].concat()), "id")
    }

    pub(crate) fn tree(&self, id: &str) -> Value {
        self.json(&["workflow", "show", id])
    }

    /// The member of an execution that some keys lead to.
    #[track_caller]
    pub(crate) fn member(&self, id: &str, keys: &str) -> Value {
        keys.split('/').fold(self.tree(id), |node, key| {
            let steps = node["steps"].as_array().unwrap();
            steps.iter().find_map(|step| step.get(key)).unwrap().clone()
        })
    }

    pub(crate) fn statuses(&self, task: &str) -> Vec<String> {
        column(&self.json(&["task", "show", task])["attempts"], "status")
    }

    pub(crate) fn kinds(&self) -> Vec<String> {
        column(&self.json(&["log", "--limit", "1000"])["events"], "kind")
    }

    pub(crate) fn secret(&self, verb: &str, name: &str, value: &str) -> Done {
        self.tenet(&["--json", "secret", verb, name]).feed(value.as_bytes())
    }
}

/// Waits for something that another process is about to do.
#[track_caller]
pub(crate) fn until(is_so: impl Fn() -> bool) {
    let mut tries =
        (0..1_200).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(50)));
    assert!(is_so() || tries.any(|_| is_so()), "it did not happen within a minute");
}
