//! Prints trap calls, one to a line, in the manner of `strace`.

use std::collections::HashSet;
use std::io::Write;

use glam::Vec3;
use qvmkit_text::Suggestion;
use qvmkit_vm::{Address, Caller, Fault, Memory};

use super::Trap;
use super::args::Kind;
use super::pointers::{EntityPtr, Ptr, Text};
use super::table::TRAPS;
use crate::Side;
use crate::abi::Trace;
use crate::error::HostError;
use crate::output::SharedWriter;

/// Longer text is cut short.
const SHOWN_TEXT: usize = 256;

/// Writes a line for each chosen trap call, with its arguments and result decoded.
pub struct Tracer {
    chosen: HashSet<(Side, u32)>,
    out: SharedWriter,
}

/// A word of a trace filter that selects no trap.
#[derive(Debug, thiserror::Error)]
#[error("no trap has `{word}` in its name{suggestion}")]
pub struct FilterError {
    word: String,
    suggestion: Suggestion,
}

impl Tracer {
    /// Traces the traps that `filter` selects.
    ///
    /// The filter is a list of words with commas between them. A word selects each trap whose
    /// name contains it, in any case, with `*` standing for any text. `game:` or `cgame:` before
    /// a word keeps it to that side, and `-` before either leaves those traps out. Without a
    /// selecting word, all traps are selected.
    pub fn new(filter: &str, out: impl Write + Send + 'static) -> Result<Self, FilterError> {
        let words = filter.split(',').map(str::trim).filter(|word| !word.is_empty());
        let (unwanted, mut wanted): (Vec<_>, Vec<_>) =
            words.partition(|word| word.starts_with('-'));
        if wanted.is_empty() {
            wanted.push("*");
        }
        let mut chosen = HashSet::new();
        for word in wanted {
            chosen.extend(select(word)?);
        }
        for word in unwanted {
            for trap in select(&word[1..])? {
                chosen.remove(&trap);
            }
        }
        Ok(Self { chosen, out: SharedWriter::new(out) })
    }

    pub(crate) fn shows(&self, side: Side, number: u32) -> bool {
        self.chosen.contains(&(side, number))
    }

    /// Serves a trap and prints the call. Inputs are read before it, and outputs after it.
    pub(super) fn trace(
        &self,
        side: Side,
        number: u32,
        caller: &mut Caller<'_>,
        serve: impl FnOnce(&mut Caller<'_>) -> Result<i32, Fault>,
    ) -> Result<i32, Fault> {
        let Some(trap) = self.shows(side, number).then(|| side.trap(number)).flatten() else {
            return serve(caller);
        };
        let words: Vec<i32> = (0..trap.arity()).map(|index| caller.arg(index)).collect();
        let mut args: Vec<String> =
            trap.split(&words).map(|(kind, words)| input(kind, words, caller.memory())).collect();
        let result = serve(caller);
        let ending = match (&result, trap.result) {
            (Err(_), _) => " = stopped".to_owned(),
            (Ok(_), None) => String::new(),
            (Ok(value), Some(kind)) => format!(" = {}", input(kind, &[*value], caller.memory())),
        };
        if result.is_ok() {
            for (arg, (kind, words)) in args.iter_mut().zip(trap.split(&words)) {
                if let Some(value) = output(kind, address(words), caller.memory()) {
                    *arg = format!("=> {value}");
                }
            }
        }
        let line = format!("{side}: {}({}){ending}\n", trap.name, args.join(", "));
        self.out.write(line.as_bytes()).map_err(|error| Fault::host(HostError::Output(error)))?;
        result
    }
}

impl Trap {
    /// Pairs each parameter with its words.
    fn split<'a>(&self, mut words: &'a [i32]) -> impl Iterator<Item = (Kind, &'a [i32])> {
        self.params.iter().map_while(move |&kind| Some((kind, words.split_off(..kind.words())?)))
    }
}

