//! Entities that cgame shows in the wrong place, or at the wrong speed.

use std::collections::BTreeSet;

use super::{REBUILD, SharedCode, advice, wording};
use crate::observe::entities::{Fault, Results};
use crate::report::{Evidence, Finding, Kind, Quantity, Severity};

/// One finding for each trajectory type, as each has one formula.
pub(super) fn findings(results: &Results, shared: &SharedCode<'_>) -> Vec<Finding> {
    let faults: Vec<(i32, &Fault)> =
        results.faults.iter().map(|(&(kind, _), f)| (kind, f)).collect();
    let explain = |of_one_type: &[(i32, &Fault)]| {
        // A wrong position comes first, and accounts for a wrong rotation or velocity.
        let (kind, fault) = of_one_type[0];
        let subjects = of_one_type.iter().flat_map(|(_, fault)| &fault.subjects).collect();
        finding(kind, fault, &subjects, shared)
    };
    faults.chunk_by(|a, b| a.0 == b.0).map(explain).collect()
}

fn finding(
    kind: i32,
    fault: &Fault,
    subjects: &BTreeSet<&String>,
    shared: &SharedCode<'_>,
) -> Finding {
    let evidence = fault.evidence.clone();
    let subject = evidence.subject.clone();
    let others = subjects.iter().filter(|&&other| *other != subject);
    let mut details = wording::divergence(&evidence);
    if subjects.len() > 1 {
        details.push(format!("The same goes for {}.", wording::list(others)));
    }
    if let Some(loss) = &fault.truncation {
        return advice::harmful_truncation(subject, loss, Some(evidence)).details(details);
    }
    let subject = wording::with_article(&subject);
    let (found, summary, formula) = match evidence.quantity {
        Quantity::Position => (
            Kind::Position,
            format!("cgame shows {subject} where the server does not have it"),
            "position",
        ),
        Quantity::Rotation => (
            Kind::Position,
            format!("cgame shows {subject} turned otherwise than the server has it"),
            "position",
        ),
        Quantity::Velocity => (
            Kind::Velocity,
            format!("cgame's velocity for {subject} is not its rate of movement"),
            "velocity",
        ),
    };
    let stock = if found == Kind::Velocity {
        "BG_EvaluateTrajectoryDelta"
    } else {
        "BG_EvaluateTrajectory"
    };
    details.push(format!(
        "The likely cause is the {formula} formula for trajectory type {kind} ({stock} in the stock code)."
    ));
    let (severity, advice) = match found {
        // No rebuild can help, and both sides move the missile alike.
        Kind::Velocity if shared.is_the_same() => (
            Severity::Warning,
            "Make the velocity formula the derivative of the position formula.".to_owned(),
        ),
        Kind::Velocity => (
            Severity::Error,
            format!(
                "{REBUILD} The velocity formula must be the derivative of the position formula."
            ),
        ),
        _ => (Severity::Error, REBUILD.to_owned()),
    };
    Finding::new(found, severity, summary, Evidence::Divergence(evidence))
        .caused_by(kind)
        .details(details)
        .citing(shared)
        .advise(advice)
}
