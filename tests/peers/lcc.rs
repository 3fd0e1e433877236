//! Our builds against those of q3lcc and q3asm.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use qvmkit_testkit::programs::{self, output_of};
use qvmkit_testkit::{Run, command, files_in, qvm, random, testdata, write};

use crate::peer;

fn tool(name: &str) -> Command {
    let mut tool = Command::new(peer("Q3LCC_DIR").join(name));
    tool.env("PATH", peer("Q3LCC_DIR"));
    tool
}

fn q3asm(module: &Path, assembly: &Path) {
    Run::of(tool("q3asm").arg("-o").args([module, assembly, &testdata("lcc/syscalls.asm")]))
        .exits(0);
}

#[test]
fn random_programs_follow_q3lccs_order_and_rounding() {
    let scratch = tempfile::tempdir().unwrap();
    let [source, assembly, ours, theirs] =
        ["r.c", "r.asm", "ours.qvm", "theirs.qvm"].map(|name| scratch.path().join(name));
    let differing: Vec<_> = programs::seeds(100)
        .filter(|&seed| {
            write(&source, random::program(seed, random::Dialect::Lcc));
            write(&ours, programs::build(&source, &[]));
            Run::of(tool("q3lcc").arg("-o").args([&assembly, &source])).exits(0);
            q3asm(&theirs, &assembly);
            output_of(&ours, "interp") != output_of(&theirs, "interp")
        })
        .collect();
    assert_eq!(differing, [0; 0], "these seeds differ");
}

#[test]
fn q3asm_links_our_assembly() {
    let scratch = tempfile::tempdir().unwrap();
    let [assembly, module] = ["a.asm", "a.qvm"].map(|name| scratch.path().join(name));
    for source in files_in(&testdata("lcc"), "c") {
        qvm!("cc", "-S", "-o", assembly, source).exits(0);
        q3asm(&module, &assembly);
        assert_eq!(
            output_of(&module, "interp"),
            fs::read_to_string(source.with_extension("out")).unwrap()
        );
    }
}

#[test]
fn both_builds_of_openarena_agree_and_make_the_same_trap_calls() {
    let (ours, theirs) = (tempfile::tempdir().unwrap(), peer("OPENARENA_BY_LCC"));
    qvm!("build", peer("OPENARENA_SOURCE"), "--out", ours.path()).exits(0);
    let pairings = qvm!("check", ours.path(), "--against", theirs).exits(0);
    assert_eq!(pairings.stdout.matches("cgame: agree").count(), 4, "{}", pairings.stdout);

    let mut matches = [ours.path(), &theirs].map(|build| {
        let mut check = command();
        check.arg("check").arg(build).args(["--engine", "interp", "--trace"]);
        check.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    });
    let [mut ours, mut theirs] = matches.each_mut().map(|child| {
        BufReader::new(child.stderr.take().unwrap())
            .lines()
            .map(|line| without_addresses(&line.unwrap()))
    });
    let mut calls = 0;
    while let call @ Some(_) = ours.next() {
        assert_eq!(call, theirs.next(), "after {calls} calls");
        calls += 1;
    }
    assert!(calls > 0 && theirs.next().is_none());
    assert!(matches.iter_mut().all(|child| child.wait().unwrap().success()));
    println!("{calls} trap calls are the same");
}

/// Drops the digits of every hexadecimal number that is long enough to be an address.
fn without_addresses(line: &str) -> String {
    let parts = line.split("0x").map(|part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        if (3..=6).contains(&(part.len() - rest.len())) { rest } else { part }
    });
    parts.collect::<Vec<_>>().join("0x")
}
