//! Moves slots of the frame into temps.
//!
//! # When this is sound
//!
//! Bytecode has no object bounds: a pointer to one local may reach slots above and below it. So the
//! locals are promoted only if no address among them *escapes*, that is, is used for anything but a
//! load, store or copy there and then. The parameters are judged likewise, as one group, because
//! varargs walk from one to the next.
//!
//! An address that is stored or passed as it is points into its own object, or just past it, and
//! exposes only its own group. One that is indexed may have had part of the index folded in
//! (`a[i + 9]` is `a + 36`, indexed by `i`), so it exposes the locals wherever it points.

use std::collections::BTreeMap;
use std::ops::Range;

use qvmkit_vm::backend::{Expr, Temp, Width, argument_offset};

use super::escape::{EscapeAnalysis, words};
use super::{Function, Op, SiteId, Statement, argument_slot};

/// As many parameters as `ARG` can pass.
const MAX_PARAMS: usize = 62;
/// Building SSA form takes time in proportion to blocks times temps.
const MAX_WORK: usize = 1 << 20;

/// Promotes what it can of a function into which nothing has been inlined.
pub(super) fn whole_frame(function: &mut Function, first_local: u32, with_params: bool) {
    let analysis = EscapeAnalysis::of(function);
    let locals = first_local as i32..function.frame as i32;
    let offset = |index| (function.frame + argument_offset(index)) as i32;
    let params = offset(0)..offset(MAX_PARAMS);
    let is_known = |&offset: &i32| offset >= params.start || touches(&locals, offset);
    if analysis.indexed.is_empty() && analysis.escaped.iter().all(is_known) {
        function.private_locals = Some(locals);
    }
    if with_params && let Some(count) = private_params(&analysis, &params) {
        receive_params(function, count);
        promote(function, &EscapeAnalysis::of(function), params, false);
    }
    self::locals(function);
}

/// How many parameters are used, unless a pointer could reach them.
fn private_params(analysis: &EscapeAnalysis, params: &Range<i32>) -> Option<usize> {
    let used = || analysis.accesses_from(params.start);
    let end = used().map(|bytes| bytes.end).max().unwrap_or(params.start);
    let is_private = analysis.escapes().all(|offset| offset < params.start)
        && used().all(|bytes| bytes.start >= params.start)
        && end <= params.end;
    is_private.then(|| ((end - params.start) as usize).div_ceil(4))
}

/// Promotes the locals, if no address among them escapes any more.
pub(super) fn locals(function: &mut Function) {
    let Some(locals) = function.private_locals.clone() else { return };
    let analysis = EscapeAnalysis::of(function);
    if !analysis.escapes().any(|offset| touches(&locals, offset)) {
        promote(function, &analysis, locals, function.is_resumed);
        function.private_locals = None;
    }
}

fn touches(group: &Range<i32>, address: i32) -> bool {
    (group.start..=group.end).contains(&address)
}

/// Has the parameters arrive in temps and be stored in their slots, to be promoted like locals.
fn receive_params(function: &mut Function, count: usize) {
    let temps: Vec<_> = (0..count).map(|_| function.new_temp()).collect();
    let stores = temps.iter().enumerate().map(|(index, &temp)| {
        let (address, value) = (argument_slot(function.frame as i32, index), Expr::Temp(temp));
        Statement { site: SiteId(0), op: Op::Store { width: Width::Word, address, value } }
    });
    function.blocks[0].statements.splice(..0, stores.collect::<Vec<_>>());
    function.params = Some(temps);
}

/// With `preload`, each temp starts with the value that its slot holds.
fn promote(function: &mut Function, analysis: &EscapeAnalysis, group: Range<i32>, preload: bool) {
    let slots = analysis.promotable(&group).into_iter().take(MAX_WORK / function.blocks.len());
    let temps = slots.map(|offset| (offset, function.new_temp())).collect();
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut rewriter = Rewriter { function, temps, statements: Vec::new() };
    for block in &mut blocks {
        block.statements.drain(..).for_each(|statement| rewriter.statement(statement));
        block.statements.append(&mut rewriter.statements);
        block.exit.operands_mut().for_each(|operand| rewriter.value(operand));
    }
    if preload {
        let loads = rewriter.temps.into_iter().map(|(offset, temp)| {
            let value = Expr::load(Width::Word, Expr::Local(offset));
            Statement { site: SiteId(0), op: Op::Set { temp, value } }
        });
        blocks[0].statements.splice(..0, loads);
    }
    function.blocks = blocks;
}

struct Rewriter<'a> {
    function: &'a mut Function,
    temps: BTreeMap<i32, Temp>,
    statements: Vec<Statement>,
}

impl Rewriter<'_> {
    fn temp_at(&self, address: &Expr) -> Option<Temp> {
        let Expr::Local(offset) = address else { return None };
        self.temps.get(offset).copied()
    }

    fn holds_temps(&self, address: &Expr, len: u32) -> bool {
        let Expr::Local(start) = *address else { return false };
        self.temps.range(start..start.saturating_add_unsigned(len)).next().is_some()
    }

    fn value(&self, expr: &mut Expr) {
        match expr {
            Expr::Load(width, address) if let Some(temp) = self.temp_at(address) => {
                *expr = Expr::Temp(temp).low_bytes(*width);
            }
            _ => expr.operands_mut().iter_mut().for_each(|operand| self.value(operand)),
        }
    }

    fn statement(&mut self, Statement { site, op }: Statement) {
        let mut op = match op {
            Op::Copy { to, from, len: Expr::Const(len) }
                if self.holds_temps(&to, len) || self.holds_temps(&from, len) =>
            {
                return self.split_copy(site, to, from, len);
            }
            Op::Fill { to, byte: Expr::Const(byte), len: Expr::Const(len) }
                if self.holds_temps(&to, len) =>
            {
                let word = Expr::Const(u32::from_le_bytes([byte as u8; 4]));
                return words(&to, len).for_each(|address| self.store(site, address, word.clone()));
            }
            Op::Store { address, value, .. } if let Some(temp) = self.temp_at(&address) => {
                Op::Set { temp, value }
            }
            op => op,
        };
        op.operands_mut(|operand| self.value(operand));
        self.statements.push(Statement { site, op });
    }

    /// Loads every word before it stores any, as the ranges may overlap.
    fn split_copy(&mut self, site: SiteId, to: Expr, from: Expr, len: u32) {
        let [to, from] = [to, from].map(|address| match address {
            Expr::Local(_) => address,
            _ => {
                let address = self.keep(site, address);
                let op = Op::CheckRange { address: address.clone(), len };
                self.statement(Statement { site, op });
                address
            }
        });
        let load = |address| Expr::load(Width::Word, address);
        let values: Vec<_> = words(&from, len).map(|word| self.keep(site, load(word))).collect();
        words(&to, len).zip(values).for_each(|(address, value)| self.store(site, address, value));
    }

    fn keep(&mut self, site: SiteId, value: Expr) -> Expr {
        let temp = self.function.new_temp();
        self.statement(Statement { site, op: Op::Set { temp, value } });
        Expr::Temp(temp)
    }

    fn store(&mut self, site: SiteId, address: Expr, value: Expr) {
        self.statement(Statement { site, op: Op::Store { width: Width::Word, address, value } });
    }
}
