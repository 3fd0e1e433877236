//! The clients of a match behave as real ones do, however many there are.

use qvmkit_testkit::ENGINES;
use qvmkit_testkit::rebuild::{Change, Edit, edit, number, says};

use super::changes::{ACCEL, tree};
use super::inputs::play;

const WALK: &str =
    "[[scene]]\nname = 'walk'\nat = 'flat'\nsteps = [{ ms = 1000, forward = 127 }]\n";

/// Adds a statement to the start of each frame of the game.
const fn each_frame(statement: &'static str) -> Edit {
    edit("game/main.c", "case GAME_RUN_FRAME:", statement)
}

/// Adds a statement to the end of each frame of cgame.
const fn each_draw(statement: &'static str) -> Edit {
    edit("cgame/main.c", "draw_scene(&player, time);", statement)
}

#[test]
fn most_frames_lie_between_two_snapshots_and_the_ping_is_true() {
    const COUNT: Change = &[each_draw(
        "@ static int frames, between; int newest, newest_time;
        trap_GetCurrentSnapshotNumber(&newest, &newest_time);
        between += snapshot->time < time && time < newest_time;
        if (++frames == 31) trap_Error(format(\"%d between, ping %d\", between, snapshot->ping));",
    )];
    let report =
        tree().both(&[COUNT]).gets_with(&["--lag", "80"], "disagree", &["error module-error"]);
    assert_eq!(report["findings"][0]["evidence"]["message"], "20 between, ping 80");
}

#[test]
fn what_cgame_says_as_it_starts_comes_before_the_player_begins() {
    const HELLO: Change = &[
        edit("cgame/main.c", "load_map();", "@ ((void (*)(const char *))-17)(\"hello\");"),
        edit("game/main.c", "switch (command) {", "static bool is_greeted; @"),
        edit("game/main.c", "case GAME_CLIENT_COMMAND:", "@ is_greeted = true;"),
        edit("game/main.c", "case GAME_CLIENT_BEGIN:", "@ if (!is_greeted) trap_Error(\"rude\");"),
    ];
    tree().both(&[HELLO]).gets("agree", &[]);
}

#[test]
fn a_key_that_is_down_sets_button_any() {
    const ANY: Change = &[edit(
        "game/player.c",
        "move_player(player, &command);",
        "@ if (command.forward && command.buttons == 2048) player->stats[9] = 70000;",
    )];
    tree().both(&[ANY]).gets("agree", &["warning truncation"]);
}

#[test]
fn a_weapon_that_cgame_will_not_select_is_forced_and_said_to_be() {
    const STUBBORN: Change = &[edit("cgame/main.c", "read_number(&digits)", "WP_ROCKET")];
    let coverage = &tree().both(&[STUBBORN]).gets("agree", &[])["coverage"];
    says(&coverage["notes"], "cgame would not select weapon 4 and 8");
    assert!(number(&coverage["weapons"]["8"]["positions"]) > 20.0);
}

#[test]
fn a_cvar_is_set_on_the_side_that_is_named() {
    const TELL: Change = &[
        each_frame(
            "@ if (argument == 900) trap_SendServerCommand(0, format(\"print game=%d\", trap_Cvar_VariableIntegerValue(\"x\")));",
        ),
        edit(
            "cgame/snapshot.c",
            "trap_Print(word);",
            "char own[8]; ((void (*)(const char *, char *, int))-7)(\"x\", own, 8);
            if (word[0] == 'g') trap_Error(format(\"%s cgame=%s\", word, own));",
        ),
    ];
    let built = tree().both(&[TELL]);
    for (flags, message) in [
        (&["--set", "x=1"][..], "game=1 cgame=1"),
        (&["--set-server", "x=2"], "game=2 cgame=\""),
        (&["--set-client", "x=3", "--set", "x=1"], "game=1 cgame=3"),
    ] {
        built.check(flags).exits(1).prints(message);
    }
}

#[test]
fn each_limit_at_which_a_client_is_dropped_is_a_finding() {
    const LONG: Change = &[each_frame(
        "@ if (argument == 900) {
            static char text[8201];
            for (int i = 0; i < 8200; i++) text[i] = 'x';
            ((void (*)(int, const char *))-19)(700, text);
        }",
    )];
    const CHATTY: Change =
        &[each_frame("@ for (int i = 0; i < 30; i++) trap_SendServerCommand(-1, \"hi\");")];
    const CHATTY_CGAME: Change =
        &[each_draw("@ for (int i = 0; i < 20; i++) ((void (*)(const char *))-17)(\"god\");")];
    const CROWDED: Change = &[each_frame(
        "@ for (int i = 0; i < 60; i++)
            ((void (*)(int, const char *, const char *, int))-4)(0, format(\"g_setting_%d\", i), \"10\", 4);",
    )];
    for (change, id) in [
        (LONG, "limit/configstring-700"),
        (CHATTY, "limit/server-commands"),
        (CHATTY_CGAME, "limit/client-commands"),
        (CROWDED, "limit/serverinfo"),
    ] {
        let report = tree().both(&[change]).gets("disagree", &["error limit"]);
        assert_eq!(report["findings"][0]["id"], id);
    }
}

#[test]
fn a_script_that_types_a_lot_does_not_get_its_player_dropped() {
    let steps = "{ command = 'god' }, ".repeat(200);
    let scenario = format!(
        "version = 1\ncvars.sv_cheats = 1\n[[scene]]\nname = 'a'\nsteps = [{steps}]\n{WALK}"
    );
    play(&tree().both(&[ACCEL]), scenario).exits(0);
}

#[test]
fn a_correct_pair_agrees_over_a_lossy_link() {
    let scenario =
        qvmkit_testkit::qvm!("check", "--print-scenario").stdout.replace("lag = 100", "loss = 20");
    let report = play(&tree().both(&[ACCEL]), scenario).exits(0).json();
    assert!(number(&report["coverage"]["skipped"]["a command was lost on its way"]) > 100.0);
    assert!(number(&report["coverage"]["predictions"]) > 1000.0);
    assert_eq!(report["findings"], serde_json::json!([]));
}

#[test]
fn a_client_starts_its_cgame_again_when_the_map_is_loaded_again() {
    let reload = "[[scene]]\nname = 'a'\nsteps = [{ ms = 300 }, { console = 'g_gametype 1; map_restart 0', ms = 900 }]";
    let built = tree().both(&[ACCEL]);
    let scenario = qvmkit_testkit::write(
        built.path().join("a.toml"),
        format!("version = 1\n{reload}\n{WALK}"),
    );
    let run =
        built.check(&["--scenario", scenario.to_str().unwrap(), "--trace", "CM_LoadMap"]).exits(0);
    assert_eq!(run.stderr.matches("trap_CM_LoadMap").count(), 2, "{}", run.stderr);
}

#[test]
fn every_player_has_its_own_cgame_and_lag() {
    const OTHERS_DRIFT: Change = &[edit(
        "cgame/main.c",
        "draw_scene(&player, time);",
        "if (snapshot->ping == 200) player.origin.x += 1; @",
    )];
    let scenario = format!(
        "version = 1\n[players.Rival]\nlag = 200\n{WALK}\
         players.Rival = {{ offset = [0, 100, 0], steps = [{{ ms = 1500, right = 127 }}] }}"
    );
    play(&tree().both(&[ACCEL]), &scenario).exits(0);
    let report = play(&tree().both(&[OTHERS_DRIFT]), &scenario).exits(1).json();
    assert_eq!(report["findings"][0]["evidence"]["entity"], 1);
    play(&tree().both(&[ACCEL]), scenario.replace("players.Rival =", "players.Rvial ="))
        .exits(2)
        .complains(
            "has a part for `Rvial`, but there is no [players.Rvial]; did you mean `Rival`?",
        );
}

#[test]
fn a_local_that_is_never_set_gives_the_same_report_on_every_engine() {
    const UNSET: Change = &[edit(
        "shared/movement.c",
        "if (command->up <= 0) {",
        "int unset[8]; for (int i = 0; i < 8; i++) player->velocity.x += unset[i] & 1; @",
    )];
    let built = tree().both(&[UNSET]);
    let [first, others @ ..] =
        ENGINES.map(|engine| built.check(&["--json", "--engine", engine]).json());
    assert_ne!(first["matches"], tree().both(&[]).gets("agree", &[])["matches"]);
    assert_eq!(others, [first.clone(), first]);
}
