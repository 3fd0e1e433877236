//! The conformance suite in Debian's engine, which also vouches for the suite's expected values.

use qvmkit_testkit::qvm;

use crate::support::engine;

/// A case, and its outcomes in the engine's interpreter and JIT.
const KNOWN_DIFFERENCES: [(&str, [&str; 2]); 14] = [
    ("call/reserved-word-0", ["wrong", "pass"]),
    ("call/reserved-word-overwritten", ["error", "pass"]),
    ("call/stack-overflow", ["wrong", "wrong"]),
    ("copy/address-beyond", ["error", "error"]),
    ("copy/up-to-the-end", ["error", "error"]),
    ("float/cvfi-out-of-range", ["wrong", "pass"]),
    ("float/nan-ltf", ["pass", "wrong"]),
    ("float/negf-of-nan", ["pass", "wrong"]),
    ("integer/divi-by-zero", ["died", "died"]),
    ("opcode/break", ["pass", "died"]),
    ("opcode/ignore", ["pass", "refused"]),
    ("opcode/unknown", ["wrong", "pass"]),
    ("switch/list-past-the-code", ["pass", "refused"]),
    ("trap/memset-result", ["wrong", "wrong"]),
];

#[test]
fn debians_engine_passes_what_is_required_and_differs_where_it_is_known_to() {
    let run = qvm!("conformance", "--engine", "interp", "--peer", engine(), "--json");
    let report = run.exits(0).json();
    let cases = report["cases"].as_array().unwrap();
    for (name, expected) in KNOWN_DIFFERENCES {
        let case = cases.iter().find(|case| case["name"] == name).unwrap();
        assert_eq!([1, 2].map(|column| &case["results"][column]["outcome"]), expected, "{case}");
    }
}
