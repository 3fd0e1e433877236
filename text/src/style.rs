//! The styles of text on a terminal. Write them through `anstream`, which drops them where they are
//! not wanted.

use anstyle::{AnsiColor, Style};

/// A heading.
pub const BOLD: Style = Style::new().bold();
/// An error.
pub const RED: Style = AnsiColor::Red.on_default().bold();
/// A warning.
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
/// A pass.
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
/// A note, or advice.
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();
