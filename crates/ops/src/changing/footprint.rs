//! Which files a change touches, and of which class each is.

use std::collections::BTreeSet;

use tenet_git::Checkout;
use tenet_replica::View;
use tenet_state::{ChangeClass, Check, CommitId, Footprint, Scope, covers_path};

use super::classes::by_name;
use super::policy::{Policy, named_by};
use crate::scopes::place;
use crate::{Code, Error};

/// They are listed in one event.
const MAX_PATHS: usize = 1_000;
const MAX_PATH_BYTES: usize = 48 << 10;

/// One file that differs between two commits.
pub(crate) struct Touch {
    pub(crate) path: String,
    /// Absent for a binary file.
    pub(crate) lines: Option<u32>,
    pub(crate) is_added: bool,
}

/// What differs between two commits. No setting of the user's changes the answer.
pub(crate) fn touches(
    checkout: &Checkout,
    from: &CommitId,
    to: &CommitId,
) -> Result<Vec<Touch>, Error> {
    let options =
        ["diff-tree", "-r", "-z", "--numstat", "--no-renames", "--ignore-submodules=none"];
    let list = |filter: &[&str]| {
        checkout.run(&[&options[..], filter, &[from.as_str(), to.as_str()]].concat())
    };
    let (listed, added) = (list(&[])?, list(&["--diff-filter=A"])?);
    let new = BTreeSet::from_iter(added.split(|byte| *byte == 0));
    let listed = String::from_utf8(listed).map_err(|_| {
        Error::new(Code::BadFile, "the name of a changed file is not UTF-8", "Rename it.")
    })?;
    let touches = listed.split_terminator('\0').filter_map(|row| {
        let [added, removed, path] = row.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        let counts = added.parse::<u32>().ok().zip(removed.parse().ok());
        Some(Touch {
            path: path.to_owned(),
            lines: counts.map(|(a, b)| a.saturating_add(b)),
            is_added: new.contains(row.as_bytes()),
        })
    });
    let touches: Vec<_> = touches.collect();
    if touches.len() > MAX_PATHS || listed.len() + added.len() > MAX_PATH_BYTES {
        let (count, most) = (touches.len(), MAX_PATH_BYTES >> 10);
        return Err(Error::new(
            Code::TooLarge,
            format!(
                "the change has {count} files, and the limits are {MAX_PATHS} and {most} KiB of paths"
            ),
            "Remove or ignore generated files, or split the task.",
        ));
    }
    Ok(touches)
}

pub(crate) struct Classifier<'a> {
    policy: &'a Policy,
    /// The scopes of every contract.
    contracts: Vec<Scope>,
    /// The scopes and the targets of the ratified checks.
    checked: Vec<Scope>,
    /// The commands of those in force.
    reflexes: Vec<String>,
}

impl<'a> Classifier<'a> {
    pub(crate) fn new(policy: &'a Policy, view: &View) -> Result<Self, Error> {
        let state = view.state();
        let commands = state.reflexes().into_iter().filter_map(|(_, it)| it.command());
        let reflexes = view.receipts(&Vec::from_iter(commands))?;
        let reflexes =
            reflexes.values().map(|it| String::from_utf8_lossy(it).into_owned()).collect();
        let contracts = state.org().chart().contracts.values();
        let contracts: Vec<_> = contracts.flat_map(|it| it.scopes.clone()).collect();
        let entries = if contracts.is_empty() { Vec::new() } else { state.ratified() };
        let checks = entries.iter().filter(|entry| !entry.proposal.checks.is_empty());
        let checked = checks.flat_map(|it| {
            it.scopes.iter().chain(it.proposal.checks.iter().filter_map(Check::target))
        });
        Ok(Self { policy, contracts, checked: checked.cloned().collect(), reflexes })
    }

    fn is_checked(&self, path: &str) -> bool {
        let file = place(Scope::File { path: path.to_owned() });
        covers_path(&self.checked)(path) || self.checked.iter().any(|it| it.coverage()(&file))
    }

    /// A test that may compile globs, so keep it for many paths.
    pub(crate) fn class(&self) -> impl Fn(&str) -> ChangeClass + '_ {
        let [is_policy, is_deployment, is_contract] =
            [&self.policy.policy, &self.policy.deployment, &self.contracts]
                .map(|it| covers_path(it));
        let gates: Vec<_> = self.policy.gates.iter().map(|gate| gate.is_made_of()).collect();
        let environments =
            Vec::from_iter(self.policy.environments.iter().map(|it| it.is_made_of()));
        let reflexes = Vec::from_iter(self.reflexes.iter().map(|it| named_by(it)));
        move |path| match by_name(path) {
            _ if is_policy(path) => ChangeClass::Policy,
            class if class.is_the_boards() => class,
            _ if gates.iter().any(|is_part| is_part(path)) => ChangeClass::Gates,
            _ if is_deployment(path) || environments.iter().any(|is_part| is_part(path)) => {
                ChangeClass::Deployment
            }
            _ if reflexes.iter().any(|names| names(path)) => ChangeClass::Deployment,
            _ if is_contract(path) && self.is_checked(path) => ChangeClass::CheckedContract,
            class => class,
        }
    }

    pub(crate) fn footprint(&self, touches: &[Touch]) -> Footprint {
        let class = self.class();
        let binary = touches.iter().filter(|it| it.lines.is_none()).map(|_| ChangeClass::Binary);
        Footprint {
            paths: Vec::from_iter(BTreeSet::from_iter(touches.iter().map(|it| it.path.clone()))),
            added: touches.iter().filter(|it| it.is_added).map(|it| it.path.clone()).collect(),
            lines: touches.iter().filter_map(|it| it.lines).fold(0, u32::saturating_add),
            classes: touches.iter().map(|it| class(&it.path)).chain(binary).collect(),
        }
    }
}
