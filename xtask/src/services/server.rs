//! A program that serves on loopback for as long as the tests run.

use std::fs::{self, File};
use std::net::{SocketAddr, TcpListener};
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::Result;

const PATIENCE: Duration = Duration::from_secs(60);
const LOG: &str = "log.txt";

/// It stops when dropped.
pub(super) struct Server {
    name: &'static str,
    process: Child,
    pub(super) address: SocketAddr,
    home: TempDir,
}

pub(super) fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

impl Server {
    /// Runs `command`, with its log in `home`, and waits until it is ready.
    pub(super) fn start(
        name: &'static str,
        mut command: Command,
        home: TempDir,
        address: SocketAddr,
        is_ready: impl Fn() -> bool,
    ) -> Result<Self> {
        let log = File::create(home.path().join(LOG))?;
        let process = command.stdout(log.try_clone()?).stderr(log).spawn()?;
        let (mut server, began) = (Self { name, process, address, home }, Instant::now());
        while !is_ready() {
            if server.process.try_wait()?.is_some() || began.elapsed() > PATIENCE {
                return Err(format!("{name} did not start.\n{}", server.end_of_log()).into());
            }
            thread::sleep(Duration::from_millis(50));
        }
        Ok(server)
    }

    pub(super) fn end_of_log(&self) -> String {
        let log = fs::read(self.home.path().join(LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        format!("{}'s log ends:\n{}", self.name, lines[lines.len().saturating_sub(20)..].join("\n"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
