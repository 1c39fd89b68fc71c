//! A house rule: each link between the pages of the manual leads somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{Result, project_root};

fn events(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
}

/// As GitHub makes them of headings.
fn anchors(text: &str) -> Vec<String> {
    let (mut all, mut open) = (Vec::new(), None);
    for event in events(text) {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { .. }), _) => open = Some(String::new()),
            (Event::End(TagEnd::Heading(_)), _) => all.extend(open.take()),
            (Event::Text(words) | Event::Code(words), Some(anchor)) => {
                let words = words.to_lowercase().replace(' ', "-");
                anchor
                    .extend(words.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)));
            }
            _ => {}
        }
    }
    all
}

fn leads_somewhere(page: &Path, link: &str) -> Result<bool> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    Ok(target.exists()
        && (anchor.is_empty()
            || anchors(&fs::read_to_string(target)?).iter().any(|it| it == anchor)))
}

fn pages_in(folder: &Path, pages: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            inner if inner.is_dir() => pages_in(&inner, pages)?,
            file => pages.extend(file.extension().is_some_and(|it| it == "md").then_some(file)),
        }
    }
    Ok(())
}

#[test]
fn each_link_of_the_manual_leads_somewhere() -> Result<()> {
    let (mut pages, mut broken) = (vec![project_root().join("README.md")], Vec::new());
    pages_in(&project_root().join("docs"), &mut pages)?;
    for page in pages {
        for event in events(&fs::read_to_string(&page)?) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.contains("://")
                && !leads_somewhere(&page, &dest_url)?
            {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert_eq!(broken, Vec::<String>::new());
    Ok(())
}
