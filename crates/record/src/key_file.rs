use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ssh_key::{Algorithm, PrivateKey, PublicKey};

use crate::signature::key_id;
use crate::{KeyId, NAMESPACE, RecordError, Signer};

const MAX_KEY_BYTES: u64 = 64 * 1024;

/// An SSH key that `ssh-keygen` signs with: a private key, or the public half of one that
/// ssh-agent holds. So passphrases and hardware keys work as they do for `ssh`.
#[derive(Clone, Debug)]
pub struct KeyFile {
    path: PathBuf,
    key: KeyId,
    is_hardware: bool,
}

impl KeyFile {
    /// Reads only the public half, which needs no passphrase.
    pub fn open(path: &Path) -> Result<Self, RecordError> {
        let failed = |why: String| RecordError::Key { path: path.to_owned(), why };
        let text = read(path).map_err(|error| failed(error.to_string()))?;
        // OpenSSH refuses these too, and says that there is no such file.
        if text.starts_with('\u{feff}') || text.contains("-----\r") {
            return Err(failed("OpenSSH reads no key with a byte order mark or CRLF".into()));
        }
        // A private key in the older PEM form has its public half only in the file beside it.
        let beside = || public_half(&read(&path.with_added_extension("pub")).ok()?);
        let public = public_half(&text).or_else(beside);
        let public = public.ok_or_else(|| failed("it is not a key in OpenSSH's form".into()))?;
        let key = key_id(public.key_data()).map_err(failed)?;
        let is_hardware =
            matches!(public.algorithm(), Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256);
        Ok(Self { path: path.to_owned(), key, is_hardware })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_hardware(&self) -> bool {
        self.is_hardware
    }

    fn run_keygen(&self, message: &[u8]) -> io::Result<std::process::Output> {
        let mut command = Command::new("ssh-keygen");
        command.args(["-q", "-Y", "sign", "-n", NAMESPACE, "-f"]).arg(&self.path);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        // If it has stopped reading, its exit status says why.
        child.stdin.take().map(|mut stdin| stdin.write_all(message));
        child.wait_with_output()
    }
}

impl Signer for KeyFile {
    fn key(&self) -> &KeyId {
        &self.key
    }

    fn sign(&self, message: &[u8]) -> Result<String, RecordError> {
        let failed = |why: String| RecordError::Key { path: self.path.clone(), why };
        let output = self.run_keygen(message);
        let output = output.map_err(|error| failed(format!("cannot run ssh-keygen: {error}")))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(failed(format!("ssh-keygen did not sign: {}", said.trim())));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn read(path: &Path) -> io::Result<String> {
    io::read_to_string(File::open(path)?.take(MAX_KEY_BYTES))
}

fn public_half(text: &str) -> Option<PublicKey> {
    let text = text.trim();
    let of_private = || PrivateKey::from_openssh(text).map(|key| key.public_key().clone());
    PublicKey::from_openssh(text).or_else(|_| of_private()).ok()
}
