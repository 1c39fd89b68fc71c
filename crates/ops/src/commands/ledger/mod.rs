//! The database that holds a record's busy kinds of event.

mod logins;
mod moving;
mod status;

pub use self::logins::{AddLogin, ListLogins, RevokeLogin};
pub(crate) use self::logins::{login_name, role};
pub(crate) use self::moving::migrate;
pub use self::moving::{Abandon, Adopt, Migrate};
pub use self::status::{Rows, Status};
