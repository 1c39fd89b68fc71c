use std::path::PathBuf;
use std::process::Command;

use tenet_git::testing::TestRepo;

use crate::meddling::write_script;
use crate::shop::{Shop, field};

/// Alice's clone, and the bare repository beside it that is everyone's `origin`.
pub(crate) struct Team {
    pub(crate) alice: Shop,
    pub(crate) origin: PathBuf,
}

impl Team {
    /// Alice has started a record, and shared it.
    pub(crate) fn new() -> Self {
        let team = Self::around(Shop::new());
        team.alice.sync();
        team
    }

    /// The remote has only Alice's code.
    pub(crate) fn around(alice: Shop) -> Self {
        let origin = alice.scratch().join("origin.git");
        alice.git(&["clone", "-q", "--bare", "--no-local", ".", "../origin.git"]);
        alice.git(&["remote", "add", "origin", origin.to_str().unwrap()]);
        Self { alice, origin }
    }

    pub(crate) fn plain_clone(&self, name: &str) -> Shop {
        Shop(TestRepo::clone_of(self.origin.to_str().unwrap(), name))
    }

    /// A clone that has the record.
    pub(crate) fn member(&self, name: &str) -> Shop {
        let member = self.plain_clone(name);
        member.json(&["sync", "--pull"]);
        member
    }

    /// A member who holds the board beside Alice.
    pub(crate) fn seat(&self, name: &str) -> Shop {
        self.alice.carry(&["org", "seat", "board", &format!("{name}@example.com")]);
        self.alice.sync();
        self.member(name)
    }

    /// Runs git in the remote.
    pub(crate) fn git(&self, args: &[&str]) -> String {
        self.alice.git(&[&["-C", self.origin.to_str().unwrap()], args].concat())
    }

    /// Has the remote refuse each push with a ref that matches.
    pub(crate) fn refuse(&self, pattern: &str) {
        write_script(&self.origin.join("hooks/pre-receive"), &format!("! grep -q '{pattern}'"));
    }
}

/// A new SSH key beside the clone. It gives the path of the private half.
pub(crate) fn new_key(shop: &Shop, name: &str) -> String {
    key_of_type(shop, name, &["-t", "ed25519"])
}

pub(crate) fn key_of_type(shop: &Shop, name: &str, options: &[&str]) -> String {
    let path = shop.scratch().join(name).display().to_string();
    let mut keygen = Command::new("ssh-keygen");
    assert!(keygen.args(["-q", "-N", "", "-f", &path]).args(options).status().unwrap().success());
    path
}

/// The digest of an entry's text.
pub(crate) fn text_of(shop: &Shop, entry: &str) -> String {
    field(&shop.json(&["knowledge", "show", entry]), "text_digest")
}

/// Whether any object in the repository at `folder` has `text`, once git has pruned.
pub(crate) fn keeps(shop: &Shop, folder: &str, text: &str) -> bool {
    shop.git(&["-C", folder, "gc", "-q", "--prune=now"]);
    shop.git(&["-C", folder, "cat-file", "--batch-all-objects", "--batch"]).contains(text)
}
