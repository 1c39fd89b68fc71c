//! The licences of the crates that are linked into the program, as its archive must carry them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::{Result, cargo, output};

/// Each text once, under the crates that ship it. One that ships none has only its licence's name.
pub(crate) fn text() -> Result<String> {
    let tree = [
        "tree",
        "--locked",
        "--package",
        "tenet",
        "--edges",
        "normal,no-proc-macro",
        "--prefix",
        "none",
    ];
    let tree = output(cargo().args(tree))?;
    let linked = BTreeSet::from_iter(
        tree.lines().map(|line| Vec::from_iter(line.split(' ').take(2)).join(" ")),
    );
    let host = ["metadata", "--locked", "--format-version", "1", "--filter-platform", "host-tuple"];
    let metadata: Value = serde_json::from_str(&output(cargo().args(host))?)?;
    let mut texts = BTreeMap::<String, Vec<String>>::new();
    for package in
        metadata["packages"].as_array().into_iter().flatten().filter(|it| !it["source"].is_null())
    {
        let [name, version, manifest, licence] = ["name", "version", "manifest_path", "license"]
            .map(|it| package[it].as_str().unwrap_or_default());
        let name = format!("{name} v{version}");
        if linked.contains(&name) {
            let mut own =
                licences_in(Path::new(manifest).parent().ok_or("a manifest has no folder")?)?;
            own.extend(own.is_empty().then(|| format!("Under {licence}.")));
            own.into_iter().for_each(|text| texts.entry(text).or_default().push(name.clone()));
        }
    }
    Ok(texts
        .iter()
        .map(|(text, names)| format!("==== {}\n\n{text}\n\n", names.join(", ")))
        .collect())
}

fn licences_in(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for file in fs::read_dir(folder)? {
        let (path, starts) = (file?.path(), ["LICENSE", "LICENCE", "COPYING", "NOTICE"]);
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        if path.is_file() && starts.iter().any(|it| name.starts_with(it)) {
            texts.push(String::from_utf8_lossy(&fs::read(path)?).trim().to_owned());
        }
    }
    Ok(texts)
}
