use tenet_analysis::unused;

use super::{Analysis, Detail, Extent, Name};
use crate::output::counted;
use crate::{Access, Context, Error, Operation};

/// Find what no entry point reaches
///
/// Top levels, tests, exports, framework hooks, possible edges and names in strings or documents all
/// count as use.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet analyze unused\n  tenet analyze unused src --exports")]
pub struct Unused {
    /// Keep to these folders, files or globs
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// Judge exports too, as for a program that nobody imports
    #[arg(long)]
    pub exports: bool,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Unused {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        self.extent.study(context, Name::Unused, &self.scopes, |study| {
            let (index, network) = (study.index, study.network_of(|file| study.index.language(file).is_code()));
            let mut found = unused::find(&network, &study.wide_files(), !self.exports);
            found.retain(|it| study.bounds.covers(index, it.symbol.into()));
            for unused::Unused { symbol, confidence, lines, users } in &found {
                let users_too = if users.is_empty() { "" } else { ", used only by unused code" };
                let message = format!("{} of {}{users_too}", index.symbol(*symbol).kind.name(), counted(*lines as usize, "line"));
                study.add(Detail::Unused { confidence: *confidence, lines: *lines }, study.spot(*symbol), message, study.way(users.iter().take(3)));
            }
            study.gaps.push("Fields, variants and local functions are not judged. A name that is computed at run time, or used by another repository, is not seen.".into());
            let lines = counted(found.iter().map(|it| it.lines as usize).sum(), "line");
            Ok(format!("No entry point reaches {}, of {lines} in all.", counted(found.len(), "symbol")))
        })
    }
}
