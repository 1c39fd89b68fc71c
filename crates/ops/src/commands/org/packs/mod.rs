//! Batches with a name, a version and parameters.

mod difference;
mod source;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Label, Pack, Reform};

use self::difference::take_away;
pub use self::source::Parameter;
use self::source::Source;
use super::{Planned, Planning};
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, ids, record};

const MAX_URL_BYTES: usize = 500;

/// List the packs that are built in or applied, with their parameters
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org pack list")]
pub struct List {}

#[derive(Debug, clap::Args)]
pub struct Choices {
    /// Give a parameter
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// The branch or tag of a pack from git [default: the one before, or its HEAD]
    #[arg(long, value_name = "REF")]
    pub rev: Option<String>,
    #[command(flatten)]
    pub planning: Planning,
}

/// Propose a pack, as one batch
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet org pack apply solo\n  tenet org pack apply team --set reviewers=bob@example.com"
)]
pub struct Apply {
    /// A built-in pack's name, or a git URL that the board has trusted
    pub pack: String,
    #[command(flatten)]
    pub choices: Choices,
}

/// Propose the difference to a pack's newest version, or to other parameters
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org pack upgrade team --dry-run")]
pub struct Upgrade {
    /// The pack's name
    pub pack: String,
    #[command(flatten)]
    pub choices: Choices,
}

/// Propose to take away the positions, contracts, practices and policy that a pack brought
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet org pack retire small-changes")]
pub struct Retire {
    /// The pack's name
    pub pack: String,
    #[command(flatten)]
    pub planning: Planning,
}

/// Propose that packs may come from a git URL. Nothing is fetched from any other
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  tenet org pack trust https://git.example.com/platform/pack.git"
)]
pub struct Trust {
    /// A repository with `tenet-pack.toml` at its root
    pub url: String,
    /// Stop trusting it. What it brought stays
    #[arg(long)]
    pub remove: bool,
    #[command(flatten)]
    pub planning: Planning,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Packs {
    pub built_in: Vec<Offered>,
    pub applied: BTreeMap<Label, Pack>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Offered {
    pub name: Label,
    pub version: String,
    pub summary: String,
    pub parameters: BTreeMap<String, Parameter>,
}

impl Operation for List {
    type Answer = Packs;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Packs, Error> {
        let offered = |Source { name, version, summary, parameters, .. }| Offered {
            name,
            version,
            summary,
            parameters,
        };
        let applied = record::read(context, |view| Ok(view.state().org().chart().packs.clone()))?;
        Ok(Packs { built_in: Source::built_in()?.into_iter().map(offered).collect(), applied })
    }
}

impl Operation for Apply {
    type Answer = Planned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Planned, Error> {
        let source = Source::named(context, &self.pack, self.choices.rev.as_deref())?;
        match applied(context, source.name.as_str()) {
            Ok((name, old)) if old.url != source.url => {
                let message = format!("a pack from elsewhere is applied under the name {name}");
                Err(Error::new(Code::NameTaken, message, "Retire that one first."))
            }
            old => self.choices.propose(context, &source, old.ok().map(|(_, pack)| pack)),
        }
    }
}

impl Operation for Upgrade {
    type Answer = Planned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Planned, Error> {
        let (name, old) = applied(context, &self.pack)?;
        let source = Source::named(
            context,
            old.url.as_deref().unwrap_or(name.as_str()),
            self.choices.rev.as_deref().or(old.rev.as_deref()),
        )?;
        if source.name != name {
            let message = format!("pack {name} is called {} now", source.name);
            return Err(Error::new(Code::Refused, message, "Retire it, and apply it anew."));
        }
        self.choices.propose(context, &source, Some(old))
    }
}

impl Operation for Retire {
    type Answer = Planned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Planned, Error> {
        let (name, old) = applied(context, &self.pack)?;
        self.planning.propose(context, &[], |plan| {
            take_away(plan, &old)?;
            plan.reform(Reform::Pack { name: name.clone(), pack: None })
        })
    }
}

impl Operation for Trust {
    type Answer = Planned;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Planned, Error> {
        let url = self.url.trim();
        if !url.contains(['/', ':']) || url.starts_with('-') || url.len() > MAX_URL_BYTES {
            return Err(Error::new(
                Code::Usage,
                "that is not a git URL",
                "Give what `git clone` takes.",
            ));
        }
        self.planning.asking.writing.screen("the URL", url.as_bytes())?;
        let source = Reform::PackSource { url: url.to_owned(), trusted: !self.remove };
        self.planning.propose(context, &[], |plan| {
            plan.is_a_batch = false;
            plan.reform(source.clone())
        })
    }
}

fn applied(context: &Context, typed: &str) -> Result<(Label, Pack), Error> {
    let name = ids::label(typed)?;
    let pack =
        record::read(context, |view| Ok(view.state().org().chart().packs.get(&name).cloned()))?;
    let absent = Error::new(
        Code::UnknownId,
        format!("pack {name} is not applied"),
        "`tenet org pack list` shows those that are.",
    );
    Ok((name, pack.ok_or(absent)?))
}

impl Render for Packs {
    fn render(&self, page: &mut Page) {
        for Offered { name, version, summary, parameters } in &self.built_in {
            page.styled(Style::Label, format!("{name} {version}  {summary}"));
            for (name, Parameter { about, default }) in parameters {
                let default = default
                    .iter()
                    .filter(|it| !it.is_empty())
                    .map(|it| format!(" [default: {it}]"));
                page.line(format!("  {name}: {about}{}", String::from_iter(default)));
            }
        }
        page.section("Applied", &Vec::from_iter(&self.applied), usize::MAX, |(name, pack)| {
            format!("{name} {}, {}", pack.version, pack.url.as_deref().unwrap_or("built in"))
        });
    }
}
