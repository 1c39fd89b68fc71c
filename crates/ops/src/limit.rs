use std::ops::RangeInclusive;

use crate::{Code, Error};

/// A number that a request may give.
pub(crate) struct Limit {
    pub(crate) noun: &'static str,
    pub(crate) default: usize,
    pub(crate) range: RangeInclusive<usize>,
}

impl Limit {
    pub(crate) fn check(&self, given: Option<usize>) -> Result<usize, Error> {
        let number = given.unwrap_or(self.default);
        if self.range.contains(&number) {
            return Ok(number);
        }
        let hint = format!("Give from {} to {}.", self.range.start(), self.range.end());
        Err(Error::new(Code::Usage, format!("a {} of {number} is out of range", self.noun), hint))
    }
}
