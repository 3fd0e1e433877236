//! The parts of the modules in which the two can disagree, and how much of each has been run.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use qvmkit_syscalls::Side;
use qvmkit_vm::backend::{BlockId, Body};
use qvmkit_vm::{CodeAddress, Edges, Module};

use crate::contract::{Contract, Listing};
use crate::report::CodeCoverage;
use crate::stock;

/// The game's edges and cgame's.
pub(crate) type Taken = [Edges; 2];
/// By their entries.
pub(crate) type Functions = BTreeSet<CodeAddress>;

/// All but `thinking` are cgame's functions.
pub(crate) struct Regions {
    modules: [Module; 2],
    /// With the game's copy of each.
    shared: BTreeMap<CodeAddress, CodeAddress>,
    /// What only serves to move a player.
    movement: Functions,
    /// What only serves to predict, and is cgame's own.
    prediction: Functions,
    /// The game's movement code, and its functions that set that up.
    thinking: Functions,
    /// What traces for another purpose than to move the player, as to draw a shot.
    pub(crate) tracing: Functions,
}

impl Regions {
    pub(crate) fn new(modules: [&Module; 2], contract: &Contract) -> Self {
        let ([game, cgame], shared) = (modules.map(Listing), contract.shared.clone());
        let steps = cgame.trap_callers(Side::Cgame, stock::MOVEMENT_TRAP);
        let readers = cgame.trap_callers(Side::Cgame, stock::INPUT_TRAP);
        let around = with_callers(cgame, steps.clone());
        let moves = |entry: &CodeAddress| {
            if steps.is_empty() { shared.contains_key(entry) } else { steps.contains(entry) }
        };
        let predicts = |reader: &CodeAddress| cgame.call_tree([reader.0]).iter().any(moves);
        let predictors = readers.into_iter().filter(predicts).collect();
        let roots = around.into_iter().filter(|entry| shared.contains_key(entry)).chain(steps);
        let movement = cgame.own_tree(&roots.collect());
        let mut prediction = &cgame.own_tree(&predictors) - &movement;
        prediction.retain(|entry| !shared.contains_key(entry));

        let steps = game.trap_callers(Side::Game, stock::MOVEMENT_TRAP);
        let thinking = &game.own_tree(&steps) | &with_callers(game, steps);
        let tracing =
            &with_callers(cgame, cgame.trap_callers(Side::Cgame, stock::TRACE_TRAP)) - &movement;
        Self {
            modules: modules.map(Module::clone),
            shared,
            movement,
            prediction,
            thinking,
            tracing,
        }
    }

    /// The functions of the game and of cgame that bear on a prediction.
    pub(crate) fn functions(&self) -> [Functions; 2] {
        let game = self.shared.values().chain(&self.thinking);
        let cgame = self.shared.keys().chain(&self.movement).chain(&self.prediction);
        [game.copied().collect(), cgame.copied().collect()]
    }

    /// The game's own functions that do with shared code what cgame predicts, as to pick an item up.
    pub(crate) fn counterparts(&self) -> Functions {
        /// A shared function with more callers is a tool, such as one that measures a vector.
        const FEW: usize = 3;
        let [game, cgame] = self.modules.each_ref().map(Listing);
        let callers =
            |side: Listing<'_>, entry| side.callers(|callee| callee.code() == Some(entry));
        let predicting = self
            .shared
            .iter()
            .filter(|&(&entry, _)| !callers(cgame, entry).is_disjoint(&self.prediction));
        let users = predicting.map(|(_, &copy)| callers(game, copy));
        users.filter(|users| users.len() <= FEW).flatten().collect()
    }

    /// By name, for the regions that the mod is known to have.
    pub(crate) fn coverage(&self, taken: &Taken) -> BTreeMap<String, CodeCoverage> {
        let shared = self.shared.keys().copied().collect();
        [("movement", &self.movement), ("prediction", &self.prediction), ("shared", &shared)]
            .into_iter()
            .filter(|(_, functions)| !functions.is_empty())
            .map(|(name, functions)| (name.to_owned(), self.count(functions, taken)))
            .collect()
    }

    fn count(&self, functions: &Functions, taken: &Taken) -> CodeCoverage {
        let [game, cgame] = &self.modules;
        let mut coverage = CodeCoverage::default();
        for (entry, code) in functions.iter().filter_map(|&at| Some((at, body(cgame, at)?))) {
            let mut is_run = taken[1].blocks_run(code);
            let copy = self.shared.get(&entry).and_then(|&copy| body(game, copy));
            // Some of the shared code is only ever run by one side.
            if let Some(copy) = copy.filter(|copy| copy.blocks.len() == code.blocks.len()) {
                zip(&mut is_run, taken[0].blocks_run(copy)).for_each(|(own, its)| *own |= its);
            }
            coverage.blocks += reachable_blocks(code).len() as u64;
            coverage.run += is_run.iter().filter(|&&is_run| is_run).count() as u64;
            let name = Listing(cgame).function_name(entry).filter(|_| !is_run[0]);
            coverage.unreached.extend(name.map(str::to_owned));
        }
        coverage
    }
}

pub(crate) fn body(module: &Module, entry: CodeAddress) -> Option<&Body> {
    Some(module.unmarked_body(module.function_id(entry)?))
}

/// Two levels up: past what cuts a usercmd into steps, to what fills in its arguments.
fn with_callers(side: Listing<'_>, functions: Functions) -> Functions {
    (0..2).fold(functions, |all, _| {
        &all | &side.callers(|callee| callee.code().is_some_and(|entry| all.contains(&entry)))
    })
}

/// Compilers leave blocks behind that nothing jumps to.
pub(crate) fn reachable_blocks(body: &Body) -> BTreeSet<BlockId> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![BlockId(0)]);
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            pending.extend(body.blocks[block.index()].exit.successors(&body.cases));
        }
    }
    seen
}
