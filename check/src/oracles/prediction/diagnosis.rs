//! A predicted player that is not the server's.

use std::collections::BTreeMap;

use qvmkit_protocol::ClientNumber;

use super::moves::Move;
use super::results::{Misprediction, Results};
use super::state::Aspect;
use crate::diagnosis::causes::Incident;
use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::probes::cross_run::Mismatch;
use crate::report::{Cause, Divergence, Evidence, Kind, Point, Quantity, StateMismatch};
use crate::subject::PLAYER;

const LOOK: &str = "Look for what the movement code is given differently on the two sides, such as the \
                    answers to its traces.";

/// An observation for each move that goes wrong by itself, and for each other field.
pub(super) fn observations(results: &Results) -> impl Iterator<Item = Observation> {
    let movements = by_move(results).into_iter().map(|(kind, found)| {
        let Divergence { entity, first, .. } = found.evidence;
        let incident = Incident {
            client: ClientNumber(entity as u8),
            time: first.time,
            aspect: Aspect::Motion,
        };
        (movement(kind, &found, results), incident)
    });
    let states = results.state_mismatches().into_iter();
    let states = states.map(|(impact, found, incident)| (state(found, impact), incident));
    movements.chain(states).map(|(seen, incident)| {
        Observation { incident: Some(incident), ..seen }.caused_by(Cause::Unknown, LOOK)
    })
}

/// For what only a cross-run has shown.
pub(crate) fn of_cross_run(
    Mismatch { sample, aspect, results: [game, cgame], .. }: &Mismatch,
    activity: &str,
) -> Observation {
    let (scene, time) = (sample.scene.to_string(), sample.command.time);
    let summary = format!("cgame works out {} otherwise than the server", aspect.name());
    let evidence = if *aspect == Aspect::Motion {
        let first = Point::new(time, game.velocity, cgame.velocity);
        Evidence::Divergence(Divergence {
            subject: PLAYER.to_owned(),
            entity: game.client,
            scene,
            quantity: Quantity::Velocity,
            activity: Some(activity.to_owned()),
            trajectory: None,
            first,
            max_error: first.error,
            count: 1,
            series: vec![first],
        })
    } else {
        let (field, server, cgame) = (aspect.field(), aspect.value(game), aspect.value(cgame));
        Evidence::State(StateMismatch {
            field,
            scene,
            time,
            weapon: game.weapon,
            server,
            cgame,
            count: 1,
        })
    };
    Observation::new(Kind::Prediction, Impact::Noticeable, summary, evidence)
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
    }
    Observation::new(Kind::Prediction, found.impact, summary, Evidence::Divergence(evidence))
        .details(details)
}

fn state(mismatch: StateMismatch, impact: Impact) -> Observation {
    let StateMismatch { field, scene, time, weapon, server, cgame, count } = &mismatch;
    let summary = format!("cgame predicts ps.{field} otherwise than the server computes it");
    let [server, cgame] = wording::amounts([*server, *cgame]);
    let first = format!(
        "First at {}, in the scene \"{scene}\" with weapon {weapon}: the server has {server} and cgame {cgame}.",
        wording::moment(*time),
    );
    let extent = format!("{count} comparisons failed. The player's position and velocity agree.");
    Observation::new(Kind::Prediction, impact, summary, Evidence::State(mismatch))
        .details([first, extent])
}
