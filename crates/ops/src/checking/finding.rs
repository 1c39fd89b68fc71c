use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_graph::EdgeKind;
use tenet_state::EntryId;

use super::Outcome;
use crate::output::counted;
use crate::text::headline;
use crate::{Page, Render, Spot, Style};

const MAX_CODE_CHARS: usize = 200;
const SHOWN_IN_A_REVIEW: usize = 10;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    /// Null outside every symbol.
    pub symbol: Option<String>,
    pub kind: FindingKind,
    /// Null for a finding in docs.
    pub entry: Option<EntryId>,
    /// The pattern, the scope or the name that is at fault.
    pub what: String,
    /// The entry's text, or what is wrong in the doc.
    pub message: String,
    /// The start of what was found, on one line.
    pub code: String,
    /// For a graph rule, the way from here to what is forbidden.
    pub witness: Vec<Step>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Forbid,
    ForbidImport,
    ForbidReach,
    DeadPath,
    DeadSymbol,
    DeadLink,
    Superseded,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Step {
    #[serde(flatten)]
    pub spot: Spot,
    pub kind: EdgeKind,
    pub to: Spot,
}

/// What the checks of a proposal find today.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Trial {
    pub count: usize,
    /// The first few.
    pub findings: Vec<Finding>,
    pub gaps: Vec<String>,
}

/// So that layout does not tell two pieces of code apart.
pub(crate) fn squeezed(code: &str) -> String {
    code.split_whitespace().collect()
}

pub(crate) fn excerpt(code: &str) -> String {
    let words: Vec<_> = code.split_whitespace().take(MAX_CODE_CHARS).collect();
    headline(&words.join(" "), MAX_CODE_CHARS)
}

impl FindingKind {
    pub(crate) fn is_in_docs(self) -> bool {
        self >= Self::DeadPath
    }
}

impl std::fmt::Display for FindingKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Finding {
    pub(crate) fn new(kind: FindingKind, Spot { path, symbol, line }: Spot, code: &str) -> Self {
        let (what, message, witness) = Default::default();
        let code = excerpt(code);
        Self { path, line, end_line: line, symbol, kind, entry: None, what, message, code, witness }
    }

    /// On one line.
    pub(crate) fn summary(&self) -> String {
        let entry = self.entry.map(|entry| format!(" (entry {})", entry.short()));
        headline(&self.message, MAX_CODE_CHARS) + &entry.unwrap_or_default()
    }

    fn render_evidence(&self, page: &mut Page) {
        page.code(&self.code, 1);
        self.witness.iter().for_each(|step| page.line(format!("    {step}")));
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {}", self.spot, crate::spot::verb(self.kind), self.to.scope())
    }
}

impl Render for Finding {
    fn render(&self, page: &mut Page) {
        page.styled(Style::Label, format!("{}:{}: {}", self.path, self.line, self.summary()));
        self.render_evidence(page);
    }
}

impl Trial {
    pub(super) fn of(Outcome { mut findings, gaps, .. }: Outcome) -> Self {
        let count = findings.len();
        findings.truncate(SHOWN_IN_A_REVIEW);
        Self { count, findings, gaps }
    }
}

impl Render for Trial {
    fn render(&self, page: &mut Page) {
        page.line(match self.count {
            0 => "  Today its checks find nothing.".to_owned(),
            count => format!("  Today its checks have {}:", counted(count, "finding")),
        });
        for finding in &self.findings {
            page.line(format!("  {}:{}", finding.path, finding.line));
            finding.render_evidence(page);
        }
        if let more @ 1.. = self.count - self.findings.len() {
            page.styled(Style::Aside, format!("  and {more} more"));
        }
        self.gaps.iter().for_each(|gap| page.styled(Style::Aside, format!("  {gap}")));
    }
}
