use serde::Serialize;

use crate::Error;

/// Whether a character could drive a terminal, reorder or break a line, or be read by a model while
/// the person who approves it sees nothing. The joiners that scripts and emoji need are let
/// through.
pub(crate) fn is_hidden(c: char) -> bool {
    let direction = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}');
    let isolate = matches!(c, '\u{2066}'..='\u{2069}');
    let separator = matches!(c, '\u{2028}' | '\u{2029}');
    let invisible = matches!(c, '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}');
    let tag = matches!(c, '\u{e0000}'..='\u{e007f}');
    (c.is_control() && c != '\t') || direction || isolate || separator || invisible || tag
}

/// Nearly all text is, and this is checked many bytes at a time.
pub(super) fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

/// `text` as one line that is safe to print, with each hidden character spelled out.
pub fn printable(text: &str) -> String {
    if is_plain(text) {
        return text.to_owned();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// One line of JSON that is safe to print, and that parses back to the exact texts.
pub fn to_json(value: &impl Serialize) -> Result<String, Error> {
    let json = serde_json::to_string(value).map_err(Error::internal)?;
    if is_plain(&json) {
        return Ok(json);
    }
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        // In compact JSON such a character can only be inside a string.
        if is_hidden(c) {
            safe.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            safe.push(c);
        }
    }
    Ok(safe)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRICKY: &str = "a\u{1b}[2J\u{9b}\u{7f}\r\n\u{202e}\u{e0041}\t倉";

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(printable(TRICKY), "a\\u{1b}[2J\\u{9b}\\u{7f}\\r\\n\\u{202e}\\u{e0041}\t倉");
    }

    #[test]
    fn json_hides_nothing_and_loses_nothing() {
        let json = to_json(&TRICKY).unwrap();
        assert!(!json.contains(is_hidden));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), TRICKY);
    }
}
