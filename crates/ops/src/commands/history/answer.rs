use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::Index;
use tenet_graph::history::{self, History, Limits, MAX_COMMITS};

use crate::output::counted;
use crate::text::headline;
use crate::{Page, Render, Size, Style};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Past {
    /// How many commits changed the scope.
    pub commits: usize,
    #[schemars(with = "Option<String>")]
    pub first: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub last: Option<Timestamp>,
    /// Today's files, the most often changed first.
    pub files: Vec<Churn>,
    pub authors: Vec<Contributor>,
    pub renames: Vec<Rename>,
    pub changes_with: Vec<Companion>,
    pub recent: Vec<CommitView>,
    pub gaps: Vec<String>,
    /// How long the five lists were before the limit.
    #[serde(skip)]
    pub(super) lengths: [usize; 5],
    #[serde(skip)]
    pub(super) room: Option<Size>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Churn {
    pub path: String,
    pub commits: usize,
    #[schemars(with = "String")]
    pub last: Timestamp,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Contributor {
    pub name: String,
    pub email: String,
    pub commits: usize,
    #[schemars(with = "String")]
    pub last: Timestamp,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Rename {
    pub from: String,
    pub to: String,
    pub commit: String,
    #[schemars(with = "String")]
    pub time: Timestamp,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Companion {
    pub path: String,
    /// The file of the scope that it changes with.
    pub with: String,
    /// The commits that changed both.
    pub together: usize,
    /// The commits that changed `with`.
    pub of: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CommitView {
    pub id: String,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub author: String,
    pub subject: String,
}

impl Companion {
    /// Those that still exist, the closest first.
    pub(crate) fn all(
        index: &Index,
        history: &History,
        is_inside: impl Fn(&str) -> bool,
        is_wanted: impl Fn(&history::Companion) -> bool,
    ) -> Vec<Self> {
        let found = history.companions(|path| index.file(path).is_some() && is_inside(path));
        let found = found.into_iter().filter(is_wanted).map(|it| Self {
            path: history.path(it.file).to_owned(),
            with: history.path(it.with).to_owned(),
            together: it.together,
            of: it.of,
        });
        found.filter(|it| index.file(&it.path).is_some()).collect()
    }

    pub(crate) fn line(&self) -> String {
        format!("{}  in {} of {} commits to {}", self.path, self.together, self.of, self.with)
    }
}

pub(crate) fn blind_spots(limits: Limits) -> Vec<String> {
    let cut = format!("Only the newest {MAX_COMMITS} commits were read.");
    let shallow =
        "This clone is shallow, so older commits are missing. `git fetch --unshallow` gets them.";
    let partial =
        "This clone is partial, so a file that was renamed and edited at once counts as new.";
    let unfetched =
        format!("This clone lacks the trees of {}.", counted(limits.unfetched, "commit"));
    let all = [
        (limits.is_cut, cut),
        (limits.is_shallow, shallow.to_owned()),
        (limits.is_partial, partial.to_owned()),
        (limits.unfetched > 0, unfetched),
    ];
    all.into_iter().filter_map(|(holds, gap)| holds.then_some(gap)).collect()
}

impl Past {
    pub(super) fn cut(&mut self, limit: usize) {
        fn cut<T>(list: &mut Vec<T>, limit: usize) -> usize {
            let length = list.len();
            list.truncate(limit);
            length
        }
        self.lengths = [
            cut(&mut self.files, limit),
            cut(&mut self.authors, limit),
            cut(&mut self.renames, limit),
            cut(&mut self.changes_with, limit),
            cut(&mut self.recent, limit),
        ];
    }

    fn sections(&self) -> [(&str, Vec<String>); 5] {
        let short = |id: &str| id.chars().take(10).collect::<String>();
        let files = self
            .files
            .iter()
            .map(|it| format!("{:>5}  {}  (last {})", it.commits, it.path, day(it.last)));
        let authors = self.authors.iter().map(|Contributor { name, email, commits, last }| {
            format!("{commits:>5}  {name} <{email}>  (last {})", day(*last))
        });
        let renames = self.renames.iter().map(|Rename { from, to, commit, time }| {
            format!("{}  {}  {from} -> {to}", short(commit), day(*time))
        });
        let recent = self.recent.iter().map(|CommitView { id, time, author, subject }| {
            format!("{}  {}  {author}: {}", short(id), day(*time), headline(subject, 100))
        });
        [
            ("Most changed", files.collect()),
            ("Authors", authors.collect()),
            ("Renames", renames.collect()),
            ("Changes with", self.changes_with.iter().map(Companion::line).collect()),
            ("Commits", recent.collect()),
        ]
    }
}

fn day(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

impl Render for Past {
    fn render(&self, page: &mut Page) {
        let sections = self.sections();
        page.append(Page::fitting(self.room, MAX_COMMITS, |limit| {
            let mut page = Page::default();
            page.line(match self.first.zip(self.last) {
                Some((first, last)) => {
                    format!(
                        "{}, from {} to {}.",
                        counted(self.commits, "commit"),
                        day(first),
                        day(last)
                    )
                }
                None => "No known commit changed this.".to_owned(),
            });
            for ((heading, lines), all) in
                sections.iter().zip(self.lengths).filter(|(_, all)| *all > 0)
            {
                let shown = &lines[..lines.len().min(limit)];
                let share = if shown.len() < all {
                    format!(" ({} of {all})", shown.len())
                } else {
                    String::new()
                };
                page.gap();
                page.styled(Style::Heading, format!("{heading}{share}:"));
                shown.iter().for_each(|line| page.line(format!("  {line}")));
            }
            page.gaps(&self.gaps);
            page
        }));
    }
}
