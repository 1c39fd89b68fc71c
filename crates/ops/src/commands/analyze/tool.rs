//! The analyses as one tool.

use schemars::JsonSchema;
use serde::Deserialize;

use super::*;
use crate::{Access, Code, Context, Error, Operation};

/// Analyze the architecture of `at`
///
/// risk: where a fault there spreads. without: what breaks if it goes. flow: what runs from it, and
/// races. split: how to divide it. twins: copies.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub name: Name,
    #[serde(default)]
    pub at: Vec<String>,
    /// risk, twins: a git range
    pub diff: Option<String>,
    /// taint
    #[serde(default)]
    pub source: Vec<String>,
    #[serde(default)]
    pub sink: Vec<String>,
    #[serde(default)]
    pub sanitizer: Vec<String>,
    /// layers: depth. split: groups. conformance: past commits. flow: 2 if concurrent
    pub count: Option<usize>,
    pub budget: Option<usize>,
}

impl Question {
    pub fn about(name: Name, at: Vec<String>) -> Self {
        let (diff, source, sink, sanitizer, count, budget) = Default::default();
        Self { name, at, diff, source, sink, sanitizer, count, budget }
    }
}

impl Operation for Question {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        let Self { name, at: scopes, diff, source, sink, sanitizer, count, budget } = self;
        let misfit =
            |message: &str| Error::new(Code::Usage, message, "Follow the tool's description.");
        let unfit = [
            (
                diff.is_some() && !matches!(name, Name::Risk | Name::Twins),
                "only risk and twins take `diff`",
            ),
            (
                source.len() + sink.len() + sanitizer.len() > 0 && name != Name::Taint,
                "only taint takes sources, sinks and sanitizers",
            ),
            (
                count.is_some()
                    && !matches!(name, Name::Layers | Name::Split | Name::Conformance | Name::Flow),
                "this analysis takes no `count`",
            ),
        ];
        if let Some((_, why)) = unfit.iter().find(|it| it.0) {
            return Err(misfit(why));
        }
        let extent = Extent { budget, ..Extent::default() };
        match name {
            Name::Layers => Layers { scopes, depth: count, propose: false, extent }.run(context),
            Name::Conformance => Conformance { scopes, trend: count, extent }.run(context),
            Name::Hotspots => Hotspots { scopes, days: None, extent }.run(context),
            Name::Risk => Risk { scopes, diff, extent }.run(context),
            Name::Twins => Twins { scopes, diff, extent, ..Twins::default() }.run(context),
            Name::Unused => Unused { scopes, exports: false, extent }.run(context),
            Name::Taint => Taint { scopes, source, sink, sanitizer, extent }.run(context),
            Name::Flow => Flow { scopes, concurrent: count > Some(1), extent }.run(context),
            Name::Without => Without { scopes, extent }.run(context),
            Name::Split => {
                let [scope] =
                    scopes.try_into().map_err(|_| misfit("split needs one scope in `at`"))?;
                Split { scope, into: count, extent }.run(context)
            }
            Name::Runtime => Runtime { at: scopes, extent, ..Runtime::default() }.run(context),
        }
    }
}
