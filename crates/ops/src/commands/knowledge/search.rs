use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_search::{Query, Wording, rank_texts};
use tenet_state::{EntryId, Place, Scope};
use tenet_team::Likeness;

use crate::catalogue::Catalogue;
use crate::commands::projection::Projected;
use crate::freshness::Tree;
use crate::limit::Limit;
use crate::output::counted;
use crate::record::{self, Texts};
use crate::scopes::{Resolver, place};
use crate::similar::Similar;
use crate::{Access, Context, Error, Operation, Page, Render, Style, text};

const ENTRIES: Limit = Limit { noun: "count of entries", default: 10, range: 1..=1_000 };

/// Rank the ratified entries that apply to some places, by their words and their meaning
///
/// Which entries apply is decided first, as in a brief, and is the same for both stores.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet knowledge search \"retry a send\" --at src/mail/retry.py
  tenet knowledge search \"retry a send\" --at src/mail --store projection")]
pub struct Search {
    /// What is wanted, or `-` to read it from standard input
    pub query: String,
    /// A folder, a file, `FILE::Outer.inner` or a node [default: the whole repository]
    #[arg(long, value_name = "SCOPE")]
    pub at: Vec<String>,
    /// Whose texts and vectors are used
    #[arg(long, default_value = "embedded", ignore_case = true)]
    pub store: Store,
    /// The most entries to show [default: 10]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Store {
    /// This clone's
    Embedded,
    /// The team's, in PostgreSQL
    Projection,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Matches {
    /// Best first.
    pub entries: Vec<Match>,
    /// How many apply to the places.
    pub in_bound: usize,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Match {
    pub id: EntryId,
    /// Its narrowest that applies.
    pub scope: String,
    pub text: String,
    /// With the query. Null without a vector.
    pub cosine: Option<f32>,
}

impl Operation for Search {
    type Answer = Matches;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Matches, Error> {
        let (asked, limit) = (text::WORK.read(context, &self.query)?, ENTRIES.check(self.limit)?);
        let similar = Similar::try_open(context, &Query::essence(&asked))?;
        let mut view = record::existing(context.replica()?.view()?)?;
        Tree::read(context, |tree| {
            let (places, query) = (self.places(context, tree)?, Query::read(tree.index, &asked));
            view.ask(|view| {
                let catalogue = Catalogue::read(context, view)?;
                let cards = catalogue.bound(context, tree, view, &places)?.cards;
                let bound = Vec::from_iter(cards.iter().map(|(card, _)| card.id));
                let (mut known, mut gaps) =
                    self.store.likeness(context, view, &bound, similar.as_ref())?;
                let held = Vec::from_iter(
                    cards.iter().filter_map(|it| Some((it, known.remove(&it.0.id)?))),
                );
                if let lacks @ 1.. = bound.len() - held.len() {
                    gaps.push(format!(
                        "Left out, as this store lacks them: {}.",
                        counted(lacks, "entry")
                    ));
                }
                let wordings: Vec<&Wording> =
                    held.iter().map(|((card, _), _)| &card.wording).collect();
                let scores = rank_texts(
                    &query,
                    &wordings,
                    &Vec::from_iter(held.iter().map(|it| it.1.cosine)),
                );
                let mut ranked = Vec::from_iter(scores.iter().map(|it| it.total()).zip(held));
                ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
                let entries = ranked.into_iter().take(limit).map(
                    |(_, ((card, binding), Likeness { text, cosine }))| Match {
                        id: card.id,
                        scope: binding.scope.to_string(),
                        text,
                        cosine,
                    },
                );
                Ok(Matches { entries: entries.collect(), in_bound: bound.len(), gaps })
            })
        })
    }
}

impl Search {
    /// A folder stands for its files, so that what is bound inside it applies too.
    fn places(&self, context: &Context, tree: &Tree) -> Result<Vec<Place>, Error> {
        let mut scopes = Resolver::new(context, tree.index).scopes(&self.at)?;
        scopes.is_empty().then(|| scopes.push(Scope::Root));
        let files =
            tree.index.paths_from("").map(|(_, path)| Scope::File { path: path.to_owned() });
        let inside = Vec::from_iter(files.filter(|file| scopes.iter().any(|it| it.covers(file))));
        Ok(scopes.into_iter().chain(inside).map(place).collect())
    }
}

impl Store {
    fn likeness(
        self,
        context: &Context,
        view: &View,
        bound: &[EntryId],
        similar: Option<&Similar>,
    ) -> Result<(BTreeMap<EntryId, Likeness>, Vec<String>), Error> {
        if let Self::Projection = self {
            let database = context.database()?;
            let gaps = Projected::of(context, &database, 0)?.gaps;
            return Ok((database.rank(bound, similar.map(Similar::query))?, gaps));
        }
        let entries = Vec::from_iter(bound.iter().filter_map(|id| view.state().entry(*id)));
        let texts = Texts::read(view, entries.iter().map(|it| it.proposal.text))?;
        let held = Vec::from_iter(
            entries.iter().filter_map(|it| Some((it.id, texts.get(it.proposal.text)?))),
        );
        let cosines =
            similar.map(|it| it.texts(&Vec::from_iter(held.iter().map(|(_, text)| text.as_str()))));
        let cosines = cosines.into_iter().flatten().chain(std::iter::repeat(None));
        Ok((
            held.into_iter()
                .zip(cosines)
                .map(|((id, text), cosine)| (id, Likeness { text, cosine }))
                .collect(),
            Vec::new(),
        ))
    }
}

impl Render for Matches {
    fn render(&self, page: &mut Page) {
        for Match { id, scope, text, .. } in &self.entries {
            page.styled(Style::Label, format!("{}  {scope}", id.short()));
            page.quote(text);
        }
        page.styled(
            Style::Aside,
            format!(
                "Shown: {} of {} in force there.",
                self.entries.len(),
                counted(self.in_bound, "entry")
            ),
        );
        page.gaps(&self.gaps);
    }
}
