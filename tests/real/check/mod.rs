//! `qvm check` on OpenArena, built by our compiler.

pub(crate) mod changes;
mod effects;
mod guide;

mod table {
    use super::changes::*;

    qvmkit_testkit::table_tests!();
}

use qvmkit_testkit::ENGINES;
use qvmkit_testkit::rebuild::{number, says, text};
use serde_json::json;

use self::changes::*;
use crate::support::data;

#[test]
fn the_default_match_leaves_no_move_or_mover_out() {
    let coverage = &tree().both(&[PLAIN]).gets("agree", &[])["coverage"];
    assert_eq!(coverage["gaps"], json!([]));
    assert_eq!(coverage["weapons"].as_object().unwrap().len(), 13);
    assert_eq!(coverage["weapons"]["5"]["lead_ms"], 50);
    for entity in ["func_door", "func_plat", "func_train", "func_pendulum", "item_haste"] {
        assert!(number(&coverage["entities"][entity]) > 5.0, "{entity}");
    }
}

#[test]
fn openarenas_own_faults_are_warnings() {
    let report = tree().both(&[PLAIN]).check(&["--json"]).exits(0).json();
    let ids = report["findings"].as_array().unwrap().iter().map(|finding| text(&finding["id"]));
    assert_eq!(Vec::from_iter(ids), OWN_FAULTS);
}

#[test]
fn a_search_runs_nearly_all_of_the_movement_code_and_finds_no_error() {
    let report = tree().both(&[PLAIN]).check(&["--json", "--explore"]).exits(0).json();
    let movement = &report["coverage"]["code"]["movement"];
    assert!(number(&movement["run"]) >= 0.95 * number(&movement["blocks"]), "{movement}");
    // With g_delagHitscan, cgame takes a bullet's spread from the time of its last frame.
    assert!(report["coverage"]["search"]["cvars"].to_string().contains("g_delagHitscan"));
    assert!(!report["findings"].to_string().contains("shot/weapon-2"));
}

#[test]
fn every_engine_sees_the_same_on_a_real_map() {
    let (built, data) = (tree().both(&[ACCEL]), data().to_str().unwrap());
    let [first, others @ ..] = ENGINES.map(|engine| {
        let flags = ["--json", "--data", data, "--map", "oa_dm1", "--engine", engine];
        built.check(&flags).exits(0).json()
    });
    assert_eq!(others, [first.clone(), first]);
}

/// The exit status of a check of these maps, at the hardest settings.
fn status_on(maps: &[&str]) -> Option<i32> {
    let mut args = vec!["--data", data().to_str().unwrap()];
    args.extend(["--lag", "250", "--set", "pmove_fixed=1", "--set", "sv_fps=40"]);
    args.extend(maps.iter().flat_map(|&map| ["--map", map]));
    let run = tree().both(&[PLAIN]).check(&args);
    println!("{}", run.stdout);
    run.status
}

#[test]
fn a_correct_pair_agrees_on_a_few_maps() {
    assert_eq!(status_on(&["oa_dm3", "oa_shine", "kaos2", "oa_ctf4ish", "wrackdm17"]), Some(0));
}

#[test]
#[ignore = "takes several minutes"]
fn a_correct_pair_agrees_on_every_map() {
    assert_eq!(status_on(&["all"]), Some(0));
}

#[test]
fn other_game_types_are_joined() {
    let built = tree().both(&[PLAIN]);
    for (game_type, found) in [
        ("g_gametype=1", &[][..]),
        // cgame takes two weapons and their ammunition for its own team's flag.
        ("g_gametype=4", &["warning pickup"]),
        // A victim's health of 200 is sent in the high byte of a signed field.
        ("g_gametype=8", &["warning truncation"]),
    ] {
        let report = built.gets_with(&["--set", game_type], "agree", found);
        assert!(number(&report["coverage"]["weapons"]["5"]["positions"]) > 50.0, "{game_type}");
    }
}

#[test]
fn the_hud_the_scoreboard_trails_and_marks_are_drawn() {
    for change in DRAWING_FAULTS {
        tree().both(&[change]).gets("disagree", &["error module-error"]);
    }
}

#[test]
fn a_cgame_may_predict_with_its_own_selection_but_not_with_its_own_timing() {
    tree().both(&[EAGER_WEAPON]).gets("agree", &[]);
    tree().build(&[SLOW_DROP], &[]).gets("disagree", &["error prediction"]);
}

#[test]
fn a_stale_rate_of_fire_is_an_error_even_without_symbols() {
    let report = tree().build(&[FAST_RELOAD], &[]).gets("disagree", &["error prediction"]);
    assert_eq!(report["findings"][0]["evidence"]["field"], "weaponTime");
}

#[test]
fn dying_standing_up_landing_and_steps_are_all_compared() {
    for change in RARELY_SEEN {
        tree().build(&[change], &[]).gets("disagree", &["error prediction"]);
    }
}

#[test]
fn shared_code_that_calls_into_one_module_is_not_taken_for_stale() {
    let built = tree().both(&[CGAME_HOOK, RECOIL]);
    built.gets("agree", &["warning prediction"]);
    built.with_debug_files().gets("agree", &["warning prediction"]);
}

#[test]
fn it_does_not_matter_where_cgame_has_an_invisible_trigger() {
    tree().both(&[ODD_TRIGGER]).gets("agree", &[]);
}

#[test]
fn a_shared_variable_that_differs_is_named() {
    let built = tree().build(&[], &[SLIPPERY]).with_symbols();
    let report = built.gets("disagree", &["error prediction"]);
    assert_eq!(report["findings"][0]["differing_symbols"], json!(["pm_friction"]));
}

#[test]
fn missiles_that_can_be_shot_or_have_no_weapon_may_lead_too() {
    let coverage = &tree().both(&[ODD_MISSILES]).gets("agree", &[])["coverage"];
    assert_eq!(coverage["weapons"]["5"]["lead_ms"], 50);
    assert!(number(&coverage["entities"]["plasma"]) > 50.0);
}

#[test]
fn impacts_events_and_settings_that_go_wrong_by_themselves_are_each_found() {
    let built = tree().both(&[WRONG_IMPACTS, LOST_EVENT, SERVERS_OWN_SETTING]).with_symbols();
    let report = built.check(&["--json", "--set", "g_delagHitscan=1"]).exits(0).json();
    let findings = report["findings"].as_array().unwrap();
    let new = Vec::from_iter(findings.iter().filter(|it| !OWN_FAULTS.contains(&text(&it["id"]))));
    let expected = [
        "prediction/jumping/with-g_debugMove",
        "shot/missing-impacts/weapon-2",
        "shot/extra-impacts/weapon-7",
        "message/unknown-events",
    ];
    assert_eq!(Vec::from_iter(new.iter().map(|finding| text(&finding["id"]))), expected);
    says(&new[0]["advice"], "Give g_debugMove the flag CVAR_SYSTEMINFO");
    says(&new[3]["details"], "ProximityMine_ExplodeOnPlayer");
}
