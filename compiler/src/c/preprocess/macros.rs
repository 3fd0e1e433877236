//! Macro definitions.

use std::rc::Rc;

use foldhash::HashMap;

use crate::c::context::{Context, Reported};
use crate::c::lex::{Name, Span, Token, TokenKind};

pub(super) struct Macro {
    pub(super) kind: MacroKind,
    pub(super) body: Vec<Piece>,
    /// Where it was defined.
    pub(super) span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MacroKind {
    Object,
    /// `parameters` counts the `...` of a variadic macro.
    Function {
        parameters: usize,
        variadic: bool,
    },
    /// Such as `__LINE__`, whose value is worked out at each use.
    Builtin,
}

/// An element of a macro's body.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) token: Token,
    pub(super) role: Role,
    /// `##` joins it to the piece before.
    pub(super) pasted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Literal,
    Parameter(usize),
    /// `#` and a parameter.
    Quoted(usize),
}

impl Macro {
    /// Parses what follows the name in a `#define`.
    pub(super) fn parse(
        cx: &mut Context,
        name: Token,
        mut rest: &[Token],
    ) -> Result<Self, Reported> {
        let mut parameters = HashMap::default();
        let kind = match rest.first() {
            Some(open) if open.text == Name::LPAREN && !open.after_space => {
                let variadic = parameter_list(&mut rest, &mut parameters)
                    .map_err(|(span, message)| cx.error(span, message))?;
                MacroKind::Function { parameters: parameters.len(), variadic }
            }
            _ => MacroKind::Object,
        };
        let body =
            body(rest, kind, &parameters).map_err(|(span, message)| cx.error(span, message))?;
        Ok(Self { kind, body, span: Some(name.span) })
    }

    /// Whether `piece` stands for the arguments of `...`.
    pub(super) fn is_rest(&self, piece: &Piece) -> bool {
        match self.kind {
            MacroKind::Function { parameters, variadic: true } => {
                piece.role == Role::Parameter(parameters - 1)
            }
            _ => false,
        }
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let meaning = |piece: &Piece| {
            (piece.role, piece.pasted, (piece.role == Role::Literal).then_some(piece.token.text))
        };
        self.kind == other.kind && self.body.iter().map(meaning).eq(other.body.iter().map(meaning))
    }
}

type Malformed = (Span, &'static str);

/// Reads from `(` to `)`, and returns whether the list ends in `...`.
fn parameter_list(
    rest: &mut &[Token],
    names: &mut HashMap<Name, usize>,
) -> Result<bool, Malformed> {
    let mut span = rest[0].span;
    *rest = &rest[1..];
    let mut next = || {
        let token = rest.split_off_first().copied().unwrap_or(Token::end(span));
        span = token.span;
        token
    };
    loop {
        let token = next();
        let (name, mut variadic) = match token.text {
            Name::RPAREN if names.is_empty() => return Ok(false),
            Name::ELLIPSIS => (Name::VA_ARGS, true),
            name if token.kind == TokenKind::Identifier => (name, false),
            _ => return Err((token.span, "expected the name of a macro parameter")),
        };
        if names.insert(name, names.len()).is_some() {
            return Err((token.span, "the macro already has a parameter of this name"));
        }
        let mut after = next();
        if after.text == Name::ELLIPSIS && !variadic {
            (variadic, after) = (true, next());
        }
        match after.text {
            Name::RPAREN => return Ok(variadic),
            Name::COMMA if !variadic => {}
            _ => return Err((after.span, "expected `)` after the macro's parameters")),
        }
    }
}

fn body(
    tokens: &[Token],
    kind: MacroKind,
    parameters: &HashMap<Name, usize>,
) -> Result<Vec<Piece>, Malformed> {
    if let Some(edge) =
        [tokens.first(), tokens.last()].iter().flatten().find(|t| t.text == Name::PASTE)
    {
        return Err((edge.span, "`##` needs a token on each side"));
    }
    let (mut body, mut pasted) = (Vec::with_capacity(tokens.len()), false);
    let mut tokens = tokens.iter().copied();
    while let Some(token) = tokens.next() {
        let role = match token.text {
            Name::PASTE => {
                pasted = true;
                continue;
            }
            Name::HASH if kind != MacroKind::Object => {
                let index = tokens.next().and_then(|operand| parameters.get(&operand.text));
                Role::Quoted(*index.ok_or((token.span, "`#` must come before a macro parameter"))?)
            }
            name => parameters.get(&name).map_or(Role::Literal, |&index| Role::Parameter(index)),
        };
        body.push(Piece { token, role, pasted: std::mem::take(&mut pasted) });
    }
    Ok(body)
}

/// The macros in force, indexed by name.
pub(super) struct Macros(Vec<Slot>);

#[derive(Clone, Default)]
struct Slot {
    definition: Option<Rc<Macro>>,
    expanding: bool,
}

impl Macros {
    pub(super) fn new() -> Self {
        let mut macros = Self(Vec::new());
        let builtin = Rc::new(Macro { kind: MacroKind::Builtin, body: Vec::new(), span: None });
        for name in [
            Name::FILE_MACRO,
            Name::LINE_MACRO,
            Name::COUNTER_MACRO,
            Name::DATE_MACRO,
            Name::TIME_MACRO,
            Name::PRAGMA_OPERATOR,
        ] {
            macros.set(name, Some(Rc::clone(&builtin)));
        }
        macros
    }

    pub(super) fn get(&self, name: Name) -> Option<&Rc<Macro>> {
        self.0.get(name.index())?.definition.as_ref()
    }

    pub(super) fn set(&mut self, name: Name, definition: Option<Rc<Macro>>) {
        self.slot(name).definition = definition;
    }

    pub(super) fn is_expanding(&self, name: Name) -> bool {
        self.0.get(name.index()).is_some_and(|slot| slot.expanding)
    }

    pub(super) fn set_expanding(&mut self, name: Name, expanding: bool) {
        self.slot(name).expanding = expanding;
    }

    fn slot(&mut self, name: Name) -> &mut Slot {
        if self.0.len() <= name.index() {
            self.0.resize(name.index() + 1, Slot::default());
        }
        &mut self.0[name.index()]
    }
}
