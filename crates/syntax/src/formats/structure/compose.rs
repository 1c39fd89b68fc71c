//! The services of a compose file.

use super::tree::Node;
use super::{command, yaml};
use crate::SymbolKind;
use crate::builder::Builder;

const MANIFESTS: [&str; 5] = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml"];

pub(crate) fn read(b: &mut Builder) {
    let file = yaml::parse(b);
    let included = file.items_at("include").iter().filter_map(|it| it.short_for("path"));
    included.flat_map(Node::items).for_each(|path| b.link_path("./", path));
    for entry @ (name, service) in file.entries_at("services") {
        b.open_entry(SymbolKind::Service, name.text(), entry);
        let folder = service.get("build").map_or("./".into(), |it| build(b, it));
        for commands in ["entrypoint", "command", "healthcheck.test"] {
            service.get(commands).inspect(|commands| command::read(b, &folder, commands));
        }
        let by_key = service.entries_at("depends_on").iter().map(|(name, _)| name);
        for other in by_key.chain(service.items_at("depends_on")).chain(service.items_at("links")) {
            b.link_node(before_colon(other), other.span.start);
        }
        if let Some(extends) = service.get("extends")
            && let Some(base) = extends.short_for("service")
        {
            match extends.get("file") {
                Some(path) => {
                    b.link_in_file(&[format!("./{}", path.text())], base.text(), base.span.start)
                }
                None => b.link_node(base.text(), base.span.start),
            }
        }
        let settings = service.items_at("env_file").iter().filter_map(|it| it.short_for("path"));
        settings.for_each(|path| b.link_path("./", path));
        let mounts = service.items_at("volumes").iter().filter_map(|it| it.short_for("source"));
        for mount in mounts.filter(|mount| mount.text().starts_with('.')) {
            b.link_file(&[before_colon(mount)], mount.span.start);
        }
    }
}

/// Links to the Dockerfile and to the package that it builds, and gives the context's folder.
fn build(b: &mut Builder, build: &Node) -> String {
    let context = build.short_for("context");
    let folder = format!("./{}/", context.map_or(".", Node::text));
    let offset = context.unwrap_or(build).span.start;
    match build.get("dockerfile") {
        Some(path) => b.link_path(&folder, path),
        None => b.link_file(&[format!("{folder}Dockerfile")], offset),
    }
    b.link_file(&MANIFESTS.map(|name| format!("{folder}{name}")), offset);
    folder
}

fn before_colon(node: &Node) -> &str {
    node.text().split(':').next().unwrap_or_default()
}
