//! llama.cpp's server, with a model that is small enough for any machine.

mod convert;
mod gguf;

use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use sha2::{Digest, Sha256};
use tenet_http::{Url, cause};

use super::server::{Server, free_address};
use crate::Result;

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const REVISION: &str = "12fd25f77366fa6b3b4b768ec3050bf629380bac";
/// Each file's name and SHA-256.
const FILES: [(&str, &str); 4] = [
    ("config.json", "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"),
    ("tokenizer.json", "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"),
    ("tokenizer_config.json", "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"),
    ("model.safetensors", "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"),
];
/// A change to the conversion needs a new number here, or the old file would be used.
const CONVERTED: &str = "smollm2-135m-instruct.1.gguf";
const MAX_FILE_BYTES: u64 = 300 << 20;
const PATIENCE: Duration = Duration::from_secs(60);

/// The model is kept in `cache`, and is fetched and converted if it is not there.
pub(super) fn start(program: &Path, cache: &Path) -> Result<Server> {
    let model = cache.join(CONVERTED);
    if !model.is_file() {
        eprintln!("Fetching {MODEL}, and converting it to {}", model.display());
        let [config, tokenizer, tokenizer_config, weights] = FILES;
        let json = |file| -> Result<_> { Ok(serde_json::from_slice(&fetch(file)?)?) };
        let source = convert::Source {
            config: json(config)?,
            tokenizer: json(tokenizer)?,
            tokenizer_config: json(tokenizer_config)?,
            weights: fetch(weights)?,
        };
        fs::create_dir_all(cache)?;
        let mut part = tempfile::NamedTempFile::new_in(cache)?;
        source.to_gguf()?.write(&mut part)?;
        part.as_file().sync_all()?;
        part.persist(&model)?;
    }
    let (home, address) = (tempfile::tempdir()?, free_address()?);
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home.path()).current_dir(home.path());
    command.arg("--model").arg(model);
    command.args(["--host", "127.0.0.1", "--port", &address.port().to_string()]);
    command.args(["--offline", "--temp", "0", "--ctx-size", "8192", "--parallel", "1"]);

    // It listens before the model is loaded.
    let health = Url::join(&format!("http://{address}"), "/health").ok_or("a bad address")?;
    let client = health.blocking_client()?;
    Server::start("llama.cpp", command, home, address, || {
        let response = client.get(health.to_send(None)).timeout(PATIENCE).send();
        response.is_ok_and(|response| response.status().is_success())
    })
}

fn fetch((name, sha256): (&str, &str)) -> Result<Vec<u8>> {
    let hub = env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
    let hub = hub.as_deref().unwrap_or("https://huggingface.co");
    let url = Url::join(hub, &format!("/{MODEL}/resolve/{REVISION}/{name}"));
    let url = url.ok_or("HF_ENDPOINT must be an http:// or https:// address")?;
    let failed = |problem| format!("cannot fetch {}: {problem}", url.shown());
    let response = url.download_client(PATIENCE).and_then(|it| it.get(url.to_send(None)).send());
    let response = response.map_err(|error| failed(cause(&error)))?;
    if !response.status().is_success() {
        return Err(failed(format!("the server answered {}", response.status())).into());
    }
    let mut bytes = Vec::new();
    response.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(|it| failed(cause(&it)))?;
    match hex::encode(Sha256::digest(&bytes)) {
        found if found == sha256 => Ok(bytes),
        found => Err(failed(format!("its SHA-256 is {found}, and should be {sha256}")).into()),
    }
}
