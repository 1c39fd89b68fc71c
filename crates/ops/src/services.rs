//! The database, the bus and the key that this clone has been given. Only this machine's settings
//! name them: a tracked file that could would let a repository send a login elsewhere.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use tenet_git::Checkout;
use tenet_record::{Ledger, LedgerError, Ledgers, RecordId};
use tenet_state::{Home, Label};
use tenet_team::{Announcement, Bus, Database, Listener, SealKey};

use crate::{Code, Context, Error, changing, vault};

/// A variable with the value, or else a key of git's config with the name of a secret that has it.
pub(crate) struct Setting {
    pub(crate) variable: &'static str,
    key: &'static str,
}

pub(crate) const LEDGER: Setting = Setting { variable: "TENET_LEDGER_URL", key: "tenet.ledger" };
pub(crate) const BUS: Setting = Setting { variable: "TENET_BUS_URL", key: "tenet.bus" };
pub(crate) const SEAL_KEY: Setting = Setting { variable: "TENET_SEAL_KEY", key: "tenet.sealkey" };

pub(crate) const PROMETHEUS: Setting =
    Setting { variable: "TENET_PROMETHEUS_URL", key: "tenet.prometheus" };

pub(crate) struct Services {
    checkout: Checkout,
    config: OnceLock<String>,
}

impl Setting {
    pub(crate) fn how_to_set(&self) -> String {
        let Self { variable, key } = self;
        format!(
            "Set {variable}, or pipe it to `tenet secret set NAME` and run `git config {key} NAME`."
        )
    }
}

impl Services {
    pub(crate) fn of(checkout: &Checkout) -> Self {
        Self { checkout: checkout.clone(), config: OnceLock::new() }
    }

    pub(crate) fn value(&self, setting: &Setting) -> Result<Option<String>, Error> {
        let given = std::env::var(setting.variable).unwrap_or_default();
        if given.trim().len() >= vault::MIN_BYTES {
            return Ok(Some(vault::meet(given.trim().to_owned())));
        }
        if !given.trim().is_empty() {
            let message = format!("{} is too short to be right", setting.variable);
            return Err(Error::new(Code::BadSetting, message, setting.how_to_set()));
        }
        let config = self.config.get_or_init(|| {
            let listed = changing::ask(&self.checkout, &["config", "--get-regexp", r"^tenet\."]);
            listed.ok().flatten().unwrap_or_default()
        });
        let named =
            config.lines().rev().find_map(|it| it.strip_prefix(setting.key)?.strip_prefix(' '));
        // Whatever else it holds may be the password itself.
        let name = named.map(|name| name.trim().parse::<Label>()).transpose().map_err(|_| {
            let message = format!("git config {} is not the name of a secret", setting.key);
            Error::new(Code::BadSetting, message, setting.how_to_set())
        })?;
        name.map(|name| vault::value(&name)).transpose()
    }

    pub(crate) fn database(&self, record: RecordId) -> Result<Option<Arc<Database>>, Error> {
        Ok(self.value(&LEDGER)?.map(|url| Database::of(&url, record)).transpose()?)
    }

    pub(crate) fn bus(&self, record: RecordId) -> Result<Option<Arc<Bus>>, Error> {
        Ok(self.value(&BUS)?.map(|url| Bus::of(&url, record)).transpose()?)
    }

    pub(crate) fn seal_key(&self) -> Result<Option<SealKey>, Error> {
        Ok(self.value(&SEAL_KEY)?.map(|key| SealKey::of(&key)).transpose()?)
    }
}

impl Ledgers for Services {
    fn of(&self, record: RecordId) -> Result<Arc<dyn Ledger>, LedgerError> {
        let url = self.value(&LEDGER).map_err(|error| LedgerError::Setting(error.message))?;
        Ok(Database::of(&url.ok_or(LedgerError::Unset)?, record)?)
    }
}

impl Context<'_> {
    pub fn record_id(&self) -> Result<RecordId, Error> {
        let view = self.replica()?.view_of_any()?;
        Ok(view.state().record().ok_or(tenet_replica::ReplicaError::NoRecord)?)
    }

    pub(crate) fn database(&self) -> Result<Arc<Database>, Error> {
        Ok(self.services.database(self.record_id()?)?.ok_or(LedgerError::Unset)?)
    }

    /// Call it after the write. If the word is lost, listeners find out when they next look.
    pub(crate) fn announce(&self, record: RecordId, store: Home, kinds: BTreeSet<String>) {
        if let Ok(Some(bus)) = self.services.bus(record) {
            bus.announce(&Announcement { store, kinds }).ok();
        }
    }

    /// Absent if this clone has no bus. `heard` must not block.
    pub fn listen(
        &self,
        heard: impl Fn(Announcement) + Send + 'static,
    ) -> Result<Option<Listener>, Error> {
        Ok(self.services.bus(self.record_id()?)?.map(|bus| bus.listen(heard)))
    }
}
