//! What each language on the shared walker has of its own.

pub(crate) mod bash;
pub(crate) mod c;
pub(crate) mod csharp;
pub(crate) mod java;
pub(crate) mod kotlin;
pub(crate) mod php;
pub(crate) mod ruby;
pub(crate) mod scala;
pub(crate) mod swift;
