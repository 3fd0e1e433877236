//! Where a module spends its time.
//!
//! Reading the clock at every call would cost more than most functions do. So each call stack's
//! operations are counted exactly, and the time of the whole run is shared out in proportion. Traps
//! are timed one by one.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::walker::{Event, Guest, Observer, walk};
use crate::bytecode::CodeAddress;
use crate::ir::{Exit, Expr};
use crate::module::Module;
use crate::runtime::{Activation, Engine, EngineError, Executable, Fault, Intrinsics, Program};
use crate::sync::lock;

/// Deeper calls are counted in the function at this depth.
const MAX_DEPTH: usize = 128;
/// Further call stacks are counted in their callers.
const MAX_STACKS: usize = 100_000;

/// Something that can be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Routine {
    /// The function that starts here.
    Function(CodeAddress),
    /// The trap with this number.
    Trap(u32),
}

/// What was spent in one call stack, not counting the calls that it made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// Outermost first.
    pub stack: Vec<Routine>,
    /// How often it was entered.
    pub calls: u64,
    /// The time in its innermost routine.
    pub time: Duration,
}

/// One module's profile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The module.
    pub module: Module,
    /// One for each call stack.
    pub samples: Vec<Sample>,
}

/// An engine that computes what the interpreter does, over ten times slower, and keeps a
/// [`Profile`] of each module. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Profiler {
    trees: Arc<Mutex<Vec<Arc<Profiled>>>>,
}

impl Profiler {
    /// Ends the profile of each program that has been prepared since the last time.
    pub fn take_profiles(&self) -> Vec<Profile> {
        let profile = |profiled: Arc<Profiled>| Profile {
            module: profiled.module.clone(),
            samples: lock(&profiled.tree).samples(),
        };
        lock(&self.trees).drain(..).map(profile).collect()
    }
}

impl Engine for Profiler {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        let (intrinsics, tree) = (intrinsics.clone(), Mutex::default());
        let profiled = Arc::new(Profiled { module: module.clone(), intrinsics, tree });
        lock(&self.trees).push(profiled.clone());
        Ok(Program::new(module, profiled))
    }
}

#[derive(Debug)]
struct Profiled {
    module: Module,
    intrinsics: Intrinsics,
    tree: Mutex<Tree>,
}

#[derive(Debug, Default)]
struct Tree {
    nodes: Vec<Node>,
    children: HashMap<(Option<usize>, Routine), usize>,
    /// The time outside traps.
    guest_time: Duration,
}

#[derive(Debug)]
struct Node {
    parent: Option<usize>,
    routine: Routine,
    calls: u64,
    operations: u64,
    trap_time: Duration,
}

impl Tree {
    fn enter(&mut self, stack: &[usize], routine: Routine) -> usize {
        let parent = stack.last().copied();
        let known = self.children.get(&(parent, routine)).copied();
        let is_full = stack.len() >= MAX_DEPTH || self.nodes.len() >= MAX_STACKS;
        let node = match (known, parent) {
            (Some(node), _) => node,
            (None, Some(parent)) if is_full => return parent,
            (None, _) => {
                self.children.insert((parent, routine), self.nodes.len());
                self.nodes.push(Node {
                    parent,
                    routine,
                    calls: 0,
                    operations: 0,
                    trap_time: Duration::ZERO,
                });
                self.nodes.len() - 1
            }
        };
        self.nodes[node].calls += 1;
        node
    }

    fn samples(&self) -> Vec<Sample> {
        let operations = self.nodes.iter().map(|node| node.operations).sum::<u64>().max(1);
        let sample = |node: &Node| {
            let path = std::iter::successors(Some(node), |node| Some(&self.nodes[node.parent?]));
            let mut stack: Vec<_> = path.map(|node| node.routine).collect();
            stack.reverse();
            let share = self.guest_time.mul_f64(node.operations as f64 / operations as f64);
            Sample { stack, calls: node.calls, time: node.trap_time + share }
        };
        self.nodes.iter().map(sample).collect()
    }
}

thread_local! {
    /// All the time that this thread has accounted for. What a trap or a call adds to it while it
    /// runs was spent in the calls nested in it.
    static ACCOUNTED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Measures a stretch of time, without the stretches that are measured inside it.
#[derive(Clone, Copy)]
struct Span {
    start: Instant,
    accounted: Duration,
}

impl Span {
    fn start() -> Self {
        Self { start: Instant::now(), accounted: ACCOUNTED.get() }
    }

    fn end(self) -> Duration {
        let own = self.start.elapsed().saturating_sub(ACCOUNTED.get() - self.accounted);
        ACCOUNTED.set(ACCOUNTED.get() + own);
        own
    }
}

impl Executable for Arc<Profiled> {
    fn takes_notes(&self) -> bool {
        true
    }

    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        let span = Span::start();
        let mut counter =
            Counter { tree: &self.tree, stack: Vec::new(), operations: 0, trap: span };
        let result = walk(&self.intrinsics, activation, &mut counter);
        counter.settle().guest_time += span.end();
        result
    }
}

struct Counter<'a> {
    tree: &'a Mutex<Tree>,
    stack: Vec<usize>,
    /// Those of the innermost function that are not yet in the tree.
    operations: u64,
    trap: Span,
}

impl<'a> Counter<'a> {
    fn count<'e>(&mut self, operands: impl Iterator<Item = &'e Expr>) {
        self.operations += 1;
        operands.for_each(|operand| operand.walk(&mut |_| self.operations += 1));
    }

    fn settle(&mut self) -> MutexGuard<'a, Tree> {
        let mut tree = lock(self.tree);
        if let Some(&node) = self.stack.last() {
            tree.nodes[node].operations += std::mem::take(&mut self.operations);
        }
        tree
    }

    fn enter(&mut self, routine: Routine) {
        let node = self.settle().enter(&self.stack, routine);
        self.stack.push(node);
    }
}

impl Observer for Counter<'_> {
    fn observe(&mut self, event: Event<'_>, guest: &Guest<'_>) {
        match event {
            Event::Entered => self.enter(Routine::Function(guest.at())),
            Event::Effect(effect) => self.count(effect.operands()),
            Event::Exit(exit) => {
                self.count(exit.operands());
                if let Exit::Return(_) = exit {
                    drop(self.settle());
                    self.stack.pop();
                }
            }
            Event::Answered(..) => {}
            Event::TrapStarts(number) => {
                self.enter(Routine::Trap(number));
                self.trap = Span::start();
            }
            Event::TrapEnded => {
                let (time, node) = (self.trap.end(), self.stack.pop().expect("the trap started"));
                lock(self.tree).nodes[node].trap_time += time;
            }
        }
    }
}
