//! Wraps a case in the code that runs its checks and prints the result.

use std::collections::HashMap;

use crate::Case;
use crate::assembler::Assembler;
use crate::case::{Check, Expected};

pub(crate) const BEGIN: &str = "conformance: begin ";
pub(crate) const GOT: &str = "conformance: got ";
pub(crate) const SAW: &str = "conformance: saw ";
pub(crate) const PASS: &str = "conformance: pass ";
const FAIL: &str = "conformance: fail ";
/// Ends the opening line, if the engine can be trusted with the harness itself.
pub(crate) const ECHO: u32 = 0x89ab_cdef;
/// The version of what a module prints.
const FORMAT: u32 = 1;

const DRIVER: &str = include_str!("harness.txt");
const CHECK_FRAME: u32 = 128;
/// Expected of a row whose result is to be printed whatever it is.
const NO_RESULT: &str = "0x7e57ab1e";

impl Case {
    /// The case as a `qagame.qvm` file.
    pub fn module(&self) -> Vec<u8> {
        build(self)
    }
}

fn build(case: &Case) -> Vec<u8> {
    let mut module = Assembler::default();
    DRIVER.lines().filter(|line| !line.starts_with('#')).for_each(|line| module.source(line));
    module.source(&case.definitions);
    for (name, text) in [
        ("command", "conformance\n"),
        ("hex_digits", "0123456789abcdef"),
        ("result_text", "00000000"),
        ("nothing", ""),
        ("line_end", "\n"),
        ("got", GOT),
        ("saw", SAW),
        ("begin", &format!("{BEGIN}{}, format {FORMAT}, echo ", case.name)),
        ("pass_line", &format!("{PASS}{}\n", case.name)),
        ("fail_line", &format!("{FAIL}{}\n", case.name)),
    ] {
        module.text(name, text);
    }

    // The opening line is the report of a mismatch in one bit. An engine that cannot see one, or
    // that damages values and expectations alike, would otherwise pass everything.
    let almost = ECHO ^ (1 << 31);
    let mut rows = format!("rows: WORDS echo {ECHO:#x} 0 {almost:#x} begin nothing line_end");
    let mut functions = HashMap::new();
    for (index, check) in case.checks.iter().enumerate() {
        let function = *functions.entry(&check.code).or_insert_with(|| {
            module.source(&format!("check{index}: ENTER {CHECK_FRAME}; {}; LEAVE", check.code));
            module.text(&format!("code{index}"), &format!("{}\n", check.code));
            index
        });
        rows += &row(&mut module, check, index, function);
    }
    let judged = case.checks.iter().filter(|check| check.expected != Expected::Anything).count();
    module.source(&format!("{rows} 0; passes_needed: WORDS {judged}"));
    module.finish(case.version)
}

fn row(module: &mut Assembler, check: &Check, index: usize, function: usize) -> String {
    let [a, b] = [0, 1].map(|at| check.arguments.get(at).map_or("0", String::as_str));
    let call = format!(" check{function} {a} {b}");
    let (value, wanted) = match &check.expected {
        Expected::Value(value) => (value.as_str(), value.as_str()),
        Expected::Error => (NO_RESULT, "an error"),
        Expected::Refusal => (NO_RESULT, "a refusal to load"),
        Expected::Anything => return format!("{call} {NO_RESULT} saw nothing line_end"),
    };
    let given = ["a", "b"].iter().zip(&check.arguments);
    let given: String = given.map(|(name, value)| format!(", {name} = {value}")).collect();
    module.text(&format!("detail{index}"), &format!(", expected {wanted}{given}: "));
    format!("{call} {value} got detail{index} code{function}")
}
