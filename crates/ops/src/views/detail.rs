//! What a signer reads of a change, worked out from its commit in their own clone.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{Change, Decision, ReviewId, State};

use super::{Debrief, EntryView};
use crate::caller::identity;
use crate::changing::semantic::{Semantic, SymbolChange};
use crate::changing::{candidate, carrying, git};
use crate::output::{counted, listed};
use crate::{Context, Error, Page, Render, Spot, Style};

const MAX_DIFF_LINES: usize = 2_000;
const MAX_SHOWN: usize = 20;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Detail {
    /// Null if this clone cannot get the commit.
    pub diff: Option<String>,
    pub semantic: Option<Semantic>,
    pub debrief: Option<Debrief>,
    /// Null unless the reader approved a candidate that this one was refreshed from.
    pub since: Option<Since>,
    /// Why it cannot be approved.
    pub obstacle: Option<String>,
    pub gaps: Vec<String>,
    /// Whether the text has all, even for a reader who has seen most of it.
    #[serde(skip)]
    pub(crate) is_full: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Since {
    pub review: ReviewId,
    /// How many the branch has gained.
    pub commits: usize,
    /// The change's own files among those that they touched.
    pub overlap: Vec<String>,
    /// A diff of the two diffs. Empty if they differ only in their line numbers.
    pub diff: String,
}

impl Detail {
    pub(crate) fn new(context: &Context, view: &View, change: &Change) -> Self {
        let mut detail = Self { debrief: Debrief::of(view.state(), change), ..Self::default() };
        let read = carrying::restore(context, view, change).and_then(|()| {
            let ends = [&change.candidate.base, &change.candidate.commit];
            detail.diff = Some(candidate::patch(context.checkout(), ends, 3)?);
            if view.state().awaiting(change).is_ok() {
                let flaw = carrying::verify(context, view, change).err();
                detail.obstacle = flaw.map(|it| format!("{it}. {}", it.hint));
            }
            detail.semantic = Some(Semantic::of(context, ends)?);
            detail.since = Since::of(context, view, change)?;
            Ok(())
        });
        detail.gaps.extend(read.err().map(|it| format!("Not all can be shown: {it}. {}", it.hint)));
        detail
    }
}

impl Since {
    fn of(context: &Context, view: &View, change: &Change) -> Result<Option<Self>, Error> {
        let Some(old) = last_approved(context, view.state(), change) else { return Ok(None) };
        if carrying::restore(context, view, &old).is_err() {
            return Ok(None);
        }
        let (checkout, [was, now]) = (context.checkout(), [&old.candidate, &change.candidate]);
        let [before, after] = [was, now].map(|it| {
            let patch = candidate::patch(checkout, [&it.base, &it.commit], 1)?;
            let is_binary = patch.contains("\nBinary files ");
            // A binary file's content shows only in its `index` line.
            let lines = patch.split('\n').filter(|line| is_binary || !line.starts_with("index "));
            let lines = lines.map(|line| if line.starts_with("@@") { "@@" } else { line });
            Ok::<_, Error>(Vec::from_iter(lines).join("\n") + "\n")
        });
        let (before, after) = (before?, after?);
        let moved = git(
            checkout,
            &["diff-tree", "-r", "-z", "--name-only", was.base.as_str(), now.base.as_str()],
        )?;
        let overlap =
            moved.split('\0').map(str::to_owned).filter(|it| now.footprint.paths.contains(it));
        let count =
            git(checkout, &["rev-list", "--count", &format!("{}..{}", was.base, now.base)])?;
        Ok(Some(Self {
            review: old.review,
            commits: count.parse().map_err(Error::internal)?,
            overlap: overlap.collect(),
            diff: similar::TextDiff::from_lines(&before, &after).unified_diff().to_string(),
        }))
    }
}

fn last_approved(context: &Context, state: &State, change: &Change) -> Option<Change> {
    change.replaces?;
    let reader = state.org().person_id(&identity(context).ok()?)?;
    let earlier = std::iter::successors(Some(change.clone()), |it| state.change(it.replaces?).ok());
    earlier.skip(1).find(|old| {
        let mut verdicts = state.review(old.review).into_iter().flat_map(|it| it.verdicts);
        verdicts.any(|it| {
            it.person == reader && it.agent.is_none() && it.verdict.decision == Decision::Approve
        })
    })
}

impl Render for Detail {
    fn render(&self, page: &mut Page) {
        match &self.since {
            Some(since) if !self.is_full => since.render(page),
            _ => {
                self.semantic.iter().for_each(|semantic| semantic.render(page));
                self.debrief.iter().for_each(|debrief| debrief.render(page));
                if let Some(diff) = &self.diff {
                    page.gap();
                    page.styled(Style::Heading, "Diff:");
                    page.code(diff, MAX_DIFF_LINES);
                }
            }
        }
        page.gaps(&self.gaps);
        self.obstacle
            .iter()
            .for_each(|it| page.styled(Style::Error, format!("It cannot be approved: {it}")));
    }
}

impl Render for Since {
    fn render(&self, page: &mut Page) {
        page.gap();
        page.styled(Style::Heading, format!("Since you approved review {}:", self.review.short()));
        let overlap = if self.overlap.is_empty() {
            "none of its files".into()
        } else {
            listed(&self.overlap)
        };
        page.line(format!("  The base gained {}, in {overlap}.", counted(self.commits, "commit")));
        match self.diff.is_empty() {
            true => page.line("  The change itself is the same."),
            false => page.line("  The change differs so, as a diff of its diffs:"),
        }
        page.code(&self.diff, MAX_DIFF_LINES);
        page.styled(Style::Aside, "  `--full` shows all of it.");
    }
}

impl SymbolChange {
    fn line(&self) -> String {
        let what = match (&self.before, &self.after) {
            (Some(before), Some(after)) if before != after => {
                format!("was `{before}`, is `{after}`")
            }
            (Some(_), Some(_)) => "changed".to_owned(),
            (None, after) => format!("added: `{}`", after.as_deref().unwrap_or_default()),
            (Some(_), None) => "removed".to_owned(),
        };
        format!("{}::{}  {what}", self.path, self.symbol)
    }
}

impl Render for Semantic {
    fn render(&self, page: &mut Page) {
        let (tests, code): (Vec<_>, Vec<_>) =
            self.symbols.iter().partition(|it| it.is_test && it.before.is_some());
        page.section("Symbols", &code, 2 * MAX_SHOWN, |it| it.line());
        page.section("Tests that it changes or removes", &tests, 2 * MAX_SHOWN, |it| it.line());
        page.section("Dependencies", &self.dependencies, MAX_SHOWN, |it| {
            let uses = if it.is_new { "now uses" } else { "no longer uses" };
            format!("{} {uses} {} ({}:{})", it.from, it.to, it.witness.path, it.witness.line)
        });
        page.section("Seems to use what it removes", &self.dangling, MAX_SHOWN, Spot::to_string);
        page.section("Surely reached", &self.reached, MAX_SHOWN / 2, Spot::to_string);
        page.section("Tests that reach it", &self.tests, MAX_SHOWN / 4, Spot::to_string);
        let entries = |page: &mut Page, heading: &str, entries: &[EntryView]| {
            if !entries.is_empty() {
                page.gap();
                page.styled(Style::Heading, format!("{heading} ({}):", entries.len()));
            }
            entries.iter().take(MAX_SHOWN).for_each(|entry| entry.render(page));
        };
        entries(page, "Entries that it makes stale", &self.stale);
        entries(page, "Ratified entries that cover it", &self.entries);
    }
}
