//! Macro expansion.
//!
//! A use of a macro pushes its replacement as a [`Frame`], and reading goes on from there, so
//! the replacement is rescanned together with whatever follows it. While its frame lasts the
//! macro is switched off, and a token that names it becomes inert for good. Frames therefore
//! never nest deeper than there are macros, which is why expansion ends.

use super::Preprocessor;
use super::macros::{Macro, MacroKind, Role};
use crate::c::context::Reported;
use crate::c::lex::{Lexed, Name, Span, Token, TokenKind};
use crate::diagnostic::Diagnostic;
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

/// An argument as written and, once it has been needed, with its macros expanded.
#[derive(Default)]
struct Argument {
    written: Vec<Token>,
    expanded: Option<Vec<Token>>,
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
                Some(definition) if !token.inert => std::rc::Rc::clone(definition),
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
                    self.push(vec![next], Origin::Lookahead);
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
                arguments.push(Argument { written: std::mem::take(&mut written), expanded: None });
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
            let (name, count) = (self.cx.text(name.text), if none { 0 } else { given.len() });
            let wanted = crate::diagnostic::count(needed, "argument");
            let error =
                Diagnostic::error(format!("the macro `{name}` takes {wanted}, not {count}"));
            let site = definition.span.map(|span| self.cx.site(span));
            self.cx.report(call, error.note(site, "defined here"));
        }
        given.resize_with(parameters, Argument::default);
    }

    fn substitute(
        &mut self,
        name: Name,
        definition: &Macro,
        arguments: &mut [Argument],
        call: Span,
    ) -> Result<Vec<Token>, Reported> {
        self.spend(1 + arguments.len(), call)?;
        let expansion = self.cx.sources.add_expansion(name, call);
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

    fn expand_builtin(&mut self, name: Token) -> Result<(), Reported> {
        let origin = self.cx.sources.origin(name.span);
        let file = self.files.last().filter(|file| file.id == origin.file);
        let (kind, text) = match name.text {
            Name::LINE_MACRO => {
                let line = i64::from(self.cx.sources.line_number(origin));
                (
                    TokenKind::Number,
                    (line + file.map_or(0, |file| file.line_shift)).max(0).to_string(),
                )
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
        self.push(vec![token], Origin::Lookahead);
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
