//! The preprocessor: a source file in, the tokens of a translation unit out.

mod builtin;
mod condition;
mod directive;
mod expand;
mod groups;
mod include;
mod macros;
mod print;
mod search;
mod substitute;

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use self::expand::Frame;
use self::groups::Conditional;

use self::macros::{Macro, Macros};
pub(crate) use self::print::print;
pub use self::search::HEADERS;
use self::search::Search;
use crate::c::Options;
use crate::c::context::{Context, Reported};
use crate::c::lex::{ExpansionId, FileId, Lexed, Lexeme, Lexer, Name, Span, Token, TokenKind};
use crate::files::{Loader, Lookup};
use crate::limits;
use crate::source::SourceFile;

const PREDEFINED: &str = "\
#define Q3_VM 1
#define __ILP32__ 1
#define __LCC__ 1
#define __QVMKIT__ 1
#define __STDC__ 1
#define __STRICT_ANSI__ 1
#define __builtin_expect(value, likely) (value)
#define __builtin_offsetof(type, member) ((unsigned)&((type *)0)->member)
#define __signed__ signed
";

/// A translation unit, and what it depends on.
pub(crate) struct Preprocessed {
    /// They finish with [`TokenKind::End`].
    pub(crate) tokens: Result<Vec<Token>, Reported>,
    pub(crate) lookups: Vec<Lookup>,
    pub(crate) read_clock: bool,
}

pub(crate) fn preprocess(
    cx: &mut Context,
    loader: &Loader<'_>,
    lexer: &Lexer,
    options: &Options,
    main: &Arc<SourceFile>,
) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        cx,
        lexer,
        search: Search::new(loader, options, main),
        files: Vec::new(),
        frames: Vec::new(),
        macros: Macros::new(),
        saved_macros: HashMap::default(),
        steps: 0,
        argument_depth: 0,
        counter: 0,
        timestamp: options.timestamp,
        only_warns_of_errors: options.only_warns_of_errors,
        end: Span::default(),
    };
    let tokens = preprocessor.run(main, options);
    let read_clock = preprocessor.timestamp != options.timestamp;
    Preprocessed { tokens, lookups: preprocessor.search.into_lookups(), read_clock }
}

/// Its methods return [`Reported`] only when there is no point in going on.
struct Preprocessor<'a> {
    cx: &'a mut Context,
    lexer: &'a Lexer,
    search: Search<'a>,
    /// The files being read, innermost last.
    files: Vec<OpenFile>,
    /// Tokens to read before the file's next one, innermost last.
    frames: Vec<Frame>,
    macros: Macros,
    /// What `#pragma push_macro` has put aside.
    saved_macros: HashMap<Name, Vec<Option<Rc<Macro>>>>,
    only_warns_of_errors: bool,
    steps: usize,
    argument_depth: usize,
    counter: u32,
    timestamp: Option<i64>,
    /// The last token of the last file that was closed.
    end: Span,
}

struct OpenFile {
    source: Arc<SourceFile>,
    lexed: Arc<Lexed>,
    id: FileId,
    /// The index of the next lexeme.
    next: usize,
    conditionals: Vec<Conditional>,
    /// What `#line` has made of `__LINE__` and `__FILE__`.
    line_shift: i64,
    alias: Option<Name>,
}

impl OpenFile {
    fn peek(&self) -> Option<Lexeme> {
        self.lexed.lexemes.get(self.next).copied()
    }

    fn take(&mut self, lexeme: Lexeme, cx: &mut Context) -> Token {
        self.next += 1;
        let text = cx.names.intern(&lexeme.spelling(self.source.text()));
        let token = Token::new(lexeme.kind, text, self.span(lexeme.start, lexeme.end));
        Token { after_space: lexeme.after_space, ..token }
    }

    fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.id, start, end, expansion: ExpansionId::NONE }
    }
}

impl Preprocessor<'_> {
    fn run(&mut self, main: &Arc<SourceFile>, options: &Options) -> Result<Vec<Token>, Reported> {
        self.open(Arc::clone(main))?;
        // Each is a file of its own, so that a stray backslash or `/*` cannot swallow the next.
        for text in options.directives().rev().chain([PREDEFINED.into()]) {
            self.open(SourceFile::new("<command line>", text.as_bytes()).into())?;
        }
        let mut tokens = Vec::new();
        loop {
            let token = self.next_expanded()?;
            tokens.push(token);
            if token.kind == TokenKind::End {
                return Ok(tokens);
            }
            if tokens.len() > limits::TOKENS {
                let message = format!("the file expands to over {} tokens", limits::TOKENS);
                return Err(self.cx.error(token.span, message));
            }
        }
    }

    fn open(&mut self, source: Arc<SourceFile>) -> Result<(), Reported> {
        let id = self.cx.sources.add_file(Arc::clone(&source));
        let (lexed, conditionals) = (self.lexer.lex(&source), Vec::new());
        let file =
            OpenFile { source, lexed, id, next: 0, conditionals, line_shift: 0, alias: None };
        if let Some((at, message)) = &file.lexed.error {
            return Err(self.cx.error(file.span(*at, at + 1), message));
        }
        for &at in file.lexed.hidden_lines.iter().take(limits::DIAGNOSTICS) {
            let message = "this line is part of the `//` comment above, which ends in a backslash";
            self.cx.warn(file.span(at, at + 1), message);
        }
        self.files.push(file);
        Ok(())
    }

    fn close(&mut self) -> Result<(), Reported> {
        let Some(file) = self.files.pop() else { return Ok(()) };
        let last = file.lexed.lexemes.last();
        self.end = last.map_or(file.span(0, 0), |last| file.span(last.start, last.end));
        match file.conditionals.last() {
            Some(open) => Err(self.cx.error(open.span, "this conditional has no `#endif`")),
            None => Ok(()),
        }
    }

    /// The next token of the files, obeying any directives before it.
    fn next_from_file(&mut self) -> Result<Token, Reported> {
        while let Some(file) = self.files.last_mut() {
            let Some(lexeme) = file.peek() else {
                self.close()?;
                continue;
            };
            let token = file.take(lexeme, self.cx);
            self.spend_on(&[token], token.span)?;
            if !(lexeme.starts_line && token.text == Name::HASH) {
                return Ok(token);
            }
            self.directive()?;
        }
        Ok(Token::end(self.end))
    }

    /// Accounts for work done, so that no input takes unbounded time or memory.
    fn spend(&mut self, steps: usize, span: Span) -> Result<(), Reported> {
        self.steps += steps;
        if self.steps > limits::PREPROCESSOR_STEPS {
            let limit = limits::PREPROCESSOR_STEPS;
            let message = format!("macros and includes expand to over {limit} tokens");
            return Err(self.cx.error(span, message));
        }
        if self.cx.diagnostics.is_full() { Err(Reported) } else { Ok(()) }
    }

    /// Accounts for handling some tokens. A very long one counts as several.
    fn spend_on(&mut self, tokens: &[Token], span: Span) -> Result<(), Reported> {
        const BYTES_PER_STEP: usize = 16;
        let lengths = tokens.iter().map(|token| self.cx.names.bytes(token.text).len());
        self.spend(tokens.len().max(1) + lengths.sum::<usize>() / BYTES_PER_STEP, span)
    }

    fn file(&mut self) -> &mut OpenFile {
        self.files.last_mut().expect("a directive is read from an open file")
    }

    /// Tokens as they were written, with one blank for any white space.
    fn spell(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for token in tokens {
            if token.after_space && !text.is_empty() {
                text.push(b' ');
            }
            text.extend(self.cx.names.bytes(token.text));
        }
        text
    }
}
