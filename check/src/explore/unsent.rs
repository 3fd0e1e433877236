//! The part of a search that every check makes: a cvar that both modules read, and the server does
//! not send, is right only for as long as nobody changes it.

use std::collections::BTreeSet;

use qvmkit_match::Match;
use qvmkit_syscalls::{Level, RegisteredCvar};

use super::cvars::{Copies, another_value, is_free};
use super::leads::Leads;
use super::scenes::Library;
use super::stage::Stage;
use super::trial::{Idea, Trial, Twist};
use crate::{Check, Report, Scenario};

const MOST_CVARS: usize = 8;
/// For each cvar.
const MOST_LEADS: usize = 3;

/// The cvars that the game and cgame's prediction both read, and that are not in the systeminfo.
pub(crate) fn suspect_cvars(check: &Check, played: &Match) -> Vec<RegisteredCvar> {
    let Some(client) = played.players().first().map(|player| player.client()) else {
        return Vec::new();
    };
    let ours = played.server().registered_cvars().filter(|cvar| !cvar.is_in_systeminfo);
    let theirs = Vec::from_iter(client.registered_cvars());
    let (copies, [_, predicting]) =
        (Copies::new(client.module(), &theirs), check.regions.functions());
    let readings = predicting.into_iter().flat_map(|entry| copies.readings(entry));
    let read = BTreeSet::from_iter(readings.map(|reading| reading.cvar.to_lowercase()));
    ours.filter(|cvar| is_free(check, &cvar.name) && read.contains(&cvar.name.to_lowercase()))
        .collect()
}

/// Plays with each suspect changed at the server, unless that gets the new value to the client.
pub(crate) fn try_unsent_cvars(
    check: &Check,
    scenario: &Scenario,
    levels: Vec<Level>,
    report: &mut Report,
) {
    let changed =
        |cvar: &RegisteredCvar| Some(Twist::Cvar(cvar.name.clone(), another_value(&cvar.text)?));
    let mut twists = Vec::from_iter(report.experience.suspect_cvars.iter().filter_map(changed));
    let Some(stage) = Stage::new(check, scenario, levels, report) else { return };
    let Some(all) = stage.begin(&Trial { twists: twists.clone(), ..Trial::default() }, &mut 0)
    else {
        return;
    };
    let has_arrived = |twist: &Twist| {
        let (Twist::Cvar(name, value), [player]) = (twist, all.game.players()) else {
            return false;
        };
        player.client().cvar(name).as_ref() == Some(value)
    };
    twists.retain(|twist| !has_arrived(twist));

    let (library, mut leads) = (Library::new(&stage, &report.coverage), Leads::new(report));
    let moves = library.scenes.into_iter().filter(|scene| scene.weapons.is_none());
    let shoots = Vec::from_iter(moves.chain([library.sampler]));
    for twist in twists.into_iter().take(MOST_CVARS) {
        let idea = Idea::new(Trial::default().with(twist), &shoots);
        stage.play(&idea).0.iter().for_each(|outcome| leads.note(outcome));
        for _ in 0..MOST_LEADS {
            let Some(lead) = leads.take(1).pop() else { break };
            leads.close(&lead, leads.follow(&lead, &stage));
        }
    }
    let mut findings = leads.into_findings(&check.policy);
    findings.retain(|finding| !finding.needs.is_empty());
    report.add_unmatched(findings);
}
