//! Protected bodies. The record has only a notice of each, and the clone that wrote one, or opened
//! it to work on it, keeps it here under that notice's receipt.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use tenet_record::Digest;
use tenet_state::DataClass;

use crate::{Context, Error};

pub(crate) const START: &str = "(Withheld as ";

pub(crate) fn folder(context: &Context) -> PathBuf {
    super::folder(context).join("withheld")
}

pub(crate) fn notice(data: DataClass, body: &[u8]) -> String {
    format!("{START}{data} data, in the clone that wrote it. Its digest is {}.)", Digest::of(body))
}

pub(crate) fn keep(context: &Context, receipt: Digest, body: &[u8]) -> Result<(), Error> {
    let (home, folder) = (super::folder(context), folder(context));
    let _turn = super::lock(&home)?;
    let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    made.map_err(|error| super::failed("write", &folder, error))?;
    super::write(&home, &folder.join(receipt.to_string()), body)
}

/// Absent unless this clone has it, and for a guest.
pub(crate) fn body(context: &Context, receipt: Digest) -> Option<Vec<u8>> {
    context.check_own().ok()?;
    fs::read(folder(context).join(receipt.to_string())).ok()
}

pub(crate) fn text(context: &Context, receipt: Digest) -> Option<String> {
    String::from_utf8(body(context, receipt)?).ok()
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
