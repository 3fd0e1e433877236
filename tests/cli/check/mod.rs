//! `qvm check` on the example mod.

mod causes;
pub(crate) mod changes;
mod clients;
mod effects;
mod engines;
mod exploring;
mod findings;
mod inputs;
mod menus;
mod skews;
mod text;

mod table {
    use super::changes::*;

    qvmkit_testkit::table_tests!();
}

use qvmkit_testkit::rebuild::{Change, edit, says};

use self::changes::{ACCEL, HIGH_JUMP, LEAD, NO_CHEATS, PLAIN, tree};

#[test]
fn an_older_build_is_paired_both_ways_and_the_changes_are_listed() {
    let (old, new) = (tree().both(&[PLAIN]), tree().both(&[ACCEL]));
    new.check(&["--against", old.path().to_str().unwrap()])
        .exits(1)
        .prints("new game and new cgame: agree\n")
        .prints("new game and old cgame: disagree, so old clients must update")
        .prints("old game and new cgame: agree, so new clients can join an old server")
        .prints("rocket (weapon 5): trajectory type 2 -> 6; launch speed 900.00 -> 50.00");

    let higher = tree().both(&[PLAIN, HIGH_JUMP]);
    let report = higher.check(&["--json", "--against", old.path().to_str().unwrap()]).json();
    let changes = report["changes"].as_array().unwrap();
    let change_in =
        |scene: &str| changes.iter().find(|c| c["subject"] == format!("scene \"{scene}\""));
    says(&change_in("jumping").unwrap()["description"], "height reached");
    assert_eq!(change_in("walking and crouching"), None);
}

#[test]
fn correct_pairs_agree_at_any_lag_and_frame_rate() {
    let built = tree().both(&[ACCEL]);
    for (lag, fps) in [("10", "sv_fps=125"), ("250", "sv_fps=40"), ("480", "sv_fps=10")] {
        built.gets_with(&["--lag", lag, "--set", fps], "agree", &[]);
    }
}

#[test]
fn having_seen_nothing_is_no_pass() {
    const BLIND: Change = &[edit("cgame/main.c", "if (snapshot) {", "if (false) {")];
    let report = tree().both(&[BLIND]).gets("inconclusive", &[]);
    says(&report["coverage"]["gaps"], "cgame did not predict the player");
}

#[test]
fn a_refused_player_is_no_pass_and_gets_a_hint() {
    const CLOSED: Change =
        &[edit("game/main.c", "case GAME_INIT:", "case 2: return (int)\"Invalid password\"; @")];
    let report = tree().both(&[CLOSED]).gets("inconclusive", &[]);
    says(&report["coverage"]["gaps"], "Invalid password");
    says(&report["coverage"]["gaps"], "[userinfo]");
}

#[test]
fn a_cgame_that_does_not_predict_is_no_pass() {
    const LAZY: Change = &[edit("cgame/main.c", "predict_player()", "snapshot->player")];
    let report = tree().both(&[LAZY]).gets("inconclusive", &[]);
    assert_eq!(report["coverage"]["gaps"][0]["subject"], "prediction");
}

#[test]
fn a_hang_is_a_module_error_with_a_backtrace() {
    const HANG: Change = &[edit("game/missile.c", "missile->origin = hit.end;", "for (;;) {}")];
    let built = tree().both(&[HANG]).with_symbols();
    built.check(&["--time-limit", "0.5"]).exits(1).prints("seems hung").prints("in fly_missile");
}

#[test]
fn a_stop_on_taking_up_a_weapon_names_the_weapon() {
    const NO_ITEM: Change = &[edit(
        "cgame/draw.c",
        "trap_R_ClearScene();",
        "if (player->weapon == WP_PLASMA) trap_Error(\"no item\"); @",
    )];
    let report = tree().both(&[NO_ITEM]).gets("disagree", &["error module-error"]);
    says(&report["findings"][0]["advice"], "taken up weapon 8");
}

#[test]
fn a_modules_words_cannot_steer_the_terminal() {
    const SHOUT: Change =
        &[edit("cgame/main.c", "load_map();", "trap_Error(\"\\033[2J\\rgone\");")];
    let run = tree().both(&[SHOUT]).check(&["--color", "always"]).exits(1);
    assert!(!run.stdout.contains("\x1b[2J") && !run.stdout.contains('\r'));
    run.prints("[2J\\rgone");
}

#[test]
fn a_mod_that_will_not_have_a_second_player_is_played_alone() {
    const SOLO: Change = &[edit(
        "game/player.c",
        "level.entities[client] = ",
        "if (client) trap_Error(\"solo\"); @",
    )];
    let report = tree().both(&[SOLO]).gets("agree", &[]);
    says(&report["coverage"]["notes"], "A second player ended the match");
}

#[test]
fn a_mod_that_needs_its_own_map_or_files_is_not_blamed() {
    const BALLS: Change =
        &[edit("game/level.c", "add_to_level(&spawn);", "@ trap_Error(\"No balls\");")];
    const HITS: Change =
        &[edit("game/level.c", "level.time = time;", "trap_Error(\"no my_mod/a.hit\");")];
    const HUD: Change =
        &[edit("cgame/main.c", "load_map();", "trap_Error(\"not found: hud/default.cfg\");")];
    for (change, flag) in [(BALLS, "--map"), (HITS, "--data"), (HUD, "--data")] {
        let report = tree().both(&[change]).gets("inconclusive", &["warning module-error"]);
        says(&report["findings"][0]["advice"], flag);
    }
    const BROKEN: Change =
        &[edit("game/level.c", "for (entity_t *entity", "trap_Error(\"oops\"); @")];
    tree().both(&[BROKEN]).gets("disagree", &["error module-error"]);
}

