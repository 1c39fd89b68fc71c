//! The analyses as one tool.

use schemars::JsonSchema;
use serde::Deserialize;

use super::*;
use crate::{Access, Code, Context, Error, Operation};

/// Analyze the architecture of `at`
///
/// risk: where a fault spreads. without: what breaks if it goes. flow: what it runs, and races.
/// twins: copies. `diff` is a git range.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub name: Name,
    #[serde(default)]
    pub at: Vec<String>,
    pub diff: Option<String>,
    #[serde(default)]
    pub source: Vec<String>,
    #[serde(default)]
    pub sink: Vec<String>,
    #[serde(default)]
    pub sanitizer: Vec<String>,
    pub depth: Option<usize>,
    pub into: Option<usize>,
    pub trend: Option<usize>,
    #[serde(default)]
    pub concurrent: bool,
    pub budget: Option<usize>,
}

impl Question {
    pub fn about(name: Name, at: Vec<String>) -> Self {
        let (diff, source, sink, sanitizer, depth, into, trend, concurrent, budget) =
            Default::default();
        Self { name, at, diff, source, sink, sanitizer, depth, into, trend, concurrent, budget }
    }
}

impl Operation for Question {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        let Self {
            name,
            at: scopes,
            diff,
            source,
            sink,
            sanitizer,
            depth,
            into,
            trend,
            concurrent,
            budget,
        } = self;
        let misfit = |message: &str| {
            Error::new(Code::Usage, message, "Change the arguments, and call it again.")
        };
        let unfit = [
            (
                diff.is_some() && !matches!(name, Name::Risk | Name::Twins),
                "only risk and twins take `diff`",
            ),
            (
                source.len() + sink.len() + sanitizer.len() > 0 && name != Name::Taint,
                "only taint takes sources, sinks and sanitizers",
            ),
            (depth.is_some() && name != Name::Layers, "only layers takes `depth`"),
            (into.is_some() && name != Name::Split, "only split takes `into`"),
            (trend.is_some() && name != Name::Conformance, "only conformance takes `trend`"),
            (concurrent && name != Name::Flow, "only flow takes `concurrent`"),
        ];
        if let Some((_, why)) = unfit.iter().find(|it| it.0) {
            return Err(misfit(why));
        }
        let extent = Extent { budget, ..Extent::default() };
        match name {
            Name::Layers => Layers { scopes, depth, propose: false, extent }.run(context),
            Name::Conformance => Conformance { scopes, trend, extent }.run(context),
            Name::Hotspots => Hotspots { scopes, days: None, extent }.run(context),
            Name::Risk => Risk { scopes, diff, extent }.run(context),
            Name::Twins => Twins { scopes, diff, extent, ..Twins::default() }.run(context),
            Name::Unused => Unused { scopes, exports: false, extent }.run(context),
            Name::Taint => Taint { scopes, source, sink, sanitizer, extent }.run(context),
            Name::Flow => Flow { scopes, concurrent, extent }.run(context),
            Name::Without => Without { scopes, extent }.run(context),
            Name::Split => {
                let [scope] =
                    scopes.try_into().map_err(|_| misfit("split needs one scope in `at`"))?;
                Split { scope, into, extent }.run(context)
            }
            Name::Runtime => Runtime { at: scopes, extent, ..Runtime::default() }.run(context),
        }
    }
}
