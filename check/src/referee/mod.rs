//! Does the match do what its scenario expects?
//!
//! The text of an expectation is parsed into a `claim`, with the mod's `names`. The driver marks
//! where its `span` begins and ends, in step with the player's usercmds. In between, a `gauge` reads
//! the server. Unlike an oracle, the referee sees the ticks of all players.

mod claim;
mod gauge;
mod names;
mod span;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use qvmkit_match::{Event, Order, Tick};
use qvmkit_protocol::ClientNumber;
use qvmkit_syscalls::{Level, Server};
use qvmkit_vm::Module;

use self::claim::{Claim, Test};
use self::gauge::Cast;
use self::names::Names;
use self::span::Span;
use crate::diagnosis::{Observation, wording};
use crate::driver::{LEAD, role_names};
use crate::policy::Impact;
use crate::report::{Cause, Channel, Evidence, Kind, Line, Unmet};
use crate::subject::Namer;
use crate::transcript::Listener;
use crate::{Scenario, ScenarioError};

const KEPT_LINES: usize = 1000;
/// A failure shows so many lines of the console, from no longer before its span and after itself.
const SHOWN_LINES: usize = 10;
const CONTEXT_MS: i32 = 500;

#[derive(Clone, Default)]
pub(crate) struct Referee {
    /// All three are by the offset of an expectation in its scenario.
    expected: Arc<BTreeMap<usize, Expected>>,
    spans: BTreeMap<usize, Span>,
    /// With its first failure, for each that has been judged.
    judged: BTreeMap<usize, Option<Unmet>>,
    cast: Cast,
    listener: Listener,
    lines: VecDeque<Line>,
}

struct Expected {
    claim: Claim,
    text: String,
    line: usize,
    scene: String,
}

impl Referee {
    pub(crate) fn new(
        scenario: &Scenario,
        modules: [&Module; 2],
        level: &Level,
    ) -> Result<Self, ScenarioError> {
        let script = &scenario.script;
        let names = std::cell::LazyCell::new(|| Names::new(script, modules, level));
        let (mut expected, mut cast) = (BTreeMap::new(), Cast::default());
        for scene in &script.scenes {
            let parts = role_names(script).enumerate().take(1 + script.players.len());
            let steps = parts.flat_map(|(role, name)| {
                let others = scene.players.get(name).map_or(&[][..], |part| &part.steps);
                let steps = if role == LEAD { &scene.steps } else { others };
                steps.iter().map(move |step| (role, &step.expect))
            });
            for (role, expectations) in steps.chain([(LEAD, &scene.expect)]) {
                for each in expectations {
                    let claim = Claim::parse(each.text(), role, &names);
                    let claim = claim.map_err(|problem| scenario.error(each, problem))?;
                    if let Test::Value(gauge, _) = &claim.test {
                        cast.add(gauge);
                    }
                    let (text, line) = (each.text().to_owned(), scenario.lines.at(each.offset()));
                    let scene = scene.name.clone();
                    expected.insert(each.offset(), Expected { claim, text, line, scene });
                }
            }
        }
        Ok(Self { expected: expected.into(), cast, ..Self::default() })
    }

    /// Tells it which client plays each role.
    pub(crate) fn introduce(&mut self, players: impl Iterator<Item = (usize, ClientNumber)>) {
        if !self.expected.is_empty() {
            self.cast.players = players.collect();
        }
    }

    pub(crate) fn observe(
        &mut self,
        tick @ Tick { server, player, event }: Tick<'_>,
        namer: &Namer,
    ) {
        let Some(&lead) = self.cast.players.get(&LEAD) else { return };
        let is_lead = player.number() == lead;
        if is_lead {
            self.listen(tick);
        }
        match event {
            Event::Order(&Order::Begin(key)) => self.begin(key, tick),
            Event::Order(&Order::End(key)) if let Some(span) = self.spans.get_mut(&key) => {
                span.look(server, &self.cast);
                span.end.get_or_insert(server.time());
            }
            Event::Frame if is_lead => {
                self.cast.follow(server, namer);
                self.look(server);
            }
            Event::Think(_) => self.look(server),
            // What comes of a span is heard once the next snapshot has been drawn.
            Event::Drawn(time) if is_lead => self.close(|end| end + server.frame_time() <= time),
            _ => {}
        }
    }

