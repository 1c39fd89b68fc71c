//! Running a program for a task: a workflow's own command, or a worker's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tenet_runner::{Ending, Job, Ran, RunError};
use tenet_state::{About, Effect, Origin, Task};

use super::{Said, Sitting, interrupted};
use crate::changing::contains;
use crate::changing::gates::tail;
use crate::commands::work::Submitted;
use crate::local::withheld;
use crate::workflows::{Catalog, variable};
use crate::{Code, Context, Error, record, vault};

/// What a worker runs for each edit and judgment.
pub(crate) struct Program {
    path: PathBuf,
    args: Vec<OsString>,
    limit: Option<Duration>,
}

impl Program {
    /// Asked before any claim, so that a typo uses no attempt. `command` is not empty.
    pub(crate) fn find(
        context: &Context,
        command: &[OsString],
        timeout: Option<u64>,
    ) -> Result<Self, Error> {
        let typed = Path::new(&command[0]);
        // A path is the caller's, and the work tree may have other code there.
        let path =
            if typed.components().count() > 1 { context.typed_path(typed) } else { typed.into() };
        check_exists(&path)?;
        Ok(Self { path, args: command[1..].to_vec(), limit: timeout.map(Duration::from_secs) })
    }

    pub(crate) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(crate) fn work(&self, sitting: &Sitting, effect: Effect) -> Result<Submitted, Error> {
        let sandbox = sitting.confining.sandbox(sitting.context)?;
        sitting.work(&mut |refusal, is_wanted| {
            let job = Job {
                variables: variables(sitting),
                input: sitting.prompt(refusal),
                limit: self.limit,
                is_watched: true,
                sandbox: sandbox.as_ref(),
                ..Job::new(&self.path, self.args.clone(), &sitting.claimed.worktree)
            };
            let ran = job.run(&mut || is_wanted())?;
            check(&ran, effect).map(|()| Said::Output(ran.output.text()))
        })
    }
}

pub(crate) fn check_exists(program: &Path) -> Result<(), Error> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let exists = program.is_absolute() && program.is_file()
        || std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    let (program, source) = (program.display().to_string(), std::io::ErrorKind::NotFound.into());
    if exists { Ok(()) } else { Err(RunError { program, source }.into()) }
}

/// Anyone who can write to the record can put any text there. So a command runs only if the
/// history of its branch has it word for word. It gives the time limit that stands beside it.
pub(crate) fn vouched(
    context: &Context,
    origin: &Origin,
    base: &tenet_state::CommitId,
    script: &str,
) -> Result<u64, Error> {
    let (checkout, commit) = (context.checkout(), origin.commit.short());
    let timeout = match contains(checkout, base, &origin.commit)? {
        true => Catalog::at(checkout, &origin.commit)
            .ok()
            .and_then(|catalog| catalog.timeout_of(script)),
        false => {
            return Err(Error::new(
                Code::Refused,
                format!("its branch lacks commit {commit}, which defines it"),
                "",
            ));
        }
    };
    timeout.ok_or_else(|| {
        Error::new(Code::Refused, format!("no definition in commit {commit} has its command"), "")
    })
}

/// The inputs of a task's workflow, as its command gets them.
pub(crate) fn inputs(
    context: &Context,
    view: &tenet_replica::View,
    origin: &Origin,
) -> Result<Vec<(String, String)>, Error> {
    let texts = record::Texts::read(view, origin.inputs.values().copied())?;
    let input = |(name, digest): (_, &_)| {
        let value = texts.get(*digest).and_then(|it| {
            if origin.data.is_protected() { withheld::text(context, *digest) } else { Some(it) }
        });
        let lacks =
            || Error::new(Code::Refused, format!("this clone lacks its input `{name}`"), "");
        Ok((variable(name), value.ok_or_else(lacks)?))
    };
    origin.inputs.iter().map(input).collect()
}

/// Runs the command that a task is.
pub(crate) fn work(sitting: &Sitting, task: &Task) -> Result<Submitted, Error> {
    let (context, effect) = (sitting.context, task.work().effect.unwrap_or_default());
    let (origin, inputs) = record::read(context, |view| {
        let origin = view
            .state()
            .origin_of(task)
            .ok_or_else(|| Error::internal("a command has no workflow"))?;
        Ok((origin.clone(), inputs(context, view, &origin)?))
    })?;
    let (script, sandbox) = (&sitting.claimed.brief, sitting.confining.sandbox(context)?);
    let limit =
        Some(Duration::from_secs(vouched(context, &origin, &sitting.claimed.base, script)?));
    let mut output = None;
    let submitted = sitting.work(&mut |_, is_wanted| {
        let job = Job {
            variables: [variables(sitting), inputs.clone()].concat(),
            withheld: vault::variables(),
            limit,
            sandbox: sandbox.as_ref(),
            ..Job::shell(script, &sitting.claimed.worktree)
        };
        let ran = job.run(&mut || is_wanted())?;
        let printed = vault::scrub(&ran.output.text());
        output = Some((ran.ending.is_success(), format!("The command {}.\n{printed}", ran.ending)));
        let answer = format!("The command succeeded.\n{}", tail(&printed));
        // Its answer must be taken whatever it printed, or a success would pass for a failure.
        let answer = sitting.held.writing.screen("its output", answer.as_bytes()).map_or_else(
            |why| format!("The command succeeded. (Withheld, since {why}.)"),
            |()| answer[..answer.floor_char_boundary(crate::text::WORK.bytes / 4)].to_owned(),
        );
        check(&ran, effect).map(|()| Said::Output(answer))
    });
    submitted.map_err(|error| {
        let Some((has_succeeded, output)) = output else { return error };
        // A fenced worker can still say what it saw, which is what the one who resolves it needs.
        sitting.held.remark(context, &About::Output {}, &output).ok();
        if has_succeeded { Error { code: Code::Interrupted, ..error } } else { error }
    })
}

/// Only a command's own exit says that it failed. One that was cut short may have acted.
fn check(ran: &Ran, effect: Effect) -> Result<(), Error> {
    let message = format!("the command {}", ran.ending);
    // A shell and bubblewrap both give 128 and the signal for a child that was killed.
    let has_spoken =
        matches!(ran.ending, Ending::Exited(status) if status.code().is_some_and(|it| it <= 128));
    match ran.ending {
        ending if ending.is_success() => Ok(()),
        ending if ending == Ending::Stopped || (effect == Effect::Uncertain && !has_spoken) => {
            Err(interrupted(message))
        }
        _ => Err(Error::new(Code::WorkerFailed, message, "Its own output says why.")),
    }
}

fn variables(Sitting { context, claimed, .. }: &Sitting) -> Vec<(String, String)> {
    let variables = [
        (
            "TENET_AGENT",
            context.settings.caller.agent().map(|it| it.to_string()).unwrap_or_default(),
        ),
        ("TENET_TASK", claimed.task.to_string()),
        ("TENET_ATTEMPT", claimed.attempt.to_string()),
        ("TENET_LEASE", claimed.lease.to_string()),
    ];
    variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
