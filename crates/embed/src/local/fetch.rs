//! The only code that downloads a model.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use tenet_http::{Url, cause};

use super::folder::copy;
use super::{ModelFolder, Pin, PinnedModel};
use crate::provider::variable;
use crate::{EmbedError, Pace};

const PUBLIC_HUB: &str = "https://huggingface.co";
const MAX_SILENCE: Duration = Duration::from_secs(60);

impl ModelFolder {
    /// `$HF_ENDPOINT`, or else the public one.
    pub fn hub() -> String {
        variable("HF_ENDPOINT").unwrap_or_else(|| PUBLIC_HUB.to_owned())
    }

    /// Downloads each file that is absent or not as pinned, and gives how many bytes that took.
    /// `progress` is told the bytes so far and in all.
    pub fn fetch(&self, hub: &str, mut progress: impl FnMut(u64, u64)) -> Result<u64, EmbedError> {
        // A whole model may be in a folder that cannot be written.
        if self.check(Pace::Bulk).is_ok() {
            return Ok(0);
        }
        // With one writer, a part can have a fixed name, and killed downloads do not pile up.
        let _lock = crate::cache::lock(self.path(), || {}).map_err(|it| self.unwritable(it))?;
        let wanted = self.model.files.iter().filter(|pin| self.open(pin, Pace::Bulk).is_err());
        let wanted: Vec<_> = wanted.collect();
        let (mut done, total) = (0, wanted.iter().map(|pin| pin.bytes).sum());
        for pin in wanted {
            let path = self.path().join(pin.name);
            let part = path.with_added_extension("part");
            let outcome = self
                .download(hub, pin, &part, |bytes| progress(done + bytes, total))
                .and_then(|()| fs::rename(&part, path).map_err(|error| self.unwritable(error)));
            outcome.inspect_err(|_| _ = fs::remove_file(part))?;
            done += pin.bytes;
        }
        Ok(total)
    }

    fn download(
        &self,
        hub: &str,
        pin: &Pin,
        part: &Path,
        progress: impl FnMut(u64),
    ) -> Result<(), EmbedError> {
        let PinnedModel { name, revision, .. } = self.model;
        let url = Url::join(hub, &format!("/{name}/resolve/{revision}/{}", pin.name));
        let url = url.ok_or_else(|| EmbedError::Setting {
            name: "HF_ENDPOINT".to_owned(),
            problem: "must be an http:// or https:// address",
        })?;
        let failed = |problem| EmbedError::Fetch { url: url.shown(), problem };
        let response =
            url.download_client(MAX_SILENCE).and_then(|it| it.get(url.to_send(None)).send());
        let response = response.map_err(|error| failed(cause(&error)))?;
        if response.status() != 200 {
            return Err(failed(format!("the server answered {}", response.status())));
        }
        let file = File::create(part).map_err(|error| self.unwritable(error))?;
        let body = response.take(pin.bytes + 1);
        let (bytes, sha256) = copy(body, &file, progress).map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => self.unwritable(error),
            _ => failed(format!("the download is cut short: {}", cause(&error))),
        })?;
        let checked = pin.check_size(bytes).and_then(|()| pin.check_sum(&sha256));
        checked.map_err(|problem| failed(format!("the download {problem}")))?;
        file.sync_all().map_err(|error| self.unwritable(error))
    }

    fn unwritable(&self, error: io::Error) -> EmbedError {
        EmbedError::WriteModel(self.path().to_owned(), error)
    }
}
