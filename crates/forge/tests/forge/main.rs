//! Against servers on loopback. A real Gitea is met in the tests of the program.
#![allow(clippy::unwrap_used)]

mod described;
mod manners;

use std::time::Duration;

use tenet_forge::{Forge, Kind, Place};
use tenet_http::testing::Server;

fn connect(kind: Kind, server: &Server) -> Box<dyn Forge> {
    let place = Place::parse(kind, &format!("{}/octocat/Hello-World", server.url)).unwrap();
    place.connect("a-token-of-ours", Duration::from_secs(2)).unwrap()
}
