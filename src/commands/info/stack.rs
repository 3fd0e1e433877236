//! Finds the chain of direct calls that takes the most stack.

use qvmkit_vm::{Function, Module};

/// The deepest chain that starts at one function.
#[derive(Clone, Copy)]
struct Chain {
    bytes: u64,
    next: Option<usize>,
}

/// The chain may start at any function, since many are only called through pointers. A call that
/// closes a cycle is not followed.
pub(super) fn deepest_chain(module: &Module) -> Vec<Function> {
    let functions = module.functions();
    let callees = |caller: usize| {
        let callees = module.calls(functions[caller]).filter_map(|call| call.callee.code());
        callees.filter_map(|entry| Some(module.function_id(entry)?.index()))
    };
    let mut chains: Vec<Option<Chain>> = vec![None; functions.len()];
    let mut is_seen = vec![false; functions.len()];
    // The search keeps its own stack: a module can chain more calls than ours would hold.
    let mut path = Vec::new();
    for root in 0..functions.len() {
        if !std::mem::replace(&mut is_seen[root], true) {
            path.push((root, callees(root)));
        }
        while let Some((caller, rest)) = path.last_mut() {
            if let Some(callee) =
                rest.find(|&callee| !std::mem::replace(&mut is_seen[callee], true))
            {
                path.push((callee, callees(callee)));
                continue;
            }
            let deepest =
                callees(*caller).filter_map(|callee| Some((chains[callee]?.bytes, callee))).max();
            let bytes = u64::from(functions[*caller].frame) + deepest.map_or(0, |(bytes, _)| bytes);
            chains[*caller] = Some(Chain { bytes, next: deepest.map(|(_, callee)| callee) });
            path.pop();
        }
    }
    let start =
        (0..functions.len()).rev().max_by_key(|&start| chains[start].map(|chain| chain.bytes));
    std::iter::successors(start, |&caller| chains[caller]?.next)
        .map(|index| functions[index])
        .collect()
}
