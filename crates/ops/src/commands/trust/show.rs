use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::{Email, KeyId, PersonId, Signer};
use tenet_state::{KeyUse, Trust};

use crate::keys;
use crate::{Access, Context, Error, Operation, Page, Render, Style, record};

/// Show the level of trust, and every key that has been enrolled
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet trust show")]
pub struct Show {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Keys {
    pub trust: Trust,
    pub keys: Vec<KeyView>,
    /// This clone's keys that the board has not approved.
    pub unenrolled: Vec<KeyId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct KeyView {
    pub key: KeyId,
    pub person: PersonId,
    pub email: Option<Email>,
    #[serde(rename = "use")]
    pub used_by: KeyUse,
    pub revoked: bool,
    /// Where this clone has it, if it does.
    pub file: Option<String>,
}

impl Operation for Show {
    type Answer = Keys;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Keys, Error> {
        let own = keys::configured(context)?;
        record::read(context, |view| {
            let org = view.state().org();
            let keys = org.keys().iter().map(|(id, key)| KeyView {
                key: id.clone(),
                person: key.person,
                email: org.person(key.person).map(|person| person.email.clone()),
                used_by: key.used_by,
                revoked: key.is_revoked,
                file: (own.iter().find(|own| own.key() == id))
                    .map(|own| own.file.path().display().to_string()),
            });
            let mut keys: Vec<_> = keys.collect();
            keys.sort_by_key(|key| (key.revoked, key.email.clone()));
            let unenrolled = own.iter().map(Signer::key).filter(|id| !org.keys().contains_key(id));
            Ok(Keys { trust: org.trust(), keys, unenrolled: unenrolled.cloned().collect() })
        })
    }
}

impl Render for Keys {
    fn render(&self, page: &mut Page) {
        page.line(format!("Trust is {}.", super::in_words(self.trust)));
        page.section("Keys", &self.keys, usize::MAX, |it| {
            let email = it.email.as_ref().map_or("", Email::as_str);
            let remark = match &it.file {
                _ if it.revoked => ", revoked".to_owned(),
                Some(file) => format!(", here as {file}"),
                None => String::new(),
            };
            format!("{}  {} key of {email}{remark}", it.key, it.used_by)
        });
        page.section("This clone's, not approved", &self.unenrolled, usize::MAX, KeyId::to_string);
        if self.keys.is_empty() && self.unenrolled.is_empty() {
            page.styled(Style::Aside, "No key is enrolled: `tenet trust enrol --key FILE`.");
        }
    }
}
