//! The paths of a work tree. Git lists them, so its ignore rules hold to the letter.

use tenet_git::{Checkout, GitError};

const MAX_SUBMODULE_DEPTH: usize = 8;

/// Tracked paths, untracked ones that are not ignored, and those of submodules, in order.
pub(super) fn discover(checkout: &Checkout) -> Result<Vec<Box<[u8]>>, GitError> {
    let mut paths = Vec::new();
    list(checkout, b"", 0, &mut paths)?;
    // A stable sort is quick on the two sorted runs that git prints.
    paths.sort();
    paths.dedup();
    Ok(paths)
}

fn list(
    checkout: &Checkout,
    prefix: &[u8],
    depth: usize,
    paths: &mut Vec<Box<[u8]>>,
) -> Result<(), GitError> {
    let listing =
        checkout.run(&["ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"])?;
    for row in listing.split(|&byte| byte == 0) {
        let path = match row {
            // Another repository or work tree inside this one.
            [b'?', .., b'/'] => continue,
            [b'?', b' ', path @ ..] => path,
            _ => match memchr::memchr(b'\t', row) {
                Some(tab) => &row[tab + 1..],
                None => continue,
            },
        };
        let is_submodule = row[0] != b'?' && row[2..].starts_with(b"160000");
        match is_submodule.then(|| submodule(checkout, path)).flatten() {
            Some(inner) if depth < MAX_SUBMODULE_DEPTH => {
                list(&inner, &[prefix, path, b"/"].concat(), depth + 1, paths)?;
            }
            _ => paths.push([prefix, path].concat().into()),
        }
    }
    Ok(())
}

/// The submodule at `path`, if it is checked out.
fn submodule(checkout: &Checkout, path: &[u8]) -> Option<Checkout> {
    let folder = checkout.root().join(str::from_utf8(path).ok()?);
    Checkout::discover(&folder).ok().filter(|inner| inner.root() == folder)
}
