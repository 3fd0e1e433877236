//! Comparing what two modules use of their sources, as their debug files record it.
//!
//! A definition is compared only if its file and its own text both differ. So nothing that one text
//! makes through `#ifdef` is taken for a skew, and what merely follows from another definition is not
//! reported again.

use std::collections::HashMap;

use qvmkit_protocol::{EntityState, PlayerState, Trajectory, UserCmd};
use qvmkit_vm::Function;
use qvmkit_vm::contract::{Contract, Meaning, Source, Term};

use super::bytecode::Bytecode;
use super::listing::Listing;
use super::tables::{self, Table};
use super::{Definition, Skew, Weight, numbering};

pub(super) fn compare(
    sides: [Listing<'_>; 2],
    contracts: [&Contract; 2],
    bytecode: Option<&Bytecode<'_>>,
) -> Vec<Skew> {
    let [ours, theirs] = contracts.map(|contract| &contract.sources);
    let shared = ours.iter().filter_map(|file| Some([file, partner(file, theirs)?]));
    let changed = Vec::from_iter(shared.filter(|[ours, theirs]| ours.digest != theirs.digest));
    // A definition may have moved from one of them to another.
    let terms = |side: usize| changed.iter().flat_map(move |files| &files[side].terms);
    let (mut skews, mut functions) = (Vec::new(), Vec::new());
    for [file, other_file] in &changed {
        for term in &file.terms {
            let mut others = other_file.terms.iter().chain(terms(1));
            let Some(other) = others.find(|other| is_namesake(term, other)) else { continue };
            if term.digest == other.digest {
                continue;
            }
            let pair = Terms { sides, terms: [term, other], path: &file.path };
            match pair.functions() {
                Some(pair) if bytecode.is_some_and(|bytecode| bytecode.is_same(pair)) => {}
                Some(both) => functions.push((both, pair.place(term.line))),
                None => skews.extend(pair.skews()),
            }
        }
    }
    if let Some((_, place)) = functions.first() {
        let skew =
            Skew::of_code(sides[0], functions.iter().map(|(pair, _)| *pair), Weight::Differs);
        skews.extend(skew.map(|skew| skew.at(place.clone())));
    }
    // A macro that is only tested leaves no trace but in the code.
    if skews.is_empty() && changed.iter().any(|[ours, theirs]| ours.switches != theirs.switches) {
        let differing = bytecode.into_iter().flat_map(Bytecode::differing_functions);
        skews.extend(Skew::of_code(sides[0], differing, Weight::Differs));
    }
    skews
}

/// The other module's copy of a file. The two may have been built in different folders.
fn partner<'a>(file: &Source, others: &'a [Source]) -> Option<&'a Source> {
    let name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_lowercase();
    // A bare `main.c` may be each module's own.
    let has_same_path = |other: &&Source| other.path == file.path && file.path.contains('/');
    let is_mostly_the_same = |other: &&Source| {
        let digests: HashMap<_, _> =
            other.terms.iter().map(|term| (&term.name, term.digest)).collect();
        let common =
            file.terms.iter().filter_map(|term| Some(*digests.get(&term.name)? == term.digest));
        let is_header = other.path == file.path && name(&file.path).ends_with(".h");
        is_header || common.map(|is_same| if is_same { 1 } else { -1 }).sum::<i32>() > 0
    };
    let mut namesakes = others.iter().filter(|other| name(&other.path) == name(&file.path));
    namesakes.clone().find(has_same_path).or_else(|| namesakes.find(is_mostly_the_same))
}

fn is_namesake(term: &Term, other: &Term) -> bool {
    match (&term.meaning, &other.meaning) {
        // Many enums have no name.
        (Meaning::Enum(ours), Meaning::Enum(theirs)) => {
            ours.iter().any(|ours| theirs.iter().any(|theirs| ours.name == theirs.name))
        }
        (Meaning::Struct { .. }, _) if term.name.ends_with('}') => false,
        (ours, theirs) => {
            term.name == other.name
                && std::mem::discriminant(ours) == std::mem::discriminant(theirs)
        }
    }
}

