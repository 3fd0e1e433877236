//! Were the two modules built from the same source? This needs no match.
//!
//! Our debug files tell exactly, through [`sources`]. Without them, [`pairing`] finds the shared code,
//! and [`bytecode`], [`variables`] and [`tables`] compare it and what it names. Whether code that
//! differs also behaves differently is left to the match, and to a cross-run.

mod addresses;
mod bytecode;
mod listing;
mod numbering;
mod pairing;
mod roles;
mod sources;
mod tables;
mod variables;
mod velocity;

use std::collections::BTreeMap;
use std::fmt::Display;

use qvmkit_syscalls::Side;
use qvmkit_vm::{CodeAddress, Function, Module};

use self::bytecode::Bytecode;
pub(crate) use self::listing::Listing;
use self::variables::Difference;
use crate::diagnosis::wording;
use crate::report::{self, Definition};
use crate::stock;

/// All that is known to differ between a game and a cgame.
pub(crate) struct Contract {
    cgame: Module,
    pub(crate) skews: Vec<Skew>,
    pub(crate) basis: Basis,
    /// cgame's functions that the game has too, each with the game's copy.
    pub(crate) shared: BTreeMap<CodeAddress, CodeAddress>,
}

/// What could be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    Sources,
    Bytecode,
    /// As when two compilers have built the modules.
    TablesOnly,
}

/// One cause of difference.
pub(crate) struct Skew {
    pub(crate) weight: Weight,
    /// Such as "X is 1 in the game and 2 in cgame".
    pub(crate) sentence: String,
    /// All that it makes differ, where there are names.
    pub(crate) names: Vec<String>,
    pub(crate) evidence: report::Skew,
    /// cgame's functions that differ. With none, any may be affected.
    functions: Vec<CodeAddress>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    /// The code differs, but one source may make it so through `#ifdef`.
    Suspect,
    /// The sources differ, perhaps to no effect.
    Differs,
    /// The two mean different things by one name or number.
    Breaks,
}

impl Contract {
    pub(crate) fn new(game: &Module, cgame: &Module) -> Self {
        let sides = [game, cgame].map(Listing);
        let bytecode = Bytecode::new(sides);
        let (basis, skews) = match [game, cgame].map(|module| module.symbols()?.contract()) {
            [Some(ours), Some(theirs)] => {
                (Basis::Sources, sources::compare(sides, [ours, theirs], bytecode.as_ref()))
            }
            _ => {
                let basis = if bytecode.is_some() { Basis::Bytecode } else { Basis::TablesOnly };
                (basis, compare_binaries(sides, bytecode.as_ref()))
            }
        };
        let pairs = bytecode.iter().flat_map(|bytecode| &bytecode.pairs);
        Self {
            cgame: cgame.clone(),
            skews,
            basis,
            shared: pairs.map(|pair| (pair[1].entry, pair[0].entry)).collect(),
        }
    }

    /// That of the gravest skew.
    pub(crate) fn weight(&self) -> Option<Weight> {
        self.skews.iter().map(|skew| skew.weight).max()
    }

    /// Whether they mean different things by one name or number.
    pub(crate) fn is_broken(&self) -> bool {
        self.weight() == Some(Weight::Breaks)
    }

    /// Whether the modules are known to come from different sources.
    pub(crate) fn is_stale(&self) -> bool {
        self.weight() >= Some(Weight::Differs)
    }

    /// That of the gravest skew that can change what one of these functions of cgame's does.
    pub(crate) fn weight_within(
        &self,
        roots: impl IntoIterator<Item = CodeAddress>,
    ) -> Option<Weight> {
        let tree = Listing(&self.cgame).call_tree(roots.into_iter().map(|entry| entry.0));
        let is_within = |skew: &&Skew| {
            skew.functions.is_empty() || skew.functions.iter().any(|entry| tree.contains(entry))
        };
        self.skews.iter().filter(is_within).map(|skew| skew.weight).max()
    }

    /// Whether this function of cgame's differs from the game's.
    pub(crate) fn differs_at(&self, entry: CodeAddress) -> bool {
        self.skews.iter().any(|skew| skew.functions.contains(&entry))
    }

    /// Whether the modules are from different sources, or differ in more than how they move a player.
    pub(crate) fn differs_beyond_movement(&self) -> bool {
        let roots = Listing(&self.cgame).trap_callers(Side::Cgame, stock::MOVEMENT_TRAP);
        let movement = Listing(&self.cgame).call_tree(roots.iter().map(|root| root.0));
        self.is_stale()
            || self
                .skews
                .iter()
                .flat_map(|skew| &skew.functions)
                .any(|entry| !movement.contains(entry))
    }

