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
