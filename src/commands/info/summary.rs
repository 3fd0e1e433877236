//! The facts about a module. Their names are those of `--json`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use qvmkit_mods::{Located, ModuleKind, RealEngine};
use qvmkit_vm::{Function, Module, Version};
use serde::Serialize;

use super::stack::deepest_chain;
use crate::modules::Names;

/// How many functions each ranking shows.
const RANKED: usize = 5;

#[derive(Serialize)]
pub(super) struct Summary {
    pub(super) file: String,
    pub(super) kind: String,
    pub(super) format: u32,
    pub(super) has_symbols: bool,
    pub(super) instructions: usize,
    pub(super) functions: usize,
    pub(super) segments: Segments,
    pub(super) memory: u32,
    pub(super) stack: Stack,
    pub(super) engines: Vec<Verdict>,
    pub(super) warnings: Vec<String>,
    pub(super) largest_functions: Vec<Ranked>,
    pub(super) largest_frames: Vec<Ranked>,
    pub(super) traps: Vec<TrapUse>,
}

#[derive(Serialize)]
pub(super) struct Verdict {
    pub(super) engine: &'static str,
    loads: bool,
    pub(super) reason: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Segments {
    pub(super) data: usize,
    pub(super) lit: usize,
    pub(super) bss: u32,
}

#[derive(Serialize)]
pub(super) struct Stack {
    pub(super) bytes: u64,
    pub(super) chain: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Ranked {
    pub(super) name: String,
    entry: u32,
    pub(super) size: u32,
}

#[derive(Serialize)]
pub(super) struct TrapUse {
    number: u32,
    pub(super) name: String,
    call_sites: usize,
}

impl Summary {
    pub(super) fn of(located: &Located) -> Self {
        let module = &located.module;
        let (image, kind) = (module.image(), ModuleKind::of(module));
        let names = Names::new(module, kind);
        let chain = deepest_chain(module);
        let verdict = |engine: RealEngine| {
            let reason = engine.refusal(located);
            Verdict { engine: engine.name(), loads: reason.is_none(), reason }
        };
        Self {
            file: located.origin.to_string(),
            kind: kind.to_string(),
            format: if image.version == Version::V1 { 1 } else { 2 },
            has_symbols: module.symbols().is_some(),
            instructions: image.code.len(),
            functions: module.functions().len(),
            segments: Segments { data: image.data.len(), lit: image.lit.len(), bss: image.bss_len },
            memory: module.memory_size(),
            stack: Stack {
                bytes: chain.iter().map(|function| u64::from(function.frame)).sum(),
                chain: chain.iter().map(|function| names.function(function.entry)).collect(),
            },
            engines: RealEngine::ALL.map(verdict).into(),
            warnings: RealEngine::ALL
                .iter()
                .filter_map(|engine| engine.miscompilation(module))
                .collect(),
            largest_functions: largest(module, names, |function| function.range().len() as u32),
            largest_frames: largest(module, names, |function| function.frame),
            traps: traps(module, names),
        }
    }
}

fn largest(module: &Module, names: Names<'_>, size: fn(&Function) -> u32) -> Vec<Ranked> {
    let mut functions: Vec<&Function> = module.functions().iter().collect();
    functions.sort_by_key(|function| Reverse(size(function)));
    let ranked = |function: &Function| Ranked {
        name: names.function(function.entry),
        entry: function.entry.0,
        size: size(function),
    };
    functions.into_iter().take(RANKED).map(ranked).collect()
}

fn traps(module: &Module, names: Names<'_>) -> Vec<TrapUse> {
    let mut sites = BTreeMap::new();
    for number in module.all_calls().filter_map(|call| call.callee.trap()) {
        *sites.entry(number).or_default() += 1;
    }
    let used = |(number, call_sites)| TrapUse { number, name: names.trap(number), call_sites };
    sites.into_iter().map(used).collect()
}
