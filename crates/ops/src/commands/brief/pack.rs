//! Cuts a brief to its budget, which is a hard limit on the text that it renders to.

use tenet_record::Digest;
use tenet_search::Advice;

use super::answer::{Briefing, Content, Known, Neighbour, Test};
use super::code::{Candidate, Choice};
use super::knowledge::Knowledge;
use crate::output::counted;
use crate::views::EntryView;
use crate::{Error, Render, Size, Spot};

/// What entries take before any source does, unless they are marked `always`.
const KNOWLEDGE_PERCENT: usize = 50;
/// What personal entries take of the rest, and then notes.
const NOTES_PERCENT: usize = 25;
/// What one piece of source takes while others are waiting.
const ITEM_PERCENT: usize = 50;
/// What the neighbours take, and what the tests do.
const POINTER_PERCENT: usize = 8;
const SHORT_LINES: usize = 20;
/// A cut that leaves fewer lines than this shows nothing that its first line does not.
const MIN_EXCERPT_LINES: usize = 6;

/// All that would be in a brief with no budget, each part in order of rank.
pub(super) struct Material {
    pub(super) advice: Advice,
    pub(super) task_digest: Digest,
    pub(super) code: Choice,
    pub(super) knowledge: Knowledge,
    pub(super) neighbours: Vec<Neighbour>,
    pub(super) tests: Vec<Test>,
    /// Those that do not depend on what fits.
    pub(super) gaps: Vec<String>,
}

impl Material {
    pub(super) fn pack(&self, room: Size) -> Result<Briefing, Error> {
        let sizes: Vec<_> =
            self.knowledge.entries.iter().map(|entry| entry.page().size()).collect();
        // The headings and gaps depend on what fits, so make room for them until all does.
        let mut content = room;
        loop {
            let (filled, free) = self.fill(&sizes, content);
            let is_bare = filled.knowledge.len()
                + filled.notes.len()
                + filled.personal.len()
                + filled.code.len()
                == 0;
            // Any digest takes the same room, and the real one takes time.
            let (digest, gaps) = (self.task_digest, self.gaps(&filled));
            let mut briefing = Briefing {
                digest,
                knowledge_digest: digest,
                content: Content { gaps, ..filled },
                others: Vec::new(),
            };
            let size = briefing.page().size();
            if size.fits(room) {
                return Briefing::new(briefing.content);
            }
            if is_bare {
                while !briefing.page().size().fits(room) && briefing.content.gaps.pop().is_some() {}
                return Briefing::new(briefing.content);
            }
            // What was left free is taken away too, or the next round would choose the same.
            let over = size.less(room);
            let cut = |over, free| if over > 0 { over + free } else { 0 };
            let (bytes, lines) = (cut(over.bytes, free.bytes), cut(over.lines, free.lines));
            content = content.less(Size { bytes, lines });
        }
    }

    /// What fits, and the room that is left.
    fn fill(&self, sizes: &[Size], room: Size) -> (Content, Size) {
        let mut free = room;
        let mut taken = vec![false; self.knowledge.entries.len()];
        let mut take_entries = |free: &mut Size, mut share: Size, only_always: bool| {
            for ((Known { entry, .. }, &size), taken) in
                self.knowledge.entries.iter().zip(sizes).zip(&mut taken)
            {
                let wanted = !*taken && entry.text.is_some() && (entry.always || !only_always);
                if wanted && size.fits(share) {
                    (*taken, *free, share) = (true, free.less(size), share.less(size));
                }
            }
        };
        take_entries(&mut free, room, true);
        let share = free.percent(KNOWLEDGE_PERCENT);
        take_entries(&mut free, share, false);
        let share = free.percent(NOTES_PERCENT);
        let mut personal = fitting(&self.knowledge.personal, &mut free, share);
        let mut notes = fitting(&self.knowledge.notes, &mut free, share);

        // First the place of each piece of code, since the entries above are here because of them.
        let mut counts = Vec::new();
        for candidate in &self.code.candidates {
            if !candidate.cost(1).fits(free) {
                break;
            }
            free = free.less(candidate.cost(1));
            counts.push((candidate, 1));
        }
        let mut grow = |free: &mut Size, pieces: usize, lines: usize, share: Size| {
            for (candidate, count) in counts.iter_mut().take(pieces) {
                let available = free.plus(candidate.cost(*count));
                if let Some(more) = lengthen(candidate, *count, lines, available.min(share)) {
                    (*free, *count) = (available.less(candidate.cost(more)), more);
                }
            }
        };
        // Then the best piece at length, the pointers, a short excerpt of every other piece, and
        // what room is left.
        let (share, pointers) = (room.percent(ITEM_PERCENT), room.percent(POINTER_PERCENT));
        grow(&mut free, 1, usize::MAX, share);
        let mut neighbours = fitting(&self.neighbours, &mut free, pointers);
        let mut tests = fitting(&self.tests, &mut free, pointers);
        grow(&mut free, usize::MAX, SHORT_LINES, share);
        grow(&mut free, usize::MAX, usize::MAX, room);
        let code = Vec::from_iter(counts.iter().map(|(candidate, count)| candidate.item(*count)));
        let is_shown = |spot: &Spot| {
            code.iter().any(|item| item.path == spot.path && item.source_lines.contains(&spot.line))
        };
        neighbours.retain(|it| !code.is_empty() && !is_shown(&it.spot));
        tests.retain(|it| !code.is_empty() && !is_shown(&it.spot));

        let rest = free;
        take_entries(&mut free, rest, false);
        personal.extend(fitting(&self.knowledge.personal[personal.len()..], &mut free, rest));
        notes.extend(fitting(&self.knowledge.notes[notes.len()..], &mut free, rest));
        let entries = self.knowledge.entries.iter().zip(taken).filter(|(_, taken)| *taken);
        let content = Content {
            advice: self.advice,
            knowledge: entries.map(|(entry, _)| entry.clone()).collect(),
            notes,
            personal,
            code,
            neighbours,
            tests,
            gaps: Vec::new(),
            alerts: self.knowledge.gaps.clone(),
            task_digest: self.task_digest,
        };
        (content, free)
    }

