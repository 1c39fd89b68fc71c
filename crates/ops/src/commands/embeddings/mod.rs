//! Setting up, inspecting and removing the search by meaning.

mod fetch;
mod forget;
mod index;
mod search;
mod status;

pub use self::fetch::Fetch;
pub use self::forget::Forget;
pub use self::index::Index;
pub use self::search::Search;
pub use self::status::Status;

pub const AFTER_HELP: &str = "\
Examples:
  tenet embeddings fetch && tenet embeddings index
  tenet embeddings search \"where do we give up on a slow server\"

To use an OpenAI-shaped endpoint in place of the local model, set these. Code is then sent to it.
  git config                variable
  tenet.embeddings.url      TENET_EMBEDDINGS_URL      such as http://localhost:8080/v1
  tenet.embeddings.model    TENET_EMBEDDINGS_MODEL    the model's name there
  tenet.embeddings.timeout  TENET_EMBEDDINGS_TIMEOUT  milliseconds a query waits [default: 2000]
                            TENET_EMBEDDINGS_KEY      sent as a bearer token";

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
