//! Macro expansion.
//!
//! A use of a macro pushes its replacement as a [`Frame`], and reading goes on from there, so
//! the replacement is rescanned together with whatever follows it. While its frame lasts the
//! macro is switched off, and a token that names it becomes inert for good. Frames therefore
//! never nest deeper than there are macros, which is why expansion ends.

use std::rc::Rc;

use super::Preprocessor;
use super::macros::{Macro, MacroKind};
use super::substitute::Argument;
use crate::c::context::Reported;
use crate::c::lex::{Name, Span, Token, TokenKind};
use crate::diagnostic::{Diagnostic, count};
use crate::limits;

/// Tokens waiting to be read.
pub(super) struct Frame {
    tokens: std::vec::IntoIter<Token>,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    Macro(Name),
    /// A token that was looked at and put back.
    Lookahead,
    /// An argument or a directive's line. Nothing beyond it may be read.
    Isolated(Span),
}

impl Preprocessor<'_> {
    pub(super) fn next_unexpanded(&mut self) -> Result<Token, Reported> {
        while let Some(frame) = self.frames.last_mut() {
            if let Some(mut token) = frame.tokens.next() {
                token.inert |= self.macros.is_expanding(token.text);
                return Ok(token);
            }
            match frame.origin {
                Origin::Isolated(span) => return Ok(Token::end(span)),
                Origin::Macro(name) => self.macros.set_expanding(name, false),
                Origin::Lookahead => {}
            }
            self.frames.pop();
        }
        self.next_from_file()
    }

    pub(super) fn next_expanded(&mut self) -> Result<Token, Reported> {
        // The blank before a macro's name belongs to whatever takes its place.
        let mut after_space = false;
        loop {
            let mut token = self.next_unexpanded()?;
            token.after_space |= after_space;
            let definition = match self.macros.get(token.text) {
                Some(definition) if !token.inert => Rc::clone(definition),
                _ => return Ok(token),
            };
            if !self.expand(token, &definition)? {
                return Ok(token);
            }
            after_space = token.after_space;
        }
    }

    /// Runs `read` on `tokens` alone.
    pub(super) fn isolated<T>(
        &mut self,
        tokens: Vec<Token>,
        span: Span,
        read: impl FnOnce(&mut Self) -> Result<T, Reported>,
    ) -> Result<T, Reported> {
        if self.argument_depth == limits::MACRO_DEPTH {
            let message = format!("macro calls are nested over {} deep", limits::MACRO_DEPTH);
            return Err(self.cx.error(span, message));
        }
        self.spend(tokens.len(), span)?;
        self.argument_depth += 1;
        self.push(tokens, Origin::Isolated(span));
        let result = read(self)?;
        while self.next_unexpanded()?.kind != TokenKind::End {}
        self.frames.pop();
        self.argument_depth -= 1;
        Ok(result)
    }

    pub(super) fn expand_all(
        &mut self,
        tokens: Vec<Token>,
        span: Span,
    ) -> Result<Vec<Token>, Reported> {
        self.isolated(tokens, span, |this| {
            let mut expanded = Vec::new();
            loop {
                match this.next_expanded()? {
                    Token { kind: TokenKind::End, .. } => return Ok(expanded),
                    token => expanded.push(token),
                }
            }
        })
    }

    /// Makes `token` the next to be read.
    pub(super) fn put_back(&mut self, token: Token) {
        self.push(vec![token], Origin::Lookahead);
    }

    fn push(&mut self, tokens: Vec<Token>, origin: Origin) {
        self.frames.push(Frame { tokens: tokens.into_iter(), origin });
    }

    /// Replaces a use of a macro. Returns false if `name` turns out not to be a use.
    fn expand(&mut self, name: Token, definition: &Macro) -> Result<bool, Reported> {
        let (mut arguments, call) = match definition.kind {
            MacroKind::Builtin => return self.expand_builtin(name).map(|()| true),
            MacroKind::Object => (Vec::new(), name.span),
            MacroKind::Function { parameters, variadic } => {
                let next = self.next_unexpanded()?;
                if next.text != Name::LPAREN {
                    self.put_back(next);
                    return Ok(false);
                }
                let (mut arguments, call) = self.arguments(name, variadic.then_some(parameters))?;
                self.count_arguments(name, definition, &mut arguments, call);
                (arguments, call)
            }
        };
        let replacement = self.substitute(name.text, definition, &mut arguments, call)?;
        self.macros.set_expanding(name.text, true);
        self.push(replacement, Origin::Macro(name.text));
        Ok(true)
    }

    /// Reads up to the `)` of a call. The last of `most` arguments takes any further commas.
    fn arguments(
        &mut self,
        name: Token,
        most: Option<usize>,
    ) -> Result<(Vec<Argument>, Span), Reported> {
        let (mut arguments, mut written, mut depth) = (Vec::new(), Vec::new(), 0usize);
        loop {
            let token = self.next_unexpanded()?;
            let separates = token.text == Name::COMMA && most != Some(arguments.len() + 1);
            if depth == 0 && (separates || token.text == Name::RPAREN) {
                arguments.push(Argument::new(std::mem::take(&mut written)));
                if separates {
                    continue;
                }
                return Ok((arguments, self.cx.sources.join(name.span, token.span)));
            }
            match token.text {
                Name::LPAREN => depth += 1,
                Name::RPAREN => depth -= 1,
                _ if token.kind == TokenKind::End => {
                    let name_text = self.cx.text(name.text);
                    let message = format!("this call of the macro `{name_text}` has no `)`");
                    return Err(self.cx.error(name.span, message));
                }
                _ => {}
            }
            written.push(token);
        }
    }

    /// Leaves one argument for each parameter, and complains if there was not.
    fn count_arguments(
        &mut self,
        name: Token,
        definition: &Macro,
        given: &mut Vec<Argument>,
        call: Span,
    ) {
        let MacroKind::Function { parameters, variadic } = definition.kind else { return };
        let none = given.len() == 1 && given[0].written.is_empty();
        let needed = parameters - usize::from(variadic);
        let fits = (needed..=parameters).contains(&given.len()) || (none && parameters == 0);
        if !fits {
            let (name, found) = (self.cx.text(name.text), if none { 0 } else { given.len() });
            let message =
                format!("the macro `{name}` takes {}, not {found}", count(needed, "argument"));
            let error = Diagnostic::error(message);
            let site = definition.span.map(|span| self.cx.site(span));
            self.cx.report(call, error.note(site, "defined here"));
        }
        given.resize_with(parameters, Argument::default);
    }
}
