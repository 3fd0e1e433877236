//! Picks, from files that may belong to a module, those that it needs.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::unit::Unit;
use crate::assembly::Assembly;
use crate::c;
use crate::link::ENTRY;

/// What the files so far define, and what they use.
#[derive(Default)]
struct Names<'a> {
    defined: HashSet<&'a str>,
    used: Vec<&'a str>,
}

impl<'a> Names<'a> {
    fn of(units: &'a [Arc<Unit>]) -> Self {
        let mut names = Self { used: vec![ENTRY], ..Self::default() };
        units.iter().for_each(|unit| names.add(unit));
        names
    }

    fn add(&mut self, unit: &'a Unit) {
        self.defined.extend(unit.assembly.iter().flat_map(Assembly::exports));
        self.used.extend(unit.assembly.iter().flat_map(Assembly::shared_names));
    }

    fn missing(&self) -> impl Iterator<Item = &'a str> {
        self.used.iter().copied().filter(|name| !self.defined.contains(name))
    }
}

/// Whether `units` have compiled, but use a name that they do not define.
pub(super) fn are_wanted(units: &[Arc<Unit>]) -> bool {
    units.iter().all(|unit| unit.assembly.is_some()) && Names::of(units).missing().next().is_some()
}

/// The `spares` that `required` needs, directly or not, in their own order. A spare with errors
/// counts as needed if it seems to define a name that is needed and that no other defines.
pub(super) fn needed(required: &[Arc<Unit>], spares: &[Arc<Unit>]) -> Vec<Arc<Unit>> {
    let mut providers = HashMap::default();
    for (index, unit) in spares.iter().enumerate() {
        for name in unit.assembly.iter().flat_map(Assembly::exports) {
            providers.entry(name).or_insert(index);
        }
    }
    let (mut names, mut chosen) = (Names::of(required), vec![false; spares.len()]);
    let mut next = 0;
    while let Some(&name) = names.used.get(next) {
        if let Some(&index) = providers.get(name).filter(|_| !names.defined.contains(name)) {
            chosen[index] = true;
            names.add(&spares[index]);
        }
        next += 1;
    }
    let missing: HashSet<_> = names.missing().map(str::as_bytes).collect();
    let is_culprit = |unit: &Unit| {
        unit.assembly.is_none()
            && !missing.is_empty()
            && unit.c_source.as_ref().is_none_or(|source| c::may_define(source, &missing))
    };
    let needed = spares.iter().zip(chosen).filter(|(unit, chosen)| *chosen || is_culprit(unit));
    needed.map(|(unit, _)| Arc::clone(unit)).collect()
}