/// One definition, whose text is not the same in the two modules.
struct Terms<'a> {
    sides: [Listing<'a>; 2],
    terms: [&'a Term; 2],
    /// Of the game's.
    path: &'a str,
}

impl Terms<'_> {
    fn place(&self, line: u32) -> String {
        format!("{}:{line}", self.path.rsplit('/').next().unwrap_or_default())
    }

    fn functions(&self) -> Option<[Function; 2]> {
        let [ours, theirs] = [0, 1].map(|i| match self.terms[i].meaning {
            Meaning::Function(entry) => self.sides[i].function(entry.0),
            _ => None,
        });
        Some([ours?, theirs?])
    }

    fn skews(&self) -> Vec<Skew> {
        let [Term { name, line, .. }, _] = self.terms;
        let skew = match self.terms.map(|term| &term.meaning) {
            [Meaning::Constant(ours), Meaning::Constant(theirs)] => {
                (!is_same_constant(ours, theirs)).then(|| {
                    Skew::of_values(Definition::Constant, name, Weight::Breaks, [ours, theirs])
                })
            }
            [Meaning::Variable { .. }, _] => self.variable(),
            [Meaning::Enum(_) | Meaning::Struct { .. }, _] => return self.shifts(),
            _ => {
                let sentence = format!("the macro {name} differs between the two modules");
                Some(Skew::new(Definition::Code, Some(name), Weight::Differs, sentence))
            }
        };
        Vec::from_iter(skew.map(|skew| skew.at(self.place(*line))))
    }

    fn variable(&self) -> Option<Skew> {
        let name = &self.terms[0].name;
        let [ours, theirs] = [0, 1].map(|i| match self.terms[i].meaning {
            Meaning::Variable { address, size, stride } => Some((address.0, size, stride)),
            _ => None,
        });
        let places = [ours?, theirs?];
        // Text and zeros lie outside the data.
        let first_words = [0, 1].map(|i| self.sides[i].word(places[i].0));
        if let [(_, 4, None), _] = places {
            let values = first_words.map(|word| word.map_or("0".to_owned(), |it| it.to_string()));
            return (values[0] != values[1])
                .then(|| Skew::of_values(Definition::Variable, name, Weight::Breaks, values));
        }
        let differs = || {
            let sentence = format!("{name} has other values in the two modules");
            Skew::new(Definition::Variable, Some(name), Weight::Differs, sentence)
        };
        if first_words.contains(&None) {
            return Some(differs());
        }
        let [game, cgame] = [0, 1].map(|i| {
            let (address, size, stride) = places[i];
            Table::new(self.sides[i], address, size, stride.unwrap_or(4))
        });
        // cgame may know more rows than the game, but not have values where the game has zeros.
        let is_as_long = game.bytes.len() == cgame.bytes.len();
        tables::compare(self.sides, Some(name), [&game, &cgame])
            .or_else(|| (is_as_long && game.filled_len() != cgame.filled_len()).then(differs))
    }

    fn shifts(&self) -> Vec<Skew> {
        let skew = |shift: numbering::Shift<'_>| {
            let ([first, _], values) = (shift.first, shift.first.map(|member| member.value));
            let skew = if let Meaning::Enum(_) = self.terms[0].meaning {
                Skew::of_values(Definition::Enumerator, &first.name, Weight::Breaks, values)
            } else {
                // No other struct passes from one module to the other.
                let is_sent = self.terms.into_iter().any(is_engine_struct);
                let weight = if is_sent { Weight::Breaks } else { Weight::Differs };
                let name = format!("{}.{}", self.terms[0].name, first.name);
                let offsets = values.map(|at| format!("at byte {at}"));
                Skew::of_values(Definition::Member, &name, weight, offsets)
            };
            let mut skew = skew.at(self.place(first.line));
            skew.sentence += &shift.remarks();
            skew.names.extend(shift.names[1..].iter().map(|&name| name.to_owned()));
            skew
        };
        numbering::shifts(self.terms.map(|term| term.meaning.members()))
            .into_iter()
            .map(skew)
            .collect()
    }
}

/// A struct with the size of one of the engine's is taken to be it, whatever the mod calls it.
fn is_engine_struct(term: &Term) -> bool {
    const SIZES: [usize; 4] = [
        size_of::<PlayerState>(),
        size_of::<EntityState>(),
        size_of::<Trajectory>(),
        size_of::<UserCmd>(),
    ];
    matches!(term.meaning, Meaning::Struct { size, .. } if SIZES.contains(&(size as usize)))
}

/// Whether two macros are spelt alike, or are one number.
fn is_same_constant(ours: &str, theirs: &str) -> bool {
    let number = |text: &str| {
        let text = text.trim_matches(['(', ')']).to_lowercase();
        match text.strip_prefix("0x") {
            Some(digits) => {
                u32::from_str_radix(digits.trim_end_matches(['u', 'l']), 16).ok().map(f64::from)
            }
            None => text.trim_end_matches(['u', 'l', 'f']).parse().ok(),
        }
    };
    ours == theirs || number(ours).is_some_and(|ours| Some(ours) == number(theirs))
}