fn select(word: &str) -> Result<Vec<(Side, u32)>, FilterError> {
    let lower = word.to_ascii_lowercase();
    let (side, pattern) = match lower.split_once(':') {
        Some(("game", pattern)) => (Some(Side::Game), pattern),
        Some(("cgame", pattern)) => (Some(Side::Cgame), pattern),
        Some(("ui", pattern)) => (Some(Side::Ui), pattern),
        _ => (None, lower.as_str()),
    };
    let named = TRAPS.iter().filter(|trap| contains(&trap.name.to_ascii_lowercase(), pattern));
    let numbers = named.flat_map(|trap| trap.numbers).copied();
    let selected: Vec<_> = numbers.filter(|row| side.is_none_or(|side| side == row.0)).collect();
    if selected.is_empty() {
        let names = TRAPS.iter().map(|trap| trap.name.trim_start_matches("trap_"));
        let suggestion = Suggestion::nearest(pattern.trim_start_matches("trap_"), names);
        return Err(FilterError { word: word.to_owned(), suggestion });
    }
    Ok(selected)
}

fn contains(name: &str, pattern: &str) -> bool {
    let mut pieces = pattern.split('*');
    pieces.try_fold(name, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

fn address(words: &[i32]) -> Address {
    Address(words[0] as u32)
}

/// An argument as the module passed it. A bad pointer is shown as its address.
fn input(kind: Kind, words: &[i32], memory: &Memory) -> String {
    let at = address(words);
    let value = match kind {
        Kind::Int => Some(words[0].to_string()),
        Kind::Flags => Some(format!("{:#x}", words[0])),
        Kind::Float => Some(format!("{:?}", f32::from_bits(at.0))),
        Kind::Text => text(memory, at),
        Kind::Vector => vector(memory, at),
        Kind::Entity => EntityPtr::new(memory, at)
            .map(|entity| format!("entity {}", entity.get(memory).state.number))
            .ok(),
        _ => None,
    };
    let value = value.unwrap_or_else(|| match at.0 {
        0 => "NULL".to_owned(),
        at => format!("{at:#x}"),
    });
    match words {
        [_, len] => format!("{value}, {len}"),
        _ => value,
    }
}

/// What the trap wrote through a pointer.
fn output(kind: Kind, at: Address, memory: &Memory) -> Option<String> {
    match kind {
        Kind::TextOut => text(memory, at),
        Kind::VectorOut => vector(memory, at),
        Kind::IntOut => Some(Ptr::<i32>::new(memory, at).ok()?.read(memory).to_string()),
        Kind::TraceOut => Some(trace(&Ptr::new(memory, at).ok()?.read(memory))),
        _ => None,
    }
}

fn text(memory: &Memory, at: Address) -> Option<String> {
    let text = Text::new(memory, at).ok()?.get(memory);
    Some(match text.split_at_checked(SHOWN_TEXT) {
        Some((shown, [_, ..])) => format!("\"{}\"...", shown.escape_ascii()),
        _ => format!("\"{}\"", text.escape_ascii()),
    })
}

fn vector(memory: &Memory, at: Address) -> Option<String> {
    Some(point(Ptr::new(memory, at).ok()?.read(memory)))
}

fn point(Vec3 { x, y, z }: Vec3) -> String {
    format!("({x} {y} {z})")
}

fn trace(trace: &Trace) -> String {
    let solid = match (trace.all_solid, trace.start_solid) {
        (0, 0) => "",
        (0, _) => ", startsolid",
        _ => ", allsolid",
    };
    let Trace { fraction, entity, .. } = trace;
    format!("{{fraction {fraction}, end {}, entity {entity}{solid}}}", point(trace.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(filter: &str) -> Vec<String> {
        let tracer = Tracer::new(filter, std::io::sink()).unwrap();
        let name =
            |&(side, number): &(Side, u32)| format!("{side}:{}", side.trap_name(number).unwrap());
        let mut names: Vec<String> = tracer.chosen.iter().map(name).collect();
        names.sort();
        names
    }

    #[test]
    fn words_select_and_leave_out() {
        assert_eq!(chosen("linkentity"), ["game:trap_LinkEntity", "game:trap_UnlinkEntity"]);
        assert_eq!(chosen("link*, -unlink"), ["game:trap_LinkEntity"]);
        assert_eq!(chosen("cgame:FS_*Open"), ["cgame:trap_FS_FOpenFile"]);
        assert_eq!(chosen("-sqrt").len(), chosen("").len() - 3);
    }

    #[test]
    fn a_mistyped_word_gets_a_suggestion() {
        let error = Tracer::new("LinkEntiy", std::io::sink()).err().unwrap();
        assert_eq!(
            error.to_string(),
            "no trap has `LinkEntiy` in its name; did you mean `LinkEntity`?"
        );
    }
}
