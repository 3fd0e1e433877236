//! Runs the `qvm` commands of the manual's `sh` blocks, which show no output. Each must succeed.

use std::fs;
use std::process::Command;

use qvmkit_testkit::{Run, copy_tree, pages, qvm, testdata, write};
use regex::Regex;
use tempfile::TempDir;

use crate::support::data;

/// A source tree that also holds all that the examples name.
fn workplace() -> TempDir {
    let folder = TempDir::new().unwrap();
    let at = |name| folder.path().join(name);
    copy_tree(&testdata("rockets"), folder.path());
    copy_tree(&testdata("rockets"), &at("mymod"));
    qvm!("build", at("mymod"), "--pk3", at("mymod-1.0.pk3")).exits(0);
    ["new", "old"].into_iter().for_each(|build| copy_tree(&at("mymod/vm"), &at(build)));
    qvm!("test", at("mymod"), "--record", at("duel.dm_68")).exits(0);
    write(at("g_main.c"), "int vmMain(void) { return 0; }");
    write(at("game.q3asm"), "-o qagame\ng_main\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink(data(), at("baseoa")).unwrap();
    folder
}

#[test]
fn every_command_without_a_transcript_succeeds() {
    let command = Regex::new(r"(?m)^qvm ([^#\n]*)").unwrap();
    let (folder, mut count) = (workplace(), 0);
    for page in pages().iter().map(|path| fs::read_to_string(path).unwrap()) {
        // The commands that never end have tests of their own.
        let ends = |line: &str| !line.contains("--watch") && !line.starts_with("play");
        for found in command.captures_iter(&page).filter(|found| ends(&found[1])) {
            let briefly = if found[1].starts_with("bench") { "--runs 1 --scale 1" } else { "" };
            let line = format!("\"$0\" {} {briefly}", &found[1]);
            let mut shell = Command::new("sh");
            Run::of(shell.args(["-c", &line, env!("CARGO_BIN_EXE_qvm")]).current_dir(&folder))
                .exits(0);
            count += 1;
        }
    }
    assert!(count >= 20, "only {count} commands were found");
}
