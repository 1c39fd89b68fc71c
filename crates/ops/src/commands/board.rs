use schemars::JsonSchema;
use serde::Serialize;
use tenet_state::{Asks, Position, Rank, Review, TaskState};

use crate::caller::identity;
use crate::changing::landing::approved;
use crate::commands::budget::BalanceView;
use crate::commands::fleet::trouble_in;
use crate::commands::handoff::HandoffView;
use crate::commands::schedule::ScheduleView;
use crate::output::counted;
use crate::views::{RecallView, ReviewView, TaskView};
use crate::writing::now;
use crate::{Access, Context, Error, Operation, Page, Render, Style, record};

/// Show what waits on you: reviews to sign, changes to land, your jobs, and tasks for your positions
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet board")]
pub struct Board {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Waiting {
    /// Those that you hold.
    pub positions: Vec<Position>,
    /// Those that lack a signature which you can give.
    pub reviews: Vec<ReviewView>,
    /// Changes that you could have signed, which are approved and have not landed.
    pub to_land: Vec<ReviewView>,
    /// Your own changes that nobody else can sign.
    pub unsignable: Vec<ReviewView>,
    /// Your jobs, the tasks that are ready for a position of yours or offered to your owner, and unknown effects to resolve.
    pub tasks: Vec<TaskView>,
    /// Those from other records, if you hold a position.
    pub handoffs: Vec<HandoffView>,
    /// For the board, the budget for models while it is spent.
    pub budget: Option<BalanceView>,
    /// Those that you answer for, and that cannot start or last failed.
    pub schedules: Vec<ScheduleView>,
    /// For the board, why an environment waits for a person.
    pub environments: Vec<Error>,
    /// For the board, the changes that were rolled back, and wait for their revert.
    pub unreverted: Vec<RecallView>,
    /// For the board, the positions that nobody holds.
    pub vacant: Vec<Position>,
    /// How many reviews wait on others.
    pub others: usize,
}

impl Operation for Board {
    type Answer = Waiting;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Waiting, Error> {
        let email = identity(context)?;
        record::read(context, |view| {
            let (state, org, now) = (view.state(), view.state().org(), now());
            let person = org.person_id(&email).ok_or(tenet_replica::ReplicaError::NoRecord)?;
            let positions: Vec<_> =
                org.positions().filter(|it| org.holds(person, it)).cloned().collect();
            let is_board = positions.contains(&Position::board());
            let own = |review: &Review| state.standing(review, person, now).positions;

            let mut tasks = state.open_tasks();
            let (mut reviews, mut to_land) = (state.pending_reviews(), Vec::new());
            for review in tasks.iter().filter_map(|task| state.review(task.review()?)) {
                match review.task().and_then(|task| approved(state, task)) {
                    Some(_) if is_board || !own(&review).is_empty() => to_land.push(review),
                    // Its approval rested on a grant that no longer covers it.
                    None if !reviews.contains(&review) => reviews.push(review),
                    _ => {}
                }
            }
            let is_stuck = |it: &mut Review| {
                let mut unsigned = state.unsigned(it, now).into_iter();
                it.author.person == person
                    && unsigned.any(|signer| state.signatories(it, &signer).is_empty())
            };
            let unsignable: Vec<_> = reviews.extract_if(.., is_stuck).collect();
            let all = reviews.len();
            reviews
                .retain(|it| state.unsigned(it, now).iter().any(|signer| own(it).contains(signer)));
            let is_a_lead = positions.iter().any(|it| org.chart().rank(it) <= Some(Rank::Lead));
            tasks.retain(|task| match (state.state_of(task), &task.job) {
                _ if task.unknown().is_some() => is_board || task.author.person == person,
                (TaskState::Waiting, _) => state.offered_to(task) == Some(org.owner_of(person)),
                (TaskState::Running, Some(job)) => state.is_assignee(job, person),
                (TaskState::Ready, _) => match state.position_of(task) {
                    Some(to) => positions.contains(&to),
                    None => is_a_lead && matches!(task.work().asks, Asks::Plan | Asks::Survey),
                },
                _ => false,
            });
            let schedules = state.schedules().into_iter().map(|it| ScheduleView::new(view, it));
            let mut schedules = schedules.collect::<Result<Vec<_>, _>>()?;
            schedules.retain(|it| {
                (it.trouble.is_some() || it.last_state == Some(TaskState::Failed))
                    && !it.paused
                    && (is_board || positions.contains(&it.convener))
            });
            let mut handoffs = state.handoffs();
            handoffs.retain(|it| it.is_to_answer() && !positions.is_empty());
            let environments = state.environments().into_iter().filter(|_| is_board);
            let troubles = environments.map(|it| trouble_in(context, view, &it));
            let unreverted = state.unreverted().into_iter().filter(|_| is_board);
            Ok(Waiting {
                unreverted: unreverted.map(RecallView::from).collect(),
                environments: troubles.filter_map(Result::transpose).collect::<Result<_, _>>()?,
                handoffs: HandoffView::all(view, &handoffs)?,
                schedules,
                budget: BalanceView::now(state).filter(|it| is_board && it.spent),
                others: all - reviews.len(),
                reviews: ReviewView::all(context, view, &reviews)?,
                unsignable: ReviewView::all(context, view, &unsignable)?,
                to_land: ReviewView::all(context, view, &to_land)?,
                tasks: TaskView::all(context, view, &tasks)?,
                vacant: org
                    .positions()
                    .filter(|it| is_board && !org.is_held(it))
                    .cloned()
                    .collect(),
                positions,
            })
        })
    }
}

impl Render for Waiting {
    fn render(&self, page: &mut Page) {
        self.environments.iter().for_each(|trouble| trouble.render_waiting(page));
        self.unreverted.iter().for_each(|recall| recall.render(page));
        let lists = [
            ("To sign, with `tenet review`", &self.reviews),
            ("Approved, for `tenet change land` or `tenet change refresh`", &self.to_land),
            ("Yours, until another is seated or you apply the pack `solo`", &self.unsignable),
        ];
        for (heading, reviews) in lists.into_iter().filter(|(_, reviews)| !reviews.is_empty()) {
            page.gap();
            page.styled(Style::Heading, format!("{heading} ({}):", reviews.len()));
            reviews.iter().for_each(|review| review.render_briefly(page));
        }
        page.section("Tasks for you and your positions", &self.tasks, 50, TaskView::line);
        page.gap();
        self.handoffs.iter().for_each(|handoff| handoff.render(page));
        self.schedules.iter().for_each(|schedule| schedule.render(page));
        self.budget.iter().for_each(|budget| budget.render(page));
        page.section("Positions that nobody holds", &self.vacant, 10, Position::to_string);
        page.gap();
        if self.reviews.len()
            + self.to_land.len()
            + self.unsignable.len()
            + self.tasks.len()
            + self.handoffs.len()
            + self.schedules.len()
            + self.environments.len()
            + self.unreverted.len()
            == 0
            && self.budget.is_none()
        {
            page.line("Nothing waits on you, as of this clone's last sync.");
        }
        if self.others > 0 {
            page.styled(
                Style::Aside,
                format!("Waiting on others: {}.", counted(self.others, "review")),
            );
        }
    }
}
