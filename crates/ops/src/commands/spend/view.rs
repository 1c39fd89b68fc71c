use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::View;
use tenet_state::{Currency, Label, Micros, Position, Spend, SpendId, Window};

use crate::output::listed;
use crate::record::Texts;
use crate::text::headline;
use crate::views::AuthorView;
use crate::writing::now;
use crate::{Access, Context, Error, Operation, Page, Render, record};

/// List the money grants with what is left of each, and the payments that are not settled
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:\n  tenet spend list\n  tenet spend list --all")]
pub struct List {
    /// Include the payments that are settled
    #[arg(long)]
    pub all: bool,
}

/// Amounts are in millionths of their currency's unit.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Purses {
    pub grants: Vec<PurseView>,
    pub payments: Vec<SpendView>,
}

/// One currency of one position's own grant.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PurseView {
    pub position: Position,
    pub currency: Currency,
    pub window: Window,
    pub each_micros: Micros,
    pub limit_micros: Micros,
    pub left_micros: Micros,
    pub counterparties: BTreeSet<Label>,
    #[schemars(with = "Option<String>")]
    pub expires: Option<Date>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SpendView {
    pub id: SpendId,
    pub position: Position,
    pub currency: Currency,
    pub counterparty: Label,
    pub text: String,
    pub reserved_micros: Micros,
    pub settled_micros: Option<Micros>,
    pub compensated_micros: Micros,
    pub author: AuthorView,
    #[schemars(with = "String")]
    pub time: Timestamp,
}

impl Operation for List {
    type Answer = Purses;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Purses, Error> {
        record::read(context, |view| {
            let (state, mut spends) = (view.state(), view.state().spends());
            spends.retain(|spend| self.all || spend.settled.is_none());
            let funded = state
                .org()
                .chart()
                .posts
                .iter()
                .filter_map(|(name, post)| Some((name, post.funds.as_ref()?)));
            let grants = funded.flat_map(|(position, funds)| {
                funds.ceilings.iter().map(|(currency, ceiling)| PurseView {
                    position: position.clone(),
                    currency: currency.clone(),
                    window: funds.window,
                    each_micros: ceiling.each,
                    limit_micros: ceiling.window,
                    left_micros: ceiling.window
                        - state.outlay(position, currency, funds.window, now()),
                    counterparties: funds.counterparties.clone(),
                    expires: funds.expires,
                })
            });
            Ok(Purses { grants: grants.collect(), payments: SpendView::all(view, &spends)? })
        })
    }
}

impl SpendView {
    pub(super) fn all(view: &View, spends: &[Spend]) -> Result<Vec<Self>, Error> {
        let texts = Texts::read(view, spends.iter().map(|it| it.earmark.text))?;
        Ok(Vec::from_iter(spends.iter().map(|spend @ Spend { earmark, .. }| Self {
            id: spend.id,
            position: earmark.position.clone(),
            currency: earmark.currency.clone(),
            counterparty: earmark.counterparty.clone(),
            text: texts.get_or_say_so(earmark.text),
            reserved_micros: earmark.amount,
            settled_micros: spend.settled,
            compensated_micros: spend.compensated,
            author: AuthorView::new(view.state(), &spend.author),
            time: spend.time,
        })))
    }

    fn line(&self) -> String {
        let Self { position, currency, counterparty, reserved_micros, compensated_micros, .. } =
            self;
        let settled = self.settled_micros.map(|paid| match paid > *reserved_micros {
            true => format!(", {paid} paid, which is more"),
            false => format!(", {paid} paid"),
        });
        let back =
            (*compensated_micros > Micros::ZERO).then(|| format!(", {compensated_micros} back"));
        let (id, rest, text) = (
            self.id.short(),
            String::from_iter(settled.into_iter().chain(back)),
            headline(&self.text, 50),
        );
        format!(
            "{id}  `{position}` to {counterparty}: {reserved_micros} {currency} reserved{rest}. {text}"
        )
    }
}

impl Render for SpendView {
    fn render(&self, page: &mut Page) {
        page.line(self.line());
    }
}

impl Render for Purses {
    fn render(&self, page: &mut Page) {
        page.section("Money grants", &self.grants, usize::MAX, |it| {
            let PurseView { position, currency, window, each_micros, limit_micros, left_micros, .. } = it;
            let until = it.expires.map(|last| format!(", until {last}")).unwrap_or_default();
            let to = listed(&it.counterparties);
            format!("`{position}`: {left_micros} of {limit_micros} {currency} left this {window}, {each_micros} at once, to {to}{until}")
        });
        page.section("Payments", &self.payments, usize::MAX, SpendView::line);
        if self.grants.is_empty() {
            page.line("No position has a money grant. `tenet spend grant` asks for one.");
        }
    }
}
