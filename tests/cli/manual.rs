//! Runs the manual's `console` blocks, page by page, in a folder that holds `testdata/`.

use std::fs;

use qvmkit_testkit::{copy_tree, pages, testdata, transcript};
use regex::Regex;
use tempfile::TempDir;

#[test]
fn the_examples_print_what_the_manual_says() {
    let mut count = 0;
    // The guide needs OpenArena's source, so the second suite follows it.
    for path in pages().iter().filter(|path| !path.ends_with("accelerating-rocket.md")) {
        let (page, folder) = (fs::read_to_string(path).unwrap(), TempDir::new().unwrap());
        copy_tree(&testdata(""), &folder.path().join("testdata"));
        for block in page.split("```console").skip(1).filter_map(|rest| rest.split("```").next()) {
            count += transcript::follow(block, folder.path()).len();
        }
    }
    assert!(count >= 8, "only {count} examples were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for path in pages() {
        for found in link.captures_iter(&fs::read_to_string(&path).unwrap()) {
            let target =
                if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let text = String::from_utf8_lossy(&fs::read(target).unwrap_or_default()).into_owned();
            let mut headings = text.lines().filter(|line| line.starts_with('#')).map(anchor);
            let has_heading = found.get(2).is_none_or(|name| headings.any(|h| h == name.as_str()));
            assert!(!text.is_empty() && has_heading, "{}: {}", path.display(), &found[0]);
        }
    }
}
