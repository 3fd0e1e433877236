//! Makes random modules that pass the verifier but respect nothing else: they use wild addresses,
//! call and jump anywhere, loop for ever, and leave values on the operand stack across statements.

use fastrand::Rng;
use qvmkit_vm::Opcode::{self, *};
use qvmkit_vm::{Image, Instruction, STACK_SIZE, Version};

use crate::traps;

/// The size of memory that the modules get.
const MEMORY: i32 = 2 * STACK_SIZE as i32;
const GLOBAL_WORDS: i32 = 16;
const QUIET_NAN: i32 = 0x7fc0_0000;

const UNARY: &[Opcode] = &[Sex8, Sex16, Negi, Bcom, Cvif, Negf];
const BINARY: &[Opcode] = &[Add, Add, Sub, Muli, Mulu, Band, Bor, Bxor, Lsh, Rshi, Rshu];
const DIVISIONS: &[Opcode] = &[Divi, Divu, Modi, Modu];
const INTEGER_BRANCHES: &[Opcode] = &[Eq, Ne, Lti, Lei, Gti, Gei, Ltu, Leu, Gtu, Geu];
const FLOAT_BRANCHES: &[Opcode] = &[Eqf, Nef, Ltf, Lef, Gtf, Gef];

/// An instruction whose number is not yet known.
#[derive(Clone, Copy)]
struct Label(usize);

struct Generator {
    rng: Rng,
    code: Vec<Instruction>,
    /// The instructions whose operand is a label.
    references: Vec<(usize, Label)>,
    /// Where each label is.
    places: Vec<i32>,
    /// Jump tables and function pointers, which follow the globals in data.
    tables: Vec<Label>,
    functions: Vec<Label>,
    /// Of the function being written: its index, its frame, and the labels between its statements.
    current: usize,
    frame: i32,
    labels: Vec<Label>,
    /// Whether this function may show the address of its frame, which decides how it is compiled.
    leaks_frame: bool,
}

pub(crate) fn module(seed: u64) -> Image {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        code: Vec::new(),
        references: Vec::new(),
        places: Vec::new(),
        tables: Vec::new(),
        functions: Vec::new(),
        current: 0,
        frame: 0,
        labels: Vec::new(),
        leaks_frame: false,
    };
    generator.functions = (0..generator.rng.usize(1..6)).map(|_| generator.label()).collect();
    (0..generator.functions.len()).for_each(|index| generator.function(index));
    generator.finish()
}

