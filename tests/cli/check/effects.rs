//! Stale rebuilds that leave no trace in the shared code, and show only by what cgame does.

use qvmkit_testkit::rebuild::{Change, edit, number, says};

use super::changes::{ON_THE_SERVER, tree};

#[test]
fn a_command_that_cgame_does_not_know() {
    const COMPLAINS: Change = &[edit(
        "cgame/snapshot.c",
        "if (text_equal(word, \"print\")) {",
        "if (!text_equal(word, \"print\") && !text_equal(word, \"cs\"))
            trap_Print(format(\"Unknown command: %s\\n\", word)); @",
    )];
    const SENDS: Change = &[edit(
        "game/player.c",
        ON_THE_SERVER,
        "@ if (command.up > 0) trap_SendServerCommand(player->client, \"hop 1\");",
    )];
    tree().both(&[COMPLAINS]).gets("agree", &[]);
    let report = tree().both(&[COMPLAINS, SENDS]).gets("agree", &["warning message"]);
    assert_eq!(report["findings"][0]["id"], "message/command/hop");
}

#[test]
fn a_sound_where_cgame_looks_for_a_model() {
    const NAMES_A_SOUND: Change = &[edit(
        "game/level.c",
        "level.time = time;",
        "@ ((void (*)(int, char *))~18)(33, \"sound/hum.wav\");",
    )];
    const LOADS_A_MODEL: Change = &[edit(
        "cgame/main.c",
        "trap_GetGameState(&strings);",
        "@ trap_R_RegisterModel(strings.text + strings.offsets[33]);",
    )];
    let report = tree().both(&[NAMES_A_SOUND, LOADS_A_MODEL]).gets("agree", &["warning message"]);
    says(&report["findings"][0]["details"], "configstring 33");
}

#[test]
fn a_shot_with_another_spread() {
    const FIRES: Change = &[
        edit("shared/movement.h", "#pragma once", "@\n#define SPREAD 0"),
        edit(
            "game/player.c",
            ON_THE_SERVER,
            "@ if (command.buttons & 1) {
                trace_t hit;
                vec3 eye = eye_of(player), end = advance(eye, axes_of(player->view_angles).forward, 8192);
                end.z += SPREAD;
                trap_Trace(&hit, &eye, 0, 0, &end, player->client, CONTENTS_SOLID);
            }",
        ),
        edit(
            "cgame/predict.c",
            "move_player(&player, &command);",
            "{ @ if (number == newest && command.buttons & 1) {
                trace_t hit;
                vec3 eye = eye_of(&player), end = advance(eye, axes_of(player.view_angles).forward, 8192);
                end.z += SPREAD;
                trap_CM_BoxTrace(&hit, &eye, &end, 0, 0, 0, CONTENTS_SOLID);
            } }",
        ),
    ];
    const WIDER: Change = &[edit("shared/movement.h", "SPREAD 0", "SPREAD 300")];
    tree().both(&[FIRES]).gets("agree", &[]);
    says(&tree().build(&[FIRES, WIDER], &[FIRES]).check(&["--json"]).json()["findings"], "shot/");
}

#[test]
fn a_predicted_missile_must_fly_as_the_servers_does() {
    const PREDICTS: Change = &[edit(
        "cgame/draw.c",
        "view_t view = {",
        "for (int newest = trap_GetCurrentCmdNumber(), n = newest - 20; n <= newest; n++) {
            command_t last, next;
            if (n < 1 || !trap_GetUserCmd(n - 1, &last) || !trap_GetUserCmd(n, &next)) continue;
            if (player->weapon != WP_GRENADE || last.buttons & 1 || !(next.buttons & 1)) continue;
            if (next.time <= snapshot->player.command_time) continue;
            vec3 velocity = scale(axes_of(player->view_angles).forward, 700);
            trajectory_t path =
                {.type = TR_GRAVITY, .time = next.time, .base = eye_of(player), .delta = velocity};
            drawn_model_t drawn =
                {.model = missile_models[WP_GRENADE], .origin = trajectory_position(&path, time)};
            trap_R_AddRefEntityToScene(&drawn);
        } @",
    )];
    const FASTER: Change = &[edit("cgame/draw.c", "forward, 700", "forward, 900")];
    const LOWER: Change =
        &[edit("cgame/draw.c", ".base = eye_of(player)", ".base = player->origin")];
    let lag = ["--lag", "200"];
    let report = tree().both(&[PREDICTS]).gets_with(&lag, "agree", &[]);
    assert!(number(&report["coverage"]["effects"]["predicted missiles"]) > 10.0);
    for (change, words) in [(FASTER, "of its speed"), (LOWER, "off its path")] {
        let report = tree().both(&[PREDICTS, change]).gets_with(&lag, "agree", &["warning shot"]);
        assert_eq!(report["findings"][0]["id"], "shot/predicted-missile/weapon-4");
        says(&report["findings"][0]["details"], words);
    }
}
