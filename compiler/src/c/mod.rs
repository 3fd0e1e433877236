//! C to assembly. Each stage has a folder, and hands the next a plain value:
//!
//! | Stage | Result |
//! |---|---|
//! | [`lex`], [`preprocess`](mod@preprocess) | Tokens, each with its place in the source |
//! | [`parse`] | A syntax tree |
//! | [`check`] | A tree with [`types`] and explicit conversions |
//! | [`generate`] | Assembly |
//! | [`uses`], [`outline`] | Which definitions use which, each with a digest of its text |
//!
//! [`library`] is the C library. The single files beside them are what several stages share.

mod check;
mod context;
mod generate;
mod lex;
mod library;
mod literal;
mod operator;
mod options;
mod outline;
mod parse;
mod preprocess;
mod scopes;
mod types;
mod uses;

use std::sync::Arc;

use foldhash::HashSet;

use self::context::{Context, Reported};
use self::lex::{Lexed, Lexer, Token};
pub use self::options::Options;
use self::outline::Outline;
pub use self::preprocess::HEADERS;
use self::preprocess::Preprocessed;
use crate::assembly::Assembly;
use crate::diagnostic::Diagnostics;
use crate::files::{Loader, Lookup};
use crate::memo::Memo;
use crate::source::SourceFile;

/// Translates the C files of one build.
pub(crate) struct FrontEnd<'a> {
    pub(crate) loader: Loader<'a>,
    lexer: Lexer,
    outlines: Memo<Arc<SourceFile>, Arc<Outline>>,
}

/// What became of one file.
pub(crate) struct Translated<T> {
    /// `None` after an error.
    pub(crate) output: Option<T>,
    pub(crate) diagnostics: Diagnostics,
    /// Where included files were looked for. `None` if the output depends on the clock too.
    pub(crate) lookups: Option<Vec<Lookup>>,
}

impl<'a> FrontEnd<'a> {
    pub(crate) fn new(loader: Loader<'a>) -> Self {
        Self { loader, lexer: Lexer::default(), outlines: Memo::default() }
    }

    pub(crate) fn compile(
        &self,
        file: &Arc<SourceFile>,
        options: &Options,
    ) -> Translated<Assembly> {
        self.translate(file, options, |cx, mut tokens| {
            let syntax = parse::parse(cx, &mut tokens)?;
            let program = check::check(cx, syntax)?;
            let (assembly, symbols) = generate::generate(cx, &program)?;
            let outlines = Vec::from_iter(cx.sources.files().iter().map(|file| self.outline(file)));
            let uses = uses::collect(cx, &tokens, &program, &symbols, &outlines);
            Ok(Assembly { uses: Some(uses), ..assembly })
        })
    }

    fn outline(&self, file: &Arc<SourceFile>) -> Arc<Outline> {
        let make = || Outline::new(Arc::clone(file), self.lexer.lex(file)).into();
        self.outlines.get(Arc::clone(file), make)
    }

    pub(crate) fn preprocess(
        &self,
        file: &Arc<SourceFile>,
        options: &Options,
    ) -> Translated<Vec<u8>> {
        self.translate(file, options, |cx, tokens| Ok(preprocess::print(cx, &tokens)))
    }

    fn translate<T>(
        &self,
        file: &Arc<SourceFile>,
        options: &Options,
        later_stages: impl FnOnce(&mut Context, Vec<Token>) -> Result<T, Reported>,
    ) -> Translated<T> {
        let Options { is_char_unsigned, is_long_long_wide, .. } = *options;
        let mut cx = Context { is_char_unsigned, is_long_long_wide, ..Context::default() };
        let Preprocessed { tokens, lookups, read_clock } =
            preprocess::preprocess(&mut cx, &self.loader, &self.lexer, options, file);
        let output = tokens.and_then(|tokens| later_stages(&mut cx, tokens));
        Translated {
            output: output.ok().filter(|_| !cx.diagnostics.has_errors()),
            diagnostics: cx.diagnostics,
            lookups: (!read_clock).then_some(lookups),
        }
    }
}

/// The names that stand outside all braces, among which are those that a file with errors was
/// meant to define. `None` if there is no telling.
pub(crate) fn outer_names(file: &SourceFile) -> Option<HashSet<String>> {
    let lexed = Lexed::new(file.text());
    let (mut depth, mut names) = (0isize, HashSet::default());
    for lexeme in &lexed.lexemes {
        match &*lexeme.spelling(file.text()) {
            b"{" => depth += 1,
            b"}" => depth -= 1,
            word if depth <= 0 => _ = names.insert(String::from_utf8_lossy(word).into()),
            _ => {}
        }
    }
    (depth == 0 && lexed.error.is_none()).then_some(names)
}
