//! Which model does which work. The team's rules choose a size, and each machine's own settings
//! say what a size is. So no tracked file can send a key anywhere.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenet_model::{Endpoint, Shape};
use tenet_runner::Harness;
use tenet_state::{DataClass, Label, Micros, Position};

use crate::changing::ask;
use crate::{Code, Context, Error};

pub(crate) const SECTION: &str = "tenet.model";
const DEFAULT_MAX_TOKENS: u32 = 8_192;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Size {
    Quick,
    Standard,
    Deep,
    /// For protected data, where the size that a rule names is hosted.
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Edit,
    Judge,
    Plan,
    Survey,
    Review,
}

/// A `[[model]]` of `tenet.toml`. The first that fits counts.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub position: Option<String>,
    pub work: Option<Kind>,
    pub size: Size,
}

#[derive(Clone, Copy)]
pub(crate) enum Via {
    Api(Shape),
    Harness(Harness),
}

#[derive(Clone)]
pub(crate) struct Backend {
    pub(crate) size: Size,
    pub(crate) via: Via,
    pub(crate) name: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) secret: Option<Label>,
    /// For a million tokens in, and a million out.
    pub(crate) prices: Option<[Micros; 2]>,
    pub(crate) is_local: bool,
    pub(crate) max_tokens: u32,
    pub(crate) timeout_seconds: u64,
}

pub(crate) struct Backends {
    pub(crate) all: BTreeMap<Size, Backend>,
    pub(crate) rules: Vec<Rule>,
}

impl Backends {
    pub(crate) fn read(context: &Context) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            model: Vec<Rule>,
        }

        let hint =
            "Mend tenet.toml. Each [[model]] takes `size`, and can take `position` and `work`.";
        let file = tenet_graph::read_settings::<File>(context.checkout().root());
        let rules = file.map_err(|it| Error::of_settings(it, hint))?.model;
        let listed =
            ask(context.checkout(), &["config", "-z", "--get-regexp", r"^tenet\.model\."])?;
        let mut sections = BTreeMap::<_, BTreeMap<_, _>>::new();
        for setting in listed.iter().flat_map(|it| it.split_terminator('\0')) {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            let (size, key) = key[SECTION.len() + 1..].rsplit_once('.').unwrap_or_default();
            let size: Size = crate::text::word(size, "size of model")
                .map_err(|it| Error { code: Code::BadSetting, ..it })?;
            // A section that names its `via` starts anew, so a clone's own hides the user's whole.
            let section = sections.entry(size).or_default();
            if key == "via" && section.contains_key(key) {
                section.clear();
            }
            section.insert(key, value.trim());
        }
        let all = sections.into_iter().map(|(size, settings)| match Backend::of(size, &settings) {
            Ok(backend) => Ok((size, backend)),
            Err(why) => {
                let hint = format!("Set it anew with `tenet models set {size}`.");
                Err(Error::new(
                    Code::BadSetting,
                    format!("git config {SECTION}.{size}: {why}"),
                    hint,
                ))
            }
        });
        Ok(Self { all: all.collect::<Result<_, _>>()?, rules })
    }

    /// A size that this machine lacks falls to `standard`. Protected data gets only a local model.
    pub(crate) fn choose(
        &self,
        position: Option<&Position>,
        work: Kind,
        data: DataClass,
    ) -> Option<&Backend> {
        let fits = |rule: &&Rule| {
            rule.work.is_none_or(|it| it == work)
                && rule.position.as_deref().is_none_or(|it| Some(&Position::named(it)) == position)
        };
        let size = self.rules.iter().find(fits).map_or(Size::Standard, |rule| rule.size);
        let sizes = match (data.is_protected(), size) {
            (true, _) => vec![size, Size::Private, Size::Standard],
            (false, Size::Private) => vec![size],
            (false, _) => vec![size, Size::Standard],
        };
        let mut backends = sizes.into_iter().filter_map(|size| self.all.get(&size));
        backends.find(|backend| backend.is_local || !data.is_protected())
    }
}

