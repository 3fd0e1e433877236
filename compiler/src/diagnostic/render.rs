//! Draws a diagnostic with its source lines.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use qvmkit_text::latin_1;

use super::Diagnostic;
use crate::source::Site;

/// A longer line was not written by a person, and only its position is shown.
const LONGEST_LINE: usize = 2000;
/// Messages quote names and types, which have no bound of their own.
const LONGEST_MESSAGE: usize = 500;

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let main = Group::with_title(level.primary_title(shorten(&self.0.message)))
            .elements(self.0.site.iter().map(excerpt))
            .elements(self.0.help.iter().map(|help| Level::HELP.message(shorten(help))));
        let notes =
            self.0.notes.iter().map(|(site, note)| {
                Level::NOTE.secondary_title(shorten(note)).element(excerpt(site))
            });
        let groups: Vec<_> = std::iter::once(main).chain(notes).collect();
        let renderer = if f.alternate() { Renderer::styled() } else { Renderer::plain() };
        f.write_str(&renderer.render(&groups))
    }
}

fn shorten(message: &str) -> String {
    match message.char_indices().nth(LONGEST_MESSAGE) {
        Some((end, _)) => plain(&message[..end]) + "...",
        None => plain(message),
    }
}

/// The name of a file may hold what a terminal would obey.
fn plain(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// The first line of `site`, underlined.
fn excerpt(site: &Site) -> Element<'static> {
    let (path, number) = (plain(&site.file.name()), site.line_number());
    let line = site.file.line_range(number);
    let start = site.range.start as usize - line.start;
    let end = (site.range.end as usize).min(line.end) - line.start;
    if line.len() > LONGEST_LINE {
        return Origin::path(path).line(number as usize).char_column(start + 1).into();
    }
    let (text, marked) = decode(&site.file.text()[line], start..end);
    let snippet = Snippet::source(text).path(path).line_start(number as usize);
    snippet.annotation(AnnotationKind::Primary.span(marked)).into()
}

/// A line as UTF-8, or else as Latin-1, and where `marked` lies in the result.
fn decode(line: &[u8], marked: Range<usize>) -> (String, Range<usize>) {
    if let Ok(text) = str::from_utf8(line) {
        let marked = text.floor_char_boundary(marked.start)..text.ceil_char_boundary(marked.end);
        return (text.to_owned(), marked);
    }

    (latin_1(line), latin_1(&line[..marked.start]).len()..latin_1(&line[..marked.end]).len())
}
