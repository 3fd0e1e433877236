//! A cvar that reaches only one side's prediction is right only for as long as nobody changes it.

use std::collections::BTreeSet;
use std::sync::Arc;

use qvmkit_match::Match;
use qvmkit_syscalls::RegisteredCvar;
use qvmkit_vm::Module;
use rayon::prelude::*;

use super::cvars::{Copies, another_value, is_free};
use super::leads::Leads;
use super::scenes::Library;
use super::stage::Stage;
use super::trial::{Idea, Trial, Twist};
use crate::probes::cross_run::cross_run_in;
use crate::referee::Referee;
use crate::regions::Functions;
use crate::report::Finding;
use crate::scenario::Scene;
use crate::{Check, Policy, Report, stock};

const MOST_CVARS: usize = 12;
/// For each cvar.
const MOST_LEADS: usize = 3;

/// A cvar of the game's that bears on a prediction.
#[derive(Clone, Debug)]
pub(crate) struct Suspect {
    twist: Twist,
    /// Whether cgame reads a cvar of this name, which the systeminfo lacks.
    is_unsent: bool,
}

pub(crate) fn suspects(check: &Check, played: &Match) -> Vec<Suspect> {
    let Some(client) = played.players().first().map(|player| player.client()) else {
        return Vec::new();
    };
    let ours = Vec::from_iter(played.server().registered_cvars());
    let theirs = Vec::from_iter(client.registered_cvars());
    let [thinking, predicting] = check.regions.functions();
    let read_by_game = names_read(played.server().module(), &ours, thinking);
    let read_by_cgame = names_read(client.module(), &theirs, predicting);
    let suspect = |cvar: &RegisteredCvar| {
        let name = cvar.name.to_lowercase();
        let is_unsent = read_by_cgame.contains(&name) && !cvar.is_in_systeminfo;
        let is_pacing = stock::PACING_CVARS.iter().any(|it| it.eq_ignore_ascii_case(&name));
        let is_read = read_by_game.contains(&name) || read_by_cgame.contains(&name);
        let twist = Twist::Cvar(cvar.name.clone(), another_value(&cvar.text)?);
        (is_unsent || (is_read && !is_pacing)).then_some(Suspect { twist, is_unsent })
    };
    ours.iter().filter(|cvar| is_free(check, &cvar.name)).filter_map(suspect).collect()
}

/// In lower case.
fn names_read(module: &Module, cvars: &[RegisteredCvar], code: Functions) -> BTreeSet<String> {
    let copies = Copies::new(module, cvars);
    let readings = code.into_iter().flat_map(|entry| copies.readings(entry));
    readings.map(|reading| reading.cvar.to_lowercase()).collect()
}

/// Plays with each suspect changed at the server, where there is a sign that cgame does not follow.
pub(super) fn try_suspects(stage: &Stage, report: &Report, policy: &Policy) -> Vec<Finding> {
    let (library, mut leads) = (Library::new(stage, &report.coverage), Leads::new(report));
    for (twist, shoots) in doubts(stage, &library, report).into_iter().take(MOST_CVARS) {
        let idea = Idea::new(Trial::default().with(twist), &shoots);
        stage.play(&idea).0.iter().for_each(|outcome| leads.note(outcome));
        for _ in 0..MOST_LEADS {
            let Some(lead) = leads.take(1).pop() else { break };
            leads.close(&lead, leads.follow(&lead, stage));
        }
    }
    let mut findings = leads.into_findings(policy);
    findings.retain(|finding| !finding.needs.is_empty());
    findings
}

/// The suspects that are worth a trial, each with its scenes.
fn doubts(stage: &Stage, library: &Library, report: &Report) -> Vec<(Twist, Vec<Arc<Scene>>)> {
    // Most mods are cleared by one rehearsal of all together.
    let suspects = &report.experience.suspects;
    if suspects.is_empty()
        || rehearse(stage, library, report, suspects).is_some_and(|scenes| scenes.is_empty())
    {
        return Vec::new();
    }
    let doubt = |suspect: &Suspect| {
        let scenes = rehearse(stage, library, report, std::slice::from_ref(suspect))?;
        (!scenes.is_empty()).then(|| (suspect.twist.clone(), scenes))
    };
    suspects.par_iter().filter_map(doubt).collect()
}

/// The scenes in which cgame may go wrong with these cvars changed. One short match tells whether the new
/// values reach the client, and lends its settings to a cross-run of the whole of the user's.
fn rehearse(
    stage: &Stage,
    library: &Library,
    report: &Report,
    suspects: &[Suspect],
) -> Option<Vec<Arc<Scene>>> {
    let twists = suspects.iter().map(|suspect| suspect.twist.clone()).collect();
    let trial = Trial { twists, ..Trial::default() }.then(library.stride.clone());
    let mut played = stage.check.play_plan(stage.plan(&trial)?, Referee::default());
    let own = played.conclude(&stage.check.contract).samples;
    let run = cross_run_in(&mut played.replay, &own, &report.experience.samples);
    let client = played.game.players().first()?.client();
    let is_lost = suspects.iter().any(|Suspect { twist, is_unsent }| {
        matches!(twist, Twist::Cvar(name, value) if *is_unsent && client.cvar(name).as_ref() != Some(value))
    });

    let is_new = |culprit| report.findings.iter().all(|old| old.culprit.as_ref() != Some(culprit));
    let unshared = run.iter().flat_map(|run| &run.unshared);
    let unshared = unshared.filter(|(_, explanation)| is_new(&explanation.culprit));
    // With the same code on both sides, it is several inputs at once.
    let is_same_code = stage.check.contract.weight().is_none();
    let unexplained = run.iter().flat_map(|run| &run.skew).filter(|_| is_same_code);
    let mismatches = unshared.map(|(mismatch, _)| mismatch).chain(unexplained);
    let failed = BTreeSet::from_iter(mismatches.map(|mismatch| &*mismatch.sample.scene));
    let is_telling =
        |scene: &&Arc<Scene>| failed.contains(&*scene.name) || (is_lost && scene.weapons.is_none());
    let sampler = (is_lost || !failed.is_empty()).then_some(&library.sampler);
    Some(library.scenes.iter().filter(is_telling).chain(sampler).cloned().collect())
}
