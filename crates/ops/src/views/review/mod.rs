mod text;

use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{
    Author, Decision, Given, Known, Label, Position, Question, Review, ReviewId, ReviewStatus,
    State, Subject,
};

use super::{
    AlterationView, AuthorView, CandidateView, Detail, Dropped, EntryView, FamilyView, MotionView,
    Resemblance, Trial,
};
use crate::record::Texts;
use crate::{Context, Error, checking, resemblance};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReviewView {
    pub id: ReviewId,
    pub question: Question,
    pub status: ReviewStatus,
    pub digest: Digest,
    /// A name by which it can be decided with others.
    pub group: Option<Label>,
    /// Null when the question is `family`, `org` or `change`.
    pub entry: Option<EntryView>,
    /// The entry that approval would retire.
    pub supersedes: Option<EntryView>,
    pub drops: Dropped,
    /// Null unless the question is `revise`.
    pub change: Option<AlterationView>,
    /// Null unless the question is `family`.
    pub family: Option<FamilyView>,
    /// Null unless the question is `change`.
    pub candidate: Option<CandidateView>,
    pub resembles: Vec<Resemblance>,
    /// What its checks find today. Null unless it is pending, and has checks.
    pub matches: Option<Trial>,
    /// Empty in a list.
    pub cited: Vec<Cited>,
    /// Why it could not be approved now.
    pub obstacle: Option<String>,
    /// Empty unless the question is `org`.
    pub motions: Vec<MotionView>,
    /// For pending motions, a diff of the chart before and after them. Null in a list.
    pub chart_diff: Option<String>,
    pub because: Option<String>,
    pub author: AuthorView,
    /// How the author was known.
    pub known: Known,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub signers: Vec<Position>,
    pub verdicts: Vec<VerdictView>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct VerdictView {
    pub decision: Decision,
    pub author: AuthorView,
    pub known: Known,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub comment: Option<String>,
}

/// The source of a symbol, as a proposal pinned it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Cited {
    pub path: String,
    pub symbol: String,
    pub source: String,
}

impl VerdictView {
    pub(crate) fn all(view: &View, review: &Review) -> Result<Vec<Self>, Error> {
        let texts = Texts::read(view, ReviewView::digests(review))?;
        Ok(review.verdicts.iter().map(|given| Self::new(view.state(), given, &texts)).collect())
    }

    fn new(state: &State, given: &Given, texts: &Texts) -> Self {
        let author = Author { person: given.person, agent: given.agent.clone() };
        Self {
            decision: given.verdict.decision,
            author: AuthorView::new(state, &author),
            known: given.known,
            time: given.time,
            comment: given.verdict.comment.map(|digest| texts.get_or_say_so(digest)),
        }
    }
}

