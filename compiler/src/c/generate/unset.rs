//! Finds the locals that are read before they are set.
//!
//! Whether a path can really be taken is not known here, so a local is reported only if there is a
//! point at which nothing can have set it, and from which every path reads it.

use super::graph::{Node, Object, Value};
use super::lower::Lowered;
use super::step::Action;
use crate::c::check::tree::{Function, GlobalId, Variable};
use crate::c::lex::Span;

/// A bit for each of a function's first locals.
type Locals = u128;

/// What one step does.
#[derive(Clone, Default)]
struct Effect {
    reads: Locals,
    /// A store that depends on the old value does not count.
    sets: Locals,
    successors: Vec<usize>,
}

/// The index of each such local, and where it is read.
pub(super) fn reads(
    function: &Function,
    lowered: &Lowered,
    never_returns: impl Fn(GlobalId) -> bool,
) -> Vec<(usize, Span)> {
    let effects = effects(function, lowered, never_returns);
    let (maybe_set, sure_read) = (maybe_set(&effects), sure_read(&effects));
    let (mut found, mut reported) = (Vec::new(), 0);
    for (effect, set) in effects.iter().zip(maybe_set) {
        let Some(set) = set else { continue };
        for &next in &effect.successors {
            let unset = sure_read[next] & !(set | effect.sets | reported);
            if unset == 0 {
                continue;
            }
            reported |= unset;
            for local in (0..Locals::BITS as usize).filter(|local| unset >> local & 1 != 0) {
                let mut onward = std::iter::successors(Some(next), |&at| {
                    effects[at].successors.first().copied()
                });
                let read = onward.find(|&at| effects[at].reads >> local & 1 != 0);
                found.extend(read.map(|at| (local, lowered.steps[at].span)));
            }
        }
    }
    found
}

/// One for each step, and last one for entering the function.
fn effects(
    function: &Function,
    Lowered { steps, graph, label_count }: &Lowered,
    never_returns: impl Fn(GlobalId) -> bool,
) -> Vec<Effect> {
    let local_at = |address: Value| match graph[address] {
        Node::Address(Object::Variable(Variable::Local(index)), _)
            if function.locals.get(index).is_some_and(|local| !local.escapes) =>
        {
            (1 as Locals).checked_shl(index as u32).unwrap_or(0)
        }
        _ => 0,
    };
    let mut places = vec![0; *label_count];
    for (index, step) in steps.iter().enumerate() {
        if let Action::Label(label) = step.action {
            places[label.0] = index;
        }
    }
    // A value is computed by the first step that needs it.
    let mut is_computed = vec![false; graph.nodes.len()];
    let effects = steps.iter().enumerate().map(|(index, step)| {
        let (mut effect, mut pending) = (Effect::default(), Vec::from_iter(step.action.operands()));
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_computed[value.0], true) {
                pending.extend(graph[value].operands());
                if let Node::Load { address, .. } = graph[value] {
                    effect.reads |= local_at(address);
                }
            }
        }
        match step.action {
            Action::Store { address, .. } => effect.sets = local_at(address) & !effect.reads,
            Action::Call(call)
                if let Node::Call(callee) = graph[call]
                    && let Node::Address(Object::Global(id), _) = graph[callee]
                    && never_returns(id) =>
            {
                return effect;
            }
            _ => {}
        }
        effect.successors.extend(step.action.falls_through().then_some(index + 1));
        effect.successors.extend(step.action.targets().iter().map(|label| places[label.0]));
        effect
    });
    effects.chain([Effect { successors: vec![0], ..Effect::default() }]).collect()
}

/// What some path to each step has set. `None` for a step that cannot be reached.
fn maybe_set(effects: &[Effect]) -> Vec<Option<Locals>> {
    let (mut set, mut pending) = (vec![None; effects.len()], vec![(effects.len() - 1, 0)]);
    while let Some((at, more)) = pending.pop() {
        let now = set[at].unwrap_or(0) | more;
        if set[at].replace(now) != Some(now) {
            pending.extend(effects[at].successors.iter().map(|&to| (to, now | effects[at].sets)));
        }
    }
    set
}

/// What every path from each step reads before it sets it.
fn sure_read(effects: &[Effect]) -> Vec<Locals> {
    let mut predecessors = vec![Vec::new(); effects.len()];
    for (index, effect) in effects.iter().enumerate() {
        effect.successors.iter().for_each(|&next| predecessors[next].push(index));
    }
    let (mut read, mut pending) = (vec![0; effects.len()], Vec::from_iter(0..effects.len()));
    while let Some(at) = pending.pop() {
        let Effect { reads, sets, successors } = &effects[at];
        let later = successors.iter().map(|&next| read[next]).reduce(|a: Locals, b| a & b);
        let now = reads | later.unwrap_or(0) & !sets;
        if std::mem::replace(&mut read[at], now) != now {
            pending.extend(&predecessors[at]);
        }
    }
    read
}
