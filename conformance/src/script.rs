//! Reads the files in `cases/`. Each line starts with a keyword:
//!
//! | Line | Meaning |
//! |---|---|
//! | `required NAME ABOUT`, `differs NAME ABOUT` | Starts a case |
//! | `version 1` | Its file has the older header, with no list of jump targets |
//! | `define SOURCE` | Functions and data, for the [assembler](crate::assembler) |
//! | `run CODE` | The body of a function with a frame of 128 bytes and parameters `a` and `b` |
//! | `give [A [B]] => RESULT` | Calls it. The result may be `anything`, `error` or `refusal` |
//!
//! `run CODE => RESULT` does both. `|` continues the line above, and `#` starts a comment.

use std::sync::Arc;

use qvmkit_vm::Version;

use crate::case::{Check, Expected};
use crate::{Case, Standing};

/// The scripts are part of this crate, so a malformed one is a bug and panics.
pub(crate) fn parse(script: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut code = Arc::from("");
    for line in logical_lines(script) {
        let (keyword, rest) = first_word(&line);
        let (name, about) = first_word(rest);
        match (keyword, cases.last_mut()) {
            ("required", _) => cases.push(Case::new(name, about, Standing::Required)),
            ("differs", _) => cases.push(Case::new(name, about, Standing::EnginesDiffer)),
            ("version", Some(case)) if rest == "1" => case.version = Version::V1,
            ("define", Some(case)) => case.definitions.extend([rest, "\n"]),
            ("run", Some(case)) => {
                let (body, result) = rest.split_once(" =>").unzip();
                code = body.unwrap_or(rest).into();
                case.checks.extend(result.map(|result| check(&code, "", result)));
            }
            ("give", Some(case)) if let Some((arguments, result)) = rest.split_once("=>") => {
                case.checks.push(check(&code, arguments, result));
            }
            _ => panic!("malformed line in a script: {line}"),
        }
    }
    cases
}

fn logical_lines(script: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for line in script.lines().map(str::trim) {
        match (line.strip_prefix('|'), lines.last_mut()) {
            (Some(more), Some(last)) => last.extend([";", more]),
            _ if line.is_empty() || line.starts_with('#') => {}
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn check(code: &Arc<str>, arguments: &str, result: &str) -> Check {
    let expected = match result.trim() {
        "anything" => Expected::Anything,
        "error" => Expected::Error,
        "refusal" => Expected::Refusal,
        value => Expected::Value(value.to_owned()),
    };
    let arguments = arguments.split_whitespace().map(str::to_owned).collect();
    Check { code: Arc::clone(code), arguments, expected }
}
