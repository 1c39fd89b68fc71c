use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub use super::changes::{StopView, Walked};
use crate::local::Kept;
use crate::local::trails::{MAX_TRAILS, Saved, Trail};
use crate::output::{counted, minute};
use crate::{Access, Code, Context, Error, Operation, Page, Render, ids};

/// Show your trail or a saved one, and what has changed on it since
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet trail show\n  tenet trail show timeouts")]
pub struct Show {
    /// A saved trail [default: the one that you are on]
    pub name: Option<String>,
}

/// Go back along your trail. What you explore next is a branch
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet trail back\n  tenet trail back 3")]
pub struct Back {
    /// How many stops
    #[arg(default_value_t = 1)]
    pub stops: usize,
}

/// Stand at any stop of your trail, to go on from there
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trail branch 2")]
pub struct Branch {
    /// Its number
    pub stop: usize,
}

/// Keep your trail under a name, for every agent and work tree of this clone
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trail save timeouts")]
pub struct Save {
    pub name: String,
    /// Replace a saved one that yours does not go on from
    #[arg(long)]
    pub force: bool,
}

/// Take up a saved trail in place of yours, and see what has changed on it since
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trail resume timeouts")]
pub struct Resume {
    pub name: String,
}

/// Show where two trails meet and part
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet trail compare timeouts\n  tenet trail compare timeouts retries"
)]
pub struct Compare {
    pub first: String,
    /// [default: the one that you are on]
    pub second: Option<String>,
}

/// List the saved trails
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trail list")]
pub struct List {}

