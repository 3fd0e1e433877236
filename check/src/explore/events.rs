//! Events that the game can raise, and on which cgame stops. A match meets only the common ones.
//!
//! A game raises them through a function that puts its argument in an entity's `event`, or that adds it
//! to the `eType` of a new one. Each constant that those are called with is shown to a clone of cgame.

use std::collections::BTreeMap;
use std::mem::offset_of;
use std::sync::Arc;

use qvmkit_match::Player;
use qvmkit_protocol::{EntityNumber, EntityState, Message};
use qvmkit_syscalls::{HostError, Side};
use qvmkit_vm::backend::{BinaryOp, Callee, Effect, Expr, Statement, Width};
use qvmkit_vm::{CodeAddress, Module};

use super::stage::Stage;
use crate::contract::Listing;
use crate::diagnosis::causes::place;
use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::regions::body;
use crate::report::{Cause, Evidence, Kind, Occurrence};
use crate::{Report, stock};

/// The instructions of a function that only raises an event.
const LONGEST_RAISER: usize = 400;
const ADVICE: &str = "Give each a case in cgame, or do not raise it.";

pub(super) fn unknown_to_cgame(stage: &Stage, report: &Report) -> Option<Observation> {
    // Then the match has met one, or the two number their events differently.
    let has_stopped = report.findings.iter().any(|finding| finding.kind == Kind::ModuleError);
    if has_stopped || stage.check.contract.is_broken() {
        return None;
    }
    let ([game, _], player) = (stage.check.modules(), stage.root.game.players().first()?);
    let raised = raised(game);
    let stops = stops(player, raised.keys().copied())?;
    let (_, words) = stops.first()?;
    let events = wording::list(stops.iter().map(|(event, _)| event.to_string()));
    let summary = format!("the game can raise event {events}, and cgame then stops: \"{words}\"");
    let places = stops
        .iter()
        .map(|(event, _)| format!("Event {event} is raised in {}.", place(game, raised[event])));
    let (what, scene) = ("unknown-events".to_owned(), "start".to_owned());
    let evidence =
        Evidence::Occurrence(Occurrence { what, scene, time: 0, count: stops.len() as u64 });
    let seen = Observation::new(Kind::Message, Impact::Noticeable, summary, evidence);
    Some(seen.details(places).caused_by(Cause::Fault, ADVICE))
}

/// Each with a call that raises it.
fn raised(game: &Module) -> BTreeMap<i32, CodeAddress> {
    let (listing, raisers) = (Listing(game), raisers(game));
    let callers =
        listing.callers(|callee| callee.code().is_some_and(|at| raisers.contains_key(&at)));
    let bodies = (&callers & &listing.reachable()).into_iter().filter_map(|at| body(game, at));
    let is_call = |statement: &Statement| matches!(statement.effect, Effect::Call { .. });
    let blocks = bodies.flat_map(|body| &body.blocks);
    let calls = blocks.flat_map(|block| block.statements.split_inclusive(is_call));
    let event = |statements: &[Statement]| {
        let (call, passing) = statements.split_last()?;
        let Effect::Call { callee: Callee::Function(id), .. } = call.effect else { return None };
        let argument = Expr::Local(*raisers.get(&game.function(id).entry)?);
        passing.iter().find_map(|statement| match &statement.effect {
            Effect::Store { address, value: Expr::Const(event @ 1..=255), .. }
                if *address == argument =>
            {
                Some((event.cast_signed(), call.at))
            }
            _ => None,
        })
    };
    calls.filter_map(event).collect()
}

/// The functions that raise an event, each with the place of that argument in its caller's frame.
fn raisers(game: &Module) -> BTreeMap<CodeAddress, i32> {
    let linkers = Listing(game).trap_callers(Side::Game, "trap_LinkEntity");
    let short = game.functions().iter().filter(|function| function.range().len() < LONGEST_RAISER);
    let raisers = short.filter_map(|function| {
        let statements = body(game, function.entry)?.blocks.iter().flat_map(|it| &it.statements);
        let links = linkers.contains(&function.entry);
        let locals = statements.filter_map(|statement| event_local(&statement.effect, links));
        let argument = locals.max()?.checked_sub_unsigned(function.frame)?;
        (argument >= 0).then_some((function.entry, argument))
    });
    raisers.collect()
}

/// The local from which a store makes an event. A new entity's counts only where that is also linked.
fn event_local(effect: &Effect, links: bool) -> Option<i32> {
    let Effect::Store { width: Width::Word, address, value } = effect else { return None };
    let (Expr::Binary(BinaryOp::Add, address), Expr::Binary(op, operands)) = (address, value)
    else {
        return None;
    };
    let [Expr::Load(..) | Expr::Temp(_), Expr::Const(field)] = **address else { return None };
    let is_event = match op {
        BinaryOp::Or => field as usize == offset_of!(EntityState, event),
        BinaryOp::Add => links && field as usize == offset_of!(EntityState, kind),
        _ => false,
    };
    let locals = operands.iter().filter_map(|operand| match operand {
        Expr::Load(Width::Word, from) if let Expr::Local(local) = **from => Some(local),
        _ => None,
    });
    locals.max().filter(|_| is_event)
}

/// Those on which cgame says that it does not know the event, with its words. It may stop on others for
/// want of a parameter.
fn stops(player: &Player, events: impl Iterator<Item = i32>) -> Option<Vec<(i32, String)>> {
    const FRAME_MS: i32 = 50;
    let last = &player.delivery()?.message;
    let (base, number) = (last.snapshot.as_deref()?, EntityNumber(EntityNumber::WORLD.0 - 1));
    let (mut clone, mut stops) = (None, Vec::new());
    for (event, step) in events.zip(1..) {
        let mut snapshot = base.clone();
        snapshot.time += step * FRAME_MS;
        let (time, kind) = (snapshot.time, stock::ET_GENERAL);
        snapshot.entities.push(EntityState { number, kind, event, ..EntityState::default() });
        let snapshot = Some(Arc::new(snapshot));
        let message = Message { number: last.number + step, snapshot, ..last.clone() };
        let client = clone.get_or_insert_with(|| player.client().muted());
        let Err(fault) = client.preview(&message, player.network().lag, time) else { continue };
        clone = None;
        if let Some(HostError::Module(words)) = fault.host_error() {
            let says = |word: &&str| words.to_lowercase().contains(word);
            let is_unknown = says(&stock::EVENT_WORD) && stock::UNKNOWN_WORDS.iter().any(says);
            stops.extend(is_unknown.then(|| (event, words.trim().to_owned())));
        }
    }
    Some(stops)
}
