//! The compiler against gcc, Debian's engine and OpenArena.

use std::fs;
use std::path::Path;
use std::process::Command;

use qvmkit_testkit::programs::{output_of, seeds};
use qvmkit_testkit::random::Dialect;
use qvmkit_testkit::{ENGINES, Run, bots, files_in, programs, qvm, random, testdata, write};

use crate::support::{data, engine, installed, source};

/// What a program prints when gcc builds it, with undefined behaviour made fatal.
fn native_output(source: &Path, scratch: &Path) -> String {
    let (main, program) = (testdata("native/traps.c"), scratch.join("native"));
    let mut gcc = Command::new(installed(Path::new("/usr/bin/gcc"), "gcc"));
    gcc.args(["-std=gnu11", "-w", "-trigraphs", "-fsigned-char", "-ffp-contract=off"]);
    gcc.args(["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]);
    // A QVM's math takes floats.
    gcc.args(
        "sin cos atan2 sqrt floor ceil".split(' ').map(|name| format!("-D{name}=trap_{name}")),
    );
    Run::of(gcc.arg("-o").args([&program, source, &main]).arg("-lm")).exits(0);
    Run::of(&mut Command::new(program)).exits(0).stdout
}

#[test]
fn the_language_tests_hold_for_gcc_too() {
    let scratch = tempfile::tempdir().unwrap();
    for source in files_in(&testdata("c"), "c").iter().filter(|path| !path.ends_with("qvm_abi.c")) {
        assert_eq!(native_output(source, scratch.path()), "done\n", "{}", source.display());
    }
}

#[test]
fn random_programs_print_what_gcc_makes_them_print() {
    let scratch = tempfile::tempdir().unwrap();
    for seed in seeds(24) {
        let source =
            write(scratch.path().join("random.c"), random::program(seed, Dialect::Portable));
        let module = write(scratch.path().join("random.qvm"), programs::build(&source, &[]));
        let expected = native_output(&source, scratch.path());
        for engine in ENGINES {
            assert_eq!(output_of(&module, engine), expected, "seed {seed} on {engine}");
        }
    }
}

#[test]
fn our_programs_run_in_debians_engine() {
    programs::run_all_in(engine());
}

#[test]
fn openarena_builds_and_its_bots_fight_alike_in_both_modes_of_debians_engine() {
    let home = tempfile::tempdir().unwrap();
    let out = home.path().join("ours");
    let built = qvm!("build", source(), "--out", out).exits(0);
    // Three formats are wrong, and a flag that does not fit its field is set in two places.
    assert_eq!(built.stderr.matches("warning").count(), 5, "{}", built.stderr);
    // q3lcc's builds have these many.
    for (name, most) in [("qagame", 227_181), ("cgame", 136_054)] {
        let image = qvmkit_vm::Image::parse(&fs::read(out.join(format!("vm/{name}.qvm"))).unwrap());
        assert!(image.unwrap().code.len() <= most, "{name}");
    }
    assert!(out.join("vm/ui.qvm").is_file());
    bots::assert_plays_alike(engine(), data(), &out.join("vm/qagame.qvm"));
}