/// Drop a saved trail
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trail forget timeouts")]
pub struct Forget {
    pub name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Compared {
    pub both: Vec<String>,
    pub only_first: Vec<String>,
    pub only_second: Vec<String>,
    /// The next steps that both offered, and neither took.
    pub untaken: Vec<String>,
    #[serde(skip)]
    names: [String; 2],
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SavedTrails {
    pub trails: Vec<SavedTrail>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SavedTrail {
    pub name: String,
    pub stops: usize,
    pub start: String,
    #[schemars(with = "String")]
    pub time: Timestamp,
}

impl Operation for Show {
    type Answer = Walked;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Walked, Error> {
        Walked::of(context, &named(context, self.name.as_deref())?)
    }
}

impl Operation for Back {
    type Answer = Walked;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Walked, Error> {
        let trail = Trail::current(context);
        let behind = counted(trail.way_back().count().saturating_sub(1), "stop");
        let here = trail.way_back().nth(self.stops);
        stand(context, trail, here.ok_or(format!("the trail has {behind} behind you")))
    }
}

impl Operation for Branch {
    type Answer = Walked;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Walked, Error> {
        let trail = Trail::current(context);
        let here = self.stop.checked_sub(1).filter(|it| *it < trail.stops.len());
        stand(context, trail, here.ok_or(format!("the trail has no stop {}", self.stop)))
    }
}

impl Operation for Resume {
    type Answer = Walked;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Walked, Error> {
        let trail = named(context, Some(&self.name))?;
        let here = trail.here;
        stand(context, trail, Ok(here))
    }
}

fn stand(context: &Context, trail: Trail, here: Result<usize, String>) -> Result<Walked, Error> {
    let trail = Trail {
        here: here.map_err(|why| Error::new(Code::Usage, why, "`tenet trail` shows it."))?,
        ..trail
    };
    trail.make_current(context)?;
    Walked::of(context, &trail)
}

impl Operation for Save {
    type Answer = SavedTrails;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<SavedTrails, Error> {
        let (name, trail) = (ids::label(&self.name)?.to_string(), Trail::current(context));
        if trail.stops.is_empty() {
            return Err(Error::new(
                Code::Usage,
                "you are on no trail yet",
                "`tenet explore SYMBOL` starts one.",
            ));
        }
        change(context, |saved| {
            let goes_on = |old: &Trail| {
                old.stops.len() <= trail.stops.len()
                    && old.stops.iter().zip(&trail.stops).all(|(a, b)| a.scope == b.scope)
            };
            match saved.trails.insert(name.clone(), trail.clone()) {
                Some(old) if !self.force && !goes_on(&old) => {
                    let message = format!("`{name}` has stops that yours lacks");
                    Err(Error::new(
                        Code::NameTaken,
                        message,
                        "Choose another name, or give `--force`.",
                    ))
                }
                _ if saved.trails.len() > MAX_TRAILS => Err(Error::new(
                    Code::TooLarge,
                    format!("{MAX_TRAILS} trails are saved, which is the limit"),
                    "`tenet trail forget` drops one.",
                )),
                _ => Ok(()),
            }
        })
    }
}

impl Operation for Forget {
    type Answer = SavedTrails;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<SavedTrails, Error> {
        let name = ids::label(&self.name)?.to_string();
        change(context, |saved| saved.trails.remove(&name).map(drop).ok_or_else(|| unknown(&name)))
    }
}

fn change(
    context: &Context,
    edit: impl FnOnce(&mut Saved) -> Result<(), Error>,
) -> Result<SavedTrails, Error> {
    context.check_own()?;
    Saved::replace(context, || {
        let mut saved = Saved::read(context)?;
        edit(&mut saved).map(|()| (saved, ()))
    })?;
    List {}.run(context)
}

impl Operation for List {
    type Answer = SavedTrails;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<SavedTrails, Error> {
        context.check_own()?;
        let view = |(name, it): (String, Trail)| {
            Some(SavedTrail {
                name,
                stops: it.stops.len(),
                start: it.stops.first()?.scope.to_string(),
                time: it.stops.iter().map(|it| it.time).max()?,
            })
        };
        Ok(SavedTrails {
            trails: Saved::read(context)?.trails.into_iter().filter_map(view).collect(),
        })
    }
}

impl Operation for Compare {
    type Answer = Compared;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Compared, Error> {
        let trails = [named(context, Some(&self.first))?, named(context, self.second.as_deref())?];
        let [first, second] = trails
            .each_ref()
            .map(|it| BTreeSet::from_iter(it.stops.iter().map(|it| it.scope.to_string())));
        let [one, other] = trails.each_ref().map(|it| {
            BTreeSet::from_iter(it.stops.iter().flat_map(|it| &it.leads).map(|it| it.to_string()))
        });
        Ok(Compared {
            names: [self.first, self.second.unwrap_or_else(|| "your trail".into())],
            both: Vec::from_iter(&first & &second),
            only_first: Vec::from_iter(&first - &second),
            only_second: Vec::from_iter(&second - &first),
            untaken: Vec::from_iter(&(&one & &other) - &(&first | &second)),
        })
    }
}

fn named(context: &Context, name: Option<&str>) -> Result<Trail, Error> {
    let Some(name) = name else { return Ok(Trail::current(context)) };
    context.check_own()?;
    let name = ids::label(name)?.to_string();
    Saved::read(context)?.trails.remove(&name).filter(Trail::is_sound).ok_or_else(|| unknown(&name))
}

fn unknown(name: &str) -> Error {
    Error::new(
        Code::UnknownId,
        format!("no trail is saved as `{name}`"),
        "`tenet trail list` shows them.",
    )
}

impl Render for Compared {
    fn render(&self, page: &mut Page) {
        let [first, second] = self.names.each_ref().map(|it| format!("Only on {it}"));
        let lists = [
            ("On both", &self.both),
            (&first, &self.only_first),
            (&second, &self.only_second),
            ("Offered by both, and taken by neither", &self.untaken),
        ];
        lists.into_iter().for_each(|(heading, all)| page.section(heading, all, 20, String::clone));
    }
}

impl Render for SavedTrails {
    fn render(&self, page: &mut Page) {
        page.section("Saved trails", &self.trails, MAX_TRAILS, |it| {
            format!(
                "{}  {} from {}, {}",
                it.name,
                counted(it.stops, "stop"),
                it.start,
                minute(it.time)
            )
        });
        if self.trails.is_empty() {
            page.line("No trail is saved.");
        }
    }
}
