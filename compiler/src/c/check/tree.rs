//! The checked program. Every conversion is explicit, and every object is reached by an address.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use crate::c::lex::{Name, Span};
use crate::c::operator::{Arithmetic, Comparison, Logical};
use crate::c::parse::ast::Ident;
use crate::c::types::{Bits, Records, Type};

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) globals: Vec<Global>,
    /// In the order of their definitions.
    pub(crate) functions: Vec<Function>,
    /// What each name with linkage refers to, whether or not it is in scope.
    pub(crate) linked: HashMap<Name, GlobalId>,
    pub(crate) items: Vec<Item>,
    pub(super) records: Records,
    /// By [`Helper`].
    pub(super) helpers: Vec<GlobalId>,
}

impl Program {
    pub(crate) fn helper(&self, helper: Helper) -> GlobalId {
        self.helpers[helper as usize]
    }
}

/// An operation on 64-bit integers that the library carries out.
#[derive(Clone, Copy)]
pub(crate) enum Helper {
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    ToFloat,
    UnsignedToFloat,
    FromFloat,
}

impl Helper {
    pub(super) const NAMES: [&str; 7] = [
        "__divide_i64",
        "__divide_u64",
        "__remainder_i64",
        "__remainder_u64",
        "__i64_to_float",
        "__u64_to_float",
        "__float_to_i64",
    ];
}

/// A function or a declaration at file scope.
#[derive(Default)]
pub(crate) struct Item {
    /// The indices of its tokens.
    pub(crate) tokens: Range<usize>,
    /// What it declares for the rest of the file, tags included.
    pub(crate) names: Vec<Name>,
    pub(crate) definitions: Vec<Definition>,
}

pub(crate) enum Definition {
    Enum(Type, Vec<(Ident, i32)>),
    Record(Type, Span),
    /// A function, or an object with an initialiser.
    Global(GlobalId),
}

