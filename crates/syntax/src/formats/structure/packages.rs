//! A manifest's package, its entry points, and the packages that it depends on.

use super::command;
use super::tree::Node;
use crate::builder::Builder;
use crate::formats::extracted::xml::{self, Step};
use crate::formats::link::offset_in;
use crate::{Space, Span, SymbolKind};

/// The package is the whole file, and the links that follow belong to it.
fn open(b: &mut Builder, name: &str, offset: u32) {
    let whole = Span::new(0, b.source.trim_end().len() as u32);
    b.within = b.node(SymbolKind::Package, name, offset, whole);
    if let Some(id) = b.within {
        let (before, after) = b.source.split_at(b.source.floor_char_boundary(offset as usize));
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let end = before.len() + after.find('\n').unwrap_or(after.len());
        b.facts.symbols[id.index()].signature = Span::new(start as u32, end as u32);
    }
}

pub(crate) fn cargo(b: &mut Builder) {
    let manifest = Node::of_toml(b);
    if let Some(name) = manifest.get("package.name") {
        let at = name.span.start;
        open(b, name.text(), at);
        ["./src/lib.rs", "./src/main.rs", "./build.rs"]
            .iter()
            .for_each(|it| b.link_file(&[it], at));
        ["./src/main.rs", "./src/bin/"].iter().for_each(|it| b.link_in_file(&[it], "main", at));
    }
    let targets = ["lib", "bin"].into_iter().flat_map(|kind| manifest.items_at(kind));
    targets.filter_map(|target| target.get("path")).for_each(|path| b.link_path("./", path));
    for member in manifest.items_at("workspace.members") {
        b.link_file(&[format!("./{}/Cargo.toml", member.text())], member.span.start);
    }
    let platforms = manifest.entries_at("target").iter().map(|(_, platform)| platform);
    for holder in platforms.chain([&manifest]) {
        let kinds = ["dependencies", "dev-dependencies", "build-dependencies"];
        for (name, source) in kinds.into_iter().flat_map(|kind| holder.entries_at(kind)) {
            // One with a version alone comes from the registry, whatever the repository holds.
            if source.get("path").or(source.get("workspace")).is_some() {
                b.link_node(source.get("package").unwrap_or(name).text(), name.span.start);
            }
        }
    }
}

pub(crate) fn npm(b: &mut Builder) {
    let manifest = Node::of_json(b);
    manifest.get("name").inspect(|name| open(b, name.text(), name.span.start));
    for (key, value) in manifest.entries() {
        match key.text() {
            "main" | "module" | "source" | "types" | "bin" | "exports" => {
                value.each_text("", &mut |_, path| b.link_path("./", path))
            }
            "scripts" => value.entries().iter().for_each(|(_, it)| command::read(b, "./", it)),
            "dependencies" | "devDependencies" | "peerDependencies" | "optionalDependencies" => {
                value
                    .entries()
                    .iter()
                    .for_each(|(name, _)| b.link_node(name.text(), name.span.start))
            }
            _ => {}
        }
    }
}

pub(crate) fn python(b: &mut Builder) {
    let manifest = Node::of_toml(b);
    if let Some(name) = manifest.get("project.name").or(manifest.get("tool.poetry.name")) {
        open(b, &distribution(name), name.span.start);
        command::python_object(b, "./", &distribution(name).replace('-', "_"), name.span.start);
    }
    let entry_points =
        ["project.scripts", "project.gui-scripts", "project.entry-points", "tool.poetry.scripts"];
    for group in entry_points.into_iter().filter_map(|keys| manifest.get(keys)) {
        group.each_text("", &mut |_, it| command::python_object(b, "./", it.text(), it.span.start));
    }
    let mut depend = |_, on: &Node| b.link_node(&distribution(on), on.span.start);
    let lists = ["project.dependencies", "project.optional-dependencies", "dependency-groups"];
    lists
        .into_iter()
        .filter_map(|keys| manifest.get(keys))
        .for_each(|it| it.each_text("", &mut depend));
    manifest.entries_at("tool.poetry.dependencies").iter().for_each(|(name, _)| depend("", name));
}

/// The name that a requirement starts with, in the one spelling that Python compares.
fn distribution(requirement: &Node) -> String {
    let name =
        requirement.text().split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next();
    name.unwrap_or_default().to_lowercase().replace(['_', '.'], "-")
}

pub(crate) fn go(b: &mut Builder) {
    let mut block = "";
    for line in b.source.lines() {
        let (at, code) = (offset_in(b.source, line), line.split("//").next().unwrap_or_default());
        let words: Vec<_> = code.split_whitespace().map(|word| word.trim_matches('"')).collect();
        match (block, &words[..]) {
            (_, [")"]) => block = "",
            (_, [directive, "("]) => block = directive,
            ("", ["module", name]) if b.within.is_none() => {
                open(b, name, at);
                b.link_file(&["./main.go"], at);
                ["./main.go", "./cmd/"].iter().for_each(|it| b.link_in_file(&[it], "main", at));
            }
            ("", ["require", name, _]) | ("require", [name, _]) => b.link_node(name, at),
            _ => {}
        }
    }
}

pub(crate) fn maven(b: &mut Builder) {
    let (mut texts, mut reached) = (Vec::new(), 0);
    let read = xml::walk(b.source, |step, around, offset| {
        reached = offset;
        if let Step::Text("artifactId" | "module" | "mainClass", text) = step {
            texts.push((
                around[around.len().saturating_sub(2)..].join("/"),
                text.trim().to_owned(),
                offset,
            ));
        }
        Ok(())
    });
    if read.is_err() {
        b.syntax_error(reached);
    }
    if let Some((_, name, at)) = texts.iter().find(|(place, ..)| place == "project/artifactId") {
        open(b, name, *at);
    }
    for (place, text, at) in texts {
        match place.as_str() {
            "dependency/artifactId" | "parent/artifactId" => b.link_node(&text, at),
            "modules/module" => b.link_file(&[format!("./{text}/pom.xml")], at),
            _ if place.ends_with("/mainClass") => {
                let (package, class) = text.rsplit_once('.').unwrap_or(("", &text));
                b.link_code(&[package], class, Space::Type, at);
            }
            _ => {}
        }
    }
}
