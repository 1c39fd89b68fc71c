use tenet_record::{Digest, EventId, LedgerError};
use tenet_state::DataClass;

use super::{Database, get, parsed};

/// A body as the database has it.
pub struct Sealed {
    pub key_id: Digest,
    pub body: Vec<u8>,
}

impl Database {
    /// That of its sealed bodies, if it has any.
    pub fn key_id(&self) -> Result<Option<Digest>, LedgerError> {
        let rows = self.query("SELECT id FROM @s.key_id() id WHERE id IS NOT NULL", &[])?;
        rows.first().map(|row| parsed(row, "id")).transpose()
    }

    pub fn has_disclosure(&self, id: Digest) -> Result<bool, LedgerError> {
        Ok(!self.query("SELECT FROM @s.disclosures WHERE key = $1", &[&id.to_string()])?.is_empty())
    }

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