impl Item {
    pub(crate) fn enumerators(&self) -> impl Iterator<Item = Name> {
        let members = self.definitions.iter().flat_map(|definition| match definition {
            Definition::Enum(_, enumerators) => &enumerators[..],
            _ => &[],
        });
        members.map(|(ident, _)| ident.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GlobalId(pub(crate) usize);

/// A function, or an object that lasts as long as the module.
pub(crate) struct Global {
    pub(crate) name: Option<Name>,
    pub(crate) linkage: Linkage,
    pub(crate) ty: Type,
    pub(crate) contents: Contents,
    /// Its definition, or else its first declaration.
    pub(crate) span: Span,
    pub(crate) first_use: Option<Span>,
    /// An `inline` function that is private to the file is left out unless it is used.
    pub(crate) is_inline: bool,
    /// A call came before any declaration.
    pub(super) is_implicit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    External,
    /// `static` at file scope.
    Internal,
    /// `static`, but other files may use it if nothing else has its name. q3asm shares every
    /// name, and id's own headers count on that for the functions that they define.
    Offered,
    /// Declared only as `inline`: each file that uses it gets a private copy.
    Inline,
    /// A literal, or a `static` within a function. It is left out unless it is used.
    None,
}

pub(crate) enum Contents {
    /// Defined in another file, if at all.
    Absent,
    /// Defined with no initialiser so far.
    Tentative,
    Data(Data),
    Text(Vec<u8>),
    /// The index of its [`Function`].
    Code(usize),
}

/// The first value of an object.
#[derive(Clone, Default)]
pub(crate) struct Data {
    /// More than the size of the type if a flexible member is initialised.
    pub(crate) size: u32,
    /// By offset. The rest are zero.
    pub(crate) words: BTreeMap<u32, Word>,
}

/// A number, or an address and a number added to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Word {
    pub(crate) base: Option<GlobalId>,
    pub(crate) value: u32,
}

pub(crate) struct Function {
    pub(crate) global: GlobalId,
    pub(crate) result: Type,
    pub(crate) locals: Vec<Local>,
    /// The address of a parameter is taken, and so all of them can be reached.
    pub(crate) parameters_escape: bool,
    pub(crate) label_count: usize,
    pub(crate) body: Block,
    /// The closing brace.
    pub(crate) end: Span,
}

pub(crate) struct Local {
    pub(crate) size: u32,
    /// It is an aggregate, or its address is taken.
    pub(crate) escapes: bool,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    /// An index into [`Function::locals`].
    Local(usize),
    /// The number of an argument slot. A result that is passed by address has slot 0.
    Parameter(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label(pub(crate) usize);

#[derive(Default)]
pub(crate) struct Block {
    /// The locals that live as long as it runs.
    pub(crate) locals: Vec<usize>,
    pub(crate) statements: Vec<Stmt>,
}

pub(crate) enum Stmt {
    Expr(Expr),
    Block(Block),
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    Loop(Box<Loop>),
    /// The dispatch alone. The labelled statements follow it.
    Switch(Box<Switch>),
    Label(Label),
    Goto(Label, Span),
    Return(Option<Expr>, Span),
}

pub(crate) struct Loop {
    pub(crate) condition: Expr,
    pub(crate) tests_first: bool,
    /// It ends with the target of `continue` and the step of a `for`.
    pub(crate) body: Vec<Stmt>,
}

pub(crate) struct Switch {
    pub(crate) value: Expr,
    /// In rising order, with no overlap.
    pub(crate) cases: Vec<Case>,
    pub(crate) default: Label,
}

#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub(crate) first: i64,
    pub(crate) last: i64,
    pub(crate) label: Label,
}

/// The value of an expression of record or array type is its address.
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) ty: Type,
    pub(crate) span: Span,
    pub(crate) is_lvalue: bool,
    /// It holds a call or statements.
    pub(crate) has_call: bool,
}

pub(crate) enum ExprKind {
    /// An integer or a pointer, within the range of its type, or else the bits of a `uint64_t`.
    Int(i64),
    /// Rounded to 32 bits only when it is emitted.
    Float(f64),
    GlobalAddress(GlobalId),
    VariableAddress(Variable),
    /// The object at an address, or a bit-field of the word there.
    Place(Box<Expr>, Option<Bits>),
    Convert(Box<Expr>),
    Negate(Box<Expr>),
    Complement(Box<Expr>),
    Not(Box<Expr>),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    Logical(Logical, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Comma(Vec<Expr>),
    Assign(Box<Assignment>),
    /// The value that the target of the nearest enclosing assignment had.
    Previous,
    Call(Box<Expr>, Vec<Expr>),
    /// A block, and then the value, which is in the block's scope.
    Statements(Box<Block>, Option<Box<Expr>>),
}

/// Its target has the type of the expression.
pub(crate) struct Assignment {
    pub(crate) address: Expr,
    pub(crate) bits: Option<Bits>,
    pub(crate) value: Expr,
    /// The result is the old value.
    pub(crate) postfix: bool,
}

impl Expr {
    pub(crate) fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        let any = |operands: &[Self]| operands.iter().any(|operand| operand.has_call);
        let has_call = match &kind {
            ExprKind::Call(..) | ExprKind::Statements(..) => true,
            ExprKind::Place(operand, _)
            | ExprKind::Convert(operand)
            | ExprKind::Negate(operand)
            | ExprKind::Complement(operand)
            | ExprKind::Not(operand) => operand.has_call,
            ExprKind::Arithmetic(_, operands)
            | ExprKind::Compare(_, operands)
            | ExprKind::Logical(_, operands) => any(&operands[..]),
            ExprKind::Conditional(operands) => any(&operands[..]),
            ExprKind::Comma(operands) => any(operands),
            ExprKind::Assign(assignment) => {
                assignment.address.has_call || assignment.value.has_call
            }
            _ => false,
        };
        let expr = Self { kind, ty, span, is_lvalue: false, has_call };
        Self { has_call: has_call || expr.helper().is_some(), ..expr }
    }

    /// The helper that works this out, if it takes one, and its arguments.
    pub(crate) fn helper(&self) -> Option<(Helper, &[Self])> {
        let is_signed = |expr: &Self| expr.ty.representation().is_signed();
        match &self.kind {
            ExprKind::Arithmetic(op, operands) if self.ty.is_wide() => {
                let helper = match (op, is_signed(self)) {
                    (Arithmetic::Div, true) => Helper::Divide,
                    (Arithmetic::Div, false) => Helper::DivideUnsigned,
                    (Arithmetic::Rem, true) => Helper::Remainder,
                    (Arithmetic::Rem, false) => Helper::RemainderUnsigned,
                    _ => return None,
                };
                Some((helper, &operands[..]))
            }
            ExprKind::Convert(inner) if inner.ty.is_wide() && self.ty.is_float() => {
                let helper =
                    if is_signed(inner) { Helper::ToFloat } else { Helper::UnsignedToFloat };
                Some((helper, std::slice::from_ref(inner)))
            }
            ExprKind::Convert(inner) if inner.ty.is_float() && self.ty.is_wide() => {
                Some((Helper::FromFloat, std::slice::from_ref(inner)))
            }
            _ => None,
        }
    }

    /// Whether a constant is true.
    pub(crate) fn truth(&self) -> Option<bool> {
        match self.kind {
            ExprKind::Int(value) => Some(value != 0),
            ExprKind::Float(value) => Some(value != 0.0),
            _ => None,
        }
    }
}
