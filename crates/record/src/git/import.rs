//! The input for one `git fast-import`, which writes all the objects of an append and moves no ref.

use jiff::Timestamp;

use super::{EVENTS_FILE, receipt_path};
use crate::{Body, Digest, Revision};

/// Every commit is made on this branch, which is reset before git would write it.
const SCRATCH: &str = "refs/tenet/import";
/// Fixed, so that clones with the same receipts have the same commit and nothing to exchange.
const SHELF_TIME: i64 = 946_684_800;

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
    pub(super) fn events(&mut self, parent: Option<&Revision>, events: &[u8]) {
        self.open_commit("Append events", Timestamp::now().as_second().max(0));
        if let Some(parent) = parent {
            self.line(&format!("from {parent}\ndeleteall"));
        }
        self.file(EVENTS_FILE, events);
        self.close_commit(&[EVENTS_FILE.to_owned()]);
    }

    /// A commit without parents that holds `tree` with these changes.
    pub(super) fn shelf(&mut self, tree: Option<String>, changes: &[(Digest, Body)]) {
        self.open_commit("Keep receipts", SHELF_TIME);
        if let Some(tree) = tree {
            self.line(&format!("M 040000 {tree} \"\""));
        }
        let mut written = Vec::new();
        for (digest, body) in changes {
            let path = receipt_path(digest);
            match body {
                Body::New(body) => self.file(&path, body),
                Body::Stored(blob) => self.line(&format!("M 100644 {} {path}", blob.0)),
                Body::Removed => self.line(&format!("D {path}")),
            }
            written.extend([path[..2].to_owned(), path]);
        }
        self.close_commit(&written);
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.line("done");
        self.stream
    }

    fn open_commit(&mut self, message: &str, seconds: i64) {
        self.commits += 1;
        self.line(&format!("commit {SCRATCH}\nmark :{}", self.commits));
        // Who acted is in the events. A commit is only their container, and may be remade.
        self.line(&format!("committer Tenet <tenet@localhost> {seconds} +0000"));
        self.data(format!("{message}\n").as_bytes());
    }

    /// Has git name each object that it wrote, so that their folders can be synced.
    fn close_commit(&mut self, written: &[String]) {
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
    /// `get-mark` answers with an id alone, and `ls` with `MODE TYPE ID PATH` or `missing PATH`.
    pub(super) fn parse(output: &[u8]) -> Self {
        let mut imported = Self { commits: Vec::new(), trees_and_blobs: Vec::new() };
        for line in String::from_utf8_lossy(output).lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [id] => imported.commits.push(id.to_owned()),
                [_, _, id, ..] => imported.trees_and_blobs.push(id.to_owned()),
                _ => {}
            }
        }
        imported
    }
}
