//! The commands in the manual, and what it says that they print.
//!
//! A line that starts with `$ qvm` is a command. The lines after it are what it prints to standard
//! output, and then perhaps what it prints to standard error. `...` stands for any text.

use std::path::Path;

use crate::{Run, command};

/// Runs each command of a code block in `folder`, and returns what became of each.
#[track_caller]
pub fn follow(block: &str, folder: &Path) -> Vec<Run> {
    let run = |example: &str| {
        let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
        let words = line.strip_prefix("qvm ").unwrap_or_else(|| panic!("cannot run `{line}`"));
        let run = Run::of(command().current_dir(folder).args(words.split_whitespace()));
        let printed = format!("{}{}", run.stdout, run.stderr);
        let is_right = matches(expected, &run.stdout) || matches(expected, &printed);
        assert!(is_right, "`{line}` prints\n{printed:.4000}");
        run
    };
    format!("\n{block}").split("\n$ ").skip(1).map(run).collect()
}

fn matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split("...").map(str::trim).collect::<Vec<_>>().into_iter();
    let Some(mut rest) = parts.next().and_then(|first| text.trim().strip_prefix(first)) else {
        return false;
    };
    let last = parts.next_back();
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    last.map_or(rest.is_empty(), |last| rest.ends_with(last))
}

#[test]
fn a_pattern_matches_only_in_order_and_to_the_end() {
    assert!(matches("a\n...\nd ...", "a\nb\nc\nd e\n"));
    assert!(!matches("a\n...\nc\n...\nb", "a\nb\nc\n"));
    assert!(!matches("a", "a\nb"));
}
