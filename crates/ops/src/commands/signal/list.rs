use std::cmp::Reverse;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{EntryId, EntryStatus, Raised, Signal, SignalKind, State};

use crate::output::{counted, minute};
use crate::record::{self, Texts};
use crate::views::{AuthorView, in_words};
use crate::{Access, Context, Error, Operation, Page, Render, Style};

/// List the concerns and the pressure of each source, the most raised first
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet signals")]
pub struct List {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Signals {
    pub signals: Vec<SignalView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SignalView {
    pub kind: SignalKind,
    pub source: String,
    pub count: usize,
    /// The highest of all.
    pub severity: u8,
    pub last: Said,
    /// The concerns that no proposal has taken up, oldest first.
    pub open: Vec<Said>,
    /// The latest entry that its concerns became.
    pub entry: Option<EntryId>,
    pub entry_status: Option<EntryStatus>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Said {
    pub text: String,
    pub severity: u8,
    pub author: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
}

impl Operation for List {
    type Answer = Signals;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Signals, Error> {
        record::read(context, |view| {
            let mut signals = view.state().signals();
            signals
                .sort_by_key(|it| (Reverse((it.count, it.severity)), it.kind, it.source.clone()));
            let said = signals.iter().flat_map(|it| it.open.iter().chain([&it.last]));
            let texts = Texts::read(view, said.map(|it| it.text))?;
            let signals = signals.iter().map(|it| SignalView::new(view.state(), it, &texts));
            Ok(Signals { signals: signals.collect() })
        })
    }
}

impl SignalView {
    fn new(state: &State, signal: &Signal, texts: &Texts) -> Self {
        let said = |it: &Raised| Said {
            text: texts.get_or_say_so(it.text),
            severity: it.severity,
            author: AuthorView::new(state, &it.author),
            time: it.time,
        };
        Self {
            kind: signal.kind,
            source: signal.source.to_string(),
            count: signal.count,
            severity: signal.severity,
            last: said(&signal.last),
            open: signal.open.iter().map(said).collect(),
            entry: signal.proposal,
            entry_status: signal.proposal.and_then(|id| state.entry(id)).map(|it| it.status),
        }
    }
}

impl Render for Signals {
    fn render(&self, page: &mut Page) {
        for signal @ SignalView { kind, severity, last, open, .. } in &self.signals {
            let (source, count) = (in_words(&signal.source), counted(signal.count, "time"));
            page.styled(
                Style::Label,
                format!("{kind} from {source}: {count}, severity up to {severity}"),
            );
            for said in if open.is_empty() { std::slice::from_ref(last) } else { open } {
                page.styled(Style::Aside, format!("  {} on {}:", said.author, minute(said.time)));
                page.quote(&said.text);
            }
            if let Some((entry, status)) = signal.entry.zip(signal.entry_status) {
                page.line(format!(
                    "  Its concerns became entry {}, which is {status}.",
                    entry.short()
                ));
            }
        }
        if self.signals.is_empty() {
            page.line("Nothing is raised. `tenet concern raise` and `tenet pressure raise` do.");
        }
    }
}
