//! Reports what real engines hide, or treat each in its own way.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::sync::{Arc, Mutex};

use super::walker::{Event, Guest, Observer, walk};
use crate::bytecode::{Address, CodeAddress, STACK_SIZE};
use crate::ir::{BinaryOp, Effect, Exit, Expr, UnaryOp, Width};
use crate::module::Module;
use crate::runtime::{
    Activation, Backtrace, Engine, EngineError, Executable, Fault, Intrinsic, Intrinsics, Program,
};
use crate::sync::lock;

/// Something that a module gets away with.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Hazard {
    #[error("access to address {0}, outside the module's memory; engines wrap it around or stop")]
    OutsideImage(Address),
    #[error("access to address {0} through a null pointer")]
    NullPointer(Address),
    #[error("write to the string literal at address {0}")]
    LiteralWritten(Address),
    #[error("a NaN is born here")]
    NanBorn,
    #[error("a branch compares a NaN; engines differ on which way it goes")]
    NanCompared,
    #[error("the float {0:e} does not fit in an integer; engines differ on the result")]
    FloatTooLarge(f32),
    /// Always reported, once for each module.
    #[error("the stack is at its deepest here: {0} bytes, of the {STACK_SIZE} set aside for it")]
    DeepestStack(u32),
}

/// A [`Hazard`], and the first time that it was met at some instruction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Warning {
    /// The module that met it.
    pub module: Module,
    /// What happened.
    pub hazard: Hazard,
    /// Where.
    pub backtrace: Backtrace,
}

/// An engine that computes what the interpreter does, over ten times slower, and collects
/// [`Warning`]s. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Strict {
    logs: Arc<Mutex<Vec<Arc<Mutex<Log>>>>>,
}

impl Strict {
    /// Takes the warnings that have come since the last time, module by module.
    pub fn take_warnings(&self) -> Vec<Warning> {
        let take = |log: &Arc<Mutex<Log>>| {
            let log = &mut *lock(log);
            log.warnings.drain(..).chain(log.deepest.take()).collect::<Vec<_>>()
        };
        lock(&self.logs).iter().flat_map(take).collect()
    }
}

impl Engine for Strict {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        let log = Arc::default();
        lock(&self.logs).push(Arc::clone(&log));
        Ok(Program::new(module, Watched { intrinsics: intrinsics.clone(), log }))
    }
}

#[derive(Debug, Default)]
struct Log {
    warnings: Vec<Warning>,
    places: HashSet<(CodeAddress, Discriminant<Hazard>)>,
    deepest: Option<Warning>,
    depth: u32,
}

struct Watched {
    intrinsics: Intrinsics,
    log: Arc<Mutex<Log>>,
}

impl Executable for Watched {
    fn takes_notes(&self) -> bool {
        true
    }

    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        let depth = lock(&self.log).depth;
        let mut inspector = Inspector { watched: self, depth, indices: HashSet::new() };
        walk(&self.intrinsics, activation, &mut inspector)
    }
}

struct Inspector<'a> {
    watched: &'a Watched,
    depth: u32,
    /// The frame slots that hold a scaled array index of zero, which is not a null pointer.
    indices: HashSet<u32>,
}

impl Observer for Inspector<'_> {
    fn observe(&mut self, event: Event<'_>, guest: &Guest<'_>) {
        match event {
            Event::Entered => self.measure_stack(guest),
            Event::Effect(effect) => self.effect(effect, guest),
            Event::Exit(exit) => {
                exit.operands().for_each(|operand| self.expr(operand, guest));
                if let Exit::Branch { condition, a, b, .. } = exit
                    && condition.is_float()
                    && [a, b].iter().any(|operand| is_nan(guest.value(operand)))
                {
                    self.warn(Hazard::NanCompared, guest);
                }
            }
            Event::TrapStarts(number) => {
                if let Some(intrinsic) = self.watched.intrinsics.get(number) {
                    self.intrinsic(intrinsic, guest);
                }
            }
            Event::TrapEnded | Event::Answered(..) => {}
        }
    }
}

