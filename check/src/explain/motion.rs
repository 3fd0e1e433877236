//! Entities that cgame shows in the wrong place, or at the wrong speed.

use std::collections::BTreeSet;

use super::{REBUILD, advice, wording};
use crate::observe::entities::{Fault, Results};
use crate::report::{Evidence, Finding, Kind, Quantity, Severity};
use crate::shared_code::{Likeness, SharedCode};

const DERIVE: &str = "The velocity formula must be the derivative of the position formula.";

/// One finding for each trajectory type, as each has one formula.
pub(super) fn findings(results: &Results, shared: &SharedCode<'_>) -> Vec<Finding> {
    let faults: Vec<(i32, &Fault)> =
        results.faults.iter().map(|(&(kind, _), f)| (kind, f)).collect();
    let explain = |of_one_type: &[(i32, &Fault)]| {
        // A wrong position comes first, and accounts for a wrong rotation or velocity.
        let (kind, fault) = of_one_type[0];
        let subjects = of_one_type.iter().flat_map(|(_, fault)| &fault.subjects).collect();
        let details = details(fault, &subjects);
        if let Some(loss) = &fault.truncation {
            let (subject, effect) = (fault.evidence.subject.clone(), fault.evidence.clone());
            return Some(advice::harmful_truncation(subject, loss, Some(effect)).details(details));
        }
        let (finding, formula) = match fault.evidence.quantity {
            Quantity::Velocity => (velocity(fault, shared.comparison().velocity)?, VELOCITY),
            Quantity::Position | Quantity::Rotation => (position(fault), POSITION),
        };
        let cause = [formula.blamed_for(kind)];
        Some(finding.caused_by(kind).details(details).details(cause).citing(shared))
    };
    faults.chunk_by(|a, b| a.0 == b.0).filter_map(explain).collect()
}

fn details(fault: &Fault, subjects: &BTreeSet<&String>) -> Vec<String> {
    let mut details = wording::divergence(&fault.evidence);
    if subjects.len() > 1 {
        let others = subjects.iter().filter(|&&other| *other != fault.evidence.subject);
        details.push(format!("The same goes for {}.", wording::list(others)));
    }
    details
}

fn position(Fault { evidence, .. }: &Fault) -> Finding {
    let subject = wording::with_article(&evidence.subject);
    let summary = match evidence.quantity {
        Quantity::Rotation => {
            format!("cgame shows {subject} turned otherwise than the server has it")
        }
        _ => format!("cgame shows {subject} where the server does not have it"),
    };
    Finding::new(Kind::Position, Severity::Error, summary, Evidence::Divergence(evidence.clone()))
        .advise(REBUILD)
}

/// The server shows only positions, so a wrong velocity may be one that both modules agree on.
fn velocity(Fault { evidence, is_silent, .. }: &Fault, formulas: Likeness) -> Option<Finding> {
    let (severity, advice) = match (formulas, is_silent) {
        (Likeness::Same, true) => return None,
        (Likeness::Same, false) => (Severity::Warning, format!("No rebuild will help. {DERIVE}")),
        (Likeness::Unknown, true) => (Severity::Warning, format!("{REBUILD} {DERIVE}")),
        _ => (Severity::Error, format!("{REBUILD} {DERIVE}")),
    };
    let subject = wording::with_article(&evidence.subject);
    let summary = format!("cgame's velocity for {subject} is not its rate of movement");
    let evidence = Evidence::Divergence(evidence.clone());
    Some(Finding::new(Kind::Velocity, severity, summary, evidence).advise(advice))
}

struct Formula {
    name: &'static str,
    stock_function: &'static str,
}

const POSITION: Formula = Formula { name: "position", stock_function: "BG_EvaluateTrajectory" };
const VELOCITY: Formula =
    Formula { name: "velocity", stock_function: "BG_EvaluateTrajectoryDelta" };

impl Formula {
    fn blamed_for(self, kind: i32) -> String {
        let Self { name, stock_function } = self;
        format!(
            "The likely cause is the {name} formula for trajectory type {kind} ({stock_function} in \
             the stock code)."
        )
    }
}
