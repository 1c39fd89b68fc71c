//! The files that pages load, which are part of the program.

use std::sync::LazyLock;

use hyper::StatusCode;
use tenet_record::Digest;

use crate::serve::reply::{self, Reply};

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "app.css",
    "app.js",
    "dom.js",
    "forms.js",
    "icon.svg",
    "live.js",
    "rows.js",
    "theme.js",
    "verdicts.js"
];

/// It is named after their content, so a browser can keep them and still never mixes two releases.
static FOLDER: LazyLock<String> = LazyLock::new(|| {
    format!("/assets/{}/", Digest::of(String::from_iter(FILES.iter().map(|it| it.1))).short())
});

pub(super) fn href(name: &str) -> String {
    format!("{}{name}", *FOLDER)
}

pub(in crate::serve) fn asset(path: &str) -> Option<Reply> {
    let name = if path == "/favicon.ico" { "icon.svg" } else { path.strip_prefix(&*FOLDER)? };
    let (_, content) = FILES.iter().find(|(own, _)| *own == name)?;
    let media = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    Some(reply::with(
        reply::body(StatusCode::OK, media, *content),
        "cache-control",
        "max-age=604800",
    ))
}
