//! Rebuilds of a mod, and what the check must say of each. The first suite runs them on the example
//! mod, and the second on OpenArena.

use crate::rebuild::{Change, Tree, number, says};

const ROCKET: &str = "5";

/// A mod, and each change as edits to it.
pub struct Mod {
    pub tree: &'static Tree,
    pub position_function: &'static str,
    pub accel: Change,
    pub double_jump: Change,
    pub early_formula: Change,
    pub grown: Change,
    pub high_jump: Change,
    pub homing: Change,
    pub lead: Change,
    pub no_cheats: Change,
    pub no_fall: Change,
    pub no_half: Change,
    pub plain: Change,
    pub recoil: Change,
    pub renumbered: Change,
    pub required_cvar: Change,
    pub seeking: Change,
    pub server_rules: Change,
    pub silent_grenade: Change,
    pub snapped: Change,
    pub square_root: Change,
    pub tiny_drift: Change,
    pub type_258: Change,
    pub wall_jump: Change,
    pub wide_flag: Change,
    pub wrong_fall: Change,
    pub wrong_speed: Change,
}

/// Makes a test of each function in [`table`](crate::table). The changes, in capitals, must be in
/// scope, with `tree` and `POSITION_FUNCTION`.
#[macro_export]
macro_rules! table_tests {
    () => {
        fn subject() -> $crate::table::Mod {
            $crate::table::Mod {
                tree: tree(),
                position_function: POSITION_FUNCTION,
                accel: ACCEL,
                double_jump: DOUBLE_JUMP,
                early_formula: EARLY_FORMULA,
                grown: GROWN,
                high_jump: HIGH_JUMP,
                homing: HOMING,
                lead: LEAD,
                no_cheats: NO_CHEATS,
                no_fall: NO_FALL,
                no_half: NO_HALF,
                plain: PLAIN,
                recoil: RECOIL,
                renumbered: RENUMBERED,
                required_cvar: REQUIRED_CVAR,
                seeking: SEEKING,
                server_rules: SERVER_RULES,
                silent_grenade: SILENT_GRENADE,
                snapped: SNAPPED,
                square_root: SQUARE_ROOT,
                tiny_drift: TINY_DRIFT,
                type_258: TYPE_258,
                wall_jump: WALL_JUMP,
                wide_flag: WIDE_FLAG,
                wrong_fall: WRONG_FALL,
                wrong_speed: WRONG_SPEED,
            }
        }

        $crate::table_tests! {
            an_unchanged_mod_agrees
            a_new_trajectory_in_both_agrees_on_every_engine
            a_stale_cgame_is_named_with_the_type_that_it_lacks
            a_distance_without_the_half_is_a_position
            a_wrong_speed_formula_in_cgame_is_a_velocity
            formulas_that_contradict_each_other_in_both_modules_are_no_disagreement
            the_velocity_of_a_missile_without_a_sound_is_compared_too
            a_field_added_to_the_trajectory_is_a_layout
            a_type_above_255_is_a_truncation
            a_higher_jump_in_the_game_is_a_prediction
            a_homing_rocket_agrees_at_a_cost
            a_rocket_that_homes_only_on_an_enemy_finds_one
            a_slow_launch_in_whole_numbers_agrees_but_is_bent
            the_distance_with_a_square_root_flies_as_the_other_does
            a_drift_of_a_fraction_of_a_unit_is_caught
            a_deliberate_lead_is_reported_and_explains_no_fault_away
            a_move_of_the_mods_own_must_be_in_both
            a_move_that_keeps_its_flag_beyond_the_wire_is_a_truncation
            other_numbers_and_no_cheats_hide_nothing
            a_required_cvar_is_guessed_or_asked_for
            what_only_the_server_decides_is_no_error
        }
    };
    ($($name:ident)+) => {$(
        #[test]
        fn $name() {
            $crate::table::$name(&subject());
        }
    )+};
}

pub fn an_unchanged_mod_agrees(m: &Mod) {
    let coverage = &m.tree.both(&[m.plain]).gets("agree", &[])["coverage"];
    assert!(number(&coverage["weapons"][ROCKET]["velocities"]) > 100.0);
    assert!(number(&coverage["weapons"]["4"]["bounces"]) > 3.0);
    assert!(number(&coverage["entities"]["func_rotating"]) > 1000.0);
    for kind in ["running", "jumping", "crouching", "climbing a step", "on slick ground"] {
        assert!(number(&coverage["moves"][kind]) > 10.0, "{kind}");
    }
}

