use tenet_record::{Digest, EventId, LedgerError};
use tenet_state::DataClass;

use super::{Database, get, parsed};

/// A body as the database has it.
pub struct Sealed {
    /// For an operator who must find which key a backup needs.
    pub key_id: Digest,
    pub body: Vec<u8>,
}

impl Database {
    /// A receipt that it has is left as it is.
    pub fn seal(
        &self,
        receipt: Digest,
        data: DataClass,
        sealed: &Sealed,
    ) -> Result<(), LedgerError> {
        let [receipt, data, key] =
            [receipt.to_string(), data.to_string(), sealed.key_id.to_string()];
        self.query("SELECT @s.seal($1, $2, $3, $4)", &[&receipt, &data, &key, &sealed.body])
            .map(drop)
    }

    /// What the event `receipt.opened` says will be read, if the database has it.
    pub fn unseal(&self, opening: EventId) -> Result<Option<Sealed>, LedgerError> {
        let row = self.query("SELECT * FROM @s.unseal($1)", &[&opening.to_string()])?.pop();
        row.map(|it| Ok(Sealed { key_id: parsed(&it, "key_id")?, body: get(&it, "body")? }))
            .transpose()
    }
}
