use tenet_analysis::risk::{Exposed, LEAST_CHANCE, spread};
use tenet_graph::{Diff, EdgeKind};

use super::study::{percent, rounded};
use super::{Analysis, Detail, Extent, Name};
use crate::commands::history::blind_spots;
use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation};

/// Estimate where a fault in some code would spread, along calls and co-change
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet analyze risk Mailer.send\n  tenet analyze risk --diff main...HEAD"
)]
pub struct Risk {
    /// What is broken: a symbol, a file, a folder or a glob
    #[arg(value_name = "SCOPE", required_unless_present = "diff", conflicts_with = "diff")]
    pub scopes: Vec<String>,
    /// Take what a change touches as broken: `A`, `A..B`, `A...B` or `A^!`. Alone, all that is not committed
    #[arg(long, value_name = "RANGE", num_args = 0..=1, default_missing_value = "")]
    pub diff: Option<String>,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Risk {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        if self.scopes.is_empty() == self.diff.is_none() {
            return Err(Error::new(
                Code::Usage,
                "either scopes or a diff must be given",
                "Name the code that is broken, or a range of commits.",
            ));
        }
        let diff = self
            .diff
            .as_deref()
            .map(|range| Diff::read(context.checkout(), Some(range)))
            .transpose()?;
        let history = context.history()?;
        self.extent.study(context, Name::Risk, &self.scopes, |study| {
            let index = study.index;
            let faults = match &diff {
                Some(diff) => diff.files.iter().flat_map(|it| it.seeds(index)).map(|it| it.place).collect(),
                None => study.places(),
            };
            let network = study.network_of(|file| index.language(file).is_code());
            let mut exposed = spread(&network, &history, &faults);
            exposed.retain(|it| study.with_tests || !(study.is_test(it.place) || tenet_graph::is_aside(index.path(it.place.file))));
            for Exposed { place, chance, way, companion } in &exposed {
                let is_tested = network.reaching(*place).any(|it| it.kind == EdgeKind::Tests);
                let habit = companion.map(|it| format!(", changed in {} of {} commits of {}", it.together, it.of, history.path(it.with)));
                let untested = if is_tested || place.symbol.is_none() { "" } else { ", no test calls it directly" };
                let message = format!("{}{}{untested}", percent(*chance), habit.unwrap_or_default());
                study.add(Detail::Exposed { chance: rounded(*chance), is_tested }, study.spot(*place), message, study.way(way.first()));
            }
            study.gaps.extend(blind_spots(history.limits()));
            study.gaps.push(format!(
                "The figures rank, and are no measured odds. The walk ends below {}. A fault that spreads through stored data or a callback is not seen.",
                percent(LEAST_CHANCE)
            ));
            let files = std::collections::BTreeSet::from_iter(exposed.iter().map(|it| it.place.file));
            Ok(format!("A fault there can spread to {} in {}.", counted(exposed.len(), "place"), counted(files.len(), "file")))
        })
    }
}
