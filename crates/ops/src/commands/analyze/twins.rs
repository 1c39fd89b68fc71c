use rustc_hash::FxHashSet;
use tenet_analysis::twins::{Functions, Kinship, Twin};
use tenet_graph::{Diff, FileStatus, Language, SymbolRef};

use super::study::{Study, percent, rounded};
use super::{Analysis, Detail, Extent, Name};
use crate::limit::Limit;
use crate::output::counted;
use crate::{Access, Context, Error, Operation};

const TOKENS: Limit = Limit { noun: "count of tokens", default: 30, range: 10..=10_000 };
const LIKENESS: Limit = Limit { noun: "likeness", default: 80, range: 50..=100 };

/// Find the functions that are copies or near copies, or the twins that a change forgot
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet analyze twins\n  tenet analyze twins Mailer.send --likeness 60\n  tenet analyze twins --diff"
)]
pub struct Twins {
    /// Report only twins of the code in these scopes
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// Find the twins of what a change edits that it leaves alone: `A`, `A..B`, `A...B` or `A^!`. Alone, all that is not committed
    #[arg(long, value_name = "RANGE", num_args = 0..=1, default_missing_value = "")]
    pub diff: Option<String>,
    /// Pass over functions with a shorter body [default: 30]
    #[arg(long, value_name = "N")]
    pub min_tokens: Option<usize>,
    /// How alike near copies are at least, from 50 to 100 [default: 80]
    #[arg(long, value_name = "PERCENT")]
    pub likeness: Option<usize>,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Twins {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        let (tokens, likeness) =
            (TOKENS.check(self.min_tokens)?, LIKENESS.check(self.likeness)? as f64 / 100.0);
        let diff = self
            .diff
            .as_deref()
            .map(|range| Diff::read(context.checkout(), Some(range)))
            .transpose()?;
        self.extent.study(context, Name::Twins, &self.scopes, |study| {
            let functions = Functions::of(study.index, &study.wide_files(), study.with_tests, tokens, likeness);
            let found = match &diff {
                Some(diff) => add_forgotten(context, study, &functions, diff)?,
                None => add_groups(study, &functions),
            };
            study.gaps.push(format!(
                "Whole functions of {tokens} tokens or more are compared. A copied block inside a longer one is not seen, nor the same work written another way."
            ));
            study.gaps.extend((functions.generated > 0).then(|| format!("Left out: {}.", counted(functions.generated, "generated file"))));
            Ok(format!("{found} among {}.", counted(functions.count(), "function")))
        })
    }
}

fn add_groups(study: &mut Study, functions: &Functions) -> String {
    for group in functions.groups() {
        let Some(first) =
            group.iter().find(|it| study.bounds.covers(study.index, it.symbol.into()))
        else {
            continue;
        };
        let (kinship, tokens) =
            (group.iter().map(|it| it.kinship).max().unwrap_or(Kinship::Copy), first.tokens);
        let likeness = rounded(group.iter().map(|it| it.likeness).fold(1.0, f64::min));
        // Each was compared with the first of the group, which may not be the one that is asked about.
        let note = |it: &Twin| in_words(if it.symbol == group[0].symbol { first } else { it });
        let others = group.iter().filter(|it| it.symbol != first.symbol);
        let witness = others
            .map(|it| study.witness(it.symbol.into(), study.index.symbol(it.symbol).line, note(it)))
            .collect();
        let message = format!("{} tokens, with {}", tokens, counted(group.len() - 1, "twin"));
        study.add(
            Detail::Twins { kinship, likeness, tokens },
            study.spot(first.symbol),
            message,
            witness,
        );
    }
    format!("{} of twins", counted(study.findings.len(), "group"))
}

fn add_forgotten(
    context: &Context,
    study: &mut Study,
    functions: &Functions,
    diff: &Diff,
) -> Result<String, Error> {
    let index = study.index;
    let mut seen: FxHashSet<SymbolRef> = diff.changed_symbols(index).collect();
    let is_edited =
        |status: &FileStatus| matches!(status, FileStatus::Modified | FileStatus::Renamed { .. });
    for file in diff.files.iter().filter(|it| {
        is_edited(&it.status) && !it.is_unfetched && Language::of_path(&it.path).is_code()
    }) {
        for (name, line, twin) in functions.left_behind(
            Language::of_path(&file.path),
            diff.texts(context.checkout(), file)?,
            &file.symbols,
        ) {
            let changed =
                crate::Spot { path: file.path.clone(), symbol: Some(name.to_owned()), line };
            let is_asked = study.bounds.covers(index, twin.symbol.into())
                || index.file(&file.path).is_some_and(|it| study.bounds.touches(it));
            if is_asked && seen.insert(twin.symbol) {
                let message =
                    format!("was {} of {name}, and is not changed with it", in_words(&twin));
                let detail =
                    Detail::Forgotten { kinship: twin.kinship, likeness: rounded(twin.likeness) };
                study.add(
                    detail,
                    study.spot(twin.symbol),
                    message,
                    vec![super::Witness { spot: changed, note: "is changed".into() }],
                );
            }
        }
    }
    Ok(format!("The change left {} behind", counted(study.findings.len(), "twin")))
}

fn in_words(twin: &Twin) -> String {
    match twin.kinship {
        Kinship::Copy => "a copy".to_owned(),
        Kinship::Renamed => "a copy with other names or constants".to_owned(),
        Kinship::Near => format!("a near copy ({})", percent(twin.likeness.min(0.99))),
    }
}
