use schemars::JsonSchema;
use serde::Serialize;
use tenet_hosts::{Change, Plan};

use crate::{Page, Render, Style};

const MAX_DIFF_LINES: usize = 200;

/// What a command did to the user's files, or would do.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Edits {
    pub dry_run: bool,
    pub files: Vec<Edit>,
    /// What was left alone, and why.
    pub remarks: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Edit {
    pub path: String,
    /// `create`, `edit` or `remove`.
    pub action: &'static str,
    pub diff: String,
}

impl Edits {
    pub(super) fn new(plan: &Plan, dry_run: bool) -> Self {
        let edit = |Change { name, before, after, .. }: &Change| {
            let action = match (before, after) {
                (None, _) => "create",
                (_, None) => "remove",
                _ => "edit",
            };
            let [before, after] = [before, after].map(|it| it.as_deref().unwrap_or_default());
            // A settings file may hold credentials, so no line is shown that stays as it is.
            let diff = similar::TextDiff::from_lines(before, after);
            let diff = diff.unified_diff().context_radius(0).to_string();
            Edit { path: name.clone(), action, diff }
        };
        let files = plan.changes.iter().map(edit).collect();
        Self { dry_run, files, remarks: plan.remarks.clone() }
    }
}

impl Render for Edits {
    fn render(&self, page: &mut Page) {
        for Edit { path, action, diff } in &self.files {
            if self.dry_run {
                page.styled(Style::Label, format!("Would {action} {path}"));
                page.code(diff, MAX_DIFF_LINES);
            } else {
                let done = match *action {
                    "create" => "Created",
                    "remove" => "Removed",
                    _ => "Edited",
                };
                page.line(format!("{done} {path}"));
            }
        }
        if self.files.is_empty() {
            page.line("No file needs a change.");
        }
        self.remarks.iter().for_each(|remark| page.line(remark));
    }
}
