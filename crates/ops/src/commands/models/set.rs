use std::collections::BTreeMap;

use super::{List, Models, Size};
use crate::changing::ask;
use crate::performing::backend::{Backend, SECTION};
use crate::vault::Secret;
use crate::{Access, Code, Context, Error, Operation, Writing};

/// Say which model or coding agent a size is, in this clone's git config
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet models set standard --via anthropic --name claude-sonnet-4-5 --secret anthropic --input-price 3 --output-price 15
  tenet models set private --via openai --name qwen3-coder --url http://127.0.0.1:8080/v1 --local
  tenet models set deep --via claude-code --secret anthropic")]
pub struct Set {
    #[command(flatten)]
    pub which: Which,
    /// An API's shape, `anthropic` or `openai`; or a harness, `claude-code`, `codex`, `gemini-cli` or `opencode`
    #[arg(long, value_name = "WAY")]
    pub via: String,
    /// The model's name, as its server knows it
    #[arg(long, value_name = "MODEL")]
    pub name: Option<String>,
    /// Where its API is, such as `http://127.0.0.1:8080/v1` [default: its maker's]
    #[arg(long)]
    pub url: Option<String>,
    /// The name of the secret that is its key
    #[arg(long, value_name = "NAME")]
    pub secret: Option<String>,
    /// US dollars for a million tokens in
    #[arg(long, value_name = "AMOUNT")]
    pub input_price: Option<String>,
    /// US dollars for a million tokens out
    #[arg(long, value_name = "AMOUNT")]
    pub output_price: Option<String>,
    /// Vouch that it runs on your own machines, so that it may see protected data
    #[arg(long)]
    pub local: bool,
    /// The longest reply [default: 8192]
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<String>,
    /// How long one call may take [default: 600, and 3600 for a harness]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<String>,
}

/// Forget which model a size is
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  tenet models unset quick")]
pub struct Unset {
    #[command(flatten)]
    pub which: Which,
}

#[derive(Debug, clap::Args)]
pub struct Which {
    /// The size that the team's rules ask for
    #[arg(ignore_case = true)]
    pub size: Size,
    /// Use your own git config, for all your repositories
    #[arg(long)]
    pub global: bool,
}

impl Which {
    fn replace(&self, context: &Context, settings: &[(&str, &str)]) -> Result<Models, Error> {
        let (checkout, section) = (context.checkout(), format!("{SECTION}.{}", self.size));
        let config = ["config", if self.global { "--global" } else { "--local" }];
        let pattern = format!("^{}\\.", section.replace('.', "\\."));
        if ask(checkout, &[&config[..], &["--get-regexp", &pattern]].concat())?.is_some() {
            checkout.run(&[&config[..], &["--remove-section", &section]].concat())?;
        }
        for (key, value) in settings {
            checkout.run(&[&config[..], &["--", &format!("{section}.{key}"), value]].concat())?;
        }
        List {}.run(context)
    }
}

impl Operation for Set {
    type Answer = Models;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Models, Error> {
        let settings = [
            ("via", Some(self.via.as_str())),
            ("name", self.name.as_deref()),
            ("url", self.url.as_deref()),
            ("secret", self.secret.as_deref()),
            ("input-price", self.input_price.as_deref()),
            ("output-price", self.output_price.as_deref()),
            ("local", self.local.then_some("true")),
            ("max-tokens", self.max_tokens.as_deref()),
            ("timeout", self.timeout.as_deref()),
        ];
        let settings = Vec::from_iter(
            settings.into_iter().filter_map(|(key, value)| Some((key, value?.trim()))),
        );
        for (key, value) in &settings {
            let hint = "Keep it with `tenet secret set NAME`, and give `--secret NAME`.".to_owned();
            Writing::default()
                .screen(&format!("`--{key}`"), value.as_bytes())
                .map_err(|it| Error { hint, ..it })?;
        }
        let backend = Backend::of(self.which.size, &BTreeMap::from_iter(settings.iter().copied()));
        let backend = backend.map_err(|why| {
            Error::new(Code::Usage, why, "`tenet models set --help` has examples.")
        })?;
        if backend.secret.as_ref().map(Secret::read).transpose()?.is_some_and(|it| it.is_none()) {
            // The word is not repeated, since it may be the key itself.
            return Err(Error::new(
                Code::Usage,
                "no secret has that name",
                "Keep it first, with `tenet secret set NAME`.",
            ));
        }
        self.which.replace(context, &settings)
    }
}

impl Operation for Unset {
    type Answer = Models;
    const ACCESS: Access = Access::Decide;

    fn run(self, context: &Context) -> Result<Models, Error> {
        self.which.replace(context, &[])
    }
}
