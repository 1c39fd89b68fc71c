use schemars::JsonSchema;
use serde::Serialize;
use tenet_graph::{Confidence, EdgeKind, Hop, Index, MAX_FOLLOWED};

use crate::bounds::Bounds;
use crate::output::counted;
use crate::spot::doubt;
use crate::{Access, Context, Error, Operation, Page, Render, Spot, Style};

const MAX_LISTED: usize = 10;

/// Show a chain of calls by which one symbol comes to run another
///
/// It follows a call of a method into those that override it, and a function that is passed on. Of
/// all chains it gives the one with the fewest doubtful steps, and then the shortest.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet trace Mailer.send deliver\n  tenet trace src/api src/db"
)]
pub struct Trace {
    /// Where the chain starts: a symbol, or any scope
    pub from: String,
    /// Where it ends
    pub to: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Traced {
    /// Null when no chain is known.
    pub confidence: Option<Confidence>,
    pub steps: Vec<Step>,
    /// With no chain, the calls that could hide one.
    pub unresolved: Vec<Spot>,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Step {
    /// At the line of the call.
    pub from: Spot,
    pub to: Spot,
    pub kind: EdgeKind,
    /// What the call names, if that is not what it runs.
    pub through: Option<Spot>,
    pub confidence: Confidence,
}

impl Operation for Trace {
    type Answer = Traced;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Traced, Error> {
        context.with_index(|index| {
            let bounds = |typed| Bounds::named(context, index, std::slice::from_ref(typed));
            let (from, to) = (bounds(&self.from)?, bounds(&self.to)?);
            let trace = |from: &Bounds, to: &Bounds| {
                tenet_graph::Trace::of(index, |place| from.covers(index, place), &to.places(index))
            };
            let found = trace(&from, &to);
            if let Some(hops) = found.hops {
                return Ok(Traced {
                    confidence: hops.iter().map(Hop::confidence).max(),
                    steps: hops.iter().map(|hop| Step::new(index, hop)).collect(),
                    unresolved: Vec::new(),
                    gaps: Vec::new(),
                });
            }
            let mut gaps = vec![format!(
                "The start is not among what leads to the end ({}). A chain can hide in a callback \
                 that is stored, a library, reflection or an operator.",
                counted(found.searched, "place")
            )];
            if found.unfollowed > 0 {
                gaps.push(format!("The search stopped after {MAX_FOLLOWED} symbols."));
            }
            if let Some(back) = trace(&to, &from).hops {
                gaps.push(format!(
                    "There is a chain the other way, of {}.",
                    counted(back.len(), "step")
                ));
            }
            gaps.extend(Bounds::new(context, index, &[])?.unread(index));
            let mut unresolved = found.unresolved;
            unresolved.sort_by_key(|&(place, _)| !from.covers(index, place));
            let unresolved =
                unresolved.into_iter().map(|(place, line)| Spot::new(index, place, line));
            Ok(Traced {
                confidence: None,
                steps: Vec::new(),
                unresolved: unresolved.collect(),
                gaps,
            })
        })
    }
}

impl Step {
    fn new(index: &Index, hop: &Hop) -> Self {
        Self {
            from: Spot::new(index, hop.edge.from, hop.edge.line),
            to: Spot::of(index, hop.edge.to),
            kind: hop.edge.kind,
            through: hop.through.map(|symbol| Spot::of(index, symbol.into())),
            confidence: hop.confidence(),
        }
    }
}

impl Render for Traced {
    fn render(&self, page: &mut Page) {
        for Step { from, to, kind, through, confidence } in &self.steps {
            let how = match (kind, through) {
                (EdgeKind::Call, Some(named)) => format!("calls {}, which runs", named.name()),
                (EdgeKind::Call, None) => "calls".to_owned(),
                (EdgeKind::Overrides, _) => "is overridden by".to_owned(),
                _ => "names, without a call,".to_owned(),
            };
            page.styled(Style::Label, from.to_string());
            page.line(format!("  {how} {}{}", to.name(), doubt(*confidence)));
        }
        match self.steps.last() {
            Some(last) => page.styled(Style::Label, last.to.to_string()),
            None => page.line("No chain of calls is known."),
        }
        let heading = "Calls that could not be resolved, and could hide one";
        page.section(heading, &self.unresolved, MAX_LISTED, Spot::to_string);
        page.gaps(&self.gaps);
    }
}
