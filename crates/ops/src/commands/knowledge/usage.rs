use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::local::usage;
use crate::output::{counted, minute};
use crate::views::EntryView;
use crate::{Access, Context, Error, Operation, Page, Render, Style, record};

/// Show how often this clone has briefed each ratified entry, the least used first
///
/// The counts stay on this machine, in the cache.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet knowledge usage --never")]
pub struct Usage {
    /// Only those that no brief and no hook has given
    #[arg(long)]
    pub never: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Uses {
    /// When the first entry was counted. Null if none has been.
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    pub entries: Vec<UsedEntry>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UsedEntry {
    #[serde(flatten)]
    pub entry: EntryView,
    pub briefed: u64,
    #[schemars(with = "Option<String>")]
    pub last_briefed: Option<Timestamp>,
}

impl Operation for Usage {
    type Answer = Uses;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Uses, Error> {
        let usage = usage::Usage::read(context)?;
        let views = record::read(context, |view| {
            let mut entries = view.state().ratified();
            entries.retain(|entry| !self.never || usage.get(entry.id).is_none());
            EntryView::all(context, view, &entries)
        })?;
        let entries = views.into_iter().map(|entry| {
            let used = usage.get(entry.id);
            let last_briefed = used.and_then(|it| Timestamp::from_second(it.last).ok());
            UsedEntry { entry, briefed: used.map_or(0, |it| it.count), last_briefed }
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|it| it.briefed);
        Ok(Uses { since: usage.since(), entries })
    }
}

impl Render for Uses {
    fn render(&self, page: &mut Page) {
        for UsedEntry { entry, briefed, last_briefed } in &self.entries {
            entry.render(page);
            page.styled(
                Style::Aside,
                match last_briefed {
                    Some(last) => format!(
                        "  Briefed {}, last on {}.",
                        counted(*briefed as usize, "time"),
                        minute(*last)
                    ),
                    None => "  Never briefed.".to_owned(),
                },
            );
        }
        page.gap();
        let never = counted(self.entries.iter().filter(|it| it.briefed == 0).count(), "entry");
        page.line(match self.since {
            Some(since) => format!("Never briefed here since {}: {never}.", minute(since)),
            None => "This clone has not briefed an entry yet.".to_owned(),
        });
    }
}
