//! Which of the code that both modules hold is not the same in both.
//!
//! This only ever explains a disagreement that was observed, or settles a doubtful one. Code that
//! differs is no finding by itself: it may do the same thing.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use qvmkit_vm::{
    Address, CodeAddress, Function, Instruction, Module, Opcode, OperandKind, STACK_SIZE,
};

use super::wording;

/// Each module has its own version of these, under the same name.
const PER_MODULE: [&str; 3] = ["vmMain", "Com_Error", "Com_Printf"];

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
        self.comparison.get_or_init(|| compare(self.modules.map(Side)))
    }
}

fn compare(sides: [Side<'_>; 2]) -> Comparison {
    let by_name = pair_by_name(sides);
    let is_named = !by_name.is_empty();
    let pairs = if is_named { by_name } else { pair_by_place(sides) };
    let alike = pairs.iter().filter(|pair| shape(sides[0], pair[0]) == shape(sides[1], pair[1]));
    if alike.count() * 2 <= pairs.len() {
        return Comparison::default();
    }
    let mut variables = BTreeSet::new();
    let mut functions = Vec::new();
    let mut differs = false;
    for pair in pairs {
        if !is_same_code(sides, pair, &mut variables) {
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

/// The functions of the same name, but for the `static` ones that share a name by chance.
fn pair_by_name([game, cgame]: [Side<'_>; 2]) -> Vec<[Function; 2]> {
    fn named(side: Side<'_>) -> BTreeMap<&str, Option<Function>> {
        let mut named = BTreeMap::new();
        for function in side.0.functions() {
            if let Some(name) = side.function_name(function.entry) {
                named.entry(name).and_modify(|twice| *twice = None).or_insert(Some(*function));
            }
        }
        named
    }
    let theirs = named(cgame);
    let mut pairs: Vec<[Function; 2]> = (named(game).into_iter())
        .filter(|(name, _)| !PER_MODULE.contains(name))
        .filter_map(|(name, ours)| Some([ours?, (*theirs.get(name)?)?]))
        .collect();
    pairs.sort_by_key(|pair| pair[0].entry);
    // A shared file's functions lie together; one that stands alone only has a common name.
    let touches =
        |a: &[Function; 2], b: &[Function; 2]| a[0].end == b[0].entry || a[1].end == b[1].entry;
    pairs.chunk_by(touches).filter(|run| run.len() > 1).flatten().copied().collect()
}

/// With no names: a shared file shows as a run of functions with the same opcodes in both modules,
/// and a changed function as a short break in such a run.
fn pair_by_place(sides: [Side<'_>; 2]) -> Vec<[Function; 2]> {
    const LONGEST_BREAK: usize = 3;
    const SHORTEST_RUN: usize = 6;
    let [ours, theirs] = sides.map(|side| {
        let mut unique = HashMap::new();
        for (index, &function) in side.0.functions().iter().enumerate() {
            unique
                .entry(shape(side, function))
                .and_modify(|twice| *twice = None)
                .or_insert(Some(index));
        }
        unique
    });
    let mut anchors: Vec<[usize; 2]> =
        ours.iter().filter_map(|(shape, &index)| Some([index?, (*theirs.get(shape)?)?])).collect();
    anchors.sort_unstable();
    let follows = |a: &[usize; 2], b: &[usize; 2]| {
        b[0] - a[0] <= LONGEST_BREAK + 1 && b[1].checked_sub(a[1]) == Some(b[0] - a[0])
    };
    let runs = anchors.chunk_by(follows).filter(|run| run.len() >= SHORTEST_RUN);
    let indices = runs.flat_map(|run| {
        let (first, last) = (run[0], run[run.len() - 1]);
        (first[0]..=last[0]).zip(first[1]..)
    });
    indices
        .map(|(ours, theirs)| [sides[0].0.functions()[ours], sides[1].0.functions()[theirs]])
        .collect()
}

fn shape(side: Side<'_>, function: Function) -> Vec<u8> {
    side.code(function).iter().map(|instruction| instruction.opcode as u8).collect()
}

/// Compares two functions, addresses aside, and collects the variables that they read and whose
/// initial values differ.
fn is_same_code(
    sides: [Side<'_>; 2],
    pair: [Function; 2],
    variables: &mut BTreeSet<Address>,
) -> bool {
    let [ours, theirs] = [0, 1].map(|i| sides[i].code(pair[i]));
    let is_same_at = |index: usize| {
        let operands = [ours[index].operand, theirs[index].operand];
        let is_same_target = || {
            let [a, b] = [0, 1].map(|i| operands[i].wrapping_sub(pair[i].entry.0 as i32));
            a == b
        };
        let next: Vec<Opcode> = ours[index + 1..].iter().take(3).map(|i| i.opcode).collect();
        match (ours[index].opcode, next.as_slice()) {
            (opcode, _) if opcode.operand() == OperandKind::Target => is_same_target(),
            (Opcode::Const, [Opcode::Jump, ..]) => is_same_target(),
            (Opcode::Const, [Opcode::Add, Opcode::Load4, Opcode::Jump]) => true,
            (Opcode::Const, [Opcode::Call, ..]) => is_same_callee(sides, operands),
            (Opcode::Const, [Opcode::Load4, ..]) if is_other_value(sides, operands) => {
                variables.insert(Address(operands[0] as u32));
                true
            }
            (Opcode::Const, [Opcode::Load1 | Opcode::Load2 | Opcode::Load4, ..]) => true,
            (Opcode::Const, _) => operands[0] == operands[1] || is_same_object(sides, operands),
            _ => operands[0] == operands[1],
        }
    };
    shape(sides[0], pair[0]) == shape(sides[1], pair[1]) && (0..ours.len()).all(is_same_at)
}

fn is_same_callee(sides: [Side<'_>; 2], operands: [i32; 2]) -> bool {
    let [a, b] = [0, 1].map(|i| match u32::try_from(operands[i]) {
        Ok(entry) => sides[i].function_name(CodeAddress(entry)),
        Err(_) => sides[i].0.symbols()?.trap(!operands[i] as u32),
    });
    a.zip(b).is_none_or(|(a, b)| a == b)
}

/// Whether two variables start with different values, neither of which can be a pointer.
fn is_other_value(sides: [Side<'_>; 2], operands: [i32; 2]) -> bool {
    let [Some(a), Some(b)] = [0, 1].map(|i| sides[i].initial_word(operands[i])) else {
        return false;
    };
    a != b && !is_same_object(sides, [a, b])
}

/// Whether two constants that differ are the addresses of one variable, string or function.
fn is_same_object<'a>(sides: [Side<'a>; 2], operands: [i32; 2]) -> bool {
    let both = |test: fn(Side<'a>, u32) -> bool| (0..2).all(|i| test(sides[i], operands[i] as u32));
    let [a, b] = [0, 1].map(|i| sides[i].variable(Address(operands[i] as u32)));
    if both(Side::is_string) {
        return sides[0].string(operands[0] as u32) == sides[1].string(operands[1] as u32);
    }
    both(Side::is_zeroed)
        || both(Side::is_function)
        || (a.is_some() && a == b)
        || is_same_data(sides, operands)
}

/// The same for initialised data with no name, which a small number can pass for.
fn is_same_data(sides: [Side<'_>; 2], operands: [i32; 2]) -> bool {
    /// Offsets in structs, and most times and speeds, are below this.
    const SMALL: i32 = 1024;
    let [Some(a), Some(b)] = [0, 1].map(|i| sides[i].initial_words(operands[i])) else {
        return false;
    };
    let are_large = operands.iter().all(|&operand| operand >= SMALL);
    let has_names = sides.iter().all(|side| side.0.symbols().is_some());
    // Without names, data that holds pointers cannot be told from other data.
    (are_large && !has_names) || (a == b && (are_large || a.iter().any(|&byte| byte != 0)))
}

#[derive(Clone, Copy)]
struct Side<'a>(&'a Module);

impl<'a> Side<'a> {
    fn code(self, function: Function) -> &'a [Instruction] {
        &self.0.image().code[function.range()]
    }

    fn function_name(self, entry: CodeAddress) -> Option<&'a str> {
        self.0.symbols()?.function(entry)
    }

    fn variable(self, address: Address) -> Option<(&'a str, u32)> {
        self.0.symbols()?.variable(address)
    }

    fn initial_word(self, address: i32) -> Option<i32> {
        let bytes = self.0.image().data.get(usize::try_from(address).ok()?..)?;
        bytes.first_chunk().map(|&word| i32::from_le_bytes(word))
    }

    fn initial_words(self, address: i32) -> Option<&'a [u8; 12]> {
        let start = usize::try_from(address).ok().filter(|start| start.is_multiple_of(4))?;
        self.0.image().data.get(start..)?.first_chunk()
    }

    fn string(self, address: u32) -> Option<&'a [u8]> {
        let image = self.0.image();
        let text = image.lit.get((address as usize).checked_sub(image.data.len())?..)?;
        text.split(|&byte| byte == 0).next().filter(|string| string.len() < text.len())
    }

    fn is_string(self, address: u32) -> bool {
        self.string(address).is_some()
    }

    fn is_zeroed(self, address: u32) -> bool {
        let image = self.0.image();
        let start = (image.data.len() + image.lit.len()) as u32;
        (start..start + image.bss_len.saturating_sub(STACK_SIZE)).contains(&address)
    }

    fn is_function(self, address: u32) -> bool {
        self.0.function_at(CodeAddress(address)).is_some_and(|function| function.entry.0 == address)
    }
}
