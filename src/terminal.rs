//! How text looks on a terminal. Write what has a style through `anstream`, which drops it where it
//! is not wanted.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default().bold();

const WIDTH: usize = 100;

pub(crate) fn error(message: impl Display) {
    say_styled(format_args!("{RED}error{RED:#}: {}", plain_lines(message)));
}

pub(crate) fn warning(message: impl Display) {
    say_styled(format_args!("{YELLOW}warning{YELLOW:#}: {}", plain_lines(message)));
}

pub(crate) fn note(message: impl Display) {
    say_styled(format_args!("{CYAN}note{CYAN:#}: {}", plain_lines(message)));
}

pub(crate) fn say(message: impl Display) {
    say_styled(plain_lines(message));
}

/// Writes to standard error. If that is closed there is nobody to tell, and the status still counts.
pub(crate) fn say_styled(message: impl Display) {
    _ = writeln!(anstream::stderr(), "{}", message.to_string().trim_end());
}

/// Any message may quote a module or the name of a file.
fn plain_lines(message: impl Display) -> String {
    Vec::from_iter(message.to_string().split('\n').map(|line| Plain(line).to_string())).join("\n")
}

/// Wraps untrusted `text` to the right of `start`.
pub(crate) fn paragraph(out: &mut impl Write, start: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(start.len());
    let layout = textwrap::Options::new(WIDTH).initial_indent(start).subsequent_indent(&indent);
    let layout = layout.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&Plain(text).to_string(), layout))
}

/// Text that may come from a module, with whatever a terminal would obey or XML forbids spelt out.
pub(crate) struct Plain<'a>(pub(crate) &'a str);

impl Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let is_no_character = |c| matches!(c, '\u{fffe}' | '\u{ffff}');
        self.0.chars().try_for_each(|c| match c.is_control() || reorders(c) || is_no_character(c) {
            true => c.escape_default().fmt(f),
            false => c.fmt(f),
        })
    }
}
