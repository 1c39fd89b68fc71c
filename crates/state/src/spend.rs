//! Money that a position may spend in the board's place, and what it has spent.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, id_type};

use crate::money::day_of;
use crate::tables::{Table, Tag};
use crate::{Author, Currency, Earmark, Label, Micros, Position, Refusal, State, Window};

const SPENDS: Table<Digest, Spend> = Table::new(Tag::Spends);
/// By position and currency, and then by day, what counts against a window.
const OUTLAYS: Table<(Digest, usize), Micros> = Table::new(Tag::Outlays);

id_type! {
    /// The entity of every event about one payment.
    SpendId
}

/// A money grant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Funds {
    pub ceilings: BTreeMap<Currency, Ceiling>,
    pub window: Window,
    /// Nobody else may be paid.
    pub counterparties: BTreeSet<Label>,
    /// The last day that it holds, in UTC.
    pub expires: Option<Date>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ceiling {
    /// For one payment.
    pub each: Micros,
    /// For all in a window, with those of the positions below.
    pub window: Micros,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spend {
    pub id: SpendId,
    pub earmark: Earmark,
    pub author: Author,
    /// It counts in the window of this time.
    pub time: Timestamp,
    /// The positions whose windows it counts in: its own, and those above it then.
    pub line: Vec<Position>,
    /// What was really paid.
    pub settled: Option<Micros>,
    pub compensated: Micros,
}

impl Spend {
    /// What it takes from a window.
    pub fn outlay(&self) -> Micros {
        self.settled.unwrap_or(self.earmark.amount) - self.compensated
    }
}

fn account(position: &Position, currency: &Currency) -> Digest {
    Digest::of(format!("{position}\n{currency}"))
}

impl State {
    pub fn spend(&self, id: SpendId) -> Result<Spend, Refusal> {
        self.tables.get(SPENDS, id.0).ok_or(Refusal::UnknownSpend(id))
    }

    /// Oldest first.
    pub fn spends(&self) -> Vec<Spend> {
        let mut all = self.tables.values(SPENDS, ());
        all.sort_by_key(|spend| spend.time);
        all
    }

    pub fn spend_ids(&self, digits: &str) -> Vec<Digest> {
        self.tables.digests(SPENDS, digits)
    }

    /// What a position and those below it have reserved or paid in the window of this time.
    pub fn outlay(
        &self,
        position: &Position,
        currency: &Currency,
        window: Window,
        time: Timestamp,
    ) -> Micros {
        let account = account(position, currency);
        window.days(time).filter_map(|day| self.tables.get(OUTLAYS, (account, day))).sum()
    }

    /// A payment must fit the funds of its position, and of each above it, as they are now.
    pub(crate) fn check_funds(
        &self,
        earmark: &Earmark,
        time: Timestamp,
    ) -> Result<Vec<Position>, Refusal> {
        let Earmark { position, amount, currency, counterparty, .. } = earmark;
        let chart = self.org().chart();
        chart.post(position)?;
        let checked = chart.line(position).map(|(name, post)| {
            let beyond = |why: String| Err(Refusal::BeyondFunds { position: name.clone(), why });
            let Some(funds) = &post.funds else { return beyond("has no money grant".into()) };
            let Some(ceiling) = funds.ceilings.get(currency) else {
                return beyond(format!("may not spend {currency}"));
            };
            let left = ceiling.window - self.outlay(name, currency, funds.window, time);
            match funds.expires.filter(|last| *last < TimeZone::UTC.to_datetime(time).date()) {
                Some(last) => beyond(format!("had its money grant only until {last}")),
                None if !funds.counterparties.contains(counterparty) => {
                    beyond(format!("may not pay `{counterparty}`"))
                }
                None if *amount > ceiling.each => {
                    beyond(format!("may pay at most {} {currency} at once", ceiling.each))
                }
                None if *amount > left => {
                    beyond(format!("has {left} {currency} left this {}", funds.window))
                }
                None => Ok(name.clone()),
            }
        });
        checked.collect()
    }

    pub(crate) fn put_spend(&mut self, spend: &Spend) {
        let before = self.spend(spend.id).map(|old| old.outlay()).unwrap_or_default();
        for position in &spend.line {
            let key = (account(position, &spend.earmark.currency), day_of(spend.time));
            let sum = self.tables.get(OUTLAYS, key).unwrap_or_default() - before + spend.outlay();
            self.tables.put(OUTLAYS, key, &sum);
        }
        self.tables.put(SPENDS, spend.id.0, spend);
    }
}
