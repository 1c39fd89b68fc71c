use tenet_syntax::{Facts, SymbolId, SymbolKind};

const TEST_FOLDERS: [&str; 8] =
    ["test", "tests", "__tests__", "spec", "specs", "testdata", "e2e", "Tests"];

/// Whether a path is one that the usual test runners collect, or that only serves such files.
pub fn is_test_path(path: &str) -> bool {
    let mut steps = path.rsplit('/');
    let name = steps.next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.starts_with("test_")
        || matches!(stem, "tests" | "conftest")
        || ["_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests", "Spec"]
            .iter()
            .any(|ending| stem.ends_with(ending))
        || steps.any(|folder| TEST_FOLDERS.contains(&folder))
}

/// Whether a symbol, or a file's top level, exists only for tests.
pub fn is_test_code(path: &str, facts: &Facts, symbol: Option<SymbolId>) -> bool {
    is_test_path(path) || symbol.is_some_and(|symbol| facts.symbol(symbol).is_test)
}

/// The test that a runner would report, of those that hold a symbol.
pub fn test_case(path: &str, facts: &Facts, symbol: Option<SymbolId>) -> Option<SymbolId> {
    let is_case = |&id: &SymbolId| {
        let (symbol, name) = (facts.symbol(id), facts.name(facts.symbol(id).name));
        let is_named_so = ["test", "Test", "Benchmark", "Example", "Fuzz"]
            .iter()
            .any(|start| name.starts_with(start));
        symbol.is_test_case
            || (is_named_so
                && matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method)
                && is_test_path(path))
    };
    std::iter::successors(symbol, |&inner| facts.symbol(inner).parent).filter(is_case).last()
}
