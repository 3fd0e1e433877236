//! The edges that a search has taken, and the trials that were first to take them.

use std::collections::BTreeSet;
use std::iter::zip;

use fastrand::Rng;
use qvmkit_vm::{CodeAddress, Edge, Module};

use super::stage::Outcome;
use super::trial::Trial;
use crate::Check;
use crate::contract::Listing;
use crate::regions::{Functions, Taken};

/// What a new edge is worth: anywhere, in code that bears on a prediction, and in code that differs.
const WORTH: [u32; 3] = [1, 8, 32];
/// A trial that runs a whole new function is not a hundred times as good for that.
const MOST_WORTH: u32 = 128;
/// A seed is played again each time that it is used.
const MOST_SCENES: usize = 5;

/// Each array has the game's and cgame's.
pub(super) struct Corpus {
    modules: [Module; 2],
    pub(super) taken: Taken,
    /// The functions that bear on a prediction.
    central: [Functions; 2],
    /// Those that differ from their other copy, or from an older build's.
    differing: [Functions; 2],
    seeds: Vec<Seed>,
}

struct Seed {
    trial: Trial,
    worth: u32,
    uses: u32,
}

/// What was new in a trial.
#[derive(Default)]
pub(super) struct News {
    /// The functions in which it took a new edge.
    pub(super) functions: [Functions; 2],
    pub(super) worth: u32,
    /// Whether one was in code that the search prefers.
    pub(super) is_central: bool,
}

impl Corpus {
    pub(super) fn new(check: &Check, old: Option<&Check>) -> Self {
        let modules = check.modules();
        let copies = check.contract.shared.iter().filter(|(at, _)| check.contract.differs_at(**at));
        let (in_cgame, in_game) = copies.map(|(&at, &copy)| (at, copy)).unzip();
        let mut differing: [Functions; 2] = [in_game, in_cgame];
        for (side, old) in old.into_iter().flat_map(Check::modules).enumerate() {
            differing[side].extend(new_functions(modules[side], old));
        }
        let (modules, mut central) = (modules.map(Module::clone), check.regions.functions());
        central[0].extend(check.regions.counterparts());
        Self { modules, taken: Taken::default(), central, differing, seeds: Vec::new() }
    }

    /// Keeps the trial if it has taken a new edge.
    pub(super) fn add(&mut self, Outcome { trial, edges, is_sound, .. }: &Outcome) -> News {
        let mut news = News::default();
        for (side, edges) in edges.iter().enumerate() {
            for &edge in edges {
                let is_new = self.taken[side].insert(edge);
                let Some(entry) = self.function_of(side, edge).filter(|_| is_new) else { continue };
                let rank = self.rank(side, entry);
                news.functions[side].insert(entry);
                (news.worth, news.is_central) =
                    (news.worth + WORTH[rank], news.is_central || rank > 0);
            }
        }
        if news.worth > 0 && *is_sound && trial.scenes.len() <= MOST_SCENES {
            self.seeds.push(Seed {
                trial: trial.clone(),
                worth: news.worth.min(MOST_WORTH),
                uses: 0,
            });
        }
        news
    }

    /// A trial to go on from. Each is worth less for having been used.
    pub(super) fn pick(&mut self, dice: &mut Rng) -> Trial {
        let weight = |seed: &Seed| u64::from((seed.worth * 64).div_ceil(1 + seed.uses));
        let mut lot = dice.u64(..=self.seeds.iter().map(weight).sum::<u64>());
        for seed in &mut self.seeds {
            let Some(rest) = lot.checked_sub(weight(seed)) else {
                seed.uses += 1;
                return seed.trial.clone();
            };
            lot = rest;
        }
        Trial::default()
    }

    /// Whether the search prefers this function of the game's.
    pub(super) fn prefers(&self, entry: CodeAddress) -> bool {
        self.rank(0, entry) > 0
    }

    /// Those of an outcome's edges that lie in code which it prefers, each with its side.
    pub(super) fn central_edges(&self, outcome: &Outcome) -> BTreeSet<(usize, Edge)> {
        let edges =
            zip(0.., &outcome.edges).flat_map(|(side, all)| all.iter().map(move |&e| (side, e)));
        let is_central = |&(side, edge): &(usize, Edge)| {
            self.function_of(side, edge).is_some_and(|entry| self.rank(side, entry) > 0)
        };
        edges.filter(is_central).collect()
    }

    fn function_of(&self, side: usize, edge: Edge) -> Option<CodeAddress> {
        Some(self.modules[side].function_at(edge.at())?.entry)
    }

    /// An index into [`WORTH`].
    fn rank(&self, side: usize, entry: CodeAddress) -> usize {
        let sets = [&self.central[side], &self.differing[side]];
        sets.iter().rposition(|set| set.contains(&entry)).map_or(0, |index| index + 1)
    }
}

/// Those whose opcodes no function of the old module has.
fn new_functions(new: &Module, old: &Module) -> Functions {
    let known = BTreeSet::from_iter(old.functions().iter().map(|&each| Listing(old).shape(each)));
    let functions =
        new.functions().iter().filter(|&&each| !known.contains(&Listing(new).shape(each)));
    let functions = Functions::from_iter(functions.map(|each| each.entry));
    // With another compiler, all of them are new and none is special.
    if functions.len() * 2 > new.functions().len() { Functions::new() } else { functions }
}
