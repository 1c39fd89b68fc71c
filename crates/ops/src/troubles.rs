use std::collections::BTreeMap;

use crate::{Error, Host, metrics};

/// What the recurring steps of a process have last failed at. A failure is said once.
#[derive(Clone, Default)]
pub struct Troubles(pub BTreeMap<String, Error>);

impl Troubles {
    /// `repository` is empty for a process that has only one.
    pub fn note(
        &mut self,
        host: &dyn Host,
        repository: &str,
        step: &str,
        outcome: Result<(), Error>,
    ) {
        metrics::note_step(repository, step, outcome.is_err());
        match (outcome, self.0.remove(step)) {
            (Ok(()), None) => {}
            (Ok(()), Some(_)) => host.tell(&format!("{step} works again")),
            (Err(error), before) => {
                if before.as_ref() != Some(&error) {
                    host.warn(&format!("{step}: {error}. {}", error.hint).replace('\n', " "));
                }
                self.0.insert(step.to_owned(), error);
            }
        }
    }
}
