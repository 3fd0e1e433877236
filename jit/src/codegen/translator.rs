//! Translates one function to Cranelift's IR: its prologue, its blocks and their statements.

use std::collections::HashMap;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, FuncRef, InstBuilder, SigRef, SourceLoc, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, Variable};
use qvmkit_vm::Module;
use qvmkit_vm::backend::{BlockId, Expr, Layout, Width};

use super::abi::{self, Stub};
use super::forwarding::Forwarding;
use super::masks::MaskedAccess;
use super::temps::TempState;
use super::{Links, Symbol, Tables};
use crate::mir::{Function, Mode, Op, Optimiser, SiteId, argument_slot};

pub(super) struct Translator<'a> {
    pub(super) b: FunctionBuilder<'a>,
    pub(super) function: &'a Function,
    pub(super) mode: Mode,
    pub(super) module: &'a Module,
    pub(super) isa: &'a dyn TargetIsa,
    pub(super) links: &'a Links<'a>,
    pub(super) layout: Layout,
    /// The host address of guest address 0, and the block in which it was last fetched.
    pub(super) base: Option<(ir::Block, Value)>,
    /// The guest's stack pointer, in 64 bits.
    pub(super) sp: Value,
    pub(super) fuel: Variable,
    pub(super) blocks: Vec<ir::Block>,
    pub(super) forwarding: Forwarding,
    pub(super) masked: Vec<MaskedAccess>,
    pub(super) imports: HashMap<Symbol, FuncRef>,
    pub(super) slot_signature: Option<SigRef>,
    pub(super) tables: Tables,
    pub(super) temps: Vec<TempState>,
    pub(super) current: BlockId,
}

impl<'a> Translator<'a> {
    pub(super) fn new(
        mut b: FunctionBuilder<'a>,
        function: &'a Function,
        Optimiser { module, mode, .. }: &'a Optimiser,
        isa: &'a dyn TargetIsa,
        links: &'a Links<'a>,
    ) -> Self {
        let blocks: Vec<_> = function.blocks.iter().map(|_| b.create_block()).collect();
        let temps = TempState::of(function, &mut b);
        let [sp, _fuel] = [I64; 2].map(|ty| b.append_block_param(blocks[0], ty));
        let fuel = b.declare_var(I64);
        b.switch_to_block(blocks[0]);
        b.seal_block(blocks[0]);
        Self {
            b,
            function,
            mode: *mode,
            module,
            isa,
            links,
            layout: module.layout(),
            base: None,
            sp,
            fuel,
            blocks,
            forwarding: Forwarding::default(),
            masked: Vec::new(),
            imports: HashMap::new(),
            slot_signature: None,
            tables: Tables { sites: function.sites.clone(), ..Tables::default() },
            temps,
            current: BlockId(0),
        }
    }

    pub(super) fn run(mut self) -> (Tables, Vec<MaskedAccess>) {
        self.prologue();
        self.body();
        self.b.seal_all_blocks();
        self.b.finalize(self.isa.frontend_config());
        (self.tables, self.masked)
    }

    fn prologue(&mut self) {
        let function = self.function;
        self.b.func.signature = abi::function_signature();
        self.enter_site(SiteId(0));
        self.set_fuel(self.b.block_params(self.blocks[0])[1]);
        self.check_stack();
        self.sp = self.b.ins().iadd_imm_s(self.sp, -i64::from(function.frame));
        for (index, &param) in function.params.iter().flatten().enumerate() {
            if self.temps[param.index()].may_be_read_first() {
                let slot = argument_slot(function.frame as i32, index);
                self.set(param, &Expr::load(Width::Word, slot));
            }
        }
    }

    fn body(&mut self) {
        let function = self.function;
        let order = function.reverse_postorder();
        let mut ways_in = vec![0_u32; function.blocks.len()];
        for successor in order.iter().flat_map(|&id| function.successors(id)) {
            ways_in[successor.index()] += 1;
        }
        // A block with one way in knows what its predecessor knew.
        let mut inherited = vec![Forwarding::default(); function.blocks.len()];
        let mut ways_seen = vec![0_u32; function.blocks.len()];
        for id in order {
            if id != BlockId(0) {
                self.b.switch_to_block(self.blocks[id.index()]);
                self.forwarding = std::mem::take(&mut inherited[id.index()]);
                self.current = id;
            }
            let block = &function.blocks[id.index()];
            for statement in &block.statements {
                self.enter_site(statement.site);
                self.op(&statement.op);
            }
            self.enter_site(block.exit_site);
            self.exit(&block.exit);
            for next in function.successors(id).map(BlockId::index) {
                ways_seen[next] += 1;
                if ways_seen[next] == ways_in[next] {
                    self.b.seal_block(self.blocks[next]);
                }
                if ways_in[next] == 1 {
                    inherited[next] = self.forwarding.clone();
                }
            }
        }
    }

    fn enter_site(&mut self, site: SiteId) {
        self.b.set_srcloc(SourceLoc::new(site.0));
    }

    fn op(&mut self, op: &Op) {
        match op {
            Op::Set { temp, value } => self.set(*temp, value),
            Op::Store { width, address, value } => self.store(*width, address, value),
            Op::Copy { to, from, len } => self.copy(to, from, len),
            Op::Fill { to, byte, len } => self.bulk(Stub::Fill, [to, byte, len]),
            Op::CheckRange { address, len } => drop(self.check_range(address, *len)),
            Op::Divide { op, result, dividend, divisor } => {
                let value = self.divide(*op, dividend, divisor);
                self.define(*result, value);
            }
            Op::Math { intrinsic, result, args } => {
                let value = self.math(*intrinsic, args);
                self.define(*result, value);
            }
            Op::Select { result, condition, operands: [a, b], choices } => {
                let holds = self.compare(*condition, a, b);
                let [then, otherwise] = choices.map(|choice| self.constant(choice));
                let value = self.b.ins().select(holds, then, otherwise);
                self.define(*result, value);
            }
            Op::Call(call) => {
                let value = self.call(call);
                call.result.into_iter().for_each(|result| self.define(result, value));
            }
            Op::CheckCase(target) => drop(self.case_number(target)),
            Op::Pay(fuel) => self.pay(*fuel),
            Op::Mark(edge) => self.mark(*edge),
        }
    }
}
