//! What a hook gives an agent that has asked for nothing.

use tenet_record::Digest;
use tenet_search::{Advice, Query};
use tenet_state::{Place, Scope};

use super::code::{Choice, Wish};
use super::compose::{Before, NO_RECORD, open_record};
use super::knowledge::Gathering;
use super::pack::Material;
use super::{Brief, Briefing, followup};
use crate::freshness::Tree;
use crate::local::briefs::Handed;
use crate::output::counted;
use crate::scopes::{place, symbol_scope};
use crate::text::{self, headline};
use crate::{Context, Error, Page, Render, Size, Style};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cue<'a> {
    /// A session or a subagent has begun. It is given what is for the whole repository.
    Start,
    Task(&'a str),
    /// Paths from the root. They are given what is for less than the whole repository.
    Files(&'a [String]),
    /// `Start` and `Files` in one, the files' entries first.
    FirstFiles(&'a [String]),
}

/// What is new to a reader that has had `handed`, which it is added to. It fits `room`.
pub(crate) fn unasked(
    context: &Context,
    cue: Cue,
    handed: &mut Handed,
    room: Size,
) -> Result<Option<Page>, Error> {
    let room = room.min(super::room_of(super::DEFAULT_BUDGET_TOKENS));
    let (mut briefing, given, mut page) = match cue {
        Cue::Task(task) => {
            let Some(task) = text::TASK.cleaned(task)? else { return Ok(None) };
            let request = Brief::default();
            let (briefing, given) =
                request.compose(context, &task, room, Some(Before::Hooks(handed)))?;
            let page = briefing.opening();
            (briefing, Some(given), page)
        }
        Cue::Start => {
            let page = opening("this repository");
            (for_places(context, cue, handed, room.less(page.size()))?, None, page)
        }
        Cue::Files(paths) | Cue::FirstFiles(paths) => {
            let page = match paths {
                [path] => opening(&headline(path, 200)),
                _ => opening(&format!("these {}", counted(paths.len(), "file"))),
            };
            (for_places(context, cue, handed, room.less(page.size()))?, None, page)
        }
    };
    let content = &mut briefing.content;
    content.gaps.retain(|gap| !handed.has(Handed::fingerprint(&[gap])));
    let items = content.knowledge.len() + content.notes.len() + content.personal.len();
    // A remark on the search is no reason to speak. One on the team's knowledge is.
    if items + content.code.len() == 0 && !content.gaps.iter().any(|it| content.alerts.contains(it))
    {
        return Ok(None);
    }
    *handed = followup::handed(content, std::mem::take(handed));
    handed.0.extend(content.gaps.iter().map(|gap| Handed::fingerprint(&[gap])));
    content.render(&mut page);
    page.append(Briefing::warning(&briefing.others));
    briefing.note_as_given(context, given.as_ref());
    Ok(Some(page))
}

fn opening(subject: &str) -> Page {
    let mut page = Page::default();
    page.styled(Style::Aside, format!("From Tenet, about {subject}."));
    page
}

fn for_places(context: &Context, cue: Cue, handed: &Handed, room: Size) -> Result<Briefing, Error> {
    let query = &Query::default();
    let wish = &Wish { task: "", query, room, handed, goes_on: false, explain: false };
    let knowledge = std::thread::scope(|threads| {
        let mut reading = Some(threads.spawn(|| open_record(context)));
        Tree::read(context, |tree| {
            let (mut view, catalogue) = match reading.take() {
                Some(reading) => reading.join().unwrap_or_else(|it| std::panic::resume_unwind(it)),
                None => open_record(context),
            }?;
            let places = &match cue {
                Cue::Files(paths) | Cue::FirstFiles(paths) => places_of(tree, paths),
                Cue::Start | Cue::Task(_) => vec![Scope::Root.into()],
            };
            let is_narrow = matches!(cue, Cue::Files(_));
            let gathering = Gathering { context, tree, places, wish, aids: None, is_narrow };
            let mut knowledge = view.ask(|view| gathering.ratified(view, &catalogue))?;
            gathering.add_private(&mut knowledge);
            let may_lack = !view.exists() && crate::local::teamless::may_have_team(context);
            knowledge.gaps.extend(may_lack.then(|| NO_RECORD.to_owned()));
            Ok(knowledge)
        })
    })?;
    let (code, neighbours, tests, gaps) = (Choice::default(), Vec::new(), Vec::new(), Vec::new());
    let (advice, task_digest) = (Advice::Abstain, Digest::of(""));
    let mut material = Material { advice, task_digest, code, knowledge, neighbours, tests, gaps };
    followup::keep_new(&mut material, handed);
    material.pack(room)
}

/// Each file, which need not be there yet, and every symbol in it.
fn places_of(tree: &Tree, paths: &[String]) -> Vec<Place> {
    let files = paths.iter().filter_map(|path| tree.index.file(path));
    let symbols = files.flat_map(|file| tree.index.symbols_in(file));
    let whole = paths.iter().map(|path| Scope::File { path: path.clone() });
    whole.chain(symbols.map(|it| symbol_scope(tree.index, it))).map(place).collect()
}
