//! Gives each misprediction its cause, with a cross-run where the match leaves a doubt.

use qvmkit_protocol::Truncation;

use super::causes::{self, Explanation, Outcome};
use super::{Observation, gaps, skews};
use crate::contract::{Basis, Contract, Weight};
use crate::oracles::{Record, prediction, truncations};
use crate::policy::Impact;
use crate::probes::cross_run::{CrossRun, cross_run};
use crate::report::{Cause, Evidence, Kind};
use crate::session::Session;
use crate::subject::PLAYER;

/// Each takes a tenth of a second. A mod with more has one fault behind most of them.
const MOST_INVESTIGATED: usize = 16;
const MAY_BE_MEANT: &str = "If the game does this on purpose, there is nothing to do.";

pub(super) fn explain(
    record: &mut Record,
    played: &Session,
    contract: &Contract,
) -> Option<CrossRun> {
    let is_in_doubt = match contract.weight() {
        Some(weight) => weight < Weight::Breaks,
        None => {
            contract.basis == Basis::TablesOnly || !gaps::has_enough_predictions(&record.coverage)
        }
    };
    let wants_replay =
        is_in_doubt || record.observations.iter().any(|seen| seen.incident.is_some());
    let mut replay = (wants_replay && !played.is_futile()).then(|| played.replay()).flatten();
    let run = replay
        .clone()
        .filter(|_| is_in_doubt)
        .and_then(|replay| cross_run(replay, &record.samples));
    record.coverage.cross_runs = run.as_ref().map_or(0, |run| run.runs);
    let is_proven = run.as_ref().is_some_and(|run| run.skew.is_some())
        && (contract.weight().is_some() || contract.basis == Basis::TablesOnly);

    let mut failures = Vec::from_iter(
        record.observations.extract_if(.., |seen| seen.incident.is_some()).enumerate(),
    );
    failures.sort_by_key(|(_, seen)| seen.incident.map(|incident| incident.time));
    let mut explained = Vec::new();
    for (rank, seen) in failures {
        let both = replay.as_mut().zip(seen.incident).filter(|_| rank < MOST_INVESTIGATED);
        let seen = match both.and_then(|(replay, incident)| causes::investigate(replay, incident)) {
            // With other numbers, even a module's own code does other things.
            _ if contract.is_broken() => Some(seen.stale_if(true)),
            Some(Outcome::Explained(explanation)) => with_explanation(seen, explanation),
            Some(Outcome::SameInputs(root)) => Some(
                seen.stale_if(is_proven || contract.weight_within([root]) >= Some(Weight::Differs)),
            ),
            None => Some(seen.stale_if(is_proven)),
        };
        explained.extend(seen.filter(is_proven_enough).map(|seen| (rank, seen)));
    }
    explained.sort_by_key(|&(rank, _)| rank);
    let is_first_of_its_cause = |seen: &Observation, earlier: &[Observation]| {
        seen.finding.cause == Cause::Unknown
            || seen.is_stale()
            || earlier.iter().all(|other| !has_same_cause(seen, other))
    };
    let mut kept = Vec::new();
    for (_, seen) in explained {
        if is_first_of_its_cause(&seen, &kept) {
            kept.push(seen);
        }
    }
    // The match may have had no chance to show it.
    if let Some((mismatch, explanation)) = run.as_ref().and_then(|run| run.unshared.clone())
        && !gaps::has_enough_predictions(&record.coverage)
        && kept.iter().all(|seen| seen.finding.cause != explanation.cause)
    {
        let seen = prediction::of_cross_run(&mismatch).details([skews::describe(&mismatch)]);
        kept.extend(with_explanation(seen, explanation));
    }
    record.observations.extend(kept);
    run
}

fn has_same_cause(seen: &Observation, other: &Observation) -> bool {
    seen.finding.details.first() == other.finding.details.first()
}

/// Some failures count only with a cause that is not the server's own doing.
fn is_proven_enough(seen: &Observation) -> bool {
    seen.impact != Impact::PerhapsLate
        || !matches!(seen.finding.cause, Cause::ServerOnly | Cause::Unknown)
}

fn with_explanation(mut seen: Observation, explanation: Explanation) -> Option<Observation> {
    let Explanation { cause, sentence, advice, cut } = explanation;
    seen.finding.details.insert(0, sentence);
    if let Some((field, sent, received)) = cut {
        let cut = Truncation::of_player(field, sent, received)?;
        let effect = match seen.finding.evidence {
            Evidence::Divergence(divergence) => Some(divergence),
            _ => None,
        };
        let impact = if effect.is_some() { seen.impact } else { Impact::Noticeable };
        let consequence = format!("So {}.", seen.finding.summary);
        let details = seen.finding.details.into_iter().chain([consequence]);
        return Some(
            truncations::observation(PLAYER.to_owned(), &cut, impact, effect).details(details),
        );
    }
    let is_optional = cause == Cause::ServerOnly && seen.impact != Impact::Ordinary;
    debug_assert_eq!(seen.finding.kind, Kind::Prediction);
    let seen = seen.caused_by(cause, advice);
    Some(if is_optional { seen.also(MAY_BE_MEANT) } else { seen })
}
