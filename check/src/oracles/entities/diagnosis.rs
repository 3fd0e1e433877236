//! Entities that cgame shows in the wrong place, or at the wrong speed.

use std::collections::BTreeSet;

use super::results::{Misplacement, Results};
use crate::contract::Contract;
use crate::diagnosis::{Observation, stops, wording};
use crate::oracles::{Record, truncations};
use crate::policy::Impact;
use crate::probes::twins::{Twin, Twins};
use crate::report::{Cause, Evidence, Gap, Kind, Quantity};

const DERIVE: &str = "The velocity formula must be the derivative of the position formula.";

pub(super) fn conclude(results: &Results, twins: &Twins, contract: &Contract, record: &mut Record) {
    record.coverage.add(results.coverage.clone());
    record.coverage.gaps.extend(results.unseen.iter().map(|name| Gap {
        subject: name.clone(),
        reason: "cgame gave the sound system no position for it".to_owned(),
    }));
    for (&kind, stop) in &twins.fatal {
        // A velocity formula that lacks a case which the game's has is stale, whatever set it off.
        if kind == Twin::Velocity && contract.velocity_differs() == Some(true) {
            record.observations.push(stops::stopped(stop, Impact::Fatal).stale_if(true));
        } else {
            record.coverage.note(untested_without(kind));
        }
    }

    // An earlier client has met the same formula, though perhaps first on another thing.
    let known = BTreeSet::from_iter(record.observations.iter().filter_map(trajectory_type));
    let all = results.misplacements.iter().map(|(&(kind, ..), found)| (kind, found));
    let all = Vec::from_iter(all.filter(|(kind, _)| !known.contains(kind)));
    for of_one_type in all.chunk_by(|a, b| a.0 == b.0) {
        let mut unexplained = Vec::from_iter(of_one_type.iter().map(|&(_, found)| found));
        while let Some(&first) = unexplained.first() {
            // A wrong position accounts for the same thing's rotation and velocity. Each type has one
            // formula, so a stale one accounts for all.
            let is_stale = contract.differs_beyond_movement();
            let effects = unexplained
                .extract_if(.., |other| is_stale || other.subjects.is_subset(&first.subjects));
            let subjects = effects.flat_map(|effect| &effect.subjects).collect();
            record.observations.extend(explain(first, &subjects, contract));
        }
    }
}

fn trajectory_type(seen: &Observation) -> Option<i32> {
    let Evidence::Divergence(divergence) = &seen.finding.evidence else { return None };
    divergence.trajectory.as_ref().map(|trajectory| trajectory.kind)
}

fn untested_without(kind: Twin) -> String {
    let purpose = match kind {
        Twin::Position => "to tell a deliberate lead from a wrong formula",
        Twin::Velocity => "to learn the velocity of a silent missile",
    };
    format!(
        "A copy of cgame stopped at an entity that was made up {purpose}, so that was left out."
    )
}

fn explain(
    found: &Misplacement,
    subjects: &BTreeSet<&String>,
    contract: &Contract,
) -> Option<Observation> {
    let evidence = &found.evidence;
    let mut details = wording::divergence(evidence);
    if subjects.len() > 1 {
        let others = subjects.iter().filter(|&&other| *other != evidence.subject);
        details.push(format!("The same goes for {}.", wording::list(others)));
    }
    if let Some(cut) = &found.truncation {
        let (subject, effect) = (evidence.subject.clone(), Some(evidence.clone()));
        return Some(
            truncations::observation(subject, cut, Impact::Ordinary, effect).details(details),
        );
    }
    if evidence.quantity != Quantity::Velocity {
        return Some(position(found).details(details).stale_if(contract.differs_beyond_movement()));
    }
    let differs = contract.velocity_differs();
    let seen = velocity(found, differs)?.details(details).stale_if(differs == Some(true));
    Some(if seen.is_stale() { seen.also(DERIVE) } else { seen })
}

fn position(Misplacement { evidence, .. }: &Misplacement) -> Observation {
    let subject = wording::with_article(&evidence.subject);
    let summary = match evidence.quantity {
        Quantity::Rotation => {
            format!("cgame shows {subject} turned otherwise than the server has it")
        }
        _ => format!("cgame shows {subject} where the server does not have it"),
    };
    Observation::new(
        Kind::Position,
        Impact::Ordinary,
        summary,
        Evidence::Divergence(evidence.clone()),
    )
    .caused_by(Cause::Unknown, "Look for code in either module that moves it off its trajectory.")
}

/// The server shows only positions, so a wrong velocity may be one that both modules agree on.
fn velocity(found: &Misplacement, formulas_differ: Option<bool>) -> Option<Observation> {
    let impact = match (formulas_differ, found.is_silent) {
        (Some(false), true) => return None,
        (Some(false), false) | (None, true) => Impact::Harmless,
        _ => Impact::Ordinary,
    };
    let subject = wording::with_article(&found.evidence.subject);
    let summary = format!("cgame's velocity for {subject} is not its rate of movement");
    let evidence = Evidence::Divergence(found.evidence.clone());
    Some(
        Observation::new(Kind::Velocity, impact, summary, evidence)
            .caused_by(Cause::Unknown, DERIVE),
    )
}
