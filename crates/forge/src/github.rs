use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::api::{Answer, Api, MAX_PAGES, Manners};
use crate::forge::{get, list, with_query};
use crate::wire::Posted;
use crate::{Check, Forge, ForgeError, LineComment, Outcome, Pull, Review};

const MANNERS: Manners = Manners {
    scheme: "Bearer",
    headers: &[("accept", "application/vnd.github+json"), ("x-github-api-version", "2022-11-28")],
    wait,
};

pub(crate) struct GitHub(pub(crate) Api);

#[derive(Deserialize)]
struct Runs {
    check_runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    name: String,
    head_sha: String,
    conclusion: Option<String>,
    html_url: Option<String>,
}

impl Forge for GitHub {
    fn api(&self) -> (&Api, &Manners) {
        (&self.0, &MANNERS)
    }

    fn pages(&self, path: &str) -> Result<Vec<Answer>, ForgeError> {
        let mut next = Some(with_query(self.0.in_repository(path), "per_page=100"));
        let mut pages = Vec::new();
        while let Some(address) = next {
            let page = get(self, &address)?;
            next = next_link(&page);
            if next.as_deref().is_some_and(|it| !self.0.is_own(it)) {
                return Err(page.malformed("has its next page at another place".into()));
            }
            if next.is_some() && pages.len() + 1 == MAX_PAGES {
                return Err(page.endless());
            }
            pages.push(page);
        }
        Ok(pages)
    }

    fn pull_from(&self, branch: &str) -> Result<Option<Pull>, ForgeError> {
        let path = format!("pulls?state=open&head={}:{branch}", self.0.owner());
        Ok(list::<Pull>(self, &path)?.into_iter().find(|pull| pull.is_from(branch)))
    }

    fn line_comments(&self, number: u32, review: &Review) -> Result<Vec<LineComment>, ForgeError> {
        list(self, &format!("pulls/{number}/reviews/{}/comments", review.id))
    }

    fn checks(&self, commit: &str) -> Result<Vec<Check>, ForgeError> {
        let mut checks = Posted::newest(list(self, &format!("commits/{commit}/statuses"))?);
        for page in self.pages(&format!("commits/{commit}/check-runs?filter=latest"))? {
            let runs = page.read::<Runs>()?.check_runs.into_iter();
            checks.extend(runs.filter(|run| run.head_sha == commit).map(|run| Check {
                name: run.name,
                outcome: match run.conclusion.as_deref() {
                    None => Outcome::Pending,
                    Some("success") => Outcome::Success,
                    Some(_) => Outcome::Failure,
                },
                url: run.html_url,
            }));
        }
        Ok(checks)
    }
}

fn next_link(page: &Answer) -> Option<String> {
    let link = page.header("link")?.split('<').find(|link| link.contains("rel=\"next\""))?;
    Some(link.split_once('>')?.0.to_owned())
}

/// A 403 that says nothing of a rate is about permissions.
fn wait(answer: &Answer, tries: u32) -> Option<SignedDuration> {
    let is_used_up = answer.number("x-ratelimit-remaining") == Some(0);
    let reset = answer.number("x-ratelimit-reset").filter(|_| is_used_up);
    let says_so = || String::from_utf8_lossy(&answer.body).contains("rate limit");
    let seconds = match (answer.status, answer.number("retry-after"), reset) {
        (403 | 429, Some(seconds), _) => seconds,
        (403 | 429, _, Some(reset)) => reset.saturating_sub(Timestamp::now().as_second() - 1),
        (429, ..) => 30 << tries,
        (403, ..) if says_so() => 30 << tries,
        _ => return None,
    };
    Some(SignedDuration::from_secs(seconds))
}
