//! Finds the one definition that each symbol refers to.

use foldhash::{HashMap, HashSet};

use super::assemble::{Definition, SymbolRef};
use crate::assembly::{Assembly, Symbol};
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean};

/// The definition of every symbol of every file.
pub(super) struct Resolved(Vec<Vec<Definition>>);

impl Resolved {
    pub(super) fn get(&self, symbol: SymbolRef) -> Definition {
        self.0[symbol.file][symbol.id.0 as usize]
    }
}

pub(super) fn resolve(
    files: &[&Assembly],
    definitions: &[Definition],
) -> Result<Resolved, Diagnostics> {
    let symbol =
        |definition: &Definition| files[definition.symbol.file].symbol(definition.symbol.id);
    let mut errors = Diagnostics::default();
    let mut own: Vec<_> = files.iter().map(|file| vec![None; file.symbols.len()]).collect();
    let mut shared = HashMap::default();
    for definition in definitions {
        let new = symbol(definition);
        own[definition.symbol.file][definition.symbol.id.0 as usize] = Some(*definition);
        if new.is_fallback {
            shared.entry(&*new.name).or_insert(*definition);
        } else if !new.is_private()
            && let Some(earlier) = shared.insert(&*new.name, *definition)
            && !symbol(&earlier).is_fallback
        {
            errors.push(defined_twice(new, symbol(&earlier)));
        }
    }
    let mut reported = HashSet::default();
    let resolved = files.iter().zip(own).map(|(file, own)| {
        let found = file.symbols.iter().zip(own).filter_map(|(wanted, own)| {
            let found = own.or_else(|| shared.get(&*wanted.name).copied());
            if found.is_none() && !errors.is_full() && reported.insert(&wanted.name) {
                errors.push(undefined(wanted, definitions.iter().map(symbol)));
            }
            found
        });
        found.collect()
    });
    let resolved = Resolved(resolved.collect());
    if errors.has_errors() { Err(errors) } else { Ok(resolved) }
}

fn defined_twice(new: &Symbol, earlier: &Symbol) -> Diagnostic {
    Diagnostic::error(format!("`{}` is defined twice", new.name))
        .at(new.site.clone())
        .note(earlier.site.clone(), "the earlier one is here")
        .help("make one of them `static`, or `extern` if they are meant to be the same".to_owned())
}

fn undefined<'a>(wanted: &Symbol, defined: impl Iterator<Item = &'a Symbol> + Clone) -> Diagnostic {
    let error =
        Diagnostic::error(format!("undefined symbol `{}`", wanted.name)).at(wanted.site.clone());
    if let Some(private) = defined.clone().find(|other| other.public_name() == Some(&wanted.name)) {
        return error
            .note(private.site.clone(), "this one is `static`, and so private to its file");
    }
    let similar = did_you_mean(&wanted.name, defined.filter(|s| !s.is_private()).map(|s| &s.name));
    let help = "a QVM has no C library: add the file that defines it, or the `.asm` file of traps";
    error.help(similar.unwrap_or_else(|| help.to_owned()))
}