impl Inspector<'_> {
    fn warn(&self, hazard: Hazard, guest: &Guest<'_>) {
        let mut log = lock(&self.watched.log);
        if log.places.insert((guest.at(), discriminant(&hazard))) {
            log.warnings.push(warning(hazard, guest));
        }
    }

    fn measure_stack(&mut self, guest: &Guest<'_>) {
        let depth = guest.module.memory_size() - guest.sp();
        if depth > self.depth {
            self.depth = depth;
            let mut log = lock(&self.watched.log);
            if depth > log.depth {
                (log.depth, log.deepest) =
                    (depth, Some(warning(Hazard::DeepestStack(depth), guest)));
            }
        }
    }

    fn effect(&mut self, effect: &Effect, guest: &Guest<'_>) {
        effect.operands().for_each(|operand| self.expr(operand, guest));
        match effect {
            Effect::Store { width, address, value } => {
                self.access(address, *width as u32, true, guest);
                if let Expr::Local(_) = address {
                    match self.is_scaled(value, guest) && guest.value(value) == 0 {
                        true => self.indices.insert(guest.value(address)),
                        false => self.indices.remove(&guest.value(address)),
                    };
                }
            }
            Effect::Copy { to, from, len } => {
                self.access(to, *len, true, guest);
                self.access(from, *len, false, guest);
            }
            _ => {}
        }
    }

    fn intrinsic(&self, intrinsic: Intrinsic, guest: &Guest<'_>) {
        let [first, second, len] = [0, 1, 2].map(|index| guest.arg(index));
        if !intrinsic.is_math() {
            self.access(&Expr::Const(first), len, true, guest);
            if intrinsic == Intrinsic::MemCopy {
                self.access(&Expr::Const(second), len, false, guest);
            }
        } else if intrinsic.math(f32::from_bits(first), 1.0).is_nan() && !is_nan(first) {
            self.warn(Hazard::NanBorn, guest);
        }
    }

    fn expr(&self, expr: &Expr, guest: &Guest<'_>) {
        expr.walk(&mut |expr| match expr {
            Expr::Load(width, address) => self.access(address, *width as u32, false, guest),
            Expr::Binary(op, operands) if op.is_float() => {
                let is_nan = |expr| is_nan(guest.value(expr));
                if is_nan(expr) && !operands.iter().any(is_nan) {
                    self.warn(Hazard::NanBorn, guest);
                }
            }
            Expr::Unary(UnaryOp::FloatToInt, a) => {
                let float = f32::from_bits(guest.value(a));
                if !(i32::MIN as f32..-(i32::MIN as f32)).contains(&float) {
                    self.warn(Hazard::FloatTooLarge(float), guest);
                }
            }
            _ => {}
        });
    }

    fn access(&self, address: &Expr, len: u32, is_write: bool, guest: &Guest<'_>) {
        let start = Address(guest.value(address));
        let hazard = if len == 0 {
            return;
        } else if u64::from(start.0) + u64::from(len) > guest.module.memory_size().into() {
            Hazard::OutsideImage(start)
        } else if start.0 < 4 || self.is_null(address, len, guest) {
            Hazard::NullPointer(start)
        } else if is_write && is_literal(guest.module, start) {
            Hazard::LiteralWritten(start)
        } else {
            return;
        };
        self.warn(hazard, guest);
    }

    /// Whether an address is a null pointer plus offsets. Bytecode has no types, so this goes by
    /// shape: a term that is not scaled must be the pointer, unless it indexes an array of bytes.
    fn is_null(&self, address: &Expr, len: u32, guest: &Guest<'_>) -> bool {
        let (base, offset) = address.base_and_offset();
        let could_be_array = len == 1 && offset != 0;
        !could_be_array && self.pointer_in(base, guest) == Some(0)
    }

    /// The sum of the terms that could be pointers.
    fn pointer_in(&self, sum: &Expr, guest: &Guest<'_>) -> Option<u32> {
        match sum {
            _ if self.is_scaled(sum, guest) => None,
            Expr::Binary(BinaryOp::Add, terms) => terms
                .iter()
                .filter_map(|term| self.pointer_in(term, guest))
                .reduce(u32::wrapping_add),
            Expr::Const(_) | Expr::Local(_) | Expr::Load(Width::Word, _) => Some(guest.value(sum)),
            _ => None,
        }
    }

    fn is_scaled(&self, expr: &Expr, guest: &Guest<'_>) -> bool {
        match expr {
            Expr::Binary(BinaryOp::Mul | BinaryOp::Shl, _) => true,
            Expr::Binary(BinaryOp::Add, terms) => {
                terms.iter().all(|term| self.is_scaled(term, guest))
            }
            Expr::Load(_, slot) if matches!(**slot, Expr::Local(_)) => {
                self.indices.contains(&guest.value(slot))
            }
            _ => false,
        }
    }
}

fn warning(hazard: Hazard, guest: &Guest<'_>) -> Warning {
    Warning { module: guest.module.clone(), hazard, backtrace: guest.backtrace() }
}

fn is_nan(bits: u32) -> bool {
    f32::from_bits(bits).is_nan()
}

/// The lit segment also holds initialised `char` arrays. Unless a debug file tells them apart, one
/// that has a name is taken to reach to the end of the zeros after its text.
fn is_literal(module: &Module, address: Address) -> bool {
    let image = module.image();
    let offset = (address.0 as usize).wrapping_sub(image.data.len());
    let in_named_array = || {
        let (_, distance) = module.symbols()?.variable(address)?;
        let so_far = &image.lit[offset.checked_sub(distance as usize)?..=offset];
        Some(so_far.iter().skip_while(|&&byte| byte != 0).all(|&byte| byte == 0))
    };
    let known = module.symbols().and_then(|symbols| symbols.is_literal(address));
    known.unwrap_or_else(|| offset < image.lit.len() && in_named_array() != Some(true))
}
