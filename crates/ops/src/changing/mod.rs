//! What the commands about work and changes have in common: all that touches the code's own git.

pub(crate) mod candidate;
pub(crate) mod carrying;
pub(crate) mod classes;
pub(crate) mod footprint;
pub(crate) mod forge;
mod forward;
pub(crate) mod gates;
pub(crate) mod landing;
pub(crate) mod policy;
pub(crate) mod semantic;
pub(crate) mod worktree;

use std::collections::HashSet;

use tenet_git::{Checkout, GitError};
use tenet_record::GitRemote;
use tenet_state::{CommitId, Land};

pub(crate) use self::forward::fast_forward;
use self::policy::Policy;
use crate::{Code, Context, Error};

/// What git prints, without its last line end.
pub(crate) fn git(checkout: &Checkout, args: &[&str]) -> Result<String, GitError> {
    Ok(String::from_utf8_lossy(&checkout.run(args)?).trim_end_matches('\n').to_owned())
}

/// For a question that git answers with "no" by failing in silence.
pub(crate) fn ask(checkout: &Checkout, args: &[&str]) -> Result<Option<String>, GitError> {
    match git(checkout, args) {
        Err(GitError::Failed { stderr, .. }) if stderr.is_empty() => Ok(None),
        answer => answer.map(Some),
    }
}

pub(crate) fn commit_id(printed: String) -> Result<CommitId, Error> {
    printed.try_into().map_err(Error::internal)
}

/// Absent if this clone has no such commit.
pub(crate) fn resolve(checkout: &Checkout, revision: &str) -> Result<Option<CommitId>, Error> {
    let args =
        ["rev-parse", "-q", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")];
    ask(checkout, &args)?.map(commit_id).transpose()
}

pub(crate) fn tree_of(checkout: &Checkout, commit: &CommitId) -> Result<String, GitError> {
    git(checkout, &["rev-parse", &format!("{commit}^{{tree}}")])
}

pub(crate) fn contains(
    checkout: &Checkout,
    tip: &CommitId,
    commit: &CommitId,
) -> Result<bool, Error> {
    let args = ["merge-base", "--is-ancestor", commit.as_str(), tip.as_str()];
    Ok(resolve(checkout, commit.as_str())?.is_some() && ask(checkout, &args)?.is_some())
}

/// As [`contains`], for any number of commits in two runs of git.
pub(crate) fn contained<'a>(
    checkout: &Checkout,
    tip: &CommitId,
    commits: &[&'a CommitId],
) -> Result<HashSet<&'a CommitId>, Error> {
    if commits.is_empty() {
        return Ok(HashSet::new());
    }
    let input = String::from_iter(commits.iter().map(|it| format!("{it}\n")));
    let listed = |last: &str| {
        let args = ["rev-list", "--ignore-missing", "--stdin", last];
        let printed = checkout.run_with_input(&args, input.as_bytes())?;
        let printed = String::from_utf8_lossy(&printed);
        printed.lines().map(|it| commit_id(it.to_owned())).collect::<Result<HashSet<_>, _>>()
    };
    let (known, outside) = (listed("--no-walk")?, listed(&format!("^{tip}"))?);
    Ok(commits.iter().copied().filter(|it| known.contains(it) && !outside.contains(it)).collect())
}

/// Where a branch stands in the place that changes of this mode land in.
pub(crate) fn tip(context: &Context, branch: &str, land: Land) -> Result<CommitId, Error> {
    let (found, place) = match land {
        Land::Local => {
            (resolve(context.checkout(), &format!("refs/heads/{branch}"))?, "this clone")
        }
        Land::Push | Land::Forge => {
            let found = GitRemote::configured(context.checkout())?.branch(branch)?;
            (found.map(commit_id).transpose()?, "the remote")
        }
    };
    found.ok_or_else(|| {
        let hint = "Make it there, or cancel the task and create one with `--branch`.";
        Error::new(Code::UnknownCommit, format!("{place} has no branch `{branch}`"), hint)
    })
}

/// The commit that work on a branch starts from now.
pub(crate) fn base(context: &Context, branch: &str) -> Result<CommitId, Error> {
    let policy = |commit: &CommitId| Policy::at(context.checkout(), commit);
    let local = match tip(context, branch, Land::Local) {
        Ok(local) if policy(&local)?.land == Land::Local => return Ok(local),
        local => local,
    };
    let remote = match (tip(context, branch, Land::Push), &local) {
        (Err(error), Err(absent)) if error.code == Code::NoRemote => return Err(absent.clone()),
        (remote, _) => remote?,
    };
    let Ok(local) = local else { return Ok(remote) };
    let (theirs, has_all) = (policy(&remote)?, contains(context.checkout(), &remote, &local)?);
    if !has_all && theirs != policy(&local)? {
        let message =
            format!("the remote's `{branch}` has other gates or [change] than this clone's");
        // Otherwise the change would not even land in the place that this clone expects.
        if theirs.land == Land::Local {
            return Err(Error::new(
                Code::BadSetting,
                message,
                "Push the commit that has them first.",
            ));
        }
        context.host.warn(&format!("{message}, and those are the ones that count"));
    }
    Ok(remote)
}
