//! Exits and switches.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, JumpTableData, MemFlagsData, Value};
use cranelift_frontend::Switch;
use qvmkit_vm::backend::{Exit, Expr};

use super::abi::{Request, UNREACHABLE};
use super::translator::Translator;

/// The most cases that are searched. A processor predicts a few branches far better than one jump
/// through a table; with more cases, targets that follow no pattern cost more than the table.
const MAX_SEARCH: usize = 64;
/// Cranelift's time for a jump table grows with the square of its length.
const MAX_TABLE: usize = 256;

impl Translator<'_> {
    pub(super) fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Jump(target) => drop(self.b.ins().jump(self.blocks[target.index()], &[])),
            Exit::Branch { condition, a, b, then, otherwise } => {
                let holds = self.compare(*condition, a, b);
                let [then, otherwise] = [then, otherwise].map(|block| self.blocks[block.index()]);
                self.b.ins().brif(holds, then, &[], otherwise, &[]);
            }
            Exit::Switch(target) => self.switch(target),
            Exit::Return(value) => {
                let results = [self.int(value), self.fuel()];
                self.b.ins().return_(&results);
            }
            Exit::Undefined => self.fault(Request::Undefined, &[]),
        }
    }

    fn switch(&mut self, target: &Expr) {
        if self.function.cases.len() <= MAX_SEARCH {
            return self.search(target);
        }
        let number = self.case_number(target);
        let cases: Vec<_> =
            self.function.cases.iter().map(|(_, case)| self.blocks[case.index()]).collect();
        let index = self.b.ins().iadd_imm_s(number, -1);
        if cases.len() <= MAX_TABLE {
            return self.jump_table(index, &cases);
        }
        let parts: Vec<_> = cases.chunks(MAX_TABLE).map(|_| self.b.create_block()).collect();
        let part = self.b.ins().udiv_imm_u(index, MAX_TABLE as i64);
        self.jump_table(part, &parts);
        for (part, cases) in parts.into_iter().zip(cases.chunks(MAX_TABLE)) {
            self.b.seal_block(part);
            self.b.switch_to_block(part);
            let index = self.b.ins().urem_imm_u(index, MAX_TABLE as i64);
            self.jump_table(index, cases);
        }
    }

    /// A binary search for the target among the cases. Faults if it is none of them.
    fn search(&mut self, target: &Expr) {
        let target = self.int(target);
        let missing = self.b.create_block();
        let mut search = Switch::new();
        for &(case, block) in &self.function.cases {
            search.set_entry(case.0.into(), self.blocks[block.index()]);
        }
        search.emit(&mut self.b, target, missing);
        self.start_cold(missing);
        self.fault(Request::BadJump, &[target]);
    }

    /// `index` is known to be in range, so the last target can be the default.
    fn jump_table(&mut self, index: Value, targets: &[ir::Block]) {
        let targets: Vec<_> =
            targets.iter().map(|&block| self.b.func.dfg.block_call(block, &[])).collect();
        match targets.split_last() {
            Some((&last, rest)) => {
                let table = self.b.create_jump_table(JumpTableData::new(last, rest));
                self.b.ins().br_table(index, table)
            }
            None => self.b.ins().trap(UNREACHABLE),
        };
    }

    /// The target's place among the cases, from 1, so that the jump table can be dense. Faults if it
    /// is none of them.
    pub(super) fn case_number(&mut self, target: &Expr) -> Value {
        let cases = &self.function.cases;
        let [first, last] =
            [cases.first(), cases.last()].map(|end| end.map_or(0, |(case, _)| case.0));
        // The entry past the last case is 0, like those between cases.
        let beyond = last - first + 1;
        if self.tables.case_numbers.is_empty() {
            self.tables.case_numbers = vec![0; beyond as usize + 1];
            for (number, (case, _)) in (1..).zip(cases) {
                self.tables.case_numbers[(case.0 - first) as usize] = number;
            }
        }
        let target = self.int(target);
        let index = self.b.ins().iadd_imm_s(target, -i64::from(first));
        let number =
            self.look_up(self.tables.case_numbers.as_ptr().expose_provenance(), index, beyond);
        self.require(number, Request::BadJump, &[target]);
        number
    }

    /// Reads the word at `index` of a host table, or at `last` if the index is greater.
    pub(super) fn look_up(&mut self, table: usize, index: Value, last: u32) -> Value {
        let last = self.constant(last);
        let index = self.b.ins().umin(index, last);
        let index = self.b.ins().uextend(I64, index);
        let offset = self.b.ins().ishl_imm_u(index, 2);
        let entry = self.b.ins().iadd_imm_u(offset, table as i64);
        self.b.ins().load(I32, MemFlagsData::trusted(), entry, 0)
    }
}
