//! The texts of protected tasks. The record has only a notice with their digest, and the clone
//! that wrote one keeps it here, under that notice's receipt.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use tenet_record::Digest;
use tenet_state::DataClass;

use crate::{Context, Error};

pub(crate) fn folder(context: &Context) -> PathBuf {
    super::folder(context).join("withheld")
}

pub(crate) fn notice(data: DataClass, text: &str) -> String {
    format!(
        "(Withheld as {data} data, in the clone that wrote it. Its digest is {}.)",
        Digest::of(text)
    )
}

pub(crate) fn keep(context: &Context, receipt: Digest, text: &str) -> Result<(), Error> {
    let (home, folder) = (super::folder(context), folder(context));
    let _turn = super::lock(&home)?;
    let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    made.map_err(|error| super::failed("write", &folder, error))?;
    super::write(&home, &folder.join(receipt.to_string()), text.as_bytes())
}

/// Absent unless this clone wrote it, and for a guest.
pub(crate) fn text(context: &Context, receipt: Digest) -> Option<String> {
    context.check_own().ok()?;
    fs::read_to_string(folder(context).join(receipt.to_string())).ok()
}

pub(crate) fn follow_redactions(
    context: &Context,
    redacted: &BTreeSet<Digest>,
) -> Result<(), Error> {
    let paths = redacted.iter().map(|receipt| folder(context).join(receipt.to_string()));
    paths.filter(|path| path.exists()).try_for_each(|path| {
        fs::remove_file(&path).map_err(|error| super::failed("remove", &path, error))
    })
}
