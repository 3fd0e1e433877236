//! A module's contract: all that its first function uses, however indirectly.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use qvmkit_vm::contract::{Contract, Meaning, Term};
use qvmkit_vm::{Address, CodeAddress};

use super::assemble::{Assembled, SymbolRef};
use super::resolve::Resolved;
use crate::assembly::{Assembly, Provision, Segment};

/// `None` if some of the code was given as assembly, of which it is not known what it uses.
pub(super) fn contract(
    files: &[&Assembly],
    assembled: &Assembled<'_>,
    resolved: &Resolved,
) -> Option<Contract> {
    if files.iter().any(|file| file.uses.is_none() && file.first_function().is_some()) {
        return None;
    }
    let graphs =
        || files.iter().enumerate().filter_map(|(at, file)| Some((at, file.uses.as_ref()?)));
    let mut definers = HashMap::default();
    for (file, uses) in graphs() {
        for (index, node) in uses.nodes.iter().enumerate() {
            let symbols = node.provisions.iter().filter_map(|provision| provision.symbol);
            definers.extend(symbols.map(|id| ((file, id.0), (file, index))));
        }
    }
    let definer = |SymbolRef { file, id }| definers.get(&(file, id.0)).copied();
    let main =
        assembled.definitions.iter().find(|at| (at.segment, at.value) == (Segment::Code, 0))?;

    let mut terms = BTreeMap::<&str, BTreeMap<(u32, &str), Term>>::new();
    let (mut seen, mut enumerators) = (HashSet::default(), HashSet::default());
    let mut pending = vec![definer(main.symbol)?];
    while let Some((file, index)) = pending.pop() {
        if !seen.insert((file, index)) {
            continue;
        }
        let uses = files[file].uses.as_ref()?;
        let (node, resolve) = (&uses.nodes[index], |id| resolved.get(SymbolRef { file, id }));
        pending.extend(node.uses.iter().map(|&used| (file, used)));
        pending.extend(node.imports.iter().filter_map(|&id| definer(resolve(id).symbol)));
        enumerators.extend(&node.enumerators);
        for Provision { source, symbol, term } in &node.provisions {
            let address = symbol.map(|id| assembled.address(resolve(id)).cast_unsigned());
            let of_source = terms.entry(&uses.sources[*source].path).or_default();
            of_source.entry((term.line, &term.name)).or_insert_with(|| placed(term, address));
        }
    }

    let sources = graphs().flat_map(|(_, uses)| &uses.sources);
    let sources = sources.filter(|source| !source.path.starts_with('<'));
    let sources: BTreeMap<&str, _> = sources.map(|source| (&*source.path, source)).collect();
    let mut contract = Contract { sources: sources.into_values().cloned().collect() };
    for source in &mut contract.sources {
        source.terms.extend(terms.remove(&*source.path).unwrap_or_default().into_values());
        source.terms.retain_mut(|term| {
            let Meaning::Enum(members) = &mut term.meaning else { return true };
            members.iter_mut().for_each(|each| each.is_used = enumerators.contains(&each.name));
            members.iter().any(|each| each.is_used)
        });
    }
    Some(contract)
}

fn placed(term: &Term, at: Option<u32>) -> Term {
    let mut term = term.clone();
    match (&mut term.meaning, at) {
        (Meaning::Variable { address, .. }, Some(at)) => *address = Address(at),
        (Meaning::Function(entry), Some(at)) => *entry = CodeAddress(at),
        _ => {}
    }
    term
}
