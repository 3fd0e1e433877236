//! Splits a file into preprocessing tokens.
//!
//! Trigraphs and backslash-newlines are undone on the way, so offsets are those of the file.

use std::borrow::Cow;

use super::TokenKind;
use crate::limits;
use crate::source::END_OF_DOS_FILE;

/// A token as a file holds it, before it belongs to any translation unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub(crate) kind: TokenKind,
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) after_space: bool,
    pub(crate) starts_line: bool,
    /// It holds a trigraph or a backslash-newline.
    disguised: bool,
}

impl Lexeme {
    /// The token's spelling, given the text of its file.
    pub(crate) fn spelling(self, text: &[u8]) -> Cow<'_, [u8]> {
        let raw = &text[self.start as usize..self.end as usize];
        if !self.disguised {
            return Cow::Borrowed(raw);
        }
        let mut cursor = Cursor::new(raw);
        std::iter::from_fn(|| cursor.bump()).collect()
    }

    pub(crate) fn starts_directive(self, text: &[u8]) -> bool {
        self.starts_line
            && self.kind == TokenKind::Punctuator
            && matches!(*self.spelling(text), [b'#'] | [b'%', b':'])
    }
}

/// The tokens of a file.
#[derive(Default)]
pub(crate) struct Lexed {
    pub(crate) lexemes: Vec<Lexeme>,
    /// The index of the `#` of each directive.
    pub(crate) directives: Vec<usize>,
    /// Where the file stops making sense, and why.
    pub(crate) error: Option<(u32, String)>,
    /// Where a `//` comment that ends in a backslash hides the code of the next line.
    pub(crate) hidden_lines: Vec<u32>,
}

impl Lexed {
    pub(crate) fn new(text: &[u8]) -> Self {
        let mut lexed = Self::default();
        lexed.error = lexed.scan(text).err();
        lexed
    }

    fn scan(&mut self, text: &[u8]) -> Result<(), (u32, String)> {
        let mut cursor = Cursor::new(text);
        let (mut starts_line, mut after_space) = (true, false);
        loop {
            let start = cursor.skip_splices() as u32;
            cursor.disguised = false;
            match cursor.bump() {
                None => return Ok(()),
                Some(b'\n') => starts_line = true,
                Some(b' ' | b'\t' | 0x0b | 0x0c | END_OF_DOS_FILE) => {}
                Some(b'/') if cursor.eat(b'/') => self.hidden_lines.extend(cursor.line_comment()),
                Some(b'/') if cursor.eat(b'*') => {
                    cursor.block_comment().ok_or_else(|| (start, "unterminated comment".into()))?;
                }
                Some(0) => {
                    return Err((start, "this is not C source: it holds a zero byte".into()));
                }
                Some(_) if self.lexemes.len() == limits::TOKENS => {
                    return Err((start, format!("the file has over {} tokens", limits::TOKENS)));
                }
                Some(first) => {
                    let kind = cursor.token(first);
                    let (end, disguised) = (cursor.at as u32, cursor.disguised);
                    let lexeme = Lexeme { kind, start, end, after_space, starts_line, disguised };
                    self.push(lexeme, text);
                    (starts_line, after_space) = (false, false);
                    continue;
                }
            }
            after_space = true;
        }
    }

