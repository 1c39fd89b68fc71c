use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, Email, PersonId};
use tenet_state::{Acceptance, EntryId, Exhibit, Grade, Job, Label, State, Task};

use super::AuthorView;
use crate::output::listed;
use crate::{Page, Render};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JobView {
    pub assignee: Email,
    pub obligation: Option<Label>,
    /// The entry that was bound at the hand-off.
    pub practice: Option<EntryId>,
    pub acceptance: Option<Acceptance>,
    /// What it was closed with.
    pub evidence: Vec<ExhibitView>,
    pub exceptions: Vec<ExceptionView>,
    /// The decisions of outside parties, as its assignee reported them.
    pub reports: Vec<ReportView>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ExhibitView {
    /// `words`, `receipt` or `task`.
    pub kind: &'static str,
    /// The words, or the id.
    pub what: String,
    pub grade: Grade,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ExceptionView {
    pub by: AuthorView,
    pub because: String,
    /// Whether the job was closed under it.
    pub used: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReportView {
    pub reporter: AuthorView,
    pub party: String,
    pub channel: String,
    pub text: String,
    pub evidence: ExhibitView,
}

pub(super) fn receipts(job: &Job) -> impl Iterator<Item = Digest> {
    let words = job
        .evidence
        .iter()
        .filter_map(|(it, _)| if let Exhibit::Words(text) = it { Some(*text) } else { None });
    let reports = job.reports.iter().flat_map(|it| [it.party, it.channel, it.text]);
    words.chain(reports).chain(job.exceptions.iter().map(|(_, why)| *why))
}

pub(super) fn terms_in_words(terms: &Acceptance) -> String {
    let evidence = terms.evidence.map_or("needs no evidence".to_owned(), |grade| {
        let by = if terms.exceptions_by.is_empty() {
            "the board".to_owned()
        } else {
            listed(&terms.exceptions_by)
        };
        format!("needs evidence that is {grade}, or an exception by {by}")
    });
    format!("{evidence}{}", if terms.reported { ", and a reported decision closes it" } else { "" })
}

impl JobView {
    pub(super) fn new(state: &State, task: &Task, text: &dyn Fn(Digest) -> String) -> Option<Self> {
        let (job, person) = (task.job.as_ref()?, |id: PersonId| AuthorView::of_person(state, id));
        let exhibit = |&(exhibit, grade): &(Exhibit, Grade)| match exhibit {
            Exhibit::Words(words) => ExhibitView { kind: "words", what: text(words), grade },
            Exhibit::Receipt(digest) => {
                ExhibitView { kind: "receipt", what: digest.to_string(), grade }
            }
            Exhibit::Task(id) => ExhibitView { kind: "task", what: id.to_string(), grade },
        };
        let exceptions = job.exceptions.iter().map(|&(by, why)| ExceptionView {
            by: person(by),
            because: text(why),
            used: job.excepted == Some((by, why)),
        });
        let reports = job.reports.iter().map(|it| ReportView {
            reporter: person(it.reporter),
            party: text(it.party),
            channel: text(it.channel),
            text: text(it.text),
            evidence: exhibit(&it.evidence),
        });
        Some(Self {
            assignee: job.assignee.clone(),
            obligation: task.work().duty.as_ref().and_then(|duty| duty.obligation.clone()),
            practice: job.practice.as_ref().map(|(entry, _)| *entry),
            acceptance: job.practice.as_ref().map(|(_, terms)| terms.clone()),
            evidence: job.evidence.iter().map(exhibit).collect(),
            exceptions: exceptions.collect(),
            reports: reports.collect(),
        })
    }
}

impl Render for ExhibitView {
    fn render(&self, page: &mut Page) {
        if self.kind != "words" {
            return page.line(format!(
                "Evidence, {}: {} {}",
                self.grade,
                self.kind,
                &self.what[..8]
            ));
        }
        page.line(format!("Evidence, only {}:", self.grade));
        page.quote(&self.what);
    }
}

impl Render for JobView {
    fn render(&self, page: &mut Page) {
        page.line(format!("Assignee: {}", self.assignee));
        if let Some((entry, terms)) = self.practice.zip(self.acceptance.as_ref()) {
            page.line(format!("By entry {} it {}.", entry.short(), terms_in_words(terms)));
        }
        self.evidence.iter().for_each(|exhibit| exhibit.render(page));
        for ExceptionView { by, because, used } in &self.exceptions {
            page.line(format!(
                "{by} authorized an exception{}:",
                if *used { ", under which it was closed" } else { "" }
            ));
            page.quote(because);
        }
        for ReportView { reporter, party, channel, text, evidence } in &self.reports {
            page.line(format!("{reporter} reports that someone outside decided:"));
            page.quote(&format!("{text}\nBy {party}, through {channel}"));
            evidence.render(page);
        }
    }
}
