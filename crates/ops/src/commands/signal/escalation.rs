//! How the open concerns of one source become one proposal.

use tenet_record::Digest;
use tenet_replica::Transaction;
use tenet_state::{Act, Class, EntryKind, Outcome, Proposal, Raised, Scope, Signal};

use crate::commands::remember::{Proposed, propose};
use crate::pins::Pins;
use crate::record::Texts;
use crate::text::headline;
use crate::views::AuthorView;
use crate::{Code, Context, Error, Writing, policy};

/// So many are quoted in the reason, which keeps it under a reason's limit.
const MAX_QUOTED: usize = 5;
const QUOTE_CHARS: usize = 120;

pub(super) struct Escalation<'a> {
    pub(super) writing: &'a Writing,
    /// Of the source's parent, if that is a symbol.
    pub(super) pins: &'a Pins,
    /// The text of the last concern, which is in no shelf yet.
    pub(super) latest: &'a str,
    pub(super) threshold: usize,
}

impl Escalation<'_> {
    pub(super) fn of(
        &self,
        context: &Context,
        transaction: &mut Transaction,
        signal: &Signal,
    ) -> Result<Option<Proposed>, Error> {
        let drawn = match transaction.earlier().map(|step| step.outcome) {
            Some(Outcome::Accepted(Act::Proposal(then))) => {
                Some((Texts::read(&transaction.view, [then.text])?.get_or_say_so(then.text), *then))
            }
            _ if !transaction.wrote() || signal.open.len() < self.threshold => None,
            // A full queue must not lose the concern itself.
            _ => match policy::check_queue(context, transaction, 1) {
                Err(error) if error.code == Code::QueueFull => None,
                room => room.and_then(|()| self.draw_up(transaction, signal))?,
            },
        };
        drawn.map(|(text, it)| Ok(propose(context, transaction, &it, &text)?.0)).transpose()
    }

    /// Its text is that which was said most often, and then the most severe and the latest.
    fn draw_up(
        &self,
        transaction: &mut Transaction,
        signal: &Signal,
    ) -> Result<Option<(String, Proposal)>, Error> {
        // A method's owner may be declared in another file, and then there is nothing to pin.
        let is_bindable =
            |it: &Scope| !matches!(it, Scope::Symbol { .. }) || !self.pins.pins.is_empty();
        let mut above = std::iter::successors(signal.source.parent(), Scope::parent);
        let Some(parent) = above.find(is_bindable) else { return Ok(None) };
        let state = transaction.state()?;
        let texts = Texts::read(&transaction.view, signal.open.iter().map(|it| it.text))?;
        let read = |it: &Raised| {
            texts
                .get(it.text)
                .or_else(|| (it.text == Digest::of(self.latest)).then(|| self.latest.to_owned()))
        };
        let repeats =
            |it: &Raised| signal.open.iter().filter(|other| other.text == it.text).count();
        let new = signal.open.iter().filter(|it| state.entry_at(it.text, &parent).is_none());
        let readable = new.filter_map(|it| Some((it, read(it)?)));
        let Some((chosen, text)) = readable.max_by_key(|(it, _)| (repeats(it), it.severity)) else {
            return Ok(None);
        };
        let quotes = signal.open.iter().rev().take(MAX_QUOTED).rev().map(|it| {
            let said = read(it).unwrap_or_else(|| texts.get_or_say_so(it.text));
            let author = match &it.application {
                Some(name) => format!("application `{name}`"),
                None => AuthorView::new(state, &it.author).to_string(),
            };
            format!("\n- Severity {}, from {author}: {}", it.severity, headline(&said, QUOTE_CHARS))
        });
        let because = format!(
            "Concerns from {}: {}.{}",
            signal.source,
            signal.open.len(),
            String::from_iter(quotes)
        );
        let plain = Proposal::new(chosen.text, parent, state.terms(Class::Knowledge));
        self.pins.file(self.writing, transaction)?;
        let proposal = Proposal {
            kind: EntryKind::Concern,
            from: signal.source.clone(),
            because: Some(transaction.file(because.as_bytes())?),
            pins: self.pins.pins.clone(),
            ..plain
        };
        Ok(Some((text, proposal)))
    }
}