impl Backend {
    /// From its settings, whose keys git gives in lower case.
    pub(crate) fn of(size: Size, settings: &BTreeMap<&str, &str>) -> Result<Self, String> {
        fn parsed<T: std::str::FromStr>(
            settings: &BTreeMap<&str, &str>,
            key: &str,
            form: &str,
        ) -> Result<Option<T>, String> {
            let value = settings
                .get(key)
                .map(|it| it.parse().map_err(|_| format!("`{key}` is not {form}")));
            value.transpose()
        }

        let via = match settings.get("via").unwrap_or(&"").to_lowercase().as_str() {
            "anthropic" => Via::Api(Shape::Anthropic),
            "openai" => Via::Api(Shape::OpenAi),
            other => Via::Harness(other.parse().map_err(|_| {
                "`via` is one of anthropic, openai, claude-code, codex, gemini-cli and opencode"
                    .to_owned()
            })?),
        };
        let price = |key| parsed::<Micros>(settings, key, "an amount such as 2.50");
        let (input, output) = (price("input-price")?, price("output-price")?);
        let is_local = settings
            .get("local")
            .is_some_and(|it| ["true", "yes", "on", "1"].contains(&&*it.to_lowercase()));
        let backend = Self {
            size,
            via,
            name: parsed(settings, "name", "a name")?,
            url: parsed(settings, "url", "an address")?,
            secret: parsed(settings, "secret", "the name of a secret")?,
            prices: input.zip(output).map(<[_; 2]>::from).or(is_local.then_some([Micros::ZERO; 2])),
            is_local,
            max_tokens: parsed(settings, "max-tokens", "a count")?.unwrap_or(DEFAULT_MAX_TOKENS),
            timeout_seconds: parsed::<u32>(settings, "timeout", "a count of seconds")?
                .map_or(if matches!(via, Via::Api(_)) { 600 } else { 3_600 }, u64::from),
        };
        let is_api = matches!(via, Via::Api(_));
        Err(String::from(match &backend {
            Self { url: Some(url), .. } if !Endpoint::check_url(url) => {
                "`url` is not an http:// or https:// address"
            }
            Self { name: None, .. } if is_api => "it needs the `name` of a model",
            Self { name: Some(name), .. } if name.is_empty() || name.len() > 100 => {
                "a model's `name` has 1 to 100 bytes"
            }
            Self { url: None, is_local: true, .. } => "a `local` model needs its `url`",
            Self { is_local: true, .. } if !is_api => {
                "a harness can reach any host, so it is never `local`"
            }
            Self { size: Size::Private, is_local: false, .. } => {
                "the `private` model must be `local`"
            }
            _ if input.is_some() != output.is_some() => {
                "`input-price` and `output-price` go together"
            }
            Self { prices: None, .. } if is_api => {
                "a hosted model needs `input-price` and `output-price`, or no budget could count it"
            }
            Self { url: None, secret: None, .. } if is_api => {
                "a hosted model needs the name of its `secret`"
            }
            _ => return Ok(backend),
        }))
    }

    pub(crate) fn key(&self) -> Result<Option<String>, Error> {
        self.secret.as_ref().map(crate::vault::value).transpose()
    }

    /// Absent if its prices are not known.
    pub(crate) fn price(&self, (input, output): (u64, u64)) -> Option<Micros> {
        let cost = |tokens: u64, price: Micros| u128::from(tokens) * u128::from(price.get());
        let sum = self
            .prices
            .map(|[per_input, per_output]| cost(input, per_input) + cost(output, per_output))?;
        Some(Micros::new(sum.div_ceil(1_000_000).try_into().unwrap_or(u64::MAX)))
    }

    /// As a call is recorded.
    pub(crate) fn label(&self, reported: Option<&str>) -> String {
        match reported.or(self.name.as_deref()) {
            Some(name) => format!("{}/{}", self.via, &name[..name.floor_char_boundary(100)]),
            None => self.via.to_string(),
        }
    }
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Api(Shape::Anthropic) => f.write_str("anthropic"),
            Self::Api(Shape::OpenAi) => f.write_str("openai"),
            Self::Harness(harness) => harness.fmt(f),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
