//! Points from an error to the script that sets a macro which the build lacks.

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::{Loader, folded_name};
use crate::source::{Site, SourceFile};

/// What the names of build scripts and of the projects of IDEs hold.
const SCRIPTS: [&str; 10] =
    ["makefile", ".mk", "cmake", ".bat", ".cmd", ".sh", "conscript", ".dsp", ".vcproj", ".vcxproj"];

pub(in crate::project) fn explain(
    loader: &Loader<'_>,
    errors: Diagnostics,
    is_defined: impl Fn(&str) -> bool,
) -> Diagnostics {
    let is_script = |path: &Path| SCRIPTS.iter().any(|part| folded_name(path).contains(part));
    let paths = super::folders(loader).flat_map(|folder| loader.entries(&folder));
    let scripts =
        paths.filter(|path| is_script(path)).filter_map(|path| loader.load(&path).ok()?);
    let scripts = Vec::from_iter(scripts);
    let setting = |name: &str| scripts.iter().find_map(|script| definition(script, name));
    errors.map_errors(|error| {
        let suspects = suspects(&error).into_iter().filter(|name| !is_defined(name));
        let found = suspects.into_iter().find_map(|name| Some((setting(&name)?, name)));
        let Some((site, name)) = found else { return error };
        let help =
            format!("if it is needed, give `-D {name}`, or put it among `defines` in qvm.toml");
        error.note(site, format!("the macro `{name}` is not defined, but is set here")).help(help)
    })
}

/// Where a script has `name` after `-D` or `/D`, or on a line that lists macros.
fn definition(script: &Arc<SourceFile>, name: &str) -> Option<Site> {
    let text = script.text();
    let start = names(text).find_map(|(at, word)| match word.strip_prefix('D') {
        Some(rest) if rest == name => matches!(text[..at], [.., b'-' | b'/']).then_some(at + 1),
        _ if word == name => {
            lists_macros(&text[script.line_range(script.line_number(at as u32))]).then_some(at)
        }
        _ => None,
    })?;
    Some(Site::new(script, start..start + name.len()))
}

/// The names that look like macros on an error's line, or in the test that led to an `#error`.
fn suspects(error: &Diagnostic) -> Vec<String> {
    let Some(site) = error.site() else { return Vec::new() };
    let mut lines =
        (1..=site.line_number()).rev().map(|it| &site.file.text()[site.file.line_range(it)]);
    let is_test = |line: &&[u8]| names(line).next().is_some_and(|(_, word)| word.starts_with("if"));
    let line =
        if error.message().starts_with("#error") { lines.find(is_test) } else { lines.next() };
    let is_macro = |word: &&str| word.len() > 1 && !word.contains(char::is_lowercase);
    names(line.unwrap_or_default())
        .map(|(_, word)| word)
        .filter(is_macro)
        .map(String::from)
        .collect()
}

fn lists_macros(line: &[u8]) -> bool {
    names(line).any(|(_, word)| word == "D" || word.to_lowercase().ends_with("definitions"))
}

/// Each identifier, and where it starts.
fn names(text: &[u8]) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    let words = words.scan(0, |at, word| Some((std::mem::replace(at, *at + word.len() + 1), word)));
    words
        .filter_map(|(at, word)| Some((at, str::from_utf8(word).ok().filter(|it| !it.is_empty())?)))
}
