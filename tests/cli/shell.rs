//! What every command shares, and what a shell is given.

use std::fs;

use qvmkit_testkit::{files_in, qvm};
use tempfile::tempdir;

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        qvm!("completions", shell).exits(0).prints("conformance").prints("print-scenario");
    }
    qvm!("completions", "cmd").exits(2).complains("powershell");
}

#[test]
fn there_is_a_man_page_for_each_command() {
    qvm!("man").exits(0).prints(".TH qvm 1").prints("qvm\\-check(1)");
    let folder = tempdir().unwrap();
    qvm!("man", "--out", folder.path()).exits(0);
    let commands = qvm!("man").stdout.matches("(1)").count();
    assert_eq!(files_in(folder.path(), "1").len(), commands + 1);
    assert!(fs::read_to_string(folder.path().join("qvm-check.1")).unwrap().contains("against"));
}

#[test]
fn a_mistyped_command_flag_or_value_gets_the_nearest() {
    qvm!("chek").exits(2).complains("'check'");
    qvm!("check", "--agianst", "old").exits(2).complains("'--against'");
    qvm!("run", "a.qvm", "--engine", "interpreter").exits(2).complains("similar value exists");
}

#[test]
fn colour_can_be_asked_for_before_or_after_any_command() {
    qvm!("--color", "always", "info", "nowhere").exits(2).complains("\x1b[31merror");
    qvm!("build", "nowhere", "--color", "always").exits(2).complains("\x1b[31merror");
    assert!(qvm!("info", "nowhere").stderr.starts_with("error: "));
}

#[test]
fn a_flag_of_the_check_is_not_ignored_by_a_plain_build() {
    for flags in [["--against", "old"], ["--junit", "check.xml"], ["--set", "sv_fps=40"]] {
        qvm!("build", flags[0], flags[1]).exits(2).complains(flags[0]).complains("--check");
    }
}
