//! A macro's body, with its arguments put in and its `#` and `##` applied.

use super::Preprocessor;
use super::macros::{Macro, Role};
use crate::c::context::Reported;
use crate::c::lex::{Lexed, Name, Span, Token, TokenKind};

/// An argument as written and, once it has been needed, with its macros expanded.
#[derive(Default)]
pub(super) struct Argument {
    pub(super) written: Vec<Token>,
    expanded: Option<Vec<Token>>,
}

impl Argument {
    pub(super) fn new(written: Vec<Token>) -> Self {
        Self { written, expanded: None }
    }
}

impl Preprocessor<'_> {
    pub(super) fn substitute(
        &mut self,
        name: Name,
        definition: &Macro,
        arguments: &mut [Argument],
        call: Span,
    ) -> Result<Vec<Token>, Reported> {
        self.spend(1 + arguments.len(), call)?;
        let expansion = self.cx.sources.add_expansion(name, call, definition.span);
        let mut out = Vec::with_capacity(definition.body.len());
        // Where the tokens that a `##` would join to begin. There may be none.
        let (mut operand, mut after_space) = (0, false);
        for (index, piece) in definition.body.iter().enumerate() {
            let (start, span) = (out.len(), Span { expansion, ..piece.token.span });
            let joins_next = definition.body.get(index + 1).is_some_and(|next| next.pasted);
            match piece.role {
                Role::Literal => out.push(Token { span, ..piece.token }),
                Role::Quoted(n) => out.push(self.stringize(&arguments[n].written, span)?),
                Role::Parameter(n) if piece.pasted || joins_next => {
                    out.extend(&arguments[n].written)
                }
                Role::Parameter(n) => out.extend(self.expanded(&mut arguments[n], call)?),
            }
            self.spend_on(&out[start..], call)?;
            if !piece.pasted {
                (operand, after_space) = (start, index > 0 && piece.token.after_space);
            }
            if let Some(first) = out.get_mut(operand) {
                first.after_space = after_space;
            }
            if operand < start {
                self.join_at(&mut out, start, definition.is_rest(piece), span)?;
            }
        }
        Ok(out)
    }

    fn expanded<'a>(
        &mut self,
        argument: &'a mut Argument,
        call: Span,
    ) -> Result<&'a [Token], Reported> {
        let expanded = match argument.expanded.take() {
            Some(expanded) => expanded,
            None => self.expand_all(argument.written.clone(), call)?,
        };
        Ok(argument.expanded.insert(expanded))
    }

    /// Applies `##` between `out[at - 1]` and `out[at]`, if that exists.
    fn join_at(
        &mut self,
        out: &mut Vec<Token>,
        at: usize,
        is_rest: bool,
        span: Span,
    ) -> Result<(), Reported> {
        let left = out[at - 1];
        // `, ## __VA_ARGS__` joins nothing, and drops the comma if no arguments follow.
        if is_rest && left.text == Name::COMMA {
            out.truncate(if out.len() == at { at - 1 } else { out.len() });
            return Ok(());
        }
        let Some(&right) = out.get(at) else { return Ok(()) };
        let text = [self.cx.names.bytes(left.text), self.cx.names.bytes(right.text)].concat();
        self.spend(text.len(), span)?;
        // Old code joins such things as `.` and a name, and means them to stay two tokens.
        if let [lexeme] = Lexed::new(&text).lexemes[..]
            && lexeme.end as usize == text.len()
        {
            let joined = Token::new(lexeme.kind, self.cx.names.intern(&text), span);
            out[at - 1] = Token { after_space: left.after_space, ..joined };
            out.remove(at);
        }
        Ok(())
    }

    fn stringize(&mut self, tokens: &[Token], span: Span) -> Result<Token, Reported> {
        let mut text = vec![b'"'];
        for (index, token) in tokens.iter().enumerate() {
            self.spend(self.cx.names.bytes(token.text).len(), span)?;
            if token.after_space && index > 0 {
                text.push(b' ');
            }
            let is_literal = matches!(token.kind, TokenKind::String | TokenKind::Character);
            for &byte in self.cx.names.bytes(token.text) {
                if byte == b'"' || (is_literal && byte == b'\\') {
                    text.push(b'\\');
                }
                text.push(byte);
            }
        }
        text.push(b'"');
        Ok(Token::new(TokenKind::String, self.cx.names.intern(&text), span))
    }
}
