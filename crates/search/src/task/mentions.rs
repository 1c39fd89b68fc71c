//! Files that a task calls by a path, a URL, a module's name or a frame of a stack trace.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use tenet_graph::{FileId, Index, SymbolKind, SymbolRef, words::words};

use super::lines::{Line, Zone};

/// A name that more files than this share, such as `index.ts`, points at none of them.
const MAX_NAMESAKES: usize = 4;
const MAX_MENTIONS: usize = 400;
/// Where toolchains and package managers keep code.
const LIBRARY_FOLDERS: [&str; 8] =
    ["lib", "go", "site-packages", "node_modules", "rustc", "registry", "gems", "vendor"];

#[derive(Debug, PartialEq)]
pub(crate) struct Mention {
    pub(super) written: String,
    /// Parted by slashes, whatever it was written with.
    pub(crate) path: String,
    pub(crate) line: Option<u32>,
    pub(crate) in_title: bool,
    /// For a frame, its words, one of which names its function.
    pub(crate) frame: Option<Vec<String>>,
    /// How many `Caused by` lines lead to this frame.
    causes: usize,
}

impl Mention {
    /// The functions of a file that this frame can be in.
    pub(crate) fn functions_in(&self, index: &Index, file: FileId) -> Vec<SymbolRef> {
        let Some(words) = &self.frame else { return Vec::new() };
        let is_named = |&symbol: &SymbolRef| {
            let own = index.symbol(symbol);
            matches!(own.kind, SymbolKind::Function | SymbolKind::Method)
                && words.iter().any(|word| word == index.facts(file).name(own.name))
        };
        index.symbols_in(file).filter(is_named).collect()
    }
}

/// Frames come innermost first.
pub(super) fn read(lines: &[Line]) -> Vec<Mention> {
    let (mut mentions, mut innermost_is_last, mut causes) = (Vec::new(), false, 0);
    for (line, above) in lines.iter().zip([""].into_iter().chain(lines.iter().map(|it| it.text))) {
        causes += usize::from(line.text.trim_start().starts_with("Caused by:"));
        let is_break = |c: char| c.is_whitespace() || "\"'`(),;<>[]*|，。、：（）「」".contains(c);
        for token in line.text.split(is_break).filter(|token| token.contains(['.', '/', '\\', ':']))
        {
            let Some((path, number)) = path_and_line(token) else { continue };
            let (before, after) = line.text.split_once(token).unwrap_or_default();
            let python = after.strip_prefix("\", line ").or(after.strip_prefix(", line "));
            // Python, IPython and pytest print the innermost frame last, and the others first.
            let is_pythons = path.ends_with(".py")
                && (python.is_some() || number.is_some() || after.starts_with(" in "));
            let is_frame = !token.contains("://") || line.text.trim_start().starts_with("at ");
            let is_frame = is_frame
                && line.zone != Zone::Title
                && (is_pythons || number.is_some())
                && words(after).nth(12).is_none();
            innermost_is_last |= is_frame && is_pythons;
            // Go and Rust print a frame's function on the line above its file.
            let is_split = (path.ends_with(".go") || path.ends_with(".rs"))
                && matches!(before.trim(), "" | "at");
            let named = words(line.text).chain(words(if is_split { above } else { "" }));
            mentions.push(Mention {
                written: token.to_owned(),
                path: with_package(before, &path).filter(|_| is_frame).unwrap_or(path),
                line: number.or_else(|| python.and_then(leading_number)),
                in_title: line.zone == Zone::Title,
                frame: is_frame.then(|| named.map(|(_, it)| it.to_owned()).collect()),
                causes: if is_frame { causes } else { 0 },
            });
        }
    }
    if innermost_is_last {
        mentions.reverse();
    }
    mentions.sort_by_key(|it| (it.frame.is_none(), Reverse(it.causes), !it.path.contains('/')));
    mentions.truncate(MAX_MENTIONS);
    mentions
}

/// `at java.base/java.lang.Thread.run(Thread.java:833)` is in `java/lang/Thread.java`.
fn with_package(before: &str, file: &str) -> Option<String> {
    let method = before.strip_suffix('(').filter(|_| file.ends_with(".java"))?;
    let package = method.rsplit([' ', '/']).next()?.rsplitn(3, '.').nth(2)?;
    Some(format!("{}/{file}", package.replace('.', "/")))
}

