mod comment;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_forge::{Kind, Place};
use tenet_record::GitRemote;
use tenet_state::{Label, Land};

pub use self::comment::{Comment, Commented};
use crate::changing::policy::Policy;
use crate::changing::{ask, git, resolve};
use crate::forging::{self, Link, SECTION, TOKEN_VARIABLE};
pub use crate::forging::{Exchanged, PullView};
use crate::{Access, Context, Error, Operation, Page, Render, Style, ids, text};

/// Show this clone's forge
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet forge show")]
pub struct Show {}

/// Have this clone mirror changes as pull requests on a forge
///
/// It must be the repository that the clone syncs with. The token is tried at once.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet forge set github https://github.com/acme/shop --secret github
  tenet forge set gitea https://git.example.com/acme/shop --secret gitea")]
pub struct Set {
    /// `github` or `gitea`
    pub kind: String,
    /// The address of the repository's page
    pub url: String,
    /// The secret that holds its token [default: the variable TENET_FORGE_TOKEN]
    #[arg(long, value_name = "NAME")]
    pub secret: Option<String>,
}

/// Have this clone leave the forge alone
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet forge unset")]
pub struct Unset {}

/// Open a pull request for each change, take in its reviews, checks and merge, and say how it stands
///
/// `tenet serve` does this by itself.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet forge sync")]
pub struct Sync {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Configured {
    /// Null if the clone has none.
    pub forge: Option<ForgeView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ForgeView {
    pub kind: String,
    pub url: String,
    pub secret: Option<Label>,
}

impl Operation for Show {
    type Answer = Configured;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Configured, Error> {
        let view = |Link { place, secret }| ForgeView {
            kind: place.kind.to_string(),
            url: place.to_string(),
            secret,
        };
        Ok(Configured { forge: Link::read(context)?.map(view) })
    }
}

impl Operation for Set {
    type Answer = Configured;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Configured, Error> {
        let kind: Kind = text::word(&self.kind, "kind of forge")?;
        let secret = self.secret.as_deref().map(ids::label).transpose()?;
        let link = Link { place: Place::parse(kind, &self.url)?, secret };
        link.connect()?.probe()?;
        warn_of_set_up(context, &link.place)?;
        Unset {}.run(context)?;
        // The address comes last, since it is what turns the forge on.
        let secret = link.secret.map(|name| ("secret", name.to_string()));
        for (key, value) in
            secret.into_iter().chain([("kind", kind.to_string()), ("url", link.place.to_string())])
        {
            context.checkout().run(&["config", "--local", &format!("{SECTION}.{key}"), &value])?;
        }
        Show {}.run(context)
    }
}

/// Only warnings, since an alias can hide a remote's address, and the settings can follow.
fn warn_of_set_up(context: &Context, place: &Place) -> Result<(), Error> {
    let checkout = context.checkout();
    let last_two = |url: &str| {
        let url = url.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
        Vec::from_iter(url.rsplit(['/', ':']).take(2).map(str::to_owned))
    };
    let remote = GitRemote::configured(checkout).ok();
    let url =
        remote.and_then(|it| git(checkout, &["ls-remote", "--get-url", "--", it.name()]).ok());
    if url.is_none_or(|it| last_two(&it) != last_two(&place.to_string())) {
        context.host.warn(&format!(
            "this clone's remote does not look like {place}. Pull requests need it to be that."
        ));
    }
    let policy = resolve(checkout, "HEAD")?.and_then(|it| Policy::at(checkout, &it).ok());
    if policy.is_some_and(|it| it.land == Land::Local) {
        context.host.warn(
            "an approved change lands only in this clone. For the forge to get it, commit \
             `land = \"push\"` or `\"forge\"` under [change] in tenet.toml.",
        );
    }
    Ok(())
}

impl Operation for Unset {
    type Answer = Configured;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Configured, Error> {
        if ask(context.checkout(), &["config", "--local", "--get-regexp", r"^tenet\.forge\."])?
            .is_some()
        {
            context.checkout().run(&["config", "--local", "--remove-section", SECTION])?;
        }
        Ok(Configured { forge: None })
    }
}

impl Operation for Sync {
    type Answer = Exchanged;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Exchanged, Error> {
        forging::round(context, &Link::required(context)?)
    }

    fn finding(answer: &Exchanged) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Render for Configured {
    fn render(&self, page: &mut Page) {
        page.line(match &self.forge {
            None => "This clone has no forge. `tenet forge set` names one.".to_owned(),
            Some(ForgeView { kind, url, secret }) => {
                let token = secret
                    .as_ref()
                    .map_or(TOKEN_VARIABLE.to_owned(), |it| format!("secret `{it}`"));
                format!("{url} ({kind}), with the token in {token}.")
            }
        });
    }
}

impl Render for PullView {
    fn render(&self, page: &mut Page) {
        let url = self.url.as_deref().unwrap_or("no pull request");
        page.styled(Style::Label, format!("Task {} ({}): {url}", self.task.short(), self.state));
        self.news.iter().for_each(|news| page.line(format!("  {news}")));
        self.failure.iter().for_each(|failure| failure.render(page));
    }
}

impl Render for Exchanged {
    fn render(&self, page: &mut Page) {
        self.pulls.iter().for_each(|pull| pull.render(page));
        self.pulls.is_empty().then(|| page.line("No change is in review."));
    }
}
