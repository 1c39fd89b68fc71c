//! What this clone knows to be shared, as the rows of the database's projection.

use tenet_embed::{Embedder, Kind, Pace, Provider};
use tenet_graph::Index;
use tenet_graph::history::Snapshot;
use tenet_record::{Digest, GitRemote, LedgerError, RecordError};
use tenet_replica::View;
use tenet_state::{CommitId, Scope};
use tenet_team::{
    BindingRow, Database, DisclosureRow, EntryRow, PartRow, PersonRow, PositionRow, Projection,
    Role, SignalRow, Stamp, Structure,
};

use crate::commands::sync::has_remote;
use crate::record::{self, Texts};
use crate::scopes::symbol_scope;
use crate::{Context, Error, changing, similar};

/// Each lost race means that another server has projected.
const MAX_ROUNDS: usize = 8;
/// A commit with more has only its files projected.
const MAX_PARTS: usize = 200_000;
const TEXTS_AT_ONCE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// What a sync can afford.
    Record,
    /// With the structure of the code.
    All,
    /// As `All`, whatever the database has.
    Anew,
}

/// Projects the record if this login may, and says whether it may.
pub(crate) fn follow(context: &Context, database: &Database) -> Result<bool, Error> {
    let may = database.role()? >= Role::Server;
    may.then(|| update(context, database, Depth::Record)).transpose().map(|_| may)
}

/// Counts the rows that came or went. A clone that is behind the projection leaves it as it is.
pub(crate) fn update(context: &Context, database: &Database, depth: Depth) -> Result<usize, Error> {
    let commit = if depth == Depth::Record { None } else { shared_commit(context)? };
    let mut structure = None;
    for _ in 0..MAX_ROUNDS {
        let (stamp, is_anew) = (database.stamp()?, depth == Depth::Anew);
        let record = of_shared(context, |view| {
            let chain = view.state().chain();
            let is_due = is_anew || (chain != stamp.chain && chain.count >= stamp.chain.count);
            is_due.then(|| rows(view)).transpose()
        })?;
        let commit = commit
            .as_ref()
            .filter(|(commit, commits)| is_anew || is_newer(commit, *commits, &stamp));
        if let Some((commit, commits)) = commit.filter(|_| structure.is_none()) {
            let snapshot = Snapshot::of(context.checkout())?;
            let parts = context
                .index_of(snapshot.move_to(commit.as_str())?, |index, _| Ok(parts(index)))?;
            structure = Some(Structure { commit: commit.clone(), commits: *commits, parts });
        }
        match (record.flatten(), commit.and(structure.as_ref())) {
            (None, None) => return Ok(0),
            (record, structure) => {
                match database.project(&stamp, (record.as_ref(), structure), is_anew) {
                    Err(LedgerError::Moved) => {}
                    done => return Ok(done?),
                }
            }
        }
    }
    Err(LedgerError::Moved.into())
}

/// Two commits with histories of one length are ordered by their ids, so that servers agree.
pub(crate) fn is_newer(commit: &CommitId, commits: usize, stamp: &Stamp) -> bool {
    (commits, Some(commit.as_str())) > (stamp.commits, stamp.commit.as_deref())
}

/// Absent while nothing is shared. A clone with no remote has nobody to keep anything from.
pub(crate) fn of_shared<T>(
    context: &Context,
    mut question: impl FnMut(&View) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    record::read(context, |view| {
        // The ledger's receipts can be redacted too.
        view.check_no_lag()?;
        match view.as_shared()? {
            Some(shared) => question(&shared).map(Some),
            None => (!has_remote(context)?).then(|| question(view)).transpose(),
        }
    })
}

/// The tip of the remote's main branch as this clone last fetched it, and the length of its history.
pub(crate) fn shared_commit(context: &Context) -> Result<Option<(CommitId, usize)>, Error> {
    let checkout = context.checkout();
    let names = match GitRemote::configured(checkout) {
        Err(RecordError::NoRemote(_)) => vec!["HEAD".to_owned()],
        remote => {
            let (remote, own) =
                (remote?, changing::ask(checkout, &["symbolic-ref", "-q", "--short", "HEAD"])?);
            let branches = ["HEAD".to_owned()].into_iter().chain(own);
            branches.map(|branch| format!("refs/remotes/{}/{branch}", remote.name())).collect()
        }
    };
    for name in names {
        if let Some(commit) = changing::resolve(checkout, &name)? {
            let commits = changing::git(checkout, &["rev-list", "--count", commit.as_str()])?;
            return Ok(Some((commit, commits.parse().map_err(Error::internal)?)));
        }
    }
    Ok(None)
}

