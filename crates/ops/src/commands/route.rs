use std::collections::BTreeSet;

use tenet_graph::{Diff, FileStatus};
use tenet_state::{Scope, covers_path};

use crate::changing::footprint::{self, Classifier, Touch};
use crate::changing::policy::{CHECKS, Policy};
use crate::changing::{commit_id, resolve};
use crate::scopes::Resolver;
use crate::views::RouteView;
use crate::{Access, Code, Context, Error, Operation, record};

/// Say who must sign a change and why, which gates count, and what nobody reviews
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet route src/mail/send.py\n  tenet route --diff main...HEAD"
)]
pub struct Route {
    /// The files, folders or globs that would change. A file need not exist
    #[arg(value_name = "PATH", required_unless_present = "diff", conflicts_with = "diff")]
    pub paths: Vec<String>,
    /// Take the change from git: `A`, `A..B`, `A...B` or `A^!`. Alone, all that is not committed
    #[arg(long, value_name = "RANGE", num_args = 0..=1, default_missing_value = "")]
    pub diff: Option<String>,
}

impl Operation for Route {
    type Answer = RouteView;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<RouteView, Error> {
        let checkout = context.checkout();
        let diff =
            self.diff.as_deref().map(|range| Diff::read(checkout, Some(range))).transpose()?;
        let touches =
            diff.as_ref().map_or_else(|| self.named(context), |it| touches(context, it))?;
        let base = resolve(checkout, diff.as_ref().map_or("HEAD", Diff::start)).ok().flatten();
        let policy =
            base.as_ref().map(|it| Policy::at(checkout, it)).transpose()?.unwrap_or_default();
        base.iter().try_for_each(|base| policy.warn_of_idle_scopes(context, base))?;
        record::read(context, |view| {
            let (state, org) = (view.state(), view.state().org());
            let footprint = Classifier::new(&policy, view)?.footprint(&touches);
            let has_checks = state.ratified().iter().any(|it| !it.proposal.checks.is_empty());
            let gates =
                policy.gates_for(&footprint.paths).into_iter().map(|gate| gate.name.clone());
            let gates = has_checks.then(|| CHECKS.to_owned()).into_iter().chain(gates).collect();
            let route = org.route(&footprint, None);
            Ok(RouteView::new(state, (&route, &footprint), gates, |signer| org.holders(signer)))
        })
    }
}

impl Route {
    fn named(&self, context: &Context) -> Result<Vec<Touch>, Error> {
        let paths = context.with_index(|index| {
            let (resolver, mut paths) = (Resolver::new(context, index), BTreeSet::new());
            for typed in &self.paths {
                match resolver.scope(typed) {
                    Ok(node @ Scope::Node { .. }) => {
                        return Err(Error::new(
                            Code::BadScope,
                            format!("`{node}` names no paths"),
                            "Give a glob.",
                        ));
                    }
                    Ok(scope) => {
                        let scopes = [scope];
                        let covers = covers_path(&scopes);
                        paths.extend(
                            index.paths().filter(|it| covers(it.1)).map(|it| it.1.to_owned()),
                        );
                    }
                    Err(error) if typed.contains(['*', '?', ':']) => return Err(error),
                    Err(_) => {
                        let path = resolver.future(typed)?.to_string();
                        context.host.warn(&format!("{path} is taken for a new file"));
                        paths.insert(path);
                    }
                }
            }
            Ok(paths)
        })?;
        Ok(paths.into_iter().map(|path| Touch { path, lines: Some(0), is_added: false }).collect())
    }
}

fn touches(context: &Context, diff: &Diff) -> Result<Vec<Touch>, Error> {
    if let Some(end) = diff.end() {
        let [start, end] = [diff.start(), end].map(|id| commit_id(id.to_owned()));
        return footprint::touches(context.checkout(), &start?, &end?);
    }
    // Git would run the repository's filters to compare the work tree, and a read runs nothing.
    let touch = |path: &String, lines: usize| Touch {
        path: path.clone(),
        lines: lines.try_into().ok(),
        is_added: false,
    };
    let mut touches: Vec<_> = diff.submodules.iter().map(|path| touch(path, 2)).collect();
    for file in &diff.files {
        let [old, new] = diff.texts(context.checkout(), file)?;
        let size = std::fs::symlink_metadata(context.checkout().root().join(&file.path));
        if new.is_empty() && size.is_ok_and(|it| it.is_file() && it.len() > 0) {
            touches.push(Touch { lines: None, ..touch(&file.path, 0) });
        }
        if let FileStatus::Renamed { from } = &file.status {
            touches
                .extend([touch(from, old.lines().count()), touch(&file.path, new.lines().count())]);
            continue;
        }
        let lines = similar::TextDiff::from_lines(&old, &new);
        let changed = lines.iter_all_changes().filter(|it| it.tag() != similar::ChangeTag::Equal);
        touches.push(touch(&file.path, changed.count()));
    }
    Ok(touches)
}
