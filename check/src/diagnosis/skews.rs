//! What differs between the two modules, and which of the findings that accounts for.

use std::collections::BTreeSet;

use super::{Observation, wording};
use crate::contract::{Basis, Contract, Skew, Weight};
use crate::policy::Impact;
use crate::probes::cross_run::{CrossRun, Mismatch};
use crate::report::{Cause, Evidence, Kind};

/// The advice for [`Cause::Stale`], and for no other cause.
pub(crate) const REBUILD: &str = "Rebuild both modules from the same source, as `qvm build` does.";
const PERHAPS: &str = "If an #ifdef or another version of the compiler makes the difference, there is \
                       nothing to do. If not, one module is older than the other. The .debug files \
                       of `qvm build` tell which it is.";

/// Gives each skew one finding: that of its effect in the match, or else one of its own.
pub(super) fn add(
    observations: &mut Vec<Observation>,
    contract: &Contract,
    cross_run: Option<&CrossRun>,
) {
    merge_stale_predictions(observations);
    let has_effect = observations.iter().any(Observation::is_stale);
    // With several, there is no telling which of them the effect comes from.
    let is_own_finding =
        |skew: &&Skew| !has_effect || (skew.weight == Weight::Breaks && contract.skews.len() > 1);
    let (own, behind): (Vec<_>, Vec<_>) = contract.skews.iter().partition(is_own_finding);
    // An expectation is of the game alone.
    for seen in observations.iter_mut().filter(|seen| seen.finding.kind != Kind::Expectation) {
        let finding = &mut seen.finding;
        if finding.cause == Cause::Stale {
            finding.differing_symbols =
                contract.skews.iter().flat_map(|skew| skew.names.clone()).collect();
            if let [only @ Skew { weight: Weight::Breaks, .. }] = behind[..] {
                finding.summary = format!("{}, so {}", only.sentence, finding.summary);
                seen.impact = seen.impact.min(Impact::Ordinary);
            } else {
                finding
                    .details
                    .splice(..0, behind.iter().map(|skew| wording::sentence(&skew.sentence)));
            }
            finding.details.extend(how_to_name(contract));
        } else if finding.cause == Cause::Unknown && contract.skews.is_empty() {
            finding.details.push(ruled_out(contract, cross_run));
        }
    }
    let mismatch = cross_run.and_then(|run| run.skew.as_ref()).filter(|_| !has_effect);
    observations.extend(own.iter().map(|skew| match (skew.weight, mismatch) {
        (Weight::Breaks, _) => observation(skew, Impact::Ordinary).caused_by(Cause::Stale, REBUILD),
        (_, Some(mismatch)) => with_effect(skew, mismatch).details(how_to_name(contract)),
        (_, None) => without_effect(skew, cross_run).details(how_to_name(contract)),
    }));
    if let Some(mismatch) =
        mismatch.filter(|_| contract.basis == Basis::TablesOnly && own.is_empty())
    {
        observations.push(with_effect(&Skew::of_behaviour(), mismatch));
    }
}

/// A stale build is one cause of them all, whichever client they are seen on.
fn merge_stale_predictions(observations: &mut Vec<Observation>) {
    let is_stale =
        |seen: &mut Observation| seen.is_stale() && seen.finding.kind == Kind::Prediction;
    let mut stale = Vec::from_iter(observations.extract_if(.., is_stale)).into_iter();
    let Some(mut first) = stale.next() else { return };
    let others = BTreeSet::from_iter(stale.map(|other| other.finding.summary));
    let others = others.iter().filter(|&summary| *summary != first.finding.summary);
    first.finding.details.extend(others.map(|summary| format!("Besides, {summary}.")));
    observations.push(first);
}

fn observation(skew: &Skew, impact: Impact) -> Observation {
    let evidence = Evidence::Skew(skew.evidence.clone());
    let mut seen = Observation::new(Kind::Skew, impact, skew.sentence.clone(), evidence);
    seen.finding.differing_symbols.clone_from(&skew.names);
    seen
}

fn with_effect(skew: &Skew, mismatch: &Mismatch) -> Observation {
    observation(skew, Impact::Ordinary)
        .details([describe(mismatch)])
        .caused_by(Cause::Stale, REBUILD)
}

pub(super) fn describe(Mismatch { sample, powerup, aspect, results }: &Mismatch) -> String {
    let powerup = powerup.map(|number| format!(", but with powerup {number}")).unwrap_or_default();
    let [game, cgame] = aspect.values(results);
    format!(
        "Given the same player and command (those at {}, in the scene \"{}\"{powerup}), the game's \
         movement code makes {} {game} and cgame's {cgame}.",
        wording::moment(sample.command.time),
        sample.scene,
        aspect.name(),
    )
}

fn without_effect(skew: &Skew, cross_run: Option<&CrossRun>) -> Observation {
    let tried = match cross_run.map_or(0, |run| run.runs) {
        0 => "No effect of that was found in the match.".to_owned(),
        runs => format!(
            "No effect of that was found in the match, nor in {runs} commands that both copies of the \
             movement code were given."
        ),
    };
    let seen = observation(skew, Impact::Harmless).details([tried]);
    match skew.weight {
        Weight::Suspect => seen.caused_by(Cause::Unknown, PERHAPS),
        Weight::Differs | Weight::Breaks => seen.caused_by(Cause::Stale, REBUILD),
    }
}

fn how_to_name(contract: &Contract) -> Option<String> {
    let is_unnamed = contract.skews.iter().any(|skew| skew.names.is_empty());
    is_unnamed
        .then(|| "With a .map or .debug file beside each module, what differs is named.".to_owned())
}

fn ruled_out(contract: &Contract, cross_run: Option<&CrossRun>) -> String {
    match (contract.basis, cross_run) {
        (Basis::Sources, _) => {
            "The modules agree on all that they use of the same source files.".to_owned()
        }
        (Basis::Bytecode, _) => {
            "No difference was found in the code that the modules share.".to_owned()
        }
        (Basis::TablesOnly, Some(CrossRun { runs, skew: None, .. })) => {
            format!(
                "The two copies of the movement code gave the same results for {runs} commands."
            )
        }
        (Basis::TablesOnly, _) => {
            "The modules' code cannot be compared, as when two compilers have built them."
                .to_owned()
        }
    }
}
