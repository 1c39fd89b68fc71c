//! Amounts, and the windows that they are summed over.

use std::fmt;
use std::ops::{Add, RangeInclusive, Sub};
use std::str::FromStr;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::entry::display_as_word;

const UNIT: u64 = 1_000_000;
const DAY_SECONDS: i64 = 86_400;

/// Millionths of a currency's unit. Sums saturate.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "u64")]
pub struct Micros(u64);

#[derive(Debug, thiserror::Error)]
#[error("an amount is a number such as 12.50, with at most six decimals, up to 9,000,000,000")]
pub struct InvalidAmount;

impl Micros {
    pub const ZERO: Self = Self(0);
    /// JSON's numbers are exact this far.
    const MAX: u64 = 9_000_000_000 * UNIT;

    pub fn new(micros: u64) -> Self {
        Self(micros.min(Self::MAX))
    }

    pub fn get(self) -> u64 {
        self.0
    }
}

impl TryFrom<u64> for Micros {
    type Error = InvalidAmount;

    fn try_from(micros: u64) -> Result<Self, InvalidAmount> {
        if micros <= Self::MAX { Ok(Self(micros)) } else { Err(InvalidAmount) }
    }
}

impl FromStr for Micros {
    type Err = InvalidAmount;

    fn from_str(typed: &str) -> Result<Self, InvalidAmount> {
        let (whole, part) = typed.trim().split_once('.').unwrap_or((typed.trim(), ""));
        let digits = format!("{whole}{part:0<6}");
        if whole.len() + part.len() == 0
            || part.len() > 6
            || !digits.bytes().all(|it| it.is_ascii_digit())
        {
            return Err(InvalidAmount);
        }
        digits.parse::<u64>().map_err(|_| InvalidAmount)?.try_into()
    }
}

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = format!("{:06}", self.0 % UNIT);
        write!(f, "{}.{:0<2}", self.0 / UNIT, part.trim_end_matches('0'))
    }
}

impl Add for Micros {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.0 + other.0)
    }
}

impl Sub for Micros {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl std::iter::Sum for Micros {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::ZERO, Add::add)
    }
}

/// Three capital letters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Currency(String);

impl TryFrom<String> for Currency {
    type Error = &'static str;

    fn try_from(code: String) -> Result<Self, Self::Error> {
        let is_code = code.len() == 3 && code.bytes().all(|it| it.is_ascii_uppercase());
        if is_code { Ok(Self(code)) } else { Err("a currency is three letters, such as EUR") }
    }
}

impl FromStr for Currency {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        typed.trim().to_ascii_uppercase().try_into()
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// In UTC. A week starts on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Window {
    Day,
    Week,
}

display_as_word!(Window);

/// Days since Monday, 29 December 1969.
pub(crate) fn day_of(time: Timestamp) -> usize {
    (time.as_second().max(0) / DAY_SECONDS) as usize + 3
}

impl Window {
    pub(crate) fn days(self, time: Timestamp) -> RangeInclusive<usize> {
        match (self, day_of(time)) {
            (Self::Day, day) => day..=day,
            (Self::Week, day) => day / 7 * 7..=day / 7 * 7 + 6,
        }
    }

    /// When the next one starts.
    pub fn end(self, time: Timestamp) -> Timestamp {
        Timestamp::from_second((*self.days(time).end() as i64 - 2) * DAY_SECONDS)
            .unwrap_or(Timestamp::MAX)
    }
}
