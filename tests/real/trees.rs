//! OpenArena's source tree, with make, clangd and a real server.

use std::fs;
use std::path::Path;
use std::process::Command;

use qvmkit_testkit::{Run, copy_tree, qvm, write};
use tempfile::{TempDir, tempdir};

use crate::support::{data, engine, installed, source};

fn tree() -> TempDir {
    let top = tempdir().unwrap();
    copy_tree(source(), top.path());
    top
}

#[test]
fn the_manuals_command_has_a_makefile_use_us_in_place_of_its_own_lcc() {
    let (top, page) = (tree(), include_str!("../../docs/building.md"));
    installed(Path::new("/usr/bin/make"), "make");
    let script = page.split("```sh\n").find(|block| block.contains("make ")).unwrap();
    let script = script.split("```").next().unwrap();
    let folder = Path::new(env!("CARGO_BIN_EXE_qvm")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.env("PATH", format!("{}:/usr/bin:/bin", folder.display())).current_dir(&top);
    Run::of(shell.args(["-ec", script])).exits(0);
    let out = top.path().join("build").read_dir().unwrap().next().unwrap().unwrap().path();
    qvm!("check", out.join("baseq3")).exits(0);
}

#[test]
fn clangd_understands_the_sources_with_our_commands() {
    let top = tree();
    let file = top.path().join("code/game/bg_slidemove.c");
    // The headers must be ours alone, whichever the system has.
    let more = b"#include <ctype.h>\n#ifdef __clang__\n\
                 #if !QAGAME || __has_include(<unistd.h>)\n#error\n#endif\n#endif\n";
    write(&file, [&more[..], &fs::read(&file).unwrap()].concat());
    let check = |file: &str| {
        let mut clangd = Command::new(installed(Path::new("/usr/bin/clangd"), "clangd"));
        Run::of(clangd.current_dir(&top).args([&format!("--check=code/{file}"), "--check-lines=1"]))
    };
    assert_ne!(check("game/bg_slidemove.c").status, Some(0));
    write(top.path().join("qvm.toml"), "[modules.qagame]");
    qvm!("build", top.path(), "--compile-commands", "-w").exits(0);
    check("game/bg_slidemove.c").exits(0);
    check("game/g_main.c").exits(0);
}

#[test]
fn play_has_bots_enter_a_real_server() {
    let out = tempdir().unwrap();
    let mut play = Command::new("timeout");
    play.args(["-k2", "120", env!("CARGO_BIN_EXE_qvm"), "play", "-w"]).arg(source());
    play.arg("--out").arg(out.path()).arg("--engine").arg(engine()).arg("--data").arg(data());
    let flags = "--dedicated --map oa_dm1 --bots 2 -- +wait 20 +quit";
    let run = Run::of(play.args(flags.split(' '))).exits(0);
    assert!(run.stderr.contains("/qvm-play/mod.pk3\""), "{}", run.stderr);
    assert_eq!(run.stderr.matches("ClientBegin:").count(), 2, "{}", run.stderr);
}