fn rows(view: &View) -> Result<Projection, Error> {
    let (state, org) = (view.state(), view.state().org());
    let entries = state.entries();
    let texts = Texts::read(view, entries.iter().map(|it| it.proposal.text))?;
    let mut all = Projection {
        chain: state.chain(),
        redactions: Vec::from_iter(state.redacted()),
        ..Projection::default()
    };
    for entry in entries {
        let (key, receipt, status, expires) =
            (entry.id, entry.proposal.text, entry.status, entry.expires);
        let binding =
            |it: &Scope| BindingRow { entry: key, scope: it.to_string(), kind: it.kind() };
        all.bindings.extend(entry.scopes.iter().map(binding));
        all.entries.push(EntryRow {
            key,
            kind: entry.proposal.kind,
            status,
            receipt,
            text: texts.get(receipt),
            expires,
        });
    }
    all.signals.extend(state.signals().into_iter().map(|it| SignalRow {
        key: tenet_state::Signal::id(it.kind, &it.source),
        kind: it.kind,
        source: it.source.to_string(),
        count: it.count,
        open: it.open.len(),
        severity: it.severity,
        proposal: it.proposal,
    }));
    let posts = &org.chart().posts;
    all.positions.extend(posts.keys().chain(org.positions()).map(|position| PositionRow {
        key: position.clone(),
        parent: posts.get(position).map(|post| post.placing.parent.clone()),
        owner: org.owner_at(position).unwrap_or_default(),
        holders: org.holders(position),
    }));
    all.people.extend(org.people().map(|it| PersonRow {
        key: it.id,
        email: it.email.clone(),
        owner: org.owner_of(it.id),
        has_retired: org.has_retired(it.id),
    }));
    all.disclosures.extend(state.disclosures().into_iter().filter_map(|it| {
        let person = org.person_id(&it.reader)?;
        Some(DisclosureRow {
            key: it.id(),
            person,
            data: it.data,
            receipt: it.receipt,
            purpose: it.purpose,
        })
    }));
    Ok(all)
}

fn parts(index: &Index) -> Vec<PartRow> {
    let part = |scope: Scope, kind, line| {
        let parent = scope.parent().unwrap_or(Scope::Root).to_string();
        PartRow { scope: scope.to_string(), parent, kind, line }
    };
    let files = Vec::from_iter(index.paths_from(""));
    let symbols: usize = files.iter().map(|(file, _)| index.size(*file).symbols as usize).sum();
    let mut parts = Vec::new();
    for (file, path) in &files {
        parts.push(part(Scope::File { path: path.to_string() }, "file", None));
        if files.len() + symbols <= MAX_PARTS {
            parts.extend(index.symbols_in(*file).map(|it| {
                let symbol = index.symbol(it);
                part(symbol_scope(index, it), symbol.kind.name(), Some(symbol.line))
            }));
        }
    }
    parts
}

/// What vectors are kept under, so that only those of one model are compared.
pub(crate) fn model(provider: &Provider) -> Digest {
    Digest::of(provider.identity())
}

/// Gives the ratified texts their vectors, if this clone has embeddings on, and counts the new ones.
pub(crate) fn embed(context: &Context, database: &Database) -> Result<usize, Error> {
    if !similar::cache(context).exists() {
        return Ok(0);
    }
    let (provider, mut done) = (Provider::configured(context.checkout())?, 0);
    let embedder =
        std::cell::LazyCell::new(|| Embedder::open(&provider, Pace::Bulk).map_err(Error::from));
    while !context.host.is_stopped() {
        let new = database.unembedded(model(&provider), TEXTS_AT_ONCE)?;
        if new.is_empty() {
            break;
        }
        let texts = Vec::from_iter(new.iter().map(|(_, text)| text.as_str()));
        let vectors = embedder.as_ref().map_err(Clone::clone)?.embed(&texts, Kind::Prose)?;
        let rows =
            new.iter().zip(&vectors).map(|((receipt, _), vector)| (*receipt, vector.steps()));
        database.embed(model(&provider), &Vec::from_iter(rows))?;
        done += new.len();
    }
    Ok(done)
}
