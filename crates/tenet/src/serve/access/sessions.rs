//! Browsers that have been let in. They are in memory, so a restart ends them.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tenet_ops::{Credential, Error};
use tenet_record::Digest;

use crate::serve::site::held;

pub(super) const COOKIE: &str = "tenet";
pub(super) const LIFE: Duration = Duration::from_secs(12 * 60 * 60);
const MAX_KEPT: usize = 10_000;

pub(in crate::serve) type Sessions = Expiring<Session>;

#[derive(Clone)]
pub(in crate::serve) struct Session {
    pub(in crate::serve) credential: Credential,
    /// What its pages send with a write.
    pub(in crate::serve) proof: String,
    /// The one that the provider has verified. It is only a suggestion of whom to link.
    pub(in crate::serve) email: Option<String>,
}

/// Values under the digests of secrets, for a time. When it is full, the oldest goes.
pub(in crate::serve) struct Expiring<T>(Mutex<HashMap<Digest, (Instant, T)>>);

impl<T> Default for Expiring<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Expiring<T> {
    /// It gives the secret.
    pub(super) fn put(&self, value: T, life: Duration) -> Result<String, Error> {
        let secret = Digest::random()?.to_string();
        self.put_under(Digest::of(&secret), value, life);
        Ok(secret)
    }

    pub(super) fn put_under(&self, key: Digest, value: T, life: Duration) {
        let (now, mut all) = (Instant::now(), held(&self.0));
        all.retain(|_, (until, _)| *until > now);
        let oldest = all.iter().min_by_key(|(_, (until, _))| *until).map(|(key, _)| *key);
        oldest.filter(|_| all.len() >= MAX_KEPT).map(|key| all.remove(&key));
        all.insert(key, (now + life, value));
    }

    pub(in crate::serve) fn get(&self, key: Digest) -> Option<T> {
        held(&self.0)
            .get(&key)
            .filter(|(until, _)| *until > Instant::now())
            .map(|(_, it)| it.clone())
    }

    pub(super) fn take(&self, key: Digest) -> Option<T> {
        held(&self.0).remove(&key).filter(|(until, _)| *until > Instant::now()).map(|(_, it)| it)
    }
}
