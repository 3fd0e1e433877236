//! What the server does that costs bandwidth, accuracy or bits of a value.

use qvmkit_syscalls::wire;

use super::wording::{self, amount};
use crate::observe::missiles::Missiles;
use crate::observe::truncations::Truncations;
use crate::report::{Aim, Divergence, Evidence, Finding, Kind, Resend, Severity, Truncation};

/// The stock weapons are bent by up to 0.18 degrees.
const NOTABLE_DEGREES: f32 = 0.25;
/// A stage that ignites, or a portal, rewrites a trajectory once or twice with good reason.
const NOTABLE_REWRITES: u64 = 4;

pub(super) fn on_missiles(missiles: &Missiles) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (number, weapon) in missiles.weapons() {
        let Some(shot) = &weapon.shot else { continue };
        let subject = wording::with_article(&format!("{} (weapon {number})", shot.missile));
        let rewrites = missiles.resend(number).filter(|_| weapon.most_rewrites >= NOTABLE_REWRITES);
        findings.extend(rewrites.map(|evidence| resend(&subject, evidence)));
        let bent = weapon.aim.clone().filter(|aim| aim.degrees >= NOTABLE_DEGREES);
        findings.extend(bent.map(|evidence| aim(&subject, evidence)));
    }
    findings
}

fn resend(subject: &str, evidence: Resend) -> Finding {
    let Resend { weapon, snapshots, rewrites, bits_per_rewrite, bits_per_second } = evidence;
    let summary = format!(
        "the server rewrites the trajectory of {subject} in {rewrites} of {snapshots} snapshots"
    );
    let cost = format!(
        "Each rewrite costs {bits_per_rewrite:.0} bits on the wire: {bits_per_second:.0} bits a second \
         for each missile and each client that sees it. An unchanged trajectory costs none."
    );
    Finding::new(Kind::Resend, Severity::Advice, summary, Evidence::Resend(evidence))
        .caused_by(weapon)
        .details([cost])
        .advise(
            "If the path is known at launch, give it a trajectory type in the shared code. \
             If not, steer less often.",
        )
}

fn aim(subject: &str, evidence: Aim) -> Finding {
    let Aim { weapon, velocity, degrees, units_at_1000 } = evidence;
    let summary = format!("rounding its velocity sends {subject} {} degrees off", amount(degrees));
    let miss = format!(
        "It left with trDelta {}, which is {units_at_1000:.1} units off at 1,000 units.",
        wording::vector(velocity),
    );
    Finding::new(Kind::Aim, Severity::Advice, summary, Evidence::Aim(evidence))
        .caused_by(weapon)
        .details([miss])
        .advise("Leave out SnapVector on trDelta for so slow a launch: floats arrive exactly.")
}

/// The losses that no other finding has put down as its cause.
pub(super) fn on_truncations(truncations: &Truncations, found: &[Finding]) -> Vec<Finding> {
    let is_blamed = |field| found.iter().any(|f| f.kind == Kind::Truncation && f.cause == field);
    let unblamed = truncations.iter().filter(|(_, loss)| !is_blamed(loss.field));
    let harmless = |(subject, loss): &(String, wire::Truncation)| {
        let finding = harmful_truncation(subject.clone(), loss, None);
        Finding { severity: Severity::Warning, ..finding }
            .details(["No position or velocity was seen to be wrong because of it.".to_owned()])
    };
    unblamed.map(harmless).collect()
}

pub(super) fn harmful_truncation(
    subject: String,
    loss: &wire::Truncation,
    effect: Option<Divergence>,
) -> Finding {
    let wire::Truncation { field, bits, sent, received, .. } = *loss;
    let summary = format!(
        "{field} of {} has {bits} bits on the wire: the server sent {sent}, and cgame received {received}",
        wording::with_article(&subject),
    );
    let evidence = Truncation { subject, field, bits, sent, received, effect };
    Finding::new(Kind::Truncation, Severity::Error, summary, Evidence::Truncation(evidence))
        .caused_by(field)
        .advise(format!(
            "Keep the value within {bits} bits: the width is the engine's, not the mod's."
        ))
}
