//! Picks what a module needs from files that may belong to it, and then from the C library.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::unit::Unit;
use crate::assembly::Assembly;
use crate::c::{self, FrontEnd, Options};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::link::{ENTRY, Statics};

type Units = Vec<Arc<Unit>>;

/// What the files so far define, and what they use.
#[derive(Default)]
struct Names<'a> {
    defined: HashSet<&'a str>,
    statics: HashSet<&'a str>,
    used: Vec<&'a str>,
}

impl<'a> Names<'a> {
    fn of(units: &'a [Arc<Unit>]) -> Self {
        let mut names = Self { used: vec![ENTRY], ..Self::default() };
        units.iter().for_each(|unit| names.add(unit));
        names
    }

    fn add(&mut self, unit: &'a Unit) {
        let Some(assembly) = &unit.assembly else { return };
        self.defined.extend(assembly.exports());
        self.used.extend(assembly.shared_names());
        let private = assembly.symbols.iter().filter(|symbol| symbol.is_private());
        self.statics.extend(private.filter_map(|symbol| symbol.public_name()));
    }

    fn missing(&self) -> impl Iterator<Item = &'a str> {
        self.used.iter().copied().filter(|name| !self.defined.contains(name))
    }
}

/// Whether `units` have compiled, but use a name that they do not define.
pub(super) fn are_wanted(units: &[Arc<Unit>]) -> bool {
    units.iter().all(|unit| unit.assembly.is_some()) && Names::of(units).missing().next().is_some()
}

/// Splits `spares` into those that `required` needs, directly or not, and the rest. A name comes
/// from the first spare that defines it. One with errors counts as needed if it seems to define a
/// name that no other does.
pub(super) fn choose(required: &[Arc<Unit>], spares: &[Arc<Unit>]) -> (Units, Units) {
    let mut providers = HashMap::default();
    for (index, unit) in spares.iter().enumerate() {
        for name in exports(unit) {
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
    let missing: Vec<_> = names.missing().filter(|name| !names.statics.contains(name)).collect();
    let is_culprit = |unit: &Unit| {
        unit.assembly.is_none()
            && !missing.is_empty()
            && definitions(unit).is_none_or(|its| missing.iter().any(|&name| its.contains(name)))
    };
    let (mut needed, mut rest) = (Vec::new(), Vec::new());
    for (unit, chosen) in spares.iter().zip(chosen) {
        if chosen || is_culprit(unit) { &mut needed } else { &mut rest }.push(Arc::clone(unit));
    }
    (needed, rest)
}

/// As much of the C library as `units` lack, if they lack anything.
pub(super) fn library(
    front_end: &FrontEnd<'_>,
    options: &Options,
    units: &[Arc<Unit>],
    statics: Statics,
) -> Result<Option<Assembly>, Diagnostics> {
    let names = Names::of(units);
    let is_lent = |name: &&str| statics == Statics::Lent && names.statics.contains(name);
    let wanted: HashSet<_> = names.missing().filter(|name| !is_lent(name)).collect();
    if wanted.is_empty() {
        return Ok(None);
    }
    let is_defined = |name: &str| names.defined.contains(name);
    let library = front_end.library(options, |name| wanted.contains(name), is_defined);
    library.output.map(Some).ok_or(library.diagnostics)
}

/// Warns of each file left out that defines most of what a needed one does. One of the two is
/// likely a backup, and nothing says which.
pub(super) fn rivalries(needed: &[Arc<Unit>], left_out: &[Arc<Unit>]) -> Diagnostics {
    let mut warnings = Diagnostics::default();
    let needed: Vec<_> = needed.iter().map(|unit| (unit, Vec::from_iter(exports(unit)))).collect();
    for rival in left_out {
        let (Some(source), Some(its)) = (&rival.c_source, definitions(rival)) else { continue };
        let alike = needed.iter().find(|(_, names)| {
            2 * names.iter().filter(|&&name| its.contains(name)).count() > names.len()
        });
        let Some(linked) = alike.and_then(|(unit, _)| unit.c_source.as_ref()) else { continue };
        let (linked, other) = (linked.name(), source.name());
        let fault = if rival.assembly.is_none() { " but has errors" } else { "" };
        let message =
            format!("`{linked}` is linked, not `{other}`, which has the same names{fault}");
        let help = "move the unwanted one away, or `exclude` it in `qvm.toml`";
        warnings.push(Diagnostic::warning(message).help(help));
    }
    warnings
}

fn exports(unit: &Unit) -> impl Iterator<Item = &str> {
    unit.assembly.iter().flat_map(Assembly::exports)
}

/// The names that a file defines or, if it has errors, seems to. `None` if there is no telling.
fn definitions(unit: &Unit) -> Option<HashSet<String>> {
    match unit.assembly {
        Some(_) => Some(exports(unit).map(String::from).collect()),
        None => c::outer_names(unit.c_source.as_ref()?),
    }
}
