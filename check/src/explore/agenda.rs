//! The ideas that wait for their turn.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use qvmkit_vm::{Edge, Edges};

use super::trial::Idea;

/// The first is the most urgent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// It bears on the code that the search prefers.
    Central,
    /// cgame may know of it, or a player can do it.
    Shared,
    /// A thing in a map, or another way through the game's code.
    Likely,
    Remote,
}

/// Each idea may have a purpose: an edge of the game's that it is to take.
#[derive(Default)]
pub(super) struct Agenda(BTreeMap<Urgency, VecDeque<(Idea, Option<Edge>)>>);

impl Agenda {
    pub(super) fn push(&mut self, urgency: Urgency, idea: Idea, purpose: Option<Edge>) {
        self.0.entry(urgency).or_default().push_back((idea, purpose));
    }

    /// It passes over those whose purpose another trial has served.
    pub(super) fn pop(&mut self, taken: &Edges) -> Option<Idea> {
        let mut all = std::iter::from_fn(|| self.0.values_mut().find_map(VecDeque::pop_front));
        all.find(|(_, purpose)| purpose.is_none_or(|edge| !taken.contains(edge)))
            .map(|(idea, _)| idea)
    }

    /// A small effort gets through only some of a list, and another seed should give it others.
    pub(super) fn shuffle(&mut self, dice: &mut Rng) {
        self.0.values_mut().for_each(|list| dice.shuffle(list.make_contiguous()));
    }
}
