//! Digests of a file's tokens as they are written, before any `#if` or macro has had its say.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh64::Xxh64;

use super::lex::{Lexed, Lexeme, TokenKind};
use crate::source::SourceFile;

pub(super) struct Outline {
    pub(super) file: Arc<SourceFile>,
    lexed: Arc<Lexed>,
    pub(super) digest: u64,
    /// See [`qvmkit_vm::contract::Source::switches`].
    pub(super) switches: u64,
    /// Of all the `#define`s of each name, as `#if` may choose between them.
    macros: HashMap<Vec<u8>, u64>,
}

impl Outline {
    pub(super) fn new(file: Arc<SourceFile>, lexed: Arc<Lexed>) -> Self {
        let text = file.text();
        let (mut switches, mut macros) = (0, HashMap::default());
        for &at in &lexed.directives {
            if let line @ [verb, name, body @ ..] = rest_of_line(&lexed.lexemes[at..])
                && *verb.spelling(text) == *b"define"
            {
                let so_far = macros.entry(name.spelling(text).into_owned()).or_default();
                *so_far = digest(text, line, *so_far);
                if matches!(&*spell(text, body), "" | "0" | "1") {
                    switches = digest(text, line, switches);
                }
            }
        }
        Self { digest: digest(text, &lexed.lexemes, 0), switches, macros, file, lexed }
    }

    /// Of the tokens that lie in these bytes.
    pub(super) fn digest_of(&self, bytes: Range<u32>) -> u64 {
        let rest = self.from(bytes.start);
        digest(self.file.text(), &rest[..rest.partition_point(|next| next.start < bytes.end)], 0)
    }

    /// The digest of the macro whose name starts at this byte, and its text if it has no parameters.
    pub(super) fn macro_at(&self, start: u32) -> Option<(u64, Option<String>)> {
        let (text, line) = (self.file.text(), self.from(start));
        let (digest, body) =
            (*self.macros.get(&*line.first()?.spelling(text))?, rest_of_line(line));
        let opens_list = |next: &Lexeme| !next.after_space && *next.spelling(text) == *b"(";
        Some((digest, (!body.first().is_some_and(opens_list)).then(|| spell(text, body))))
    }

    fn from(&self, start: u32) -> &[Lexeme] {
        &self.lexed.lexemes[self.lexed.lexemes.partition_point(|lexeme| lexeme.start < start)..]
    }
}

/// What follows the first lexeme on its line.
fn rest_of_line(lexemes: &[Lexeme]) -> &[Lexeme] {
    let rest = lexemes.get(1..).unwrap_or_default();
    rest.split(|lexeme| lexeme.starts_line).next().unwrap_or_default()
}

fn digest(text: &[u8], lexemes: &[Lexeme], seed: u64) -> u64 {
    let mut hasher = Xxh64::new(seed);
    for lexeme in lexemes {
        hasher.update(&lexeme.spelling(text));
        hasher.update(b" ");
    }
    hasher.digest()
}

/// With a blank only between two words, so that layout does not matter.
fn spell(text: &[u8], lexemes: &[Lexeme]) -> String {
    let (mut spelling, mut after_word) = (Vec::new(), false);
    for lexeme in lexemes {
        let is_word = lexeme.kind != TokenKind::Punctuator;
        if std::mem::replace(&mut after_word, is_word) && is_word {
            spelling.push(b' ');
        }
        spelling.extend(&*lexeme.spelling(text));
    }
    String::from_utf8_lossy(&spelling).into_owned()
}
