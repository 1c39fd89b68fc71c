//! When a schedule is due.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tenet_state::{Cadence, MAX_INTERVAL_SECONDS, Missed};

use super::Written;
use crate::text::headline;

const UNITS: [(char, u32); 5] = [('w', 604_800), ('d', 86_400), ('h', 3_600), ('m', 60), ('s', 1)];
/// Past this many, a cron's missed times are not counted further.
const MAX_COUNTED: usize = 100_000;

/// The latest time that has come, and those before it that nobody took.
pub(crate) struct Due {
    pub(crate) at: Timestamp,
    pub(crate) missed: Option<Missed>,
}

pub(crate) fn every(typed: &str) -> Result<Cadence, String> {
    seconds_of(typed).map(|seconds| Cadence::Every { seconds })
}

pub(crate) fn seconds_of(typed: &str) -> Result<u32, String> {
    let lower = typed.trim().to_lowercase();
    let seconds = UNITS.iter().find_map(|(unit, seconds)| {
        lower.strip_suffix(*unit)?.trim().parse::<u32>().ok()?.checked_mul(*seconds)
    });
    let seconds = seconds.filter(|it| (1..=MAX_INTERVAL_SECONDS).contains(it));
    seconds.ok_or_else(|| {
        format!(
            "`{}` is no interval such as 90s, 15m, 6h, 1d or 2w, of a year at most",
            headline(typed, 70)
        )
    })
}

/// The zone is UTC unless one is named.
pub(crate) fn cron(pattern: &str, zone: Option<&str>) -> Result<Cadence, String> {
    let pattern = Vec::from_iter(pattern.split_whitespace()).join(" ");
    let (parsed, zone) = (parse(&pattern)?, time_zone(zone.unwrap_or("UTC"))?);
    if parsed
        .find_next_occurrence(&Timestamp::now().to_zoned_datetime(zone.clone()), false)
        .is_err()
    {
        return Err(format!("cron `{}` names a day that never comes", headline(&pattern, 70)));
    }
    Ok(Cadence::Cron { pattern, zone: zone.iana_name().unwrap_or("UTC").to_owned() })
}

fn parse(pattern: &str) -> Result<Cron, String> {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    parser.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(pattern).map_err(|why| {
        let fields = "minute, hour, day, month and weekday";
        format!(
            "`{}` is no cron of {fields}: {}",
            headline(pattern, 70),
            headline(&why.to_string(), 120)
        )
    })
}

fn time_zone(name: &str) -> Result<TimeZone, String> {
    let zone = TimeZone::get(name.trim());
    zone.map_err(|_| format!("`{}` is no time zone such as Europe/Paris", headline(name, 70)))
}

impl Written {
    /// The error has a place where one field is at fault.
    pub(crate) fn cadence(&self) -> Result<Cadence, (Option<usize>, String)> {
        let at = |field: &toml::Spanned<String>| {
            let start = field.span().start;
            move |why| (Some(start), why)
        };
        match (&self.every, &self.cron, &self.zone) {
            (Some(interval), None, None) => every(interval.get_ref()).map_err(at(interval)),
            (None, Some(pattern), zone) => {
                zone.iter().try_for_each(|it| time_zone(it.get_ref()).map(drop).map_err(at(it)))?;
                cron(pattern.get_ref(), zone.as_ref().map(|it| it.get_ref().as_str()))
                    .map_err(at(pattern))
            }
            _ => Err((
                None,
                format!("schedule `{}` needs either `every`, or `cron` with any `zone`", self.name),
            )),
        }
    }
}

pub(crate) fn in_words(cadence: &Cadence) -> String {
    match cadence {
        Cadence::Cron { pattern, zone } => format!("at `{pattern}` in {zone}"),
        Cadence::Every { seconds } => {
            let (unit, size) =
                UNITS.into_iter().find(|(_, size)| seconds % size == 0).unwrap_or(('s', 1));
            format!("every {}{unit}", seconds / size)
        }
    }
}

