use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{Family, Label, Review, ReviewStatus};

use super::EntryView;
use crate::output::counted;
use crate::{Context, Error, Page, Render, Style};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FamilyView {
    pub name: Label,
    /// Null unless it is a library.
    pub version: Option<Label>,
    /// The entries that its review decides.
    pub entries: Vec<EntryView>,
    /// How many of its members were there already, and stay as they are.
    pub unchanged: usize,
    /// The entries of earlier versions that approval would retire.
    pub retires: Vec<EntryView>,
}

impl FamilyView {
    pub(super) fn new(
        context: &Context,
        view: &View,
        review: &Review,
        family: &Family,
    ) -> Result<Self, Error> {
        let mut entries = view.state().proposed_in(family, review.id);
        let count = entries.len();
        if review.status == ReviewStatus::Pending {
            entries.extend(view.state().dropped_by(family));
        }
        let mut entries = EntryView::all(context, view, &entries)?;
        Ok(Self {
            name: family.name.clone(),
            version: family.version.clone(),
            retires: entries.split_off(count),
            entries,
            unchanged: family.members.len() - count,
        })
    }

    pub(super) fn summary(&self) -> String {
        let what = match &self.version {
            Some(version) => format!("version {version} of library {}", self.name),
            None => format!("family {}", self.name),
        };
        let counts = [(self.unchanged, "there already"), (self.retires.len(), "to retire")];
        let counts =
            counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!(", {count} {what}"));
        format!(
            "ratify {what}: {}{}",
            counted(self.entries.len(), "entry"),
            counts.collect::<String>()
        )
    }
}

impl Render for FamilyView {
    fn render(&self, page: &mut Page) {
        self.entries.iter().for_each(|entry| entry.render(page));
        if !self.retires.is_empty() {
            page.styled(Style::Heading, "It retires:");
        }
        self.retires.iter().for_each(|entry| entry.render(page));
    }
}
