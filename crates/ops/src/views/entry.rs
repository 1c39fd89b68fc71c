use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_replica::View;
use tenet_state::{
    Check, Direction, Entry, EntryId, EntryKind, EntryStatus, Label, Provision, Relation,
};

use crate::freshness::{Comparison, Freshness};
use crate::record::Texts;
use crate::writing::today;
use crate::{Context, Error, Page, Render, Style};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EntryView {
    pub id: EntryId,
    pub name: Option<Label>,
    /// Null when it is redacted, or this clone lacks the receipt.
    pub text: Option<String>,
    /// Names its receipt.
    pub text_digest: Digest,
    pub redacted: bool,
    /// The first of `scopes`.
    pub scope: String,
    pub scope_kind: &'static str,
    pub scopes: Vec<ScopeView>,
    pub kind: EntryKind,
    pub always: bool,
    pub status: EntryStatus,
    pub freshness: Freshness,
    /// The last day that it holds.
    #[schemars(with = "Option<String>")]
    pub expires: Option<Date>,
    pub expired: bool,
    pub from: String,
    pub direction: Direction,
    pub pins: Vec<PinView>,
    pub checks: Vec<CheckView>,
    /// The schedule or the terms of acceptance that it puts in force, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provides: Option<String>,
    pub links: Vec<LinkView>,
    pub supersedes: Option<EntryId>,
    pub superseded_by: Option<EntryId>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ScopeView {
    pub scope: String,
    pub freshness: Freshness,
    /// Where it was followed to.
    pub now: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PinView {
    pub path: String,
    pub symbol: String,
    pub source_digest: Digest,
    pub freshness: Freshness,
    /// Where it was followed to.
    pub now: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckView {
    /// The option that proposes it: `forbid`, `forbid-import` or `forbid-reach`.
    pub kind: &'static str,
    /// The pattern or the scope.
    pub what: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LinkView {
    pub relation: Relation,
    /// The other entry.
    pub entry: EntryId,
    /// Whether it is the other that supports, contradicts or refines this one.
    pub incoming: bool,
}

/// A scope for a sentence.
pub(crate) fn in_words(scope: &str) -> &str {
    if scope == "." { "the whole repository" } else { scope }
}

fn provision_in_words(provision: &Provision, texts: &Texts) -> String {
    let it = match provision {
        Provision::Acceptance(terms) => {
            return format!("Such a job {}.", super::job::terms_in_words(terms));
        }
        Provision::Reflex(it) => {
            return crate::commands::reflex::in_words(it, |it| texts.get_or_say_so(it));
        }
        Provision::Schedule(timetable) => timetable,
    };
    let inputs = it
        .inputs
        .iter()
        .map(|(name, text)| format!(", with {name} = {:?}", texts.get_or_say_so(*text)));
    let (when, overlap) =
        (crate::workflows::in_words(&it.cadence), if it.overlap { ", overlapping" } else { "" });
    let (inputs, scopes) = (String::from_iter(inputs), crate::output::listed(&it.scopes));
    format!(
        "Schedule `{}` runs `{}` {when}{overlap}, on {scopes} of {}{inputs}. `{}` convenes it.",
        it.name, it.workflow, it.branch, it.convener
    )
}

impl EntryView {
    pub(crate) fn all(
        context: &Context,
        view: &View,
        entries: &[Entry],
    ) -> Result<Vec<Self>, Error> {
        Self::compared(view, entries, &Comparison::new(context, view, entries)?)
    }

    pub(crate) fn compared(
        view: &View,
        entries: &[Entry],
        comparison: &Comparison,
    ) -> Result<Vec<Self>, Error> {
        let words = entries.iter().flat_map(|Entry { proposal, .. }| {
            let patterns = proposal.checks.iter().filter_map(Check::pattern);
            patterns.chain(proposal.provided()).chain([proposal.text])
        });
        let texts = Texts::read(view, words)?;
        Ok(entries.iter().map(|entry| Self::new(entry, &texts, comparison)).collect())
    }

    fn new(entry: &Entry, texts: &Texts, comparison: &Comparison) -> Self {
        let proposal = &entry.proposal;
        let scopes = entry.scopes.iter().map(|scope| {
            let standing = comparison.scope(scope, &entry.pins);
            let now = standing.now.map(|now| now.to_string());
            ScopeView { scope: scope.to_string(), freshness: standing.freshness, now }
        });
        let pins = entry.pins.iter().map(|pin| {
            let standing = comparison.pin(pin);
            PinView {
                path: pin.path.clone(),
                symbol: pin.name.clone(),
                source_digest: pin.source,
                freshness: standing.freshness,
                now: standing.now.map(|now| now.to_string()),
            }
        });
        let checks = proposal.checks.iter().map(|check| {
            let (kind, what) = match check {
                Check::Forbid { pattern } => ("forbid", texts.get_or_say_so(*pattern)),
                Check::ForbidImport { target } => ("forbid-import", target.to_string()),
                Check::ForbidReach { target } => ("forbid-reach", target.to_string()),
            };
            CheckView { kind, what }
        });
        let links = entry.links.iter().map(|link| {
            let incoming = link.to == entry.id;
            LinkView {
                relation: link.relation,
                entry: if incoming { link.from } else { link.to },
                incoming,
            }
        });
        Self {
            id: entry.id,
            name: entry.name.clone(),
            text: texts.get(proposal.text),
            text_digest: proposal.text,
            redacted: texts.is_redacted(proposal.text),
            scope: entry.scope().to_string(),
            scope_kind: entry.scope().kind(),
            scopes: scopes.collect(),
            kind: proposal.kind,
            always: proposal.always,
            status: entry.status,
            freshness: comparison.freshness(entry),
            expires: entry.expires,
            expired: entry.is_expired(today()),
            from: proposal.from.to_string(),
            direction: entry.direction,
            pins: pins.collect(),
            checks: checks.collect(),
            provides: proposal.provision.as_deref().map(|it| provision_in_words(it, texts)),
            links: links.collect(),
            supersedes: proposal.supersedes,
            superseded_by: entry.successor(),
        }
    }

    /// What it is and where, with whatever is unusual about it.
    pub(crate) fn summary(&self) -> String {
        let places = self.scopes.iter().map(|it| match &it.now {
            Some(now) => format!("{now} (was {})", it.scope),
            None => in_words(&it.scope).to_owned(),
        });
        let name = self.name.iter().map(|name| format!(" `{name}`")).collect::<String>();
        let always = if self.always { ", always" } else { "" };
        let until = self.expires.map(|last| match self.expired {
            true => format!(" [expired after {last}]"),
            false => format!(", until {last}"),
        });
        let (places, until) = (Vec::from_iter(places).join(", "), until.unwrap_or_default());
        format!("{}{name} for {places}{always}{until}{}", self.kind, self.freshness.remark())
    }

    /// With its checks and links.
    pub(crate) fn render_text(&self, page: &mut Page) {
        match &self.text {
            Some(text) => page.quote(text),
            None if self.redacted => page.styled(Style::Aside, "  (its text is redacted)"),
            None => page.styled(Style::Aside, "  (this clone lacks its text)"),
        }
        for CheckView { kind, what } in &self.checks {
            let verb = match *kind {
                "forbid" => "forbids",
                "forbid-import" => "forbids importing",
                _ => "forbids reaching",
            };
            page.styled(Style::Aside, format!("  `tenet check` {verb}: {what}"));
        }
        self.provides.iter().for_each(|it| page.styled(Style::Aside, format!("  {it}")));
        for LinkView { relation, entry, incoming } in &self.links {
            page.styled(
                Style::Aside,
                match incoming {
                    true => format!("  Entry {} {relation} it.", entry.short()),
                    false => format!("  It {relation} entry {}.", entry.short()),
                },
            );
        }
    }

    pub(crate) fn render_origin(&self, page: &mut Page) {
        if self.direction != Direction::Initiative {
            page.line(format!("Comes from {}, as a {}.", self.from, self.direction));
        }
        self.supersedes
            .iter()
            .for_each(|it| page.line(format!("Supersedes entry {}.", it.short())));
        self.superseded_by
            .iter()
            .for_each(|it| page.line(format!("Superseded by entry {}.", it.short())));
        for pin in &self.pins {
            let now = pin.now.iter().map(|now| format!(", now {now}")).collect::<String>();
            page.line(format!("Pins {}::{} ({}{now}).", pin.path, pin.symbol, pin.freshness));
        }
    }
}

impl Render for EntryView {
    fn render(&self, page: &mut Page) {
        let status = match self.status {
            EntryStatus::Ratified => String::new(),
            other => format!("{other} "),
        };
        page.styled(Style::Label, format!("{}  {status}{}", self.id.short(), self.summary()));
        self.render_text(page);
    }
}
