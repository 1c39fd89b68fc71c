//! Whether to ask a busy server again, and when.

use std::time::Duration;

use reqwest::header::HeaderMap;

pub(crate) const MAX_TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(60);

/// 529 is how Anthropic says that it is overloaded.
pub(crate) fn is_rate_limit(status: u16) -> bool {
    matches!(status, 429 | 529)
}

/// `None` if this answer is the last word.
pub(crate) fn pause(status: u16, headers: &HeaderMap, tries: u32) -> Option<Duration> {
    let may_pass = is_rate_limit(status) || matches!(status, 500 | 502..=504);
    if !may_pass || tries >= MAX_TRIES {
        return None;
    }
    let asked = |name: &str, per_second: f64| {
        let count: f64 = headers.get(name)?.to_str().ok()?.parse().ok()?;
        Duration::try_from_secs_f64(count / per_second).ok()
    };
    // The jitter keeps workers that were refused together from coming back together.
    let own = || (FIRST_PAUSE * 2u32.pow(tries - 1)).mul_f64(1.0 + fastrand::f64() / 2.0);
    let asked = asked("retry-after-ms", 1000.0).or_else(|| asked("retry-after", 1.0));
    Some(asked.unwrap_or_else(own).min(MAX_PAUSE))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause_ms(headers: &[(&'static str, &str)], tries: u32) -> u128 {
        let headers =
            headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        pause(429, &headers.collect(), tries).unwrap().as_millis()
    }

    #[test]
    fn a_pause_is_what_the_server_asks_for_up_to_a_minute() {
        assert_eq!(pause_ms(&[("retry-after", "7")], 1), 7000);
        assert_eq!(pause_ms(&[("retry-after", "7"), ("retry-after-ms", "250")], 1), 250);
        assert_eq!(pause_ms(&[("retry-after", "86400")], 1), 60_000);
    }

    #[test]
    fn without_usable_advice_the_pause_doubles() {
        for advice in ["-1", "NaN", "1e999", "Wed, 21 Oct 2015 07:28:00 GMT"] {
            assert!((1000..=1500).contains(&pause_ms(&[("retry-after", advice)], 1)));
        }
        assert!((8000..=12_000).contains(&pause_ms(&[], 4)));
    }
}
