use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use tenet_search::{Advice, Edits, MIN_TRIALS, Ranker, ReplayError, Thresholds, Trial};

use super::history::blind_spots;
use crate::limit::Limit;
use crate::local::Kept;
use crate::local::calibration::{Calibration, Calibrations};
use crate::local::feedback::Feedback;
use crate::output::counted;
use crate::views::Debriefs;
use crate::{Access, Code, Context, Error, Operation, Page, Phase, Progress, Render, Style};

const LEVEL: Limit = Limit { noun: "level", default: 85, range: 50..=99 };
const COMMITS: Limit = Limit { noun: "count of commits", default: 300, range: MIN_TRIALS..=2_000 };
/// A prediction needs no old tree, so more of them are replayed.
const PREDICTIONS_PER_SEARCH: usize = 3;

/// Measure how far answers can be trusted in this repository, so that they can say `act`
///
/// It asks the messages of past commits as tasks, each of a tree and a history from before it, and
/// sets the thresholds of advice from those answers, from feedback, and from 30 debriefs on from
/// those. The result stays in this
/// clone. The work tree is not touched.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  tenet calibrate\n  tenet calibrate --level 95 --commits 1000")]
pub struct Calibrate {
    /// How often an answer marked `act` must have a right file first [default: 85]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub level: Option<usize>,
    /// How many of the newest commits to replay [default: 300]
    #[arg(long, value_name = "N", conflicts_with_all = ["show", "forget"])]
    pub commits: Option<usize>,
    /// Only show the calibration that this clone has
    #[arg(long, conflicts_with_all = ["level", "forget"])]
    pub show: bool,
    /// Drop the calibration, so that nothing gets `act`
    #[arg(long, conflicts_with = "level")]
    pub forget: bool,
}

/// Takes `90`, `90%` and `0.9`.
fn percent(typed: &str) -> Result<usize, std::num::ParseFloatError> {
    let number: f64 = typed.trim().trim_end_matches('%').parse()?;
    Ok((if number < 1.0 { 100.0 * number } else { number }).round() as usize)
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Calibrated {
    /// Null, as are the fields after it, if there is no calibration.
    pub level_percent: Option<u8>,
    #[schemars(with = "Option<String>")]
    pub time: Option<Timestamp>,
    /// For `find` and `brief`.
    pub search: Option<Measured>,
    pub predict: Option<Measured>,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Measured {
    pub thresholds: Thresholds,
    pub trials: usize,
    /// Those that came from `tenet learn`.
    pub from_feedback: usize,
    /// Those that came from changes that landed.
    pub from_debriefs: usize,
    /// Those with a right file first.
    pub right: usize,
    /// Those that the thresholds mark `act`.
    pub act: usize,
    pub act_right: usize,
}

impl Operation for Calibrate {
    type Answer = Calibrated;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Calibrated, Error> {
        let (level, commits) = (LEVEL.check(self.level)?, COMMITS.check(self.commits)?);
        if self.forget {
            return Calibrations::replace(context, || Ok(Default::default()));
        }
        let feedback = Feedback::read(context)?;
        if self.show {
            let last = Calibrations::read(context)?.last;
            return Ok(last.map(|it| Calibrated::new(&it, &feedback)).unwrap_or_default());
        }
        let history = context.history()?;
        let progress =
            |done, total| context.host.progress(Progress { phase: Phase::Replaying, done, total });
        let searches = tenet_search::replay(context.checkout(), &history, commits, progress);
        let mut searches = searches.map_err(|error| explain(error, history.limits().is_partial))?;
        let debriefs =
            context.whole_replica()?.view()?.ask(|it| Ok::<_, Error>(Debriefs::of(it.state())))?;
        searches.extend(&debriefs.trials);
        let calibration = Calibration {
            time: Timestamp::now(),
            ranker: Ranker::current(),
            level_percent: level as u8,
            searches,
            from_debriefs: debriefs.trials.len(),
            predictions: Edits::of(&history).replay(&history, PREDICTIONS_PER_SEARCH * commits),
        };
        let mut answer = Calibrated::new(&calibration, &feedback);
        let limits = tenet_graph::history::Limits { is_cut: false, ..history.limits() };
        answer.gaps.extend(blind_spots(limits));
        Calibrations::replace(context, || Ok((Calibrations { last: Some(calibration) }, answer)))
    }
}

fn explain(error: ReplayError, is_partial: bool) -> Error {
    match error {
        ReplayError::Git(error) => error.into(),
        ReplayError::Index(error) => error.into(),
        ReplayError::Snapshot(error) if is_partial => {
            let hint = "This clone is partial, and may lack old files. Calibrate in a full one.";
            Error::new(Code::Git, error, hint)
        }
        ReplayError::Snapshot(error) => error.into(),
    }
}

impl Calibrated {
    fn new(calibration: &Calibration, feedback: &Feedback) -> Self {
        let measure = |trials: &[Trial], from_feedback, from_debriefs| {
            let thresholds = calibration.thresholds(trials);
            let act = trials.iter().filter(|it| thresholds.advise(it.confidence) == Advice::Act);
            Measured {
                thresholds,
                trials: trials.len(),
                from_feedback,
                from_debriefs,
                right: trials.iter().filter(|it| it.is_right).count(),
                act: act.clone().count(),
                act_right: act.filter(|it| it.is_right).count(),
            }
        };
        let stale = "This calibration is of another release's ranking, and is not used.";
        Self {
            level_percent: Some(calibration.level_percent),
            time: Some(calibration.time),
            search: Some(measure(
                &calibration.searches_with(feedback),
                feedback.trials().len(),
                calibration.from_debriefs,
            )),
            predict: Some(measure(&calibration.predictions, 0, 0)),
            gaps: (!calibration.is_current()).then(|| stale.to_owned()).into_iter().collect(),
        }
    }
}

impl Render for Calibrated {
    fn render(&self, page: &mut Page) {
        let Some(level) = self.level_percent else {
            return page.line("This clone is not calibrated, so no answer gets `act`.");
        };
        page.line(format!("An answer gets `act` if {level}% of those as confident were right."));
        for (commands, measured) in [("find and brief", &self.search), ("predict", &self.predict)] {
            page.gap();
            page.styled(Style::Heading, format!("{commands}:"));
            measured.iter().for_each(|it| it.render(page));
        }
        page.gaps(&self.gaps);
    }
}

impl Render for Measured {
    fn render(&self, page: &mut Page) {
        let Self { trials, from_feedback, right, act, act_right, .. } = *self;
        let sources = [(from_feedback, "feedback"), (self.from_debriefs, "debriefs")].into_iter();
        let sources = sources.filter(|(count, _)| *count > 0);
        let feedback = String::from_iter(sources.map(|(count, it)| format!(", {count} from {it}")));
        page.line(format!(
            "  {}{feedback}. {right} had a right file first.",
            counted(trials, "trial")
        ));
        page.line(match act {
            0 if trials < MIN_TRIALS => {
                format!("  It takes {MIN_TRIALS}, so nothing gets `act` yet.")
            }
            0 => "  No threshold reaches the level, so nothing gets `act`.".to_owned(),
            _ => format!("  {act} would get `act`, and {act_right} of those were right."),
        });
    }
}
