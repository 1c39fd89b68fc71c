//! Walking through the code one step at a time, on a trail that can be kept and handed on.

mod changes;
mod tool;
pub mod trail;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_analysis::leads::{self, Lead, Lens, Tie};
use tenet_graph::history::History;
use tenet_graph::{Confidence, Index, Place};
use tenet_record::Digest;
use tenet_state::Scope;

pub use self::tool::Move;
use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::local::trails::{MAX_LEADS, MAX_STOPS, Stop, Trail};
use crate::output::counted;
use crate::scopes::scope_of;
use crate::spot::doubt;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Spot, Style, text};

const LIMIT: Limit = Limit { noun: "limit", default: 12, range: 1..=MAX_LEADS };

/// Look around from a symbol or a file, and get the next steps in order of worth
///
/// Each look is a stop on your trail, which `tenet trail` shows, takes back, saves and hands on.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  tenet explore Mailer.send
  tenet explore 2 --note \"The timeout is set here\"
  tenet explore --lens history")]
pub struct Explore {
    /// A symbol, a file, or the number of a next step [default: where the trail stands]
    pub symbol: Option<String>,
    /// `calls`, `imports`, `types`, `data` or `history` [default: the last one, or `calls`]
    #[arg(long)]
    pub lens: Option<String>,
    /// What you found there, for whoever resumes the trail
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
    /// Start a new trail
    #[arg(long, requires = "symbol")]
    pub new: bool,
    /// The most next steps to give [default: 12]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Explored {
    /// Its number on the trail.
    pub stop: usize,
    #[serde(flatten)]
    pub spot: Spot,
    pub lens: Lens,
    pub next: Vec<NextStep>,
    pub left_out: usize,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NextStep {
    pub number: usize,
    #[serde(flatten)]
    pub spot: Spot,
    pub tie: Tie,
    /// How many uses, variables or commits make the tie.
    pub count: usize,
    pub witness: Spot,
    pub confidence: Confidence,
    /// Whether the trail has been there.
    pub visited: bool,
}

impl Operation for Explore {
    type Answer = Explored;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Explored, Error> {
        let (limit, note) =
            (LIMIT.check(self.limit)?, text::COMMENT.read_optional(context, self.note.as_deref())?);
        let mut trail = if self.new { Trail::default() } else { Trail::current(context) };
        let last = trail.stops.get(trail.here).cloned();
        let lens = self.lens.as_deref().map(|it| text::word(it, "lens")).transpose()?;
        let lens = lens.or(last.as_ref().map(|it| it.lens)).unwrap_or_default();
        let history = history_for(context, [lens])?;
        let (mut answer, mut stop) = context.with_index(|index| {
            let here = self.place(context, index, last.as_ref())?;
            let (mut leads, unresolved) = leads::of(index, &history, here, lens);
            let is_visited =
                |it: &Lead| trail.stops.iter().any(|stop| stop.scope == scope_of(index, it.place));
            leads.sort_by_cached_key(is_visited);
            let step = |(number, it): (usize, &Lead)| NextStep {
                number,
                spot: Spot::of(index, it.place),
                tie: it.tie,
                count: it.count,
                witness: Spot::new(index, it.witness.0, it.witness.1),
                confidence: it.confidence,
                visited: is_visited(it),
            };
            let mut gaps = super::history::blind_spots(history.limits());
            gaps.extend(
                (unresolved > 0)
                    .then(|| format!("{} could not be resolved.", counted(unresolved, "call"))),
            );
            let (next, left_out) = (
                (1..).zip(&leads).take(limit).map(step).collect(),
                leads.len().saturating_sub(limit),
            );
            let stop = Stop {
                scope: scope_of(index, here),
                lens,
                note: note.clone(),
                from: last.as_ref().map(|_| trail.here),
                agent: context.agent_name(),
                time: crate::writing::now(),
                text: text_of(index, here),
                leads: leads.iter().take(MAX_LEADS).map(|it| scope_of(index, it.place)).collect(),
            };
            Ok((
                Explored { stop: 0, spot: Spot::of(index, here), lens, next, left_out, gaps },
                stop,
            ))
        })?;
        context.note_reading(None, vec![stop.scope.clone()]);
        match last.filter(|it| (&it.scope, it.lens) == (&stop.scope, lens)) {
            Some(Stop { from, note, .. }) => {
                trail.stops[trail.here] = Stop { from, note: stop.note.or(note), ..stop }
            }
            None => {
                if trail.stops.len() == MAX_STOPS {
                    let message = format!("the trail has {MAX_STOPS} stops, which is the limit");
                    return Err(Error::new(
                        Code::TooLarge,
                        message,
                        "`tenet trail save NAME` keeps it, and `--new` starts another.",
                    ));
                }
                stop.from = stop.from.filter(|_| !trail.stops.is_empty());
                trail.here = trail.stops.len();
                trail.stops.push(stop);
            }
        }
        answer.stop = trail.here + 1;
        answer.gaps.extend(
            trail
                .make_current(context)
                .err()
                .map(|error| format!("The trail is not kept: {error}.")),
        );
        Ok(answer)
    }
}

impl Explore {
    fn place(&self, context: &Context, index: &Index, last: Option<&Stop>) -> Result<Place, Error> {
        let number = self.symbol.as_ref().and_then(|it| it.trim().parse::<usize>().ok());
        let scope = match (&self.symbol, number, last) {
            (Some(typed), None, _) => {
                Bounds::named(context, index, std::slice::from_ref(typed))?.scopes.remove(0)
            }
            (_, _, None) => {
                return Err(Error::new(
                    Code::Usage,
                    "you are on no trail yet",
                    "Give a symbol or a file to start from.",
                ));
            }
            (_, None, Some(last)) => last.scope.clone(),
            (_, Some(number), Some(last)) => {
                last.leads.get(number.wrapping_sub(1)).cloned().ok_or_else(|| {
                    let message =
                        format!("the last stop has {}", counted(last.leads.len(), "next step"));
                    Error::new(Code::Usage, message, "`tenet explore` lists them again.")
                })?
            }
        };
        find(index, &scope).ok_or_else(|| match scope {
            Scope::File { .. } | Scope::Symbol { .. } => Error::new(
                Code::UnknownSymbol,
                format!("{scope} is gone"),
                "`tenet trail` shows what changed.",
            ),
            _ => Error::new(
                Code::BadScope,
                format!("`{scope}` is not one place"),
                "Give a symbol or a file. `tenet map` has those of a folder.",
            ),
        })
    }
}

/// Empty unless one of the lenses needs it.
fn history_for(
    context: &Context,
    lenses: impl IntoIterator<Item = Lens>,
) -> Result<std::sync::Arc<History>, Error> {
    if lenses.into_iter().any(|it| it == Lens::History) {
        context.history()
    } else {
        Ok(Default::default())
    }
}

fn find(index: &Index, scope: &Scope) -> Option<Place> {
    match scope {
        Scope::File { path } => Some(Place { file: index.file(path)?, symbol: None }),
        Scope::Symbol { path, name } => index.symbol_in(index.file(path)?, name).map(Place::from),
        _ => None,
    }
}

fn text_of(index: &Index, place: Place) -> Digest {
    let source = index.kept_source(place.file);
    Digest::of(place.symbol().map_or(source, |it| index.symbol(it).span.of(source)))
}

fn lens_name(lens: Lens) -> String {
    format!("{lens:?}").to_lowercase()
}

impl Render for Explored {
    fn render(&self, page: &mut Page) {
        page.styled(
            Style::Heading,
            format!("Stop {}: {}, by its {}", self.stop, self.spot, lens_name(self.lens)),
        );
        for NextStep { number, spot, tie, count, witness, confidence, visited } in &self.next {
            let (words, is_ours) = match tie {
                Tie::Callee => ("is called", true),
                Tie::Caller => ("calls it", false),
                Tie::Overridden => ("is overridden", true),
                Tie::Override => ("overrides it", false),
                Tie::Imported => ("is imported", true),
                Tie::Importer => ("imports it", false),
                Tie::Base => ("is a base", true),
                Tie::Subtype => ("is a subtype", false),
                Tie::Owner => ("holds it", false),
                Tie::Type | Tie::Variable => ("is used", true),
                Tie::User => ("uses it", false),
                Tie::SharesData => ("uses the same data", false),
                Tie::ChangesWith => ("changes with it", false),
            };
            let spot = if is_ours {
                spot.to_string()
            } else {
                Spot { line: witness.line, ..spot.clone() }.to_string()
            };
            let line = if is_ours { format!(" at line {}", witness.line) } else { String::new() };
            let times = if *count > 1 { format!(", {count} times") } else { String::new() };
            page.line(format!(
                "{number:>3}  {spot}  {words}{line}{times}{}{}",
                doubt(*confidence),
                if *visited { "  (visited)" } else { "" }
            ));
        }
        let onward = match (self.next.len(), self.left_out) {
            (0, _) => "Nothing leads on through this lens. Try another, or go back.".to_owned(),
            (_, 0) => "Explore a number to go on.".to_owned(),
            (_, more) => format!("Explore a number to go on. {more} more are left out."),
        };
        page.gaps(&Vec::from_iter([onward].into_iter().chain(self.gaps.iter().cloned())));
    }
}
