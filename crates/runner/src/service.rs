//! A command that runs until it is stopped.

use std::fs::File;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::group::{self, Group};
use crate::{Ending, Job, RunError};

/// It is killed when dropped, and when this process dies.
pub struct Service {
    child: Child,
    group: Option<Group>,
    is_confined: bool,
}

impl<'a> Job<'a> {
    /// As [`Self::shell`], with a shell that waits for its command after SIGTERM. Its own end would
    /// end the rest.
    pub fn service(script: &str, folder: &'a Path) -> Self {
        Self::shell(&format!("trap 'exit 143' TERM; {script}"), folder)
    }

    /// All that it prints goes to `log`. It gets no input, and has no limit.
    pub fn start(self, log: File) -> Result<Service, RunError> {
        let (mut command, is_confined) = (self.command(), self.sandbox.is_some());
        let program = command.get_program().to_string_lossy().into_owned();
        let start = || -> io::Result<Service> {
            command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
            let group = Group::new()?;
            Ok(Service { child: group.spawn(command)?, group: Some(group), is_confined })
        };
        start().map_err(|source| RunError { program, source })
    }
}

impl Service {
    /// Absent while it runs. What it has left behind ends with it.
    pub fn ending(&mut self) -> Option<Ending> {
        let status = self.child.try_wait().ok()??;
        self.group = None;
        Some(Ending::Exited(status))
    }

    /// Sends SIGTERM to all, and kills those that are still there after the grace.
    pub fn stop_all(mut all: Vec<Self>, grace: Duration) {
        all.retain_mut(|it| it.ending().is_none());
        for Self { child, group, is_confined } in &all {
            group.iter().for_each(|it| group::terminate(it, child, *is_confined));
        }
        let began = Instant::now();
        while !all.is_empty() && began.elapsed() < grace {
            thread::sleep(Duration::from_millis(20));
            all.retain_mut(|it| it.ending().is_none());
        }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.group = None;
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
