//! Which of the code that both modules hold is not the same in both.
//!
//! This only ever explains a disagreement that was observed, or settles a doubtful one. Code that
//! differs is no finding by itself: it may do the same thing.

mod listing;
mod own_code;
mod pairing;
mod sameness;
mod velocity;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use qvmkit_vm::{CodeAddress, Module};

use self::listing::Listing;
use self::own_code::OwnCode;
use self::sameness::Variables;

pub(crate) struct SharedCode<'a> {
    modules: [&'a Module; 2],
    /// Without symbols, a match with nothing to explain never pays for it.
    comparison: OnceCell<Comparison>,
}

/// What is known of some code that both modules should hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Likeness {
    Same,
    Different,
    #[default]
    Unknown,
}

#[derive(Default)]
pub(crate) struct Comparison {
    /// Whether one compiler built both, without which all code differs.
    pub(crate) is_comparable: bool,
    /// Of all shared code. Only symbols tell for sure what is shared, and so that it is the same.
    pub(crate) whole: Likeness,
    /// Of the code that gives a missile's velocity.
    pub(crate) velocity: Likeness,
    /// The functions and variables that differ, where they have names.
    pub(crate) symbols: Vec<String>,
}

impl<'a> SharedCode<'a> {
    pub(crate) fn new(game: &'a Module, cgame: &'a Module) -> Self {
        Self { modules: [game, cgame], comparison: OnceCell::new() }
    }

    pub(crate) fn has_symbols(&self) -> bool {
        self.modules.iter().all(|module| module.symbols().is_some())
    }

    pub(crate) fn comparison(&self) -> &Comparison {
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
    let mut variables = Variables::default();
    let mut symbols = Vec::new();
    let mut is_same = BTreeMap::new();
    let paired = pairs.len();
    let own_code = OwnCode::new(sides, &pairs);
    for pair in pairs.into_iter().filter(|&pair| !own_code.sets_apart(pair)) {
        let is_same_code = sameness::is_same_code(sides, pair, &mut variables);
        is_same.insert(pair[1].entry, is_same_code);
        symbols.extend(sides[0].function_name(pair[0].entry).filter(|_| !is_same_code));
    }
    let Variables { differing, are_crossed, .. } = variables;
    symbols.extend(differing.iter().filter_map(|&address| Some(sides[0].variable(address)?.0)));
    symbols.dedup();
    let whole = match differing.is_empty() && !are_crossed && is_same.values().all(|&same| same) {
        false => Likeness::Different,
        true if is_named && is_same.len() == paired => Likeness::Same,
        true => Likeness::Unknown,
    };
    Comparison {
        is_comparable: true,
        whole,
        velocity: velocity_likeness(sides[1], &is_same, whole),
        symbols: symbols.into_iter().map(String::from).collect(),
    }
}

/// `is_same` has an entry for each of cgame's functions that the game has too.
fn velocity_likeness(
    cgame: Listing<'_>,
    is_same: &BTreeMap<CodeAddress, bool>,
    whole: Likeness,
) -> Likeness {
    let formulas = velocity::formulas(cgame).into_iter();
    let formulas: Vec<Option<bool>> = formulas.map(|entry| is_same.get(&entry?).copied()).collect();
    if formulas.contains(&Some(false)) {
        Likeness::Different
    } else if formulas.is_empty() || formulas.contains(&None) || whole == Likeness::Different {
        // What differs may be a function that the formula calls; or the formula is cgame's own.
        Likeness::Unknown
    } else {
        Likeness::Same
    }
}
