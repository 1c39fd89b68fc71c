//! Real signatures with no file and no process.
#![allow(clippy::unwrap_used)]

use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use crate::signature::key_id;
use crate::{Digest, KeyId, NAMESPACE, RecordError, Signer};

#[derive(Clone)]
pub struct TestKey {
    private: PrivateKey,
    id: KeyId,
}

impl TestKey {
    /// The same name gives the same key.
    pub fn named(name: &str) -> Self {
        let private = PrivateKey::from(Ed25519Keypair::from_seed(Digest::of(name).bytes()));
        Self { id: key_id(private.public_key().key_data()).unwrap(), private }
    }
}

impl Signer for TestKey {
    fn key(&self) -> &KeyId {
        &self.id
    }

    fn sign(&self, message: &[u8]) -> Result<String, RecordError> {
        let sshsig = self.private.sign(NAMESPACE, HashAlg::Sha512, message).unwrap();
        Ok(sshsig.to_pem(LineEnding::LF).unwrap())
    }
}
