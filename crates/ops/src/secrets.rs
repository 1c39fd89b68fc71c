//! Finds likely credentials in a text before it is written. It knows the forms that issuers give
//! their tokens and the usual ways of writing a password down, and no more.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::{Code, Error};

/// What it is, and its form. The group is the part which must look real.
const ISSUED: [(&str, &str); 13] = [
    ("a private key", r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)([A-Za-z0-9+/]{40})"),
    ("an AWS access key", r"\b(?:AKIA|ASIA)([A-Z0-9]{16})\b"),
    ("a GitHub token", r"\b(?:gh[pousr]|github_pat)_(\w{30,})"),
    ("a GitLab token", r"\bgl(?:pat|rt|dt|ptt)-([\w-]{20,})"),
    ("a Slack token", r"(?:\bxox[abeprs]-|\bxapp-|hooks\.slack\.com/services/)([\w/-]{20,})"),
    ("a Stripe key", r"\b(?:[sr]k_live|whsec)_(\w{20,})"),
    ("a model provider's key", r"\b(?:sk-|hf_)([\w-]{30,})"),
    ("a Google key", r"\b(?:AIza|GOCSPX-|ya29\.)([\w-]{28,})"),
    ("a package registry's token", r"\b(?:npm_|pypi-AgE|dckr_pat_)([\w-]{25,})"),
    ("a token of Tenet's", r"\btenet_([0-9a-f]{64})"),
    ("an age key", r"\bAGE-SECRET-KEY-1(\w{50,})"),
    ("a JSON web token", r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.([\w-]{16,})"),
    ("an authorization header", r"\b(?:Bearer|Basic) ([\w+/.=-]{24,})"),
];

const IN_URL: &str = r"://[^\s/:@]*:([^\s/@]{3,})@";
const PASSWORD: &str =
    r#"(?i)pass(?:word|wd|phrase)["']?(?:\s*[:=]+\s*| is )["'`]?([^\s"'`,;]{8,})"#;
const NAMED: &str = r#"(?i)(?:secret|token|(?:api|access|account|private)[_ -]?key)\w*["']?(?:\s*[:=]+\s*| is )["'`]?([\w+/=-]{16,})"#;

struct Form {
    noun: &'static str,
    pattern: Regex,
    is_real: fn(&[u8]) -> bool,
}

static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let form = |noun, pattern, is_real| {
        let pattern = RegexBuilder::new(pattern).unicode(false).build().expect("it is valid");
        Form { noun, pattern, is_real }
    };
    let issued = ISSUED.map(|(noun, pattern)| form(noun, pattern, is_drawn as fn(&[u8]) -> bool));
    let written = [
        form("a password in a URL", IN_URL, |it| !is_stand_in(it)),
        form("a password", PASSWORD, is_password),
        form("a key or token", NAMED, |it| is_drawn(it) && changes_class_often(it)),
    ];
    issued.into_iter().chain(written).collect()
});

/// The error says where, and never quotes it.
pub(crate) fn screen(what: &str, body: &[u8]) -> Result<(), Error> {
    let Some((noun, start)) = find(body) else { return Ok(()) };
    let line = body[..start].iter().filter(|&&byte| byte == b'\n').count() + 1;
    Err(Error::new(
        Code::Secret,
        format!("{what} seems to hold {noun}, on line {line}"),
        "Nothing was written. Say where the secret is kept, and leave its value out. \
         If it is no secret, run the command with `--allow-secret`.",
    ))
}

fn find(body: &[u8]) -> Option<(&'static str, usize)> {
    FORMS.iter().find_map(|Form { noun, pattern, is_real }| {
        let real = pattern.captures_iter(body).find(|found| is_real(&found[1]))?;
        Some((*noun, real.get_match().start()))
    })
}

/// Not a row of `x` or `0`, nor plain words between dashes.
fn is_drawn(value: &[u8]) -> bool {
    let distinct = value.iter().collect::<std::collections::BTreeSet<_>>().len();
    distinct >= 8 && value.iter().any(|it| it.is_ascii_digit() || it.is_ascii_uppercase())
}

/// A name in code has long runs of one class, and a drawn value has short ones.
fn changes_class_often(value: &[u8]) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = value.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    value.iter().any(u8::is_ascii_digit) && changes * 4 >= value.len()
}

fn is_password(value: &[u8]) -> bool {
    let value = value.strip_suffix(b".").unwrap_or(value);
    let is_code = value.iter().any(|byte| b"([._".contains(byte));
    let is_mixed =
        value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic);
    is_mixed && !is_code && !is_stand_in(value)
}

/// A variable, a blank to fill in, or the very word.
fn is_stand_in(value: &[u8]) -> bool {
    let word = String::from_utf8_lossy(value).to_lowercase();
    word.starts_with(['$', '<', '{', '%', '[', '*'])
        || word.trim_matches(['x', '.']).is_empty()
        || ["pass", "password", "passwd", "pwd", "secret", "token"].contains(&word.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Put together here, so that no scanner takes this file for a leak.
    const DRAWN: &str = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL3oR5uX7a";

    #[test]
    fn credentials_are_found_by_their_form() {
        let key = ["-----BEGIN OPENSSH", "PRIVATE KEY-----"].join(" ");
        for (text, noun) in [
            (format!("{key}\r\n{DRAWN}\r\n"), "a private key"),
            (format!("use AKIA{}.", &DRAWN.to_uppercase()[..16]), "an AWS access key"),
            (format!("ghp_{DRAWN}"), "a GitHub token"),
            (format!("glpat-{DRAWN}"), "a GitLab token"),
            (format!("xoxb-{DRAWN}"), "a Slack token"),
            (format!("sk_live_{DRAWN}"), "a Stripe key"),
            (format!("KEY=sk-ant-api03-{DRAWN}"), "a model provider's key"),
            (format!("AIza{DRAWN}"), "a Google key"),
            (format!("npm_{DRAWN}"), "a package registry's token"),
            (format!("AGE-SECRET-KEY-1{DRAWN}{DRAWN}"), "an age key"),
            (format!("eyJ{DRAWN}.eyJ{DRAWN}.{DRAWN}"), "a JSON web token"),
            (format!("Authorization: Bearer {DRAWN}"), "an authorization header"),
            (format!("postgres://shop:{}@db/shop", "hunter2"), "a password in a URL"),
            (format!("The staging password is {}.", "tr0ub4dor"), "a password"),
            (format!("\"DB_PASSWORD\": \"{}\"", "correct9horse"), "a password"),
            (format!("aws_secret_access_key = {DRAWN}"), "a key or token"),
        ] {
            assert_eq!(find(text.as_bytes()).map(|found| found.0), Some(noun), "{text}");
        }
    }

    #[test]
    fn talk_about_credentials_is_no_credential() {
        for text in [
            "Never commit a file that has -----BEGIN RSA PRIVATE KEY----- in it",
            "Tokens look like ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
            "Connect with postgres://shop:${DB_PASSWORD}@db/shop or https://user:pass@host",
            "password = form.cleaned_data[\"password1\"]",
            "The password is required, and the token is rotated on each login",
            "token = get_sha256_token_for_request",
            "See sk-learn-pipelines-and-their-many-uses-in-this-code",
            "Fixed in 3f9a01bc5d2e47a8b6c90d1e2f3a4b5c6d7e8f90",
        ] {
            assert_eq!(find(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn the_error_gives_the_line_and_not_the_secret() {
        let error = screen("the text", format!("one\nghp_{DRAWN}").as_bytes()).unwrap_err();
        assert_eq!(error.message, "the text seems to hold a GitHub token, on line 2");
    }
}