    /// In a match that `is_complete`, it is a failure never to have come to an expectation.
    pub(crate) fn conclude(&mut self, is_complete: bool) -> impl Iterator<Item = Observation> {
        self.close(|_| true);
        let Self { expected, judged, .. } = &*self;
        let failures = expected.iter().filter_map(move |(key, expected)| {
            let unreached =
                || expected.unmet(0, "the match never came to it".to_owned(), Vec::new());
            judged.get(key).cloned().unwrap_or_else(|| is_complete.then(unreached))
        });
        failures.map(observation)
    }

    /// How many expectations have been judged.
    pub(crate) fn count(&self) -> u64 {
        self.judged.len() as u64
    }

    fn listen(&mut self, tick: Tick<'_>) {
        for line in self.listener.hear(tick) {
            self.spans.values_mut().for_each(|span| span.hear(&line));
            self.lines.push_back(line);
        }
        self.lines.drain(..self.lines.len().saturating_sub(KEPT_LINES));
    }

    fn look(&mut self, server: &Server) {
        self.spans.values_mut().for_each(|span| span.look(server, &self.cast));
    }

    fn begin(&mut self, key: usize, Tick { server, player, .. }: Tick<'_>) {
        match self.spans.get(&key).map(|span| span.end) {
            // A scene begins again with each weapon, and ends only once.
            Some(None) => return,
            Some(Some(_)) => self.judge(key),
            None => {}
        }
        let mut span = Span::begin(self.expected[&key].claim.clone(), server, &self.cast);
        // The client is ahead of the server, and has already predicted how the span begins.
        let start = server.player(player.number()).unwrap_or_default().command_time;
        let is_predicted = |line: &&Line| {
            matches!(line.channel, Channel::Cgame | Channel::Sound) && line.time > start
        };
        self.lines.iter().filter(is_predicted).for_each(|line| span.hear(line));
        self.spans.insert(key, span);
    }

    fn close(&mut self, is_due: impl Fn(i32) -> bool) {
        let due = self.spans.iter().filter(|(_, span)| span.end.is_some_and(&is_due));
        Vec::from_iter(due.map(|(&key, _)| key)).into_iter().for_each(|key| self.judge(key));
    }

    fn judge(&mut self, key: usize) {
        let Some(span @ Span { start, end: Some(end), .. }) = self.spans.remove(&key) else {
            return;
        };
        let failure = span.failure(end).map(|(time, instead)| {
            let around = start - CONTEXT_MS..=time + CONTEXT_MS;
            let near = |line: &&Line| line.channel.is_on_console() && around.contains(&line.time);
            let last = Vec::from_iter(self.lines.iter().rev().filter(near).take(SHOWN_LINES));
            let console = last.into_iter().rev().map(Line::to_string).collect();
            self.expected[&key].unmet(time, instead, console)
        });
        let first = self.judged.entry(key).or_default();
        *first = first.take().or(failure);
    }
}

impl Expected {
    fn unmet(&self, time: i32, actual: String, console: Vec<String>) -> Unmet {
        let (expected, scene) = (self.text.clone(), self.scene.clone());
        Unmet { line: self.line, expected, actual, scene, time, console }
    }
}

fn observation(unmet: Unmet) -> Observation {
    let Unmet { line, expected, actual, scene, time, .. } = &unmet;
    let summary = format!("line {line}: expected `{expected}`, but {actual}");
    let when = match time {
        0 => format!("The scene \"{scene}\" was left out, as for a weapon that is not to be had."),
        _ => format!("At {}, in the scene \"{scene}\".", wording::moment(*time)),
    };
    Observation::new(Kind::Expectation, Impact::Ordinary, summary, Evidence::Unmet(unmet))
        .details([when])
        .caused_by(Cause::Unknown, "Mend the mod or the expectation. `--html` shows the match.")
}
