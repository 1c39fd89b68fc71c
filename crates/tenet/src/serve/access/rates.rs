//! How often each caller may ask.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tenet_ops::{Code, Error};
use tenet_record::Digest;

use crate::serve::site::held;

/// For an address that has shown nothing which is known to hold.
const STRANGERS_RATE: u32 = 20;
/// A caller can use the requests of so long at once.
const BURST: Duration = Duration::from_secs(5);
const MAX_CALLERS: usize = 10_000;

pub(in crate::serve) struct Rates {
    rate: u32,
    /// For each caller, when its requests so far will have been paid for.
    due: Mutex<HashMap<Caller, Instant>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Caller {
    Known(Digest),
    Stranger(IpAddr),
}

impl Rates {
    pub(in crate::serve) fn new(rate: u32) -> Self {
        Self { rate, due: Mutex::default() }
    }

    /// From now on a credential has a rate of its own, which no stranger can use up.
    pub(in crate::serve) fn trust(&self, key: Digest) {
        held(&self.due).entry(Caller::Known(key)).or_insert_with(Instant::now);
    }

    pub(super) fn charge(&self, key: Option<Digest>, peer: IpAddr) -> Result<(), Error> {
        let (now, mut all) = (Instant::now(), held(&self.due));
        if all.len() >= MAX_CALLERS {
            all.retain(|_, due| *due > now);
        }
        let known = key.map(Caller::Known).filter(|it| all.contains_key(it));
        let (caller, rate) =
            known.map_or((Caller::Stranger(peer), STRANGERS_RATE), |it| (it, self.rate));
        let due = all.get(&caller).map_or(now, |due| now.max(*due)) + Duration::from_secs(1) / rate;
        if due > now + BURST || (all.len() >= MAX_CALLERS && !all.contains_key(&caller)) {
            let message = format!("that is more than {rate} requests a second");
            return Err(Error::new(
                Code::RateLimited,
                message,
                "Nothing was done. Try again in a second.",
            ));
        }
        all.insert(caller, due);
        Ok(())
    }
}
