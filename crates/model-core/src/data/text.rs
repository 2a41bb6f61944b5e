//! Normalisation and comparison of ids and labels.

/// Trims Unicode whitespace, NUL, zero-width spaces and byte-order marks.
#[inline]
pub fn trim_cell(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || "\0\u{200b}\u{feff}".contains(c)),
    }
}

/// Whether `text` equals the lower-case `phrase`, ignoring case and treating underscores as spaces.
pub fn matches_phrase(text: &str, phrase: &str) -> bool {
    let characters = text.bytes().map(|byte| if byte == b'_' { b' ' } else { byte });
    text.len() == phrase.len()
        && characters.map(|byte| byte.to_ascii_lowercase()).eq(phrase.bytes())
}
