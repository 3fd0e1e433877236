//! What a match left untested, and what would help.

use qvmkit_syscalls::Dismissal;

use super::wording;
use crate::driver::Inventory;
use crate::oracles::prediction::Move;
use crate::report::{Coverage, Finding, Gap, Kind};
use crate::session::Session;

/// Whether the movement code was compared, in play, for a fair part of the player's `commands`. Movers,
/// missiles and a spectator's flight can all agree in a mod that never did that.
pub(super) fn has_seen_play(coverage: &Coverage, commands: usize) -> bool {
    const LEAST_SHARE: u64 = 10;
    let out_of_play = coverage.moves.get(Move::Special.name()).copied().unwrap_or(0);
    (coverage.predictions - out_of_play + coverage.cross_runs) * LEAST_SHARE > commands as u64
}

/// Whether the match has compared much of what the player did.
pub(super) fn has_enough_predictions(coverage: &Coverage) -> bool {
    coverage.predictions > coverage.skipped.values().sum()
}

pub(super) fn add(
    coverage: &mut Coverage,
    played: &Session,
    findings: &[Finding],
    has_seen_play: bool,
) {
    coverage.notes.extend(played.driver.inventory().into_iter().flat_map(weapon_notes));
    coverage.notes.extend(played.excuse.clone());
    if played.is_complete() {
        let refusal = |(reason, _): &(Dismissal, i32)| {
            format!("The game would not have a second player (\"{}\").", reason.to_string().trim())
        };
        coverage.notes.extend(played.drops().first().map(refusal));
        coverage.gaps.extend(missile_gaps(coverage));
        coverage.gaps.extend(prediction_gaps(coverage, has_seen_play));
    } else {
        let subject = if played.has_begun() { "the rest of the match" } else { "everything" };
        coverage.gaps = vec![gap(subject, why_incomplete(played, findings))];
    }
}

fn prediction_gaps(coverage: &Coverage, has_seen_play: bool) -> Vec<Gap> {
    let Coverage { predictions, skipped, moves, .. } = coverage;
    let most_skipped = skipped
        .iter()
        .max_by_key(|&(_, count)| count)
        .filter(|_| !has_enough_predictions(coverage));
    let few = most_skipped.map(|(reason, _)| {
        format!(
            "only {predictions} could be compared, and most others were left out because {reason}"
        )
    });
    match few {
        Some(reason) if !has_seen_play || moves.is_empty() => vec![gap("prediction", reason)],
        _ if *predictions == 0 => vec![gap(
            "prediction",
            "cgame did not predict the player; it does not with cg_nopredict or g_synchronousClients",
        )],
        _ if !has_seen_play => vec![gap(
            "movement",
            "the player was hardly ever in the game; give the mod's commands for joining in a \
             `--scenario`, or set its game type with `--set`",
        )],
        _ => {
            let unmade = Move::expected().filter(|kind| !moves.contains_key(kind.name()));
            unmade.map(|kind| gap(kind.name(), "the player never did this undisturbed")).collect()
        }
    }
}

fn why_incomplete(played: &Session, findings: &[Finding]) -> String {
    let refusal = played.drops().iter().find(|(reason, _)| matches!(reason, Dismissal::Told(_)));
    if played.is_server_gone {
        "the game changed the map or shut the server down".to_owned()
    } else if let Some((reason, _)) = refusal.filter(|_| played.stops().is_empty()) {
        format!(
            "the game turned the player away (\"{}\"); give what it asks for with `--set`, or \
             under [userinfo] in a `--scenario`",
            reason.to_string().trim(),
        )
    } else {
        // Those of stops come last.
        let cause = findings.last().map_or(Kind::ModuleError, |finding| finding.kind);
        format!("the {} finding ended it", cause.name())
    }
}

fn missile_gaps(coverage: &Coverage) -> Vec<Gap> {
    let mut gaps = Vec::new();
    if coverage.weapons.values().all(|weapon| weapon.flights == 0) {
        gaps.push(gap(
            "missiles",
            "no weapon fired one; if the mod has any, put its commands for giving and firing \
             them in a `--scenario`",
        ));
    }
    for (number, weapon) in &coverage.weapons {
        let Some(name) = &weapon.missile else { continue };
        let missile = format!("{name} (weapon {number})");
        if weapon.positions == 0 {
            gaps.push(gap(&missile, "it never kept one trajectory for two snapshots"));
        } else if weapon.velocities == 0 {
            let reason = "that takes a longer flight, and some weapon with a flight sound";
            gaps.push(gap(&format!("the velocity of {missile}"), reason));
        }
    }
    gaps
}

fn gap(subject: &str, reason: impl Into<String>) -> Gap {
    Gap { subject: subject.to_owned(), reason: reason.into() }
}

fn weapon_notes(inventory: &Inventory) -> Vec<String> {
    let mut notes = Vec::new();
    if inventory.lacks_cheats() {
        notes.push(
            "The cheat commands gave nothing, so weapons were written into the player's state. \
             Name the mod's own commands under `arm` in a `--scenario`."
                .to_owned(),
        );
    }
    if !inventory.unselectable.is_empty() {
        notes.push(format!(
            "cgame would not select weapon {}, so that was written into the player's commands.",
            wording::list(inventory.unselectable.iter().map(u8::to_string)),
        ));
    }
    notes
}
