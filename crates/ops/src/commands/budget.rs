//! What models may cost, and have cost.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{
    Act, AllowanceId, Budget, Closure, Micros, Motion, Reform, State, TaskId, Window,
};

use crate::commands::org::{Asked, Asking};
use crate::output::minute;
use crate::views::AuthorView;
use crate::writing::now;
use crate::{
    Access, Code, Context, Error, Operation, Page, Render, Style, Writing, ids, record, text,
};

/// Show the budget for models: what is spent, held and left in this window
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet budget show")]
pub struct Show {}

/// Propose a budget for all calls to models, in US dollars
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet budget set 20 --per day --allowance 1.50")]
pub struct Set {
    /// The most for one window
    pub limit: Micros,
    /// `day` or `week`, in UTC. A week starts on Monday
    #[arg(long, value_name = "WINDOW", default_value = "day")]
    pub per: String,
    /// What is reserved for each attempt, and what it may spend [default: a tenth of the limit]
    #[arg(long, value_name = "AMOUNT")]
    pub allowance: Option<Micros>,
    #[command(flatten)]
    pub asking: Asking,
}

/// Propose to have no budget. Calls are still recorded
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet budget lift")]
pub struct Lift {
    #[command(flatten)]
    pub asking: Asking,
}

/// Give back the allowance of a worker that died. Its person and the board can
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet budget release 9c2e")]
pub struct Release {
    /// Its id, as `tenet budget` shows it
    pub allowance: String,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Budgeted {
    /// Null where there is none.
    pub budget: Option<BalanceView>,
}

/// Amounts are in millionths of a US dollar.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BalanceView {
    pub window: Window,
    /// When the next window starts.
    #[schemars(with = "String")]
    pub until: Timestamp,
    pub limit_micros: Micros,
    pub allowance_micros: Micros,
    pub spent_micros: Micros,
    pub held_micros: Micros,
    pub left_micros: Micros,
    /// Whether it has no room for another allowance in this window.
    pub spent: bool,
    pub open: Vec<AllowanceView>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AllowanceView {
    pub id: AllowanceId,
    pub holder: AuthorView,
    pub task: Option<TaskId>,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub held_micros: Micros,
}

impl BalanceView {
    pub(crate) fn now(state: &State) -> Option<Self> {
        let (now, balance) = (now(), state.balance(now())?);
        let open = balance.open.iter().map(|it| AllowanceView {
            id: it.id,
            holder: AuthorView::new(state, &it.holder),
            task: it.purpose.task(),
            time: it.time,
            held_micros: it.left().unwrap_or_default(),
        });
        Some(Self {
            window: balance.budget.window,
            until: balance.budget.window.end(now),
            limit_micros: balance.budget.limit,
            allowance_micros: balance.budget.allowance,
            spent_micros: balance.spent,
            held_micros: balance.held(),
            left_micros: balance.left(),
            spent: balance.is_spent(),
            open: open.collect(),
        })
    }
}

impl Operation for Show {
    type Answer = Budgeted;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Budgeted, Error> {
        record::read(context, |view| Ok(Budgeted { budget: BalanceView::now(view.state()) }))
    }
}

impl Operation for Set {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        let allowance = self.allowance.unwrap_or(Micros::new(self.limit.get().div_ceil(10).max(1)));
        if allowance > self.limit && self.limit > Micros::ZERO {
            return Err(Error::new(
                Code::Usage,
                "the allowance is more than the limit",
                "No attempt could start. Give less.",
            ));
        }
        let budget =
            Some(Budget { window: text::word(&self.per, "window")?, limit: self.limit, allowance });
        self.asking.ask(context, &[], |_| Ok(vec![Motion::Reform(Reform::Budget { budget })]))
    }
}

impl Operation for Lift {
    type Answer = Asked;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Asked, Error> {
        self.asking.ask(context, &[], |_| Ok(vec![Motion::Reform(Reform::Budget { budget: None })]))
    }
}

impl Operation for Release {
    type Answer = Budgeted;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Budgeted, Error> {
        self.writing.contest(context, |transaction| {
            let id = ids::look_up(&self.allowance, |start| {
                transaction.view.state().allowance_ids(start)
            })?;
            let id = id.ok_or_else(|| {
                ids::unknown("allowance", &self.allowance, "`tenet budget` shows the open ones.")
            })?;
            Ok(transaction.act(id, &Act::Closure(Closure {}))?)
        })?;
        Show {}.run(context)
    }
}

impl Render for BalanceView {
    fn render(&self, page: &mut Page) {
        let Self {
            window,
            limit_micros,
            allowance_micros,
            spent_micros,
            held_micros,
            left_micros,
            ..
        } = self;
        page.line(format!(
            "Models may cost ${limit_micros} a {window}, and ${allowance_micros} an attempt."
        ));
        page.line(format!(
            "Until {}: ${spent_micros} spent, ${held_micros} held, ${left_micros} left.",
            minute(self.until)
        ));
        if self.spent {
            page.styled(
                Style::Error,
                "It is spent. No model starts new work, and reviews are left to people.",
            );
        }
        page.section("Open allowances", &self.open, 50, |it| {
            let task =
                it.task.map(|task| format!(" for task {}", task.short())).unwrap_or_default();
            format!(
                "{}  ${}{task}, since {} ({})",
                it.id.short(),
                it.held_micros,
                minute(it.time),
                it.holder
            )
        });
    }
}

impl Render for Budgeted {
    fn render(&self, page: &mut Page) {
        match &self.budget {
            Some(balance) => balance.render(page),
            None => page
                .line("No budget limits what models cost. `tenet budget set AMOUNT` asks for one."),
        }
    }
}
