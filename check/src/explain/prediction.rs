//! A predicted player that is not the server's.

use super::{REBUILD, advice, wording};
use crate::observe::prediction::moves::Move;
use crate::observe::prediction::{Condition, Fault, Results};
use crate::report::{Evidence, Finding, Kind, Quantity, Severity, StateMismatch};
use crate::shared_code::{Likeness, SharedCode};

const MAY_BE_MEANT: &str =
    "If the game does this outside the shared code on purpose, there is nothing to do.";

/// At most one finding: whatever moves the player wrongly also spoils the rest of its state.
pub(super) fn findings(results: &Results, shared: &SharedCode<'_>) -> Option<Finding> {
    let (condition, finding) = match (results.faults.first_key_value(), &results.state) {
        _ if !results.predicts => return None,
        (Some((&condition, fault)), _) => (Some(condition), movement(fault, results, shared)),
        (None, mismatch) => (None, state(mismatch.as_ref()?).citing(shared).advise(cure(shared))),
    };
    let code = shared.comparison();
    let is_sure = match condition {
        _ if code.whole == Likeness::Different => true,
        Some(Condition::Ordinary) => true,
        Some(Condition::Rare) => !code.is_comparable || finding.kind == Kind::Truncation,
        // Servers commonly add recoil, or change a weapon's timing, where cgame cannot see it.
        Some(Condition::Firing) | None => false,
    };
    if is_sure {
        return Some(finding);
    }
    let advice = format!("{} {MAY_BE_MEANT}", finding.advice);
    Some(Finding { severity: Severity::Warning, ..finding }.advise(advice))
}

/// The same code also gives two results if it reads what an earlier call left on the stack.
fn cure(shared: &SharedCode<'_>) -> String {
    const UNSET: &str = "look for a local that the movement code reads before it is set";
    match shared.comparison().whole {
        Likeness::Different => REBUILD.to_owned(),
        Likeness::Same => format!(
            "Move the change into the shared code, and keep all that it needs in playerState_t. \
             If it is there already, {UNSET}."
        ),
        Likeness::Unknown => format!("{REBUILD} If they still disagree, {UNSET}."),
    }
}

fn movement(fault: &Fault, results: &Results, shared: &SharedCode<'_>) -> Finding {
    let evidence = fault.evidence.clone();
    let mut details = wording::divergence(&evidence);
    if let Some(loss) = &results.truncation_behind(fault) {
        return advice::harmful_truncation("player".to_owned(), loss, Some(evidence))
            .details(details);
    }
    let suspects = suspects(fault, results);
    let shares =
        suspects.iter().map(|(kind, failed, all)| format!("{} ({failed} of {all})", kind.name()));
    let mut summary = match evidence.quantity {
        Quantity::Velocity => "the predicted player does not move at the server's velocity",
        _ => "the predicted player is not where the server puts it",
    }
    .to_owned();
    if let Some((likeliest, ..)) = suspects.first() {
        summary += &format!(" when {}", likeliest.name());
        details.push(format!("They fail most when {}.", wording::list(shares)));
        details.push(format!("In the stock code, look at {}.", likeliest.stock_code()));
    }
    Finding::new(Kind::Prediction, Severity::Error, summary, Evidence::Divergence(evidence))
        .details(details)
        .citing(shared)
        .advise(cure(shared))
}

/// The moves that best match the failures: those that seldom pass, and that few failures lack.
fn suspects(fault: &Fault, results: &Results) -> Vec<(Move, u64, u64)> {
    const MOST: usize = 3;
    let counted = |(&kind, &failed): (&Move, &u64)| (kind, failed, results.compared[&kind]);
    let mut moves: Vec<_> = fault.failed.iter().map(counted).collect();
    let overlap = |&(_, failed, all): &(Move, u64, u64)| {
        failed as f64 / (all + fault.evidence.count - failed) as f64
    };
    moves.sort_by(|a, b| overlap(b).total_cmp(&overlap(a)));
    moves.truncate(MOST);
    moves
}

fn state(mismatch: &StateMismatch) -> Finding {
    let StateMismatch { field, scene, time, weapon, server, cgame, count } = mismatch;
    let summary = format!("cgame predicts ps.{field} otherwise than the server computes it");
    let [server, cgame] = [server, cgame].map(|&value| wording::amount(value));
    let first = format!(
        "First at {}, in the scene \"{scene}\" with weapon {weapon}: the server has {server} and cgame {cgame}.",
        wording::moment(*time),
    );
    let extent = format!("{count} comparisons failed. The player's position and velocity agree.");
    Finding::new(Kind::Prediction, Severity::Error, summary, Evidence::State(mismatch.clone()))
        .caused_by("state")
        .details([first, extent])
}
