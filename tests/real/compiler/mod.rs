//! The compiler against gcc, Debian's engine and OpenArena.

#[path = "../../common/programs.rs"]
mod programs;
#[allow(dead_code, reason = "the suite for other peers uses its other dialect")]
#[path = "../../common/random/mod.rs"]
mod random;

use std::fs;
use std::path::Path;
use std::process::Command;

use self::programs::{output_of, seeds};
use self::random::Dialect;
use crate::support::{
    ENGINES, Run, data, engine, files_in, installed, qvm, source, testdata, write,
};

/// What a program prints when gcc builds it, with undefined behaviour made fatal.
fn native_output(source: &Path, scratch: &Path) -> String {
    let main = "#include <stdio.h>
        int vmMain();
        void trap_Print(const char *text) { fputs(text, stdout); }
        int main(void) { return vmMain(0, 0); }";
    let (main, program) = (write(scratch.join("native.c"), main), scratch.join("native"));
    let mut gcc = Command::new(installed(Path::new("/usr/bin/gcc"), "gcc"));
    gcc.args(["-std=gnu11", "-w", "-trigraphs", "-fsigned-char", "-ffp-contract=off"]);
    gcc.args(["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]);
    Run::of(gcc.arg("-o").args([&program, source, &main])).exits(0);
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
fn openarena_builds_and_its_bots_fight_in_debians_engine() {
    let home = tempfile::tempdir().unwrap();
    let out = home.path().join("ours");
    let built = qvm!("build", source(), "--out", out).exits(0);
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);
    // q3lcc's builds have these many.
    for (name, most) in [("qagame", 227_181), ("cgame", 136_054)] {
        let image = qvmkit_vm::Image::parse(&fs::read(out.join(format!("vm/{name}.qvm"))).unwrap());
        assert!(image.unwrap().code.len() <= most, "{name}");
    }
    assert!(out.join("vm/ui.qvm").is_file());

    let mut server = Command::new("timeout");
    server.arg("80").arg(engine()).args(["+set", "net_enabled", "0", "+set", "dedicated", "1"]);
    server.args(["+set", "fs_basepath"]).arg(data().parent().unwrap());
    server.args(["+set", "fs_homepath"]).arg(home.path());
    let cvars =
        [("com_basegame", "baseoa"), ("fs_game", "ours"), ("vm_game", "2"), ("sv_pure", "0")];
    server.args(cvars.into_iter().flat_map(|(name, value)| ["+set", name, value]));
    let script = "set bot_enable 1; set fraglimit 3; set timescale 20; map oa_dm1; set nextmap quit
        addbot Sarge 5; addbot Grunt 5; addbot Major 5; addbot Kyonshi 5\n";
    write(out.join("match.cfg"), script);
    let log = Run::of(server.args(["+exec", "match.cfg"])).exits(0).stderr;
    assert!(log.contains("ours") && log.contains("VM file qagame compiled"), "{log}");
    assert!(log.matches("Kill: ").count() >= 3 && log.contains("Exit: Fraglimit hit"), "{log}");
}
