//! Which repository, on which forge.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenet_http::Url;

use crate::api::Api;
use crate::gitea::Gitea;
use crate::github::GitHub;
use crate::{Forge, ForgeError};

const GITHUB: &str = "https://github.com";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    GitHub,
    Gitea,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub kind: Kind,
    /// Where its web pages start. It is also the issuer of its accounts.
    pub site: String,
    /// `OWNER/NAME`.
    pub repository: String,
}

impl Place {
    /// From the address of the repository's web page.
    pub fn parse(kind: Kind, address: &str) -> Result<Self, ForgeError> {
        let bad = || {
            let form = "https://HOST/OWNER/NAME";
            ForgeError::BadPlace(format!("a repository's address has the form {form}"))
        };
        let shown = Url::join(address.trim(), "").ok_or_else(bad)?.shown();
        let whole = shown.trim_end_matches('/').trim_end_matches(".git");
        let [name, owner, site] = whole.rsplitn(3, '/').collect::<Vec<_>>()[..] else {
            return Err(bad());
        };
        if !is_name(name) || !is_name(owner) || Url::join(site, "").is_none() {
            return Err(bad());
        }
        Ok(Self { kind, site: site.to_owned(), repository: format!("{owner}/{name}") })
    }

    /// Where the forge limits the rate, a request waits for at most `patience`.
    pub fn connect(&self, token: &str, patience: Duration) -> Result<Box<dyn Forge>, ForgeError> {
        let api = |root: String| Api::new(&root, &self.repository, token, patience);
        Ok(match self.kind {
            Kind::GitHub if self.site == GITHUB => {
                Box::new(GitHub(api("https://api.github.com".into())?))
            }
            Kind::GitHub => Box::new(GitHub(api(format!("{}/api/v3", self.site))?)),
            Kind::Gitea => Box::new(Gitea(api(format!("{}/api/v1", self.site))?)),
        })
    }
}

/// Whether it is one harmless step of a path.
pub(crate) fn is_name(name: &str) -> bool {
    name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
        && name.bytes().any(|it| it != b'.')
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.site, self.repository)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::GitHub => "github",
            Self::Gitea => "gitea",
        })
    }
}
