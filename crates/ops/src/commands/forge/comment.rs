use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_forge::{Kind, Place};
use tenet_graph::Diff;
use tenet_graph::history::Snapshot;
use tenet_record::GitRemote;
use tenet_state::{CommitId, Land};

use crate::changing::gates::take_settings;
use crate::changing::{self, ask, commit_id};
use crate::checking::Outcome;
use crate::commands::check::Check;
use crate::commands::sync::Sync;
use crate::forging::telling::section;
use crate::forging::{Link, TOKEN_VARIABLE};
use crate::output::counted;
use crate::views::{EntryView, Finding, Semantic};
use crate::{Access, Code, Context, Error, Operation, Page, Render, text};

/// GitHub asks for a minute's wait where it names no time.
const PATIENCE: Duration = Duration::from_secs(130);

/// Tell any pull request which entries apply, which it makes stale, which checks fail, and what it reaches
///
/// It is for CI, fetches the record by itself, and runs nothing of the pull request's. It keeps one
/// comment up to date, and exits 1 if a check fails. Under GitHub's or Gitea's Actions it needs
/// only GITHUB_TOKEN.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet forge comment
  tenet forge comment 42 --kind gitea --url https://git.example.com/acme/shop")]
pub struct Comment {
    /// The pull request's number [default: that of the Actions run]
    pub number: Option<u32>,
    /// `github` or `gitea`, with the token in TENET_FORGE_TOKEN [default: this clone's forge]
    #[arg(long, requires = "url")]
    pub kind: Option<String>,
    /// The address of the repository's page
    #[arg(long, requires = "kind")]
    pub url: Option<String>,
    /// Print the comment, and post nothing. The token then only has to read
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Commented {
    /// That of the comment. Null in a dry run.
    pub url: Option<String>,
    pub commit: CommitId,
    pub text: String,
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

impl Operation for Comment {
    type Answer = Commented;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Commented, Error> {
        let (place, token) = self.forge(context)?;
        let of_run =
            || variable("GITHUB_REF")?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok();
        let none =
            || Error::new(Code::Usage, "this is no run for a pull request", "Give its number.");
        let (number, forge) =
            (self.number.or_else(of_run).ok_or_else(none)?, place.connect(token.trim(), PATIENCE)?);
        let pull = forge.pull(number)?;
        Sync { pull: true, join: false, restore: false, follow: false }.run(context)?;

        let (checkout, commit) = (context.checkout(), commit_id(pull.head_commit().to_owned())?);
        GitRemote::configured(checkout)?.have(commit.as_str())?;
        let tip = changing::tip(context, pull.base_branch(), Land::Forge)?;
        let base =
            ask(checkout, &["merge-base", tip.as_str(), commit.as_str()])?.ok_or_else(|| {
                let message = "this clone lacks the commit where the pull request left its base";
                Error::new(
                    Code::NotFetched,
                    message,
                    "Fetch the whole history, as with `fetch-depth: 0`.",
                )
            })?;
        let (base, snapshot) = (commit_id(base)?, Snapshot::of(checkout)?);
        let there = snapshot.move_to(commit.as_str())?;
        take_settings(there, &base)?;
        let checked = Check::brought(
            context,
            there,
            &Diff::read(checkout, Some(&format!("{base}..{commit}")))?,
        )?;
        let text = words(&commit, Semantic::of(context, [&base, &commit])?, &checked);
        let url =
            (!self.dry_run).then(|| forge.keep_comment(number, "knowledge", &text)).transpose()?;
        let error = (!checked.findings.is_empty()).then(|| {
            Error::new(
                Code::Found,
                counted(checked.findings.len(), "finding"),
                "The comment lists them.",
            )
        });
        Ok(Commented { url: url.map(|it| it.url), commit, text, findings: checked.findings, error })
    }

    fn finding(answer: &Commented) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Comment {
    fn forge(&self, context: &Context) -> Result<(Place, String), Error> {
        let link = match (self.kind.as_deref().zip(self.url.as_deref()), Link::read(context)?) {
            (Some((kind, url)), _) => {
                Link { place: Place::parse(text::word(kind, "kind of forge")?, url)?, secret: None }
            }
            (None, Some(link)) => link,
            (None, None) => {
                let run = variable("GITHUB_SERVER_URL").zip(variable("GITHUB_REPOSITORY"));
                let hint = "Give `--kind` and `--url`, or use `tenet forge set`.";
                let (site, name) =
                    run.ok_or_else(|| Error::new(Code::Usage, "no forge is named", hint))?;
                let kind =
                    if variable("GITEA_ACTIONS").is_some() { Kind::Gitea } else { Kind::GitHub };
                let place = Place::parse(kind, &format!("{}/{name}", site.trim_end_matches('/')))?;
                let link = Link { place, secret: None };
                // The run's token goes only to the run's own forge.
                match variable(TOKEN_VARIABLE).or(variable("GITHUB_TOKEN")) {
                    Some(token) => return Ok((link.place, token)),
                    None => link,
                }
            }
        };
        link.token().map(|token| (link.place, token))
    }
}

fn words(commit: &CommitId, mut semantic: Semantic, checked: &Outcome) -> String {
    let page = |entries: Vec<EntryView>| {
        let mut page = Page::default();
        entries.iter().for_each(|entry| entry.render(&mut page));
        page
    };
    let (apply, stale) =
        (std::mem::take(&mut semantic.entries), std::mem::take(&mut semantic.stale));
    let mut findings = Page::default();
    checked.findings.iter().for_each(|finding| finding.render(&mut findings));
    findings.gaps(&checked.gaps);
    let summary = format!(
        "**Tenet** on {commit}: {} in force here, {} made stale, and {} of {}.\n",
        counted(apply.len(), "ratified entry"),
        stale.len(),
        counted(checked.findings.len(), "finding"),
        counted(checked.checks, "check"),
    );
    [
        summary,
        section("Failed checks", findings),
        section("Entries that it makes stale", page(stale)),
        section("Entries that apply", page(apply)),
        section("Impact", semantic.page()),
    ]
    .concat()
}

impl Render for Commented {
    fn render(&self, page: &mut Page) {
        self.text.lines().for_each(|line| page.line(line));
        self.url.iter().for_each(|url| page.line(format!("It is at {url}")));
    }
}
