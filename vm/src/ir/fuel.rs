//! Decides where fuel is paid, so that every engine runs out at the same place.
//!
//! Running for ever takes a backward jump or a chain of calls. So the target of a backward jump
//! pays for the instructions that the jump goes back over, and a function pays for its length
//! unless it is short and calls no other. A payment may overdraw; the next one notices.

use super::{BlockId, Body, Callee, Effect, Exit, Statement};

/// The longest function that runs for free.
const SHORT: u32 = 256;

pub(super) fn assign(body: &mut Body) {
    let mut last_switch = None;
    for source in 0..body.blocks.len() {
        match body.blocks[source].exit {
            Exit::Jump(target) | Exit::Branch { then: target, .. } => charge(body, source, target),
            Exit::Switch(_) => last_switch = Some(source),
            Exit::Return(_) | Exit::Undefined => {}
        }
    }
    if let Some(source) = last_switch {
        for case in 0..body.cases.len() {
            charge(body, source, body.cases[case].1);
        }
    }
    let length = body.blocks.last().map_or(0, |last| last.exit_at.0 + 1 - body.entry.0);
    if length > SHORT || body.statements().any(calls_guest) {
        body.blocks[0].fuel = length;
    }
}

fn charge(body: &mut Body, source: usize, target: BlockId) {
    if target.index() <= source {
        let end = body.blocks[source].exit_at.0 + 1;
        let head = &mut body.blocks[target.index()];
        head.fuel = head.fuel.max(end - head.start.0);
    }
}

fn calls_guest(statement: &Statement) -> bool {
    matches!(
        statement.effect,
        Effect::Call { callee: Callee::Function(_) | Callee::Computed(_), .. }
    )
}
