mod votes;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::Digest;
use tenet_search::{Lesson, Vote};

use crate::bounds::Bounds;
use crate::local::Kept;
use crate::local::briefs::Given;
use crate::local::feedback::{Feedback, MAX_REMARKS, Remark};
use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Style, ids};

/// Say whether a brief had the right code, so that later ones in this clone rank better
///
/// The verdict is on the scopes, or with none on the brief's first file. To name code that the
/// brief missed, give `correct` and that code.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[command(after_help = "Examples:
  tenet learn 3f9a01bc correct
  tenet learn 3f9a01bc correct src/mail/relay.py::connect
  tenet learn 3f9a01bc wrong src/mailer
  tenet learn 3f9a01bc --undo
  tenet learn --list")]
#[serde(deny_unknown_fields)]
pub struct Learn {
    /// The id on the brief's first line
    #[arg(required_unless_present = "list")]
    #[schemars(required)]
    pub brief: Option<String>,
    /// `partial`: of some use, and not enough
    #[arg(required_unless_present_any = ["list", "undo"], ignore_case = true)]
    pub verdict: Option<Verdict>,
    /// The files or symbols that the verdict is on
    #[arg(value_name = "SCOPE")]
    #[serde(default)]
    pub scopes: Vec<String>,
    /// Take back all feedback on the brief
    #[arg(long, conflicts_with = "verdict")]
    #[serde(default)]
    #[schemars(description = "")]
    pub undo: bool,
    /// List this clone's feedback, oldest first
    #[arg(long, conflicts_with_all = ["brief", "undo"])]
    #[serde(skip)]
    pub list: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Correct,
    Wrong,
    Partial,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Learnt {
    /// What was given, taken back or listed.
    pub feedback: Vec<RemarkView>,
    pub undone: bool,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RemarkView {
    pub brief: Digest,
    pub task: String,
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub verdict: Verdict,
    /// Scopes that now rank higher for a task like the brief's.
    pub raised: Vec<String>,
    pub lowered: Vec<String>,
}

impl Operation for Learn {
    type Answer = Learnt;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Learnt, Error> {
        match (self.brief.as_deref(), self.verdict, self.undo) {
            (None, ..) if self.list => Ok(Learnt::of(&Feedback::read(context)?.remarks, false)),
            (Some(brief), Some(verdict), false) => learn(context, brief, verdict, &self.scopes),
            (Some(brief), None, true) if self.scopes.is_empty() => undo(context, brief),
            _ => {
                let hint = "Give a brief's id, and either a verdict or `undo`.";
                Err(Error::new(Code::Usage, "these arguments do not fit together", hint))
            }
        }
    }
}

fn learn(
    context: &Context,
    brief: &str,
    verdict: Verdict,
    typed: &[String],
) -> Result<Learnt, Error> {
    let given = Given::named(context, brief)?;
    let (scopes, judgment) = match typed {
        [] => (Vec::new(), votes::on_brief(&given, verdict)?),
        _ => context.with_index(|index| {
            let bounds = Bounds::named(context, index, typed)?;
            let scopes = bounds.scopes.iter().map(ToString::to_string).collect();
            Ok((scopes, votes::on_scopes(index, &given, verdict, &bounds)?))
        })?,
    };
    let remark = Remark {
        brief: given.digest,
        task: given.task,
        time: Timestamp::now(),
        verdict,
        scopes,
        lesson: Lesson { gist: given.gist, votes: judgment.votes },
        ranker: given.ranker,
        trial: judgment.trial,
    };
    let answer = Learnt { gaps: judgment.gaps, ..Learnt::of(std::slice::from_ref(&remark), false) };
    Feedback::replace(context, || {
        let Feedback { mut remarks } = Feedback::read(context)?;
        // So a request that is repeated counts once, and a changed mind replaces the first.
        remarks.retain(|old| (old.brief, &old.scopes) != (remark.brief, &remark.scopes));
        remarks.push(remark);
        remarks.drain(..remarks.len().saturating_sub(MAX_REMARKS));
        Ok((Feedback { remarks }, answer))
    })
}

fn undo(context: &Context, typed: &str) -> Result<Learnt, Error> {
    Feedback::replace(context, || {
        let Feedback { remarks } = Feedback::read(context)?;
        let brief = match ids::complete(typed, remarks.iter().map(|remark| remark.brief))? {
            Some(brief) => brief,
            None => Given::named(context, typed)?.digest,
        };
        let (undone, remarks): (Vec<_>, _) = remarks.into_iter().partition(|it| it.brief == brief);
        Ok((Feedback { remarks }, Learnt::of(&undone, true)))
    })
}

impl Learnt {
    fn of(remarks: &[Remark], undone: bool) -> Self {
        let view = |remark: &Remark| {
            let scope = |vote: &Vote| match &vote.symbol {
                Some(symbol) => format!("{}::{symbol}", vote.path),
                None => vote.path.clone(),
            };
            let votes =
                |sign: f32| remark.lesson.votes.iter().filter(move |it| it.weight * sign > 0.0);
            RemarkView {
                brief: remark.brief,
                task: remark.task.clone(),
                time: remark.time,
                verdict: remark.verdict,
                raised: votes(1.0).map(scope).collect(),
                lowered: votes(-1.0).map(scope).collect(),
            }
        };
        Self { feedback: remarks.iter().map(view).collect(), undone, gaps: Vec::new() }
    }
}

impl Render for Learnt {
    fn render(&self, page: &mut Page) {
        if self.feedback.is_empty() {
            return page.line("There is no such feedback.");
        }
        if self.undone {
            return page.line(format!("Took back {}.", counted(self.feedback.len(), "verdict")));
        }
        for remark in &self.feedback {
            page.gap();
            let verdict = format!("{:?}", remark.verdict).to_lowercase();
            page.styled(Style::Label, format!("{}  {verdict}", remark.brief.short()));
            page.quote(&remark.task);
            remark.raised.iter().for_each(|scope| page.line(format!("  raises {scope}")));
            remark.lowered.iter().for_each(|scope| page.line(format!("  lowers {scope}")));
        }
        page.gaps(&self.gaps);
    }
}
