//! Finds the one definition that each symbol refers to.

use foldhash::HashMap;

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

/// What a name means when no file shares it, but one has it as `static`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Statics {
    /// Nothing, as C has it.
    #[default]
    Private,
    /// That definition, with a warning. q3asm shares every name, and mods come to rely on it.
    Lent,
}

pub(super) fn resolve(
    files: &[&Assembly],
    definitions: &[Definition],
    statics: Statics,
) -> Result<(Resolved, Diagnostics), Diagnostics> {
    let mut resolver = Resolver {
        files,
        statics,
        namesakes: namesakes(files, definitions),
        shared: HashMap::default(),
        said: Diagnostics::default(),
    };
    let mut own: Vec<_> = files.iter().map(|file| vec![None; file.symbols.len()]).collect();
    for &definition in definitions {
        own[definition.symbol.file][definition.symbol.id.0 as usize] = Some(definition);
        resolver.share(definition);
    }
    let resolved = files.iter().zip(own).map(|(file, own)| {
        let wanted = file.symbols.iter().zip(own);
        wanted.filter_map(|(symbol, own)| own.or_else(|| resolver.find(symbol))).collect()
    });
    let resolved = Resolved(resolved.collect());
    if resolver.said.has_errors() { Err(resolver.said) } else { Ok((resolved, resolver.said)) }
}

struct Resolver<'a> {
    files: &'a [&'a Assembly],
    statics: Statics,
    namesakes: Namesakes<'a>,
    /// What each name means in a file that does not define it. `None` once reported as undefined.
    shared: HashMap<&'a str, Option<Definition>>,
    said: Diagnostics,
}

impl<'a> Resolver<'a> {
    fn symbol(&self, definition: Definition) -> &'a Symbol {
        definition.symbol.get(self.files)
    }

    fn share(&mut self, definition: Definition) {
        let new = self.symbol(definition);
        if new.is_fallback {
            self.shared.entry(&new.name).or_insert(Some(definition));
        } else if !new.is_private()
            && let Some(Some(earlier)) = self.shared.insert(&new.name, Some(definition))
            && !self.symbol(earlier).is_fallback
        {
            self.said.push(defined_twice(new, self.symbol(earlier)));
        }
    }

    fn find(&mut self, wanted: &'a Symbol) -> Option<Definition> {
        if let Some(&found) = self.shared.get(&*wanted.name) {
            return found;
        }
        let found = (!self.said.is_full()).then(|| self.borrow(wanted)).flatten();
        *self.shared.entry(&wanted.name).or_insert(found)
    }

    /// Looks among the `static` definitions for a name that is not shared, and reports the outcome.
    fn borrow(&mut self, wanted: &'a Symbol) -> Option<Definition> {
        let (name, site) = (&*wanted.name, wanted.site.clone());
        let undefined = Diagnostic::error(format!("undefined symbol `{name}`")).at(site.clone());

        let (found, diagnostic) = match self.namesakes.get(name).map(Vec::as_slice) {
            Some(&[only]) if self.statics == Statics::Lent => {
                let warning = Diagnostic::warning(format!("`{name}` is `static` in another file"))
                    .at(site)
                    .note(
                        self.symbol(only).site.clone(),
                        "this one is used, as q3asm would use it",
                    );
                (Some(only), warning)
            }
            Some(&[first, ..]) => {
                let note = "this one is `static`, and so private to its file";
                (None, undefined.note(self.symbol(first).site.clone(), note))
            }
            _ => (None, undefined.help(self.help_for(name))),
        };
        self.said.push(diagnostic);
        found
    }

    fn help_for(&self, name: &str) -> String {
        let defined = self.shared.iter().filter(|(_, definition)| definition.is_some());
        did_you_mean(name, defined.map(|(other, _)| other))
            .unwrap_or_else(|| "add the file that defines it, or the `.asm` file of traps".into())
    }
}

/// The `static` functions and variables of each name.
fn namesakes<'a>(files: &[&'a Assembly], definitions: &[Definition]) -> Namesakes<'a> {
    let mut namesakes = Namesakes::default();
    for &definition in definitions.iter().filter(|definition| !definition.is_code_label) {
        let symbol = definition.symbol.get(files);
        if let Some(name) = symbol.public_name().filter(|_| symbol.is_private()) {
            namesakes.entry(name).or_default().push(definition);
        }
    }
    namesakes
}

type Namesakes<'a> = HashMap<&'a str, Vec<Definition>>;

fn defined_twice(new: &Symbol, earlier: &Symbol) -> Diagnostic {
    Diagnostic::error(format!("`{}` is defined twice", new.name))
        .at(new.site.clone())
        .earlier(earlier.site.clone())
        .help("make one of them `static`, or `extern` if they are meant to be the same")
}
