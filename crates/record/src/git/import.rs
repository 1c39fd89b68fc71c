//! The input for one `git fast-import`, which writes all the objects of an append and moves no ref.

use super::EVENTS_FILE;
use super::refs::ReceiptPlace;

/// Every commit is made on this branch, which is reset before git would write it.
const SCRATCH: &str = "refs/tenet/import";

#[derive(Default)]
pub(super) struct Import {
    stream: Vec<u8>,
    commits: usize,
}

pub(super) struct Imported {
    /// In the order that they were added.
    pub(super) commits: Vec<String>,
    pub(super) trees_and_blobs: Vec<String>,
}

impl Import {
    pub(super) fn events(&mut self, parent: Option<&str>, events: &[u8]) {
        self.open_commit("Append events");
        if let Some(parent) = parent {
            self.line(&format!("from {parent}\ndeleteall"));
        }
        self.file(EVENTS_FILE, events);
        self.close_commit(&[EVENTS_FILE]);
    }

    /// A commit without parents that holds `tree` and the new receipts.
    pub(super) fn receipts(&mut self, tree: Option<&str>, receipts: &[(ReceiptPlace, &[u8])]) {
        self.open_commit("Keep receipts");
        if let Some(tree) = tree {
            self.line(&format!("M 040000 {tree} \"\""));
        }
        let mut written = Vec::new();
        for (place, body) in receipts {
            self.file(&place.path, body);
            written.extend([place.folder.as_str(), place.path.as_str()]);
        }
        self.close_commit(&written);
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.line("done");
        self.stream
    }

    fn open_commit(&mut self, message: &str) {
        self.commits += 1;
        self.line(&format!("commit {SCRATCH}\nmark :{}", self.commits));
        // Who acted is in the events. A commit is only their container, and may be remade.
        self.line("committer Tenet <tenet@localhost> now");
        self.data(format!("{message}\n").as_bytes());
    }

    /// Has git name each object that it wrote, so that their folders can be synced.
    fn close_commit(&mut self, written: &[&str]) {
        let mark = self.commits;
        self.line(&format!("reset {SCRATCH}\n\nget-mark :{mark}\nls :{mark} \"\""));
        for path in written {
            self.line(&format!("ls :{mark} {path}"));
        }
    }

    fn file(&mut self, path: &str, content: &[u8]) {
        self.line(&format!("M 100644 inline {path}"));
        self.data(content);
    }

    fn data(&mut self, content: &[u8]) {
        self.line(&format!("data {}", content.len()));
        self.stream.extend_from_slice(content);
        self.stream.push(b'\n');
    }

    fn line(&mut self, text: &str) {
        self.stream.extend_from_slice(text.as_bytes());
        self.stream.push(b'\n');
    }
}

impl Imported {
    /// `get-mark` answers with an id alone, and `ls` with `MODE TYPE ID PATH`.
    pub(super) fn parse(output: &[u8]) -> Self {
        let mut imported = Self { commits: Vec::new(), trees_and_blobs: Vec::new() };
        for line in String::from_utf8_lossy(output).lines() {
            match line.split_whitespace().nth(2) {
                Some(id) => imported.trees_and_blobs.push(id.to_owned()),
                None => imported.commits.push(line.to_owned()),
            }
        }
        imported
    }
}
