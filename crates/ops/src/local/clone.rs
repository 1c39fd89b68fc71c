//! What a clone must remember of itself, so that two clones never both win.

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tenet_record::Digest;

use super::Kept;
use crate::{Context, Error};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ThisClone {
    /// Names it in a reservation, a deploy and a leader's lease.
    id: Option<Digest>,
    /// Whether it has begun a push of its record, which may have arrived though it seemed to fail.
    pub(crate) has_offered: bool,
}

impl Kept for ThisClone {
    const NAME: &'static str = "clone.json";
}

impl ThisClone {
    /// Absent until something has needed one.
    pub(crate) fn known_id(context: &Context) -> Result<Option<Digest>, Error> {
        Ok(Self::read(context)?.id)
    }

    pub(crate) fn id(context: &Context) -> Result<Digest, Error> {
        if let Some(id) = Self::known_id(context)? {
            return Ok(id);
        }
        Self::replace(context, || {
            let kept = Self::read(context)?;
            let id = kept.id.map_or_else(Digest::random, Ok)?;
            Ok((Self { id: Some(id), ..kept }, id))
        })
    }

    /// As [`Self::id`], and another for each copy of the clone, which shares no lock with it.
    pub(crate) fn place(context: &Context) -> Result<Digest, Error> {
        let folder = context.checkout().common_dir();
        let inode = folder.metadata().map_err(|error| super::failed("read", folder, error))?.ino();
        Ok(Digest::of(format!("{}\n{}\n{inode}", Self::id(context)?, Self::host())))
    }

    pub(crate) fn host() -> &'static str {
        static NAME: LazyLock<String> = LazyLock::new(|| {
            let name =
                Command::new("uname").arg("-n").output().map(|it| it.stdout).unwrap_or_default();
            String::from_utf8_lossy(&name).trim().to_owned()
        });
        &NAME
    }

    pub(crate) fn note_offer(context: &Context) -> Result<(), Error> {
        if Self::read(context)?.has_offered {
            return Ok(());
        }
        Self::replace(context, || Ok((Self { has_offered: true, ..Self::read(context)? }, ())))
    }
}
