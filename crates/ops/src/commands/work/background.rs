//! The parts of a brief that come from the record, and not from the code.

use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{About, Asks, End, Task};

use crate::changing::gates::tail;
use crate::commands::signal::Signals;
use crate::output::listed;
use crate::record::Texts;
use crate::{Context, Error, Page, Render, Size};

/// Of each, the newest: what earlier attempts left, progress notes, and the answers before a task.
const MAX_REMARKS: usize = 4;
const MAX_NOTES: usize = 4;
const MAX_ANSWERS: usize = 32;
const SIGNALS_ROOM: Size = Size { bytes: 12_000, lines: 200 };

/// Its label, its receipt, and whether only its end is of use.
type Quote = (String, Digest, bool);

pub(crate) fn own_words(view: &View) -> Result<Page, Error> {
    let chart = view.state().org().chart();
    let own = [("The team's purpose:", chart.purpose), ("Its charter:", chart.charter)];
    let own = Vec::from_iter(
        own.into_iter().filter_map(|(label, text)| Some((label.to_owned(), text?, false))),
    );
    quoted(view, own, |texts, digest| texts.get_or_say_so(digest))
}

/// What the tasks before this one came to, and what earlier attempts at it met.
pub(super) fn earlier(context: &Context, view: &View, task: &Task) -> Result<Page, Error> {
    let (state, mut remarks) = (view.state(), Vec::new());
    for (attempt, number) in task.attempts.iter().zip(1..) {
        remarks.extend(attempt.remarks.iter().map(|remark| match &remark.about {
            About::Gate { name } => {
                (format!("Attempt {number} failed gate `{name}`:"), remark.text, true)
            }
            About::Output {} => (format!("What attempt {number} printed:"), remark.text, true),
            About::Friction {} => {
                (format!("What got in the way of attempt {number}:"), remark.text, false)
            }
            About::Stop {} => (format!("Why attempt {number} stopped:"), remark.text, false),
        }));
        let verdicts =
            attempt.reviews.iter().filter_map(|id| state.review(*id)).flat_map(|it| it.verdicts);
        let comments = verdicts.filter_map(|given| given.verdict.comment);
        remarks.extend(
            comments.map(|text| (format!("A signer said of attempt {number}:"), text, false)),
        );
    }
    let notes =
        task.notes.iter().map(|note| ("A note on its progress:".to_owned(), note.text, false));
    let before = state.tasks_before(task).into_iter();
    let before = before
        .filter(|it| !it.admission.data.is_protected() || it.admission.data == task.admission.data);
    let answers = before.filter_map(|it| match it.end? {
        End::Answered(text) | End::Completed(Some(text)) => Some((
            format!("Task {} was answered so:", it.id.short()),
            text,
            it.work().asks == Asks::Command,
        )),
        _ => None,
    });
    let newest = |mut all: Vec<Quote>, most: usize| all.split_off(all.len().saturating_sub(most));
    let all = [
        newest(answers.collect(), MAX_ANSWERS),
        newest(notes.collect(), MAX_NOTES),
        newest(remarks, MAX_REMARKS),
    ];
    quoted(view, all.concat(), |texts, digest| texts.revealed(context, digest))
}

/// The signals for a survey, and for a plan whom the work could go to.
pub(super) fn for_the_lead(view: &View, signals: Option<&Signals>) -> Page {
    let (org, mut page) = (view.state().org(), Page::default());
    page.line("");
    if let Some(signals) = signals {
        page.line("The signals:");
        signals.render(&mut page);
    } else {
        page.line("The positions, with their holders:");
        org.positions().for_each(|it| page.line(format!("  {it}: {}", listed(org.holders(it)))));
    }
    page.clip(SIGNALS_ROOM, "the rest");
    page
}

fn quoted(
    view: &View,
    all: Vec<Quote>,
    text: impl Fn(&Texts, Digest) -> String,
) -> Result<Page, Error> {
    let (texts, mut page) = (Texts::read(view, all.iter().map(|it| it.1))?, Page::default());
    for (label, digest, is_output) in all {
        let text = text(&texts, digest);
        page.line("");
        page.line(label);
        page.quote(&if is_output { tail(&text) } else { text });
    }
    Ok(page)
}
