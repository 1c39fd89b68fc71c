//! What went wrong while running, in words that can become knowledge.

use tenet_record::Digest;
use tenet_replica::Transaction;
use tenet_runner::Ending;
use tenet_state::{CommitId, Scope, SignalKind, State, TaskId};

use super::Operator;
use crate::changing::{git, policy};
use crate::commands::signal::Raiser;
use crate::pins::Pins;
use crate::text::headline;
use crate::{Writing, vault};

const QUOTE_CHARS: usize = 300;

/// How a command ended, with the last that it printed, and then all of that.
pub(crate) fn ending(who: &str, ending: Ending, output: &str) -> String {
    let output = vault::scrub(output);
    let last = output.lines().rfind(|it| !it.trim().is_empty()).filter(|_| !ending.is_success());
    let last = last.map(|it| format!(": {}", headline(it.trim(), QUOTE_CHARS))).unwrap_or_default();
    let who = who.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{} {ending}{last}\n{output}", headline(&who, 120)).trim_end().to_owned()
}

/// For what is about no code.
pub(super) fn of_settings() -> Scope {
    Scope::File { path: policy::FILE.to_owned() }
}

/// A source whose parent, which its concerns are about, holds all these paths.
pub(super) fn source_among(paths: &[String]) -> Scope {
    let Some(first) = paths.first() else { return of_settings() };
    let holds_all = |end: &usize| paths.iter().all(|it| it.starts_with(&first[..=*end]));
    let start = first.match_indices('/').map(|it| it.0).rfind(holds_all).map_or(0, |end| end + 1);
    match first[start..].find('/') {
        Some(end) => Scope::Folder { path: first[..start + end].to_owned() },
        None => Scope::File { path: first.clone() },
    }
}

impl Operator<'_> {
    /// What to call a change, or else a revision, and where a concern about it comes from.
    pub(crate) fn subject(
        &self,
        state: &State,
        task: Option<TaskId>,
        revision: &CommitId,
    ) -> (String, Scope) {
        let Some(change) = task.and_then(|it| state.change(state.task(it).ok()?.review()?).ok())
        else {
            return (format!("Revision {}", revision.short()), of_settings());
        };
        let args = ["show", "-s", "--no-show-signature", "--format=%s", change.commit().as_str()];
        let title = git(self.context.checkout(), &args)
            .unwrap_or_else(|_| change.commit().short().to_owned());
        (
            format!("The change \"{}\"", headline(&title, 100)),
            source_among(&change.candidate.footprint.paths),
        )
    }

    /// A concern that cannot be raised must not hold up what it is about.
    pub(crate) fn raise(
        &self,
        transaction: &mut Transaction,
        (source, severity): (&Scope, u8),
        said: &str,
        (evidence, receipt): (&str, Digest),
    ) {
        let (writing, quote) =
            (Writing::default(), vault::scrub(evidence.lines().next().unwrap_or_default()));
        let quote = Some(format!(": {}", headline(quote.trim_end_matches('.'), 2 * QUOTE_CHARS)));
        let quote =
            quote.filter(|it| writing.screen("", it.as_bytes()).is_ok()).unwrap_or_default();
        let raiser = Raiser {
            writing: &writing,
            kind: SignalKind::Concern,
            source,
            said: &format!("{said}{quote} (receipt {})", receipt.short()),
            severity,
            pins: &Pins::default(),
            reading: None,
        };
        if let Err(error) = raiser.raise(self.context, transaction) {
            self.context.host.warn(&format!("its concern was not raised in full: {error}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parent_of_a_source_holds_every_path() {
        for (paths, source) in [
            ("api/main.py", "api/main.py"),
            ("api/a.py api/b.py", "api/a.py"),
            ("src/api/a.py src/apis/b.py", "src/api"),
            ("api/a.py README.md", "api"),
        ] {
            let paths = Vec::from_iter(paths.split(' ').map(str::to_owned));
            assert_eq!(source_among(&paths).to_string(), source);
        }
    }
}
