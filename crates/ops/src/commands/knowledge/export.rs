use schemars::JsonSchema;
use serde::Serialize;
use tenet_hosts::HOSTS;

use crate::commands::hosts::{Edits, edit, setup};
use crate::output::{counted, printable};
use crate::views::{EntryView, Freshness};
use crate::{Access, Code, Context, Error, Operation, Page, Render, record};

const BLOCK: &str = "knowledge";
const DEFAULT_FILE: &str = "AGENTS.md";
/// Codex reads 32 KiB of instructions in all.
const MAX_BYTES: usize = 24 << 10;

const OPENING: &str =
    "<!-- Written by `tenet knowledge export`. Change the entries, not this text. -->
## Knowledge that the team has ratified
";

/// Write the ratified entries into a marked block, for hosts without hooks
///
/// The rest of the file stays as it is, and `knowledge import` passes over the block.
#[derive(Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  tenet knowledge export
  tenet knowledge export --to .rules --dry-run
  tenet knowledge export --check")]
pub struct Export {
    /// The files to write [default: those with the block, or that hosts without hooks read, or AGENTS.md]
    #[arg(long, value_name = "FILE")]
    pub to: Vec<String>,
    /// Show the changes, and make none
    #[arg(long)]
    pub dry_run: bool,
    /// Change nothing, and exit 1 if a block is out of date
    #[arg(long, conflicts_with = "remove")]
    pub check: bool,
    /// Take the block out
    #[arg(long)]
    pub remove: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Exported {
    pub entries: usize,
    /// How many more had no room.
    pub left_out: usize,
    #[serde(flatten)]
    pub edits: Edits,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Operation for Export {
    type Answer = Exported;
    const ACCESS: Access = Access::Write;

    fn run(self, context: &Context) -> Result<Exported, Error> {
        let (body, entries, left_out) = match self.remove {
            true => (None, 0, 0),
            false => {
                let all = record::read(context, |view| {
                    EntryView::all(context, view, &view.state().ratified())
                })?;
                let (body, entries, left_out) = write(all);
                (Some(body), entries, left_out)
            }
        };
        let files = self.files(context)?;
        let edits = edit(context, false, self.dry_run || self.check, |setup| {
            setup.with_block(&files, BLOCK, body.as_deref())
        })?;
        let error = edits.files.first().filter(|_| self.check).map(|file| {
            let message = format!("the exported knowledge in {} is out of date", file.path);
            Error::new(Code::Found, message, "Run `tenet knowledge export`.")
        });
        Ok(Exported { entries, left_out, edits, error })
    }

    fn finding(answer: &Exported) -> Option<&Error> {
        answer.error.as_ref()
    }
}

impl Export {
    /// The hosts' files that have the block.
    pub(crate) fn targets(context: &Context) -> Result<Vec<String>, Error> {
        let root = context.checkout().root();
        let files = setup(context, false)?.holders_of(BLOCK).into_iter();
        Ok(files.map(|file| root.join(file).display().to_string()).collect())
    }

    fn files(&self, context: &Context) -> Result<Vec<String>, Error> {
        let whole = |typed: &String| context.typed_path(typed.as_ref()).display().to_string();
        if !self.to.is_empty() {
            return Ok(self.to.iter().map(whole).collect());
        }
        let (mut files, mut setup) = (Self::targets(context)?, setup(context, false)?);
        for host in HOSTS.iter().filter(|host| host.gifts().is_empty()) {
            let standing = setup.standing(host).ok().filter(|standing| standing.is_installed);
            files.extend(standing.and_then(|mut standing| standing.files.pop()));
        }
        files.extend(files.is_empty().then(|| DEFAULT_FILE.to_owned()));
        Ok(files)
    }
}

/// With how many entries it holds, and how many more had no room.
fn write(mut entries: Vec<EntryView>) -> (String, usize, usize) {
    entries.iter_mut().for_each(|entry| entry.scopes.retain(|it| it.freshness != Freshness::Gone));
    entries.retain(|it| it.text.is_some() && !it.expired && !it.scopes.is_empty());
    entries.sort_by_key(|entry| !entry.always);
    let (mut sections, mut bytes, mut left_out) = (Vec::<(String, String)>::new(), 0, 0);
    for entry in &entries {
        let places = entry.scopes.iter().map(|it| match it.now.as_deref().unwrap_or(&it.scope) {
            "." => "the whole repository".to_owned(),
            scope => format!("`{}`", printable(scope)),
        });
        let (heading, item) =
            (format!("\n### For {}\n\n", Vec::from_iter(places).join(", ")), item(entry));
        let section = sections.iter().position(|(own, _)| *own == heading);
        let size = item.len() + section.map_or(heading.len(), |_| 0);
        match section {
            _ if bytes + size > MAX_BYTES => {
                left_out += 1;
                continue;
            }
            Some(section) => sections[section].1 += &item,
            None => sections.push((heading, item)),
        }
        bytes += size;
    }
    sections.sort_by_key(|(heading, _)| (heading.contains('`'), heading.clone()));
    let mut body = sections.into_iter().fold(OPENING.to_owned(), |all, (a, b)| all + &a + &b);
    if left_out > 0 {
        let more = counted(left_out, "more entry");
        body += &format!(
            "\nThere is no room for {more}. `tenet brief \"TASK\"` has those for a task.\n"
        );
    }
    (body, entries.len() - left_out, left_out)
}

/// Every line after the first is quoted, so that none can pose as a heading or another entry.
fn item(entry: &EntryView) -> String {
    let mut lines = entry.text.as_deref().unwrap_or_default().lines().map(printable);
    let first = lines.next().unwrap_or_default();
    let escape = if first.starts_with(['#', '<', '~', '-', '=']) || first.starts_with("```") {
        "\\"
    } else {
        ""
    };
    let remark = if entry.freshness >= Freshness::Changed { entry.freshness.remark() } else { "" };
    let rest = lines.map(|line| format!("  > {line}").trim_end().to_owned() + "\n");
    format!("- {escape}{first}{remark}\n{}", String::from_iter(rest))
}

impl Render for Exported {
    fn render(&self, page: &mut Page) {
        self.edits.render(page);
        if self.entries > 0 {
            page.line(format!("The block has {}.", counted(self.entries, "entry")));
        }
        if self.left_out > 0 {
            page.line(format!("It has no room for {} more, and says so.", self.left_out));
        }
        self.error.iter().for_each(|error| error.render(page));
    }
}
