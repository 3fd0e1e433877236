//! Decides which values are kept in temporaries. The others are computed at each use.
//!
//! The result of a call is always kept, as q3lcc keeps it. Engines are tested on nothing else, and
//! Quake3e's JIT has several faults with a result that is used straight from the operand stack.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use super::graph::{Graph, Node};
use super::narrow_loads;
use super::step::{Action, Step};
use crate::c::types::WORD;

/// Engines allow an operand stack of 30. Anything deeper than this is split.
const DEEPEST: u32 = 16;
/// The instructions that it takes to store a temporary, and to load it.
const ACCESS_COST: u32 = 2;

pub(super) struct Plan {
    /// By value: its offset among the temporaries, if it is kept.
    pub(super) temporaries: Vec<Option<u32>>,
    pub(super) temporaries_size: u32,
}

/// What computing a value takes.
#[derive(Clone, Copy, Default)]
struct Needs {
    instructions: u32,
    depth: u32,
    reads_private: bool,
    reads_shared: bool,
}

/// How often a value is used, and by which steps first and last.
#[derive(Clone, Copy)]
struct Uses {
    count: u32,
    first: usize,
    last: usize,
}

impl Uses {
    const NONE: Self = Self { count: 0, first: usize::MAX, last: 0 };

    fn at(step: usize) -> Self {
        Self { count: 1, first: step, last: step }
    }

    fn add(&mut self, more: Self) {
        self.count = self.count.saturating_add(more.count);
        (self.first, self.last) = (self.first.min(more.first), self.last.max(more.last));
    }
}

pub(super) fn plan(graph: &Graph, steps: &[Step]) -> Plan {
    let (needs, changes) = (needs(graph), changes_before(graph, steps));
    let mut uses = vec![Uses::NONE; graph.nodes.len()];
    for (index, step) in steps.iter().enumerate() {
        step.action.operands().for_each(|value| uses[value.0].add(Uses::at(index)));
    }
    let mut kept = narrow_loads::at_risk(graph, steps);
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        let (need, used) = (needs[index], uses[index]);
        if used.count == 0 {
            continue;
        }
        let (before, after) = (changes[used.first], changes[used.last]);
        let goes_stale = (need.reads_private && before.private != after.private)
            || (need.reads_shared && before.shared != after.shared);
        let saving = need.instructions.saturating_mul(used.count - 1);
        kept[index] |= match node {
            Node::Call(_) => used.count > 1,
            _ => {
                goes_stale
                    || need.depth == DEEPEST
                    || saving > ACCESS_COST.saturating_mul(used.count.saturating_add(1))
            }
        };
        let inherited = if kept[index] { Uses::at(used.first) } else { used };
        node.operands().for_each(|operand| uses[operand.0].add(inherited));
    }
    assign_temporaries(&uses, &kept)
}

fn needs(graph: &Graph) -> Vec<Needs> {
    let mut all: Vec<Needs> = Vec::with_capacity(graph.nodes.len());
    for &node in &graph.nodes {
        let mut need = Needs { instructions: 1, depth: 1, ..Needs::default() };
        for (beneath, operand) in (0..).zip(node.operands().map(|operand| all[operand.0])) {
            need.instructions = need.instructions.saturating_add(operand.instructions);
            need.depth =
                need.depth.max(beneath + if operand.depth == DEEPEST { 1 } else { operand.depth });
            need.reads_private |= operand.reads_private;
            need.reads_shared |= operand.reads_shared;
        }
        match node {
            Node::Load { address, .. } if graph.is_private(address) => need.reads_private = true,
            Node::Load { .. } => need.reads_shared = true,
            Node::Call(_) => {
                need = Needs { instructions: ACCESS_COST, depth: 1, ..Needs::default() }
            }
            _ => {}
        }
        all.push(need);
    }
    all
}

/// Counts of the steps that change private variables, and of those that change other memory.
#[derive(Clone, Copy, Default)]
struct Changes {
    private: u32,
    shared: u32,
}

fn changes_before(graph: &Graph, steps: &[Step]) -> Vec<Changes> {
    let counts = steps.iter().scan(Changes::default(), |count, step| {
        let before = *count;
        match step.action {
            Action::Store { address, .. } if graph.is_private(address) => count.private += 1,
            Action::Store { .. } | Action::Copy { .. } | Action::Call(_) => count.shared += 1,
            _ => {}
        }
        Some(before)
    });
    counts.collect()
}

fn assign_temporaries(uses: &[Uses], kept: &[bool]) -> Plan {
    let mut values: Vec<_> = (0..kept.len()).filter(|&index| kept[index]).collect();
    values.sort_by_key(|&index| uses[index].first);
    let mut plan = Plan { temporaries: vec![None; kept.len()], temporaries_size: 0 };
    // Each temporary, by the last step that needs it.
    let mut busy: BinaryHeap<Reverse<(usize, u32)>> = BinaryHeap::new();
    for index in values {
        let Uses { first, last, .. } = uses[index];
        let free = busy.peek_mut().filter(|oldest| oldest.0.0 < first).map(PeekMut::pop);
        let offset = free.map_or(plan.temporaries_size, |Reverse((_, offset))| offset);
        plan.temporaries_size = plan.temporaries_size.max(offset + WORD);
        busy.push(Reverse((last, offset)));
        plan.temporaries[index] = Some(offset);
    }
    plan
}
