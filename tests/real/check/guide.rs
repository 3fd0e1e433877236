//! Follows `docs/accelerating-rocket.md` to the letter.

use std::fs;
use std::path::Path;

use regex::Regex;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::{Run, command, source, write};

const GUIDE: &str = include_str!("../../../docs/accelerating-rocket.md");

#[test]
fn the_guide_leads_to_a_green_check() {
    let tree = TempDir::new().unwrap();
    for entry in WalkDir::new(source()).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let copy = tree.path().join(entry.path().strip_prefix(source()).unwrap());
            write(copy, fs::read(entry.path()).unwrap());
        }
    }
    let blocks = Regex::new(r"(?m)^(.*)\n\n```(\w+)\n((?s).*?)^```").unwrap();
    for (_, [sentence, language, block]) in blocks.captures_iter(GUIDE).map(|c| c.extract()) {
        match language {
            "c" => insert(tree.path(), sentence, block),
            _ => block.split("$ qvm ").skip(1).for_each(|session| run(tree.path(), session)),
        }
    }
    assert!(tree.path().join("check.xml").exists() && tree.path().join("check.html").exists());
}

/// The sentence quotes a file, a place in it, and what the code goes before.
fn insert(tree: &Path, sentence: &str, code: &str) {
    let quoted: Vec<&str> = sentence.split('`').skip(1).step_by(2).collect();
    let [file, after, before] = quoted[..] else { panic!("cannot follow {sentence:?}") };
    let mut text = String::from_utf8_lossy(&fs::read(tree.join(file)).unwrap()).into_owned();
    let start = text.find(after).unwrap();
    text.insert_str(start + text[start..].find(before).unwrap(), code);
    write(tree.join(file), text);
}

fn run(tree: &Path, session: &str) {
    let (line, expected) = session.split_once('\n').unwrap();
    let run = Run::of(command().args(line.split(' ')).current_dir(tree));
    let run = run.exits(expected.contains("disagree").into());
    let pattern =
        expected.replace("...\n", "...").split("...").map(regex::escape).collect::<Vec<_>>();
    let pattern = Regex::new(&format!("(?s)^{}$", pattern.join(".*"))).unwrap();
    assert!(pattern.is_match(&run.stdout), "qvm {line} printed:\n{}", run.stdout);
}
