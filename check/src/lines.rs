//! Which lines of a mod's C have been run, from the edges that its modules took.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use qvmkit_vm::{CodeAddress, Module};

use crate::regions::{Taken, reachable_blocks};

/// By the path of a source file, as the compiler was given it.
pub type LinesRun = BTreeMap<Arc<str>, FileRun>;

/// For each part of a file that has code, the indices of the runs that came to it in either module.
#[derive(Default)]
pub struct FileRun {
    /// By line and name.
    pub functions: BTreeMap<(u32, String), BTreeSet<usize>>,
    /// By number.
    pub lines: BTreeMap<u32, BTreeSet<usize>>,
}

pub(crate) fn run(modules: [&Module; 2], runs: &[&Taken]) -> LinesRun {
    let mut files = LinesRun::new();
    for (side, module) in modules.into_iter().enumerate() {
        let Some(symbols) = module.symbols() else { continue };
        for body in module.function_ids().map(|id| module.unmarked_body(id)) {
            let is_run = Vec::from_iter(runs.iter().map(|taken| taken[side].blocks_run(body)));
            let runs_of =
                |block: usize| Vec::from_iter((0..runs.len()).filter(|&run| is_run[run][block]));
            if let Some((at, name)) = symbols.line(body.entry).zip(symbols.function(body.entry)) {
                let functions = &mut files.entry(at.file.clone()).or_default().functions;
                functions.entry((at.line, name.to_owned())).or_default().extend(runs_of(0));
            }
            for index in reachable_blocks(body).into_iter().map(|block| block.index()) {
                // A block that runs into the next has that one's start for its exit.
                let next = body.blocks.get(index + 1).map_or(u32::MAX, |next| next.start.0);
                let (block, runs) = (&body.blocks[index], runs_of(index));
                let code = (block.start.0..next.min(block.exit_at.0 + 1)).map(CodeAddress);
                for at in code.filter_map(|at| symbols.line(at)) {
                    let lines = &mut files.entry(at.file.clone()).or_default().lines;
                    lines.entry(at.line).or_default().extend(&runs);
                }
            }
        }
    }
    files
}
