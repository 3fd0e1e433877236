//! The middle form: a function as the VM analysed it, after the rewrites that Cranelift cannot make
//! because it sees guest memory as one array of bytes.
//!
//! | Pass | What it does |
//! |---|---|
//! | [`lower`] | Turns stores to the outgoing slots into the arguments of calls |
//! | [`promote`] | Moves locals and parameters from the frame into temps |
//! | [`inline`] | Replaces calls with the callee's blocks |
//! | [`propagate`] | Follows constants and frame addresses, so that more can be promoted |
//!
//! [`Mode::Exact`] runs none of these rewrites.

mod function;
mod inline;
mod lower;
mod promote;
mod propagate;
mod signature;
mod usage;

use std::borrow::Cow;
use std::sync::OnceLock;

use qvmkit_vm::backend::FunctionId;
use qvmkit_vm::{Intrinsics, Module};

pub(crate) use self::function::{
    Block, Call, Function, Op, Site, SiteId, Statement, argument_slot,
};
pub(crate) use self::signature::{FLOAT_REGISTERS, INT_REGISTERS, Passing, Signature};
pub(crate) use self::usage::{Usage, usage};

/// How far the code may depart from what the interpreter does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    /// In anything that well-defined C cannot observe.
    #[default]
    Fast,
    /// Not at all.
    Exact,
}

/// How many calls deep inlining goes.
const INLINE_DEPTH: usize = 3;

/// Makes each function's middle forms when they are first needed, and keeps the reusable ones.
pub(crate) struct Optimiser {
    pub(crate) module: Module,
    pub(crate) intrinsics: Intrinsics,
    mode: Mode,
    forms: Box<[Forms]>,
}

#[derive(Default)]
struct Forms {
    signature: OnceLock<Signature>,
    /// Form `n` has calls inlined `n` deep, and is made from the forms below `n` alone.
    inlinable: [OnceLock<Function>; INLINE_DEPTH],
}

impl Optimiser {
    pub(crate) fn new(module: &Module, intrinsics: &Intrinsics, mode: Mode) -> Self {
        let forms = module.functions().iter().map(|_| Forms::default()).collect();
        Self { module: module.clone(), intrinsics: intrinsics.clone(), mode, forms }
    }

    /// How a direct call passes the function's parameters.
    pub(crate) fn signature(&self, id: FunctionId) -> &Signature {
        self.forms[id.index()].signature.get_or_init(|| Signature::of(self.inlinable(id, 0)))
    }

    /// The form to generate code from.
    pub(crate) fn optimised(&self, id: FunctionId) -> Cow<'_, Function> {
        match self.mode {
            Mode::Fast => self.with_inlining(id, INLINE_DEPTH),
            Mode::Exact => Cow::Borrowed(self.inlinable(id, 0)),
        }
    }

    fn inlinable(&self, id: FunctionId, depth: usize) -> &Function {
        self.forms[id.index()].inlinable[depth].get_or_init(|| match depth {
            0 => self.without_inlining(id),
            _ => self.with_inlining(id, depth).into_owned(),
        })
    }

    fn without_inlining(&self, id: FunctionId) -> Function {
        let body = self.module.body(id);
        let rewrite = self.mode == Mode::Fast && lower::has_plain_calls(body);
        let mut function = lower::lower(id, body, &self.intrinsics, rewrite);
        if rewrite {
            promote::whole_frame(&mut function, body.locals);
            propagate::propagate(&mut function, &self.module);
            promote::locals(&mut function);
        }
        function
    }

    fn with_inlining(&self, id: FunctionId, depth: usize) -> Cow<'_, Function> {
        let plain = self.inlinable(id, 0);
        let Some(mut function) = inline::inline(self, plain, depth) else {
            return Cow::Borrowed(plain);
        };
        propagate::propagate(&mut function, &self.module);
        promote::locals(&mut function);
        Cow::Owned(function)
    }
}