    /// Whether the formula for a missile's velocity differs, if both modules are known to have it.
    pub(crate) fn velocity_differs(&self) -> Option<bool> {
        let formulas = velocity::formulas(Listing(&self.cgame));
        let is_shared = |entry: &CodeAddress| self.shared.contains_key(entry);
        let shared = Vec::from_iter(formulas.iter().flatten().copied().filter(is_shared));
        if !shared.is_empty() && self.weight_within(shared.iter().copied()).is_some() {
            return Some(true);
        }
        (!shared.is_empty() && shared.len() == formulas.len()).then_some(false)
    }
}

fn compare_binaries(sides: [Listing<'_>; 2], bytecode: Option<&Bytecode<'_>>) -> Vec<Skew> {
    let name_at = |address| {
        sides[0].variable(address).filter(|&(_, offset)| offset == 0).map(|(name, _)| name)
    };
    let tables = tables::shared(sides);
    let compare = |tables: &[tables::Table<'_>; 2]| {
        tables::compare(sides, name_at(tables[0].bytes.start), tables.each_ref())
    };
    let mut skews = Vec::from_iter(tables.iter().filter_map(compare));
    // A row that is inserted moves all that lies after it, and changes the count of rows.
    let Some(bytecode) = bytecode.filter(|_| skews.is_empty()) else { return skews };
    skews.extend(Skew::of_code(sides[0], bytecode.differing_functions(), Weight::Suspect));
    for Difference { address, values } in variables::differences(bytecode) {
        let name = sides[0].variable(address).map(|(name, _)| name);
        let sentence = sentence_of_values(name.unwrap_or("a shared variable"), &values);
        skews.push(
            Skew::new(Definition::Variable, name, Weight::Suspect, sentence).with_values(values),
        );
    }
    skews
}

impl Skew {
    fn new(definition: Definition, name: Option<&str>, weight: Weight, sentence: String) -> Self {
        let name = name.map(str::to_owned);
        let names = Vec::from_iter(name.clone());
        let evidence = report::Skew { definition, name, place: None, game: None, cgame: None };
        Self { weight, sentence, names, evidence, functions: Vec::new() }
    }

    fn of_values(
        definition: Definition,
        name: &str,
        weight: Weight,
        values: [impl Display; 2],
    ) -> Self {
        let values = values.map(|value| value.to_string());
        Self::new(definition, Some(name), weight, sentence_of_values(name, &values))
            .with_values(values)
    }

    /// All functions are one skew, as one change to a mod's rules often touches several.
    fn of_code(
        game: Listing<'_>,
        pairs: impl IntoIterator<Item = [Function; 2]>,
        weight: Weight,
    ) -> Option<Self> {
        let pairs = Vec::from_iter(pairs);
        let names =
            Vec::from_iter(pairs.iter().filter_map(|pair| game.function_name(pair[0].entry)));
        let [ours, theirs] = pairs.first()?.map(|function| function.entry);
        let subject = match (pairs.len(), &names[..]) {
            (1, []) => "a shared function differs".to_owned(),
            (count, []) => format!("{count} shared functions differ"),
            (_, [only]) => format!("{only} differs"),
            (_, all) => format!("{} differ", wording::list(all)),
        };
        // `qvm disasm` and backtraces know a function without a name by its first instruction.
        let place = match names[..] {
            [] => format!(" (function {ours} in the game, function {theirs} in cgame)"),
            _ => String::new(),
        };
        Some(Self {
            names: names.iter().map(|&name| name.to_owned()).collect(),
            functions: pairs.iter().map(|pair| pair[1].entry).collect(),
            ..Self::new(
                Definition::Code,
                names.first().copied(),
                weight,
                format!("{subject} between the two modules{place}"),
            )
        })
    }

    /// For code that cannot be compared but by running it.
    pub(crate) fn of_behaviour() -> Self {
        let sentence = "the movement code differs between the two modules".to_owned();
        Self::new(Definition::Code, None, Weight::Differs, sentence)
    }

    fn with_values(mut self, [game, cgame]: [String; 2]) -> Self {
        (self.evidence.game, self.evidence.cgame) = (Some(game), Some(cgame));
        self
    }

    fn at(mut self, place: String) -> Self {
        self.sentence += &format!(" ({place})");
        self.evidence.place = Some(place);
        self
    }
}

fn sentence_of_values(name: &str, [game, cgame]: &[String; 2]) -> String {
    format!("{name} is {game} in the game and {cgame} in cgame")
}
