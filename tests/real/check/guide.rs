//! Follows `docs/accelerating-rocket.md` to the letter.

use std::path::Path;
use std::process::Command;

use qvmkit_testkit::{Run, copy_tree, transcript, write};
use regex::Regex;
use tempfile::TempDir;

use crate::support::{installed, source};

const GUIDE: &str = include_str!("../../../docs/accelerating-rocket.md");

#[test]
fn the_guide_leads_to_a_green_check() {
    let tree = TempDir::new().unwrap();
    copy_tree(source(), tree.path());
    let blocks = Regex::new(r"(?m)^(.*)\n\n```(\w+)\n((?s).*?)^```").unwrap();
    for (_, [sentence, language, block]) in blocks.captures_iter(GUIDE).map(|c| c.extract()) {
        match language {
            "diff" => patch(tree.path(), block),
            // These fetch the source and start a game.
            "sh" => {}
            "toml" => _ = write(tree.path().join(sentence.split('`').nth(1).unwrap()), block),
            _ => transcript::follow(block, tree.path()).into_iter().for_each(exits_as_it_says),
        }
    }
    assert!(tree.path().join("check.xml").exists() && tree.path().join("check.html").exists());
}

fn patch(tree: &Path, diff: &str) {
    let mut patch = Command::new(installed(Path::new("/usr/bin/patch"), "patch"));
    let diff = write(tree.join("guide.diff"), diff);
    Run::of(patch.current_dir(tree).args(["-p0", "--fuzz=0", "--input"]).arg(diff)).exits(0);
}

fn exits_as_it_says(run: Run) {
    let status = ["disagree", "FAILED"].iter().any(|word| run.stdout.contains(word)).into();
    run.exits(status);
}
