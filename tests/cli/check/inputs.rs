//! Mods and scenarios as people have them.

use std::fs;
use std::io::Write;

use qvmkit_testkit::rebuild::{Built, Change, edit, number, says};
use qvmkit_testkit::{Run, qvm, write, write_pk3};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::changes::{ACCEL, NO_HALF, tree};

const SHORT: &str = r#"version = 1

[[scene]]
name = "un café"
at = "range"
steps = [{ ms = 100 }, { ms = 1000, forward = 127, buttons = ["attack"] }]
"#;

pub(super) fn play(built: &Built, scenario: impl AsRef<[u8]>) -> Run {
    let path = write(built.path().join("match.toml"), scenario);
    built.check(&["--scenario", path.to_str().unwrap(), "--json"])
}

#[test]
fn a_mod_is_found_as_a_folder_a_vm_folder_a_pk3_or_two_files() {
    let (built, home) = (tree().both(&[ACCEL]), TempDir::new().unwrap());
    let read = |name| fs::read(built.path().join("vm").join(name)).unwrap();
    let (folder, pk3) = (home.path().join("Mön Mod"), home.path().join("MOD.PK3"));
    let game = write(folder.join("VM/GAME.QVM"), read("qagame.qvm"));
    let cgame = write(folder.join("VM/CGame.qvm"), read("cgame.qvm"));
    let mut zip = zip::ZipWriter::new(fs::File::create(&pk3).unwrap());
    for (entry, name) in [("VM\\QAGAME.QVM", "qagame.qvm"), ("Vm/cgame.QVM", "cgame.qvm")] {
        zip.start_file(entry, SimpleFileOptions::default()).unwrap();
        zip.write_all(&read(name)).unwrap();
    }
    zip.finish().unwrap();

    let scenario = write(home.path().join("short.toml"), SHORT);
    let expected = play(&built, SHORT).json()["matches"].clone();
    for path in [folder.clone(), folder.join("VM"), pk3] {
        let report = qvm!("check", path, "--scenario", scenario, "--json").exits(0).json();
        assert_eq!(report["matches"], expected);
    }
    qvm!("check", "--game", game, "--cgame", cgame, "--scenario", scenario).exits(0);
    qvm!("check", "--game", cgame, "--cgame", game).exits(2).complains("CGame.qvm");
    qvm!("check", home.path().join("nowhere")).exits(2).complains("nowhere");
}

#[test]
fn the_printed_scenario_is_the_default_match() {
    let built = tree().both(&[ACCEL]);
    let printed = qvm!("check", "--print-scenario").exits(0).stdout;
    assert_eq!(play(&built, printed).exits(0).json(), built.gets("agree", &[]));
}

