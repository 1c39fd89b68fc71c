use std::process::Stdio;

use tenet_git::{Checkout, GitError};

use crate::{RecordError, RecordId, Revision, Shelf, Slot, Tips};

pub const RECORD_REF: &str = "refs/tenet/record";
const FOLDER: &str = "refs/tenet/";
const FORMER: &str = "refs/tenet/former/";

/// A slot's name in a clone, which no setting changes.
pub(super) fn name(slot: Slot) -> String {
    match slot {
        Slot::Record => RECORD_REF.to_owned(),
        Slot::Shared => format!("{FOLDER}shared"),
        Slot::Shelf(shelf) => format!("{FOLDER}receipts/{shelf}"),
        Slot::Former(record) => format!("{FORMER}{record}"),
    }
}

fn slot(ref_name: &str) -> Option<Slot> {
    if let Some(record) = ref_name.strip_prefix(FORMER) {
        return Some(Slot::Former(RecordId(record.parse().ok()?)));
    }
    let mut slots = [Slot::Record, Slot::Shared].into_iter().chain(Shelf::all().map(Slot::Shelf));
    slots.find(|slot| name(*slot) == ref_name)
}

pub(super) fn tips(checkout: &Checkout) -> Result<Tips, RecordError> {
    let mut command = checkout.command();
    command.stdout(Stdio::piped());
    let args = ["for-each-ref", "--format=%(refname) %(objectname) %(objecttype)", FOLDER];
    let output = match tenet_git::finish(command, &args, b"") {
        Err(GitError::Failed { stderr, .. }) => return Err(RecordError::Damaged(stderr)),
        other => other?,
    };
    // Git passes over a ref that it cannot parse, with a warning, as if it were absent.
    let warnings = String::from_utf8_lossy(&output.stderr);
    let is_ours = |line: &&str| line.starts_with("warning: ignoring") && line.contains(FOLDER);
    if let Some(warning) = warnings.lines().find(is_ours) {
        return Err(RecordError::Damaged(format!("git reports \"{warning}\"")));
    }
    let mut tips = Tips::new();
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let [name, commit, kind] = line.split(' ').collect::<Vec<_>>()[..]
            && let Some(slot) = slot(name)
        {
            if kind != "commit" {
                return Err(RecordError::Damaged(format!("{name} is a {kind}, not a commit")));
            }
            tips.insert(slot, Revision(commit.to_owned()));
        }
    }
    Ok(tips)
}
