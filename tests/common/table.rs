//! Rebuilds of a mod, and what the check must say of each. Both suites run this file: the first
//! on the example mod, and the second on OpenArena.

use super::changes::*;
use super::rebuild::{number, says};

const ROCKET: &str = "5";

#[test]
fn an_unchanged_mod_agrees() {
    let coverage = &tree().both(&[PLAIN]).gets("agree", &[])["coverage"];
    assert!(number(&coverage["weapons"][ROCKET]["velocities"]) > 100.0);
    assert!(number(&coverage["weapons"]["4"]["bounces"]) > 3.0);
    assert!(number(&coverage["entities"]["func_rotating"]) > 1000.0);
    for kind in ["running", "jumping", "crouching", "climbing a step", "on slick ground"] {
        assert!(number(&coverage["moves"][kind]) > 10.0, "{kind}");
    }
}

#[test]
fn a_new_trajectory_in_both_agrees_on_every_engine() {
    let built = tree().both(&[ACCEL]);
    let [first, others @ ..] =
        crate::support::ENGINES.map(|engine| built.gets_with(&["--engine", engine], "agree", &[]));
    assert!(number(&first["coverage"]["trajectories"]["6"]) > 100.0);
    assert_eq!(others, [first.clone(), first]);
}

#[test]
fn a_stale_cgame_is_named_with_the_type_that_it_lacks() {
    let report = tree().build(&[ACCEL], &[PLAIN]).gets("disagree", &["error module-error"]);
    let finding = &report["findings"][0];
    says(&finding["summary"], "the server sent trajectory type 6 on a rocket");
    says(&finding["summary"], "cgame does not know it");
    says(&finding["advice"], "cgame.qvm needs rebuilding");
    assert_eq!(finding["evidence"]["trajectory"]["duration"], 500);
    assert!(finding["evidence"]["backtrace"].as_array().unwrap().len() > 3);
}

#[test]
fn a_distance_without_the_half_is_a_position() {
    let built = tree().build(&[ACCEL], &[ACCEL, NO_HALF]);
    let finding = &built.gets("disagree", &["error position"])["findings"][0];
    says(&finding["details"], "grows with the square of time");
    assert_eq!(finding["evidence"]["subject"], "rocket (weapon 5)");
    for point in finding["evidence"]["series"].as_array().unwrap() {
        let age =
            (number(&point["time"]) - number(&finding["evidence"]["trajectory"]["time"])) / 1000.0;
        assert!((number(&point["error"]) - 250.0 * age * age).abs() < 0.01, "{point}");
    }
    let named = built.with_symbols().gets("disagree", &["error position"]);
    assert_eq!(named["findings"][0]["differing_symbols"], serde_json::json!([POSITION_FUNCTION]));
}

#[test]
fn a_wrong_speed_formula_in_cgame_is_a_velocity() {
    let built = tree().build(&[ACCEL], &[ACCEL, WRONG_SPEED]);
    built.gets("disagree", &["error velocity"]);
    built.with_symbols().gets("disagree", &["error velocity"]);
}

#[test]
fn formulas_that_contradict_each_other_in_both_modules_are_no_disagreement() {
    let built = tree().both(&[ACCEL, WRONG_SPEED]);
    built.gets("agree", &["warning velocity"]);
    built.with_symbols().gets("agree", &["warning velocity"]);
}

#[test]
fn the_velocity_of_a_missile_without_a_sound_is_compared_too() {
    let plain = [PLAIN, SILENT_GRENADE];
    for (fault, finding) in [(WRONG_FALL, "error velocity"), (NO_FALL, "error module-error")] {
        let faulty = [PLAIN, SILENT_GRENADE, fault];
        tree().build(&plain, &faulty).gets("disagree", &[finding]);
    }
    tree().both(&[PLAIN, SILENT_GRENADE, WRONG_FALL]).gets("agree", &[]);
}

#[test]
fn a_field_added_to_the_trajectory_is_a_layout() {
    let finding = &tree().both(&[ACCEL, GROWN]).gets("disagree", &["error layout"])["findings"][0];
    says(&finding["summary"], "entityState_t is 8 bytes larger in both modules");
    says(&finding["details"], "adding 4 bytes");
    says(&finding["details"], "The engine's copy of the struct cannot change");

    let report = tree().build(&[ACCEL], &[ACCEL, GROWN]).gets("disagree", &["error layout"]);
    says(&report["findings"][0]["summary"], "8 bytes larger in cgame");
}

#[test]
fn a_type_above_255_is_a_truncation() {
    let report = tree().both(&[ACCEL, TYPE_258]).gets("disagree", &["error truncation"]);
    let evidence = &report["findings"][0]["evidence"];
    assert_eq!(evidence["field"], "pos.trType");
    assert_eq!([&evidence["bits"], &evidence["sent"], &evidence["received"]], [8, 258, 2]);
}

