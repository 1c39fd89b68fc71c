use std::collections::BTreeMap;
use std::process::Stdio;

use tenet_git::{Checkout, GitError};

use crate::{Digest, RecordError};

const DEFAULT_RECORD: &str = "refs/tenet/record";
const DEFAULT_RECEIPTS: &str = "refs/tenet/receipts";

#[derive(Debug)]
pub(super) struct RefNames {
    pub(super) record: String,
    /// The folder of the sixteen refs of receipts.
    pub(super) receipts: String,
}

pub(super) struct ReceiptPlace {
    pub(super) ref_name: String,
    pub(super) folder: String,
    pub(super) path: String,
}

impl RefNames {
    pub(super) fn configured(checkout: &Checkout) -> Result<Self, RecordError> {
        let setting = checkout.run(&["config", "--default", "", "--get", "tenet.ref"])?;
        let setting = String::from_utf8_lossy(&setting);
        let record = match setting.trim() {
            "" | DEFAULT_RECORD => {
                return Ok(Self {
                    record: DEFAULT_RECORD.into(),
                    receipts: DEFAULT_RECEIPTS.into(),
                });
            }
            full if full.starts_with("refs/") => full.to_owned(),
            branch => format!("refs/heads/{branch}"),
        };
        match checkout.run(&["check-ref-format", &record]) {
            Ok(_) => Ok(Self { receipts: format!("{record}-receipts"), record }),
            Err(GitError::Failed { .. }) => Err(RecordError::BadRef(setting.trim().to_owned())),
            Err(error) => Err(error.into()),
        }
    }

    pub(super) fn receipt(&self, digest: &Digest) -> ReceiptPlace {
        let hex = digest.to_string();
        ReceiptPlace {
            ref_name: format!("{}/{}", self.receipts, &hex[..1]),
            folder: hex[1..3].to_owned(),
            path: format!("{}/{hex}", &hex[1..3]),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Tip {
    pub(super) commit: String,
    pub(super) tree: String,
}

pub(super) type Tips = BTreeMap<String, Tip>;

/// The refs at or under `names`.
pub(super) fn tips(checkout: &Checkout, names: &[&str]) -> Result<Tips, RecordError> {
    let mut command = checkout.command();
    command.stdout(Stdio::piped());
    let args = [&["for-each-ref", "--format=%(refname) %(objectname) %(tree)"], names].concat();
    let output = match tenet_git::finish(command, &args, b"") {
        Err(GitError::Failed { stderr, .. }) => return Err(RecordError::Damaged(stderr)),
        other => other?,
    };
    // Git passes over a ref that it cannot parse, with a warning, as if it were absent.
    let warnings = String::from_utf8_lossy(&output.stderr);
    let is_ours = |line: &&str| {
        line.starts_with("warning: ignoring") && names.iter().any(|name| line.contains(name))
    };
    if let Some(warning) = warnings.lines().find(is_ours) {
        return Err(RecordError::Damaged(format!("git reports \"{warning}\"")));
    }
    let listing = String::from_utf8_lossy(&output.stdout);
    let tips = listing.lines().map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        [name, commit, tree] if !tree.is_empty() => {
            Ok((name.to_owned(), Tip { commit: commit.to_owned(), tree: tree.to_owned() }))
        }
        _ => Err(RecordError::Damaged(format!("{} is not a commit", line.trim_end()))),
    });
    tips.collect()
}
