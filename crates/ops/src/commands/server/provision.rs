use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Digest, GitRemote};

use super::remote::{Machine, quoted};
use crate::changing::{ask, git};
use crate::deploying::Ground;
use crate::local::failed;
use crate::{Access, Code, Context, Error, Operation, Page, Render, record};

const SCRIPT: &str = include_str!("provision.sh");

/// Install a server on another machine over ssh, as a systemd unit of the user there
///
/// It installs one release, which is known by its SHA-256, clones the remote, and starts `tenet serve
/// --elect --pull`. Run again, it changes only what differs, which is also how to upgrade.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet server provision tenet@ops.example.com --dry-run
  tenet server provision ops --release tenet-0.1.0-x86_64-linux.tar.gz -- --workers 2")]
pub struct Provision {
    /// The machine, or a name from your ssh config
    #[arg(value_name = "USER@HOST")]
    pub server: String,
    /// Print the script, and reach nothing
    #[arg(long)]
    pub dry_run: bool,
    /// A release archive to send, or the https address of one to fetch there [default: send this program]
    #[arg(long, value_name = "FILE|URL")]
    pub release: Option<String>,
    /// The SHA-256 that it must have. An address needs one
    #[arg(long, value_name = "HEX")]
    pub sha256: Option<String>,
    /// What it clones [default: this clone's remote]
    #[arg(long, value_name = "URL")]
    pub remote: Option<String>,
    /// The person whose agent it is [default: you]
    #[arg(long)]
    pub email: Option<String>,
    /// More options for `tenet serve`
    #[arg(last = true, value_name = "OPTIONS")]
    pub options: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Provisioned {
    pub server: String,
    pub sha256: Digest,
    pub script: String,
    /// What it printed. Null for a dry run.
    pub lines: Option<Vec<String>>,
}

impl Operation for Provision {
    type Answer = Provisioned;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Provisioned, Error> {
        let machine = Machine::of(context, Some(&self.server))?;
        if !record::is_shared(context)? {
            return Err(Error::new(
                Code::NoRemote,
                "a server gets the record from the remote, which lacks it",
                "Run `tenet sync`.",
            ));
        }
        let (sha256, body) = self.release(context)?;
        let (script, server) = (self.script(context, &machine, sha256)?, machine.address.clone());
        if self.dry_run {
            return Ok(Provisioned { server, sha256, script, lines: None });
        }
        if let Some(body) = body {
            let folder = format!("\"$HOME\"/.local/lib/tenet/{sha256}");
            machine.run(
                &format!(
                    "test -x {folder}/tenet || {{ mkdir -p {folder} && cat > {folder}/incoming; }}"
                ),
                &body[..],
            )?;
        }
        let lines = Some(machine.run("sh -s", script.as_bytes())?.lines);
        machine.remember(context).map(|()| Provisioned { server, sha256, script, lines })
    }
}

impl Provision {
    fn url(&self) -> Option<&str> {
        self.release.as_deref().filter(|it| it.contains("://"))
    }

    /// With its bytes, unless the machine is to fetch it.
    fn release(&self, context: &Context) -> Result<(Digest, Option<Vec<u8>>), Error> {
        let usage =
            |message: &str| Error::new(Code::Usage, message, "The release's SHA256SUMS has it.");
        let pinned =
            self.sha256.as_ref().map(|it| it.trim().to_lowercase().parse::<Digest>()).transpose();
        let pinned = pinned.map_err(|_| usage("a SHA-256 is 64 hex digits"))?;
        if self.url().is_some() {
            return Ok((pinned.ok_or_else(|| usage("an address needs `--sha256`"))?, None));
        }
        let own = || std::env::current_exe().map_err(Error::internal);
        let path = self
            .release
            .as_ref()
            .map_or_else(own, |it| Ok(context.typed_path(&PathBuf::from(it))))?;
        let body = std::fs::read(&path)
            .map_err(|error| Error { code: Code::BadFile, ..failed("read", &path, error) })?;
        match Digest::of(&body) {
            found if pinned.is_some_and(|it| it != found) => {
                Err(usage(&format!("{} has the SHA-256 {found}", path.display())))
            }
            found => Ok((found, Some(body))),
        }
    }

    fn script(
        &self,
        context: &Context,
        machine: &Machine,
        sha256: Digest,
    ) -> Result<String, Error> {
        let checkout = context.checkout();
        let own = || {
            Ok::<_, Error>(git(
                checkout,
                &["ls-remote", "--get-url", "--", GitRemote::configured(checkout)?.name()],
            )?)
        };
        let remote = self.remote.clone().map_or_else(own, Ok)?;
        let authority = remote
            .split_once("://")
            .filter(|it| it.0.starts_with("http"))
            .and_then(|it| it.1.split('/').next());
        if authority.is_some_and(|it| it.contains('@')) {
            let hint = "Give `--remote` without it, and give the server a deploy key or a credential of its own.";
            return Err(Error::new(
                Code::Secret,
                "the remote's address has a login, which the script would show",
                hint,
            ));
        }
        let email = match &self.email {
            Some(typed) => {
                typed.parse().map_err(|why| Error::new(Code::Usage, why, "Give an email."))?
            }
            None => context.identity()?,
        };
        let values = [
            ("SHA256", sha256.to_string()),
            ("RELEASE_URL", self.url().unwrap_or_default().to_owned()),
            ("IS_ARCHIVE", self.release.is_some().to_string()),
            ("RECORD", context.record_id()?.to_string()),
            ("HANDLE", machine.handle.clone()),
            ("REMOTE", remote),
            ("BRANCH", Ground::read(context)?.branch),
            ("RECORD_REF", ask(checkout, &["config", "--get", "tenet.ref"])?.unwrap_or_default()),
            ("EMAIL", email.to_string()),
            ("OPTIONS", self.options.iter().map(|it| for_systemd(it)).collect()),
        ];
        let lines = values.iter().map(|(name, value)| Ok(format!("{name}={}\n", quoted(value)?)));
        Ok(SCRIPT.replacen("# VALUES\n", &lines.collect::<Result<String, Error>>()?, 1))
    }
}

/// One more word of `ExecStart`, in which neither specifiers nor variables are expanded.
fn for_systemd(word: &str) -> String {
    format!(
        " \"{}\"",
        word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%").replace('$', "$$")
    )
}

impl Render for Provisioned {
    fn render(&self, page: &mut Page) {
        match &self.lines {
            Some(lines) => lines.iter().for_each(|line| page.line(line)),
            None => self.script.lines().for_each(|line| page.line(line)),
        }
    }
}
