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

use qvmkit_vm::backend::{Expr, Temp, Width};

use super::{Function, Op, SiteId, Statement, argument_slot};

/// The longest copy that is split into words so that its slots can be promoted.
const SPLIT_COPY: u32 = 64;
/// As many parameters as `ARG` can pass.
const MAX_PARAMS: i32 = 62;
/// Building SSA form takes time in proportion to blocks times temps.
const MAX_WORK: usize = 1 << 20;

/// Promotes what it can of a function into which nothing has been inlined.
pub(super) fn whole_frame(function: &mut Function, first_local: u32) {
    let survey = Survey::of(function);
    let (locals, first_param) =
        (first_local as i32..function.frame as i32, function.frame as i32 + 8);
    let is_known = |&offset: &i32| offset >= first_param || touches(&locals, offset);
    if survey.indexed.is_empty() && survey.escaped.iter().all(is_known) {
        function.private_locals = Some(locals);
    }
    let params = first_param..first_param + 4 * MAX_PARAMS;
    let used = || survey.slots.range(first_param - 3..);
    if survey.escapes().all(|offset| offset < first_param)
        && used().all(|(&offset, slot)| offset >= params.start && slot.end <= params.end)
    {
        let words = used().map(|(_, slot)| (slot.end - first_param + 3) / 4).max().unwrap_or(0);
        receive_params(function, words as usize);
        promote(function, &Survey::of(function), params, false);
    }
    self::locals(function);
}

/// Promotes the locals, if no address among them escapes any more.
pub(super) fn locals(function: &mut Function) {
    let Some(locals) = function.private_locals.clone() else { return };
    let survey = Survey::of(function);
    if !survey.escapes().any(|offset| touches(&locals, offset)) {
        promote(function, &survey, locals, function.is_resumed);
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

/// How a function uses its frame.
#[derive(Default)]
struct Survey {
    /// The direct accesses, by their first byte.
    slots: BTreeMap<i32, Slot>,
    escaped: Vec<i32>,
    indexed: Vec<i32>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// Where the widest access ends.
    end: i32,
    /// The narrowest store. A promoted one overwrites the whole temp.
    narrowest_store: i32,
    widest_load: i32,
    pinned: bool,
}

impl Survey {
    fn of(function: &Function) -> Self {
        let mut survey = Self::default();
        for block in &function.blocks {
            block.statements.iter().for_each(|statement| survey.op(&statement.op));
            block.operands(|operand| survey.value(operand));
        }
        survey
    }

    fn escapes(&self) -> impl Iterator<Item = i32> {
        self.escaped.iter().chain(&self.indexed).copied()
    }

    fn op(&mut self, op: &Op) {
        match op {
            Op::Store { width, address, value } => {
                self.access(address, *width as u32, true);
                self.value(value);
            }
            Op::Copy { to, from, len: Expr::Const(len) } => {
                self.range(to, *len, true);
                self.range(from, *len, false);
            }
            Op::Fill { to, byte: Expr::Const(_), len: Expr::Const(len) } => {
                self.range(to, *len, true);
            }
            _ => op.operands(|operand| self.value(operand)),
        }
    }

    fn value(&mut self, expr: &Expr) {
        match expr {
            Expr::Local(offset) => self.escaped.push(*offset),
            Expr::Load(width, address) => self.access(address, *width as u32, false),
            _ => expr.operands().iter().for_each(|operand| match operand {
                Expr::Local(offset) => self.indexed.push(*offset),
                _ => self.value(operand),
            }),
        }
    }

    fn range(&mut self, address: &Expr, len: u32, store: bool) {
        match address {
            Expr::Local(_) if is_splittable(len) => {
                words(address, len).for_each(|word| self.access(&word, 4, store));
            }
            _ => self.access(address, len.max(SPLIT_COPY), store),
        }
    }

    fn access(&mut self, address: &Expr, len: u32, store: bool) {
        let Expr::Local(offset) = *address else { return self.value(address) };
        let fresh = Slot { end: offset, narrowest_store: 4, widest_load: 0, pinned: false };
        let slot = self.slots.entry(offset).or_insert(fresh);
        slot.end = slot.end.max(offset.saturating_add_unsigned(len));
        slot.pinned |= len > 4;
        match store {
            true => slot.narrowest_store = slot.narrowest_store.min(len as i32),
            false => slot.widest_load = slot.widest_load.max(len as i32),
        }
    }

    /// The slots of `group` that overlap no other, and whose loads see nothing but the last store.
    fn promotable(&self, group: &Range<i32>) -> Vec<i32> {
        let mut found = Vec::new();
        let mut covered = i32::MIN;
        let mut slots = self.slots.iter().peekable();
        while let Some((&offset, slot)) = slots.next() {
            let alone =
                covered <= offset && slots.peek().is_none_or(|(next, _)| slot.end <= **next);
            let inside = group.start <= offset && slot.end <= group.end;
            if alone && inside && !slot.pinned && slot.widest_load <= slot.narrowest_store {
                found.push(offset);
            }
            covered = covered.max(slot.end);
        }
        found
    }
}

fn is_splittable(len: u32) -> bool {
    len <= SPLIT_COPY && len.is_multiple_of(4)
}

fn words(address: &Expr, len: u32) -> impl Iterator<Item = Expr> {
    (0..len).step_by(4).map(|offset| address.clone().plus(offset))
}

/// With `preload`, each temp starts with the value that its slot holds.
fn promote(function: &mut Function, survey: &Survey, group: Range<i32>, preload: bool) {
    let slots = survey.promotable(&group).into_iter().take(MAX_WORK / function.blocks.len());
    let temps = slots.map(|offset| (offset, function.new_temp())).collect();
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut rewriter = Rewriter { function, temps, statements: Vec::new() };
    for block in &mut blocks {
        block.statements.drain(..).for_each(|statement| rewriter.statement(statement));
        block.statements.append(&mut rewriter.statements);
        block.operands_mut(|operand| rewriter.value(operand));
    }
    if preload {
        let loads = rewriter.temps.into_iter().map(|(offset, temp)| {
            let value = Expr::Load(Width::Word, Box::new(Expr::Local(offset)));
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
        let load = |address| Expr::Load(Width::Word, Box::new(address));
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
