//! Lists in pages.

use serde_json::{Map, Value};
use tenet_ops::{Code, Error};
use tenet_record::Digest;

pub(super) const DEFAULT_SIZE: usize = 100;
pub(super) const MAX_SIZE: usize = 1_000;

/// A page is named by its first item, which its reader has not seen and so has not acted on.
pub(super) struct Page {
    field: &'static str,
    size: usize,
    first: Option<String>,
}

impl Page {
    pub(super) fn take(
        field: &'static str,
        arguments: &mut Map<String, Value>,
    ) -> Result<Self, Error> {
        let mut text = |name| {
            let value = arguments.remove(name).filter(|it| !it.is_null())?;
            Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let size = text("page_size").map_or(Some(DEFAULT_SIZE), |it| it.parse().ok());
        let bad = || {
            Error::new(
                Code::Usage,
                "`page_size` is out of range",
                format!("Give from 1 to {MAX_SIZE}."),
            )
        };
        Ok(Self {
            field,
            size: size.filter(|it| (1..=MAX_SIZE).contains(it)).ok_or_else(bad)?,
            first: text("page"),
        })
    }

    pub(super) fn cut(&self, answer: &mut Value) -> Result<(), Error> {
        let items = answer[self.field]
            .as_array_mut()
            .ok_or_else(|| Error::internal("a list is missing"))?;
        let (total, mut start) = (items.len(), 0);
        if let Some(first) = &self.first {
            let gone = || {
                Error::new(
                    Code::StalePage,
                    "the list has changed where that page began",
                    "Start again from its first page.",
                )
            };
            let (key, twins) = first
                .split_once('-')
                .and_then(|(key, twins)| Some((key, twins.parse().ok()?)))
                .ok_or_else(|| {
                    Error::new(
                        Code::Usage,
                        "`page` names no page",
                        "Give a `next_page`, as it came.",
                    )
                })?;
            start = (0..total).filter(|at| name(&items[*at]) == key).nth(twins).ok_or_else(gone)?;
        }
        let end = total.min(start + self.size);
        let next = items.get(end).map(name).map(|key| {
            let twins = items[..end].iter().filter(|item| name(item) == key).count();
            format!("{key}-{twins}")
        });
        items.truncate(end);
        items.drain(..start);
        (answer["next_page"], answer["item_count"]) = (next.into(), total.into());
        Ok(())
    }
}

fn name(item: &Value) -> String {
    let own =
        ["id", "digest", "name"].into_iter().find_map(|field| item.get(field)).unwrap_or(item);
    Digest::of(own.to_string()).to_string()[..16].to_owned()
}
