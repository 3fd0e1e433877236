//! Which of the code that both modules hold is not the same in both.
//!
//! This only ever explains a disagreement that was observed, or settles a doubtful one. Code that
//! differs is no finding by itself: it may do the same thing.

mod listing;
mod pairing;
mod sameness;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use qvmkit_vm::Module;

use self::listing::Listing;
use super::wording;

pub(crate) struct SharedCode<'a> {
    modules: [&'a Module; 2],
    /// Without symbols, a match with nothing to explain never pays for it.
    comparison: OnceCell<Comparison>,
}

#[derive(Default)]
struct Comparison {
    /// Whether one compiler built both, without which all code differs.
    is_comparable: bool,
    is_named: bool,
    differs: bool,
    symbols: Vec<String>,
}

impl<'a> SharedCode<'a> {
    pub(crate) fn new(game: &'a Module, cgame: &'a Module) -> Self {
        Self { modules: [game, cgame], comparison: OnceCell::new() }
    }

    /// Whether some shared code is known to differ.
    pub(super) fn differs(&self) -> bool {
        self.comparison().differs
    }

    /// Whether all shared code is known to be the same. Only symbols tell what is shared for sure.
    pub(super) fn is_the_same(&self) -> bool {
        let Comparison { is_comparable, is_named, differs, .. } = *self.comparison();
        is_comparable && is_named && !differs
    }

    pub(super) fn differing_symbols(&self) -> &[String] {
        &self.comparison().symbols
    }

    pub(super) fn describe(&self) -> Option<String> {
        let Comparison { is_comparable, is_named, symbols, .. } = self.comparison();
        let verb = if symbols.len() == 1 { "differs" } else { "differ" };
        Some(match symbols.as_slice() {
            [_, ..] => format!("{} {verb} between the two modules.", wording::list(symbols)),
            [] if self.is_the_same() => "The shared functions are the same in both modules.".into(),
            [] if !is_comparable => return None,
            [] if !is_named => {
                "With a .map file beside each module, the code that differs is named.".into()
            }
            [] => return None,
        })
    }

    /// A word on named code that differs although no disagreement came of it.
    pub(super) fn unexplained(&self) -> Option<String> {
        let has_names = self.modules.iter().all(|module| module.symbols().is_some());
        let differs = has_names && !self.differing_symbols().is_empty();
        let sentence = differs.then(|| self.describe()).flatten()?;
        Some(sentence + " The match showed no effect of that, but one of them may be stale.")
    }

    fn comparison(&self) -> &Comparison {
        self.comparison.get_or_init(|| compare(self.modules.map(Listing)))
    }
}

fn compare(sides: [Listing<'_>; 2]) -> Comparison {
    let by_name = pairing::by_name(sides);
    let is_named = !by_name.is_empty();
    let pairs = if is_named { by_name } else { pairing::by_place(sides) };
    let alike = pairs.iter().filter(|pair| sides[0].shape(pair[0]) == sides[1].shape(pair[1]));
    if alike.count() * 2 <= pairs.len() {
        return Comparison::default();
    }
    let mut variables = BTreeSet::new();
    let mut functions = Vec::new();
    let mut differs = false;
    for pair in pairs {
        if !sameness::is_same_code(sides, pair, &mut variables) {
            differs = true;
            functions.extend(sides[0].function_name(pair[0].entry));
        }
    }
    differs |= !variables.is_empty();
    let variables = variables.iter().filter_map(|&address| Some(sides[0].variable(address)?.0));
    let mut symbols: Vec<String> =
        functions.into_iter().chain(variables).map(String::from).collect();
    symbols.dedup();
    Comparison { is_comparable: true, is_named, differs, symbols }
}
