//! What a match left untested, and what would help.

use super::wording;
use crate::observe::prediction::moves::Move;
use crate::play::{Halt, Played};
use crate::report::{Coverage, Finding, Gap};

pub(super) fn gaps(played: &Played, coverage: &Coverage, findings: &[Finding]) -> Vec<Gap> {
    if let Some(halt) = &played.halt {
        let subject =
            if played.observer.is_some() { "the rest of the match" } else { "everything" };
        return vec![gap(subject, halt_reason(halt, findings))];
    }
    let mut gaps = missile_gaps(played, coverage);
    let most_skipped = coverage.skipped.iter().max_by_key(|&(_, count)| count);
    if let Some((reason, _)) = most_skipped.filter(|_| coverage.predictions == 0) {
        gaps.push(gap("prediction", format!("every one was left out, most because {reason}")));
    } else if coverage.predictions == 0 {
        gaps.push(gap(
            "prediction",
            "cgame did not predict the player; it does not with cg_nopredict, \
             g_synchronousClients or a lag of 0",
        ));
    } else if coverage.moves.keys().all(|name| Move::needs_no_body(name)) {
        gaps.push(gap(
            "movement",
            "the player never entered the game; give the mod's commands for joining in a \
             `--scenario`, or set its game type with `--set`",
        ));
    } else {
        let unmade = Move::ALL.iter().filter(|kind| !coverage.moves.contains_key(kind.name()));
        gaps.extend(unmade.map(|kind| gap(kind.name(), "the player never did this undisturbed")));
    }
    gaps
}

fn halt_reason(halt: &Halt, findings: &[Finding]) -> String {
    match halt {
        Halt::Refused(reason) => format!(
            "the game turned the player away (\"{}\"); give what it asks for with `--set`, or \
             under [userinfo] in a `--scenario`",
            reason.trim(),
        ),
        Halt::ServerGone => "the game changed the map or shut the server down".to_owned(),
        Halt::Stopped(_) | Halt::Layout(_) => {
            let cause = findings.first().map_or("fault", |finding| finding.kind.name());
            format!("the {cause} finding ended it")
        }
    }
}

fn missile_gaps(played: &Played, coverage: &Coverage) -> Vec<Gap> {
    let mut gaps = Vec::new();
    let unseen = played.observer.iter().flat_map(|observer| &observer.entities.results.unseen);
    gaps.extend(unseen.map(|name| gap(name, "cgame gave the sound system no position for it")));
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

pub(super) fn notes(played: &Played) -> Vec<String> {
    let mut notes = Vec::new();
    if !played.lessons.cvars.is_empty() {
        let settings = played.lessons.cvars.iter().map(|(cvar, value)| format!("{cvar}={value}"));
        notes.push(format!(
            "The game would not start at first, so {} was tried; `--set` chooses the value.",
            wording::list(settings),
        ));
    }
    let left_out = |cheat| format!("The cheat `{cheat}` stopped the game, and was left out.");
    notes.extend(played.lessons.cheats.iter().map(left_out));
    if played.lessons.plays_alone {
        notes.push("A second player ended the match, and was left out.".to_owned());
    }
    if played.armoury.lacks_cheats() {
        notes.push(
            "The cheat commands gave nothing, so weapons were written into the player's state. \
             Name the mod's own commands under `arm` in a `--scenario`."
                .to_owned(),
        );
    }
    notes
}
