//! A PostgreSQL and a NATS of one's own, on loopback.

mod programs;
mod server;

use std::fs;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_record::{Digest, RecordId};
use tenet_team::{Bus, Database, Holder, Role};

use self::programs::Programs;
use self::server::Server;
use super::ledger::login_name;
use crate::local::failed;
use crate::services::{BUS, LEDGER, SEAL_KEY};
use crate::{Code, Context, Error, Page, Render};

const BEAT: Duration = Duration::from_millis(200);
const STARTING: Duration = Duration::from_secs(120);
/// Below those that the system hands out, one of which any connection can take while a server is down.
const PORTS: std::ops::Range<u16> = 10_000..32_768;

/// Run PostgreSQL and NATS on this machine for this record, until you stop it
///
/// It draws their secrets, makes the schema, and starts a server again if it dies. The data is kept
/// for the next run. It needs `postgres` with pgvector, and `nats-server`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet dev")]
pub struct Dev {
    /// Where the data, the logs and the secrets go [default: `tenet-dev` in `.git`]
    #[arg(long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Running {
    /// Its host, port and name.
    pub database: String,
    pub bus: String,
    /// A file for a shell to source. It has the admin's login, a server's account and the key.
    pub env: PathBuf,
    /// The file for `tenet bus`.
    pub accounts: PathBuf,
}

/// Drawn at the first run. It has no `Debug`.
#[derive(Serialize, Deserialize)]
struct Drawn {
    database_port: u16,
    bus_port: u16,
    database_password: Digest,
    bus_password: Digest,
    seal_key: Digest,
}

pub(crate) fn folder(context: &Context) -> PathBuf {
    context.checkout().common_dir().join("tenet-dev")
}

impl Dev {
    /// `started` is called once both servers answer.
    pub fn run(
        self,
        context: &Context,
        started: &dyn Fn(&Running) -> Result<(), Error>,
    ) -> Result<(), Error> {
        context.check_person()?;
        let (programs, record) = (Programs::find()?, context.record_id()?);
        let folder = &self.dir.map_or_else(|| folder(context), |dir| context.typed_path(&dir));
        let unwritten = |error| failed("write", folder, error);
        // PostgreSQL's own user must get through it, and each secret has its own mode.
        fs::DirBuilder::new().recursive(true).mode(0o755).create(folder).map_err(unwritten)?;
        let turn = fs::File::create(folder.join("lock")).map_err(unwritten)?;
        turn.try_lock().map_err(|_| {
            Error::new(Code::Busy, "`tenet dev` is running there already", "Use that one.")
        })?;

        let ((drawn, _claims), accounts) = (Drawn::of(folder)?, folder.join("accounts.conf"));
        let holder = Holder::Role(Role::Server, login_name("dev")?);
        let user = super::bus::edit(&accounts, |it| {
            Ok(it.add(record, &holder, &drawn.bus_password.to_string())?)
        })?;
        let database = format!(
            "postgres://tenet:{}@127.0.0.1:{}/postgres",
            drawn.database_password, drawn.database_port
        );
        let bus = format!("nats://{user}:{}@127.0.0.1:{}", drawn.bus_password, drawn.bus_port);
        let lines = [(LEDGER, &database), (BUS, &bus), (SEAL_KEY, &drawn.seal_key.to_string())];
        let env = folder.join("env");
        write_secret(
            &env,
            &lines.map(|(it, value)| format!("export {}={value}\n", it.variable)).concat(),
        )?;

        context.host.stops();
        let mut servers = [programs.postgres(folder, &drawn)?, programs.nats(folder, &drawn)?];
        let (database, bus) = wait_for(context, record, (&database, &bus), &mut servers)?;
        let mut read = fs::read(&accounts).ok();
        started(&Running { database, bus, env, accounts: accounts.clone() })?;
        while context.host.stops() == 0 {
            for server in &mut servers {
                if server.revive()? {
                    crate::metrics::note_restart(server.name);
                    context
                        .host
                        .warn(&format!("{} had stopped, and is started again", server.name));
                }
            }
            let now = fs::read(&accounts).ok();
            if std::mem::replace(&mut read, now.clone()) != now {
                servers[1].reload();
            }
            std::thread::sleep(BEAT);
        }
        Ok(())
    }
}

/// Makes the schema and the stream, and gives the places of both servers.
fn wait_for(
    context: &Context,
    record: RecordId,
    urls: (&str, &str),
    servers: &mut [Server],
) -> Result<(String, String), Error> {
    let (database, bus, began) =
        (Database::of(urls.0, record)?, Bus::of(urls.1, record)?, Instant::now());
    loop {
        servers.iter_mut().try_for_each(Server::check_alive)?;
        match super::ledger::migrate(&database).and_then(|_| Ok(bus.intake()?)) {
            Err(error)
                if error.code == Code::Network
                    && began.elapsed() < STARTING
                    && context.host.stops() == 0 =>
            {
                std::thread::sleep(BEAT);
            }
            ready => return ready.map(|_| (database.place(), bus.place())),
        }
    }
}

impl Drawn {
    /// With the claims on its ports.
    fn of(folder: &Path) -> Result<(Self, Vec<UdpSocket>), Error> {
        let path = folder.join("drawn.json");
        if path.exists() {
            let bytes = fs::read(&path).map_err(|error| failed("read", &path, error))?;
            let message = format!("{} is damaged", path.display());
            let drawn: Self = serde_json::from_slice(&bytes)
                .map_err(|_| Error::new(Code::Io, message, "Give another `--dir`."))?;
            let claims =
                [drawn.database_port, drawn.bus_port].into_iter().filter_map(claim).collect();
            return Ok((drawn, claims));
        }
        let [(database_port, one), (bus_port, other)] = [free_port()?, free_port()?];
        let drawn = Self {
            database_port,
            bus_port,
            database_password: Digest::random()?,
            bus_password: Digest::random()?,
            seal_key: Digest::random()?,
        };
        write_secret(&path, &crate::to_json(&drawn)?).map(|()| (drawn, vec![one, other]))
    }
}

/// Holding a port's number for UDP keeps another `tenet dev` off it until its server listens there.
fn claim(port: u16) -> Option<UdpSocket> {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, port)).ok()
}

fn free_port() -> Result<(u16, UdpSocket), Error> {
    let mut ports = PORTS.cycle().skip(fastrand::usize(..PORTS.len())).take(PORTS.len());
    let free = ports.find_map(|port| {
        let claimed = claim(port)?;
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).ok().map(|_| (port, claimed))
    });
    free.ok_or_else(|| Error::new(Code::Io, "no port is free on loopback", "Try again."))
}

fn write_secret(path: &Path, text: &str) -> Result<(), Error> {
    let file = fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(path);
    file.and_then(|mut it| it.write_all(text.as_bytes()).and(it.sync_all()))
        .map_err(|it| failed("write", path, it))
}

impl Render for Running {
    fn render(&self, page: &mut Page) {
        let quoted = |path: &Path| {
            shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned()
        };
        page.line(format!(
            "PostgreSQL is at {}, and NATS at {}. In another terminal:",
            self.database, self.bus
        ));
        page.line(format!("  . {}", quoted(&self.env)));
        page.line("  tenet ledger adopt");
        page.line(format!(
            "For an application: tenet bus add NAME --application --file {}",
            quoted(&self.accounts)
        ));
    }
}
