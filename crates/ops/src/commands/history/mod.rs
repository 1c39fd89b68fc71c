mod answer;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use tenet_graph::Index;
use tenet_graph::history::{self, ChangeKind, MAX_COMMITS};
use tenet_state::Scope;

pub(super) use self::answer::blind_spots;
pub use self::answer::{Churn, CommitView, Companion, Contributor, Past, Rename};
use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::scopes::place;
use crate::{Access, Code, Context, Error, Operation};

const LIMIT: Limit = Limit { noun: "limit", default: 10, range: 1..=MAX_COMMITS };

/// Show who changed some files and how often, their renames, and what changes with them
///
/// It reads the newest 10,000 commits behind HEAD, follows renames and applies the mailmap. Merges
/// are not counted.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet history\n  tenet history src/mail/send.py --limit 3")]
pub struct History {
    /// A folder, a file, a glob or `language:NAME`. A symbol stands for its file
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// The most items to give in each list [default: 10]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

impl Operation for History {
    type Answer = Past;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Past, Error> {
        let (limit, history) = (LIMIT.check(self.limit)?, context.history()?);
        context.with_index(|index| {
            let scopes = self.scopes.iter().map(|typed| scope(context, index, &history, typed));
            let scopes = scopes.collect::<Result<Vec<_>, _>>()?;
            let tests: Vec<_> = scopes.iter().map(Scope::coverage).collect();
            let is_inside = |path: &str| {
                let file = place(Scope::File { path: path.to_owned() });
                tests.is_empty() || tests.iter().any(|covers| covers(&file))
            };
            let mut past = gather(context, index, &history, is_inside)?;
            past.cut(limit);
            Ok(past)
        })
    }
}

/// Unlike other commands, this one also takes a path that is gone.
fn scope(
    context: &Context,
    index: &Index,
    history: &history::History,
    typed: &String,
) -> Result<Scope, Error> {
    match Bounds::named(context, index, std::slice::from_ref(typed))
        .map(|mut it| it.scopes.remove(0))
    {
        Ok(Scope::Symbol { path, .. }) => Ok(Scope::File { path }),
        Err(error) if error.code == Code::UnknownScope => {
            let id = history.path_id(typed.trim_start_matches('/'));
            let mut changes = history.commits().iter().flat_map(|commit| &commit.changes);
            let change = changes.find(|change| Some(change.path) == id).ok_or(error)?;
            Ok(Scope::File { path: history.path(change.file).to_owned() })
        }
        other => other,
    }
}

fn gather(
    context: &Context,
    index: &Index,
    history: &history::History,
    is_inside: impl Fn(&str) -> bool,
) -> Result<Past, Error> {
    let inside: std::collections::HashSet<_> =
        history.paths().filter(|(_, path)| is_inside(path)).map(|(id, _)| id).collect();
    let mapped = history.authors(context.checkout())?;
    let (mut files, mut authors) = (BTreeMap::new(), BTreeMap::new());
    let (mut renames, mut recent) = (Vec::new(), Vec::new());
    for commit in history.commits() {
        let time = Timestamp::from_second(commit.time_seconds).unwrap_or_default();
        for change in &commit.changes {
            if let ChangeKind::Renamed { from } = change.kind
                && [from, change.path, change.file].iter().any(|path| inside.contains(path))
            {
                let [from, to] = [from, change.path].map(|path| history.path(path).to_owned());
                renames.push(Rename { from, to, commit: commit.id.to_string(), time });
            }
        }
        // A file that was moved out, or whose name another took, has its earlier commits here too.
        let name =
            |it: &history::Change| [it.file, it.path].into_iter().find(|it| inside.contains(it));
        let mut changes = commit.changes.iter().filter_map(name).peekable();
        if changes.peek().is_none() {
            continue;
        }
        for file in changes {
            let (commits, last) = files.entry(file).or_insert((0, time));
            (*commits, *last) = (*commits + 1, time.max(*last));
        }
        let history::Author { name, email } = &mapped[&commit.author];
        // An email is one person, under the name that they used last.
        let key = if email.is_empty() { name } else { email }.to_lowercase();
        let new = || Contributor {
            name: name.to_string(),
            email: email.to_string(),
            commits: 0,
            last: time,
        };
        let author = authors.entry(key).or_insert_with(new);
        (author.commits, author.last) = (author.commits + 1, time.max(author.last));
        let (id, subject) = (commit.id.to_string(), commit.subject.to_string());
        recent.push(CommitView { id, time, author: name.to_string(), subject });
    }
    let files = files.into_iter().map(|(file, (commits, last))| Churn {
        path: history.path(file).to_owned(),
        commits,
        last,
    });
    let mut files: Vec<_> = files.filter(|it| index.file(&it.path).is_some()).collect();
    files.sort_by_key(|file| Reverse(file.commits));
    let mut authors: Vec<_> = authors.into_values().collect();
    authors.sort_by_key(|author| Reverse(author.commits));
    let times = || recent.iter().map(|commit| commit.time);
    Ok(Past {
        commits: recent.len(),
        first: times().min(),
        last: times().max(),
        files,
        authors,
        renames,
        changes_with: Companion::all(index, history, is_inside, |it| it.together >= 2),
        recent,
        gaps: blind_spots(history.limits()),
        lengths: [0; 5],
        room: context.settings.room,
    })
}
