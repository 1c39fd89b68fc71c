use jiff::SignedDuration;
use serde::de::IgnoredAny;

use crate::api::{Answer, Api, MAX_PAGES, Manners};
use crate::forge::{get, list, with_query};
use crate::wire::Posted;
use crate::{Check, Forge, ForgeError, LineComment, Pull, Review};

const MANNERS: Manners =
    Manners { scheme: "token", headers: &[("accept", "application/json")], wait };

pub(crate) struct Gitea(pub(crate) Api);

impl Forge for Gitea {
    fn api(&self) -> (&Api, &Manners) {
        (&self.0, &MANNERS)
    }

    /// Every list has a count, and only some have links. A server can choose a smaller page.
    fn pages(&self, path: &str) -> Result<Vec<Answer>, ForgeError> {
        let (mut pages, mut seen) = (Vec::new(), 0);
        loop {
            let query = format!("limit=50&page={}", pages.len() + 1);
            let page = get(self, &with_query(self.0.in_repository(path), &query))?;
            let count = page.read::<Option<Vec<IgnoredAny>>>()?.unwrap_or_default().len();
            seen += count as i64;
            let is_last = count == 0 || page.number("x-total-count").is_some_and(|it| seen >= it);
            if !is_last && pages.len() + 1 == MAX_PAGES {
                return Err(page.endless());
            }
            pages.push(page);
            if is_last {
                return Ok(pages);
            }
        }
    }

    fn pull_from(&self, branch: &str) -> Result<Option<Pull>, ForgeError> {
        Ok(list::<Pull>(self, "pulls?state=open")?.into_iter().find(|pull| pull.is_from(branch)))
    }

    /// This list has no pages.
    fn line_comments(&self, number: u32, review: &Review) -> Result<Vec<LineComment>, ForgeError> {
        let path = format!("pulls/{number}/reviews/{}/comments", review.id);
        Ok(get(self, &self.0.in_repository(&path))?.read::<Option<_>>()?.unwrap_or_default())
    }

    fn checks(&self, commit: &str) -> Result<Vec<Check>, ForgeError> {
        Ok(Posted::newest(list(self, &format!("commits/{commit}/statuses"))?))
    }
}

/// Gitea has no limit of its own. A proxy before it may.
fn wait(answer: &Answer, _: u32) -> Option<SignedDuration> {
    let seconds = answer.number("retry-after").unwrap_or(60);
    (answer.status == 429).then(|| SignedDuration::from_secs(seconds))
}
