//! The tokens and commands of a NEXUS file. Comments nest, and are skipped.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;

use crate::error::quote_text;
use crate::{Error, Result};

/// Characters that are single-character tokens. The standard also lists `-`, `+` and others, but
/// real files use those in unquoted names.
const PUNCTUATION: &[char] = &[';', ',', '=', ':', '(', ')', '{', '}', '/', '*'];

/// The blocks and commands that are read, and may be abbreviated.
const BLOCK_NAMES: &[&str] = &["characters", "data", "taxa", "trees"];
const COMMAND_NAMES: &[&str] = &[
    "ancstates",
    "assume",
    "charlabels",
    "charset",
    "charstatelabels",
    "constraints",
    "ctype",
    "delete",
    "dimensions",
    "eliminate",
    "exclude",
    "exset",
    "format",
    "include",
    "link",
    "matrix",
    "options",
    "pset",
    "reweight",
    "taxlabels",
    "title",
    "translate",
    "tree",
    "typeset",
    "utree",
    "weights",
    "wtset",
];
/// A shorter word may as well abbreviate a command of PAUP* or MrBayes that is not listed.
const MIN_COMMAND_LENGTH: usize = 3;

/// Returns the only one of `keywords` that starts with `word`, or else `word`, in lower case.
pub(crate) fn expand_keyword(word: &str, keywords: &[&str]) -> String {
    let word = word.to_lowercase();
    match keywords.iter().filter(|keyword| keyword.starts_with(&word)).exactly_one() {
        Ok(keyword) if !word.is_empty() => keyword.to_string(),
        _ => word.clone(),
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Token<'a> {
    /// Without its quotes. Underscores are kept.
    pub text: Cow<'a, str>,
    /// In bytes from the start of the file.
    pub offset: usize,
    pub is_quoted: bool,
}

impl Token<'_> {
    /// Whether this is the given keyword or punctuation, ignoring case.
    pub fn is_keyword(&self, keyword: &str) -> bool {
        !self.is_quoted && self.text.eq_ignore_ascii_case(keyword)
    }
}

pub(crate) struct Command<'a> {
    /// The enclosing block's name, in lower case.
    pub block: String,
    /// In lower case, and unabbreviated. Each block's `begin` is a command too, but its `end` is not.
    pub name: String,
    pub offset: usize,
    /// The tokens between the name and the semicolon.
    pub body: Tokens<'a>,
}

/// Every command inside a block, in file order.
pub(crate) fn parse_commands(text: &str) -> Result<Vec<Command<'_>>> {
    let mut tokens = Tokens { file: text, offset: 0 };
    let mut commands = Vec::new();
    let mut block = None;
    while let Some(first_token) = tokens.next_token()? {
        if first_token.is_keyword(";") || (block.is_none() && !first_token.is_keyword("begin")) {
            continue;
        }
        if first_token.is_keyword("end") || first_token.is_keyword("endblock") {
            block = None;
            continue;
        }
        let body = tokens.read_until_semicolon(&first_token)?;
        if first_token.is_keyword("begin") {
            block = body.clone().next_token()?.map(|name| expand_keyword(&name.text, BLOCK_NAMES));
        }
        let block = block.clone().unwrap_or_default();
        let keywords =
            if first_token.text.len() < MIN_COMMAND_LENGTH { &[] } else { COMMAND_NAMES };
        let name = expand_keyword(&first_token.text, keywords);
        commands.push(Command { block, name, offset: first_token.offset, body });
        crate::io::limits::NEXUS_COMMANDS.check(commands.len())?;
    }
    Ok(commands)
}

/// Returns the commands of the TAXA block that `command` refers to: the one that its block names in
/// `LINK TAXA`, or else the closest preceding one.
pub(crate) fn find_taxa_block<'c, 'a>(
    commands: &'c [Command<'a>],
    command: &Command,
) -> &'c [Command<'a>] {
    let blocks = commands.chunk_by(|_, next| next.name != "begin");
    let mut preceding_blocks = blocks.filter(|block| block[0].offset <= command.offset).rev();
    let read_words = |block: &[Command], name: &str| -> Vec<String> {
        let bodies = block.iter().filter(|command| command.name == name).map(|c| c.body.clone());
        let tokens =
            bodies.flat_map(|mut body| std::iter::from_fn(move || body.next_token().ok()?));
        tokens.map(|token| token.text.to_lowercase().replace('_', " ")).collect()
    };
    let link = read_words(preceding_blocks.next().unwrap_or_default(), "link");
    let title = link.windows(3).find(|words| words[..2] == ["taxa", "="]).map(|words| &words[2]);
    let mut taxa_blocks = preceding_blocks.filter(|block| block[0].block == "taxa").peekable();
    let closest_block = taxa_blocks.peek().copied().unwrap_or_default();
    let has_title = |block: &&[Command]| read_words(block, "title").first() == title;
    title.and_then(|_| taxa_blocks.find(has_title)).unwrap_or(closest_block)
}

