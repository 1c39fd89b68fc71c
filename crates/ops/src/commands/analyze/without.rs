use std::collections::BTreeSet;

use tenet_analysis::without::Loss;
use tenet_graph::{Confidence, Language, Seed};

use super::{Analysis, Detail, Extent, Name};
use crate::aids::or_gap;
use crate::commands::impact::stale;
use crate::output::counted;
use crate::text::headline;
use crate::{Access, Code, Context, Error, Operation, Spot};

/// Show what breaks if some code is removed, and what could then go with it
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet analyze without Mailer.send\n  tenet analyze without src/legacy"
)]
pub struct Without {
    /// What goes: a symbol, a file, a folder or a glob
    #[arg(value_name = "SCOPE", required = true)]
    pub scopes: Vec<String>,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Without {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        if self.scopes.is_empty() {
            return Err(Error::new(
                Code::Usage,
                "nothing is named to remove",
                "Give a symbol, a file or a folder.",
            ));
        }
        Extent { tests: true, ..self.extent }.study(context, Name::Without, &self.scopes, |study| {
            let (index, removed) = (study.index, study.bounds.places(study.index));
            let network = study.network_of(|file| index.language(file) != Language::Text);
            let loss = Loss::of(&network, &removed);
            for uses in &loss.broken {
                let (detail, first) =
                    (Detail::Breaks { confidence: uses[0].confidence, uses: uses.len() }, &uses[0]);
                let more = if uses.len() > 1 {
                    format!(", and uses it on {} more", counted(uses.len() - 1, "line"))
                } else {
                    String::new()
                };
                let more =
                    if first.kind == tenet_graph::EdgeKind::Import && first.from.symbol.is_none() {
                        more + ", so all of the file fails"
                    } else {
                        more
                    };
                study.add(
                    detail,
                    Some(Spot::new(index, first.from, first.line)),
                    study.in_words(first) + &more,
                    Vec::new(),
                );
            }
            for edge in &loss.fallbacks {
                let base =
                    study.witness(edge.to, Spot::of(index, edge.to).line, "would run in its place");
                study.add(
                    Detail::FallsBack,
                    study.spot(edge.from),
                    "its callers do not break".into(),
                    vec![base],
                );
            }
            for way in &loss.followers {
                let message = format!("{} away", counted(way.len(), "step"));
                study.add(
                    Detail::Follows { depth: way.len() },
                    study.spot(way[0].from),
                    message,
                    study.way(way.first()),
                );
            }
            for (test, way) in &loss.tests {
                study.add(
                    Detail::Test,
                    Some(Spot::new(index, *test, way[0].line)),
                    study.in_words(&way[0]),
                    Vec::new(),
                );
            }
            for edge in &loss.mentions {
                study.add(
                    Detail::Mention,
                    Some(Spot::new(index, edge.from, edge.line)),
                    format!("names {}", Spot::of(index, edge.to).name()),
                    Vec::new(),
                );
            }
            let seeds = Vec::from_iter(
                removed.iter().map(|&place| Seed { place, confidence: Confidence::Sure }),
            );
            for entry in
                or_gap(stale::entries(context, index, None, &seeds), "The record", &mut study.gaps)
                    .unwrap_or_default()
            {
                let message = format!(
                    "entry {}: {}",
                    entry.id.short(),
                    headline(entry.text.as_deref().unwrap_or_default(), 70)
                );
                study.add(Detail::Stale { entry: entry.id }, None, message, Vec::new());
            }
            for edge in &loss.orphans {
                study.add(
                    Detail::Orphan,
                    study.spot(edge.to),
                    "is used here by nothing else, tests aside".into(),
                    study.way([edge]),
                );
            }
            let names = BTreeSet::from_iter(
                removed
                    .iter()
                    .filter_map(|it| it.symbol())
                    .map(|it| index.facts(it.file).name(index.symbol(it).name)),
            );
            let bears_a_name = |&&(place, line): &&(tenet_graph::Place, u32)| {
                let facts = index.facts(place.file);
                let sites = &facts.sites[facts.sites.partition_point(|it| it.line < line)..];
                !study.bounds.covers(index, place)
                    && sites
                        .iter()
                        .take_while(|it| it.line == line)
                        .any(|it| names.contains(facts.name(it.name)))
            };
            let lost = Vec::from_iter(
                network.unresolved.iter().filter(bears_a_name).map(|it| (it.0.file, it.1)),
            );
            study.note_unresolved(lost, "and may break too");
            study.gaps.push(
                "A use by a computed name, by a framework or from another repository is not seen."
                    .into(),
            );
            let sure = Vec::from_iter(
                loss.broken.iter().map(|it| it[0]).filter(|it| it.confidence == Confidence::Sure),
            );
            let files =
                counted(BTreeSet::from_iter(sure.iter().map(|it| it.from.file)).len(), "file");
            let [places, tests] =
                [(sure.len(), "place"), (loss.tests.len(), "test")].map(|it| counted(it.0, it.1));
            Ok(format!(
                "Without it, {places} in {files} would break, {} more through those, and {tests}.",
                loss.followers.len()
            ))
        })
    }
}
