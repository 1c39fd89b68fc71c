use schemars::JsonSchema;
use serde::Serialize;

use crate::limit::Limit;
use crate::similar::Similar;
use crate::{Access, Code, Context, Error, Operation, Page, Render, Spot, text};

const LIMIT: Limit = Limit { noun: "limit", default: 10, range: 1..=1_000 };

/// List the symbols that are nearest in meaning to a task, by embeddings alone
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  tenet embeddings search \"where do we give up on a slow server\"
  tenet embeddings search - --limit 3 < issue.txt")]
pub struct Search {
    /// The task in plain words, or `-` for standard input
    #[arg(allow_hyphen_values = true)]
    pub task: String,
    /// The most hits to give [default: 10]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Nearest {
    pub hits: Vec<Near>,
    pub gaps: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Near {
    #[serde(flatten)]
    pub spot: Spot,
    pub cosine: f32,
}

impl Operation for Search {
    type Answer = Nearest;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Nearest, Error> {
        let task = text::TASK.read(context, &self.task)?;
        let limit = LIMIT.check(self.limit)?;
        let similar = Similar::try_open(context, &task)?.ok_or_else(|| {
            let hint = "Run `tenet embeddings fetch`, and then `tenet embeddings index`.";
            Error::new(Code::NoEmbeddings, "embeddings are off in this repository", hint)
        })?;
        context.with_index(|index| {
            let (places, gap) = similar.places(index, limit);
            let near = |(place, cosine)| Near { spot: Spot::of(index, place), cosine };
            Ok(Nearest { hits: places.into_iter().map(near).collect(), gaps: Vec::from_iter(gap) })
        })
    }
}

impl Render for Nearest {
    fn render(&self, page: &mut Page) {
        for Near { spot, cosine } in &self.hits {
            page.line(format!("{cosine:5.2}  {spot}"));
        }
        if self.hits.is_empty() {
            page.line("No symbol has a vector.");
        }
        page.gaps(&self.gaps);
    }
}
