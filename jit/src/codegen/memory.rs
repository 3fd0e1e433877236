//! Guest memory: the only place where a guest address becomes a host address.
//!
//! # Why no guest can reach host memory
//!
//! - A computed or constant address is masked to the size of the image. Spare bytes follow the
//!   image, so a word at any masked address is in bounds.
//! - An access may [share](super::masks) the mask of another, if the spare bytes cover their distance.
//! - An address is not masked if its [`ceiling`] shows that masking would change nothing.
//! - A slot of the frame is not masked if it must lie inside the image: the prologue keeps the stack
//!   pointer at or above the stack's floor, and the frame and the host's entry frame lie above it.
//! - A copy's masked ranges are compared with the end of the image before it starts.
//! - An edge's mark is at a constant address, and the layout has room for every edge of the module.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64, I64X2};
use cranelift_codegen::ir::{Inst, InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::FunctionBuilder;
use qvmkit_vm::backend::{BinaryOp, ENTRY_FRAME, Edge, Expr, Layout, Width};

use super::abi::{Request, Stub, value_type};
use super::forwarding::Cell;
use super::masks::MaskedAccess;
use super::translator::Translator;

/// The longest copy that is made without a call.
const INLINE_COPY: u32 = 128;

/// Guest accesses may be unaligned, and cannot fault. They have no alias region, since a computed
/// address can reach any slot or global.
const GUEST: MemFlagsData = MemFlagsData::new().with_notrap();

/// The host address of a guest range, and whether the range ends inside the image.
pub(super) fn checked_range(
    b: &mut FunctionBuilder<'_>,
    layout: Layout,
    address: Value,
    len: Value,
) -> (Value, Value) {
    let start = masked(b, layout, address);
    let len = b.ins().uextend(I64, len);
    let end = b.ins().iadd(start, len);
    let fits = b.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, end, i64::from(layout.size));
    let base = base(b);
    (b.ins().iadd(base, start), fits)
}

/// The host address of guest address 0.
fn base(b: &mut FunctionBuilder<'_>) -> Value {
    b.ins().get_pinned_reg(I64)
}

fn masked(b: &mut FunctionBuilder<'_>, layout: Layout, address: Value) -> Value {
    let masked = b.ins().band_imm_u(address, i64::from(layout.mask()));
    b.ins().uextend(I64, masked)
}

/// The [`Mailbox`](super::abi::Mailbox) lies past all that a guest address can reach.
pub(super) fn read_mailbox(b: &mut FunctionBuilder<'_>, layout: Layout, field: usize) -> Value {
    let base = base(b);
    b.ins().load(I64, GUEST, base, layout.scratch() as i32 + field as i32)
}

pub(super) fn write_mailbox(
    b: &mut FunctionBuilder<'_>,
    layout: Layout,
    field: usize,
    value: Value,
) {
    let base = base(b);
    b.ins().store(GUEST, value, base, layout.scratch() as i32 + field as i32);
}