/// The first time after `time`.
pub(crate) fn next_time(cadence: &Cadence, time: Timestamp) -> Result<Option<Timestamp>, String> {
    Ok(match cadence {
        Cadence::Every { seconds } => {
            let step = i64::from(*seconds).max(1);
            Timestamp::from_second((time.as_second().div_euclid(step) + 1) * step).ok()
        }
        Cadence::Cron { pattern, zone } => {
            let found = parse(pattern)?
                .find_next_occurrence(&time.to_zoned_datetime(time_zone(zone)?), false);
            found.ok().map(|it| it.timestamp())
        }
    })
}

impl Due {
    /// Of the times after `through` and up to `now`.
    pub(crate) fn between(
        cadence: &Cadence,
        through: Timestamp,
        now: Timestamp,
    ) -> Result<Option<Self>, String> {
        let Some(first) = next_time(cadence, through)?.filter(|first| *first <= now) else {
            return Ok(None);
        };
        let (at, last, count) = match cadence {
            Cadence::Every { seconds } => {
                let step = i64::from(*seconds).max(1);
                let count = (now.as_second() - first.as_second()) / step;
                let nth =
                    |n: i64| Timestamp::from_second(first.as_second() + n * step).unwrap_or(first);
                (nth(count), nth(count - 1), u32::try_from(count).unwrap_or(u32::MAX))
            }
            Cadence::Cron { pattern, zone } => {
                let (cron, now) = (parse(pattern)?, now.to_zoned_datetime(time_zone(zone)?));
                let back =
                    cron.iter_from(now, croner::Direction::Backward).map(|it| it.timestamp());
                let times =
                    Vec::from_iter(back.take_while(|it| *it >= first).take(MAX_COUNTED + 1));
                let nth = |n: usize| times.get(n).copied().unwrap_or(first);
                (nth(0), nth(1), times.len().saturating_sub(1) as u32)
            }
        };
        Ok(Some(Self { at, missed: (count > 0).then_some(Missed { first, last, count }) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn due(cadence: &Cadence, through: &str, now: &str) -> Option<(String, u32)> {
        let due = Due::between(cadence, through.parse().unwrap(), now.parse().unwrap()).unwrap()?;
        Some((due.at.to_string(), due.missed.map_or(0, |missed| missed.count)))
    }

    #[test]
    fn an_interval_is_due_once_a_period_and_counts_what_it_missed() {
        let hourly = every(" 1H").unwrap();
        assert_eq!(due(&hourly, "2027-01-01T10:00:00Z", "2027-01-01T10:59:59Z"), None);
        let late = due(&hourly, "2027-01-01T10:20:00Z", "2027-01-01T14:30:00Z");
        assert_eq!(late, Some(("2027-01-01T14:00:00Z".into(), 3)));
    }

    #[test]
    fn a_cron_keeps_its_local_time_when_the_clocks_change() {
        let nightly = cron("30  2 * * *", Some("europe/paris")).unwrap();
        let skipped_hour = due(&nightly, "2027-03-27T01:30:00Z", "2027-03-28T12:00:00Z");
        assert_eq!(skipped_hour, Some(("2027-03-28T01:00:00Z".into(), 0)));
        let summer = due(&nightly, "2027-03-27T01:30:00Z", "2027-03-30T00:30:00Z");
        assert_eq!(summer, Some(("2027-03-30T00:30:00Z".into(), 2)));
        let repeated_hour = due(&nightly, "2027-10-30T00:30:00Z", "2027-10-31T01:45:00Z");
        assert_eq!(repeated_hour, Some(("2027-10-31T00:30:00Z".into(), 0)));
        assert_eq!(due(&nightly, "2027-10-31T00:30:00Z", "2027-10-31T12:00:00Z"), None);
    }

    #[test]
    fn what_could_never_be_due_is_refused() {
        for pattern in ["61 * * * *", "* * * *", "* * * * * *", "0 0 30 2 *", ""] {
            assert!(cron(pattern, None).is_err(), "{pattern}");
        }
        assert!(cron("0 9 * * MON", Some("Mars/Olympus")).is_err());
        assert!(["0s", "53w", "1", "-1h", "99999999999d"].iter().all(|it| every(it).is_err()));
    }
}
