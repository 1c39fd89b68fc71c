//! What an agent host runs at each of its events.

mod session;
mod touched;
mod turn;

use std::path::PathBuf;

use tenet_hosts::{Call, Moment, PayloadError};

use self::session::Session;
use crate::{Code, Context, Error, Host, Settings};

const SWITCH: &str = "TENET_HOOKS";

/// One run of a hook.
pub struct Hook {
    call: Call,
}

impl Hook {
    pub fn read(payload: &str) -> Result<Self, Error> {
        let call = Call::read(payload, |name| std::env::var(name).ok());
        let hint = "`tenet hosts list` names the hosts whose hooks can run `tenet hook`.";
        call.map(|call| Self { call }).map_err(|it: PayloadError| Error::new(Code::Usage, it, hint))
    }

    /// The reply that says nothing.
    pub fn silence(&self) -> String {
        self.call.reply(None)
    }

    /// The agent's own folder counts before the one that the hook was started in.
    pub fn reply(&self, mut settings: Settings, host: &dyn Host) -> Result<String, Error> {
        if self.call.moment == Moment::Other || is_switched_off() {
            return Ok(self.silence());
        }
        if let Some(folder) = self.call.folder.clone().filter(|it: &PathBuf| it.is_dir()) {
            settings.fallback_folder = Some(std::mem::replace(&mut settings.folder, folder));
        }
        settings.session = Some(tenet_record::Digest::of(&self.call.session));
        let context = &Context::open(settings, host)?;
        let said = Session::with(context, &self.call.session, |session| {
            turn::take(context, &self.call, session)
        });
        let said = said.unwrap_or_else(|error| {
            host.warn(&format!(
                "the session cannot be kept, so only prompts are answered: {error}. \
                 Set TENET_CACHE_DIR to a writable folder."
            ));
            let is_prompt = self.call.moment == Moment::Prompt;
            is_prompt.then(|| turn::take(context, &self.call, &mut Session::default())).flatten()
        });
        Ok(self.call.reply(said.map(|page| page.to_string()).as_deref().map(str::trim_end)))
    }
}

pub(super) fn is_switched_off() -> bool {
    let is_off = |value: &str| ["off", "0", "false", "no"].contains(&value.trim());
    std::env::var(SWITCH).is_ok_and(|value| is_off(&value.to_lowercase()))
}
