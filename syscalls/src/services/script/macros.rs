//! Defines and expands the macros of a script.

use std::collections::HashMap;
use std::sync::Arc;

use super::Halt;
use super::expression::evaluate;
use super::lexer::{Kind, Lexer, MAX_TEXT, Token};
use crate::limits;

struct Macro {
    parameters: Option<Vec<Arc<[u8]>>>,
    body: Vec<Token>,
}

#[derive(Clone, Default)]
pub(super) struct Macros {
    defined: HashMap<Arc<[u8]>, Arc<Macro>>,
    /// The macros being expanded, which stand for themselves meanwhile.
    active: Vec<Arc<[u8]>>,
    depth: usize,
    /// Every token that has been handled or is held. It bounds both time and memory.
    spent: usize,
}

impl Macros {
    pub(super) fn spend(&mut self, tokens: &[Token]) -> Result<(), Halt> {
        tokens.iter().try_for_each(|token| self.spend_on_text(&token.text))
    }

    /// Long text counts as several tokens.
    pub(super) fn spend_on_text(&mut self, text: &[u8]) -> Result<(), Halt> {
        const BYTES_PER_TOKEN: usize = 32;
        self.spent += 1 + text.len() / BYTES_PER_TOKEN;
        Ok(limits::SCRIPT_TOKENS.check(self.spent)?)
    }

    pub(super) fn spent(&self) -> usize {
        self.spent
    }

    /// definition = name ("(" (name ("," name)*)? ")")? token*
    pub(super) fn define(&mut self, definition: &[Token]) -> Result<(), Halt> {
        self.spend(definition)?;
        let (name, mut body) = definition
            .split_first()
            .filter(|(name, _)| name.kind == Kind::Name)
            .ok_or(Halt::Mistake)?;
        let mut parameters = None;
        if body.first().is_some_and(|open| !open.follows_blank && open.is("(")) {
            let names = arguments(&mut body)?.into_iter().flatten();
            parameters = Some(names.map(|name| name.text.clone()).collect());
        }
        self.defined.insert(name.text.clone(), Arc::new(Macro { parameters, body: body.to_vec() }));
        Ok(())
    }

    pub(super) fn undefine(&mut self, name: &Token) {
        self.defined.remove(&name.text);
    }

    pub(super) fn is_defined(&self, name: &Token) -> bool {
        self.defined.contains_key(&name.text)
    }

    /// The value of an expression in which macros and `defined` may be used.
    pub(super) fn evaluate(&mut self, mut rest: &[Token], is_integer: bool) -> Result<f64, Halt> {
        let mut plain = Vec::new();
        while let Some(token) = rest.split_off_first() {
            if &*token.text != b"defined" {
                plain.push(token.clone());
                continue;
            }
            let (name, len) = match rest {
                [open, name, close, ..] if open.is("(") && close.is(")") => (name, 3),
                [name, ..] => (name, 1),
                [] => return Err(Halt::Mistake),
            };
            plain.extend(relex(if self.is_defined(name) { b"1" } else { b"0" }, token));
            rest = &rest[len..];
        }
        let mut expanded = Vec::new();
        self.expand(&plain, &mut expanded)?;
        evaluate(&expanded, is_integer).ok_or(Halt::Mistake)
    }

    pub(super) fn expand(&mut self, mut rest: &[Token], out: &mut Vec<Token>) -> Result<(), Halt> {
        self.spend(rest)?;
        self.depth += 1;
        limits::SCRIPT_NESTING.check(self.depth)?;
        while let Some(token) = rest.split_off_first() {
            let is_free = token.kind == Kind::Name && !self.active.contains(&token.text);
            match self.defined.get(&token.text).filter(|_| is_free).cloned() {
                Some(definition) => self.replace(token, &definition, &mut rest, out)?,
                None if token.is("$") => self.calculate(&mut rest, out)?,
                None => out.push(token.clone()),
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Expands one use of a macro, whose arguments `rest` starts with.
    fn replace(
        &mut self,
        name: &Token,
        definition: &Macro,
        rest: &mut &[Token],
        out: &mut Vec<Token>,
    ) -> Result<(), Halt> {
        let mut values = HashMap::new();
        if let Some(parameters) = &definition.parameters {
            for (parameter, argument) in parameters.iter().zip(arguments(rest)?) {
                self.expand(argument, values.entry(parameter).or_default())?;
            }
        }
        let (mut replaced, mut body) = (Vec::new(), &definition.body[..]);
        while let Some(token) = body.split_off_first() {
            let value =
                |token: &Token| values.get(&token.text).filter(|_| token.kind == Kind::Name);
            if let Some(quoted) = body.first().and_then(value).filter(|_| token.is("#")) {
                self.spend(quoted)?;
                let text = quoted
                    .iter()
                    .flat_map(|token| token.text.iter().copied())
                    .take(MAX_TEXT)
                    .collect();
                replaced.push(Token { kind: Kind::String, text, ..name.clone() });
                body = &body[1..];
                continue;
            }
            let tokens = value(token).map_or(std::slice::from_ref(token), Vec::as_slice);
            self.spend(tokens)?;
            let at_use = |token: &Token| Token {
                kind: token.kind,
                text: token.text.clone(),
                ..name.clone()
            };
            replaced.extend(tokens.iter().map(at_use));
        }
        self.active.push(name.text.clone());
        self.expand(&paste(&replaced), out)?;
        self.active.pop();
        Ok(())
    }

    /// "$" ("evalint" | "evalfloat") "(" expression ")"
    fn calculate(&mut self, rest: &mut &[Token], out: &mut Vec<Token>) -> Result<(), Halt> {
        let name = rest.split_off_first().ok_or(Halt::Mistake)?;
        let decimals = match &*name.text {
            b"evalint" => 0,
            b"evalfloat" => 2,
            _ => return Err(Halt::Mistake),
        };
        let value = self.evaluate(arguments(rest)?[0], decimals == 0)?;
        out.extend(relex(format!("{:.decimals$}l", value + 0.0).as_bytes(), name));
        Ok(())
    }
}

/// Takes a list in brackets from the start of `rest`. It has at least one item, which may be empty.
fn arguments<'a>(rest: &mut &'a [Token]) -> Result<Vec<&'a [Token]>, Halt> {
    rest.split_off_first().filter(|open| open.is("(")).ok_or(Halt::Mistake)?;
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in rest.iter().enumerate() {
        if depth == 0 && (token.is(",") || token.is(")")) {
            items.push(&rest[start..at]);
            start = at + 1;
            if token.is(")") {
                *rest = &rest[start..];
                return Ok(items);
            }
        }
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
    }
    Err(Halt::Mistake)
}

/// Joins the tokens on either side of each `##`.
fn paste(mut rest: &[Token]) -> Vec<Token> {
    let mut pasted: Vec<Token> = Vec::with_capacity(rest.len());
    while let Some(token) = rest.split_off_first() {
        match pasted.last_mut().zip(rest.first()).filter(|_| token.is("##")) {
            Some((left, right)) => {
                left.text = left.text.iter().chain(&*right.text).copied().take(MAX_TEXT).collect();
                rest = &rest[1..];
            }
            None => pasted.push(token.clone()),
        }
    }
    pasted
}

/// The tokens of `text`, as if they stood where `place` does.
fn relex(text: &[u8], place: &Token) -> impl Iterator<Item = Token> {
    Lexer::new(text, "").map(|Token { kind, text, .. }| Token { kind, text, ..place.clone() })
}