    /// The most important first, because the smallest budgets drop the last.
    fn gaps(&self, Content { knowledge, notes, personal, code, .. }: &Content) -> Vec<String> {
        let (mut gaps, entries) =
            (Vec::new(), self.knowledge.entries.iter().map(|known| &known.entry));
        let crowded_out = &self.knowledge.crowded_out;
        let textless = entries.clone().filter(|entry| entry.text.is_none()).count();
        let cut = self.knowledge.entries.len() - textless - knowledge.len() + crowded_out.len();
        if cut > 0 {
            let is_cut = |entry: &&EntryView| {
                entry.text.is_some() && knowledge.iter().all(|kept| kept.entry.id != entry.id)
            };
            let first = entries.clone().find(is_cut).map(|entry| &entry.id).or(crowded_out.first());
            let first = first.map(|id| id.short()).unwrap_or_default();
            let cut = counted(cut, "ratified entry");
            gaps.push(format!("{cut} did not fit. The first: `tenet knowledge show {first}`."));
        }
        if textless > 0 {
            gaps.push(format!(
                "This clone lacks the text of {}.",
                counted(textless, "ratified entry")
            ));
        }
        gaps.extend(self.knowledge.gaps.iter().cloned());
        if personal.len() < self.knowledge.personal.len() {
            let cut = counted(self.knowledge.personal.len() - personal.len(), "personal entry");
            gaps.push(format!("{cut} did not fit. `tenet personal list` has them all."));
        }
        if notes.len() < self.knowledge.notes.len() {
            let cut = counted(self.knowledge.notes.len() - notes.len(), "note");
            gaps.push(format!("{cut} did not fit. `tenet note list` has them all."));
        }
        if code.is_empty() && !self.code.candidates.is_empty() {
            gaps.push("Code matches, and none fits. Ask with a larger `--budget`.".to_owned());
        } else if self.code.has_more || code.len() < self.code.candidates.len() {
            gaps.push(
                "More code matches. Ask again with `--after` and this brief's id.".to_owned(),
            );
        }
        if let Some(item) =
            code.iter().find(|item| item.lines_left_out > 0 && item.symbol.is_some())
        {
            let example = format!("tenet show {}:{}", item.path, item.line);
            gaps.push(format!("Some source is cut. For all of a symbol: `{example}`."));
        }
        gaps.extend(self.code.gaps.iter().chain(&self.gaps).cloned());
        gaps
    }
}

/// The first items that fit in `share`.
fn fitting<T: Render + Clone>(items: &[T], free: &mut Size, share: Size) -> Vec<T> {
    let mut share = share.min(*free);
    let fits = |item: &&T| {
        let size = item.page().size();
        size.fits(share) && {
            (share, *free) = (share.less(size), free.less(size));
            true
        }
    };
    items.iter().take_while(fits).cloned().collect()
}

/// The most lines that fit, if that is more than `shown`. It is at most `lines`.
fn lengthen(candidate: &Candidate, shown: usize, lines: usize, room: Size) -> Option<usize> {
    let longest = candidate.wanted_lines.min(lines);
    let counts = Vec::from_iter(MIN_EXCERPT_LINES.min(longest).max(shown + 1)..=longest);
    let fits = |count: &usize| candidate.cost(*count).fits(room);
    // More lines nearly always take more room, which is enough to search by halves.
    let count = counts.last().copied().filter(fits);
    count.or_else(|| counts[..counts.partition_point(fits)].last().copied().filter(fits))
}