#[test]
fn a_higher_jump_in_the_game_is_a_prediction() {
    let report =
        tree().build(&[PLAIN, HIGH_JUMP], &[PLAIN]).gets("disagree", &["error prediction"]);
    says(&report["findings"][0]["summary"], "when jumping");
}

#[test]
fn a_homing_rocket_agrees_at_a_cost() {
    let report = tree().both(&[PLAIN, HOMING]).gets("agree", &["advice resend"]);
    let evidence = &report["findings"][0]["evidence"];
    assert!(number(&evidence["rewrites"]) > 0.9 * number(&evidence["snapshots"]));
    assert!((100.0..400.0).contains(&number(&evidence["bits_per_rewrite"])), "{evidence}");
    assert!(number(&report["coverage"]["weapons"][ROCKET]["positions"]) > 50.0);
}

#[test]
fn a_rocket_that_homes_only_on_an_enemy_finds_one() {
    let report = tree().both(&[PLAIN, SEEKING]).gets("agree", &["advice resend"]);
    assert_eq!(report["findings"][0]["evidence"]["weapon"], 5);
}

#[test]
fn a_slow_launch_in_whole_numbers_agrees_but_is_bent() {
    let report = tree().both(&[ACCEL, SNAPPED]).gets("agree", &["advice aim"]);
    let evidence = &report["findings"][0]["evidence"];
    let degrees = number(&evidence["degrees"]);
    assert!((0.25..2.0).contains(&degrees), "{degrees}");
    assert!(
        (number(&evidence["units_at_1000"]) - 1000.0 * degrees.to_radians().tan()).abs() < 0.01
    );
}

/// Modders' lore says that this formula leaves the client's rocket hanging in mid-air.
#[test]
fn the_distance_with_a_square_root_flies_as_the_other_does() {
    let (old, new) = (tree().both(&[ACCEL]), tree().both(&[ACCEL, SQUARE_ROOT]));
    let report = new.gets_with(&["--against", old.path().to_str().unwrap()], "agree", &[]);
    assert!(number(&report["coverage"]["weapons"][ROCKET]["velocities"]) > 100.0);
    assert_eq!(report["changes"], serde_json::json!([]));
}

#[test]
fn a_drift_of_a_fraction_of_a_unit_is_caught() {
    let report = tree().build(&[PLAIN], &[PLAIN, TINY_DRIFT]).gets("disagree", &["error position"]);
    assert!(number(&report["findings"][0]["evidence"]["max_error"]) < 0.5);
}

#[test]
fn a_deliberate_lead_is_reported_and_explains_no_fault_away() {
    let report = tree().both(&[ACCEL, LEAD]).gets("agree", &[]);
    assert_eq!(report["coverage"]["weapons"][ROCKET]["lead_ms"], 70);
    // A formula that runs early puts every rocket on the server's path too.
    tree().build(&[ACCEL], &[ACCEL, EARLY_FORMULA]).gets("disagree", &["error position"]);
    tree().build(&[ACCEL], &[ACCEL, LEAD, NO_HALF]).gets("disagree", &["error position"]);
}

#[test]
fn a_move_of_the_mods_own_must_be_in_both() {
    for new_move in [DOUBLE_JUMP, WALL_JUMP] {
        tree().both(&[PLAIN, new_move]).gets("agree", &[]);
        tree().build(&[PLAIN, new_move], &[PLAIN]).gets("disagree", &["error prediction"]);
    }
}

#[test]
fn a_move_that_keeps_its_flag_beyond_the_wire_is_a_truncation() {
    let report =
        tree().both(&[PLAIN, DOUBLE_JUMP, WIDE_FLAG]).gets("disagree", &["error truncation"]);
    assert_eq!(report["findings"][0]["evidence"]["field"], "pm_flags");
}

#[test]
fn other_numbers_and_no_cheats_hide_nothing() {
    let mod_with = |more| [ACCEL, RENUMBERED, LEAD, NO_CHEATS, more];
    let report = tree().both(&mod_with(&[])).gets("agree", &[]);
    says(&report["coverage"]["notes"], "The cheat commands gave nothing");
    assert!(number(&report["coverage"]["weapons"]["8"]["positions"]) > 20.0);
    tree().build(&mod_with(&[]), &mod_with(EARLY_FORMULA)).gets("disagree", &["error position"]);
}

#[test]
fn a_required_cvar_is_guessed_or_asked_for() {
    let built = tree().both(&[PLAIN, REQUIRED_CVAR]);
    says(&built.gets("agree", &[])["coverage"]["notes"], "g_rules=2");
    let report =
        built.gets_with(&["--set", "g_rules=1"], "inconclusive", &["warning module-error"]);
    says(&report["findings"][0]["advice"], "--set g_rules=");
}

#[test]
fn what_only_the_server_decides_is_no_error() {
    tree().build(&[PLAIN, SERVER_RULES], &[PLAIN]).gets("agree", &[]);
    tree().build(&[PLAIN, RECOIL], &[PLAIN]).gets("agree", &["warning prediction"]);
}
