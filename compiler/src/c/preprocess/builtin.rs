//! The macros, such as `__LINE__`, whose value is worked out at each use.

use super::Preprocessor;
use crate::c::context::Reported;
use crate::c::lex::{Lexed, Name, Token, TokenKind};

impl Preprocessor<'_> {
    pub(super) fn expand_builtin(&mut self, name: Token) -> Result<(), Reported> {
        let origin = self.cx.sources.origin(name.span);
        let file = self.files.last().filter(|file| file.id == origin.file);
        let (kind, text) = match name.text {
            Name::LINE_MACRO => {
                let line = i64::from(self.cx.sources.line_number(origin));
                let shift = file.map_or(0, |file| file.line_shift);
                (TokenKind::Number, (line + shift).max(0).to_string())
            }
            Name::FILE_MACRO => match file.and_then(|file| file.alias) {
                Some(alias) => (TokenKind::String, self.cx.text(alias).into_owned()),
                None => {
                    let path = self.cx.sources.file(origin.file).name();
                    (TokenKind::String, format!("\"{}\"", path.replace('"', "\\\"")))
                }
            },
            Name::COUNTER_MACRO => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
            Name::DATE_MACRO => (TokenKind::String, self.now("\"%b %e %Y\"")),
            Name::TIME_MACRO => (TokenKind::String, self.now("\"%H:%M:%S\"")),
            _ => return self.pragma_operator(name),
        };
        let token = Token::new(kind, self.cx.names.intern(text.as_bytes()), name.span);
        self.put_back(token);
        Ok(())
    }

    fn now(&mut self, format: &str) -> String {
        let clock = || std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64;
        let seconds = *self.timestamp.get_or_insert_with(clock);
        chrono::DateTime::from_timestamp(seconds, 0).unwrap_or_default().format(format).to_string()
    }

    /// `_Pragma("text")`
    fn pragma_operator(&mut self, name: Token) -> Result<(), Reported> {
        let [open, quoted, close] =
            [self.next_unexpanded()?, self.next_unexpanded()?, self.next_unexpanded()?];
        if (open.text, quoted.kind, close.text) != (Name::LPAREN, TokenKind::String, Name::RPAREN) {
            return Err(self.cx.error(name.span, "`_Pragma` takes one string in parentheses"));
        }
        let quoted = self.cx.text(quoted.text);
        let text = quoted[1..quoted.len() - 1].replace("\\\"", "\"").into_bytes();
        self.spend(text.len(), name.span)?;
        let line = Lexed::new(&text).lexemes.into_iter().map(|lexeme| {
            Token::new(lexeme.kind, self.cx.names.intern(&lexeme.spelling(&text)), name.span)
        });
        let line: Vec<_> = line.collect();
        self.pragma(&line);
        Ok(())
    }
}
