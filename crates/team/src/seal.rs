//! The key of sealed receipts, which the database never sees.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};
use tenet_record::Digest;

const MIN_CHARS: usize = 32;

/// It has no `Debug`.
pub struct SealKey {
    master: hmac::Key,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SealError {
    #[error("a key for sealing has at least {MIN_CHARS} characters")]
    ShortKey,
    #[error("the database's receipts are sealed with another key")]
    OtherKey,
    #[error("the system gave no random bytes")]
    Random,
    #[error("the body was sealed with another key, or has been altered")]
    Unopened,
}

impl SealKey {
    pub fn of(secret: &str) -> Result<Self, SealError> {
        let secret = Some(secret.trim()).filter(|it| it.chars().count() >= MIN_CHARS);
        let secret = secret.ok_or(SealError::ShortKey)?;
        Ok(Self { master: hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()) })
    }

    /// Tells two keys apart, and nothing of either.
    pub fn id(&self) -> Digest {
        Digest::of(self.derive("id", b""))
    }

    /// Stands for a body as its digest would, but confirms no guess to one who lacks the key.
    pub fn mark(&self, body: &[u8]) -> Digest {
        Digest::of(self.derive("mark", body))
    }

    pub fn seal(&self, receipt: Digest, body: &[u8]) -> Result<Vec<u8>, SealError> {
        let (mut nonce, mut sealed) = ([0; NONCE_LEN], body.to_vec());
        SystemRandom::new().fill(&mut nonce).map_err(|_| SealError::Random)?;
        self.cipher(receipt)?
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::empty(),
                &mut sealed,
            )
            .map_err(|_| SealError::Unopened)?;
        Ok([&nonce[..], &sealed].concat())
    }

    pub fn open(&self, receipt: Digest, sealed: &[u8]) -> Result<Vec<u8>, SealError> {
        let (nonce, rest) = sealed.split_first_chunk().ok_or(SealError::Unopened)?;
        let (nonce, mut rest) = (Nonce::assume_unique_for_key(*nonce), rest.to_vec());
        let body = self.cipher(receipt)?.open_in_place(nonce, Aad::empty(), &mut rest);
        Ok(body.map_err(|_| SealError::Unopened)?.to_vec())
    }

    /// Each receipt has its own, so no body opens in another's place.
    fn cipher(&self, receipt: Digest) -> Result<LessSafeKey, SealError> {
        let key =
            UnboundKey::new(&CHACHA20_POLY1305, self.derive("body", receipt.bytes()).as_ref());
        key.map(LessSafeKey::new).map_err(|_| SealError::Unopened)
    }

    fn derive(&self, purpose: &str, input: &[u8]) -> hmac::Tag {
        hmac::sign(&self.master, &[b"tenet seal ", purpose.as_bytes(), b"\n", input].concat())
    }
}
