//! The middle form: a function as the VM analysed it, after the rewrites that Cranelift cannot make
//! because it sees guest memory as one array of bytes.
//!
//! | Pass | What it does |
//! |---|---|
//! | [`lower`] | Turns stores to the outgoing slots into the arguments of calls |
//! | [`promote`] | Moves locals and parameters from the frame into temps |
//! | [`inline`] | Replaces calls with the callee's blocks |
//! | [`propagate`] | Follows constants and frame addresses, so that more can be promoted |
//! | [`select`] | Replaces branches that only choose a constant |
//!
//! [`Mode::Exact`] runs only the last of these. [`arguments`] and [`sharing`] say which functions must
//! keep their arguments in memory, and [`escape`] which slots a pointer could reach.

mod arguments;
mod escape;
mod function;
mod inline;
mod lower;
mod promote;
mod propagate;
mod select;
mod sharing;
mod switches;
mod usage;

use std::sync::OnceLock;

use qvmkit_vm::backend::{BlockId, FunctionId};
use qvmkit_vm::{Intrinsics, Module};

pub(crate) use self::function::{
    Block, Call, Function, Op, Site, SiteId, Statement, argument_slot,
};
pub(crate) use self::inline::MAX_REACH;
use self::sharing::Sharing;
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

/// Tells whether a function runs often.
pub(crate) type IsWarm<'a> = &'a (dyn Fn(FunctionId) -> bool + Sync);

/// Makes each function's middle forms, and keeps those that can be inlined.
pub(crate) struct Optimiser {
    pub(crate) module: Module,
    pub(crate) intrinsics: Intrinsics,
    pub(crate) mode: Mode,
    sharing: OnceLock<Sharing>,
    /// Form `n` has calls inlined `n` deep, and is made from the forms below `n` alone.
    inlinable: Box<[[OnceLock<Box<Function>>; INLINE_DEPTH]]>,
}

impl Optimiser {
    pub(crate) fn new(module: &Module, intrinsics: &Intrinsics, mode: Mode) -> Self {
        let inlinable = module.functions().iter().map(|_| Default::default()).collect();
        let (module, intrinsics) = (module.clone(), intrinsics.clone());
        Self { module, intrinsics, mode, sharing: OnceLock::new(), inlinable }
    }

    /// The function rewritten for speed. With `resume`, it takes over at the start of that block, with
    /// all its state in guest memory.
    pub(crate) fn optimised(
        &self,
        id: FunctionId,
        resume: Option<BlockId>,
        is_warm: IsWarm<'_>,
    ) -> Function {
        let mut function = self.without_inlining(id, resume);
        if self.mode == Mode::Fast {
            self.inline_into(&mut function, INLINE_DEPTH, is_warm);
        }
        select::convert(&mut function);
        function
    }

    fn inlinable(&self, id: FunctionId, depth: usize) -> &Function {
        self.inlinable[id.index()][depth].get_or_init(|| {
            if depth == 0 {
                return Box::new(self.without_inlining(id, None));
            }
            let mut function = self.inlinable(id, 0).clone();
            self.inline_into(&mut function, depth, &|_| true);
            Box::new(function)
        })
    }

    fn without_inlining(&self, id: FunctionId, resume: Option<BlockId>) -> Function {
        let body = self.module.body(id);
        let rewrite = self.mode == Mode::Fast
            && !self.sharing().is_caller(id)
            && arguments::has_plain_calls(body, resume);
        let mut function = lower::lower(id, body, &self.intrinsics, rewrite);
        if let Some(block) = resume {
            function.resume_at(block);
        }
        if rewrite {
            promote::whole_frame(&mut function, body.locals, !self.sharing().is_callee(id));
            self.tidy(&mut function);
        }
        function
    }

    fn sharing(&self) -> &Sharing {
        self.sharing.get_or_init(|| Sharing::of(&self.module))
    }

    fn inline_into(&self, function: &mut Function, depth: usize, is_warm: IsWarm<'_>) {
        if inline::inline(self, function, depth, is_warm) {
            self.tidy(function);
        }
    }

    fn tidy(&self, function: &mut Function) {
        propagate::propagate(function, &self.module);
        promote::locals(function);
    }
}
