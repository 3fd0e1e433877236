//! `--record` and `qvm replay`.

use std::fs;
use std::path::{Path, PathBuf};

use qvmkit_testkit::rebuild::{Built, Change, edit, number, says};
use qvmkit_testkit::{qvm, testdata, write};
use qvmkit_world::Map;

use crate::check::changes::{ACCEL, NO_HALF, PLAIN, tree};

/// Records a rocket's flight, in the mod's own folder.
fn record(built: &Built, name: &str, status: i32) -> PathBuf {
    let (demo, test) = (built.path().join(name), testdata("rockets/tests/rocket-accelerates.toml"));
    qvm!("check", built.path(), "--scenario", test, "--record", demo).exits(status);
    demo
}

fn accelerating() -> Built {
    tree().both(&[ACCEL]).with_debug_files()
}

#[test]
fn a_recorded_match_is_described_and_played() {
    let built = accelerating();
    let demo = record(&built, "flight.dm_68", 0);
    let described = qvm!("replay", demo, "--json").exits(0).json();
    assert!(number(&described["snapshots"]) > 44.0 && described["cgame"].is_null());
    assert_eq!((&described["maps"][0], &described["cut_off"]), (&"arena".into(), &false.into()));

    let played = qvm!("replay", demo, built.path(), "--json", "--strict").exits(0).json();
    assert_eq!(number(&played["cgame"]["frames"]), number(&played["snapshots"]) - 1.0);
    assert_eq!(played["cgame"]["notes"], serde_json::json!([]));
}

#[test]
fn the_map_goes_where_an_engine_looks_and_replaces_only_its_own_kind() {
    let built = accelerating();
    record(&built, "demos/flight.dm_71", 0);
    record(&built, "demos/flight.dm_71", 0);
    let map = built.path().join("maps/arena.bsp");
    let visible = Map::parse(&fs::read(&map).unwrap()).unwrap();
    assert_eq!(
        visible.entity_text(),
        Map::parse(qvmkit_world::arena::bsp()).unwrap().entity_text()
    );

    write(&map, "the user's own");
    assert!(!record(&built, "demos/other.dm_68", 2).exists());
    assert_eq!(fs::read(map).unwrap(), b"the user's own");
    qvm!("check", built.path(), "--record", "flight.dem").exits(2).complains("end it in .dm_68");
}

#[test]
fn a_cgame_that_stops_in_a_match_stops_in_its_demo() {
    let stale = tree().build(&[ACCEL], &[PLAIN]).with_debug_files();
    let run = qvm!("replay", record(&stale, "stale.dm_68", 1), stale.path()).exits(1);
    run.prints("stopped at ").prints("in unknown_trajectory at shared/movement.c:");
}

#[test]
fn two_cgames_differ_in_what_they_draw_and_not_in_their_handles() {
    const REORDERED: Change =
        &[edit("cgame/draw.c", "trap_GetGlconfig", r#"trap_R_RegisterModel("first"); @"#)];
    let built = accelerating();
    let demo = record(&built, "flight.dm_68", 0);
    let against = |change| {
        let old = tree().both(&[change]);
        let run = qvm!("replay", demo, built.path(), "--against", old.path(), "--json");
        run.exits(0).json()["difference"].take()
    };
    assert!(against(REORDERED).is_null());
    let difference = against(NO_HALF);
    for build in ["new", "old"] {
        says(&difference[build], "models/ammo/rocket/rocket.md3 at [");
    }
}

#[test]
fn a_demo_that_is_cut_off_plays_and_one_that_is_corrupt_is_refused() {
    let built = accelerating();
    let whole = fs::read(record(&built, "flight.dm_68", 0)).unwrap();
    let replay = |name: &str, bytes: &[u8]| {
        qvm!("replay", write(built.path().join("elsewhere").join(name), bytes), built.path())
    };
    let run = replay("cut.dm_68", &whole[..whole.len() - 200]).exits(0);
    run.prints("played to the end").prints("the file is cut off").prints("arena is missing");

    let mut corrupt = whole.clone();
    corrupt[whole.len() - 200..][..100].fill(0x7f);
    replay("bad.dm_68", &corrupt).exits(2).complains("bad.dm_68: it is corrupt at byte ");
    replay("empty.dm_68", b"").exits(2).complains("does not start with a gamestate");
    replay("live.dm_91", &whole).exits(2).complains(".dm_91 is not of protocol 66 to 71");
    qvm!("replay", Path::new("nowhere.dm_68")).exits(2).complains("cannot read nowhere.dm_68");
}