impl Generator {
    fn finish(mut self) -> Image {
        for &(at, Label(label)) in &self.references {
            self.code[at].operand = self.places[label];
        }
        let globals: Vec<_> = (0..GLOBAL_WORDS).map(|_| self.number()).collect();
        let targets: Vec<_> = self.tables.iter().map(|&Label(label)| self.places[label]).collect();
        Image {
            version: self.pick(&[Version::V1, Version::V2]),
            code: self.code,
            data: globals.iter().chain(&targets).flat_map(|word| word.to_le_bytes()).collect(),
            lit: Vec::new(),
            bss_len: STACK_SIZE,
            jump_targets: targets.iter().map(|target| target.cast_unsigned()).collect(),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn emit(&mut self, opcode: Opcode, operand: i32) {
        self.code.push(Instruction::new(opcode, operand));
    }

    fn emit_one_of(&mut self, opcodes: &[Opcode]) {
        let opcode = self.pick(opcodes);
        self.emit(opcode, 0);
    }

    fn emit_with_constant(&mut self, operand: i32, opcode: Opcode) {
        self.emit(Const, operand);
        self.emit(opcode, 0);
    }

    fn emit_reference(&mut self, opcode: Opcode, label: Label) {
        self.references.push((self.code.len(), label));
        self.emit(opcode, 0);
    }

    fn label(&mut self) -> Label {
        self.places.push(0);
        Label(self.places.len() - 1)
    }

    fn place(&mut self, Label(label): Label) {
        self.places[label] = self.code.len() as i32;
    }

    fn number(&mut self) -> i32 {
        match self.rng.u32(..8) {
            0 => self.pick(&[i32::MIN, i32::MAX, -1, 0, 255, 0x8000, MEMORY - 2, QUIET_NAN]),
            1 => self.rng.i32(..),
            2 | 3 => (self.rng.f32() * 200.0 - 100.0).to_bits().cast_signed(),
            _ => self.rng.i32(-4..40),
        }
    }

    fn function(&mut self, index: usize) {
        self.current = index;
        self.frame = self.pick(&[24, 32, 48, 64, 64, 8192]);
        self.leaks_frame = self.one_in(3);
        self.labels = (0..self.rng.usize(1..5)).map(|_| self.label()).collect();
        self.place(self.functions[index]);
        self.emit(Enter, self.frame);
        for label in self.labels.clone() {
            for _ in 0..self.rng.u32(..5) {
                if self.one_in(5) { self.transfer() } else { self.statement(3) }
            }
            self.place(label);
        }
        self.expression(3);
        self.emit(Leave, self.frame);
    }

    /// Leaves the current run of statements, or may.
    fn transfer(&mut self) {
        let target = self.labels[self.rng.usize(..self.labels.len())];
        match self.rng.u32(..40) {
            0 => self.emit(Undef, 0),
            1 => {
                self.expression(1);
                // The verifier would follow a constant, perhaps into the middle of an expression.
                if self.code.last().is_some_and(|last| last.opcode == Const) {
                    self.emit(Ignore, 0);
                }
                self.emit(Jump, 0);
            }
            2..=4 => {
                self.expression(2);
                self.emit(Leave, self.frame);
            }
            5..=7 => {
                self.emit_reference(Const, target);
                self.emit(Jump, 0);
            }
            8..=14 => {
                self.table_entry(&self.labels.clone(), 2);
                self.emit(Jump, 0);
            }
            _ => self.branch(target, 2),
        }
    }

    /// Pushes one of `choices`, read from a table at a computed index.
    fn table_entry(&mut self, choices: &[Label], depth: u32) {
        let table = 4 * (GLOBAL_WORDS + self.tables.len() as i32);
        for _ in 0..4 {
            let entry = self.pick(choices);
            self.tables.push(entry);
        }
        self.expression(depth);
        self.emit_with_constant(3, Band);
        self.emit_with_constant(2, Lsh);
        self.emit_with_constant(table, Add);
        self.emit(Load4, 0);
    }

    fn branch(&mut self, target: Label, depth: u32) {
        let (operand, opcodes): (fn(&mut Self, u32), _) = match self.one_in(3) {
            true => (Self::float, FLOAT_BRANCHES),
            false => (Self::expression, INTEGER_BRANCHES),
        };
        operand(self, depth);
        operand(self, depth);
        let opcode = self.pick(opcodes);
        self.emit_reference(opcode, target);
    }

    /// Leaves the operand stack as it was.
    fn statement(&mut self, depth: u32) {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..20) {
            0 => self.emit_one_of(&[Ignore, Break]),
            1 | 2 if depth > 0 => {
                let skip = self.label();
                self.branch(skip, inner);
                self.statement(inner);
                self.place(skip);
            }
            3 if depth > 0 => self.counted_loop(inner),
            4..=6 if depth > 0 => {
                self.call(inner);
                self.emit(Pop, 0);
            }
            7 => {
                self.address(inner);
                self.address(inner);
                let length = if self.one_in(30) { 5000 } else { self.pick(&[0, 3, 4, 8, 12, 41]) };
                self.emit(BlockCopy, length);
            }
            8..=10 => self.float_assignment(depth),
            _ => {
                self.address(inner);
                self.expression(depth);
                self.emit_one_of(&[Store1, Store2, Store4, Store4, Store4, Store4, Store4]);
            }
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let (head, counter, rounds) = (self.label(), self.variable(), self.rng.i32(1..9));
        self.code.push(counter);
        self.emit_with_constant(0, Store4);
        self.place(head);
        self.statement(depth);
        self.statement(depth);
        self.code.extend([counter, counter, Load4.into()]);
        self.emit_with_constant(1, Add);
        self.code.extend([Store4.into(), counter, Load4.into(), Instruction::new(Const, rounds)]);
        self.emit_reference(Ltu, head);
    }

    fn float_assignment(&mut self, depth: u32) {
        let variable = self.variable();
        self.code.push(variable);
        self.float(depth);
        self.emit(Store4, 0);
    }

    /// The instruction that pushes the address of a global, a local or a parameter.
    fn variable(&mut self) -> Instruction {
        match self.rng.u32(..6) {
            0 => Instruction::new(Const, 4 * self.rng.i32(0..GLOBAL_WORDS)),
            1 | 2 => Instruction::new(Local, self.frame + 8 + 4 * self.rng.i32(0..4)),
            _ => Instruction::new(Local, 4 * self.rng.i32(2..self.frame.min(48) / 4)),
        }
    }

    fn address(&mut self, depth: u32) {
        let variable = self.variable();
        let is_private = variable.opcode == Local && !self.leaks_frame;
        match self.rng.u32(..24) {
            0 => self.expression(depth),
            1 => self
                .code
                .push(Instruction::new(variable.opcode, variable.operand + self.rng.i32(-3..4))),
            2 if !is_private => {
                let offset = self.pick(&[-8, 0, 4, 300, 70_000, -70_000, i32::MAX]);
                self.emit(variable.opcode, offset);
            }
            3..=8 if !is_private => {
                self.expression(depth);
                self.emit_with_constant(7, Band);
                let (scale, opcode) = self.pick(&[(0, Lsh), (2, Lsh), (12, Muli), (-4, Muli)]);
                self.emit_with_constant(scale, opcode);
                self.code.extend([variable, Add.into()]);
            }
            _ => self.code.push(variable),
        }
    }

    /// Pushes one value.
    fn expression(&mut self, depth: u32) {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 10 } else { 28 }) {
            0..=2 => {
                let number = self.number();
                self.emit(Const, number);
            }
            3..=9 => {
                self.address(inner);
                self.emit_one_of(&[Load1, Load2, Load4, Load4, Load4, Load4, Load4, Load4]);
            }
            10 if self.leaks_frame => self.address(inner),
            10 => self.emit(Push, 0),
            11 | 12 => {
                self.expression(inner);
                self.emit_one_of(UNARY);
            }
            13 | 14 => {
                self.float(inner);
                self.emit(Cvfi, 0);
            }
            15 | 16 => self.call(inner),
            17 | 18 => {
                self.expression(inner);
                self.statement(inner);
            }
            19 => self.choice(inner),
            20 => {
                self.expression(inner);
                self.expression(inner);
                if !self.one_in(6) {
                    self.emit_with_constant(1, Bor);
                }
                self.emit_one_of(DIVISIONS);
            }
            _ => {
                self.expression(inner);
                self.expression(inner);
                self.emit_one_of(BINARY);
            }
        }
    }

