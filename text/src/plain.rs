//! Untrusted text, made safe to show.

use std::fmt::{self, Display};

/// Text that may come from a module, with whatever a terminal would obey or XML forbids spelt out.
#[derive(Clone, Copy, Debug)]
pub struct Plain<'a>(pub &'a str);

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
