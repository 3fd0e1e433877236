//! Gives each misprediction its cause, with a cross-run where the match leaves a doubt.

use std::collections::BTreeSet;

use qvmkit_protocol::Truncation;

use super::causes::{self, Explanation, Outcome};
use super::{Observation, gaps, skews};
use crate::contract::{Basis, Contract, Weight};
use crate::oracles::{Record, prediction, truncations};
use crate::policy::Impact;
use crate::probes::cross_run::{CrossRun, cross_run};
use crate::probes::repeat;
use crate::probes::replay::Replay;
use crate::report::{Cause, Evidence};
use crate::subject::PLAYER;

/// Each takes a tenth of a second. A mod with more has one fault behind most of them.
const MOST_INVESTIGATED: usize = 16;
const MAY_BE_MEANT: &str = "If the game does this on purpose, there is nothing to do.";

/// `ping` is the number of frames that are drawn while news is on its way.
pub(super) fn explain(
    record: &mut Record,
    replay: &mut Replay,
    contract: &Contract,
    ping: u64,
) -> Option<CrossRun> {
    let is_thin = !gaps::has_enough_predictions(&record.coverage);
    let is_in_doubt = match contract.weight() {
        Some(weight) => weight < Weight::Breaks,
        None => contract.basis == Basis::TablesOnly || is_thin,
    };
    let run = is_in_doubt.then(|| cross_run(replay, &record.samples)).flatten();
    record.coverage.cross_runs = run.as_ref().map_or(0, |run| run.runs);
    let is_proven = run.as_ref().is_some_and(|run| run.skew.is_some())
        && (contract.weight().is_some() || contract.basis == Basis::TablesOnly);

    let failures =
        Vec::from_iter(record.observations.extract_if(.., |seen| seen.incident.is_some()));
    let mut culprits = BTreeSet::new();
    let is_stale = |root| is_proven || contract.weight_within([root]) >= Some(Weight::Differs);
    for (index, seen) in failures.into_iter().enumerate() {
        let may_be_late = seen.impact == Impact::PerhapsLate;
        let incident = seen.incident.filter(|_| index < MOST_INVESTIGATED && !contract.is_broken());
        let seen = match incident.and_then(|incident| causes::investigate(replay, incident)) {
            Some(Outcome::Explained(explanation)) if is_only_late(&seen, &explanation, ping) => {
                None
            }
            Some(Outcome::SameInputs(root, _) | Outcome::OtherCode(root, _)) if is_stale(root) => {
                Some(seen.stale_if(true))
            }
            Some(Outcome::Explained(explanation) | Outcome::OtherCode(_, explanation)) => culprits
                .insert(explanation.culprit.clone())
                .then(|| with_explanation(seen, explanation))
                .flatten(),
            Some(Outcome::SameInputs(root, explanation)) => {
                match explanation.filter(|_| contract.weight_within([root]).is_none()) {
                    _ if may_be_late => None,
                    // cgame learns of a new solid, such as a player who has joined, a ping late.
                    Some(_) if seen.finding.failures() <= Some(ping) => None,
                    Some(explanation) => with_explanation(seen, explanation),
                    None => Some(seen),
                }
            }
            // With other numbers, even a module's own code does other things.
            None => (!may_be_late).then(|| seen.stale_if(is_proven || contract.is_broken())),
        };
        record.observations.extend(seen);
    }
    // The match may have had no chance to show it.
    if let Some((mismatch, explanation)) =
        run.as_ref().and_then(|run| run.unshared.first().cloned())
        && is_thin
        && !culprits.contains(&explanation.culprit)
    {
        let seen = prediction::of_cross_run(&mismatch, "in a cross-run")
            .details([skews::describe(&mismatch)]);
        record.observations.extend(with_explanation(seen, explanation));
    }
    let is_known = record.observations.iter().any(|seen| seen.finding.cause == Cause::HiddenState);
    if !is_known
        && let Some((mismatch, explanation)) = repeat::hidden_state(replay, &record.samples)
    {
        let mut seen = prediction::of_cross_run(&mismatch, "predicting again");
        seen.finding.summary =
            "cgame moves the player otherwise when it predicts a command again".to_owned();
        record.observations.extend(with_explanation(seen, explanation));
    }
    run
}

/// Whether cgame has only gone on as it was, until the news of what the server did could reach it.
fn is_only_late(seen: &Observation, explanation: &Explanation, ping: u64) -> bool {
    /// A setting also waits for a frame of the server's, for a command, and for cgame to read its cvars.
    const PINGS: u64 = 4;
    (explanation.cause == Cause::ServerOnly && seen.impact == Impact::PerhapsLate)
        || (explanation.has_just_changed && seen.finding.failures() <= Some(PINGS * ping))
}

fn with_explanation(mut seen: Observation, explanation: Explanation) -> Option<Observation> {
    let Explanation { cause, sentence, advice, cut, culprit, .. } = explanation;
    seen.finding.culprit = Some(culprit);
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
    let seen = seen.caused_by(cause, advice);
    Some(if is_optional { seen.also(MAY_BE_MEANT) } else { seen })
}