    /// `?:`, with its value on the operand stack.
    fn choice(&mut self, depth: u32) {
        let (otherwise, done) = (self.label(), self.label());
        self.branch(otherwise, depth);
        self.expression(depth);
        self.emit_reference(Const, done);
        self.emit(Jump, 0);
        self.place(otherwise);
        self.expression(depth);
        self.place(done);
    }

    fn float(&mut self, depth: u32) {
        match self.rng.u32(..if depth == 0 { 1 } else { 8 }) {
            0 | 1 if self.one_in(4) => {
                let nan = self.rng.i32(..) | 0x7f80_0001;
                self.emit(Const, nan);
            }
            0 | 1 => self.expression(depth),
            2 => {
                self.float(depth - 1);
                self.emit(Arg, 8);
                let trap = self.pick(&traps::MATH);
                self.emit_with_constant(!trap.cast_signed(), Call);
            }
            3 => {
                self.float(depth - 1);
                self.emit(Negf, 0);
            }
            _ => {
                self.float(depth - 1);
                self.float(depth - 1);
                self.emit_one_of(&[Addf, Subf, Mulf, Divf]);
            }
        }
    }

    fn call(&mut self, depth: u32) {
        for slot in 0..self.rng.i32(0..4) {
            self.expression(depth);
            self.emit(Arg, 8 + 4 * slot);
        }
        // Calls mostly go to later functions, so that most modules get to return.
        let first = if self.one_in(25) { 0 } else { self.current + 1 };
        let callees = self.functions[first..].to_vec();
        match self.rng.u32(..60) {
            0 => self.expression(depth),
            1..=6 => self.memory_trap(depth),
            7..=14 if !callees.is_empty() => self.table_entry(&callees, depth),
            15..=48 if !callees.is_empty() => {
                let callee = self.pick(&callees);
                self.emit_reference(Const, callee);
            }
            _ => {
                let trap = self.pick(&traps::HOSTED);
                self.emit(Const, !trap.cast_signed());
            }
        }
        self.emit(Call, 0);
    }

    /// Sets the arguments of `memset` or `memcpy`, and pushes its address.
    fn memory_trap(&mut self, depth: u32) {
        for offset in [8, 12] {
            if self.leaks_frame {
                self.address(depth)
            } else {
                self.expression(depth)
            }
            self.emit(Arg, offset);
        }
        let (length, trap) = (self.pick(&[0, 1, 4, 12, 13, 64, -1]), self.pick(&traps::MEMORY));
        self.emit(Const, length);
        self.emit(Arg, 16);
        self.emit(Const, !trap.cast_signed());
    }
}
