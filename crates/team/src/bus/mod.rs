//! One record's subjects in NATS, and the connection to them.

mod accounts;
mod announcing;
mod readings;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_nats::{Client, ConnectOptions, Event};
use percent_encoding::percent_decode_str;
use tenet_http::{is_loopback, set_up_tls};
use tenet_record::RecordId;
use tokio::sync::Notify;
use url::Url;

pub use self::accounts::{Account, Accounts, Holder};
pub use self::announcing::{Announcement, Listener};
pub use self::readings::{Delivery, Intake, MAX_READING_BYTES};

const PATIENCE: Duration = Duration::from_secs(2);
/// After a connection has failed, calls fail at once for this long.
const REST: Duration = Duration::from_secs(2);

/// None of these holds a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BusError {
    #[error("the bus's address cannot be used: {0}")]
    Setting(&'static str),
    #[error("the bus cannot be used: {0}")]
    Unusable(String),
    #[error("the file of accounts {0}")]
    Accounts(String),
}

pub struct Bus {
    subjects: Subjects,
    url: Url,
    link: tokio::sync::Mutex<Link>,
    /// Told of every connection, since what was said before it is lost.
    connected: Arc<Notify>,
}

enum Link {
    None,
    Up(Client),
    Down(Instant, BusError),
}

struct Subjects(String);

impl Subjects {
    fn of(record: RecordId) -> Self {
        Self(crate::handle(record))
    }

    fn written(&self) -> String {
        format!("tenet.{}.written", self.0)
    }

    fn application(&self, name: &str) -> String {
        format!("tenet.{}.app.{name}", self.0)
    }

    fn stream(&self) -> String {
        format!("tenet-{}", self.0)
    }
}

/// Where a user of ours gets its replies. Applications may all listen to the usual place.
fn inbox(user: &str) -> String {
    format!("_TENET.{user}")
}

fn unusable(error: impl ToString) -> BusError {
    BusError::Unusable(error.to_string())
}

fn late() -> BusError {
    unusable("it did not answer in time")
}

impl Bus {
    /// It connects at the first call. A process has one connection for each URL and record.
    pub fn of(url: &str, record: RecordId) -> Result<Arc<Self>, BusError> {
        static OPEN: Mutex<BTreeMap<(String, RecordId), Arc<Bus>>> = Mutex::new(BTreeMap::new());

        let parsed = Url::parse(url.trim()).ok().filter(|it| {
            matches!(it.scheme(), "nats" | "tls") && it.has_host() && it.path().len() <= 1
        });
        let unlike = BusError::Setting("it is not like nats://USER:PASSWORD@HOST:PORT");
        let new = Self {
            subjects: Subjects::of(record),
            url: parsed.ok_or(unlike)?,
            link: Link::None.into(),
            connected: Arc::default(),
        };
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(open.entry((url.to_owned(), record)).or_insert(new.into()).clone())
    }

    /// Its host and port, without the login.
    pub fn place(&self) -> String {
        self.url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
    }

    /// The same server, for another account.
    pub fn url_of(&self, user: &str, password: &str) -> String {
        format!(
            "{}://{user}:{password}@{}",
            self.url.scheme(),
            &self.url[url::Position::BeforeHost..]
        )
    }

    /// Where an application publishes its readings.
    pub fn subject_of(record: RecordId, application: &tenet_state::Label) -> String {
        Subjects::of(record).application(application.as_str())
    }

    /// Absent unless its account is that of an application.
    pub fn application(&self) -> Option<tenet_state::Label> {
        match Holder::of(&self.subjects, self.url.username())? {
            Holder::Application(name) => Some(name),
            Holder::Role(..) => None,
        }
    }

    /// False for an account that Tenet made with a lesser role.
    pub fn takes_readings(&self) -> bool {
        let holder = Holder::of(&self.subjects, self.url.username());
        holder.is_none_or(|it| matches!(it, Holder::Role(crate::Role::Server, _)))
    }

    pub fn check(&self) -> Result<(), BusError> {
        let flush = async { self.client().await?.flush().await.map_err(unusable) };
        crate::runtime::within(2 * PATIENCE, flush).ok_or_else(late)?
    }

    /// Once it has connected, it comes back by itself.
    async fn client(&self) -> Result<Client, BusError> {
        let mut link = self.link.lock().await;
        match &*link {
            Link::Up(client) => return Ok(client.clone()),
            Link::Down(since, error) if since.elapsed() < REST => return Err(error.clone()),
            _ => {}
        }
        let made =
            tokio::time::timeout(PATIENCE, self.connect()).await.unwrap_or_else(|_| Err(late()));
        *link = made.clone().map_or_else(|error| Link::Down(Instant::now(), error), Link::Up);
        made
    }

    async fn connect(&self) -> Result<Client, BusError> {
        set_up_tls();
        let url = &self.url;
        let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let option = |name| url.query_pairs().find(|(key, _)| key == name).map(|it| it.1);
        let is_local = url.host_str().is_some_and(is_loopback);
        let has_tls =
            url.scheme() == "tls" || (!is_local && option("tls").as_deref() != Some("off"));
        let connected = self.connected.clone();
        let mut options = ConnectOptions::new()
            .name("tenet")
            .require_tls(has_tls)
            .connection_timeout(PATIENCE)
            .request_timeout(Some(PATIENCE))
            .ping_interval(Duration::from_secs(10))
            .reconnect_delay_callback(|tries| REST.min(Duration::from_millis(100 * tries as u64)))
            .event_callback(move |event| {
                matches!(event, Event::Connected).then(|| connected.notify_waiters());
                std::future::ready(())
            });
        if let Some(password) = url.password() {
            let user = decoded(url.username());
            options = options
                .custom_inbox_prefix(inbox(&user))
                .user_and_password(user, decoded(password));
        }
        if let Some(file) = option("ca") {
            options = options.add_root_certificates(PathBuf::from(&*file));
        }
        options.connect(format!("nats://{}", self.place())).await.map_err(unusable)
    }
}