/// Reads `a/b.py`, `C:\a\b.py:12:5`, `https://host/a/b.py#L12` and `a::b`.
fn path_and_line(token: &str) -> Option<(String, Option<u32>)> {
    let token = token.trim_end_matches(['.', ':', '?', '!']).replace('\\', "/");
    let start = token.find("://").map_or(0, |at| at + 3);
    let (path, fragment) = token[start..].split_once('#').unwrap_or((&token[start..], ""));
    let path = path.split_once('?').map_or(path, |(path, _)| path);
    let mut numbers = path.match_indices(':').map(|(at, _)| (at, leading_number(&path[at + 1..])));
    let after_name = path.rfind('/').unwrap_or_default();
    let (path, line) = match numbers.find(|(at, number)| *at > after_name && number.is_some()) {
        Some((at, number)) => (&path[..at], number),
        None => (path, fragment.strip_prefix('L').and_then(leading_number)),
    };
    // `a/b.py::name` is a file, and `a::b` a module.
    let path = match path.split_once("::") {
        Some((file, _)) if file.contains('.') => file.to_owned(),
        _ => path.replace("::", "."),
    };
    let path = if start > 0 { percent_decode_str(&path).decode_utf8_lossy().into() } else { path };
    (path.contains(['.', '/']) && path.contains(char::is_alphabetic)).then_some((path, line))
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The files that one mention can mean.
#[derive(Debug)]
pub(crate) struct Meant {
    pub(crate) files: Vec<FileId>,
    /// Whether it was written as a module, with no extension.
    pub(crate) is_module: bool,
}

pub(super) fn resolve(index: &Index, mentions: &[Mention]) -> Vec<Meant> {
    let mut by_stem = FxHashMap::<&str, Vec<FileId>>::default();
    for mention in mentions {
        let name = mention.path.rsplit('/').next().unwrap_or_default();
        by_stem.extend(name.split('.').map(|step| (step, Vec::new())));
    }
    for (file, path) in index.paths().take_while(|_| !mentions.is_empty()) {
        let name = path.rsplit('/').next().and_then(|name| name.split('.').next());
        let module = module_steps(path).next().filter(|&module| Some(module) != name);
        for stem in name.into_iter().chain(module) {
            by_stem.get_mut(stem).into_iter().for_each(|files| files.push(file));
        }
    }
    let resolve = |mention: &Mention| {
        let written: Vec<_> =
            mention.path.rsplit('/').filter(|it| !matches!(*it, "." | "..")).collect();
        let stem = written.first().and_then(|name| name.split('.').next()).unwrap_or_default();
        let files = by_stem.get(stem).map_or(&[][..], Vec::as_slice);
        let mut files = best_fits(files, &written, 1, |it| index.path(it).rsplit('/').collect());
        // Any path can end in that of a file at the root, so there the function decides.
        if mention.frame.is_some() && written.iter().any(|it| LIBRARY_FOLDERS.contains(it)) {
            files.retain(|&file| {
                index.path(file).contains('/') || !mention.functions_in(index, file).is_empty()
            });
        }
        if !files.is_empty() {
            return Meant { files, is_module: false };
        }
        // What follows the module's name may be a symbol's.
        let steps: Vec<_> = mention.path.rsplit(['/', '.']).collect();
        let mut modules = (0..steps.len()).filter_map(|skipped| {
            let mut files = by_stem.get(steps[skipped])?.clone();
            files.retain(|&file| index.language(file).is_code());
            let own = |file| module_steps(index.path(file)).collect();
            Some(best_fits(&files, &steps[skipped..], 2, own)).filter(|files| !files.is_empty())
        });
        Meant { files: modules.next().unwrap_or_default(), is_module: true }
    };
    mentions.iter().map(resolve).collect()
}

/// From the last, without an extension, and without a name that only stands for its folder.
pub(crate) fn module_steps(path: &str) -> impl Iterator<Item = &str> {
    let stem = path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/'));
    let steps = stem.map_or(path, |(stem, _)| stem).rsplit('/');
    steps.skip_while(|step| matches!(*step, "__init__" | "index" | "mod"))
}

/// The files whose paths end in the most of the written steps. A path from another machine starts
/// differently, but one that has only its last step in common is another program's file.
fn best_fits<'i>(
    files: &[FileId],
    written: &[&str],
    least: usize,
    steps: impl Fn(FileId) -> Vec<&'i str>,
) -> Vec<FileId> {
    let fit = |&file: &FileId| {
        let own = steps(file);
        let shared = own.iter().zip(written).take_while(|(own, written)| own == written).count();
        let is_whole = shared == own.len();
        (shared >= least && (shared >= 2 || is_whole || shared == written.len()))
            .then_some((shared, is_whole))
    };
    let best = files.iter().filter_map(fit).max();
    let fits: Vec<_> = files.iter().filter(|file| best.is_some() && fit(file) == best).collect();
    if fits.len() > MAX_NAMESAKES { Vec::new() } else { fits.into_iter().copied().collect() }
}
