//! What a position may decide in the board's place.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Chart;
use crate::route::covers_path;
use crate::{ChangeClass, Footprint, Position};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    pub classes: BTreeSet<ChangeClass>,
    pub files: u32,
    /// Added and removed.
    pub lines: u32,
    /// The last day that it holds, in UTC.
    #[schemars(with = "Option<String>")]
    pub expires: Option<Date>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// After any halving.
    pub limits: Limits,
    /// Tells it from an earlier grant to the same position.
    pub epoch: u32,
    pub decisions: u32,
    pub halvings: u32,
    /// The numbers of the failed decisions that have not halved it yet.
    pub(crate) failed: BTreeSet<u32>,
}

/// One approval that rested on a grant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrantUse {
    pub position: Position,
    pub(crate) epoch: u32,
    pub(crate) number: u32,
}

impl Chart {
    /// A position's grant within those of all above it, as they are now.
    pub fn limits(&self, position: &Position) -> Option<Limits> {
        let line = self.line(position).map(|(_, post)| Some(post.grant.as_ref()?.limits.clone()));
        line.collect::<Option<Vec<_>>>()?.into_iter().reduce(|own, above| Limits {
            classes: &own.classes & &above.classes,
            files: own.files.min(above.files),
            lines: own.lines.min(above.lines),
            expires: own.expires.into_iter().chain(above.expires).min(),
        })
    }

    /// Whether a position's grant covers a change at this time, if `paths` are left to it.
    pub(crate) fn may_decide(
        &self,
        position: &Position,
        (footprint, paths): (&Footprint, &[String]),
        time: Timestamp,
    ) -> bool {
        let Some(limits) = self.limits(position) else { return false };
        let is_inside = |(_, post): (_, &super::Post)| {
            let covers = covers_path(&post.scopes);
            paths.iter().all(|path| covers(path))
        };
        limits.expires.is_none_or(|last| TimeZone::UTC.to_datetime(time).date() <= last)
            && footprint.classes.is_subset(&limits.classes)
            && footprint.paths.len() <= limits.files as usize
            && footprint.lines <= limits.lines
            && self.line(position).all(is_inside)
    }

    pub(crate) fn is_current(&self, used: &GrantUse) -> bool {
        let grant = self.posts.get(&used.position).and_then(|post| post.grant.as_ref());
        grant.is_some_and(|grant| grant.epoch == used.epoch)
    }

    pub(crate) fn use_grant(&mut self, position: &Position) -> Option<GrantUse> {
        let grant = self.posts.get_mut(position)?.grant.as_mut()?;
        grant.decisions += 1;
        Some(GrantUse { position: position.clone(), epoch: grant.epoch, number: grant.decisions })
    }

    /// In a row means by the order of the decisions, whenever each turned out badly.
    pub(crate) fn count_failure(&mut self, used: &GrantUse) {
        let grant = self.posts.get_mut(&used.position).and_then(|post| post.grant.as_mut());
        let Some(grant) = grant.filter(|grant| grant.epoch == used.epoch) else { return };
        if grant.failed.remove(&(used.number - 1)) || grant.failed.remove(&(used.number + 1)) {
            grant.limits.files /= 2;
            grant.limits.lines /= 2;
            grant.halvings += 1;
        } else {
            grant.failed.insert(used.number);
        }
    }
}
