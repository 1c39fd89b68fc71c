use std::collections::BTreeSet;

use tenet_analysis::flow::{self, Access as Touch, Beginning, MAX_CALLS, State, Strand};
use tenet_graph::{Confidence, Place, SymbolKind};

use super::study::Study;
use super::{Analysis, Detail, Extent, Name, Witness};
use crate::output::counted;
use crate::spot::doubt;
use crate::{Access, Context, Error, Operation, Spot};

/// Show what runs from an entry point, and where concurrent paths meet shared state
///
/// With no entry it looks at every place that starts a thread, a goroutine or a task.
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet analyze flow main\n  tenet analyze flow handle_order --concurrent\n  tenet analyze flow"
)]
pub struct Flow {
    /// A function, a file or a folder. Several are taken to run beside each other
    #[arg(value_name = "ENTRY")]
    pub scopes: Vec<String>,
    /// Take each entry to run beside itself too, as a handler of requests does
    #[arg(long, requires = "scopes")]
    pub concurrent: bool,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Flow {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        self.extent.study(context, Name::Flow, &self.scopes, |study| {
            let (index, network, has_entries) = (study.index, study.wide_network(), !self.scopes.is_empty());
            let mut entries = study.places();
            entries.retain(|it| it.symbol().is_none_or(|it| matches!(index.symbol(it).kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Test)));
            let runs = if has_entries { flow::runs(&network, &entries) } else { Vec::new() };
            let sure = runs.iter().filter(|it| it.edge.confidence == Confidence::Sure).map(|it| it.edge.to);
            let places = Vec::from_iter(entries.iter().copied().chain(sure));
            let are_rivals = has_entries && (self.concurrent || self.scopes.len() > 1);
            let found = flow::meetings(&network, &places, if are_rivals { &entries } else { &[] }, self.concurrent, has_entries);
            for meeting in &found.meetings {
                let ([write, other], is_locked) = (meeting.accesses, meeting.is_locked());
                let (State::Variable(_, state) | State::Field(_, state) | State::Local(_, state)) = meeting.state.clone();
                let is_alone = write.strand == other.strand;
                let message = match (is_alone, other.is_write) {
                    (true, _) => format!("{state} is written by work that runs several times at once"),
                    (_, true) => format!("{state} is written from two sides at once"),
                    _ => format!("{state} is written while it is read"),
                };
                let mut witness = Vec::from_iter([write, other].iter().flat_map(|it| sides(study, it)));
                witness.truncate(if is_alone && write.line == other.line { 2 } else { 4 });
                let spot = Spot::new(index, study.at_line(write.place.file, write.line), write.line);
                study.add(Detail::Shared { state, is_locked }, Some(spot), message, witness);
            }
            for Strand { place, line, is_many, .. } in &found.strands {
                let message = if *is_many { "starts several at once" } else { "starts one" };
                study.add(Detail::Strand { is_many: *is_many }, Some(Spot::new(index, *place, *line)), message.into(), Vec::new());
            }
            for flow::Run { edge, depth } in &runs {
                let message = format!("depth {depth}, from {}:{}{}", index.path(edge.from.file), edge.line, doubt(edge.confidence));
                study.add(Detail::Runs { depth: *depth, confidence: edge.confidence }, study.spot(edge.to), message, Vec::new());
            }
            let reached: BTreeSet<Place> = places.iter().copied().filter(|_| has_entries).collect();
            let lost = network.unresolved.iter().filter(|it| reached.contains(&it.0));
            study.note_unresolved(lost.map(|it| (it.0.file, it.1)), "so more may run");
            study.note_partly_read(&found.partly_read);
            study.note_other_languages();
            study.gaps.push(format!(
                "Shared state is a module's variables, an object's own fields and what a closure captures, within {MAX_CALLS} sure calls. \
                 Two locks are not told apart, and threads that a library starts are not seen."
            ));
            let open = found.meetings.iter().filter(|it| !it.is_locked()).count();
            let ran = if has_entries { format!("{} can run from there. ", counted(runs.len(), "function")) } else { String::new() };
            let (starts, shared) = (counted(found.strands.len(), "place"), counted(found.meetings.len(), "piece"));
            Ok(format!("{ran}Concurrent work starts in {starts}, and meets at {shared} of state, {open} with no lock."))
        })
    }
}

/// Where its strand begins, and the access itself.
fn sides(
    study: &Study,
    Touch { strand, place, line, is_write, is_locked }: &Touch,
) -> [Witness; 2] {
    let beginning = match strand.beginning {
        Beginning::Entry => "is an entry",
        Beginning::Started => "starts work, which",
        Beginning::GoesOn => "goes on after the start, and",
    };
    let deed = format!(
        "{} it{}",
        if *is_write { "writes" } else { "reads" },
        if *is_locked { " under a lock" } else { "" }
    );
    [
        study.witness(strand.place, strand.line, beginning),
        study.witness(study.at_line(place.file, *line), *line, deed),
    ]
}
