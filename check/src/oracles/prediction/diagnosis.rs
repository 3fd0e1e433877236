//! A predicted player that is not the server's.

use std::collections::BTreeMap;

use super::moves::Move;
use super::results::{Misprediction, Results};
use crate::diagnosis::{Observation, wording};
use crate::oracles::truncations;
use crate::policy::Impact;
use crate::report::{Cause, Divergence, Evidence, Kind, Quantity, StateMismatch};
use crate::shared_code::SharedCode;
use crate::subject::PLAYER;

/// The same code also gives two results if it reads what an earlier call left on the stack.
const SHARE: &str = "Move the change into the shared code, and keep all that it needs in \
    playerState_t. If it is there already, look for a local that the movement code reads before it is set.";
const MAY_BE_MEANT: &str =
    "If the game does this outside the shared code on purpose, there is nothing to do.";

/// Adds an observation for each move that goes wrong by itself, and for each other field. A stale
/// build is one cause of them all, whichever client they are seen on.
pub(super) fn conclude(results: &Results, shared: &SharedCode<'_>, all: &mut Vec<Observation>) {
    let movements =
        by_move(results).into_iter().map(|(kind, found)| match results.truncation_behind(&found) {
            Some(cut) => {
                let details = wording::divergence(&found.evidence);
                truncations::observation(
                    PLAYER.to_owned(),
                    &cut,
                    found.impact,
                    Some(found.evidence),
                )
                .details(details)
            }
            None => advise(movement(kind, &found, results), shared),
        });
    let states = results.state_mismatches().into_iter().map(|found| advise(state(found), shared));
    let is_stale = |seen: &Observation| seen.is_stale() && seen.finding.kind == Kind::Prediction;
    for seen in movements.chain(states) {
        match all.iter_mut().find(|first| is_stale(first) && is_stale(&seen)) {
            Some(first) if first.finding.id == seen.finding.id => {}
            Some(first) => {
                first.finding.details.push(format!("Besides, {}.", seen.finding.summary))
            }
            None => all.push(seen),
        }
    }
}

fn advise(seen: Observation, shared: &SharedCode<'_>) -> Observation {
    let seen = seen.caused_by(Cause::Unknown, SHARE).unless_stale(shared);
    if seen.is_stale() || seen.impact == Impact::Ordinary { seen } else { seen.also(MAY_BE_MEANT) }
}

/// Picks the move that best accounts for the episodes that matter most, takes all that have it, and
/// does so again with the rest.
fn by_move(results: &Results) -> Vec<(Option<Move>, Misprediction)> {
    let joined = |episodes: &mut dyn Iterator<Item = Misprediction>| {
        episodes.reduce(|mut all, episode| {
            all.absorb(episode);
            all
        })
    };
    let mut rest = Vec::from_iter(results.episodes.values().cloned());
    let mut groups = Vec::new();
    while let Some(impact) = rest.first().map(|episode| episode.impact) {
        let gravest = joined(&mut rest.iter().filter(|episode| episode.impact == impact).cloned());
        let kind = gravest.and_then(|gravest| culprit(&gravest, &results.compared));
        let has_it = |episode: &mut Misprediction| match kind {
            Some(kind) => episode.failed.contains_key(&kind),
            None => episode.failed.is_empty(),
        };
        groups.extend(joined(&mut rest.extract_if(.., has_it)).map(|group| (kind, group)));
    }
    groups
}

/// The plainest move that mostly fails, which is the same one on any map. Failing that, the one that
/// matches best.
fn culprit(found: &Misprediction, compared: &BTreeMap<Move, u64>) -> Option<Move> {
    let mostly_fails = found.failed.iter().find(|&(kind, failed)| failed * 2 > compared[kind]);
    mostly_fails.map(|(&kind, _)| kind).or_else(|| Some(suspects(found, compared).first()?.0))
}

/// The moves that best match the failures: those that seldom pass, and that few failures lack. Each
/// has the number of its comparisons that failed, and of all.
fn suspects(found: &Misprediction, compared: &BTreeMap<Move, u64>) -> Vec<(Move, u64, u64)> {
    const MOST: usize = 3;
    let counted = |(&kind, &failed): (&Move, &u64)| (kind, failed, compared[&kind]);
    let mut moves: Vec<_> = found.failed.iter().map(counted).collect();
    let overlap = |&(_, failed, all): &(Move, u64, u64)| {
        failed as f64 / (all + found.evidence.count - failed) as f64
    };
    moves.sort_by(|a, b| overlap(b).total_cmp(&overlap(a)));
    moves.truncate(MOST);
    moves
}

fn movement(kind: Option<Move>, found: &Misprediction, results: &Results) -> Observation {
    let activity = kind.map(|kind| kind.name().to_owned());
    let evidence = Divergence { activity, ..found.evidence.clone() };
    let mut details = wording::divergence(&evidence);
    let mut summary = match evidence.quantity {
        Quantity::Velocity => "the predicted player does not move at the server's velocity",
        _ => "the predicted player is not where the server puts it",
    }
    .to_owned();
    if let Some(kind) = kind {
        let share =
            |(kind, failed, all): (Move, _, _)| format!("{} ({failed} of {all})", kind.name());
        let shares = suspects(found, &results.compared).into_iter().map(share);
        summary += &format!(" when {}", kind.name());
        details.push(format!("They fail most when {}.", wording::list(shares)));
        details.push(format!("In the stock code, look at {}.", kind.stock_code()));
    }
    Observation::new(Kind::Prediction, found.impact, summary, Evidence::Divergence(evidence))
        .details(details)
}

/// Servers commonly change a weapon's timing, or an animation, where cgame cannot see it.
fn state(mismatch: StateMismatch) -> Observation {
    let StateMismatch { field, scene, time, weapon, server, cgame, count } = &mismatch;
    let summary = format!("cgame predicts ps.{field} otherwise than the server computes it");
    let [server, cgame] = [server, cgame].map(|&value| wording::amount(value));
    let first = format!(
        "First at {}, in the scene \"{scene}\" with weapon {weapon}: the server has {server} and cgame {cgame}.",
        wording::moment(*time),
    );
    let extent = format!("{count} comparisons failed. The player's position and velocity agree.");
    Observation::new(Kind::Prediction, Impact::PerhapsMeant, summary, Evidence::State(mismatch))
        .details([first, extent])
}
