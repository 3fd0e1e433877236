//! Faults in a mod whose modules were built together, and the cause that each gets.

use qvmkit_testkit::rebuild::{Change, edit, says};
use serde_json::Value;

use super::changes::{CVAR, ON_THE_SERVER, tree};

const MOVEMENT: &str = "shared/movement.c";
const EACH_MOVE: &str = "bool airborne =";

/// The first finding, which must be this one.
#[track_caller]
fn finding(change: Change, kind: &str, cause: &str) -> Value {
    let report = tree().both(&[change]).with_debug_files().check(&["--json"]).json();
    let first = report["findings"][0].clone();
    assert_eq!([&first["kind"], &first["cause"]], [kind, cause], "{:#}", report["findings"]);
    first
}

#[test]
fn a_variable_that_only_the_game_sets_is_unshared() {
    const WIND: Change = &[
        edit(MOVEMENT, "#include", "float wind;\n@"),
        edit(MOVEMENT, EACH_MOVE, "player->velocity.x += wind; @"),
        edit("game/player.c", ON_THE_SERVER, "{ extern float wind; wind = 3; } @"),
    ];
    let details = &finding(WIND, "prediction", "unshared")["details"];
    says(details, "reads wind, which is 3");
    says(details, "game/player.c");
}

#[test]
fn a_cvar_in_place_of_cgames_fixed_number_is_unshared() {
    const JUMP: Change = &[
        edit("qvm.toml", "[modules.qagame]", "@\ndefines = [\"GAME\"]"),
        edit(
            MOVEMENT,
            "player->velocity.z = JUMP_VELOCITY;",
            "\n#ifdef GAME\nplayer->velocity.z = setting.integer;\n#else\n@\n#endif\n",
        ),
        edit("game/level.c", "level.time = time;", "@ REGISTER(\"g_jump\", \"300\", 0);"),
    ];
    let build = || tree().both(&[CVAR, JUMP]);
    for built in [build(), build().with_debug_files()] {
        let first = &built.check(&["--json"]).exits(1).json()["findings"][0];
        assert_eq!(first["cause"], "unshared");
        says(&first["details"], "g_jump, which is 300 on the server");
        says(&first["details"], "as if it were 270");
    }
}

#[test]
fn cgame_may_foresee_what_the_game_copies_in_its_frame() {
    const HOPPED: Change = &[
        edit("game/game.h", "extern level_t level;", "@ extern int hopped, *stat;"),
        edit("game/player.c", "#define BLAST_RADIUS 120", "@\nint hopped, *stat;"),
        edit(
            "game/player.c",
            ON_THE_SERVER,
            "@ if (command.up > 0) hopped = 1, stat = &player->stats[9];",
        ),
        edit(
            "cgame/predict.c",
            "move_player(&player, &command);",
            "{ @ if (command.up > 0) player.stats[9] = 1; }",
        ),
        edit("cgame/predict.c", "return player;", "static player_state_t kept; kept = player; @"),
    ];
    const COPIED: Change =
        &[edit("game/level.c", "level.time = time;", "@ if (hopped) *stat = 1;")
            .after("void run_frame")];
    tree().both(&[HOPPED]).gets("agree", &["warning prediction"]);
    tree().both(&[HOPPED, COPIED]).gets("agree", &[]);
}

#[test]
fn a_static_in_the_movement_code_is_hidden_state() {
    const LIMP: Change = &[edit(
        MOVEMENT,
        EACH_MOVE,
        "static int steps; if (++steps % 7 == 0) player->velocity.x += 5; @",
    )];
    says(&finding(LIMP, "prediction", "hidden-state")["details"], "keeps state in");
}

#[test]
fn so_it_is_where_the_match_never_shows_it() {
    // cgame never runs one command twice in a row.
    const ONCE: Change = &[edit(
        MOVEMENT,
        EACH_MOVE,
        "static int last;
            if (player->client == 0) {
                if (command->time == last && last - player->command_time == 16) player->velocity.x += 5;
                last = command->time;
            } @",
    )];
    let first = finding(ONCE, "prediction", "hidden-state");
    says(&first["summary"], "predicts a command again");
    says(&first["details"], "keeps state in");
}

#[test]
fn the_games_own_code_is_named_with_its_line() {
    const DRIFT: Change =
        &[edit("game/player.c", ON_THE_SERVER, "@ if (command.up < 0) player->origin.x += 1;")];
    says(&finding(DRIFT, "prediction", "server-only")["details"], "(game/player.c:");
}

#[test]
fn a_solid_that_cgame_does_not_trace_against_is_client_only() {
    const NO_CLIP: Change = &[edit("cgame/predict.c", " | CONTENTS_PLAYER_CLIP", "")];
    says(&finding(NO_CLIP, "prediction", "client-only")["details"], "other solids");
}

#[test]
fn a_nan_in_the_player_is_found_without_strict() {
    const NAN: Change = &[edit(
        MOVEMENT,
        EACH_MOVE,
        "if (command->buttons & 8) player->view_angles.z = sqrt(-1); @",
    )];
    let report = tree().both(&[NAN]).check(&["--json"]).json();
    says(&report["findings"], "nan/ps.viewangles");
}

#[test]
fn a_thing_that_is_drawn_at_its_snapshots_time_jumps() {
    const STEPPED: Change = &[edit(
        "cgame/draw.c",
        "drawn_model_t drawn = {",
        "if (entity->type == ET_MOVER) time = snapshot->time; @",
    )];
    says(&tree().both(&[STEPPED]).check(&["--json"]).json()["findings"], "motion/");
}

#[test]
fn strict_says_nothing_of_the_values_that_the_check_itself_gives_a_cvar() {
    const DIVIDES: Change = &[
        edit(MOVEMENT, EACH_MOVE, "static int share; share = 1 / (setting.value - 1); @"),
        edit("game/level.c", "level.time = time;", "@ REGISTER(\"g_scale\", \"2\", 0);"),
    ];
    let (built, warning) =
        (tree().both(&[CVAR, DIVIDES]).with_debug_files(), "does not fit in an integer");
    let strict = [
        "--strict",
        "--scenario",
        concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/rockets/tests/jump.toml"),
    ];
    assert!(!built.check(&strict).stderr.contains(warning));
    built.check(&[&strict[..], &["--set", "g_scale=1"]].concat()).complains(warning);
}
