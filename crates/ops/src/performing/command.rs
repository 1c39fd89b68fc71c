//! Running a program for a task: a workflow's own command, or a worker's.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tenet_runner::{Ending, Job, Ran, RunError};
use tenet_state::{About, CommitId, Effect, Origin, Task, Work};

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
        let (is_uncertain, mut has_succeeded) = (effect == Effect::Uncertain, false);
        let submitted = sitting.work(&mut |refusal, is_wanted| {
            if is_uncertain && sitting.claimed.is_repeat {
                return Err(interrupted("an earlier try of this request may have run the command"));
            }
            let job = Job {
                variables: variables(sitting),
                input: sitting.prompt(refusal),
                limit: self.limit,
                is_watched: true,
                sandbox: sandbox.as_ref(),
                ..Job::new(&self.path, self.args.clone(), &sitting.claimed.worktree)
            };
            let ran = job.run(&mut || is_wanted())?;
            has_succeeded |= ran.ending.is_success();
            check(&ran, effect).map(|()| Said::Output(ran.output.text()))
        });
        submitted
            .map_err(|error| if is_uncertain && has_succeeded { has_acted(error) } else { error })
    }
}

pub(crate) fn check_exists(program: &Path) -> Result<(), Error> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let places = std::env::split_paths(&path)
        .map(|folder| folder.join(program))
        .chain(program.is_absolute().then(|| program.into()));
    let files =
        Vec::from_iter(places.filter_map(|it| it.metadata().ok()).filter(|it| it.is_file()));
    if files.iter().any(|file| file.permissions().mode() & 0o111 != 0) {
        return Ok(());
    }
    let why = if files.is_empty() { ErrorKind::NotFound } else { ErrorKind::PermissionDenied };
    Err(RunError { program: program.display().to_string(), source: why.into() }.into())
}

/// Anyone who can write to the record can put any text there. So a command runs only if its base,
/// or the commit before that which it was bound at, has it word for word and on the same terms.
pub(crate) fn vouched(
    context: &Context,
    origin: &Origin,
    base: &CommitId,
    (script, work): (&str, &Work),
) -> Result<(), Error> {
    let checkout = context.checkout();
    let has_it = |commit| {
        Catalog::at(checkout, commit).is_ok_and(|catalog| catalog.has_command(script, work))
    };
    if has_it(base) || (contains(checkout, base, &origin.commit)? && has_it(&origin.commit)) {
        return Ok(());
    }
    let message = format!(
        "its branch here has neither its command nor commit {}, which defines it, so pull or cancel it",
        origin.commit.short()
    );
    Err(Error::new(Code::Refused, message, ""))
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
    vouched(context, &origin, &sitting.claimed.base, (script, task.work()))?;
    let limit = task.work().timeout_seconds.map(|it| Duration::from_secs(it.into()));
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
        if has_succeeded { has_acted(error) } else { error }
    })
}

/// What succeeded, and then could not be handed in, must not pass for a failure and be run again.
fn has_acted(error: Error) -> Error {
    Error { code: Code::Interrupted, ..error }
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
