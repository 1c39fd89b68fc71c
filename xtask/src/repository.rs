//! A scratch repository in which the program is run and timed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::cost::{Cost, measure, median};
use crate::history::{FOUNDER, History};
use crate::{Result, output};

pub(crate) struct Repository<'a> {
    tenet: &'a Path,
    pub(crate) root: PathBuf,
    pub(crate) costs: BTreeMap<&'static str, Vec<Cost>>,
}

impl<'a> Repository<'a> {
    /// An empty one in `folder`, which is also its user's home.
    pub(crate) fn new(tenet: &'a Path, folder: PathBuf) -> Result<Self> {
        let it = Self { tenet, root: folder.join("clone"), costs: BTreeMap::new() };
        fs::create_dir_all(&it.root)?;
        it.run_git(&["config", "--global", "user.name", "Bench"])?;
        it.run_git(&["config", "--global", "user.email", FOUNDER])?;
        it.run_git(&["init", "-q"]).map(|_| it)
    }

    pub(crate) fn commit(&self) -> Result<()> {
        self.run_git(&["add", "."])?;
        self.run_git(&["commit", "-q", "-m", "Work"]).map(drop)
    }

    pub(crate) fn import(&self, history: History) -> Result<()> {
        let stream = self.root.with_file_name("stream");
        fs::write(&stream, history.finish()?)?;
        output(self.git(&["fast-import", "--quiet"]).stdin(File::open(stream)?)).map(drop)
    }

    pub(crate) fn check_record(&self) -> Result<()> {
        match &self.ask(&["status"])?["record"]["refused_events"] {
            refused if refused == 0 => Ok(()),
            refused => Err(format!("the program refuses {refused} of the generated events").into()),
        }
    }

    pub(crate) fn time(&mut self, name: &'static str, args: &[&str]) -> Result<()> {
        self.time_command(name, &mut self.tenet(args))
    }

    pub(crate) fn time_command(&mut self, name: &'static str, command: &mut Command) -> Result<()> {
        self.costs.entry(name).or_default().push(measure(command)?);
        Ok(())
    }

    pub(crate) fn wall_ms(&self, name: &str) -> f64 {
        median(self.costs[name].clone())[0] * 1000.0
    }

    /// A table's row for each thing that was timed: both times, and their ratio.
    pub(crate) fn print_beside(&self, long: &Self) {
        for name in self.costs.keys() {
            let (short, long) = (self.wall_ms(name), long.wall_ms(name));
            println!("| {name} | {short:.1} | {long:.1} | {:.2} |", long / short);
        }
    }

    pub(crate) fn ask(&self, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&output(self.tenet(args).arg("--json"))?)?)
    }

    pub(crate) fn run_git(&self, args: &[&str]) -> Result<String> {
        output(&mut self.git(args))
    }

    pub(crate) fn git(&self, args: &[&str]) -> Command {
        self.command("git".as_ref(), args)
    }

    pub(crate) fn tenet(&self, args: &[&str]) -> Command {
        self.command(self.tenet, args)
    }

    /// With none of this machine's settings, and not as an agent.
    fn command(&self, program: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.root).env_clear().env("HOME", self.root.join(".."));
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("GIT_CONFIG_NOSYSTEM", "1").stdin(std::process::Stdio::null());
        command
    }

    pub(crate) fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        Ok(fs::write(path, text)?)
    }
}
