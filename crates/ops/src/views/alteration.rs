use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{Alteration, Entry, Pin, Scope};

use super::EntryView;
use crate::freshness::Comparison;
use crate::record::Texts;
use crate::{Error, Page, Render, Style};

/// A diff of a huge symbol is cut off here in the text. The JSON has all of it.
const MAX_DIFF_LINES: usize = 80;

/// What a revision asks.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AlterationView {
    /// `reaffirm`, `bind`, `unbind`, `link` or `unlink`.
    pub kind: &'static str,
    pub summary: String,
    /// For a link, the entry at its other end.
    pub other: Option<EntryView>,
    /// How the code that it would pin differs from that which is pinned.
    pub drift: Vec<Drift>,
}

/// How a symbol differs from its pin.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Drift {
    /// Null for a symbol that was not pinned.
    pub was: Option<String>,
    /// Null for one that is gone.
    pub now: Option<String>,
    /// A unified diff. Null where a source is redacted, or this clone lacks it.
    pub diff: Option<String>,
}

pub(crate) fn in_words(change: &Alteration, entry: &str) -> String {
    match change {
        Alteration::Reaffirm { before, scopes, expires, .. } => {
            let scopes =
                (before != scopes).then(|| Vec::from_iter(scopes.iter().map(Scope::to_string)));
            let at = scopes.iter().map(|all| format!(" at {}", all.join(", "))).collect::<String>();
            let until = expires.map_or(", with no expiry".into(), |last| format!(", until {last}"));
            format!("reaffirm entry {entry}{at}{until}")
        }
        Alteration::Bind { scope, .. } => format!("bind entry {entry} to {scope}"),
        Alteration::Unbind { scope } => format!("unbind entry {entry} from {scope}"),
        Alteration::Link { relation, to } => {
            format!("record that entry {entry} {relation} {}", to.short())
        }
        Alteration::Unlink { relation, to } => {
            format!("withdraw that entry {entry} {relation} {}", to.short())
        }
    }
}

impl AlterationView {
    /// Pins are compared only while it `is_pending`, since the entry has them once it is approved.
    pub(super) fn new(
        view: &View,
        entry: &Entry,
        change: &Alteration,
        is_pending: bool,
    ) -> Result<Self, Error> {
        let (kind, other, old) = match change {
            Alteration::Reaffirm { .. } => ("reaffirm", None, &entry.pins[..]),
            Alteration::Bind { .. } => ("bind", None, &[][..]),
            Alteration::Unbind { .. } => ("unbind", None, &[][..]),
            Alteration::Link { to, .. } => ("link", view.state().entry(*to), &[][..]),
            Alteration::Unlink { to, .. } => ("unlink", view.state().entry(*to), &[][..]),
        };
        Ok(Self {
            kind,
            summary: in_words(change, &entry.id.short()),
            other: EntryView::compared(view, other.as_slice(), &Comparison::default())?.pop(),
            drift: if is_pending { Drift::between(view, old, change.pins())? } else { Vec::new() },
        })
    }
}

impl Drift {
    /// Each side is a symbol, with its source if that can be had.
    pub(crate) fn new(
        was: Option<(Scope, Option<String>)>,
        now: Option<(Scope, Option<String>)>,
    ) -> Self {
        let source = |side: &Option<(Scope, Option<String>)>| match side {
            Some((_, source)) => source.as_ref().map(|source| format!("{source}\n")),
            None => Some(String::new()),
        };
        let diff = source(&was).zip(source(&now)).map(|(was, now)| {
            let mut config = similar::TextDiff::configure();
            config.timeout(std::time::Duration::from_secs(1));
            config.diff_lines(&was, &now).unified_diff().to_string()
        });
        let [was, now] = [was, now].map(|side| side.map(|(scope, _)| scope.to_string()));
        Self { was, now, diff }
    }

    /// Pins of one symbol are paired, and then the rest in their order.
    fn between(view: &View, old: &[Pin], new: &[Pin]) -> Result<Vec<Self>, Error> {
        let texts = Texts::read(view, old.iter().chain(new).map(|pin| pin.source))?;
        let side = |pin: &Pin| (pin.scope(), texts.get(pin.source));
        let same =
            |pin: &Pin, among| <&[Pin]>::into_iter(among).find(|it| it.scope() == pin.scope());
        let mut left = old.iter().filter(|pin| same(pin, new).is_none());
        let mut pairs: Vec<_> =
            new.iter().map(|pin| (same(pin, old).or_else(|| left.next()), Some(pin))).collect();
        pairs.extend(left.map(|pin| (Some(pin), None)));
        let pairs = pairs.into_iter().map(|(old, new)| (old.map(side), new.map(side)));
        Ok(pairs.filter(|(old, new)| old != new).map(|(old, new)| Self::new(old, new)).collect())
    }
}

impl Render for Drift {
    fn render(&self, page: &mut Page) {
        page.line(match (&self.was, &self.now) {
            (Some(was), Some(now)) if was != now => format!("  {was} is now {now}"),
            (Some(was), None) => format!("  {was} is gone"),
            (None, now) => format!("  {} is newly pinned", now.as_deref().unwrap_or_default()),
            (Some(was), _) => format!("  {was}, since it was pinned"),
        });
        let Some(diff) = &self.diff else {
            return page.styled(
                Style::Aside,
                "    (one side is redacted, unreadable or not in this clone)",
            );
        };
        page.code(diff, MAX_DIFF_LINES);
    }
}
