//! What every analysis starts from, and gathers its findings in.

use tenet_analysis::Network;
use tenet_graph::{Edge, FileId, Index, Options, Place, is_aside};

use super::{Analysis, Detail, Finding, Name, Witness};
use crate::bounds::Bounds;
use crate::limit::Limit;
use crate::output::{counted, listed, some};
use crate::spot::doubt;
use crate::{Context, Error, Size, Spot};

const BUDGET_TOKENS: Limit = Limit { noun: "budget", default: 2_000, range: 100..=1_000_000 };
const BYTES_PER_TOKEN: usize = 4;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Extent {
    /// The most text to give, in tokens of four bytes [default: 2000]
    #[arg(long, value_name = "TOKENS")]
    pub budget: Option<usize>,
    /// Give every finding
    #[arg(long, conflicts_with = "budget")]
    pub all: bool,
    /// Take in tests, examples and vendored code too
    #[arg(long)]
    pub tests: bool,
}

pub(super) struct Study<'a> {
    pub(super) index: &'a Index,
    pub(super) options: &'a Options<'a>,
    pub(super) bounds: Bounds,
    /// The files of code inside the bounds that are asked about.
    pub(super) files: Vec<FileId>,
    pub(super) with_tests: bool,
    pub(super) findings: Vec<Finding>,
    pub(super) gaps: Vec<String>,
}

impl Extent {
    /// `find` gives the summary. It is not called if the scopes hold no code.
    pub(super) fn study(
        &self,
        context: &Context,
        name: Name,
        scopes: &[String],
        mut find: impl FnMut(&mut Study) -> Result<String, Error>,
    ) -> Result<Analysis, Error> {
        let bytes = BUDGET_TOKENS.check(self.budget)? * BYTES_PER_TOKEN;
        let asked = (!self.all).then_some(Size { bytes, lines: bytes });
        let room = asked.into_iter().chain(context.settings.room).reduce(Size::min);
        context.read_index(false, |index, options| {
            let bounds = Bounds::named(context, index, scopes)?;
            let mut code = bounds.files(index);
            code.retain(|&file| index.language(file).is_code());
            // Whoever names a folder of tests means them.
            let with_tests = self.tests || !code.iter().any(|&file| is_product(index, file));
            let files = Vec::from_iter(
                code.iter().copied().filter(|&it| with_tests || is_product(index, it)),
            );
            let mut study = Study {
                index,
                options,
                bounds,
                files,
                with_tests,
                findings: Vec::new(),
                gaps: Vec::new(),
            };
            let summary = match study.files.is_empty() && name != Name::Conformance {
                true => "There is no code here in a language that Tenet reads.".to_owned(),
                false => find(&mut study)?,
            };
            if let left @ 1.. = code.len() - study.files.len() {
                study.gaps.push(format!(
                    "Left out: {} of tests, examples and vendored code. `--tests` takes them in.",
                    counted(left, "file")
                ));
            }
            let broken =
                index.problems().map(|it| it.0).filter(|it| study.files.binary_search(it).is_ok());
            study.note_partly_read(&Vec::from_iter(broken));
            study.gaps.extend(study.bounds.unread(index));
            Ok(Analysis::within(room, name, summary, study.findings, study.gaps))
        })
    }
}

fn is_product(index: &Index, file: FileId) -> bool {
    !index.is_test(file) && !is_aside(index.path(file))
}

impl<'a> Study<'a> {
    /// Of the files that are asked about.
    pub(super) fn network(&self) -> Network<'a> {
        Network::of(self.index, self.options, self.files.clone())
    }

    /// Of those, and of all other code that the study takes in.
    pub(super) fn wide_network(&self) -> Network<'a> {
        Network::of(self.index, self.options, self.wide_files())
    }

    pub(super) fn wide_files(&self) -> Vec<FileId> {
        let is_taken = |&file: &FileId| {
            self.index.language(file).is_code() && (self.with_tests || is_product(self.index, file))
        };
        self.index.files().filter(is_taken).collect()
    }

    pub(super) fn network_of(&self, is_wanted: impl Fn(FileId) -> bool) -> Network<'a> {
        Network::of(
            self.index,
            self.options,
            self.index.files().filter(|&it| is_wanted(it)).collect(),
        )
    }

    /// The symbols and top levels that are asked about.
    pub(super) fn places(&self) -> Vec<Place> {
        let mut places = self.bounds.places(self.index);
        places.retain(|it| {
            self.files.binary_search(&it.file).is_ok() && (self.with_tests || !self.is_test(*it))
        });
        places
    }

    pub(super) fn is_test(&self, place: Place) -> bool {
        place.symbol().is_some_and(|it| self.index.symbol(it).is_test)
    }

    pub(super) fn add(
        &mut self,
        detail: Detail,
        spot: Option<Spot>,
        message: String,
        witness: Vec<Witness>,
    ) {
        self.findings.push(Finding { detail, spot, message, witness });
    }

    pub(super) fn spot(&self, place: impl Into<Place>) -> Option<Spot> {
        Some(Spot::of(self.index, place.into()))
    }

    pub(super) fn witness(&self, place: Place, line: u32, note: impl Into<String>) -> Witness {
        Witness { spot: Spot::new(self.index, place, line), note: note.into() }
    }

    pub(super) fn at_line(&self, file: FileId, line: u32) -> Place {
        Place { file, symbol: self.index.facts(file).symbol_at(line) }
    }

    pub(super) fn way<'e>(&self, edges: impl IntoIterator<Item = &'e Edge>) -> Vec<Witness> {
        edges
            .into_iter()
            .map(|edge| self.witness(edge.from, edge.line, self.in_words(edge)))
            .collect()
    }

    pub(super) fn in_words(&self, edge: &Edge) -> String {
        let to = Spot::of(self.index, edge.to);
        let name = if edge.from.file == edge.to.file { to.name().to_owned() } else { to.scope() };
        let seen = self.index.observer(edge).map(|it| format!(" (seen in {it})"));
        format!(
            "{} {name}{}{}",
            crate::spot::verb(edge.kind),
            seen.unwrap_or_default(),
            doubt(edge.confidence)
        )
    }

    pub(super) fn note_partly_read(&mut self, files: &[FileId]) {
        let paths = some(files.iter().map(|&it| self.index.path(it)), 3);
        let gap = format!("Read only in part, for a syntax error or for their size: {paths}.");
        self.gaps.extend((!files.is_empty() && !self.gaps.contains(&gap)).then_some(gap));
    }

    pub(super) fn note_other_languages(&mut self) {
        let others = self
            .files
            .iter()
            .map(|&it| self.index.language(it))
            .filter(|&it| !tenet_analysis::Routine::can_read(it));
        let names = std::collections::BTreeSet::from_iter(others.map(|it| it.name()));
        self.gaps.extend(
            (!names.is_empty()).then(|| format!("Values are not followed in {}.", listed(names))),
        );
    }

    pub(super) fn note_unresolved(
        &mut self,
        calls: impl IntoIterator<Item = (FileId, u32)>,
        consequence: &str,
    ) {
        let lines = Vec::from_iter(
            calls.into_iter().map(|(file, line)| format!("{}:{line}", self.index.path(file))),
        );
        if !lines.is_empty() {
            self.gaps.push(format!(
                "{} could not be resolved, {consequence}: {}.",
                counted(lines.len(), "call"),
                some(&lines, 2)
            ));
        }
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub(super) fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
