//! Picks, from files that may belong to a module, those that it needs.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::unit::Unit;
use crate::assembly::Assembly;
use crate::lex::TokenKind;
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

/// Whether `units` define every name that they use.
pub(super) fn is_complete(units: &[Arc<Unit>]) -> bool {
    Names::of(units).missing().next().is_none()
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
    let missing = names.missing().map(str::as_bytes).collect();
    let is_culprit = |unit: &Unit| unit.assembly.is_none() && declares_any(unit, &missing);
    let needed = spares.iter().zip(chosen).filter(|(unit, chosen)| *chosen || is_culprit(unit));
    needed.map(|(unit, _)| Arc::clone(unit)).collect()
}

/// Whether one of `names` stands outside all braces in the file, or there is no telling.
fn declares_any(unit: &Unit, names: &HashSet<&[u8]>) -> bool {
    let Some(source) = unit.source.as_ref().filter(|source| source.lexed().error.is_none()) else {
        return !names.is_empty();
    };
    let (mut depth, mut found) = (0isize, false);
    for lexeme in &source.lexed().lexemes {
        match &*lexeme.spelling(source.text()) {
            b"{" => depth += 1,
            b"}" => depth -= 1,
            word => {
                found |= lexeme.kind == TokenKind::Identifier && depth <= 0 && names.contains(word)
            }
        }
    }
    found || (depth != 0 && !names.is_empty())
}
