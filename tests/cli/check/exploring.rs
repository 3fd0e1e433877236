//! `--explore`, and the part of it that every check makes.

use qvmkit_testkit::rebuild::{Change, edit, number, says, text};
use qvmkit_testkit::{Run, command, files_in, write};
use serde_json::json;
use tempfile::TempDir;

use super::changes::{ACCEL, CVAR, ON_THE_SERVER, tree};

const EXPLORE: &str = "--explore=14";
const PLAYER: &str = "game/player.c";
const HELP: &str = "else if (text_equal(word(0), \"setviewpos\"))";

/// While `lift` is set, which cgame does not know of, the player falls slowly.
const LIFT: Change = &[
    edit("game/game.h", "extern level_t level;", "@ extern int lift;"),
    edit(PLAYER, "#define BLAST_RADIUS 120", "@\nint lift;"),
    edit(
        PLAYER,
        ON_THE_SERVER,
        "@ if (lift && player->ground_entity == ENTITY_NONE) player->origin.z += 1;",
    ),
];
const WINGS: Change = &[edit(
    PLAYER,
    HELP,
    "else if (text_equal(word(0), \"wear\") && text_equal(word(1), \"wings\")) lift = 1; @",
)];

#[test]
fn a_correct_pair_agrees_and_more_of_it_is_run() {
    let built = tree().both(&[ACCEL]);
    let (plain, searched) = (built.gets("agree", &[]), built.gets_with(&[EXPLORE], "agree", &[]));
    assert_eq!(plain["coverage"]["search"], json!(null));
    assert_eq!(searched["coverage"]["search"]["effort"], 14);
    says(&searched["coverage"]["search"]["commands"], "setviewpos");
    let run = |report: &serde_json::Value| number(&report["coverage"]["code"]["shared"]["run"]);
    assert!(run(&plain) > 20.0 && run(&searched) >= run(&plain));
}

#[test]
fn a_function_that_is_never_called_is_named() {
    const UNUSED: Change = &[
        edit("shared/movement.c", "#define JUMP_VELOCITY", "void somersault(void) {}\n@"),
        edit(
            "shared/movement.c",
            "player->velocity.z = JUMP_VELOCITY;",
            "@ if (player->speed == 7) somersault();",
        ),
    ];
    let built = tree().both(&[UNUSED]).with_symbols();
    assert_eq!(
        built.gets("agree", &[])["coverage"]["code"]["shared"]["unreached"],
        json!(["somersault", "unknown_trajectory"])
    );
    built
        .check(&["-v"])
        .prints("% of the shared code")
        .prints("never called  somersault, unknown_trajectory");
}

#[test]
fn a_command_and_its_argument_are_learnt_and_the_fault_stays_a_test() {
    let (built, folder) = (tree().both(&[LIFT, WINGS]), TempDir::new().unwrap());
    let save = [EXPLORE, "--save", folder.path().to_str().unwrap()];
    built.gets("agree", &[]);
    let finding = &built.gets_with(&save, "agree", &["warning prediction"])["findings"][0];
    assert_eq!(finding["needs"], json!(["the command `wear wings`"]));
    assert!(text(&finding["id"]).ends_with("/with-wear"));
    assert!(text(&finding["scenario"]).matches("{ ms").count() <= 6, "{}", finding["scenario"]);

    let [saved] = &files_in(folder.path(), "toml")[..] else { panic!("one file is due") };
    let replay = ["--scenario", saved.to_str().unwrap(), "--deny", "warnings"];
    built.gets_with(&replay, "disagree", &["error prediction"]);
    tree().both(&[ACCEL]).gets_with(&replay, "agree", &[]);

    write(saved, "edited");
    built.check(&save).prints("command = \"wear wings\"");
    assert_eq!(std::fs::read_to_string(saved).unwrap(), "edited");
    assert_eq!(files_in(folder.path(), "toml").len(), 2);
}

#[test]
fn a_cvar_gets_the_value_that_the_game_tests_for() {
    const MODE: Change = &[
        edit("game/level.c", "level.time = time;", "@ REGISTER(\"g_mode\", \"0\", 0);"),
        edit(
            PLAYER,
            "command_t command;\n    trap_GetUsercmd(client",
            "if (setting.integer == 37) lift = 1; @",
        ),
    ];
    let built = tree().both(&[LIFT, CVAR, MODE]);
    let report = built.gets_with(&[EXPLORE], "agree", &["warning prediction"]);
    assert_eq!(report["findings"][0]["needs"], json!(["g_mode 37"]));
    built.gets_with(&[EXPLORE, "--deny", "warnings"], "disagree", &["error prediction"]);
    built.gets_with(&[EXPLORE, "--set", "g_mode=2"], "agree", &[]);
}

