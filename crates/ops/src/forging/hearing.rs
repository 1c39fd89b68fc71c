//! Reviews on the forge as verdicts, and its checks as gates.

use std::collections::BTreeMap;

use tenet_forge::{Opinion, Outcome, Review, User};
use tenet_record::Digest;
use tenet_state::{Act, Author, Change, Evidence, Passing, Pull};

use super::round::Round;
use super::telling::literal;
use crate::changing::policy::Policy;
use crate::commands::review::{Approve, Revise, Verdicts};
use crate::commands::task::Note;
use crate::{Caller, Code, Error, Fault, Operation, Writing, record, text};

const LINE_CHARS: usize = 100;

impl Round<'_> {
    pub(super) fn hear(&mut self, pull: &Pull) -> Result<(), Error> {
        let ((task, awaiting, _), change) = (self.read()?, self.change(pull.review)?);
        match awaiting {
            Some(newest) if newest.review == pull.review => self.take_checks(&change)?,
            // It has been sent back, and its next worker still needs every objection.
            None if task.end.is_none() => {}
            _ => return Ok(()),
        }
        let mut last = BTreeMap::new();
        for review in self.ask(|forge| forge.reviews(pull.number))? {
            if let Some((user, opinion)) = review.user.clone().zip(review.opinion()) {
                last.insert(user.id, (opinion, user, review));
            }
        }
        let mut last = Vec::from_iter(last.into_values());
        last.retain(|(opinion, ..)| *opinion != Opinion::Withdrawn);
        // An approval may land it, so an objection that came in the same round goes first.
        last.sort_by_key(|(opinion, _, review)| (*opinion == Opinion::Approves, review.id));
        let (mut uncounted, news) = (Vec::new(), self.news.len());
        for (opinion, user, review) in last {
            match self.take_review(&change, pull, (&user, &review), opinion) {
                Err(error) if error.fault() != Fault::Environment => {
                    self.remarks
                        .push(format!("The review of {} is no verdict: {error}", user.login));
                    uncounted.push(format!(
                        "- {}: {}",
                        literal(&user.login),
                        literal(&error.message)
                    ));
                }
                taken => taken?,
            }
        }
        let topic = format!("uncounted {}", change.review.short());
        if !uncounted.is_empty() {
            let text = format!(
                "These reviews are not verdicts in Tenet's record:\n\n{}",
                uncounted.join("\n")
            );
            self.ask(|forge| forge.keep_comment(pull.number, &topic, &text))?;
        } else if self.news.len() > news {
            self.ask(|forge| forge.amend_comment(pull.number, &topic, "Every review counts now."))?;
        }
        Ok(())
    }

    fn take_review(
        &mut self,
        change: &Change,
        pull: &Pull,
        (user, review): (&User, &Review),
        opinion: Opinion,
    ) -> Result<(), Error> {
        let account = self.link.account(user);
        let email = self.context.linked(&account).map_err(|error| Error {
            message: format!(
                "{error}. `tenet org link EMAIL --forge {}` asks the board for that.",
                user.login
            ),
            ..error
        })?;
        // The request's id is what makes it count once, in any clone and for any candidate.
        let request =
            format!("forge:{}", Digest::of(format!("{}\n{}", self.link.place, review.id)));
        let writing = Writing { request: Some(request), allow_secret: false };
        let is_taken = record::read(self.context, |view| {
            let (state, id) = (view.state(), writing.request_id()?);
            let author = state.org().person_id(&email).map(|person| Author { person, agent: None });
            Ok(author.is_some_and(|author| state.requested(&author, &id).is_some()))
        })?;
        if is_taken {
            return Ok(());
        }
        let (task, awaiting, _) = self.read()?;
        if task.end.is_some() || (awaiting.is_none() && opinion == Opinion::Approves) {
            return Ok(());
        }
        if review.commit.as_deref() != Some(change.candidate.commit.as_str()) {
            let message = format!("it is not of commit {}", change.candidate.commit.short());
            return Err(Error::new(Code::Refused, message, ""));
        }
        let mut said = review.body.clone().unwrap_or_default();
        for it in self.ask(|forge| forge.line_comments(pull.number, review))? {
            // A comment outside the diff comes with no line.
            let line = Some(text::headline(it.line(), LINE_CHARS)).filter(|it| !it.is_empty());
            let line = line.map(|it| format!(", at `{it}`")).unwrap_or_default();
            said += &format!("\n\n{}{line}:\n{}", it.path, it.body);
        }
        let said = said.replace('\r', "");
        let said = said[..said.floor_char_boundary(text::COMMENT.bytes - 100)].trim();
        let said = Some(said).filter(|it| writing.screen("", it.as_bytes()).is_ok());
        let comment = match said.and_then(|it| text::COMMENT.cleaned(it).ok()) {
            Some(said) => {
                format!("{}\n\n(On the forge, as {}.)", said.unwrap_or_default(), user.login)
            }
            None => format!("(On the forge, as {}, whose words are only there.)", user.login),
        };
        let context = &self.context.vouching(email.clone(), Caller::Person);
        if awaiting.is_none() {
            Note { id: task.id.to_string(), text: comment, writing }.run(context)?;
            self.news.push(format!("{email} asks for changes too."));
            return Ok(());
        }
        let verdicts =
            Verdicts { ids: vec![change.review.to_string()], comment: Some(comment), writing };
        let (decided, what) = match opinion {
            Opinion::Approves => (Approve { verdicts }.run(context), "approved it"),
            _ => (Revise { verdicts }.run(context), "sent it back"),
        };
        match decided {
            Err(error) if error.code == Code::AlreadyDecided => {}
            decided => self.news.extend(decided?.written.then(|| format!("{email} {what}."))),
        }
        Ok(())
    }

    fn take_checks(&mut self, change: &Change) -> Result<(), Error> {
        let (awaited, commit) = (change.awaited(), &change.candidate.commit);
        if awaited.is_empty() {
            return Ok(());
        }
        record::read(self.context, |view| {
            crate::changing::carrying::restore(self.context, view, change)
        })?;
        let gates = Policy::at(self.context.checkout(), &change.candidate.base)?.gates;
        let checks = self.ask(|forge| forge.checks(commit.as_str()))?;
        for gate in gates.iter().filter(|gate| awaited.contains(&gate.name)) {
            let runs =
                Vec::from_iter(checks.iter().filter(|it| Some(&it.name) == gate.check.as_ref()));
            if runs.iter().any(|it| it.outcome == Outcome::Failure) {
                self.remarks.push(format!(
                    "The check of gate `{}` has not succeeded. Run it again, or ask for changes.",
                    gate.name
                ));
            }
            let Some(run) =
                runs.first().filter(|_| runs.iter().all(|it| it.outcome == Outcome::Success))
            else {
                continue;
            };
            let place = run.url.clone().unwrap_or_else(|| self.link.place.to_string());
            let output = format!("Check `{}` on {commit} succeeded.\n{place}\n", run.name);
            let writing = Writing::default();
            writing.contest(self.context, |transaction| {
                let filer = writing.about(self.context, Default::default());
                let output = filer.screened(transaction, "the check", &output)?;
                let evidence = Evidence { gate: gate.name.clone(), output, duration_ms: 0 };
                let passing = Passing { review: change.review, commit: commit.clone(), evidence };
                Ok(transaction.act(self.task.0, &Act::Passing(passing))?)
            })?;
            self.news.push(format!("It passed gate `{}`.", gate.name));
        }
        Ok(())
    }
}
