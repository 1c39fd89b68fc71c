//! A process group that cannot outlive its owner. Windows would need a job object here.

use std::hash::{BuildHasher, RandomState};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, Stdio};
use std::{fs, io};

const MARK: &str = "TENET_JOB";
/// The later rounds catch what was started during the first.
const LEADER: &str = r#"
trap '' HUP INT TERM
read -r _
[ -n "$1" ] && for _ in 1 2 3; do
    for file in $(grep -lsxzF "$1" /proc/[0-9]*/environ); do
        file=${file#/proc/}
        kill -s KILL "${file%/environ}"
    done
done
kill -s KILL 0
"#;

/// Its leader is a shell that kills the group once its input closes. The system closes that also
/// when this process is killed outright, which no handler of signals could see.
pub(crate) struct Group {
    leader: Child,
    mark: Option<String>,
}

impl Group {
    pub(crate) fn new() -> io::Result<Self> {
        Self::with(None)
    }

    /// On Linux it also ends those that left it, which it knows by a variable that they inherit.
    pub(crate) fn marked() -> io::Result<Self> {
        Self::with(Some(format!("{}-{:x}", process::id(), RandomState::new().hash_one(()))))
    }

    fn with(mark: Option<String>) -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", LEADER, "sh"]).args(mark.iter().map(|mark| format!("{MARK}={mark}")));
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { leader: leader.process_group(0).spawn()?, mark })
    }

    /// It takes the command, since that holds pipes which must close with the child.
    pub(crate) fn spawn(&self, mut command: Command) -> io::Result<Child> {
        command.envs(self.mark.iter().map(|mark| (MARK, mark)));
        command.process_group(self.leader.id().cast_signed()).spawn()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // `wait` closes the input first.
        self.leader.wait().ok();
    }
}

/// Whether SIGINT reached the program. Bubblewrap would die of it and not pass it on, so it goes
/// to the child of the sandbox's first process.
pub(crate) fn interrupt(child: &Child, is_confined: bool) -> bool {
    let id = if is_confined { eldest(child.id()).and_then(eldest) } else { Some(child.id()) };
    id.is_some_and(|id| kill(&format!("INT {id}")))
}

/// Sends SIGTERM to all that a child has started. In a sandbox those are in the group of its first
/// process, which like the leader takes no notice.
pub(crate) fn terminate(group: &Group, child: &Child, is_confined: bool) {
    let leader = if is_confined { eldest(child.id()) } else { Some(group.leader.id()) };
    leader.map(|id| kill(&format!("TERM -- -{id}")));
}

fn kill(what: &str) -> bool {
    let mut kill = Command::new("/bin/sh");
    kill.args(["-c", &format!("kill -s {what}")]);
    kill.output().is_ok_and(|output| output.status.success())
}

fn eldest(parent: u32) -> Option<u32> {
    let children = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).ok()?;
    children.split_whitespace().next()?.parse().ok()
}
