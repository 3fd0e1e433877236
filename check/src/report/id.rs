//! The `id` of a finding. It is made from the evidence alone, and from no part of it that depends on
//! the time, the map or the layout of a module.

use super::{Divergence, Evidence, Kind, Quantity, Stop};
use crate::subject::PLAYER;

/// Enough of a message to tell it from the others of a module.
const MOST_WORDS: usize = 8;

pub(super) fn of(kind: Kind, evidence: &Evidence) -> String {
    let what = match evidence {
        Evidence::Stop(stop) => format!("{}/{}", stop.module, of_stop(stop)),
        Evidence::Layout(layout) => layout.name.to_owned(),
        Evidence::Divergence(divergence) => of_divergence(divergence),
        Evidence::State(state) => format!("ps.{}", state.field),
        Evidence::Truncation(cut) if cut.subject == PLAYER => format!("ps.{}", cut.field),
        Evidence::Truncation(cut) => format!("s.{}", cut.field),
        Evidence::Resend(resend) => format!("weapon-{}", resend.weapon),
        Evidence::Aim(aim) => format!("weapon-{}", aim.weapon),
        Evidence::Limit(limit) => limit.limit.clone(),
        Evidence::Occurrence(occurrence) => occurrence.what.clone(),
        Evidence::Unmet(unmet) => {
            format!(
                "{}/{}",
                slug(&unmet.scene),
                String::from_iter(unmet.expected.split_whitespace())
            )
        }
        Evidence::Skew(skew) => {
            skew.name.clone().unwrap_or_else(|| slug(&format!("{:?}", skew.definition)))
        }
    };
    format!("{}/{what}", kind.name())
}

fn of_stop(stop: &Stop) -> String {
    if let Some(trajectory) = stop.trajectory {
        return format!("trajectory-{}", trajectory.kind);
    }
    // A module's own words tell its stops apart. A division by zero needs its function for that.
    let function = stop.backtrace.first().and_then(|frame| frame.split(' ').next());
    match function.filter(|name| *name != "function" && !name.contains("Error")) {
        Some(function) => format!("{function}/{}", slug(&stop.message)),
        None => slug(&stop.message),
    }
}

fn of_divergence(
    Divergence { subject, quantity, activity, trajectory, .. }: &Divergence,
) -> String {
    let Some(trajectory) = trajectory else {
        return slug(activity.as_deref().unwrap_or("standing still"));
    };
    let what = match quantity {
        Quantity::Rotation => "rotation",
        _ if subject.contains("(weapon ") => "missile",
        _ => "entity",
    };
    format!("{what}/trajectory-{}", trajectory.kind)
}

/// The words of a text, without its numbers.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let words = words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()));
    Vec::from_iter(words.take(MOST_WORDS)).join("-").to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stop(message: &str, frame: &str) -> String {
        let (message, backtrace) = (message.to_owned(), vec![frame.to_owned()]);
        of_stop(&Stop { module: "cgame", time: 0, message, backtrace, trajectory: None })
    }

    #[test]
    fn numbers_and_places_leave_an_id_as_it_is() {
        assert_eq!(stop("Bad item 17 at 0x1f", "function 90 (instruction 95)"), "bad-item-at");
        assert_eq!(stop("Bad item 3 at 0xa0", "CG_Error at cg_main.c:7"), "bad-item-at");
        assert_eq!(stop("division by zero", "CG_Hud at cg_draw.c:7"), "CG_Hud/division-by-zero");
    }
}
