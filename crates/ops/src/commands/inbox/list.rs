use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{
    Addressee, Became, Letter, LetterId, LetterStatus, Position, Scope, Stance, State, TaskId,
};

use super::grouping::groups;
use super::{Address, letter};
use crate::caller::identity;
use crate::output::{counted, minute};
use crate::record::{self, Texts};
use crate::text::headline;
use crate::views::AuthorView;
use crate::{Access, Context, Error, Operation, Page, Render, Style};

/// List the letters that are open or picked up, grouped by problem
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet inbox list\n  tenet inbox list --at src/mail --all")]
pub struct List {
    #[command(flatten)]
    pub to: Address,
    /// Only those for your positions and your tasks
    #[arg(long)]
    pub mine: bool,
    /// Include the closed ones
    #[arg(long)]
    pub all: bool,
}

/// Show a letter with its replies, and the others on its problem
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet inbox show 7c2e")]
pub struct Show {
    /// The letter's id
    pub id: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Letters")]
pub struct Inbox {
    /// The largest first, and then the newest.
    pub groups: Vec<LetterGroup>,
    #[serde(skip)]
    is_in_full: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LetterGroup {
    /// That of its first letter.
    pub id: LetterId,
    /// Oldest first.
    pub letters: Vec<LetterView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LetterView {
    pub id: LetterId,
    /// A scope, `position:NAME`, or `task` and the start of an id.
    pub to: String,
    pub text: String,
    pub status: LetterStatus,
    pub author: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub replies: Vec<ReplyView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReplyView {
    pub stance: Stance,
    pub text: Option<String>,
    /// The task that the letter became.
    pub task: Option<TaskId>,
    /// Whether it became a concern.
    pub concern: bool,
    pub author: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
}

impl Operation for List {
    type Answer = Inbox;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Inbox, Error> {
        let (to, email) =
            (self.to.read(context)?, self.mine.then(|| identity(context)).transpose()?);
        record::read(context, |view| {
            let (state, mut letters) = (view.state(), view.state().letters());
            letters.retain(|it| {
                let is_there = match (&to, &it.to) {
                    (Some(Addressee::Scope(asked)), Addressee::Scope(own)) => {
                        asked.covers(own) || own.covers(asked)
                    }
                    (asked, own) => asked.as_ref().is_none_or(|it| it == own),
                };
                is_there
                    && (self.all || it.status() != LetterStatus::Closed)
                    && email.as_ref().is_none_or(|email| is_for(state, it, email))
            });
            Inbox::of(view, &letters)
        })
    }
}

fn is_for(state: &State, letter: &Letter, email: &tenet_record::Email) -> bool {
    let Some(person) = state.org().person_id(email) else { return false };
    match &letter.to {
        Addressee::Scope(Scope::Node { family, name }) => {
            family == Scope::POSITION && state.org().holds(person, &Position::named(name))
        }
        Addressee::Scope(_) => false,
        Addressee::Task(id) => state.task(*id).is_ok_and(|task| {
            task.author.person == person
                || task.attempts.last().is_some_and(|it| it.worker.person == person)
                || task.job.as_ref().is_some_and(|it| state.is_assignee(it, person))
        }),
    }
}

impl Operation for Show {
    type Answer = Inbox;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Inbox, Error> {
        record::read(context, |view| {
            let id = letter(view.state(), &self.id)?.id;
            let mut inbox = Inbox::of(view, &view.state().letters())?;
            inbox.groups.retain(|group| group.letters.iter().any(|it| it.id == id));
            Ok(Inbox { is_in_full: true, ..inbox })
        })
    }
}

impl Inbox {
    pub(crate) fn of(view: &View, letters: &[Letter]) -> Result<Self, Error> {
        let texts = Texts::read(
            view,
            letters
                .iter()
                .flat_map(|it| it.replies.iter().filter_map(|it| it.text).chain([it.text])),
        )?;
        let mut groups = groups(letters, &texts);
        groups.sort_by_key(|it| std::cmp::Reverse((it.len(), it.last().map(|it| it.order))));
        let group = |letters: Vec<&Letter>| LetterGroup {
            id: letters[0].id,
            letters: letters.iter().map(|it| LetterView::new(view.state(), it, &texts)).collect(),
        };
        Ok(Self { groups: groups.into_iter().map(group).collect(), is_in_full: false })
    }
}

impl LetterView {
    fn new(state: &State, letter: &Letter, texts: &Texts) -> Self {
        let replies = letter.replies.iter().map(|it| ReplyView {
            stance: it.stance,
            text: it.text.map(|it| texts.get_or_say_so(it)),
            task: if let Some(Became::Task(id)) = it.became { Some(id) } else { None },
            concern: it.became == Some(Became::Concern),
            author: AuthorView::new(state, &it.author),
            time: it.time,
        });
        let (to, text, author) = (
            letter.to.to_string(),
            texts.get_or_say_so(letter.text),
            AuthorView::new(state, &letter.author),
        );
        Self {
            id: letter.id,
            to,
            text,
            status: letter.status(),
            author,
            time: letter.time,
            replies: replies.collect(),
        }
    }

    fn heading(&self) -> String {
        format!(
            "{}  {}, for {}, from {}, {}",
            self.id.short(),
            in_words(self.status),
            self.to,
            self.author,
            minute(self.time)
        )
    }
}

pub(super) fn in_words(status: LetterStatus) -> String {
    status.to_string().replace('-', " ")
}

impl Render for LetterView {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Label, self.heading());
        page.quote(&self.text);
        for ReplyView { stance, text, task, concern, author, time } in &self.replies {
            let deed = match (stance, task) {
                (_, Some(task)) => format!("made it task {}", task.short()),
                _ if *concern => "made it a concern".to_owned(),
                (Stance::PicksUp, _) => "replied".to_owned(),
                (Stance::Closes, _) => "closed it".to_owned(),
                (Stance::Reopens, _) => "opened it again".to_owned(),
            };
            page.line(format!("  {author} {deed}, {}", minute(*time)));
            text.iter().for_each(|text| page.quote(text));
        }
    }
}

impl Render for Inbox {
    fn render(&self, page: &mut Page) {
        for LetterGroup { letters, .. } in &self.groups {
            page.gap();
            if letters.len() > 1 {
                page.styled(
                    Style::Heading,
                    format!("{} on one problem:", counted(letters.len(), "letter")),
                );
            }
            for letter in letters {
                if self.is_in_full {
                    letter.render(page);
                } else {
                    page.styled(Style::Label, letter.heading());
                    page.quote(&headline(&letter.text, 200));
                }
            }
        }
        if self.groups.is_empty() {
            page.line("No letter waits, as of this clone's last sync.");
        }
    }
}
