//! What the command says on standard error.

use std::fmt::Display;
use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
pub(crate) use qvmkit_text::Plain;
use qvmkit_text::style::{CYAN, RED, YELLOW};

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

/// It shows only on a terminal.
pub(crate) fn progress_bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Any message may quote a module or the name of a file.
fn plain_lines(message: impl Display) -> String {
    Vec::from_iter(message.to_string().split('\n').map(|line| Plain(line).to_string())).join("\n")
}