    fn push(&mut self, lexeme: Lexeme, text: &[u8]) {
        if lexeme.starts_directive(text) {
            self.directives.push(self.lexemes.len());
        }
        self.lexemes.push(lexeme);
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
    disguised: bool,
    /// No `'`, and no `"`, that starts before here has a partner. Saves scanning a line twice.
    unpaired_until: [usize; 2],
}

impl<'a> Cursor<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, disguised: false, unpaired_until: [0; 2] }
    }

    /// Passes any backslash-newlines. Blanks between the two are forgiven.
    fn skip_splices(&mut self) -> usize {
        while let [b'\\', rest @ ..] | [b'?', b'?', b'/', rest @ ..] = &self.text[self.at..] {
            let blanks = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            if rest.get(blanks) != Some(&b'\n') {
                break;
            }
            self.at = self.text.len() - rest.len() + blanks + 1;
            self.disguised = true;
        }
        self.at
    }

    #[inline]
    fn bump(&mut self) -> Option<u8> {
        match *self.text.get(self.at)? {
            b'\\' | b'?' => self.bump_disguised(),
            byte => {
                self.at += 1;
                Some(byte)
            }
        }
    }

    #[cold]
    fn bump_disguised(&mut self) -> Option<u8> {
        let rest = &self.text[self.skip_splices()..];
        if let [b'?', b'?', third, ..] = rest
            && let Some(index) = b"=(/)'<!>-".iter().position(|byte| byte == third)
        {
            self.at += 3;
            self.disguised = true;
            return Some(b"#[\\]^{|}~"[index]);
        }
        let &byte = rest.first()?;
        self.at += 1;
        Some(byte)
    }

    fn bump_if(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let before = (self.at, self.disguised);
        let byte = self.bump().filter(|&byte| wanted(byte));
        if byte.is_none() {
            (self.at, self.disguised) = before;
        }
        byte
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.bump_if(|byte| byte == wanted).is_some()
    }

    fn eat_one_of(&mut self, wanted: &[u8]) -> bool {
        self.bump_if(|byte| wanted.contains(&byte)).is_some()
    }

    fn eat_all(&mut self, wanted: &[u8]) -> bool {
        let mut ahead = *self;
        let found = wanted.iter().all(|&byte| ahead.eat(byte));
        if found {
            *self = ahead;
        }
        found
    }

    /// Passes a `//` comment. Returns the start of a continuation line that looks like code.
    fn line_comment(&mut self) -> Option<u32> {
        let start = self.at;
        while self.bump_if(|byte| byte != b'\n').is_some() {}
        if !self.disguised {
            return None;
        }
        let comment = &self.text[start..self.at];
        let last = comment[comment.iter().rposition(|&byte| byte == b'\n')?..].trim_ascii_start();
        (!last.is_empty() && !last.starts_with(b"//")).then(|| (self.at - last.len()) as u32)
    }

    fn block_comment(&mut self) -> Option<()> {
        while !(self.bump()? == b'*' && self.eat(b'/')) {}
        Some(())
    }

    fn token(&mut self, first: u8) -> TokenKind {
        match first {
            b'"' | b'\'' => self.quoted(first).unwrap_or(TokenKind::Stray),
            b'0'..=b'9' => self.number(),
            b'.' if self.bump_if(|byte| byte.is_ascii_digit()).is_some() => self.number(),
            b'L' if let Some(kind) = self.prefixed(b"\"").or_else(|| self.prefixed(b"'")) => kind,
            b'u' if let Some(kind) = self.prefixed(b"8\"") => kind,
            _ if is_word_byte(first) => {
                while self.bump_if(is_word_byte).is_some() {}
                TokenKind::Identifier
            }
            _ => self.punctuator(first),
        }
    }

    /// Passes a literal, if `opening` comes next: the rest of its prefix, and its quote.
    fn prefixed(&mut self, opening: &[u8]) -> Option<TokenKind> {
        let (mut ahead, &quote) = (*self, opening.last()?);
        let kind = ahead.eat_all(opening).then(|| ahead.quoted(quote))??;
        *self = ahead;
        Some(kind)
    }

    /// Passes the rest of a literal, if it ends on its line.
    fn quoted(&mut self, quote: u8) -> Option<TokenKind> {
        let which = usize::from(quote == b'"');
        if self.at < self.unpaired_until[which] {
            return None;
        }
        let mut ahead = *self;
        while let Some(byte) = ahead.bump_if(|byte| byte != b'\n') {
            if byte == quote {
                *self = ahead;
                return Some([TokenKind::Character, TokenKind::String][which]);
            } else if byte == b'\\' {
                ahead.bump_if(|byte| byte != b'\n');
            }
        }
        self.unpaired_until[which] = ahead.at;
        None
    }

    fn number(&mut self) -> TokenKind {
        while let Some(byte) = self.bump_if(|byte| is_word_byte(byte) || byte == b'.') {
            if matches!(byte, b'e' | b'E' | b'p' | b'P') {
                self.eat_one_of(b"+-");
            }
        }
        TokenKind::Number
    }

    fn punctuator(&mut self, first: u8) -> TokenKind {
        _ = match first {
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~' => false,
            b'<' | b'>' if self.eat(first) => self.eat(b'='),
            b'<' => self.eat_one_of(b"=:%"),
            b'%' if self.eat(b':') => self.eat_all(b"%:"),
            b'%' => self.eat_one_of(b"=>"),
            b'-' => self.eat_one_of(b"-=>"),
            b'+' | b'&' | b'|' => self.eat_one_of(&[first, b'=']),
            b'>' | b'*' | b'/' | b'^' | b'!' | b'=' => self.eat(b'='),
            b':' => self.eat(b'>'),
            b'#' => self.eat(b'#'),
            b'.' => self.eat_all(b".."),
            _ => {
                // Keep the bytes of one UTF-8 character together.
                while first >= 0xc0 && self.bump_if(|byte| byte & 0xc0 == 0x80).is_some() {}
                return TokenKind::Stray;
            }
        };
        TokenKind::Punctuator
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}
