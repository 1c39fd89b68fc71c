use serde::Deserialize;
use tenet_analysis::taint::{self, Given, Harm, Hop, MAX_ROUNDS, Passage};
use tenet_graph::{Index, Term, words};

use super::{Analysis, Detail, Extent, Name};
use crate::output::counted;
use crate::spot::doubt;
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation, Spot};

const MAX_NAMES: usize = 200;

/// Find input that reaches a sink without passing a sanitizer
///
/// It reads Python, JavaScript, TypeScript, Rust and Go, and has defaults for each. A name is as the
/// code writes it: `run`, `db.execute` or `.execute`. `handle(data)` is a function's parameter, and
/// `execute(2)` one argument of a sink.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  tenet analyze taint
  tenet analyze taint src/api --source read_form --sink db.execute --sanitizer quote")]
pub struct Taint {
    /// Follow only the input that enters in these folders, files or globs
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// Where input comes from, in place of the defaults
    #[arg(long, value_name = "NAME")]
    pub source: Vec<String>,
    /// Where it must not go, in place of the defaults
    #[arg(long, value_name = "NAME")]
    pub sink: Vec<String>,
    /// What makes it harmless, beside the defaults
    #[arg(long, value_name = "NAME")]
    pub sanitizer: Vec<String>,
    #[command(flatten)]
    pub extent: Extent,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    taint: Given,
}

impl Operation for Taint {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        let hint = "Mend tenet.toml. Its [taint] table takes the lists `sources`, `sinks` and `sanitizers`.";
        let File { taint: added } = tenet_graph::read_settings(context.checkout().root())
            .map_err(|it| Error::of_settings(it, hint))?;
        let chosen = Given { sources: self.source, sinks: self.sink, sanitizers: self.sanitizer };
        if all(&added).chain(all(&chosen)).count() > MAX_NAMES {
            return Err(Error::new(
                Code::TooLarge,
                format!("over {MAX_NAMES} sources, sinks and sanitizers are named"),
                "Name fewer.",
            ));
        }
        self.extent.study(context, Name::Taint, &self.scopes, |study| {
            let index = study.index;
            // A slip of the hand must not read as a clean result.
            if let Some(name) = all(&chosen).find(|it| !is_written(index, it)) {
                let message = format!("nothing in the code is named `{}`", headline(name, 70));
                return Err(Error::new(Code::UnknownSymbol, message, "Give a name as the code writes it, such as `db.execute`."));
            }
            study.gaps.extend(all(&added).filter(|it| !is_written(index, it)).map(|it| format!("tenet.toml names `{it}`, and the code does not.")));
            let found = taint::find(&study.wide_network(), &study.files, &added, &chosen);
            for flow in &found.flows {
                let (Some(source), Some(sink)) = (flow.hops.first(), flow.hops.last()) else { continue };
                let witness = flow.hops.iter().map(|it| study.witness(study.at_line(it.file, it.line), it.line, in_words(it))).collect();
                let origin = if flow.is_local { "local input" } else { "input" };
                let message = format!("{origin} from {} reaches {}{}{}", source.name, sink.name, harm(flow.harm), doubt(flow.confidence));
                let spot = Spot::new(index, study.at_line(sink.file, sink.line), sink.line);
                study.add(Detail::Taint { harm: flow.harm, is_local: flow.is_local, confidence: flow.confidence }, Some(spot), message, witness);
            }
            if !found.is_settled {
                study.gaps.push(format!("The search did not converge in {MAX_ROUNDS} rounds, so longer ways are missing."));
            }
            study.note_unresolved(found.lost, "and input may go on through there");
            study.note_partly_read(&found.partly_read);
            study.note_other_languages();
            study.gaps.push(
                format!("An empty answer is no proof. Input is followed for {} steps, and not through a database, a file, a queue, a stored callback or an argument that a callee fills.", taint::MAX_HOPS),
            );
            Ok(format!("Input enters on {}, and reaches {}.", counted(found.sources, "line"), counted(found.flows.len(), "sink")))
        })
    }
}

fn all(given: &Given) -> impl Iterator<Item = &String> {
    given.sources.iter().chain(&given.sinks).chain(&given.sanitizers)
}

fn is_written(index: &Index, name: &str) -> bool {
    let names = taint::names(name);
    let is_known = |name: &&str| {
        name.is_empty()
            || index.holds(Term::defines(name))
            || words::terms(name).into_iter().all(|it| index.holds(it))
    };
    names.last().is_some_and(|it| !it.is_empty()) && names.iter().all(is_known)
}

fn in_words(Hop { passage, name, .. }: &Hop) -> String {
    match passage {
        Passage::Enters => format!("enters by {name}"),
        Passage::Assigned => format!("is put in {name}"),
        Passage::Passed => format!("is passed to {name}"),
        Passage::Returned => "is returned".to_owned(),
        Passage::Sinks => format!("reaches {name}"),
    }
}

fn harm(harm: Harm) -> &'static str {
    match harm {
        Harm::Named => "",
        Harm::Command => " as a command",
        Harm::Code => " as code",
        Harm::Sql => " as SQL",
        Harm::Deserialization => " as objects to load",
        Harm::Path => " as a path",
        Harm::Request => " as an address to call",
        Harm::Redirect => " as a redirect",
        Harm::Html => " as HTML",
    }
}
