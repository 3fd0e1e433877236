//! Lists instructions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};

use qvmkit_vm::{CodeAddress, Function, Instruction, Module, Opcode, OperandKind};

use super::remarks::about_constant;
use super::source::Sources;
use super::switch::Switch;
use crate::modules::Names;

/// The comment with an instruction's number comes after this column.
const COMMENT_COLUMN: usize = 39;

pub(super) struct CodeLister<'a> {
    module: &'a Module,
    /// The name of each function and each trap that is called, by its address. No two are alike.
    symbols: BTreeMap<i32, String>,
    sources: Sources,
}

impl<'a> CodeLister<'a> {
    pub(super) fn new(module: &'a Module, names: Names<'_>, sources: Sources) -> Self {
        let mut symbols = BTreeMap::new();
        for function in module.functions() {
            symbols.insert(function.entry.0 as i32, names.function(function.entry));
            for number in module.calls(*function).filter_map(|call| call.callee.trap()) {
                symbols.entry(!number as i32).or_insert_with(|| names.trap(number));
            }
        }
        // Static functions of different files may share a name.
        let mut uses = HashMap::new();
        symbols.values().for_each(|name| *uses.entry(name.clone()).or_insert(0) += 1);
        for (address, name) in symbols.iter_mut().filter(|(_, name)| uses[name.as_str()] > 1) {
            *name = format!("{name}.{}", *address as u32);
        }
        Self { module, symbols, sources }
    }

    /// The traps that the module calls, then all of its functions.
    pub(super) fn segment(&mut self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "code")?;
        for (address, name) in self.symbols.range(..0).rev() {
            writeln!(out, "equ {name} {address}")?;
        }
        self.module.functions().iter().try_for_each(|function| {
            writeln!(out)?;
            self.function(out, function)
        })
    }

    pub(super) fn function(&mut self, out: &mut impl Write, function: &Function) -> io::Result<()> {
        let code = &self.module.image().code;
        let switches: BTreeMap<usize, Switch> = function
            .range()
            .filter_map(|at| Some((at, Switch::at(self.module.image(), function, at)?)))
            .collect();
        let branches = function.range().filter_map(|at| branch_target(code, function, at));
        let labels: BTreeSet<usize> =
            branches.chain(switches.values().flat_map(Switch::targets)).collect();

        writeln!(out, "LABELV {}", self.symbols[&(function.entry.0 as i32)])?;
        let mut last_line = None;
        for at in function.range() {
            if labels.contains(&at) {
                writeln!(out, "LABELV ${at}")?;
            }
            if let Some(line) =
                self.module.symbols().and_then(|symbols| symbols.line(CodeAddress(at as u32)))
                && last_line.replace(line) != Some(line)
            {
                writeln!(out, "{}", format!("; {line}  {}", self.sources.text(line)).trim_end())?;
            }
            let (operand, remark) = self.operand(function, at);
            let text = format!("    {} {operand}", code[at].opcode);
            let remark = remark.map_or(String::new(), |remark| format!("  {remark}"));
            writeln!(out, "{text:COMMENT_COLUMN$} ; {at}{remark}")?;
            for (value, target) in switches.get(&at).iter().flat_map(|switch| &switch.cases) {
                writeln!(out, "        ; case {value}: ${target}")?;
            }
        }
        Ok(())
    }

    /// An instruction's operand as the assembler reads it, and a remark on it.
    fn operand(&self, function: &Function, at: usize) -> (String, Option<String>) {
        let code = &self.module.image().code;
        let Instruction { opcode, operand } = code[at];
        let next = code.get(at + 1).map(|next| next.opcode);
        if let Some(target) = branch_target(code, function, at) {
            return (format!("${target}"), None);
        }
        match (opcode, self.symbols.get(&operand)) {
            (Opcode::Const, Some(name)) if next == Some(Opcode::Call) => (name.clone(), None),
            (Opcode::Const, _) => (operand.to_string(), about_constant(self.module, operand, next)),
            (Opcode::Local, _) => (operand.to_string(), parameter(function, operand)),
            _ if opcode.operand() == OperandKind::None => (String::new(), None),
            _ => (operand.to_string(), None),
        }
    }
}

/// The instruction of this function that an operand names, as a branch's or a jump's target.
fn branch_target(code: &[Instruction], function: &Function, at: usize) -> Option<usize> {
    let is_target = match code[at..] {
        [Instruction { opcode: Opcode::Const, .. }, next, ..] => next.opcode == Opcode::Jump,
        _ => code[at].opcode.operand() == OperandKind::Target,
    };
    Some(code[at].operand as usize).filter(|target| is_target && function.range().contains(target))
}

fn parameter(function: &Function, offset: i32) -> Option<String> {
    // The caller's frame starts with eight reserved bytes.
    let above = u32::try_from(offset).ok()?.checked_sub(function.frame)?.checked_sub(8)?;
    Some(format!("parameter {}", above / 4))
}