/// A cursor over part of a file.
#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    /// The text from the start of the file to the end of the range, so that offsets are file
    /// offsets.
    file: &'a str,
    offset: usize,
}

impl<'a> Tokens<'a> {
    /// The text not yet read, comments included.
    pub fn remaining_text(&self) -> &'a str {
        &self.file[self.offset..]
    }

    /// The file offset of [`Self::remaining_text`].
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn build_error(&self, offset: usize, cause: impl Into<String>) -> Error {
        Error::malformed(cause).at_offset(self.file, offset)
    }

    pub fn next_token(&mut self) -> Result<Option<Token<'a>>> {
        self.read_token(PUNCTUATION)
    }

    /// Reads a taxon name: a token in which punctuation does not end an unquoted word.
    pub fn next_name(&mut self) -> Result<Option<Token<'a>>> {
        self.read_token(&[])
    }

    /// Reads the next token only if it is `keyword`.
    pub fn consume_keyword(&mut self, keyword: &str) -> Result<bool> {
        let mut lookahead = self.clone();
        let is_match = lookahead.next_token()?.is_some_and(|token| token.is_keyword(keyword));
        if is_match {
            *self = lookahead;
        }
        Ok(is_match)
    }

    /// Reads to the end of the line, and returns the byte ranges outside comments.
    pub fn read_rest_of_line(&mut self) -> Result<Vec<Range<usize>>> {
        let mut spans = Vec::new();
        loop {
            let start = self.offset;
            self.offset +=
                self.remaining_text().find(['\n', '[']).unwrap_or(self.remaining_text().len());
            spans.push(start..self.offset);
            if !self.remaining_text().starts_with('[') {
                return Ok(spans);
            }
            self.skip_comment()?;
        }
    }

    /// Moves the cursor back to `offset`.
    pub fn rewind(&mut self, offset: usize) {
        self.offset = offset;
    }

    /// Skips white space and comments, and returns whether any input remains.
    pub fn has_more(&mut self) -> Result<bool> {
        loop {
            self.offset = self.file.len() - self.remaining_text().trim_start().len();
            if !self.remaining_text().starts_with('[') {
                return Ok(!self.remaining_text().is_empty());
            }
            self.skip_comment()?;
        }
    }

    fn read_until_semicolon(&mut self, name: &Token) -> Result<Tokens<'a>> {
        let start = self.offset;
        while let Some(token) = self.next_token()? {
            if token.is_keyword(";") {
                return Ok(Tokens { file: &self.file[..token.offset], offset: start });
            }
        }
        let name_text = quote_text(&name.text);
        Err(self.build_error(
            name.offset,
            format!("the file ends before the ';' that ends {name_text}"),
        ))
    }

    fn read_token(&mut self, delimiters: &[char]) -> Result<Option<Token<'a>>> {
        if !self.has_more()? {
            return Ok(None);
        }
        let rest = self.remaining_text();
        let offset = self.offset;
        if let Some(text) = self.read_quoted_text()? {
            return Ok(Some(Token { text, offset, is_quoted: true }));
        }
        let is_word_boundary = |c: char| c.is_whitespace() || c == '[' || delimiters.contains(&c);
        let length = rest.find(is_word_boundary).unwrap_or(rest.len()).max(1);
        self.offset += length;
        Ok(Some(Token { text: rest[..length].into(), offset, is_quoted: false }))
    }

    /// A quote opens only at the start of a word, so that `Ge'ez` is a name.
    fn read_quoted_text(&mut self) -> Result<Option<Cow<'a, str>>> {
        let rest = self.remaining_text();
        if let Some(inner) = rest.strip_prefix('"') {
            // An unmatched double quote in free text must not consume the commands that follow.
            let end = inner.find(['"', ';']).filter(|&end| inner[end..].starts_with('"'));
            self.offset += end.map_or(0, |end| end + 2);
            return Ok(end.map(|end| inner[..end].into()));
        }
        let Some(inner) = rest.strip_prefix('\'') else { return Ok(None) };
        let mut end = 0;
        loop {
            let build_unclosed_error =
                || self.build_error(self.offset, "this quote is never closed");
            end += inner[end..].find('\'').ok_or_else(build_unclosed_error)?;
            if !inner[end..].starts_with("''") {
                self.offset += end + 2;
                return Ok(Some(inner[..end].replace("''", "'").into()));
            }
            end += 2;
        }
    }

    fn skip_comment(&mut self) -> Result<()> {
        let mut depth = 0;
        for (index, bracket) in self.remaining_text().match_indices(['[', ']']) {
            depth += if bracket == "[" { 1 } else { -1 };
            if depth == 0 {
                self.offset += index + 1;
                return Ok(());
            }
        }
        Err(self.build_error(self.offset, "this comment is never closed"))
    }
}
