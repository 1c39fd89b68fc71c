use std::path::{Path, PathBuf};

use serde::Deserialize;
use tenet_git::Checkout;
use tenet_graph::history::History;
use tenet_graph::{Index, Options};
use tenet_search::{Query, Values};

/// Files that rank lower have too small a chance to move the fit.
const RIVALS: usize = 150;

#[derive(Deserialize)]
struct Row {
    repository: String,
    root: PathBuf,
    query: String,
    files: Vec<String>,
}

pub(crate) struct Task {
    pub(crate) set: usize,
    pub(crate) repository: String,
    /// How many times it counts in the fit.
    pub(crate) count: f64,
    /// Each file's signals, and whether it is a right one.
    pub(crate) files: Vec<(Values, bool)>,
}

pub(crate) fn measure(
    path: &Path,
    set: usize,
    count: f64,
) -> Result<Vec<Task>, Box<dyn std::error::Error>> {
    let text = std::fs::read_to_string(path)?;
    let mut rows = text.lines().map(serde_json::from_str).collect::<Result<Vec<Row>, _>>()?;
    rows.sort_by(|a, b| a.root.cmp(&b.root));
    let mut tasks = Vec::new();
    for rows in rows.chunk_by(|a, b| a.root == b.root) {
        let (checkout, options) = (Checkout::discover(&rows[0].root)?, Options::default());
        let history = History::read(&checkout, &options)?;
        let task = |index: &Index, row: &Row| {
            let query = Query::read(index, &row.query.replace("\r\n", "\n"));
            let files = tenet_search::measure(index, &query, Some(&history)).into_iter();
            let files = files
                .map(|(file, values)| (values, row.files.iter().any(|it| it == index.path(file))));
            let files =
                files.enumerate().filter(|(rank, (_, is_right))| *rank < RIVALS || *is_right);
            Task {
                set,
                repository: row.repository.clone(),
                count,
                files: files.map(|(_, file)| file).collect(),
            }
        };
        tasks.extend(Index::read(&checkout, &options, |index| {
            Vec::from_iter(rows.iter().map(|row| task(index, row)))
        })?);
    }
    Ok(tasks)
}
