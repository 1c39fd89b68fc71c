use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Detail;
use crate::output::counted;
use crate::{Page, Render, Size, Spot, Style};

/// Of a longer witness, the text has both ends.
const MAX_WITNESS_LINES: usize = 8;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "AnalysisName")]
pub enum Name {
    Layers,
    Conformance,
    Hotspots,
    Risk,
    Twins,
    Unused,
    Taint,
    Flow,
    Without,
    Split,
    Runtime,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Analysis {
    pub analysis: Name,
    pub summary: String,
    /// Those of one kind stand together, the weightiest first.
    pub findings: Vec<Finding>,
    /// How many more the budget had no room for.
    pub left_out: usize,
    /// What it could not see.
    pub gaps: Vec<String>,
    /// By heading, how many were found.
    #[serde(skip)]
    totals: BTreeMap<&'static str, usize>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "AnalysisFinding")]
pub struct Finding {
    #[serde(flatten)]
    pub detail: Detail,
    /// Absent for one that is about no one place, such as a layer.
    #[serde(flatten)]
    pub spot: Option<Spot>,
    pub message: String,
    pub witness: Vec<Witness>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Witness {
    #[serde(flatten)]
    pub spot: Spot,
    /// What happens there.
    pub note: String,
}

impl Analysis {
    /// Every kind of finding gets the same number of places, so that none crowds the others out.
    pub(super) fn within(
        room: Option<Size>,
        analysis: Name,
        summary: String,
        all: Vec<Finding>,
        gaps: Vec<String>,
    ) -> Self {
        let mut totals = BTreeMap::new();
        let ranks =
            Vec::from_iter(all.iter().map(|it| {
                *totals.entry(it.detail.heading()).and_modify(|it| *it += 1).or_insert(1)
            }));
        let mut order = Vec::from_iter(0..all.len());
        // The layers are one picture, which is of little use in part.
        order.sort_by_key(|&it| {
            if matches!(all[it].detail, Detail::Layer { .. }) {
                (ranks[it] + 14) / 8
            } else {
                ranks[it]
            }
        });
        let mut answer =
            Self { analysis, summary, findings: Vec::new(), left_out: 0, gaps, totals };
        let Some(room) = room else { return Self { findings: all, ..answer } };
        let take = |answer: &mut Self, count: usize| {
            let mut taken = order[..count].to_vec();
            taken.sort_unstable();
            (answer.findings, answer.left_out) =
                (taken.into_iter().map(|it| all[it].clone()).collect(), all.len() - count);
            answer.page().size().fits(room)
        };
        let counts = Vec::from_iter(1..=all.len().min(room.lines));
        let count = counts.partition_point(|&count| take(&mut answer, count));
        take(&mut answer, count);
        while !answer.page().size().fits(room) && answer.gaps.pop().is_some() {}
        answer
    }

    /// Each heading, how many were found under it, and those of them that the answer has.
    pub fn sections(&self) -> impl Iterator<Item = (&'static str, usize, &[Finding])> {
        let sections = self.findings.chunk_by(|a, b| a.detail.heading() == b.detail.heading());
        sections.map(|it| (it[0].detail.heading(), self.totals[it[0].detail.heading()], it))
    }
}

impl Render for Analysis {
    fn render(&self, page: &mut Page) {
        page.line(&self.summary);
        for (heading, total, findings) in self.sections() {
            page.gap();
            let shown = if findings.len() < total {
                format!("{} of ", findings.len())
            } else {
                String::new()
            };
            page.styled(Style::Heading, format!("{heading} ({shown}{total}):"));
            findings.iter().for_each(|finding| finding.render(page));
        }
        let more = (self.left_out > 0).then(|| {
            format!(
                "{} left out. Narrow the scope, or raise the budget.",
                counted(self.left_out, "finding")
            )
        });
        page.gaps(&Vec::from_iter(more.into_iter().chain(self.gaps.iter().cloned())));
    }
}

impl Render for Finding {
    fn render(&self, page: &mut Page) {
        let start = self.spot.as_ref().map(|it| format!("{}: ", place(it)));
        page.styled(Style::Label, format!("  {}{}", start.unwrap_or_default(), self.message));
        let skipped = self.witness.len().saturating_sub(MAX_WITNESS_LINES);
        let hidden = MAX_WITNESS_LINES / 2..MAX_WITNESS_LINES / 2 + skipped;
        for (number, Witness { spot, note }) in self.witness.iter().enumerate() {
            if !hidden.contains(&number) {
                page.line(format!("    {}  {note}", place(spot)).trim_end());
            } else if number == hidden.start {
                page.styled(Style::Aside, format!("    ({skipped} more)"));
            }
        }
    }
}

fn place(Spot { path, symbol, line }: &Spot) -> String {
    format!("{path}:{line}{}", symbol.as_ref().map(|it| format!(" {it}")).unwrap_or_default())
}