pub fn a_new_trajectory_in_both_agrees_on_every_engine(m: &Mod) {
    let built = m.tree.both(&[m.accel]);
    let [first, others @ ..] =
        crate::ENGINES.map(|engine| built.gets_with(&["--engine", engine], "agree", &[]));
    assert!(number(&first["coverage"]["trajectories"]["6"]) > 100.0);
    assert_eq!(others, [first.clone(), first]);
}

pub fn a_stale_cgame_is_named_with_the_type_that_it_lacks(m: &Mod) {
    let report = m.tree.build(&[m.accel], &[m.plain]).gets("disagree", &["error module-error"]);
    let finding = &report["findings"][0];
    says(&finding["summary"], "the server sent trajectory type 6 on a rocket");
    says(&finding["summary"], "cgame does not know it");
    says(&finding["advice"], "cgame.qvm needs rebuilding");
    assert_eq!(finding["evidence"]["trajectory"]["duration"], 500);
    assert!(finding["evidence"]["backtrace"].as_array().unwrap().len() > 3);
}

pub fn a_distance_without_the_half_is_a_position(m: &Mod) {
    let built = m.tree.build(&[m.accel], &[m.accel, m.no_half]);
    let finding = &built.gets("disagree", &["error position"])["findings"][0];
    says(&finding["details"], "grows with the square of time");
    assert_eq!(finding["evidence"]["subject"], "rocket (weapon 5)");
    for point in finding["evidence"]["series"].as_array().unwrap() {
        let age =
            (number(&point["time"]) - number(&finding["evidence"]["trajectory"]["time"])) / 1000.0;
        assert!((number(&point["error"]) - 250.0 * age * age).abs() < 0.01, "{point}");
    }
    let named = built.with_symbols().gets("disagree", &["error position"]);
    assert_eq!(named["findings"][0]["differing_symbols"], serde_json::json!([m.position_function]));
}

pub fn a_wrong_speed_formula_in_cgame_is_a_velocity(m: &Mod) {
    let built = m.tree.build(&[m.accel], &[m.accel, m.wrong_speed]);
    built.gets("disagree", &["error velocity"]);
    built.with_symbols().gets("disagree", &["error velocity"]);
}

pub fn formulas_that_contradict_each_other_in_both_modules_are_no_disagreement(m: &Mod) {
    let built = m.tree.both(&[m.accel, m.wrong_speed]);
    built.gets("agree", &["warning velocity"]);
    built.with_symbols().gets("agree", &["warning velocity"]);
}

pub fn the_velocity_of_a_missile_without_a_sound_is_compared_too(m: &Mod) {
    let plain = [m.plain, m.silent_grenade];
    for (fault, finding) in [(m.wrong_fall, "error velocity"), (m.no_fall, "error module-error")] {
        let faulty = [m.plain, m.silent_grenade, fault];
        m.tree.build(&plain, &faulty).gets("disagree", &[finding]);
    }
    m.tree.both(&[m.plain, m.silent_grenade, m.wrong_fall]).gets("agree", &[]);
}

pub fn a_field_added_to_the_trajectory_is_a_layout(m: &Mod) {
    let finding =
        &m.tree.both(&[m.accel, m.grown]).gets("disagree", &["error layout"])["findings"][0];
    says(&finding["summary"], "entityState_t is 8 bytes larger in both modules");
    says(&finding["details"], "adding 4 bytes");
    says(&finding["details"], "The engine's copy of the struct cannot change");

    let report = m.tree.build(&[m.accel], &[m.accel, m.grown]).gets("disagree", &["error layout"]);
    says(&report["findings"][0]["summary"], "8 bytes larger in cgame");
}

pub fn a_type_above_255_is_a_truncation(m: &Mod) {
    let report = m.tree.both(&[m.accel, m.type_258]).gets("disagree", &["error truncation"]);
    let evidence = &report["findings"][0]["evidence"];
    assert_eq!(evidence["field"], "pos.trType");
    assert_eq!([&evidence["bits"], &evidence["sent"], &evidence["received"]], [8, 258, 2]);
}

pub fn a_higher_jump_in_the_game_is_a_prediction(m: &Mod) {
    let report =
        m.tree.build(&[m.plain, m.high_jump], &[m.plain]).gets("disagree", &["error prediction"]);
    says(&report["findings"][0]["summary"], "when jumping");
}

pub fn a_homing_rocket_agrees_at_a_cost(m: &Mod) {
    let report = m.tree.both(&[m.plain, m.homing]).gets("agree", &["advice resend"]);
    let evidence = &report["findings"][0]["evidence"];
    assert!(number(&evidence["rewrites"]) > 0.9 * number(&evidence["snapshots"]));
    assert!((100.0..400.0).contains(&number(&evidence["bits_per_rewrite"])), "{evidence}");
    assert!(number(&report["coverage"]["weapons"][ROCKET]["positions"]) > 50.0);
}