#[test]
fn a_game_that_lacks_a_spawn_point_only_in_play_is_not_blamed() {
    const LATE: Change = &[edit(
        "game/level.c",
        "for (entity_t *entity",
        "if (time > 5000) trap_Error(\"no info_hero_start\"); @",
    )];
    let report = tree().both(&[LATE]).gets("inconclusive", &["warning module-error"]);
    says(&report["findings"][0]["advice"], "--map");
}

#[test]
fn both_modules_find_a_players_files_in_a_folder_of_the_mods_own() {
    const GAME: Change = &[edit(
        "game/level.c",
        "level.time = time;",
        "@ if (((int (*)(char *, int *, int))~10)(\"heroes/ann/animation.cfg\", 0, 0) < 1) trap_Error(\"no hero\");",
    )];
    const CGAME: Change = &[edit(
        "cgame/main.c",
        "load_map();",
        "@ if (((int (*)(char *, int *, int))~10)(\"heroes/ann/red.skin\", 0, 0) < 1) trap_Error(\"no hero\");",
    )];
    tree().both(&[GAME, CGAME]).gets("agree", &[]);
}

#[test]
fn a_misprediction_in_rare_conditions_is_no_error_even_beside_a_harmless_skew() {
    const SERVERS: Change = &[edit(
        "game/player.c",
        "move_player(player, &command);",
        "@ if (elapsed > 99) player->origin.z += 1;",
    )];
    const SHARED: Change = &[edit("shared/movement.c", "bumps < 4", "bumps <= 3")];
    let report = tree().both(&[SERVERS]).gets("agree", &["warning prediction"]);
    assert_eq!(report["findings"][0]["cause"], "server-only");
    tree().build(&[SERVERS, SHARED], &[]).gets("agree", &["warning prediction", "warning skew"]);
}

#[test]
fn a_loss_that_is_always_there_is_not_taken_for_the_cause() {
    const LOSSY: Change =
        &[edit("game/player.c", "move_player(player, &command);", "@ player->stats[9] = 70000;")];
    const DRIFT: Change = &[edit(
        "game/player.c",
        "move_player(player, &command);",
        "@ if (command.time / 32 == 100) player->origin.x += 1;",
    )];
    tree().both(&[LOSSY, DRIFT]).gets("disagree", &["error prediction", "warning truncation"]);
}

#[test]
fn a_wrong_rotation_is_a_position() {
    const SLOW: Change =
        &[edit("cgame/draw.c", "&entity->angles, time", "&entity->angles, time - 5")];
    let report = tree().build(&[], &[SLOW]).gets("disagree", &["error position"]);
    assert_eq!(report["findings"][0]["evidence"]["quantity"], "rotation");
}

#[test]
fn a_field_added_to_the_player_is_a_layout() {
    const GROWN: Change = &[edit("shared/engine.h", "int unused6[7];", "@ int stamina[3];")];
    let report = tree().both(&[GROWN]).gets("disagree", &["error layout"]);
    says(&report["findings"][0]["summary"], "playerState_t is 12 bytes larger");
}

#[test]
fn what_the_check_itself_makes_a_module_stop_on_is_not_held_against_it() {
    const STRICT: Change = &[
        edit("cgame/draw.c", "case ET_MOVER:", "@ if (!entity->model) trap_Error(\"no model\");"),
        edit(
            "cgame/draw.c",
            "trap_R_ClearScene();",
            "@ if (player->weapon == 7) trap_Error(\"no such gun\");",
        ),
    ];
    let report = tree().both(&[STRICT, LEAD, NO_CHEATS]).gets("agree", &[]);
    assert_eq!(report["coverage"]["weapons"]["8"]["lead_ms"], 70);

    const CRASH: Change =
        &[edit("game/player.c", "give_all_weapons(&player->state)", "trap_Error(\"no\")")];
    says(
        &tree().both(&[CRASH]).gets("agree", &[])["coverage"]["notes"],
        "`give all` stopped the game",
    );
}

#[test]
fn shared_code_that_differs_to_no_effect_is_a_warning() {
    const SAME_SUM: Change = &[edit("shared/movement.c", "bumps < 4", "bumps <= 3")];
    let report = tree().build(&[SAME_SUM], &[]).with_symbols().gets("agree", &["warning skew"]);
    says(&report["findings"][0]["summary"], "slide differs between the two modules");
    says(&report["findings"][0]["details"], "No effect of that was found");
    tree().both(&[SAME_SUM]).with_symbols().gets("agree", &[]);
}

#[test]
fn a_runaway_recursion_shows_where_it_began() {
    const ENDLESS: Change = &[edit("cgame/main.c", "load_map();", "for (;;) vmMain(0, 0, 0);")];
    let run = tree().both(&[ENDLESS]).with_symbols().check(&[]).exits(1).prints(" more\n");
    assert!(run.stdout.matches("    in ").count() < 8, "{}", run.stdout);
}
