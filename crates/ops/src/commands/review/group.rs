//! Pending reviews that are decided by one name. Anyone can add to a group, so its digest says
//! which reviews a person saw in it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_state::{Label, Review, ReviewId, ReviewStatus, State};

use crate::output::counted;
use crate::{Code, Error, Page, Render};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Group {
    pub name: Label,
    /// `NAME@DIGEST` names these reviews and no others.
    pub digest: Digest,
    pub reviews: Vec<ReviewId>,
}

impl Group {
    pub(crate) fn all(reviews: &[Review]) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for review in reviews.iter().filter(|review| review.status == ReviewStatus::Pending) {
            review.group.iter().for_each(|name| groups.entry(name).or_default().push(review.id));
        }
        let group = |(name, reviews): (&Label, Vec<ReviewId>)| {
            let ids = BTreeSet::from_iter(reviews.iter().map(ReviewId::to_string));
            Self { name: name.clone(), digest: Digest::of(String::from_iter(ids)), reviews }
        };
        groups.into_iter().map(group).collect()
    }

    /// What decides exactly these reviews.
    pub(crate) fn handle(&self) -> String {
        format!("{}@{}", self.name, self.digest.short())
    }

    /// Absent for what can only be an id.
    pub(super) fn named_by(typed: &str) -> Option<Label> {
        typed.split('@').next()?.parse().ok()
    }

    pub(super) fn members(state: &State, name: &Label, typed: &str) -> Result<Vec<Review>, Error> {
        let mut reviews = state.pending_reviews();
        reviews.retain(|review| review.group.as_ref() == Some(name));
        let Some(group) = Self::all(&reviews).pop() else {
            let hint = "`tenet review list` shows the groups. An id has at least 4 hex digits.";
            return Err(Error::new(
                Code::UnknownId,
                format!("no review is pending in a group `{name}`"),
                hint,
            ));
        };
        let why = match typed.split_once('@').map(|(_, digits)| digits.trim().to_ascii_lowercase())
        {
            Some(digits) if digits.len() >= 8 && group.digest.starts_with(&digits) => {
                return Ok(reviews);
            }
            Some(_) => "has other reviews than that digest names",
            None if reviews.iter().all(|it| it.author == reviews[0].author) => return Ok(reviews),
            None => "has proposals from more than one author",
        };
        let hint = "Read `tenet review list`, and give the group as it is named there.";
        Err(Error::new(Code::Refused, format!("group `{name}` {why}"), hint))
    }
}

impl Render for Group {
    fn render(&self, page: &mut Page) {
        let (name, count) = (&self.name, counted(self.reviews.len(), "review"));
        page.line(format!("Group {name} has {count}: tenet review approve {}", self.handle()));
    }
}