impl ReviewView {
    pub(crate) fn all(
        context: &Context,
        view: &View,
        reviews: &[Review],
    ) -> Result<Vec<Self>, Error> {
        let state = view.state();
        let texts = Texts::read(view, reviews.iter().flat_map(Self::digests))?;
        let mut entries: Vec<_> =
            reviews.iter().filter_map(|it| state.entry(it.entry()?)).collect();
        let older = entries.iter().filter_map(|entry| state.entry(entry.proposal.supersedes?));
        entries.extend(older.collect::<Vec<_>>());
        let views = EntryView::all(context, view, &entries)?;
        let by_id: HashMap<_, _> = entries.iter().zip(&views).map(|it| (it.0.id, it)).collect();

        let (mut all, mut proposed) = (Vec::new(), Vec::new());
        for review in reviews {
            let mut one = Self::new(state, review, &texts);
            let is_pending = review.status == ReviewStatus::Pending;
            let entry = review.entry().and_then(|id| by_id.get(&id).copied());
            match (&review.subject, entry) {
                (Subject::Ratify(_), Some((entry, shown))) => {
                    let older = entry.proposal.supersedes.and_then(|id| by_id.get(&id));
                    one.supersedes = older.map(|(_, shown)| (*shown).clone());
                    if is_pending {
                        one.drops =
                            older.map(|it| Dropped::by(&entry.proposal, it.0)).unwrap_or_default();
                        one.matches = checking::try_out(context, view, entry);
                        one.obstacle =
                            state.check_succession(&entry.proposal).err().map(|it| it.to_string());
                        proposed
                            .extend(shown.text.as_deref().map(|text| (all.len(), (entry, text))));
                    }
                }
                (Subject::Revise(_, change), Some((entry, _))) => {
                    one.change = Some(AlterationView::new(view, entry, change, is_pending)?);
                }
                (Subject::Family(family), _) => {
                    one.family = Some(FamilyView::new(context, view, review, family)?);
                }
                (Subject::Org(motions), _) => {
                    one.motions = MotionView::all(view, Some(review), motions)?;
                    let after = is_pending.then(|| state.org().after(motions));
                    one.obstacle = after.and_then(Result::err).map(|it| it.to_string());
                }
                (Subject::Change(_), _) => {
                    one.candidate = Some(CandidateView::new(context, view, review)?)
                }
                _ => {}
            }
            all.push(Self { entry: entry.map(|(_, shown)| shown.clone()), ..one });
        }
        let (places, proposed): (Vec<_>, Vec<_>) = proposed.into_iter().unzip();
        for (place, found) in places.into_iter().zip(resemblance::find(context, view, &proposed)?) {
            all[place].resembles = found;
        }
        Ok(all)
    }

    /// With all that a verdict should rest on, which is too much for a list.
    pub(crate) fn in_full(context: &Context, view: &View, review: &Review) -> Result<Self, Error> {
        let mut full = Self::all(context, view, std::slice::from_ref(review))?.remove(0);
        if let Subject::Ratify(entry) = review.subject
            && let Some(entry) = view.state().entry(entry)
        {
            let pins = &entry.proposal.pins;
            let sources = Texts::read(view, pins.iter().map(|pin| pin.source))?;
            full.cited.extend(pins.iter().map(|pin| Cited {
                path: pin.path.clone(),
                symbol: pin.name.clone(),
                source: sources.get_or_say_so(pin.source),
            }));
        }
        if let Some(candidate) = &mut full.candidate {
            candidate.detail =
                Some(Detail::new(context, view, &view.state().change(review.id)?).into());
        }
        if let (Subject::Org(motions), ReviewStatus::Pending) = (&review.subject, review.status)
            && let Ok(after) = view.state().org().after(motions)
        {
            full.chart_diff =
                Some(super::chart::diff(view.state().org(), &after)).filter(|it| !it.is_empty());
        }
        Ok(full)
    }

    /// The text that `review edit` can replace.
    pub fn editable_text(&self) -> Option<&str> {
        self.entry.as_ref().filter(|_| self.question == Question::Ratify)?.text.as_deref()
    }

    fn digests(review: &Review) -> impl Iterator<Item = Digest> {
        review.verdicts.iter().filter_map(|given| given.verdict.comment).chain(review.because)
    }

    fn new(state: &State, review: &Review, texts: &Texts) -> Self {
        let verdicts = review.verdicts.iter().map(|given| VerdictView::new(state, given, texts));
        Self {
            id: review.id,
            question: review.question(),
            status: review.status,
            digest: review.digest,
            group: review.group.clone(),
            entry: None,
            supersedes: None,
            drops: Dropped::default(),
            change: None,
            family: None,
            candidate: None,
            chart_diff: None,
            motions: Vec::new(),
            resembles: Vec::new(),
            matches: None,
            cited: Vec::new(),
            obstacle: None,
            because: review.because.map(|digest| texts.get_or_say_so(digest)),
            author: AuthorView::new(state, &review.author),
            known: review.known,
            time: review.time,
            signers: review.terms.signers.clone(),
            verdicts: verdicts.collect(),
        }
    }
}
