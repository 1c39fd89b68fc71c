//! What documents and manifests name.

use tenet_syntax::Site;

use super::{Outcome, Resolver};
use crate::FileId;

impl Resolver<'_> {
    /// A site of a file that is not code.
    pub(super) fn link(&self, _file: FileId, _site: &Site) -> Outcome {
        Outcome::default()
    }
}
