use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use ssh_key::private::Ed25519Keypair;
use ssh_key::public::{KeyData, SkEd25519};
use ssh_key::sha2::{Digest as _, Sha256};
use ssh_key::{Algorithm, HashAlg, LineEnding, Signature, SshSig};
use tenet_git::testing::TestRepo;
use tenet_record::testing::TestKey;
use tenet_record::{KeyFile, KeyId, Line, NAMESPACE, RecordError, Signer, canonical, sign};

use crate::lines::event;

fn lines(count: usize) -> Vec<Line> {
    (0..count).map(|number| Line::encode(&event(json!(number))).unwrap()).collect()
}

fn edited(line: &Line, edit: impl FnOnce(&mut Value)) -> Line {
    let mut json = serde_json::from_slice(line.bytes()).unwrap();
    edit(&mut json);
    Line::split(&canonical(&json).unwrap()).next().unwrap()
}

fn keygen(folder: &Path, options: &str) -> PathBuf {
    let path = folder.join(options.replace(' ', ""));
    let mut command = Command::new("ssh-keygen");
    command.args(["-q", "-N", "", "-f"]).arg(&path).args(options.split(' '));
    assert!(command.status().unwrap().success());
    path
}

#[test]
fn one_signature_covers_each_event_of_a_request_and_no_other() {
    let (key, others) = (TestKey::named("a"), lines(12));
    for count in 1..=9 {
        let signed = sign(&lines(count), &[&key]).unwrap();
        for (line, plain) in signed.iter().zip(lines(count)) {
            assert_eq!((line.id(), &line.signers().unwrap()[0].key), (plain.id(), key.key()));
            let other: Value = serde_json::from_str(others[11].event().unwrap()).unwrap();
            assert!(edited(line, |it| it["event"] = other).signers().is_err());
        }
    }
    assert_eq!(others[0].signers().unwrap(), []);
}

#[test]
fn a_signature_that_is_not_one_is_an_error_and_not_none() {
    let line = sign(&lines(1), &[&TestKey::named("a")]).unwrap().remove(0);
    let one = serde_json::from_slice::<Value>(line.bytes()).unwrap()["signatures"][0].clone();
    for bad in [json!("x"), json!([{"path": [], "sshsig": "x"}]), json!(vec![one; 5])] {
        assert!(edited(&line, |it| it["signatures"] = bad).signers().is_err());
    }
}

#[test]
fn what_ssh_keygen_signs_is_verified_for_each_kind_of_key() {
    let repo = TestRepo::empty();
    for options in ["-t ed25519", "-t ecdsa -b 256", "-t rsa -b 2048", "-t rsa -b 2048 -m PEM"] {
        let path = keygen(repo.scratch(), options);
        let key = KeyFile::open(&path).unwrap();
        let listed = Command::new("ssh-keygen").arg("-lf").arg(&path).output().unwrap().stdout;
        assert!(String::from_utf8(listed).unwrap().contains(key.key().as_str()));
        assert_eq!(sign(&lines(1), &[&key]).unwrap()[0].signers().unwrap()[0].key, *key.key());
    }
    for (options, why) in [("-t rsa -b 1024", "2048 bits"), ("-t ecdsa -b 384", "nistp384")] {
        let error = KeyFile::open(&keygen(repo.scratch(), options)).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}

/// Signs as a FIDO token does, by OpenSSH's PROTOCOL.u2f, with these flags and in this namespace.
struct Token(u8, &'static str, TestKey);

impl Signer for Token {
    fn key(&self) -> &KeyId {
        self.2.key()
    }

    fn sign(&self, message: &[u8]) -> Result<String, RecordError> {
        let (pair, trailer) = (Ed25519Keypair::from_seed(&[7; 32]), [self.0, 0, 0, 0, 9]);
        let data = SshSig::signed_data(self.1, HashAlg::Sha512, message).unwrap();
        let signed = [&Sha256::digest("ssh:")[..], &trailer, &Sha256::digest(data)].concat();
        let plain = signature::Signer::<Signature>::sign(&pair, &signed);
        let signature = Signature::new(Algorithm::SkEd25519, [plain.as_bytes(), &trailer].concat());
        let key = KeyData::SkEd25519(SkEd25519::new(pair.public, "ssh:"));
        let sshsig = SshSig::new(key, self.1, HashAlg::Sha512, signature.unwrap()).unwrap();
        Ok(sshsig.to_pem(LineEnding::LF).unwrap())
    }
}

#[test]
fn a_hardware_keys_signature_says_whether_it_was_touched() {
    let read = |flags, namespace| {
        sign(&lines(1), &[&Token(flags, namespace, TestKey::named("a"))]).unwrap()[0].signers()
    };
    assert!(!read(1, NAMESPACE).unwrap()[0].is_untouched);
    assert!(read(0, NAMESPACE).unwrap()[0].is_untouched);
    assert!(read(1, "git").is_err());
}
