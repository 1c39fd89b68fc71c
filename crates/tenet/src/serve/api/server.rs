//! The routes that are about the server, and not about one repository's record.

use std::path::{Path, PathBuf};

use hyper::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tenet_ops::commands::watermark::Watermark;
use tenet_ops::commands::{board, org};
use tenet_ops::{Access, Code, Context, Credential, Error};
use tenet_state::Position;

use super::ask;
use crate::serve::clock;
use crate::serve::reply::{self, Reply};
use crate::serve::site::held;
use crate::serve::visit::{Desk, Visit};

#[derive(Serialize, JsonSchema)]
pub(in crate::serve) struct Served {
    /// Those that the caller is let in to. The server was started in the first of all.
    pub(in crate::serve) repositories: Vec<RepositoryView>,
}

#[derive(Serialize, JsonSchema)]
pub(in crate::serve) struct RepositoryView {
    pub(in crate::serve) name: String,
    #[serde(flatten)]
    pub(in crate::serve) position: Watermark,
    /// What the server's own syncs, ticks and workers have last failed at.
    pub(in crate::serve) troubles: Vec<Error>,
}

/// Serve another clone of the server's machine, also after a restart, or stop serving one
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Change {
    /// The clone to add
    folder: Option<PathBuf>,
    /// Its name, if that is not its folder's
    name: Option<String>,
    /// The name of the one to stop serving. Its files stay
    remove: Option<String>,
}

impl Served {
    pub(in crate::serve) fn to(visit: &Visit) -> Result<Self, Error> {
        let (mut repositories, mut refusal) = (Vec::new(), None);
        for repository in visit.site.repositories.all() {
            let visit = visit.elsewhere(repository);
            let entered = visit
                .enter(&Desk::new(&visit.site, None), None)
                .and_then(|it| it.check_access(Access::Read));
            match entered.map(|()| visit.watermark()) {
                Ok(position) => repositories.extend(position.map(|position| RepositoryView {
                    name: visit.repository.name.to_string(),
                    position,
                    troubles: held(&visit.repository.troubles).0.values().cloned().collect(),
                })),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        refusal.filter(|_| repositories.is_empty()).map_or(Ok(Self { repositories }), Err)
    }
}

pub(super) async fn list(visit: &Visit) -> Result<Reply, Error> {
    Ok(reply::json(StatusCode::OK, &visit.run(Access::Read, Served::to).await?))
}

pub(super) async fn change(visit: &Visit, arguments: Map<String, Value>) -> Result<Reply, Error> {
    let usage = |why: String| {
        Error::new(Code::Usage, why, "Give `folder`, with a `name` or none, or `remove`.")
    };
    let asked = serde_json::from_value(arguments.into()).map_err(|it| usage(it.to_string()));
    let (all, runtime) = (&visit.site.repositories, tokio::runtime::Handle::current());
    let home = visit.elsewhere(all.named(None).ok_or_else(|| reply::not_found("repository"))?);
    let changed = home.run(Access::Decide, move |visit| {
        let (site, desk) = (&visit.site, Desk::new(&visit.site, None));
        let context = visit.enter(&desk, None)?;
        let within = check_keeper(visit, &context)?;
        match asked? {
            Change { folder: Some(folder), name, remove: None } => {
                let folder = inside(within.as_deref(), &folder)?;
                let added = site.repositories.add(&site.settings, name.as_deref(), &folder)?;
                let kept = inside(within.as_deref(), &added.root)
                    .and_then(|root| context.keep_repository(&added.name, Some(&root)));
                kept.inspect_err(|_| site.repositories.remove(&added))?;
                let _runtime = runtime.enter();
                clock::start(site, &added);
            }
            Change { folder: None, name: None, remove: Some(name) } => {
                let found = site
                    .repositories
                    .named(Some(&name))
                    .filter(|it| it.name != visit.repository.name);
                let found = found.ok_or_else(|| {
                    reply::not_found("repository, besides the one that the server was started in")
                })?;
                context.keep_repository(&found.name, None)?;
                site.repositories.remove(&found);
            }
            _ => return Err(usage("it either adds a repository or removes one".into())),
        }
        Served::to(visit)
    });
    Ok(reply::json(StatusCode::OK, &changed.await?))
}

/// It gives the folder that this caller must keep to, if there is one.
pub(in crate::serve) fn check_keeper(
    visit: &Visit,
    context: &Context,
) -> Result<Option<PathBuf>, Error> {
    if !context.is_guest() {
        return context.check_access(Access::Write).map(|()| None);
    }
    context.check_access(Access::Decide)?;
    let under = visit
        .site
        .options
        .repos_under
        .as_ref()
        .and_then(|it| visit.site.settings.folder.join(it).canonicalize().ok());
    let is_board = ask::<board::Board>(context, json!({}))?.positions.contains(&Position::board());
    under.filter(|_| is_board).map(Some).ok_or_else(|| {
        let hint = "The board of its first repository can, if the server was started with `--repos-under`.";
        Error::new(Code::NotPermitted, "you cannot change what this server holds", hint)
    })
}

fn inside(within: Option<&Path>, folder: &Path) -> Result<PathBuf, Error> {
    let Some(within) = within else { return Ok(folder.to_owned()) };
    let found = within.join(folder).canonicalize().ok().filter(|it| it.starts_with(within));
    found.ok_or_else(|| {
        Error::new(
            Code::NotFound,
            "there is no such clone under `--repos-under`",
            "Give its folder's name.",
        )
    })
}

/// One who has signed in, and is nobody here yet, asks the board to be linked.
pub(super) async fn link(visit: &Visit) -> Result<Reply, Error> {
    let email = visit.visitor.session.as_ref().and_then(|session| session.email.clone());
    let (Credential::SignIn(account), Some(email)) = (visit.visitor.credential.clone(), email)
    else {
        let message = "only one who has signed in with a verified email can ask this";
        return Err(Error::new(
            Code::NotPermitted,
            message,
            "Have someone run `tenet org link` for you.",
        ));
    };
    let asked = visit.run(Access::Write, move |visit| {
        let desk = Desk::new(&visit.site, None);
        let context = visit.repository.open(visit.site.settings.clone(), &desk)?.0.as_server()?;
        let because = format!("This account signed in to {}, and its provider has verified that email.", visit.site.origin);
        ask::<org::Link>(&context, json!({ "email": email, "issuer": account.issuer, "subject": account.subject, "because": because }))
    });
    Ok(reply::json(StatusCode::OK, &json!({ "review": asked.await?.review })))
}
