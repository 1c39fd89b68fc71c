use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::{Answer, Api, Manners};
use crate::place::is_name;
use crate::{Check, Comment, Draft, ForgeError, LineComment, Pull, Review, Status, User};

type Result<T> = std::result::Result<T, ForgeError>;

/// One repository on a forge.
pub trait Forge: Send + Sync {
    #[doc(hidden)]
    fn api(&self) -> (&Api, &Manners);

    /// Every page of a list under the repository.
    #[doc(hidden)]
    fn pages(&self, path: &str) -> Result<Vec<Answer>>;

    /// The open one from a branch of the repository itself.
    fn pull_from(&self, branch: &str) -> Result<Option<Pull>>;

    fn checks(&self, commit: &str) -> Result<Vec<Check>>;

    fn user(&self, login: &str) -> Result<User> {
        if !is_name(login) {
            return Err(ForgeError::BadPlace("a login has only letters, digits and `-_.`".into()));
        }
        get(self, &self.api().0.at_root(&format!("users/{login}")))?.read()
    }

    /// It fails if the token does not reach the repository.
    fn probe(&self) -> Result<()> {
        get(self, self.api().0.in_repository("").trim_end_matches('/')).map(drop)
    }

    fn pull(&self, number: u32) -> Result<Pull> {
        get(self, &self.api().0.in_repository(&format!("pulls/{number}")))?.read()
    }

    fn open_pull(&self, [head, base]: [&str; 2], draft: &Draft) -> Result<Pull> {
        let body = json!({ "head": head, "base": base, "title": draft.title, "body": draft.body });
        write(self, Method::POST, "pulls", body)?.read()
    }

    fn edit_pull(&self, number: u32, draft: &Draft) -> Result<()> {
        write(self, Method::PATCH, &format!("pulls/{number}"), json!(draft)).map(drop)
    }

    fn close_pull(&self, number: u32) -> Result<()> {
        let closed = json!({ "state": "closed" });
        write(self, Method::PATCH, &format!("pulls/{number}"), closed).map(drop)
    }

    /// Oldest first.
    fn reviews(&self, number: u32) -> Result<Vec<Review>> {
        let mut reviews: Vec<Review> = list(self, &format!("pulls/{number}/reviews"))?;
        reviews.sort_by_key(|review| review.id);
        Ok(reviews)
    }

    fn line_comments(&self, number: u32, review: &Review) -> Result<Vec<LineComment>>;

    fn set_status(&self, commit: &str, status: &Status) -> Result<()> {
        write(self, Method::POST, &format!("statuses/{commit}"), json!(status)).map(drop)
    }

    /// Makes the token's own comment on this topic say so, and posts one if there is none.
    fn keep_comment(&self, number: u32, topic: &str, text: &str) -> Result<Comment> {
        let text = marked(topic, text);
        match own_comment(self, number, topic)? {
            Some(old) => rewrite(self, old, &text),
            None => write(
                self,
                Method::POST,
                &format!("issues/{number}/comments"),
                json!({ "body": text }),
            )?
            .read(),
        }
    }

    /// As [`Self::keep_comment`], and posts none.
    fn amend_comment(&self, number: u32, topic: &str, text: &str) -> Result<()> {
        let old = own_comment(self, number, topic)?;
        old.map_or(Ok(()), |old| rewrite(self, old, &marked(topic, text)).map(drop))
    }
}

fn marked(topic: &str, text: &str) -> String {
    format!("<!-- tenet {topic} -->\n{text}").trim_end().to_owned()
}

fn own_comment(forge: &(impl Forge + ?Sized), number: u32, topic: &str) -> Result<Option<Comment>> {
    let mut all: Vec<Comment> = list(forge, &format!("issues/{number}/comments"))?;
    all.retain(|comment| comment.body.starts_with(&marked(topic, "")));
    // Anyone can write the mark, and could then change what seems to be Tenet's word.
    let own = if all.is_empty() { None } else { own_id(forge)? };
    let is_own = |user: &User| match own {
        Some(own) => user.id == own,
        None => user.id < 0 || user.kind.as_deref() == Some("Bot"),
    };
    Ok(all.into_iter().find(|comment| comment.user.as_ref().is_some_and(is_own)))
}

fn rewrite(forge: &(impl Forge + ?Sized), old: Comment, text: &str) -> Result<Comment> {
    if old.body.trim_end() == text {
        return Ok(old);
    }
    write(forge, Method::PATCH, &format!("issues/comments/{}", old.id), json!({ "body": text }))?
        .read()
}

/// Absent for the token of a CI job or an app, which is no user's.
fn own_id(forge: &(impl Forge + ?Sized)) -> Result<Option<i64>> {
    match get(forge, &forge.api().0.at_root("user")) {
        Err(ForgeError::Refused { status: 403, .. }) => Ok(None),
        answer => Ok(Some(answer?.read::<User>()?.id)),
    }
}

pub(crate) fn get(forge: &(impl Forge + ?Sized), address: &str) -> Result<Answer> {
    let (api, manners) = forge.api();
    api.send(manners, (Method::GET, address), None)
}

fn write(forge: &(impl Forge + ?Sized), method: Method, path: &str, body: Value) -> Result<Answer> {
    let (api, manners) = forge.api();
    api.send(manners, (method, &api.in_repository(path)), Some(&body))
}

pub(crate) fn list<T: DeserializeOwned>(
    forge: &(impl Forge + ?Sized),
    path: &str,
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for page in forge.pages(path)? {
        all.extend(page.read::<Option<Vec<T>>>()?.unwrap_or_default());
    }
    Ok(all)
}

pub(crate) fn with_query(address: String, query: &str) -> String {
    let joint = if address.contains('?') { '&' } else { '?' };
    format!("{address}{joint}{query}")
}
