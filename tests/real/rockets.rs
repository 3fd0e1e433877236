//! The example mod and the arena, in Debian's engine and on OpenArena's maps.

use std::process::Command;

use qvmkit_testkit::{Run, qvm, testdata, write};
use qvmkit_world::arena;

use crate::support::{data, engine};

#[test]
fn the_game_runs_in_debians_engine_in_the_arena() {
    let scratch = tempfile::tempdir().unwrap();
    let game = scratch.path().join("rockets");
    qvm!("build", testdata("rockets"), "--out", game).exits(0);
    write(game.join("default.cfg"), "//");
    write(game.join("maps/arena.bsp"), arena::bsp());

    let mut server = Command::new("timeout");
    server.arg("60").arg(engine());
    server.args("+set net_enabled 0 +set dedicated 1 +set com_basegame rockets".split(' '));
    server.args(["+set", "fs_basepath"]).arg(scratch.path());
    server.args(["+set", "fs_homepath"]).arg(scratch.path().join("home"));
    server.args("+set vm_game 2 +map arena +wait 10 +sectorlist +quit".split(' '));
    let run = Run::of(&mut server).exits(0).complains("VM file qagame compiled");

    // Each line is `sector N: M entities`. The mod links two of the arena's movers.
    let counts = run.stderr.lines().filter_map(|line| line.strip_prefix("sector "));
    let linked: u32 =
        counts.map(|line| line.split(' ').nth(1).unwrap().parse::<u32>().unwrap()).sum();
    assert_eq!(linked, 2, "{}", run.stderr);
}

#[test]
fn the_pair_agrees_on_real_maps() {
    let scratch = tempfile::tempdir().unwrap();
    qvm!("build", testdata("rockets"), "--out", scratch.path()).exits(0);
    qvm!("check", scratch.path(), "--data", data(), "--map", "oa_dm1", "--map", "kaos2").exits(0);
}
