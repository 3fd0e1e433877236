//! Runs the manual's `console` blocks, page by page, in a folder that holds `testdata/`.
//!
//! A line that starts with `$ ` is a command. The lines after it are what it prints, standard output
//! first. `...` stands for any text.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::{Run, command, files_in, testdata, write};

/// Each command, and what it must print.
fn examples(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
    let commands = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    commands.map(|example| example.split_once('\n').unwrap_or((example, ""))).collect()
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

fn scratch_checkout() -> TempDir {
    let folder = TempDir::new().unwrap();
    let files = WalkDir::new(testdata("")).into_iter().map(Result::unwrap);
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let name = file.path().strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap();
        write(folder.path().join(name), fs::read(file.path()).unwrap());
    }
    folder
}

#[test]
fn the_examples_print_what_the_manual_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut count, mut wrong) = (0, String::new());
    let pages = files_in(&root.join("docs"), "md").into_iter().chain([root.join("README.md")]);
    // The guide needs OpenArena's source, so the second suite follows it.
    for path in pages.filter(|path| !path.ends_with("accelerating-rocket.md")) {
        let (page, folder) = (fs::read_to_string(&path).unwrap(), scratch_checkout());
        for (line, expected) in examples(&page) {
            let words = line.strip_prefix("qvm ").or(line.strip_prefix("cargo run --release -- "));
            let words = words.unwrap_or_else(|| panic!("{}: cannot run `{line}`", path.display()));
            let run = Run::of(command().current_dir(&folder).args(words.split_whitespace()));
            let printed = run.stdout + &run.stderr;
            if !matches(expected, &printed) {
                wrong += &format!("{}: `{line}` prints\n{printed:.2000}\n", path.display());
            }
            count += 1;
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
    assert!(count >= 8, "only {count} examples were found");
}

#[test]
fn a_pattern_matches_only_in_order_and_to_the_end() {
    assert!(matches("a\n...\nd ...", "a\nb\nc\nd e\n"));
    assert!(!matches("a\n...\nc\n...\nb", "a\nb\nc\n"));
    assert!(!matches("a", "a\nb"));
}
