//! Puts commits in order, and follows each file through its renames.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::{ChangeKind, Commit, History, Limits, PathId};

/// Gathers commits, the newest first, from histories that each number their paths in their own way.
#[derive(Default)]
pub(super) struct Builder<'a> {
    commits: Vec<Commit>,
    paths: FxHashMap<&'a str, PathId>,
}

impl<'a> Builder<'a> {
    pub(super) fn add(&mut self, commit: &Commit, name: impl Fn(PathId) -> &'a str) {
        let mut commit = commit.clone();
        renumber(&mut commit, |path| {
            let next = PathId(self.paths.len() as u32);
            *self.paths.entry(name(path)).or_insert(next)
        });
        self.commits.push(commit);
    }

    pub(super) fn finish(self, limits: Limits) -> History {
        let mut paths: Vec<_> = self.paths.into_iter().collect();
        paths.sort_unstable();
        let mut sorted = vec![PathId(0); paths.len()];
        for (place, (_, id)) in (0..).zip(&paths) {
            sorted[id.0 as usize] = PathId(place);
        }
        let mut commits = children_first(self.commits);
        commits.iter_mut().for_each(|commit| renumber(commit, |path| sorted[path.0 as usize]));
        follow_renames(&mut commits, paths.len());
        History { commits, paths: paths.into_iter().map(|(path, _)| path.into()).collect(), limits }
    }
}

fn renumber(commit: &mut Commit, mut new: impl FnMut(PathId) -> PathId) {
    for change in &mut commit.changes {
        change.path = new(change.path);
        if let ChangeKind::Renamed { from } = &mut change.kind {
            *from = new(*from);
        }
    }
}

/// Git lists by date, which a wrong clock can upset. Its own `--date-order` would walk the whole
/// history before it printed one commit.
fn children_first(commits: Vec<Commit>) -> Vec<Commit> {
    let places: FxHashMap<_, _> = commits.iter().map(|commit| &*commit.id).zip(0..).collect();
    let parents = |place: usize| commits[place].parents.iter().filter_map(|id| places.get(&**id));
    let mut children = vec![0_usize; commits.len()];
    (0..commits.len()).flat_map(parents).for_each(|&parent: &usize| children[parent] += 1);
    let mut ready: BinaryHeap<_> =
        (0..commits.len()).filter(|&place| children[place] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(commits.len());
    while let Some(Reverse(place)) = ready.pop() {
        order.push(place);
        for &parent in parents(place) {
            children[parent] -= 1;
            ready.extend((children[parent] == 0).then_some(Reverse(parent)));
        }
    }
    let mut commits: Vec<_> = commits.into_iter().map(Some).collect();
    order.into_iter().filter_map(|place| commits[place].take()).collect()
}

/// An old name keeps its file until another file takes it, so that an edit on a branch which had
/// not yet seen the rename still counts.
fn follow_renames(commits: &mut [Commit], path_count: usize) {
    // By path the file that it stands for, and by file its latest name.
    let mut files: Vec<_> = (0..path_count).collect();
    let mut names: Vec<_> = (0..path_count as u32).map(PathId).collect();
    let mut changed = Vec::new();
    for change in commits.iter().rev().flat_map(|commit| &commit.changes) {
        let path = change.path.0 as usize;
        match change.kind {
            ChangeKind::Added if names[files[path]] != change.path => {
                files[path] = names.len();
                names.push(change.path);
            }
            ChangeKind::Renamed { from } => {
                files[path] = files[from.0 as usize];
                names[files[path]] = change.path;
            }
            _ => {}
        }
        changed.push(files[path]);
    }
    let changes = commits.iter_mut().rev().flat_map(|commit| &mut commit.changes);
    changes.zip(changed).for_each(|(change, file)| change.file = names[file]);
}
