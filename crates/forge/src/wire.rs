//! What both forges send and take.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize)]
pub struct User {
    /// It outlasts a change of the login, which another can then take.
    pub id: i64,
    pub login: String,
    #[serde(rename = "type")]
    pub(crate) kind: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Pull {
    pub number: u32,
    #[serde(rename = "html_url")]
    pub url: String,
    state: String,
    /// GitHub leaves it out of a list.
    #[serde(default)]
    merged: bool,
    merge_commit_sha: Option<String>,
    head: End,
    base: End,
}

#[derive(Clone, Debug, Deserialize)]
struct End {
    #[serde(rename = "ref")]
    branch: String,
    #[serde(default)]
    label: String,
    sha: String,
    repo: Option<Repository>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Repository {
    id: i64,
}

impl Pull {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    /// The commit that the merge made. Before one, GitHub has a trial's in that field.
    pub fn merge(&self) -> Option<&str> {
        self.merge_commit_sha.as_deref().filter(|_| self.merged)
    }

    pub fn head_commit(&self) -> &str {
        &self.head.sha
    }

    pub fn base_branch(&self) -> &str {
        &self.base.branch
    }

    /// A fork can have a branch of the same name.
    pub fn is_from(&self, branch: &str) -> bool {
        // Once the branch is deleted, Gitea has its name only in the label.
        [&self.head.branch, &self.head.label].iter().any(|name| *name == branch)
            && self.head.repo == self.base.repo
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Draft {
    pub title: String,
    pub body: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Review {
    pub id: u64,
    /// Absent once the account is deleted, and for a team that was only asked.
    pub user: Option<User>,
    #[serde(rename = "commit_id")]
    pub commit: Option<String>,
    pub body: Option<String>,
    state: String,
    /// Gitea's. GitHub has a state for it.
    #[serde(default)]
    dismissed: bool,
}

/// What a review says of one line.
#[derive(Clone, Debug, Deserialize)]
pub struct LineComment {
    pub path: String,
    pub body: String,
    #[serde(default)]
    diff_hunk: String,
}

impl LineComment {
    /// With its mark in the diff. The forges count lines in different ways, and both end the hunk with it.
    pub fn line(&self) -> &str {
        self.diff_hunk.lines().last().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opinion {
    Approves,
    WantsChanges,
    /// It was one of those, and has been dismissed.
    Withdrawn,
}

impl Review {
    /// Absent for a comment, a draft, or a request for a review.
    pub fn opinion(&self) -> Option<Opinion> {
        let opinion = match self.state.as_str() {
            "APPROVED" => Opinion::Approves,
            "CHANGES_REQUESTED" | "REQUEST_CHANGES" => Opinion::WantsChanges,
            "DISMISSED" => Opinion::Withdrawn,
            _ => return None,
        };
        Some(if self.dismissed { Opinion::Withdrawn } else { opinion })
    }
}

/// The newest run of one check, or the newest status of one name, on one commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub name: String,
    pub outcome: Outcome,
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pending,
    Success,
    /// Any other end, such as a skip.
    Failure,
}

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub context: &'static str,
    pub state: Outcome,
    /// GitHub takes at most 140 characters.
    pub description: String,
}

#[derive(Deserialize)]
pub(crate) struct Posted {
    id: u64,
    context: String,
    /// Gitea calls it `status` in an answer.
    #[serde(alias = "status")]
    state: String,
    target_url: Option<String>,
}

impl Posted {
    pub(crate) fn newest(mut all: Vec<Self>) -> Vec<Check> {
        all.sort_by(|a, b| a.context.cmp(&b.context).then(b.id.cmp(&a.id)));
        all.dedup_by(|older, newer| older.context == newer.context);
        Vec::from_iter(all.into_iter().map(|it| Check {
            name: it.context,
            outcome: match it.state.as_str() {
                "success" => Outcome::Success,
                "pending" => Outcome::Pending,
                _ => Outcome::Failure,
            },
            url: it.target_url.filter(|url| !url.is_empty()),
        }))
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Comment {
    pub id: u64,
    #[serde(rename = "html_url")]
    pub url: String,
    #[serde(default)]
    pub(crate) body: String,
    pub(crate) user: Option<User>,
}
