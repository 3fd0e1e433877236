//! One expectation, from the beginning of its step or scene to the end.

use qvmkit_syscalls::Server;

use super::claim::{Claim, Test, When};
use super::gauge::{Cast, Source};
use crate::diagnosis::wording;
use crate::report::Line;

/// Of other things that were heard, a failure lists so many.
const MOST_OTHERS: usize = 6;

#[derive(Clone)]
pub(super) struct Span {
    claim: Claim,
    pub(super) start: i32,
    /// When the server came to its end.
    pub(super) end: Option<i32>,
    /// The first time that the test held, and the first that it did not, each with what was seen.
    held: Option<(i32, String)>,
    broke: Option<(i32, String)>,
    /// The least value and the greatest.
    extent: Option<(f64, f64)>,
    others: Vec<String>,
}

impl Span {
    pub(super) fn begin(mut claim: Claim, server: &Server, cast: &Cast) -> Self {
        if let Test::Value(gauge, _) = &mut claim.test {
            gauge.zero(server, cast);
        }
        let (end, held, broke, extent, others) = Default::default();
        Self { claim, start: server.time(), end, held, broke, extent, others }
    }

    pub(super) fn look(&mut self, server: &Server, cast: &Cast) {
        if let (None, Test::Value(gauge, relation)) = (self.end, &mut self.claim.test)
            && let Some(value) = gauge.update(server, cast)
        {
            let (least, most) = self.extent.unwrap_or((value, value));
            self.extent = Some((least.min(value), most.max(value)));
            let first = if relation.holds(value) { &mut self.held } else { &mut self.broke };
            first.get_or_insert_with(|| (server.time(), it_was(value)));
        }
    }

    pub(super) fn hear(&mut self, line: &Line) {
        let Test::Heard(channels, words) = &self.claim.test else { return };
        if !channels.contains(&line.channel) {
            return;
        }
        let quoted = format!("`{:.200}`", line.text);
        if line.text.to_lowercase().contains(words) {
            self.held.get_or_insert((line.time, format!("there was {quoted}")));
        } else if self.others.len() <= MOST_OTHERS && !self.others.contains(&quoted) {
            self.others.push(quoted);
        }
    }

    /// When it failed, and what happened instead.
    pub(super) fn failure(self, end: i32) -> Option<(i32, String)> {
        let Self { claim: Claim { when, test }, held, broke, extent, others, .. } = self;
        let instead = match (when, test, extent) {
            (_, Test::Value(gauge, _), None) => match gauge.source {
                Source::Player(..) => "that player was not in the match".to_owned(),
                Source::Entity(class, _) | Source::Count(class) => format!("there was no {class}"),
            },
            (When::Always, ..) => return broke,
            (When::Never, ..) => return held,
            (When::Ever, ..) if held.is_some() => return None,
            (_, Test::Heard(..), _) => match others.len() {
                0 => "there was nothing of the kind".to_owned(),
                1..=MOST_OTHERS => format!("there was only {}", wording::list(others)),
                _ => format!("there was only {} and more", others[..MOST_OTHERS].join(", ")),
            },
            (When::Ever, _, Some((least, most))) if least < most => {
                format!("it stayed within {}..{}", wording::amount(least), wording::amount(most))
            }
            (_, Test::Value(gauge, relation), _) => {
                let is_wrong = |&value: &f64| relation.holds(value) == (when == When::NotAtEnd);
                it_was(gauge.value.filter(is_wrong)?)
            }
        };
        Some((end, instead))
    }
}

fn it_was(value: f64) -> String {
    format!("it was {}", wording::amount(value))
}
