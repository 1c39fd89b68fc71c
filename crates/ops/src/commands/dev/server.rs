use std::ffi::OsString;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::local::failed;
use crate::{Code, Error};

/// The server takes the shell's place. Its companion stops it when the pipe from Tenet closes,
/// which also happens after `kill -9`, and has it reload at each line.
const LEADER: &str = r#"exec 3<&0
(trap '' HUP; while read -r _ <&3; do kill -HUP 0; done; kill -INT 0) &
exec "$@" </dev/null 3<&-"#;

/// It stops when dropped.
pub(super) struct Server {
    pub(super) name: &'static str,
    command: Command,
    log: PathBuf,
    child: Child,
}

impl Server {
    pub(super) fn start(
        name: &'static str,
        args: Vec<OsString>,
        user: Option<u32>,
        log: PathBuf,
    ) -> Result<Self, Error> {
        let file = || {
            File::options()
                .create(true)
                .append(true)
                .open(&log)
                .map_err(|it| failed("write", &log, it))
        };
        let mut command = Command::new("/bin/sh");
        command.args(["-c", LEADER, "sh"]).args(args).current_dir("/").process_group(0);
        command.stdin(Stdio::piped()).stdout(file()?).stderr(file()?);
        user.map(|id| command.uid(id).gid(id));
        let child = spawn(name, &mut command)?;
        Ok(Self { name, command, log, child })
    }

    fn has_stopped(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    pub(super) fn check_alive(&mut self) -> Result<(), Error> {
        let hint = format!("{} says why.", self.log.display());
        let stopped = Error::new(Code::CannotRun, format!("{} did not start", self.name), hint);
        if self.has_stopped() { Err(stopped) } else { Ok(()) }
    }

    /// False if it was running.
    pub(super) fn revive(&mut self) -> Result<bool, Error> {
        let has_stopped = self.has_stopped();
        if has_stopped {
            self.child = spawn(self.name, &mut self.command)?;
        }
        Ok(has_stopped)
    }

    pub(super) fn reload(&mut self) {
        self.child.stdin.as_mut().map(|pipe| std::io::Write::write_all(pipe, b"\n"));
    }
}

fn spawn(name: &str, command: &mut Command) -> Result<Child, Error> {
    let unstarted = |error| {
        Error::new(Code::CannotRun, format!("cannot start {name}: {error}"), "Check its program.")
    };
    command.spawn().map_err(unstarted)
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        self.child.wait().ok();
    }
}
