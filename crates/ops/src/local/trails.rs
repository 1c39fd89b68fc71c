//! Where someone has been in the code. Each caller has one trail that they are on, in the cache.
//! Those that are saved under a name are the clone's, for all its work trees.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenet_analysis::leads::Lens;
use tenet_record::Digest;
use tenet_state::Scope;

use super::{Kept, failed};
use crate::{Context, Entrance, Error};

pub(crate) const MAX_STOPS: usize = 200;
pub(crate) const MAX_TRAILS: usize = 100;
pub(crate) const MAX_LEADS: usize = 100;

/// A tree: going back and then on makes a branch, and loses nothing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Trail {
    /// In the order in which they were made.
    pub(crate) stops: Vec<Stop>,
    /// The place of the one that it stands at.
    pub(crate) here: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stop {
    /// A symbol or a file.
    pub(crate) scope: Scope,
    pub(crate) lens: Lens,
    pub(crate) note: Option<String>,
    /// The place of the one before it.
    pub(crate) from: Option<usize>,
    pub(crate) agent: Option<String>,
    pub(crate) time: Timestamp,
    /// Of its source then.
    pub(crate) text: Digest,
    /// The next steps that it offered, in their order.
    pub(crate) leads: Vec<Scope>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Saved {
    pub(crate) trails: BTreeMap<String, Trail>,
}

impl Kept for Saved {
    const NAME: &'static str = "trails.json";
}

impl Trail {
    /// Empty if there is none, or it is damaged.
    pub(crate) fn current(context: &Context) -> Self {
        let read =
            std::fs::read(path(context)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        read.filter(Self::is_sound).unwrap_or_default()
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.here < self.stops.len()
            && self.stops.iter().enumerate().all(|(place, it)| it.from < Some(place))
    }

    pub(crate) fn make_current(&self, context: &Context) -> Result<(), Error> {
        let (path, bytes) = (path(context), serde_json::to_vec(self).map_err(Error::internal)?);
        tenet_graph::write_whole(&path, &bytes).map_err(|error| failed("write", &path, error))
    }

    /// The places of the stops from where it stands back to its start.
    pub(crate) fn way_back(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.stops.get(self.here).map(|_| self.here), |&it| {
            self.stops[it].from
        })
    }
}

fn path(context: &Context) -> PathBuf {
    let guest = match &context.settings.entrance {
        Entrance::Guest(email, _) => email.to_string(),
        Entrance::Token(token) => token.email.to_string(),
        Entrance::Own | Entrance::Launch => String::new(),
    };
    let owner = format!(
        "{}\n{guest}\n{}",
        context.checkout().root().display(),
        context.agent_name().unwrap_or_default()
    );
    context.cache_folder().join("trails-1").join(Digest::of(owner).to_string())
}