#[test]
fn a_cvar_that_the_game_only_asks_for_is_set_too() {
    const ASKED: Change =
        &[edit(PLAYER, ON_THE_SERVER, "lift = trap_Cvar_VariableIntegerValue(\"g_lift\"); @")];
    let report =
        tree().both(&[LIFT, ASKED]).gets_with(&[EXPLORE], "agree", &["warning prediction"]);
    assert_eq!(report["findings"][0]["needs"], json!(["g_lift 1"]));
}

#[test]
fn a_prediction_of_cgames_that_is_off_by_default_is_turned_on() {
    const GUESS: Change = &[
        edit("cgame/main.c", "load_map();", "@ REGISTER(\"cg_guess\", \"0\", 0);"),
        edit(
            "cgame/predict.c",
            "    }\n    return player;",
            "} if (setting.integer) player.origin.z += 2; return player;",
        ),
    ];
    let report = tree().both(&[CVAR, GUESS]).check(&[EXPLORE, "--json"]).exits(0).json();
    assert_eq!(report["findings"][0]["needs"], json!(["cg_guess 1"]));
}

#[test]
fn a_class_of_the_mods_own_is_put_in_the_arena() {
    const FAN: Change = &[edit(
        "game/level.c",
        "const trajectory_t still",
        "if (text_equal(spawn->classname, \"misc_fan\")) lift = 1; @",
    )];
    let report = tree().both(&[LIFT, FAN]).gets_with(&[EXPLORE], "agree", &["warning prediction"]);
    assert_eq!(report["findings"][0]["needs"], json!(["a map with misc_fan"]));
}

#[test]
fn a_surface_flag_of_the_mods_own_is_found() {
    const STICKY: Change =
        &[edit(PLAYER, "return hit;", "if (hit.surface_flags & 0x40000) lift = 1; @")];
    let report =
        tree().both(&[LIFT, STICKY]).gets_with(&[EXPLORE], "agree", &["warning prediction"]);
    assert_eq!(report["findings"][0]["needs"], json!(["a map with the surface flags 0x40000"]));
}

#[test]
fn a_command_that_crashes_is_an_error_and_one_that_ends_the_match_is_not_typed() {
    const COMMANDS: Change = &[edit(
        PLAYER,
        HELP,
        "else if (text_equal(word(0), \"leave\")) ((void (*)(int, char *))~14)(2, \"quit\\n\");
        else if (text_equal(word(0), \"share\")) player->invulnerable = 9 / (int)number(1); @",
    )];
    let report =
        tree().both(&[COMMANDS]).gets_with(&[EXPLORE], "disagree", &["error module-error"]);
    says(&report["findings"][0]["summary"], "with the command `share");
    assert!(!report["coverage"]["search"]["commands"].to_string().contains("leave"));
}

#[test]
fn every_check_tries_a_cvar_that_both_read_and_the_server_does_not_send() {
    const JUMP: Change = &[
        edit("shared/movement.c", "= JUMP_VELOCITY", "= setting.integer"),
        edit("cgame/main.c", "load_map();", "@ REGISTER(\"g_jump\", \"270\", 0);"),
    ];
    const UNSENT: Change =
        &[edit("game/level.c", "level.time = time;", "@ REGISTER(\"g_jump\", \"270\", 0);")];
    const SENT: Change =
        &[edit("game/level.c", "level.time = time;", "@ REGISTER(\"g_jump\", \"270\", 8);")];
    let report = tree().both(&[CVAR, JUMP, UNSENT]).gets("agree", &["warning prediction"]);
    says(&report["findings"][0]["advice"], "Give g_jump the flag CVAR_SYSTEMINFO");
    tree().both(&[CVAR, JUMP, SENT]).gets_with(&[EXPLORE], "agree", &[]);
}

#[test]
fn a_report_depends_on_the_seed_and_not_on_the_threads_or_the_engine() {
    let built = tree().both(&[LIFT, WINGS]);
    let search = |threads, engine, seed| {
        let mut qvm = command();
        qvm.env("RAYON_NUM_THREADS", threads).arg("check").arg(built.path());
        let mut report =
            Run::of(qvm.args([EXPLORE, "--json", "--engine", engine, "--seed", seed])).json();
        report["coverage"]["search"]["seed"].take();
        report
    };
    let first = search("1", "jit", "5");
    assert_eq!(first, search("5", "interp", "5"));
    assert_ne!(first, search("2", "jit", "6"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_search_still_reports() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    const SIGINT: i32 = 2;
    let built = tree().both(&[ACCEL]);
    let mut qvm = command();
    qvm.arg("check").arg(built.path()).args(["--explore=1000000", "--json"]).stdout(Stdio::piped());
    let child = qvm.spawn().unwrap();
    // It catches the signal from when the search begins.
    let is_catching = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() >> (SIGINT - 1) & 1 == 1
    };
    while !is_catching() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    std::thread::sleep(std::time::Duration::from_millis(200));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(SIGINT));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(number(&report["coverage"]["search"]["effort"]) < 1e6);
}
