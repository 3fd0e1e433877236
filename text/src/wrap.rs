//! Text that is too long for one line.

use std::io::{self, Write};

use crate::Plain;

const WIDTH: usize = 100;

/// Wraps untrusted `text` to the right of `start`.
pub fn paragraph(out: &mut impl Write, start: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(start.len());
    let layout = textwrap::Options::new(WIDTH).initial_indent(start).subsequent_indent(&indent);
    let layout = layout.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&Plain(text).to_string(), layout))
}
