//! Follows `docs/accelerating-rocket.md` to the letter.

use std::fs;
use std::path::Path;

use qvmkit_testkit::{Run, copy_tree, transcript, write};
use regex::Regex;
use tempfile::TempDir;

use crate::support::source;

const GUIDE: &str = include_str!("../../../docs/accelerating-rocket.md");

#[test]
fn the_guide_leads_to_a_green_check() {
    let tree = TempDir::new().unwrap();
    copy_tree(source(), tree.path());
    let blocks = Regex::new(r"(?m)^(.*)\n\n```(\w+)\n((?s).*?)^```").unwrap();
    for (_, [sentence, language, block]) in blocks.captures_iter(GUIDE).map(|c| c.extract()) {
        match language {
            "c" => insert(tree.path(), sentence, block),
            "toml" => _ = write(tree.path().join(sentence.split('`').nth(1).unwrap()), block),
            _ => transcript::follow(block, tree.path()).into_iter().for_each(exits_as_it_says),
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

fn exits_as_it_says(run: Run) {
    let status = ["disagree", "FAILED"].iter().any(|word| run.stdout.contains(word)).into();
    run.exits(status);
}
