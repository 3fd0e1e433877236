//! How text looks on a terminal. Write what has a style through `anstream`, which drops it where it
//! is not wanted.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
pub(crate) use qvmkit_text::Plain;

pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default().bold();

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
