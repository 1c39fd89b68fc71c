//! Names a cache's format after the code that writes it, so that nobody has to remember to.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{fs, io};

/// Gives the crate the hash of these files and folders, as `variable`.
pub(crate) fn export(variable: &str, writers: &[&str]) -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for writer in writers {
        println!("cargo::rerun-if-changed={writer}");
        hash(Path::new(writer), &mut hasher)?;
    }
    println!("cargo::rustc-env={variable}={:016x}", hasher.finish());
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        hasher.write(&fs::read(path)?);
        return Ok(());
    }
    let mut children =
        fs::read_dir(path)?.map(|child| Ok(child?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| hash(child, hasher))
}
