//! Signatures on events.
//!
//! The events of one request are the leaves of a hash tree, and a key signs only its root. So a
//! hardware key asks for one touch, and each event can still be checked alone.

use serde::{Deserialize, Serialize};
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, EcdsaCurve, HashAlg, PublicKey, SshSig};

use crate::{Digest, EventId, KeyId, Line, RecordError};

/// Keeps a signature that was made for a commit or a file from counting here.
pub const NAMESPACE: &str = "tenet-event";
const MAX_SIGNATURES: usize = 4;
const MAX_PATH: usize = 32;
const MIN_RSA_BITS: u32 = 2048;

pub trait Signer {
    fn key(&self) -> &KeyId;

    /// An armoured sshsig of `message` in [`NAMESPACE`].
    fn sign(&self, message: &[u8]) -> Result<String, RecordError>;
}

/// A signature that holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signed {
    pub key: KeyId,
    /// Whether a hardware key signed with nobody touching it.
    pub is_untouched: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadSignature(String);

impl BadSignature {
    pub(crate) fn new(why: impl ToString) -> Self {
        Self(why.to_string())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Signature {
    /// The other child at each node from the event up to the root.
    path: Vec<Digest>,
    sshsig: String,
}

/// The lines, which [`Line::encode`] made, with a signature of each signer.
pub fn sign(lines: &[Line], signers: &[&dyn Signer]) -> Result<Vec<Line>, RecordError> {
    if signers.is_empty() || lines.is_empty() {
        return Ok(lines.to_vec());
    }
    let mut levels = vec![lines.iter().map(|line| line.id().0).collect::<Vec<_>>()];
    while let Some(level) = levels.last().filter(|level| level.len() > 1) {
        let parent = |pair: &[Digest]| pair.get(1).map_or(pair[0], |other| join(pair[0], other));
        levels.push(level.chunks(2).map(parent).collect());
    }
    let message = message(levels[levels.len() - 1][0]);
    let sshsigs = signers.iter().map(|signer| signer.sign(message.as_bytes()));
    let sshsigs = sshsigs.collect::<Result<Vec<_>, _>>()?;
    let signed = lines.iter().enumerate().map(|(leaf, line)| {
        let others =
            levels.iter().enumerate().filter_map(|(up, level)| level.get((leaf >> up) ^ 1));
        let path: Vec<_> = others.copied().collect();
        let signature = |sshsig: &String| Signature { path: path.clone(), sshsig: sshsig.clone() };
        line.with_signatures(&sshsigs.iter().map(signature).collect::<Vec<_>>())
    });
    signed.collect()
}

pub(crate) fn verify(
    event: EventId,
    signatures: &[Signature],
) -> Result<Vec<Signed>, BadSignature> {
    if signatures.len() > MAX_SIGNATURES || signatures.iter().any(|it| it.path.len() > MAX_PATH) {
        return Err(BadSignature::new("it has too many signatures, or too long a path"));
    }
    let check = |Signature { path, sshsig }: &Signature| {
        let sshsig = SshSig::from_pem(sshsig).map_err(BadSignature::new)?;
        let key = key_id(sshsig.public_key()).map_err(BadSignature)?;
        let message = message(path.iter().fold(event.0, join));
        PublicKey::from(sshsig.public_key().clone())
            .verify(NAMESPACE, message.as_bytes(), &sshsig)
            .map_err(|_| BadSignature(format!("key {key} did not sign this event")))?;
        Ok(Signed { key, is_untouched: is_untouched(&sshsig) })
    };
    signatures.iter().map(check).collect()
}

/// Every reader must accept the same keys, so the list is fixed here and not by the library.
pub(crate) fn key_id(key: &KeyData) -> Result<KeyId, String> {
    match key.algorithm() {
        Algorithm::Ed25519 | Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256 => {}
        Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 } => {}
        _ if key.rsa().is_some_and(|rsa| rsa.key_size() >= MIN_RSA_BITS) => {}
        other => {
            let taken = format!("Ed25519, ECDSA P-256, or RSA of {MIN_RSA_BITS} bits or more");
            return Err(format!("it is a key of type {other}, and a key must be {taken}"));
        }
    }
    KeyId::try_from(key.fingerprint(HashAlg::Sha256).to_string()).map_err(|why| why.to_string())
}

/// A hardware key's signature ends in a byte of flags and four of a counter (OpenSSH's
/// PROTOCOL.u2f). Software on the host chooses whether to ask for a touch, so a reader must look.
fn is_untouched(sshsig: &SshSig) -> bool {
    const USER_PRESENT: u8 = 1;
    let flags = sshsig.signature_bytes().iter().nth_back(4);
    matches!(sshsig.algorithm(), Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256)
        && flags.is_none_or(|flags| flags & USER_PRESENT == 0)
}

fn join(one: Digest, other: &Digest) -> Digest {
    Digest::of(format!("tenet pair\n{}\n{}", one.min(*other), one.max(*other)))
}

fn message(root: Digest) -> String {
    format!("{root}\n")
}
