use schemars::JsonSchema;
use serde::Serialize;
use tenet_record::Digest;
use tenet_state::Refusal;

use crate::commands::export::Body;
use crate::local::withheld;
use crate::output::counted;
use crate::{Access, Code, Context, Error, Operation, Page, Render, record, sealing};

/// Read the body of a sealed or a withheld receipt
///
/// A sealed one needs a disclosure that names you, and the read is recorded before it is answered.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet receipt open 9d1a --raw > contract.pdf")]
pub struct Open {
    /// Its digest, or a unique start of it
    pub digest: String,
    /// Print its exact bytes and nothing else
    #[arg(long)]
    pub raw: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Opened {
    pub digest: Digest,
    /// False for one that this clone has withheld.
    pub recorded: bool,
    pub bytes: usize,
    #[serde(flatten)]
    content: Body,
    #[serde(skip)]
    pub body: Vec<u8>,
}

impl Operation for Open {
    type Answer = Opened;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Opened, Error> {
        let (digest, class) =
            record::read(context, |view| match super::find(view, &self.digest)? {
                digest if view.state().is_redacted(digest) => Err(Refusal::Redacted(digest).into()),
                digest => Ok((digest, sealing::class(view, digest)?)),
            })?;
        let body = match class {
            Some(data) => sealing::open(context, digest, data)?,
            None => withheld::body(context, digest).ok_or_else(|| {
                let message =
                    format!("receipt {} is not sealed, nor withheld in this clone", digest.short());
                let hint =
                    format!("`tenet receipt show {}` has what the record holds.", digest.short());
                Error::new(Code::MissingReceipt, message, hint)
            })?,
        };
        Ok(Opened {
            digest,
            recorded: class.is_some(),
            bytes: body.len(),
            content: Body::of(&body),
            body,
        })
    }
}

impl Render for Opened {
    fn render(&self, page: &mut Page) {
        self.content.render(page, self.bytes);
    }
}

impl Body {
    pub(super) fn render(&self, page: &mut Page, bytes: usize) {
        match &self.text {
            Some(text) => page.quote(text.replace("\r\n", "\n").trim_end_matches('\n')),
            None => {
                page.line(format!("{}, not UTF-8. `--raw` prints them.", counted(bytes, "byte")))
            }
        }
    }
}
