//! The syntax tree: what was written, with no meaning attached yet.

use foldhash::HashSet;

use crate::c::lex::{Name, Span, Token};
use crate::c::operator::{Arithmetic, BinaryOp};

pub(crate) struct Unit {
    /// Each with the indices of its tokens.
    pub(crate) items: Vec<(Item, std::ops::Range<usize>)>,
    /// Names in text that was skipped after a syntax error, which may have declared them.
    pub(crate) skipped: HashSet<Name>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ident {
    pub(crate) name: Name,
    pub(crate) span: Span,
}

pub(crate) enum Item {
    Declaration(Declaration),
    Function(Box<Function>),
}

pub(crate) struct Function {
    pub(crate) specifiers: Specifiers,
    pub(crate) declarator: Declarator,
    /// The declarations of parameters in an old-style definition.
    pub(crate) old_style: Vec<Declaration>,
    pub(crate) body: Block,
}

pub(crate) enum Declaration {
    Names(Specifiers, Vec<(Declarator, Option<Initializer>)>),
    Assertion(Assertion),
}

pub(crate) struct Assertion {
    pub(crate) condition: Expr,
    pub(crate) message: Vec<Token>,
}

#[derive(Default)]
pub(crate) struct Specifiers {
    pub(crate) storage: Option<Storage>,
    pub(crate) inline: bool,
    pub(crate) constant: bool,
    /// Words such as `unsigned` and `int`.
    pub(crate) words: Vec<Name>,
    pub(crate) named: Option<Box<NamedType>>,
    pub(crate) alignments: Vec<Expr>,
    pub(crate) span: Span,
}

impl Specifiers {
    pub(super) fn has_type(&self) -> bool {
        !self.words.is_empty() || self.named.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

pub(crate) enum NamedType {
    Typedef(Ident),
    Record { is_union: bool, tag: Option<Ident>, members: Option<Vec<Members>> },
    Enum { tag: Option<Ident>, constants: Option<Vec<(Ident, Option<Expr>)>> },
    TypeOf(TypeOrExpr),
}

/// One declaration within a struct or union.
pub(crate) enum Members {
    /// Each with its width, if it is a bit-field.
    Names(Specifiers, Vec<(Declarator, Option<Expr>)>),
    Assertion(Assertion),
}

pub(crate) struct Declarator {
    pub(crate) name: Option<Ident>,
    /// From the name outward: `*a[2]` is an array, then a pointer.
    pub(crate) derivations: Vec<Derivation>,
    /// The name, or where it would be.
    pub(crate) span: Span,
}

pub(crate) enum Derivation {
    Pointer { constant: bool },
    Array(Option<Expr>),
    Function(Parameters),
}

pub(crate) enum Parameters {
    Typed {
        list: Vec<TypeName>,
        variadic: bool,
    },
    /// An old-style list, which may be empty.
    Named(Vec<Ident>),
}

/// A type, and for a parameter its name too.
pub(crate) struct TypeName {
    pub(crate) specifiers: Specifiers,
    pub(crate) declarator: Declarator,
}

pub(crate) enum TypeOrExpr {
    Type(TypeName),
    Expr(Expr),
}

pub(crate) enum Initializer {
    Expr(Expr),
    List(Vec<Element>, Span),
}

impl Initializer {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Expr(Expr { span, .. }) | Self::List(_, span) => *span,
        }
    }
}

pub(crate) struct Element {
    pub(crate) designators: Vec<Designator>,
    pub(crate) value: Initializer,
    /// The length of the value, which a range of indices repeats.
    pub(crate) tokens: usize,
}

pub(crate) enum Designator {
    Member(Ident),
    Index(Range),
}

/// `first`, or `first ... last`.
pub(crate) struct Range {
    pub(crate) first: Expr,
    pub(crate) last: Option<Expr>,
}

pub(crate) struct Block {
    pub(crate) statements: Vec<Stmt>,
    /// The closing brace.
    pub(crate) end: Span,
}

pub(crate) struct Stmt {
    pub(crate) kind: StmtKind,
    /// The first token.
    pub(crate) span: Span,
}

pub(crate) enum StmtKind {
    Empty,
    Expr(Expr),
    Declaration(Box<Declaration>),
    Block(Block),
    /// A whole `else if` chain, and its last `else`.
    If(Vec<(Expr, Stmt)>, Option<Box<Stmt>>),
    Switch(Expr, Box<Stmt>),
    Loop(Box<Loop>),
    Labeled(Vec<(Label, Span)>, Box<Stmt>),
    Goto(Ident),
    Break,
    Continue,
    Return(Option<Expr>),
}

pub(crate) struct Loop {
    pub(crate) setup: Option<Stmt>,
    pub(crate) condition: Option<Expr>,
    pub(crate) step: Option<Expr>,
    pub(crate) body: Stmt,
    /// False for `do`.
    pub(crate) tests_first: bool,
}

pub(crate) enum Label {
    Named(Name),
    Case(Range),
    Default,
}

pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

pub(crate) enum ExprKind {
    Name(Name),
    Number(Name),
    Character(Name),
    /// Adjacent literals.
    String(Vec<Token>),
    FunctionName,
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    Assign(Option<Arithmetic>, Box<[Expr; 2]>),
    /// `++` or `--`.
    Step {
        op: Arithmetic,
        postfix: bool,
        target: Box<Expr>,
    },
    Conditional(Box<[Expr; 3]>),
    /// `a ?: b`
    Fallback(Box<[Expr; 2]>),
    Comma(Vec<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Index(Box<[Expr; 2]>),
    Member {
        record: Box<Expr>,
        member: Box<Ident>,
        arrow: bool,
    },
    Cast(Box<TypeName>, Box<Expr>),
    CompoundLiteral(Box<TypeName>, Box<Initializer>),
    SizeOf(Box<TypeOrExpr>),
    AlignOf(Box<TypeOrExpr>),
    /// `_Generic`. The choice without a type is the default.
    Generic(Box<Expr>, Vec<(Option<TypeName>, Expr)>),
    /// `({ ... })`
    Statements(Box<Block>),
    VariadicStart,
    VariadicNext(Box<Expr>, Box<TypeName>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Minus,
    Complement,
    Not,
    Deref,
    AddressOf,
}
