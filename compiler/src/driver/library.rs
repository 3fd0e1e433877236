//! Picks, from files that may belong to a module, those that it needs.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::unit::Unit;
use crate::lex::TokenKind;
use crate::link::ENTRY;

/// The names that `units` use and do not define.
pub(super) fn missing<'a>(units: impl IntoIterator<Item = &'a Arc<Unit>> + Clone) -> Vec<&'a str> {
    let assemblies = || units.clone().into_iter().filter_map(|unit| unit.assembly.as_ref());
    let mut known: HashSet<_> = assemblies().flat_map(|assembly| assembly.exports()).collect();
    let used =
        std::iter::once(ENTRY).chain(assemblies().flat_map(|assembly| assembly.shared_names()));
    used.filter(|name| known.insert(name)).collect()
}

/// The `spares` that `required` needs, directly or not, in their own order. A spare with errors
/// counts as needed if it seems to define a name that is needed and that no other defines.
pub(super) fn needed(required: &[Arc<Unit>], spares: &[Arc<Unit>]) -> Vec<Arc<Unit>> {
    let mut providers = HashMap::default();
    for (index, unit) in spares.iter().enumerate() {
        for name in unit.assembly.iter().flat_map(|assembly| assembly.exports()) {
            providers.entry(name).or_insert(index);
        }
    }
    let mut chosen = vec![false; spares.len()];
    loop {
        let so_far =
            spares.iter().zip(&chosen).filter_map(|(unit, &chosen)| chosen.then_some(unit));
        let so_far: Vec<_> = so_far.collect();
        let missing = missing(required.iter().chain(so_far.iter().copied()));
        // One at a time, since a file may define a name that a later one defines too.
        let next = missing.iter().filter_map(|name| providers.get(name)).min();
        if let Some(&index) = next {
            chosen[index] = true;
            continue;
        }
        let missing = missing.into_iter().map(str::as_bytes).collect();
        let broken =
            spares.iter().filter(|unit| unit.assembly.is_none() && declares_any(unit, &missing));
        return so_far.into_iter().chain(broken).cloned().collect();
    }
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
