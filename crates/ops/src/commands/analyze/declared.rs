//! The declared architecture: the `[[part]]` tables of `tenet.toml`, and the ratified checks on the graph.

use serde::Deserialize;
use tenet_graph::Index;
use tenet_state::Scope;

use crate::checking::{self, FindingKind};
use crate::freshness::Tree;
use crate::output::listed;
use crate::scopes::Resolver;
use crate::writing::today;
use crate::{Code, Context, Error};

const MAX_PARTS: usize = 500;

pub(super) struct Declared {
    pub(super) name: String,
    /// Empty if it is nowhere.
    pub(super) scopes: Vec<Scope>,
    /// Where `tenet.toml` declares it. Absent for one that only checks name.
    pub(super) line: Option<u32>,
    /// Those of its scopes that hold nothing, as they are written.
    pub(super) absent: Vec<String>,
    pub(super) bans: Vec<Ban>,
}

pub(super) struct Ban {
    pub(super) target: Target,
    pub(super) is_transitive: bool,
    /// Who says so.
    pub(super) origin: String,
}

pub(super) enum Target {
    /// The places of other parts of `tenet.toml`.
    Parts(Vec<usize>),
    Scopes(Vec<Scope>),
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    part: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    name: toml::Spanned<String>,
    at: Scopes,
    may_use: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`at` takes a scope, or a list of them")]
enum Scopes {
    One(String),
    Many(Vec<String>),
}

/// Those of `tenet.toml` first.
pub(super) fn read(
    context: &Context,
    index: &Index,
    gaps: &mut Vec<String>,
) -> Result<Vec<Declared>, Error> {
    let mut parts = from_settings(&context.at(context.checkout().root())?, index)?;
    let mut view = context.replica()?.view()?;
    let rules = view.ask(|view| {
        let mut entries = view.state().ratified();
        entries.retain(|it| {
            !it.is_expired(today())
                && it.proposal.checks.iter().any(|check| check.pattern().is_none())
        });
        Tree::open(context, index, None, |tree| checking::rules(tree, view, &entries, gaps))
    })?;
    for rule in rules {
        let Some(target) = rule.target else { continue };
        let mut place = |name: String, scopes: &[Scope]| {
            let known = parts.iter().position(|it| {
                if scopes.is_empty() { it.name == name } else { it.scopes == scopes }
            });
            known.unwrap_or_else(|| {
                parts.push(Declared {
                    name,
                    scopes: scopes.to_vec(),
                    line: None,
                    absent: Vec::new(),
                    bans: Vec::new(),
                });
                parts.len() - 1
            })
        };
        let inside = place(listed(&rule.inside.scopes), &rule.inside.scopes);
        place(rule.what, &target.scopes);
        let (is_transitive, origin) =
            (rule.kind == FindingKind::ForbidReach, format!("entry {}", rule.entry.short()));
        parts[inside].bans.push(Ban {
            target: Target::Scopes(target.scopes),
            is_transitive,
            origin,
        });
    }
    Ok(parts)
}

fn from_settings(context: &Context, index: &Index) -> Result<Vec<Declared>, Error> {
    let hint = "Mend tenet.toml. Each [[part]] takes a `name`, the scopes `at`, and the names that it `may_use`.";
    let bad = |why: String| Error::new(Code::BadSetting, why, hint);
    let File { part: tables } =
        tenet_graph::read_settings(context.checkout().root()).map_err(|it| bad(it.to_string()))?;
    if tables.len() > MAX_PARTS {
        return Err(bad(format!(
            "tenet.toml declares {} parts, and the limit is {MAX_PARTS}",
            tables.len()
        )));
    }
    let lines = tenet_graph::Lines::of(
        &index.file("tenet.toml").map(|it| index.source(it)).unwrap_or_default(),
    );
    let place = |name: &str| {
        tables.iter().position(|it| it.name.get_ref().trim().eq_ignore_ascii_case(name.trim()))
    };
    let declared = |(own, table): (usize, &Table)| {
        let (name, line) =
            (table.name.get_ref().trim().to_owned(), lines.line_at(table.name.span().start as u32));
        if place(&name) != Some(own) {
            return Err(bad(format!("tenet.toml:{line}: two parts are named `{name}`")));
        }
        let known = |used: &String| {
            place(used).ok_or_else(|| {
                bad(format!("tenet.toml:{line}: `{name}` may use `{used}`, which is no part"))
            })
        };
        let allowed = table
            .may_use
            .as_ref()
            .map(|it| it.iter().map(known).collect::<Result<Vec<_>, _>>())
            .transpose()?;
        let others = allowed.map(|allowed| {
            Vec::from_iter((0..tables.len()).filter(|it| *it != own && !allowed.contains(it)))
        });
        let ban = others.map(|it| Ban {
            target: Target::Parts(it),
            is_transitive: false,
            origin: "tenet.toml".into(),
        });
        let mut part = Declared {
            name,
            scopes: Vec::new(),
            line: Some(line),
            absent: Vec::new(),
            bans: Vec::from_iter(ban),
        };
        let typed = match &table.at {
            Scopes::One(one) => std::slice::from_ref(one),
            Scopes::Many(many) => many,
        };
        for typed in typed {
            match Resolver::new(context, index).scope(typed) {
                Ok(scope) => part.scopes.push(scope),
                Err(error) if matches!(error.code, Code::UnknownScope | Code::UnknownSymbol) => {
                    part.absent.push(typed.clone())
                }
                Err(error) => return Err(bad(format!("tenet.toml:{line}: {error}"))),
            }
        }
        Ok(part)
    };
    tables.iter().enumerate().map(declared).collect()
}
