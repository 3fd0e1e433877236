//! Which ways a run has taken through a module's code.
//!
//! A [marked](crate::Module::marking_edges) module sets a byte for each edge as it takes it. The bytes
//! lie past the engine's scratch space, where no guest address reaches.

use super::{Block, BlockId, Body, Effect, Exit, Statement};
use crate::bytecode::CodeAddress;

/// One way out of a branch, or the way into a function or a `case`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge(pub u32);

impl Edge {
    pub(crate) const PER_INSTRUCTION: u32 = 2;

    /// Out of the branch at this instruction.
    pub fn out_of(branch: CodeAddress, is_taken: bool) -> Self {
        Self(branch.0 * Self::PER_INSTRUCTION + u32::from(is_taken))
    }

    /// Into the function or the case that starts here. Neither starts with a branch.
    pub fn entering(start: CodeAddress) -> Self {
        Self::out_of(start, false)
    }

    /// The branch, or the start.
    pub fn at(self) -> CodeAddress {
        CodeAddress(self.0 / Self::PER_INSTRUCTION)
    }
}

/// A set of one module's edges.
#[derive(Clone, Debug, Default)]
pub struct Edges(Vec<u8>);

impl Edges {
    /// Adds the [marks](crate::Memory::marks) of a run.
    pub fn add(&mut self, marks: &[u8]) {
        self.0.resize(marks.len().max(self.0.len()), 0);
        self.0.iter_mut().zip(marks).for_each(|(own, mark)| *own |= mark);
    }

    /// Adds another set.
    pub fn merge(&mut self, other: &Self) {
        self.add(&other.0);
    }

    /// Returns whether it is new.
    pub fn insert(&mut self, edge: Edge) -> bool {
        self.0.resize((edge.0 as usize + 1).max(self.0.len()), 0);
        std::mem::replace(&mut self.0[edge.0 as usize], 1) == 0
    }

    /// Whether it has been taken.
    pub fn contains(&self, edge: Edge) -> bool {
        self.0.get(edge.0 as usize).is_some_and(|&mark| mark != 0)
    }

    /// In the order of the code.
    pub fn iter(&self) -> impl Iterator<Item = Edge> {
        (0..).zip(&self.0).filter(|(_, mark)| **mark != 0).map(|(index, _)| Edge(index))
    }

    /// Whether each block of a function that is not marked has been run.
    pub fn blocks_run(&self, body: &Body) -> Vec<bool> {
        let mut is_run = vec![false; body.blocks.len()];
        for (_, mut block) in edges(body).filter(|&(edge, _)| self.contains(edge)) {
            while !std::mem::replace(&mut is_run[block.index()], true)
                && let Exit::Jump(next) = body.blocks[block.index()].exit
            {
                block = next;
            }
        }
        is_run
    }
}

/// The function's entry and its cases.
fn entrances(body: &Body) -> impl Iterator<Item = (Edge, BlockId)> {
    let starts = [(body.entry, BlockId(0))].into_iter().chain(body.cases.iter().copied());
    starts.map(|(start, block)| (Edge::entering(start), block))
}

fn branches(block: &Block) -> Option<[(Edge, BlockId); 2]> {
    let Exit::Branch { then, otherwise, .. } = block.exit else { return None };
    Some([(true, then), (false, otherwise)].map(|(is, to)| (Edge::out_of(block.exit_at, is), to)))
}

/// Each with the block that it leads to.
fn edges(body: &Body) -> impl Iterator<Item = (Edge, BlockId)> {
    entrances(body).chain(body.blocks.iter().filter_map(branches).flatten())
}

/// Has a function mark its edges. A branch to a block with other ways in goes by a *detour*: a block
/// of its own, just after the branch, that only leaves the mark.
pub(crate) fn mark_edges(body: &mut Body) {
    let mut ways_in = vec![0; body.blocks.len()];
    let successors = body.blocks.iter().flat_map(|block| block.exit.successors(&body.cases));
    successors.for_each(|block| ways_in[block.index()] += 1);
    let is_shared = |&(_, target): &(Edge, BlockId)| ways_in[target.index()] > 1;
    let mark = |edge: Edge| Statement { at: edge.at(), effect: Effect::Mark(edge) };

    let direct = body.blocks.iter().filter_map(branches).flatten().filter(|way| !is_shared(way));
    for (edge, target) in Vec::from_iter(entrances(body).chain(direct)) {
        body.blocks[target.index()].statements.insert(0, mark(edge));
    }

    let detours = |block: &Block| branches(block).into_iter().flatten().rev().filter(is_shared);
    let places = body.blocks.iter().scan(0, |next, block| {
        Some(BlockId(std::mem::replace(next, *next + 1 + detours(block).count() as u32)))
    });
    let places = Vec::from_iter(places);
    for mut block in std::mem::take(&mut body.blocks) {
        let (at, detours) = (block.exit_at, Vec::from_iter(detours(&block)));
        let first_detour = body.blocks.len() + 1;
        let way = |is_taken, target: BlockId| {
            let detour = detours.iter().position(|&(edge, _)| edge == Edge::out_of(at, is_taken));
            detour.map_or(places[target.index()], |index| BlockId((first_detour + index) as u32))
        };
        match &mut block.exit {
            Exit::Jump(target) => *target = places[target.index()],
            Exit::Branch { then, otherwise, .. } => {
                (*then, *otherwise) = (way(true, *then), way(false, *otherwise));
            }
            Exit::Switch(_) | Exit::Return(_) | Exit::Undefined => {}
        }
        body.blocks.push(block);
        body.blocks.extend(detours.into_iter().map(|(edge, target)| Block {
            start: at,
            fuel: 0,
            statements: vec![mark(edge)],
            exit: Exit::Jump(places[target.index()]),
            exit_at: at,
        }));
    }
    body.cases.iter_mut().for_each(|(_, case)| *case = places[case.index()]);
}
