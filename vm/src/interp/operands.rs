//! From an operand tree to as few ops as will compute it.
//!
//! A leaf, or a load through a simple address, is a [`Place`] and costs no op. Anything else passes
//! through the accumulator. When two operands both need that, the first waits in scratch space.

use super::machine::Op;
use super::place::Place;
use super::select;
use crate::bytecode::Layout;
use crate::ir::{BinaryOp, Body, Expr, Temp, UnaryOp, Width};

pub(super) struct Emitter<'a> {
    body: &'a Body,
    layout: Layout,
    ops: Vec<Op>,
    /// How many words of scratch space are taken: the temps, then the waiting operands.
    scratch_words: u32,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(body: &'a Body, layout: Layout) -> Self {
        Self { body, layout, ops: Vec::new(), scratch_words: body.temps }
    }

    pub(super) fn position(&self) -> usize {
        self.ops.len()
    }

    pub(super) fn push(&mut self, op: Op) {
        self.ops.push(op);
    }

    pub(super) fn finish(self) -> Vec<Op> {
        self.ops
    }

    pub(super) fn temp(&self, Temp(word): Temp) -> Place {
        assert!(word < Layout::SCRATCH / 4, "operand depth and tree height are bounded");
        Place::Fixed(self.layout.scratch() + word * 4)
    }

    /// The memory at `address`, if reaching it takes no op.
    pub(super) fn direct_memory(&self, address: &Expr) -> Option<Place> {
        match address.base_and_offset() {
            (&Expr::Const(address), 0) => Some(Place::Fixed(address & self.layout.mask())),
            (&Expr::Local(offset), 0) => {
                self.body.always_in_bounds(offset, 4).then_some(Place::Slot(offset as u32))
            }
            (Expr::Load(Width::Word, pointer), offset) if matches!(**pointer, Expr::Local(_)) => {
                let slot = self.direct_memory(pointer)?.word().try_into().ok()?;
                Some(Place::Field { slot, offset: offset.try_into().ok()? })
            }
            _ => None,
        }
    }

    /// The place of `expr`, if reading it takes no op.
    fn direct(&self, expr: &Expr) -> Option<Place> {
        match expr {
            Expr::Const(bits) => Some(Place::Const(*bits)),
            Expr::Temp(temp) => Some(self.temp(*temp)),
            Expr::Load(Width::Word, address) => self.direct_memory(address),
            _ => None,
        }
    }

    fn memory(&mut self, address: &Expr) -> Place {
        self.direct_memory(address).unwrap_or_else(|| {
            let (base, offset) = address.base_and_offset();
            self.in_acc(base);
            Place::AtAcc(offset)
        })
    }

    /// A place from which the next op can read `expr`, as a float or as an integer.
    pub(super) fn operand(&mut self, expr: &Expr, float: bool) -> Place {
        if let Some(place) = self.direct(expr) {
            place
        } else if let Expr::Load(Width::Word, address) = expr {
            self.memory(address)
        } else if gives_float(expr) == float {
            self.compute(expr, Place::Acc);
            Place::Acc
        } else {
            // Bits that change type pass through memory.
            let place = self.parked(expr);
            self.release(place);
            place
        }
    }

    /// Puts `expr` in the integer accumulator.
    pub(super) fn in_acc(&mut self, expr: &Expr) {
        let place = self.operand(expr, false);
        if place != Place::Acc {
            self.push(select::store(Width::Word, place, Place::Acc));
        }
    }

    /// A place that holds `expr` until it is [released](Self::release).
    pub(super) fn parked(&mut self, expr: &Expr) -> Place {
        self.direct(expr).unwrap_or_else(|| {
            let place = self.temp(Temp(self.scratch_words));
            self.compute(expr, place);
            self.scratch_words += 1;
            place
        })
    }

    pub(super) fn release(&mut self, place: Place) {
        if self.scratch_words > self.body.temps && place == self.temp(Temp(self.scratch_words - 1))
        {
            self.scratch_words -= 1;
        }
    }

    /// Places from which the next op can read both.
    pub(super) fn pair(&mut self, a: &Expr, b: &Expr, float: bool) -> (Place, Place) {
        if let Some(b) = self.direct(b) {
            return (self.operand(a, float), b);
        }
        let a = self.parked(a);
        let b = self.operand(b, float);
        self.release(a);
        (a, b)
    }

    pub(super) fn store(&mut self, width: Width, address: &Expr, value: &Expr) {
        let op = match self.direct_memory(address) {
            Some(to) if width == Width::Word => return self.compute(value, to),
            Some(to) => select::store(width, self.operand(value, false), to),
            None => {
                let value = self.parked(value);
                let to = self.memory(address);
                self.release(value);
                select::store(width, value, to)
            }
        };
        self.push(op);
    }

    /// Puts `expr` in `to`, which does not depend on the accumulator.
    pub(super) fn compute(&mut self, expr: &Expr, to: Place) {
        let op = match expr {
            Expr::Const(_) | Expr::Temp(_) | Expr::Load(Width::Word, _) => {
                select::store(Width::Word, self.operand(expr, false), to)
            }
            Expr::Local(offset) => select::index_frame(Place::Const(0), 0, *offset, to),
            Expr::Load(width, address) => select::narrow(*width, false, self.memory(address), to),
            Expr::Unary(op, a) => match (op, &**a) {
                (UnaryOp::Sex8, Expr::Load(width @ Width::Byte, address))
                | (UnaryOp::Sex16, Expr::Load(width @ Width::Half, address)) => {
                    select::narrow(*width, true, self.memory(address), to)
                }
                _ => select::unary(*op, self.operand(a, op.takes_float()), to),
            },
            Expr::Binary(op, operands) => {
                let [a, b] = &**operands;
                let fused = match op {
                    BinaryOp::Add => self.index(a, b, to).or_else(|| self.index(b, a, to)),
                    BinaryOp::AddF => self.add_product(a, b, to),
                    _ => None,
                };
                fused.unwrap_or_else(|| {
                    let (a, b) = self.pair(a, b, op.is_float());
                    select::binary(*op, a, b, to)
                })
            }
        };
        self.push(op);
    }

    /// `offset + array` as one op, if the offset is scaled or the array is in the frame.
    fn index(&mut self, offset: &Expr, array: &Expr, to: Place) -> Option<Op> {
        if let Expr::Local(slot) = *array {
            let (index, stride) = scaled(offset).unwrap_or((offset, 1));
            return Some(select::index_frame(self.operand(index, false), stride, slot, to));
        }
        let (index, stride) = scaled(offset)?;
        let (index, array) = self.pair(index, array, false);
        Some(select::index(index, stride, array, to))
    }

    /// `sum + product` as one op, if the product's factors are at hand.
    fn add_product(&mut self, sum: &Expr, product: &Expr, to: Place) -> Option<Op> {
        let Expr::Binary(BinaryOp::MulF, factors) = product else { return None };
        let [a, b] = factors.each_ref().map(|f| self.direct(f).filter(|&p| select::is_factor(p)));
        let (a, b) = (a?, b?);
        Some(select::add_product(self.operand(sum, true), a, b, to))
    }
}

/// Splits `index * stride`.
fn scaled(expr: &Expr) -> Option<(&Expr, u32)> {
    let Expr::Binary(op, operands) = expr else { return None };
    match (op, &**operands) {
        (BinaryOp::Mul, [index, Expr::Const(stride)]) => Some((index, *stride)),
        (BinaryOp::Shl, [index, Expr::Const(shift)]) => Some((index, op.apply(1, *shift))),
        _ => None,
    }
}

/// Whether computing it into the accumulator uses the float one.
fn gives_float(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(op, _) => op.gives_float(),
        Expr::Binary(op, _) => op.is_float(),
        _ => false,
    }
}
