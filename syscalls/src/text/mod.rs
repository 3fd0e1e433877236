//! The engine's small text formats. A module's text is bytes, in no particular encoding.

mod info;
mod numbers;
mod words;

pub(crate) use self::info::InfoFormat;
pub use self::info::info_pairs;
pub(crate) use self::numbers::{leading_float, leading_integer};
pub(crate) use self::words::Words;

pub(crate) fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}

/// Copies as much of `text` as fits before a NUL into `buffer`, which is not empty.
pub(crate) fn copy_text(buffer: &mut [u8], text: &[u8]) -> usize {
    let len = text.len().min(buffer.len() - 1);
    buffer[..len].copy_from_slice(&text[..len]);
    buffer[len] = 0;
    len
}

/// The first `most` bytes, or all if there are fewer.
pub(crate) fn clipped(text: &[u8], most: usize) -> &[u8] {
    &text[..text.len().min(most)]
}

/// The text before `end` and the text after it. Without an `end`, all of it is before.
pub(crate) fn cut<'a>(text: &'a [u8], end: &[u8]) -> (&'a [u8], &'a [u8]) {
    match text.windows(end.len()).position(|window| window == end) {
        Some(at) => (&text[..at], &text[at + end.len()..]),
        None => (text, &[]),
    }
}
