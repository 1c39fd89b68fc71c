//! The organization's chart, as data and as a drawing.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Email;
use tenet_state::{Label, Limits, Org, Position, Rank};

use crate::output::{counted, listed};
use crate::{Page, Style};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PositionView {
    pub name: Position,
    pub rank: Rank,
    /// Null for the board.
    pub parent: Option<Position>,
    /// Null for the team that keeps the record.
    pub owner: Option<Label>,
    pub scopes: Vec<String>,
    pub holders: Vec<Email>,
    /// Its own, after any halving.
    pub grant: Option<Limits>,
    /// What is left of that within the grants above it.
    pub effective_grant: Option<Limits>,
    pub halvings: u32,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ContractView {
    pub name: Label,
    pub scopes: Vec<String>,
    pub provider: Position,
    pub consumers: BTreeSet<Position>,
}

impl PositionView {
    /// The board first.
    pub(crate) fn all(org: &Org) -> Vec<Self> {
        let (chart, board) = (org.chart(), Position::board());
        let view = |name: &Position| {
            let post = chart.posts.get(name);
            let grant = post.and_then(|post| post.grant.as_ref());
            Self {
                name: name.clone(),
                rank: post.map_or(Rank::Board, |post| post.placing.rank),
                parent: post.map(|post| post.placing.parent.clone()),
                owner: post.and_then(|post| post.placing.owner.clone()),
                scopes: post
                    .iter()
                    .flat_map(|post| &post.scopes)
                    .map(ToString::to_string)
                    .collect(),
                holders: org.holders(name),
                grant: grant.map(|grant| grant.limits.clone()),
                effective_grant: chart.limits(name),
                halvings: grant.map_or(0, |grant| grant.halvings),
            }
        };
        [&board].into_iter().chain(chart.posts.keys()).map(view).collect()
    }

    fn line(&self) -> String {
        let holders =
            if self.holders.is_empty() { "vacant".to_owned() } else { listed(&self.holders) };
        let rank = (self.rank != Rank::Board).then(|| self.rank.to_string());
        let owner = self.owner.as_ref().map(|owner| format!("of {owner}"));
        let scopes = (!self.scopes.is_empty()).then(|| format!("for {}", listed(&self.scopes)));
        let what = Vec::from_iter([rank, owner, scopes].into_iter().flatten()).join(" ");
        let grant = match (&self.grant, &self.effective_grant) {
            (None, _) => String::new(),
            (Some(_), _) if self.scopes.is_empty() => {
                "; its grant is idle, since it has no scope".to_owned()
            }
            (Some(_), None) => "; its grant is idle, since its parent has none".to_owned(),
            (_, Some(limits)) if self.halvings == 0 => {
                format!("; decides {}", limits_in_words(limits))
            }
            (_, Some(limits)) => {
                format!(
                    "; decides {}, halved {}",
                    limits_in_words(limits),
                    counted(self.halvings as usize, "time")
                )
            }
        };
        format!("{} ({holders})  {what}{grant}", self.name).trim_end().to_owned()
    }
}

impl ContractView {
    pub(crate) fn all(org: &Org) -> Vec<Self> {
        let contracts = org.chart().contracts.iter().map(|(name, contract)| Self {
            name: name.clone(),
            scopes: contract.scopes.iter().map(ToString::to_string).collect(),
            provider: contract.provider.clone(),
            consumers: contract.consumers.clone(),
        });
        contracts.collect()
    }

    pub(crate) fn line(&self) -> String {
        let consumers =
            if self.consumers.is_empty() { "nobody".into() } else { listed(&self.consumers) };
        format!("{} ({}): from {} to {consumers}", self.name, listed(&self.scopes), self.provider)
    }
}

pub(crate) fn limits_in_words(Limits { classes, files, lines, expires }: &Limits) -> String {
    let until = expires.map(|last| format!(", until {last}")).unwrap_or_default();
    let (files, lines) = (counted(*files as usize, "file"), counted(*lines as usize, "line"));
    format!("{} up to {files} and {lines}{until}", listed(classes))
}

/// A line for each position under its parent, and for each contract, pack and policy.
pub(crate) fn drawing(org: &Org) -> String {
    fn draw(
        all: &[PositionView],
        parent: Option<&Position>,
        depth: usize,
        lines: &mut Vec<String>,
    ) {
        for position in all.iter().filter(|it| it.parent.as_ref() == parent) {
            lines.push(format!("{}{}", "  ".repeat(depth), position.line()));
            draw(all, Some(&position.name), depth + 1, lines);
        }
    }

    let (chart, mut lines) = (org.chart(), Vec::new());
    draw(&PositionView::all(org), None, 0, &mut lines);
    lines.extend(ContractView::all(org).iter().map(|it| format!("Contract {}", it.line())));
    lines.extend(chart.packs.iter().map(|(name, it)| {
        let has_lapsed = it.allows_own_changes && !chart.allows_own_changes;
        format!("Pack {name}, version {}{}", it.version, if has_lapsed { ", lapsed" } else { "" })
    }));
    lines.extend(chart.pack_sources.iter().map(|url| format!("Packs may come from {url}")));
    let alone = "The one seated person may approve their own changes";
    lines.extend(chart.allows_own_changes.then(|| alone.to_owned()));
    lines.join("\n") + "\n"
}

/// Empty if both are drawn alike.
pub(crate) fn diff(before: &Org, after: &Org) -> String {
    let (before, after) = (drawing(before), drawing(after));
    similar::TextDiff::from_lines(&before, &after).unified_diff().context_radius(8).to_string()
}

pub(crate) fn render_diff(page: &mut Page, diff: &str) {
    page.gap();
    page.styled(Style::Heading, "The chart before (-) and after (+):");
    diff.lines()
        .filter(|line| !line.starts_with("@@"))
        .for_each(|line| page.line(format!("  {line}")));
    page.gap();
}
