//! Decodes an uploaded file as text, either in full or in blocks of lines.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult, UTF_8};
use flate2::read::MultiGzDecoder;

use super::limits::{DECOMPRESSED_BYTES, LINE_BYTES, LINES, STREAMED_BYTES};
use crate::{Error, Result};

const BLOCK_BYTES: usize = 2 << 20;
/// Enough lines to find a header below title rows and to infer the column types.
pub(crate) const BLOCK_LINES: usize = 64;
/// A stream that decompresses to more bytes is measured before the rest of it is buffered.
const SINGLE_PASS_MAX_BYTES: u64 = 64 << 20;

/// Decompresses gzip input, and decodes it as UTF-8 or as the encoding of its byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match gunzip(bytes)? {
        Cow::Borrowed(bytes) => decode_uncompressed(bytes),
        Cow::Owned(bytes) => Ok(Cow::Owned(decode_uncompressed(&bytes)?.into_owned())),
    }
}

fn decode_uncompressed(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, _, true) => Err(build_utf8_error()
            .at_offset(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0))),
    }
}

fn build_utf8_error() -> Error {
    Error::malformed("the text is not UTF-8; save the file as UTF-8")
}

fn to_decompression_error(cause: io::Error) -> Error {
    Error::malformed(format!("the compressed file is corrupt: {cause}"))
}

fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

fn open_reader(bytes: &[u8]) -> Box<dyn Read + Send + '_> {
    if is_gzip(bytes) { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) }
}

/// Returns the first 1024 decompressed bytes, for format detection.
pub(crate) fn read_prefix(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut prefix = Vec::new();
    open_reader(bytes).take(1024).read_to_end(&mut prefix).map_err(to_decompression_error)?;
    Ok(prefix)
}

pub(crate) fn gunzip(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !is_gzip(bytes) {
        return Ok(Cow::Borrowed(bytes));
    }
    read_decompressed(|consume| consume(&mut MultiGzDecoder::new(bytes))).map(Cow::Owned)
}

type Consumer<'a> = &'a mut dyn FnMut(&mut dyn Read) -> Result<()>;

/// Reads a compressed stream in full. Each call of `open` must pass the stream, from its start, to
/// the consumer. A stream over `DECOMPRESSED_BYTES` is rejected without being buffered in full.
pub(crate) fn read_decompressed(mut open: impl FnMut(Consumer) -> Result<()>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut size = 0;
    open(&mut |stream| {
        let buffered_bytes = stream
            .take(SINGLE_PASS_MAX_BYTES)
            .read_to_end(&mut bytes)
            .map_err(to_decompression_error)?;
        size = measure_stream(stream, buffered_bytes)?;
        Ok(())
    })?;
    if size > bytes.len() {
        bytes = vec![0; size];
        open(&mut |stream| stream.read_exact(&mut bytes).map_err(to_decompression_error))?;
    }
    Ok(bytes)
}

/// Returns `total` plus the length of `stream`, or an error once that exceeds `DECOMPRESSED_BYTES`.
pub(crate) fn measure_stream(stream: &mut dyn Read, mut total: usize) -> Result<usize> {
    let mut scratch = vec![0; 1 << 16];
    loop {
        match stream.read(&mut scratch).map_err(to_decompression_error)? {
            0 => return Ok(total),
            length => total += length,
        }
        DECOMPRESSED_BYTES.check(total)?;
    }
}

/// Counts LF, CRLF and CR line endings.
pub(crate) fn count_lines(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_lone_cr = |offset: &usize| bytes.get(offset + 1) != Some(&b'\n');
    memchr::memchr_iter(b'\n', bytes).count()
        + memchr::memchr_iter(b'\r', bytes).filter(is_lone_cr).count()
}

/// Consecutive complete lines of a file.
pub(crate) struct Block {
    pub text: String,
    pub first_line: usize,
}

/// Reads a file of any length in bounded memory, with the same decoding as [`decode_text`].
pub(crate) struct BlockReader<'a> {
    stream: Box<dyn Read + Send + 'a>,
    /// `None` once the stream has ended.
    decoder: Option<Decoder>,
    pending: String,
    lines_read: usize,
    bytes_read: usize,
}

impl<'a> BlockReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let stream = open_reader(bytes);
        let decoder = Some(UTF_8.new_decoder());
        Self { stream, decoder, pending: String::new(), lines_read: 0, bytes_read: 0 }
    }

    /// The next block, which is empty at the end of the file.
    pub fn read_block(&mut self) -> Result<Block> {
        let mut line_count = 0;
        while self.decoder.is_some()
            && line_count < BLOCK_LINES
            && self.pending.len() <= LINE_BYTES.max
        {
            let start = self.pending.len();
            self.fill_buffer()?;
            line_count += count_lines(&self.pending[start..]);
        }
        let end = match self.decoder {
            None => self.pending.len(),
            Some(_) => find_last_row_end(&self.pending).ok_or_else(|| LINE_BYTES.to_error())?,
        };
        let rest = self.pending.split_off(end);
        let text = std::mem::replace(&mut self.pending, rest);
        let first_line = self.lines_read + 1;
        self.lines_read += count_lines(&text);
        LINES.check(self.lines_read)?;
        Ok(Block { text, first_line })
    }

    fn fill_buffer(&mut self) -> Result<()> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        let mut bytes = Vec::with_capacity(BLOCK_BYTES);
        self.stream
            .by_ref()
            .take(BLOCK_BYTES as u64)
            .read_to_end(&mut bytes)
            .map_err(to_decompression_error)?;
        self.bytes_read += bytes.len();
        STREAMED_BYTES.check(self.bytes_read)?;
        let is_last = bytes.len() < BLOCK_BYTES;
        let required_capacity = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        self.pending.reserve(required_capacity.expect("a block's decoded length fits in usize"));
        match decoder.decode_to_string_without_replacement(&bytes, &mut self.pending, is_last) {
            (DecoderResult::InputEmpty, _) => self.decoder.take_if(|_| is_last),
            _ => {
                return Err(
                    build_utf8_error().at_line(self.lines_read + count_lines(&self.pending) + 1)
                );
            }
        };
        Ok(())
    }
}

/// Returns the offset after the last line ending that is not inside a quoted cell.
fn find_last_row_end(text: &str) -> Option<usize> {
    // A trailing CR may be the first byte of a CRLF.
    let bytes = text.strip_suffix('\r').unwrap_or(text).as_bytes();
    let last_line_end = memchr::memrchr2(b'\n', b'\r', bytes)?;
    let mut quote_count = memchr::memchr_iter(b'"', &bytes[..last_line_end]).count();
    let mut end = last_line_end;
    for _ in 0..BLOCK_LINES {
        if quote_count.is_multiple_of(2) {
            return Some(end + 1);
        }
        let Some(previous_end) = memchr::memrchr2(b'\n', b'\r', &bytes[..end]) else { break };
        quote_count -= memchr::memchr_iter(b'"', &bytes[previous_end..end]).count();
        end = previous_end;
    }
    // Treat the unmatched quote as a literal character, not as the start of a quoted cell.
    Some(last_line_end + 1)
}