impl Translator<'_> {
    pub(super) fn mailbox(&mut self, field: usize) -> Value {
        read_mailbox(&mut self.b, self.layout, field)
    }

    /// It is fetched anew in each block and after each call, so that it is never worth spilling.
    fn base(&mut self) -> Value {
        let block = self.b.current_block().expect("a block is being filled");
        let kept = self.base.filter(|&(fetched_in, _)| fetched_in == block);
        self.base.insert(kept.unwrap_or_else(|| (block, base(&mut self.b)))).1
    }

    /// The host address of a guest address that is in bounds.
    fn host_address(&mut self, index: Value) -> Value {
        let base = self.base();
        self.b.ins().iadd(base, index)
    }

    pub(super) fn mark(&mut self, edge: Edge) {
        let one = self.b.ins().iconst(I8, 1);
        let base = self.base();
        self.b.ins().store(GUEST, one, base, self.layout.mark(edge.0) as i32);
    }

    /// The cell of `len` bytes at `address`, if that is certain to be in bounds.
    fn cell(&self, address: &Expr, len: u32) -> Option<Cell> {
        let floor = i64::from(self.layout.stack_floor);
        match *address {
            Expr::Local(offset) => {
                let lowest = -i64::from(self.function.reach);
                let end = i64::from(self.function.frame + ENTRY_FRAME) - i64::from(len);
                (lowest..=end).contains(&offset.into()).then_some(Cell::Slot(offset))
            }
            Expr::Const(address) => {
                let start = address & self.layout.mask();
                (i64::from(start) + i64::from(len) <= floor).then_some(Cell::Global(start as i32))
            }
            _ => None,
        }
    }

    fn locate_cell(&mut self, cell: Cell) -> (Value, i32) {
        match cell {
            Cell::Slot(offset) => (self.host_address(self.sp), offset),
            Cell::Global(address) => (self.base(), address),
        }
    }

    /// Has `emit` access at most a word, at a host pointer and an offset from it.
    fn access(
        &mut self,
        address: &Expr,
        width: Width,
        emit: impl FnOnce(&mut FunctionBuilder<'_>, Value, i32) -> Inst,
    ) -> Inst {
        if let Some(cell) = self.cell(address, width as u32) {
            let (pointer, offset) = self.locate_cell(cell);
            return emit(&mut self.b, pointer, offset);
        }
        if ceiling(address) <= self.layout.mask() {
            let (index, offset) = address.base_and_offset();
            let index = self.widened(index);
            let pointer = self.host_address(index);
            return emit(&mut self.b, pointer, offset as i32);
        }
        let address = self.int(address);
        let index = masked(&mut self.b, self.layout, address);
        let pointer = self.host_address(index);
        let inst = emit(&mut self.b, pointer, 0);
        self.masked.push(MaskedAccess { inst, address, index, pointer });
        inst
    }

    /// The same, for a load.
    fn read(
        &mut self,
        address: &Expr,
        width: Width,
        load: impl FnOnce(&mut FunctionBuilder<'_>, Value, i32) -> Value,
    ) -> Value {
        let inst = self.access(address, width, |b, pointer, offset| {
            let value = load(b, pointer, offset);
            b.func.dfg.value_def(value).unwrap_inst()
        });
        self.b.inst_results(inst)[0]
    }

    /// A value whose [`ceiling`] is known, in 64 bits. A shift made there can be part of an access.
    fn widened(&mut self, index: &Expr) -> Value {
        if let Expr::Binary(BinaryOp::Shl, operands) = index
            && let [index, Expr::Const(shift @ ..=3)] = &**operands
        {
            let index = self.widened(index);
            return self.b.ins().ishl_imm_u(index, i64::from(*shift));
        }
        let index = self.int(index);
        self.b.ins().uextend(I64, index)
    }

    /// A word may come back as either type; `float` is only the one preferred.
    pub(super) fn load(&mut self, width: Width, address: &Expr, float: bool) -> Value {
        let cell = self.cell(address, 4).filter(|_| width == Width::Word);
        if let Some(known) = cell.and_then(|cell| self.forwarding.get(cell))
            && self.b.func.dfg.value_type(known) == value_type(float)
        {
            return known;
        }
        let value = self.read(address, width, |b, pointer, offset| match width {
            Width::Byte => b.ins().uload8(I32, GUEST, pointer, offset),
            Width::Half => b.ins().uload16(I32, GUEST, pointer, offset),
            Width::Word => b.ins().load(value_type(float), GUEST, pointer, offset),
        });
        if let Some(cell) = cell {
            self.forwarding.insert(cell, value);
        }
        value
    }

    /// A byte or a half, sign-extended.
    pub(super) fn load_signed(&mut self, width: Width, address: &Expr) -> Value {
        let narrow = if width == Width::Byte { I8 } else { I16 };
        let value = self.read(address, width, |b, pointer, offset| {
            b.ins().load(narrow, GUEST, pointer, offset)
        });
        self.b.ins().sextend(I32, value)
    }

    pub(super) fn store(&mut self, width: Width, address: &Expr, value: &Expr) {
        let value = if width == Width::Word { self.either(value, false) } else { self.int(value) };
        self.access(address, width, |b, pointer, offset| match width {
            Width::Byte => b.ins().istore8(GUEST, value, pointer, offset),
            Width::Half => b.ins().istore16(GUEST, value, pointer, offset),
            Width::Word => b.ins().store(GUEST, value, pointer, offset),
        });
        let cell = self.cell(address, width as u32);
        self.forwarding.forget(cell, width as u32);
        if let (Some(cell), Width::Word) = (cell, width) {
            self.forwarding.insert(cell, value);
        }
    }

    /// Faults unless the range is in bounds, and locates its start.
    pub(super) fn check_range(&mut self, address: &Expr, len: u32) -> (Value, i32) {
        if let Some(cell) = self.cell(address, len) {
            return self.locate_cell(cell);
        }
        let (address, len) = (self.int(address), self.constant(len));
        let (pointer, fits) = checked_range(&mut self.b, self.layout, address, len);
        self.require(fits, Request::OutOfBounds, &[address, len]);
        (pointer, 0)
    }

    pub(super) fn copy(&mut self, to: &Expr, from: &Expr, len: &Expr) {
        let &Expr::Const(len @ ..=INLINE_COPY) = len else {
            return self.bulk(Stub::Copy, [to, from, len]);
        };
        let (target, to_offset) = self.check_range(to, len);
        let (source, from_offset) = self.check_range(from, len);
        // All loads come first, as the ranges may overlap.
        let values: Vec<_> = pieces(len)
            .map(|(at, piece)| (at, self.b.ins().load(piece, GUEST, source, from_offset + at)))
            .collect();
        for (at, value) in values {
            self.b.ins().store(GUEST, value, target, to_offset + at);
        }
        self.forwarding.forget(self.cell(to, len), len);
    }

    pub(super) fn bulk(&mut self, stub: Stub, operands: [&Expr; 3]) {
        let [to, source, len] = operands.map(|operand| self.int(operand));
        self.call_stub(stub, &[to, source, len]);
        self.base = None;
        self.forwarding.forget_all();
    }
}

/// A bound on an expression's value, as an unsigned number. Unless it is `u32::MAX`, the outermost
/// sums, shifts and products do not wrap.
fn ceiling(expr: &Expr) -> u32 {
    match expr {
        Expr::Const(value) => *value,
        Expr::Load(Width::Byte, _) => u8::MAX.into(),
        Expr::Load(Width::Half, _) => u16::MAX.into(),
        Expr::Binary(op, operands) => match (op, &**operands) {
            (BinaryOp::And, [a, b]) => ceiling(a).min(ceiling(b)),
            (BinaryOp::Add, [a, b]) => ceiling(a).saturating_add(ceiling(b)),
            (BinaryOp::Mul, [a, b]) => ceiling(a).saturating_mul(ceiling(b)),
            (BinaryOp::Shl, [a, Expr::Const(shift)]) => {
                ceiling(a).saturating_mul(op.apply(1, *shift))
            }
            (BinaryOp::ShrU, [a, Expr::Const(shift)]) => op.apply(ceiling(a), *shift),
            _ => u32::MAX,
        },
        _ => u32::MAX,
    }
}

/// Covers `len` bytes with the widest moves that fit. Short copies go by words, because a wide load
/// of words that have just been stored one by one stalls the processor.
fn pieces(len: u32) -> impl Iterator<Item = (i32, Type)> {
    let widths: &[Type] = if len > 24 { &[I64X2, I32, I8] } else { &[I32, I8] };
    let mut done = 0;
    std::iter::from_fn(move || {
        let piece = *widths.iter().find(|piece| piece.bytes() <= len - done)?;
        done += piece.bytes();
        Some(((done - piece.bytes()) as i32, piece))
    })
}
