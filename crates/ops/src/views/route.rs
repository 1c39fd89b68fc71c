use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Email;
use tenet_state::{ChangeClass, Footprint, Position, Reason, Route, State};

use super::in_words;
use crate::output::{counted, listed};
use crate::writing::now;
use crate::{Page, Render, Style};

const MAX_SHOWN: usize = 10;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RouteView {
    pub paths: Vec<String>,
    pub lines: u32,
    pub classes: BTreeSet<ChangeClass>,
    pub signers: Vec<SignerView>,
    /// The positions whose grants let them sign for the board.
    pub deputies: Vec<Position>,
    pub gates: Vec<String>,
    /// The paths that no held position reviews.
    pub unreviewed: Vec<String>,
    /// The positions that would sign if someone held them.
    pub vacant: BTreeSet<Position>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SignerView {
    pub position: Position,
    /// Who can sign for it today.
    pub holders: Vec<Email>,
    pub because: Vec<String>,
}

impl RouteView {
    pub(crate) fn new(
        state: &State,
        (route, footprint): (&Route, &Footprint),
        gates: Vec<String>,
        holders: impl Fn(&Position) -> Vec<Email>,
    ) -> Self {
        let signers = route.signers.iter().map(|(position, reasons)| {
            let (holders, org) = (holders(position), state.org());
            let own =
                org.chart().successor(position).map(|it| org.holders(&it)).unwrap_or_default();
            let stand_in = holders.iter().any(|it| !own.contains(it));
            let stand_in =
                stand_in.then(|| "the board signs for it, since no holder can".to_owned());
            let because = reasons.iter().map(|reason| because(reason, route)).chain(stand_in);
            SignerView { position: position.clone(), holders, because: because.collect() }
        });
        Self {
            paths: footprint.paths.clone(),
            lines: footprint.lines,
            classes: footprint.classes.clone(),
            signers: signers.collect(),
            deputies: state.org().deputies(route, footprint, now()),
            gates,
            unreviewed: route.unreviewed.clone(),
            vacant: route.vacant.clone(),
        }
    }

    pub(crate) fn size(&self) -> String {
        let lines = (self.lines > 0).then(|| counted(self.lines as usize, "line"));
        let size = listed([counted(self.paths.len(), "file")].into_iter().chain(lines));
        format!("{size} ({})", listed(&self.classes))
    }

    pub(crate) fn render_signers(
        &self,
        page: &mut Page,
        remark: impl Fn(&Position) -> &'static str,
    ) {
        page.styled(Style::Heading, "Who must sign:");
        for SignerView { position, holders, because } in &self.signers {
            let holders =
                if holders.is_empty() { "nobody can sign".to_owned() } else { listed(holders) };
            page.line(format!(
                "  {position} ({holders}): {}{}",
                because.join("; "),
                remark(position)
            ));
        }
        if !self.deputies.is_empty() {
            page.line(format!("  In the board's place, by a grant: {}", listed(&self.deputies)));
        }
        if !self.vacant.is_empty() {
            page.line(format!("  Nobody holds: {}", listed(&self.vacant)));
        }
    }
}

fn because(reason: &Reason, route: &Route) -> String {
    match reason {
        Reason::Reviews(scope) => format!("reviews {}", in_words(&scope.to_string())),
        Reason::Provides(contract) => format!("provides contract `{contract}`"),
        Reason::Consumes(contract) => format!("depends on contract `{contract}`"),
        Reason::Class(class) => format!("decides every change of class `{class}`"),
        Reason::CrossesOwners => "the change crosses owners".to_owned(),
        Reason::Unreviewed => {
            format!("nobody else reviews {}", counted(route.unreviewed.len(), "file"))
        }
    }
}

impl Render for RouteView {
    fn render(&self, page: &mut Page) {
        if self.paths.is_empty() {
            return page.line("No file differs.");
        }
        page.line(format!("A change of {}.", self.size()));
        page.gap();
        self.render_signers(page, |_| "");
        page.section("Reviewed by no held position", &self.unreviewed, MAX_SHOWN, String::clone);
        page.gap();
        page.line(match self.gates.is_empty() {
            true => "No gate counts.".to_owned(),
            false => format!("Gates that count: {}", listed(&self.gates)),
        });
    }
}