#[test]
fn a_scenario_from_windows_plays_the_same() {
    let built = tree().both(&[ACCEL]);
    let windows = format!("\u{feff}{}", SHORT.replace('\n', "  \r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = play(&built, SHORT).exits(0).json();
    assert_eq!(play(&built, windows).json(), expected);
    assert_eq!(play(&built, utf16).json(), expected);
}

#[test]
fn a_bad_scenario_gets_one_line_and_status_2() {
    let built = tree().both(&[ACCEL]);
    let module = fs::read(built.path().join("vm/cgame.qvm")).unwrap();
    for (scenario, message) in [
        (
            SHORT.replace("steps", "stpes").into_bytes(),
            "line 6: unknown key `stpes`; did you mean `steps`?",
        ),
        (
            SHORT.replace("range", "rnage").into_bytes(),
            "unknown station `rnage`; did you mean `range`?",
        ),
        (SHORT.as_bytes()[..SHORT.len() - 9].to_vec(), "match.toml: line 6: "),
        (Vec::new(), "match.toml: a scenario starts with `version = 1`"),
        (module, "match.toml: this is a binary file"),
    ] {
        let run = play(&built, scenario).exits(2).complains(message);
        assert_eq!((run.stderr.lines().count(), run.stdout.as_str()), (1, ""), "{}", run.stderr);
    }
}

#[test]
fn a_scenario_reaches_a_move_that_the_default_match_does_not() {
    const DASH: Change = &[edit(
        "shared/movement.c",
        "bool airborne =",
        "if (command->buttons == 0x8000 && player->stats[9]) player->velocity.x += 9; @",
    )];
    const BOOTS: Change = &[edit(
        "game/player.c",
        "else if (text_equal(word(0), \"god\"))",
        "else if (text_equal(word(0), \"boots\")) player->state.stats[9] = 1; @",
    )];
    let built = tree().build(&[DASH, BOOTS], &[]);
    built.gets("agree", &["warning skew"]);
    let dash = "version = 1\ncvars = { sv_cheats = true }\n[[scene]]\nname = 'dash'\n\
                steps = [{ command = 'boots', ms = 300 }, { ms = 300, buttons = [15] }]";
    let evidence = &play(&built, dash).exits(1).json()["findings"][0]["evidence"];
    assert_eq!(evidence["scene"], "dash");
    assert!(number(&evidence["max_error"]) > 1.0);
}

#[test]
fn a_mistyped_map_is_reported_before_anything_is_played() {
    let built = tree().both(&[ACCEL]);
    write(built.path().join("maps/hall.bsp"), qvmkit_world::arena::bsp());
    built.check(&["--map", "hall", "--map", "hal"]).exits(2).complains("did you mean `hall`?");
    let report = built.gets_with(&["--map", "all", "--map", "arena"], "agree", &[]);
    assert_eq!([&report["matches"][0]["map"], &report["matches"][1]["map"]], ["hall", "arena"]);
}

#[test]
fn the_manuals_scenario_plays() {
    let page = include_str!("../../../docs/scenarios.md");
    let scenario = page.split("```toml").nth(1).and_then(|rest| rest.split("```").next());
    let coverage = &play(&tree().both(&[ACCEL]), scenario.unwrap()).exits(0).json()["coverage"];
    assert!(number(&coverage["moves"]["jumping"]) > 0.0);
    assert!(number(&coverage["weapons"]["8"]["positions"]) > 0.0);

    let duel = page.split("```toml").nth(2).and_then(|rest| rest.split("```").next());
    let coverage = &play(&tree().both(&[ACCEL]), duel.unwrap()).exits(0).json()["coverage"];
    assert!(number(&coverage["moves"]["running"]) > 0.0);
}

#[test]
fn a_map_that_cannot_be_played_costs_no_other_its_result() {
    let (good, stale) = (tree().both(&[ACCEL]), tree().build(&[ACCEL], &[NO_HALF]));
    for built in [&good, &stale] {
        write(built.path().join("maps/broken.bsp"), "IBSP");
        write(built.path().join("maps/whole.bsp"), qvmkit_world::arena::bsp());
    }
    let report = good.gets_with(&["--map", "all"], "inconclusive", &[]);
    assert_eq!([0, 1].map(|map| &report["matches"][map]["verdict"]), ["agree", "inconclusive"]);
    says(&report["coverage"]["notes"], "broken could not be played");
    stale.gets_with(&["--map", "all"], "disagree", &["error position"]);
}

#[test]
fn what_engines_would_skip_or_not_find_is_warned_of() {
    let built = tree().both(&[ACCEL]);
    let [game, cgame] =
        ["vm/qagame.qvm", "vm/cgame.qvm"].map(|name| fs::read(built.path().join(name)).unwrap());
    fs::remove_dir_all(built.path().join("vm")).unwrap();
    let padded = [cgame, vec![0]].concat();
    write_pk3(built.path().join("a.pk3"), &[("qagame.qvm", &game), ("vm/cgame.qvm", &padded)]);
    write(built.path().join("empty.pk3"), "");
    let report = built.gets("agree", &[]);
    says(&report["game"]["notes"], "engines look for it only as vm/qagame.qvm");
    says(&report["game"]["notes"], "empty.pk3 is cut off");
    says(&report["cgame"]["notes"], "Quake3e would not load this module");
}