pub fn a_rocket_that_homes_only_on_an_enemy_finds_one(m: &Mod) {
    let report = m.tree.both(&[m.plain, m.seeking]).gets("agree", &["advice resend"]);
    assert_eq!(report["findings"][0]["evidence"]["weapon"], 5);
}

pub fn a_slow_launch_in_whole_numbers_agrees_but_is_bent(m: &Mod) {
    let report = m.tree.both(&[m.accel, m.snapped]).gets("agree", &["advice aim"]);
    let evidence = &report["findings"][0]["evidence"];
    let degrees = number(&evidence["degrees"]);
    assert!((0.25..2.0).contains(&degrees), "{degrees}");
    assert!(
        (number(&evidence["units_at_1000"]) - 1000.0 * degrees.to_radians().tan()).abs() < 0.01
    );
}

/// Modders' lore says that this formula leaves the client's rocket hanging in mid-air.
pub fn the_distance_with_a_square_root_flies_as_the_other_does(m: &Mod) {
    let (old, new) = (m.tree.both(&[m.accel]), m.tree.both(&[m.accel, m.square_root]));
    let against = ["--against", old.path().to_str().unwrap()];
    let report = new.gets_with(&against, "agree", &["warning skew"; 2]);
    assert!(number(&report["coverage"]["weapons"][ROCKET]["velocities"]) > 100.0);
    assert_eq!(report["changes"], serde_json::json!([]));
}

pub fn a_drift_of_a_fraction_of_a_unit_is_caught(m: &Mod) {
    let report =
        m.tree.build(&[m.plain], &[m.plain, m.tiny_drift]).gets("disagree", &["error position"]);
    assert!(number(&report["findings"][0]["evidence"]["max_error"]) < 0.5);
}

pub fn a_deliberate_lead_is_reported_and_explains_no_fault_away(m: &Mod) {
    let report = m.tree.both(&[m.accel, m.lead]).gets("agree", &[]);
    assert_eq!(report["coverage"]["weapons"][ROCKET]["lead_ms"], 70);
    // A formula that runs early puts every rocket on the server's path too.
    m.tree.build(&[m.accel], &[m.accel, m.early_formula]).gets("disagree", &["error position"]);
    m.tree.build(&[m.accel], &[m.accel, m.lead, m.no_half]).gets("disagree", &["error position"]);
}

pub fn a_move_of_the_mods_own_must_be_in_both(m: &Mod) {
    for new_move in [m.double_jump, m.wall_jump] {
        m.tree.both(&[m.plain, new_move]).gets("agree", &[]);
        m.tree.build(&[m.plain, new_move], &[m.plain]).gets("disagree", &["error prediction"]);
    }
}

pub fn a_move_that_keeps_its_flag_beyond_the_wire_is_a_truncation(m: &Mod) {
    let report =
        m.tree.both(&[m.plain, m.double_jump, m.wide_flag]).gets("disagree", &["error truncation"]);
    assert_eq!(report["findings"][0]["evidence"]["field"], "pm_flags");
}

pub fn other_numbers_and_no_cheats_hide_nothing(m: &Mod) {
    let mod_with = |more| [m.accel, m.renumbered, m.lead, m.no_cheats, more];
    let report = m.tree.both(&mod_with(&[])).gets("agree", &[]);
    says(&report["coverage"]["notes"], "The cheat commands gave nothing");
    assert!(number(&report["coverage"]["weapons"]["8"]["positions"]) > 20.0);
    m.tree.build(&mod_with(&[]), &mod_with(m.early_formula)).gets("disagree", &["error position"]);
}

pub fn a_required_cvar_is_guessed_or_asked_for(m: &Mod) {
    let built = m.tree.both(&[m.plain, m.required_cvar]);
    says(&built.gets("agree", &[])["coverage"]["notes"], "g_rules=2");
    let report =
        built.gets_with(&["--set", "g_rules=1"], "inconclusive", &["warning module-error"]);
    says(&report["findings"][0]["advice"], "--set g_rules=");
}

pub fn what_only_the_server_decides_is_no_error(m: &Mod) {
    m.tree.build(&[m.plain, m.server_rules], &[m.plain]).gets("agree", &[]);
    m.tree.build(&[m.plain, m.recoil], &[m.plain]).gets("agree", &["warning prediction"]);
}
