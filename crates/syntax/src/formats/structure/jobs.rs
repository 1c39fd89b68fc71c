//! The jobs of GitHub Actions and of GitLab CI. Their paths start at the repository's root.

use super::tree::Node;
use super::{command, yaml};
use crate::SymbolKind;
use crate::builder::Builder;

/// GitLab takes every other key at the top for a job.
const GITLAB_KEYWORDS: &str = "after_script before_script cache default image include services spec stages variables workflow";

pub(crate) fn github(b: &mut Builder) {
    const FOLDER: &str = "defaults.run.working-directory";
    let workflow = yaml::parse(b);
    for entry @ (name, job) in workflow.entries_at("jobs") {
        b.open_entry(SymbolKind::Job, name.text(), entry);
        for other in job.items_at("needs") {
            b.link_node(other.text(), other.span.start);
        }
        for step in std::iter::once(job).chain(job.items_at("steps")) {
            if let Some(uses) = step.get("uses")
                && let Some(path) = uses.text().strip_prefix("./")
            {
                let paths = ["", "/action.yml", "/action.yaml"].map(|end| format!("/{path}{end}"));
                b.link_file(&paths, uses.span.start);
            }
            if let Some(script) = step.get("run") {
                let folder =
                    step.get("working-directory").or(job.get(FOLDER)).or(workflow.get(FOLDER));
                command::read(b, &format!("/{}/", folder.map_or(".", Node::text)), script);
            }
        }
    }
}

pub(crate) fn gitlab(b: &mut Builder) {
    let pipeline = yaml::parse(b);
    includes(b, &pipeline, "include");
    scripts(b, &pipeline);
    for entry @ (name, job) in pipeline.entries() {
        b.within = None;
        if name.text() == "default" {
            scripts(b, job);
        }
        if job.entries().is_empty() || GITLAB_KEYWORDS.split(' ').any(|word| word == name.text()) {
            continue;
        }
        b.open_entry(SymbolKind::Job, name.text(), entry);
        let others =
            ["needs", "dependencies", "extends"].into_iter().flat_map(|key| job.items_at(key));
        for other in
            others.filter(|it| it.get("project").is_none()).filter_map(|it| it.short_for("job"))
        {
            b.link_node(other.text(), other.span.start);
        }
        includes(b, job, "trigger.include");
        scripts(b, job);
    }
}

fn includes(b: &mut Builder, holder: &Node, keys: &str) {
    let local = holder.items_at(keys).iter().filter_map(|it| it.short_for("local"));
    local.for_each(|path| b.link_path("/", path));
}

fn scripts(b: &mut Builder, holder: &Node) {
    for key in ["before_script", "script", "after_script"] {
        holder.get(key).inspect(|script| command::read(b, "/", script));
    }
}
