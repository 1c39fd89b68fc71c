use tenet_record::LedgerError;
use tenet_state::Owner;

use super::{Database, get};

fn key(owner: &Owner) -> &str {
    owner.0.as_ref().map_or("", |it| it.as_str())
}

impl Database {
    /// That of an owner's leader, as its last writer gave it.
    pub fn lease(&self, owner: &Owner) -> Result<Option<String>, LedgerError> {
        self.check()?;
        let rows = self.query("SELECT lease FROM @s.leaders WHERE owner = $1", &[&key(owner)])?;
        rows.first().map(|row| get(row, "lease")).transpose()
    }

    /// False if it is no longer `old`.
    pub fn swap_lease(
        &self,
        owner: &Owner,
        old: Option<&str>,
        new: &str,
    ) -> Result<bool, LedgerError> {
        let sql = "SELECT @s.swap_lease($1, $2, $3) AS won";
        get(&self.query_one(sql, &[&key(owner), &old, &new])?, "won")
    }
}
