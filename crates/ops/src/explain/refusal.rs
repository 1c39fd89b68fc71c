use tenet_state::{EntryStatus, InvalidScope, Refusal, Scope};

use crate::{Code, Error};

impl From<InvalidScope> for Error {
    fn from(error: InvalidScope) -> Self {
        let hint = "A scope is `.`, a folder, a file, `FILE::Symbol`, a glob or `language:NAME`.";
        Self::new(Code::BadScope, error, hint)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let (code, hint) = match &refusal {
            Refusal::Scope(error) => return error.clone().into(),
            Refusal::RequestUsed(_) => {
                (Code::RequestUsed, "Give each new act a request id of its own.".into())
            }
            Refusal::Sideways { parent, .. } => {
                // In a subfolder `.` would be read as that folder.
                let parent = if **parent == Scope::Root { "/".into() } else { parent.to_string() };
                (
                    Code::Sideways,
                    format!("Raise it with the parent that they share: `--at {parent}`."),
                )
            }
            Refusal::EntryExists {
                entry,
                status: EntryStatus::Proposed | EntryStatus::Ratified,
            } => (
                Code::Refused,
                format!("`tenet knowledge show {}` has it, with its reviews.", entry.short()),
            ),
            Refusal::EntryExists { entry, .. } => (
                Code::NeedsReopen,
                format!("`tenet log {}` shows why. To ask again, add `--reopen`.", entry.short()),
            ),
            Refusal::NotRatified { status: EntryStatus::Proposed, review, .. } => (
                Code::NotRatified,
                format!("A person can decline it with `tenet review reject {}`.", review.short()),
            ),
            Refusal::NotRatified { .. } => {
                (Code::NotRatified, "It is in no brief as it is.".into())
            }
            Refusal::Superseded { successor, .. } => (
                Code::Superseded,
                format!(
                    "`tenet knowledge show {0}` has today's version. Propose against that, with \
                     `--supersedes {0}`, and reject any review that was about the old one.",
                    successor.short()
                ),
            ),
            Refusal::NameTaken { name, .. } => (
                Code::NameTaken,
                format!(
                    "To replace that entry, add `--supersedes {name}`. Or choose another name."
                ),
            ),
            Refusal::NoParent(_) => (
                Code::BadScope,
                "Raise it from a folder, a file or a symbol. For the whole repository, use \
                 `tenet remember --kind concern`."
                    .into(),
            ),
            Refusal::LastScope => {
                (Code::Refused, "Bind it to another first, or use `tenet knowledge retire`.".into())
            }
            Refusal::TooMany { .. } => (Code::TooLarge, "Split it into several entries.".into()),
            Refusal::NoRevision(_) | Refusal::ScopesMoved(_) => {
                (Code::Refused, "`tenet knowledge show ID` shows the entry as it is.".into())
            }
            Refusal::UnderReview(review) => (
                Code::Refused,
                format!("Decide that first: `tenet review show {}`.", review.short()),
            ),
            Refusal::Settled { review, .. } => (
                Code::AlreadyDecided,
                format!(
                    "Nothing was written. `tenet review show {}` has the verdict.",
                    review.short()
                ),
            ),
            Refusal::AgentVerdict => (
                Code::PersonRequired,
                "Ask a person to do it in a terminal of their own, as with `tenet review`.".into(),
            ),
            Refusal::NotASigner { .. } => (
                Code::NotASigner,
                "Ask them to run `tenet review`. `tenet status` shows who git says you are.".into(),
            ),
            Refusal::NotBoard { .. } => {
                (Code::NotBoard, "Ask them. `tenet status` shows who git says you are.".into())
            }
            Refusal::Unsigned | Refusal::NeedsPersonKey | Refusal::NoBoardKey => (
                Code::Unsigned,
                "`tenet trust enrol --key FILE` asks for a key, which counts once the board has \
                 approved it and you have synced. `tenet trust` shows the keys that are in force."
                    .into(),
            ),
            Refusal::NeedsRecoveryKey | Refusal::UnknownKey(_) => {
                (Code::Refused, "`tenet trust` shows the keys that are in force.".into())
            }
            Refusal::KeyUsed(_) => (
                Code::Refused,
                "A key has one person and one use, for good. `ssh-keygen` makes a new one.".into(),
            ),
            Refusal::BoardMoved => (
                Code::Refused,
                "Reject this review, check `tenet trust`, and propose it again.".into(),
            ),
            Refusal::LastHolder => {
                (Code::Refused, "Seat another first: `tenet org seat board EMAIL`.".into())
            }
            Refusal::UnknownPosition(_) => (
                Code::Refused,
                "`tenet org` shows the positions. `tenet org open` asks for one, which counts once it is approved.".into(),
            ),
            Refusal::EmailTaken(_)
            | Refusal::FirstEmail(_)
            | Refusal::NoChange(_) => {
                (Code::Refused, "`tenet org` shows the people and their positions.".into())
            }
            Refusal::Held(digest) => (
                Code::Held,
                format!("The board can end the hold: `tenet receipt release {}`.", digest.short()),
            ),
            Refusal::Redacted(digest) => (
                Code::Redacted,
                format!("`tenet log {}` shows who did it and why.", digest.short()),
            ),
            Refusal::Misplaced(_) => {
                (Code::Refused, "docs/organization.md has the rules, and `tenet org` the chart.".into())
            }
            Refusal::PositionExists(_) => {
                (Code::Refused, "The steps `place` and `assign` alter one that exists.".into())
            }
            Refusal::UnknownContract(_) => (Code::Refused, "`tenet org` lists the contracts.".into()),
            Refusal::NotAlone => (Code::Refused, "Have the other seated people sign your changes.".into()),
            Refusal::UntrustedSource(_) => {
                (Code::Refused, "Ask the board to, with `tenet org pack trust URL`.".into())
            }
            Refusal::GroundMoved => {
                (Code::GroundMoved, "Reject this review, and apply the batch again.".into())
            }
            Refusal::TaskIs { task, .. } => (
                Code::Refused,
                format!("`tenet task show {}` has its course.", task.short()),
            ),
            Refusal::Cycle(_) => (Code::Usage, "Name only other tasks with `--after`.".into()),
            Refusal::NotOwnTask(_) => {
                (Code::PersonRequired, "Ask the person who created it, or the board.".into())
            }
            Refusal::NotTheLease(_) | Refusal::Fenced(_) => (
                Code::StaleLease,
                "Stop work on it. Its work tree is kept, and `tenet work next` gives a new attempt."
                    .into(),
            ),
            Refusal::EmptyChange => (
                Code::EmptyChange,
                "Edit files in the attempt's work tree that git does not ignore, give a patch, or release it.".into(),
            ),
            Refusal::OutOfScope(_) => (
                Code::OutOfScope,
                "Undo that part and submit again. If the task needs it, say so with \
                 `tenet work friction`, and release it."
                    .into(),
            ),
            Refusal::OldCandidate { newest: Some(newest), .. } => {
                (Code::OldCandidate, format!("Its newest has review {}.", newest.short()))
            }
            Refusal::OldCandidate { .. } => {
                (Code::OldCandidate, "The task has gone back to the workers.".into())
            }
            Refusal::NotAChange(_) => {
                (Code::Usage, "Approve or reject it, or use `tenet review edit`.".into())
            }
            Refusal::Reserved(task) => (
                Code::NotLanded,
                format!(
                    "Finish it there, with `tenet change land {0}`. If that clone is gone, its \
                     person or the board can run `tenet change land {0} --abandon`.",
                    task.short()
                ),
            ),
            Refusal::OwnChange => (
                Code::OwnChange,
                "Ask another signer. One who is seated alone can run `tenet org pack apply solo`.".into(),
            ),
            Refusal::Unapproved { review, .. } => (
                Code::NotLanded,
                format!("`tenet review show {}` says who can sign.", review.short()),
            ),
            Refusal::Unchecked(_) => (Code::NotLanded, "Once that check has succeeded, `tenet forge sync` or the server carries on.".into()),
            Refusal::NeedsServerKey => (Code::Unsigned, "`tenet trust enrol --use server --key FILE` asks the board for one.".into()),
            Refusal::Retired(_) => (Code::Refused, "`tenet org seat` brings a person back.".into()),
            Refusal::NotAJob(task) => (Code::Usage, format!("`tenet task show {}` says what it is.", task.short())),
            Refusal::NotTheAssignee { task, .. } => (
                Code::NotTheAssignee,
                format!("They, its creator or the board can run `tenet job reassign {} EMAIL`.", task.short()),
            ),
            Refusal::Unaccepted { task, .. } => (
                Code::Unaccepted,
                format!(
                    "A file or a receipt is `filed`. A command or a gated change that was done for this job is \
                     `verified`. Or have someone else run `tenet job except {}`, and close it with `--excepted`.",
                    task.short()
                ),
            ),
            Refusal::UnknownSchedule(_) => (Code::UnknownId, "`tenet schedule list` shows them.".into()),
            Refusal::Unheld(position) => (Code::Refused, format!("Fill it first: `tenet org seat {position} EMAIL`.")),
            Refusal::BudgetSpent(_) | Refusal::BudgetHeld(_) => (
                Code::OverBudget,
                "`tenet budget` shows what is spent and held. People can work and review as ever.".into(),
            ),
            Refusal::BeyondFunds { .. } => (
                Code::BeyondGrant,
                "Nothing was reserved. `tenet spend` shows the grants, and `tenet spend grant` asks for another, which counts once the board approves.".into(),
            ),
            Refusal::UnknownApplication(_) | Refusal::ForeignConcern { .. } => {
                (Code::Refused, "`tenet app` shows the applications, and `tenet app attach` asks for one.".into())
            }
            Refusal::Undisclosed(_) => {
                (Code::Undisclosed, "The board gives one with `tenet disclosure give`.".into())
            }
            Refusal::Deposed(_) => (Code::StaleLease, "`tenet server status` shows which server leads.".into()),
            Refusal::UnknownDeploy(_) => (Code::UnknownId, "`tenet fleet history` lists them.".into()),
            Refusal::Deploying(_) | Refusal::TakenOver(_) | Refusal::EnvironmentMoved(_) => {
                (Code::Deploying, "`tenet fleet` shows how it stands. Try again once that has ended.".into())
            }
            Refusal::OwnConnection => {
                (Code::Refused, "Ask another. `tenet org seat board EMAIL` adds one.".into())
            }
            Refusal::UnknownConnection(_) | Refusal::UnknownHandoff(_) => {
                (Code::UnknownId, "`tenet handoff list` shows the connections and the hand-offs.".into())
            }
            Refusal::NotCarried { .. } => {
                (Code::NotCarried, "Nothing was sent. `tenet connect` can ask for more classes.".into())
            }
            _ => (Code::Refused, "`tenet log` shows what the record holds.".into()),
        };
        Self::new(code, refusal, hint)
    }
}
