//! The part of the page that says what the verdict rests on.

use std::collections::BTreeMap;
use std::fmt::Display;

use maud::{Markup, html};
use qvmkit_check::report::Coverage;

use super::Plain;
use crate::words::{code_run, joined, never_called, searched, seen};

pub(super) fn section(coverage: &Coverage) -> Markup {
    let without_missile = coverage.weapons.iter().filter(|(_, weapon)| weapon.missile.is_none());
    let other_weapons = joined(without_missile.map(|(number, _)| number));
    html! {
        section #coverage {
            h2 { "Compared in " (coverage.snapshots) " snapshots" }
            dl {
                @for (number, weapon) in &coverage.weapons {
                    @if let Some(name) = &weapon.missile {
                        dt { (Plain(name)) " (weapon " (number) ")" } dd { (seen(weapon)) }
                    }
                }
                (row("other weapons", &other_weapons))
                (counts("entities", "", &coverage.entities))
                (counts("trajectories", "type ", &coverage.trajectories))
                (counts("prediction", "", &coverage.moves))
                (counts("effects", "", &coverage.effects))
                (counts("left out", "", &coverage.skipped))
                @if let Some(search) = &coverage.search { (row("searched", &searched(search))) }
                (row("ran", &code_run(coverage)))
                (row("never called", &never_called(coverage)))
                @for note in &coverage.notes { dt { "note" } dd { (Plain(note)) } }
            }
            @if !coverage.gaps.is_empty() {
                h2 { "Not tested" }
                dl { @for gap in &coverage.gaps { dt { (Plain(&gap.subject)) } dd { (Plain(&gap.reason)) } } }
            }
        }
    }
}

fn row(label: &str, text: &str) -> Markup {
    html! { @if !text.is_empty() { dt { (label) } dd { (Plain(text)) } } }
}

fn counts(label: &str, prefix: &str, counts: &BTreeMap<impl Display, u64>) -> Markup {
    html! {
        @if counts.values().any(|&count| count > 0) {
            dt { (label) }
            dd {
                @for (name, count) in counts.iter().filter(|(_, count)| **count > 0) {
                    span.count { (prefix) (Plain(&name.to_string())) " " b { (count) } } " "
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn effects_are_counted_as_in_the_text() {
        let mut coverage = Coverage::default();
        coverage.effects.insert("pickups".into(), 7);
        let page = section(&coverage).into_string();
        assert!(page.contains("<dt>effects</dt>") && page.contains("pickups <b>7</b>"), "{page}");
    }
}
