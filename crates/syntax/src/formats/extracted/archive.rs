//! An Office file: a zip of XML parts, which name each other through relationships.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::xml::{self, Step};
use super::{MAX_INFLATED_BYTES, Unreadable};

/// Opens a compound file, which is what Office wraps an encrypted document in.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
/// Opening even an empty part takes time.
const MIN_PART_BYTES: usize = 1024;

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    left_bytes: usize,
}

/// The parts that one part names, by the id that it uses: the type and path of each.
#[derive(Default)]
pub(super) struct Related(BTreeMap<String, (String, String)>);

impl Related {
    pub(super) fn by_id(&self, id: &str) -> Option<&str> {
        self.0.get(id).map(|(_, path)| path.as_str())
    }

    pub(super) fn by_type(&self, wanted: &str) -> Option<&str> {
        self.0.values().find(|(of, _)| of == wanted).map(|(_, path)| path.as_str())
    }
}

fn damaged(why: impl ToString) -> Unreadable {
    Unreadable::Damaged("Office file", why.to_string())
}

impl<'a> Archive<'a> {
    /// Also gives the path of the main part.
    pub(super) fn open(bytes: &'a [u8]) -> Result<(Self, String), Unreadable> {
        if bytes.starts_with(COMPOUND_FILE) {
            return Err(Unreadable::EncryptedOrOld);
        }
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut archive = Self { zip, left_bytes: MAX_INFLATED_BYTES };
        let main = archive.related("")?.by_type("officeDocument").map(String::from);
        Ok((archive, main.ok_or_else(|| damaged("it names no main part"))?))
    }

    pub(super) fn walk(
        &mut self,
        path: &str,
        mut visit: impl FnMut(Step) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        let part = self.zip.by_name(path).map_err(|why| damaged(format!("{path}: {why}")))?;
        // The declared size refuses most bombs at once, but it can lie.
        let (limit, mut bytes) = (self.left_bytes as u64, Vec::new());
        if part.size() > limit {
            return Err(Unreadable::Inflates(MAX_INFLATED_BYTES));
        }
        part.take(limit + 1).read_to_end(&mut bytes).map_err(damaged)?;
        let left = self.left_bytes.checked_sub(bytes.len().max(MIN_PART_BYTES));
        self.left_bytes = left.ok_or(Unreadable::Inflates(MAX_INFLATED_BYTES))?;
        // A fallback repeats its choice for older readers, and `rPh` spells out how a word sounds.
        let is_repeat = |name: &String| name == "Fallback" || name == "rPh";
        xml::walk(&encoding_rs::UTF_8.decode(&bytes).0, |step, around, _| {
            if around.iter().any(is_repeat) { Ok(()) } else { visit(step) }
        })
    }

    pub(super) fn related(&mut self, part: &str) -> Result<Related, Unreadable> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let (path, mut related) = (format!("{folder}_rels/{name}.rels"), Related::default());
        if self.zip.index_for_name(&path).is_none() {
            return Ok(related);
        }
        self.walk(&path, |step| {
            if let Step::Open("Relationship", it) = step
                && let [Some(id), Some(of), Some(target)] =
                    ["Id", "Type", "Target"].map(|a| it.get(a))
            {
                let of = of.rsplit('/').next().unwrap_or_default().to_owned();
                related.0.insert(id, (of, part_path(folder, &target)));
            }
            Ok(())
        })?;
        Ok(related)
    }
}

fn part_path(folder: &str, target: &str) -> String {
    if let Some(absolute) = target.strip_prefix('/') {
        return absolute.to_owned();
    }
    let below = target.trim_start_matches("../");
    let steps: Vec<_> = folder.split_inclusive('/').collect();
    let kept = steps.len().saturating_sub((target.len() - below.len()) / "../".len());
    steps[..kept].concat() + below
}
