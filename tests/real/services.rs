//! Files, scripts and console commands behave as they do in Debian's engine.

use std::path::Path;
use std::process::Command;

use qvmkit_testkit::{Run, qvm, testdata, write, write_pk3};

use crate::support::engine;

fn lay_out_game(game: &Path, program: &str) {
    let sources = [testdata(program), testdata("host/traps.asm")];
    qvm!("cc", "-o", game.join("vm/qagame.qvm"), sources[0], sources[1]).exits(0);
    write(game.join("../outside.txt"), "secret");
    write(game.join("default.cfg"), "//\n");
    write(game.join("maps/empty.bsp"), std::fs::read(testdata("bench/empty.bsp")).unwrap());
    write(game.join("notes/loose.txt"), "0123456789");
    write(game.join("notes/both.txt"), "loose");
    write(game.join("notes/other.dat"), "other");
    let menu = std::fs::read(testdata("host/main.menu")).unwrap();
    let files: &[(&str, &[u8])] = &[
        ("notes/both.txt", b"packed"),
        ("Notes/Packed.txt", b"abcdefghij"),
        ("notes/patched.txt", b"old"),
        ("notes/empty.txt", b""),
        ("notes/deep/one.txt", b"1"),
        ("notes/deep/deeper/two.txt", b"2"),
        ("packed/", b""),
        ("packed/zeta.cfg", b""),
        ("packed/Alpha.cfg", b""),
        ("packed/sub/", b""),
        ("packed/sub/b.cfg", b""),
        ("packed/sub/deep/c.cfg", b""),
        ("packed2/other.cfg", b""),
        ("ui/main.menu", &menu),
        ("ui/defs.h", b"#define WIDE 640\n"),
    ];
    write_pk3(game.join("a.pk3"), files);
    write_pk3(game.join("B.pk3"), &[("notes/patched.txt", b"new")]);
}

fn answers(output: &str) -> Vec<&str> {
    output.lines().filter(|line| line.starts_with("= ")).collect()
}

/// Runs a program here and in the real engine, which also gets the `last` of its arguments.
fn compare(program: &str, last: &[&str], least_answers: usize) {
    let scratch = tempfile::tempdir().unwrap();
    let (root, game) = (scratch.path(), scratch.path().join("game"));
    lay_out_game(&game, program);
    let ours = qvm!("run", game, "--map", "empty", "--frames", "50").exits(0);
    assert!(!game.join("new").exists(), "the module wrote into its game folder");

    let mut server = Command::new("timeout");
    server.arg("60").arg(engine());
    server.args("+set net_enabled 0 +set dedicated 1 +set bot_enable 0".split(' '));
    server.args("+set com_basegame game +set vm_game 1".split(' '));
    server.args(["+set", "fs_basepath"]).arg(root);
    server.args(["+set", "fs_homepath"]).arg(root.join("home"));
    let theirs = Run::of(server.args(["+map", "empty"]).args(last));
    let theirs = theirs.stdout + &theirs.stderr;
    assert!(answers(&theirs).len() >= least_answers, "the engine stopped early:\n{theirs}");
    assert_eq!(answers(&ours.stdout), answers(&theirs));
}

#[test]
fn the_host_answers_as_debians_engine_does() {
    compare("host/services.c", &["+quit"], 60);
}

#[test]
fn the_level_is_loaded_again_as_in_debians_engine() {
    compare("host/loading.c", &[], 7);
    compare("host/game_type.c", &[], 5);
}
