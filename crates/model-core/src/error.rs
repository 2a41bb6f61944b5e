//! User-facing errors, each with a cause and a location.

use std::fmt;

use itertools::Itertools;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A file cannot be parsed in the expected format.
    Malformed,
    /// Each input parses, but the inputs are inconsistent with each other.
    Mismatch,
    /// The request is invalid, or incompatible with the data.
    InvalidRequest,
    LimitExceeded,
    NotConverged,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: String,
    /// The part of the upload, such as `table` or `tree`.
    pub part: Option<&'static str>,
    /// 1-based.
    pub line: Option<usize>,
    /// 1-based: the field index in a table, otherwise the character index.
    pub column: Option<usize>,
}

impl Error {
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), part: None, line: None, column: None }
    }

    pub fn malformed(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, cause)
    }

    pub fn mismatch(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Mismatch, cause)
    }

    pub fn invalid(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidRequest, cause)
    }

    pub fn limit(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::LimitExceeded, cause)
    }

    pub fn in_part(self, part: &'static str) -> Self {
        Self { part: Some(part), ..self }
    }

    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn at(self, line: usize, column: usize) -> Self {
        Self { line: Some(line), column: Some(column), ..self }
    }

    /// Sets the line and column from the byte `offset` into `text`.
    pub fn at_offset(self, text: &str, offset: usize) -> Self {
        let prefix = &text[..text.floor_char_boundary(offset)];
        let line_start = prefix.rfind('\n').map_or(0, |newline| newline + 1);
        self.at(prefix.matches('\n').count() + 1, prefix[line_start..].chars().count() + 1)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let location = [
            self.part.map(String::from),
            self.line.map(|line| format!("line {line}")),
            self.column.map(|column| format!("column {column}")),
        ];
        match location.iter().flatten().join(", ").as_str() {
            "" => f.write_str(&self.cause),
            location => write!(f, "{location}: {}", self.cause),
        }
    }
}

impl std::error::Error for Error {}

/// Quotes user-supplied `text` for a message, truncated to 60 characters because ids can be entire
/// sequences.
pub fn quote_text(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("'{}…'", &text[..end]),
        None => format!("'{text}'"),
    }
}

/// Formats the first five `items`, quoted, followed by the number of remaining items.
pub fn format_truncated_list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter().fuse();
    let listed_items = items.by_ref().take(5).map(|item| quote_text(item.as_ref())).join(", ");
    match items.count() {
        0 => listed_items,
        remaining_count => format!("{listed_items} and {remaining_count} more"),
    }
}

/// Returns an `InvalidRequest` error that names `field` if `value` is outside `range`.
pub fn ensure_in_range<T>(field: &str, value: T, range: std::ops::RangeInclusive<T>) -> Result<()>
where
    T: PartialOrd + fmt::Display,
{
    if range.contains(&value) {
        return Ok(());
    }
    let (min, max) = range.into_inner();
    Err(Error::invalid(format!("`{field}` is {value}; it must be from {min} to {max}")))
}
