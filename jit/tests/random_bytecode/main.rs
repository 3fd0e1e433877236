//! Random bytecode does the same in the interpreter and in the exact JIT, down to the last byte of
//! memory. Set `QVM_SEEDS=FIRST..END` to try more modules, or to repeat one.

mod generator;
mod traps;

use std::collections::HashSet;
use std::env;
use std::mem::discriminant;
use std::ops::Range;

use qvmkit_jit::Jit;
use qvmkit_vm::{
    Engine, Fault, FaultKind, Instance, Interpreter, Limits, Lockstep, Module, Profiler, Program,
    Strict,
};

use crate::traps::Recorder;

const DEFAULT_SEEDS: Range<u64> = 0..1000;

/// Several calls of one instance, so that later ones start from what a fault left behind.
const CALLS: [[i32; 4]; 3] = [[0, 1, 2, 3], [7, -1, 40, 0x4049_0fdb], [i32::MIN, 12, -1, 5]];

struct Run {
    instance: Instance,
    host: Recorder,
}

impl Run {
    fn new(program: &Program, fuel: u64) -> Run {
        let limits = Limits::default().with_time(None).with_fuel(Some(fuel));
        Run { instance: Instance::new(program, limits), host: Recorder::default() }
    }

    fn call(&mut self, arguments: &[i32]) -> Result<i32, Fault> {
        self.instance.call(&mut self.host, arguments)
    }

    fn first_difference(&self, other: &Run) -> Option<usize> {
        let (ours, theirs) =
            (self.instance.memory().as_bytes(), other.instance.memory().as_bytes());
        (ours != theirs).then(|| ours.iter().zip(theirs).take_while(|(a, b)| a == b).count())
    }
}

fn seeds() -> Range<u64> {
    let Ok(text) = env::var("QVM_SEEDS") else { return DEFAULT_SEEDS };
    let (first, end) = text.split_once("..").expect("QVM_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn prepare(engine: &dyn Engine, seed: u64) -> Program {
    let module = Module::new(generator::module(seed));
    let module = module.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    engine.prepare(&module, &traps::intrinsics()).unwrap()
}

/// From too little for one pass through `vmMain` to enough for the stack to overflow.
fn fuel(seed: u64) -> u64 {
    [150, 2_000, 20_000, 200_000][seed as usize % 4]
}

fn describe(result: &Result<i32, Fault>) -> Result<i32, String> {
    result.as_ref().copied().map_err(|fault| format!("{fault}\n{}", fault.backtrace()))
}

fn agrees_with_the_interpreter(engine: &dyn Engine, seeds: impl Iterator<Item = u64>) {
    for seed in seeds {
        let mut reference = Run::new(&prepare(&Interpreter, seed), fuel(seed));
        let mut other = Run::new(&prepare(engine, seed), fuel(seed));
        for arguments in &CALLS {
            let (expected, found) = (reference.call(arguments), other.call(arguments));
            assert_eq!(describe(&found), describe(&expected), "seed {seed}");
            assert_eq!(other.host.calls, reference.host.calls, "seed {seed}");
            assert_eq!(other.first_difference(&reference), None, "memory, seed {seed}");
        }
    }
}

#[test]
fn the_exact_jit_agrees_with_the_interpreter() {
    agrees_with_the_interpreter(&Jit::exact(), seeds());
}

#[test]
fn so_it_does_while_it_changes_tiers() {
    agrees_with_the_interpreter(&Jit::exact().impatient(), seeds().step_by(3));
}

#[test]
fn so_do_the_engines_that_watch() {
    agrees_with_the_interpreter(&Strict::default(), seeds().step_by(3));
    agrees_with_the_interpreter(&Profiler::default(), seeds().step_by(7));
    agrees_with_the_interpreter(&Lockstep::new(Interpreter, Jit::exact()), seeds().step_by(5));
}

#[test]
fn marking_edges_changes_nothing_and_every_engine_marks_the_same() {
    for seed in seeds().step_by(3) {
        let plain = prepare(&Interpreter, seed);
        let marked = plain.module().clone().marking_edges();
        let engines: [&dyn Engine; 3] = [&Interpreter, &Jit::exact(), &Strict::default()];
        let programs = engines.map(|engine| engine.prepare(&marked, &traps::intrinsics()).unwrap());
        let mut reference = Run::new(&plain, fuel(seed));
        let mut runs = programs.map(|program| Run::new(&program, fuel(seed)));
        for arguments in &CALLS {
            let expected = describe(&reference.call(arguments));
            for run in &mut runs {
                assert_eq!(describe(&run.call(arguments)), expected, "seed {seed}");
                assert_eq!(run.first_difference(&reference), None, "memory, seed {seed}");
            }
        }
        let [first, others @ ..] = runs.each_ref().map(|run| run.instance.memory().marks());
        assert!(first.contains(&1) && others == [first; 2], "marks, seed {seed}");
    }
}

/// The optimising JIT promises nothing about the results of such code, except to come back.
#[test]
fn the_optimising_jit_survives_and_repeats_itself() {
    for seed in seeds() {
        let program = prepare(&Jit::new(), seed);
        let [mut first, mut second] = [(); 2].map(|()| Run::new(&program, fuel(seed)));
        for arguments in &CALLS {
            let results = [first.call(arguments), second.call(arguments)];
            assert_eq!(describe(&results[0]), describe(&results[1]), "seed {seed}");
        }
    }
}

#[test]
fn the_modules_end_in_every_way() {
    let results: Vec<_> = DEFAULT_SEEDS
        .map(|seed| Run::new(&prepare(&Interpreter, seed), fuel(seed)).call(&CALLS[0]))
        .collect();
    let faults = results.iter().filter_map(|result| result.as_ref().err());
    let kinds: HashSet<_> = faults.map(|fault| discriminant::<FaultKind>(fault.kind())).collect();
    // Division by zero, overflow, bad call, bad jump, UNDEF, bad range, unknown trap and fuel.
    assert_eq!(kinds.len(), 8);
    assert!(results.iter().filter(|result| result.is_ok()).count() > results.len() / 3);
}
