//! Pairs of which only one module was rebuilt, and what `--against` says of two builds.

use std::fs;

use qvmkit_testkit::rebuild::{Built, Change, edit, says, text};
use qvmkit_testkit::{Run, copy_tree, qvm, testdata, write};
use serde_json::Value;

use super::changes::{HIGH_JUMP, PLAIN, tree};

const MOVEMENT: &str = "shared/movement.c";
const RULES: &str = "shared/movement.h";
const PLAYER: &str = "game/player.c";
const DRAW: &str = "cgame/draw.c";

/// What the example mod lacks of a real one's shared files: numbers that follow one another, constants
/// that no shared code uses, and tables.
const FULLER: Change = &[
    edit(
        RULES,
        "#define GRAVITY",
        "enum { STAT_KEYS = 3, STAT_ARMOR, STAT_COINS };
        enum { EV_NONE, EV_HIT_FLESH, EV_HIT_WALL, EV_COUNT };
        #define CS_MODELS 32
        #define SPREAD 700
        #define RESPAWN_MS 1000
        typedef struct { const char *name, *model; int amount, stat; } item_t;
        extern const item_t ITEMS[];
        extern float crouch_factor;
        int normal_index(vec3 normal);
        vec3 normal_at(int index);
        int lower(int letter);
        @",
    ),
    edit(MOVEMENT, "*= CROUCH_SPEED_FACTOR", "*= crouch_factor"),
    edit(
        MOVEMENT,
        "static const vec3 UP",
        r#"const item_t ITEMS[] = {
            {"item_health", "cross.md3", 25, STAT_HEALTH}, {"item_armor", "vest.md3", 50, STAT_ARMOR},
            {"item_key", "key.md3", 1, STAT_KEYS}, {"item_coin", "coin.md3", 1, STAT_COINS},
            {"item_purse", "purse.md3", 10, STAT_COINS}, {"item_chest", "chest.md3", 90, STAT_COINS},
            {0},
        };
        float crouch_factor = CROUCH_SPEED_FACTOR;
        static const vec3 NORMALS[] = {
            {1, 0, 0}, {0.6f, 0.8f, 0}, {0.28f, 0, 0.96f}, {0, -0.6f, 0.8f}, {-0.8f, 0.6f, 0},
        };
        int normal_index(vec3 normal) {
            int best = 0;
            for (int i = 1; i < 5; i++)
                if (dot(normal, NORMALS[i]) > 0.9f) best = i;
            return best;
        }
        vec3 normal_at(int index) { return NORMALS[index]; }
        static const unsigned char LOWER[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        int lower(int letter) { return LOWER[letter & 15]; }
        @"#,
    ),
    edit(
        PLAYER,
        "publish(player);\n\n",
        "@ if (player->weapon_state) // never
            player->stats[STAT_ARMOR] = *ITEMS[elapsed].name + EV_HIT_FLESH + 2 * EV_HIT_WALL
                + CS_MODELS + SPREAD + RESPAWN_MS + normal_index(player->velocity) + lower(client);",
    ),
    edit(
        DRAW,
        "trap_R_ClearScene();",
        "@ if (player->weapon_state)
            flight_sound = player->stats[STAT_ARMOR] + *ITEMS[time].name + EV_HIT_FLESH + 2 * EV_HIT_WALL
                + CS_MODELS + SPREAD + normal_at(time).x + lower(time);",
    ),
];

/// Long enough to be worth a verdict.
const STROLL: &str = "version = 1
    [[scene]]
    name = 'strolling'
    at = 'flat'
    steps = [
        { ms = 900, forward = 127 },
        { ms = 900, right = 127, up = 127 },
        { ms = 900, forward = -127, up = -127 },
    ]";

fn check(built: &Built, scenario: &str, args: &[&str]) -> Run {
    let path = write(built.path().join("scenario.toml"), scenario);
    built.check(&[&["--scenario", path.to_str().unwrap()], args].concat())
}

/// Each as `severity cause: summary details`.
fn findings(built: &Built, scenario: &str) -> Vec<String> {
    let report = check(built, scenario, &["--json"]).json();
    let line = |found: &Value| {
        let [severity, cause, summary] = ["severity", "cause", "summary"].map(|k| text(&found[k]));
        format!("{severity} {cause}: {summary} {}", found["details"])
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

/// The one finding holds each of the texts, or there are neither.
#[track_caller]
fn assert_only(findings: &[String], texts: &[&str]) {
    assert_eq!(findings.len(), texts.len().min(1), "{findings:#?}");
    for text in texts {
        assert!(findings[0].contains(text), "no {text:?} in {findings:#?}");
    }
}

#[track_caller]
fn rebuilt_game(change: Change, with_debug_files: &[&str], without_symbols: &[&str]) {
    let built = tree().build(&[FULLER, change], &[FULLER]);
    assert_only(&findings(&built, STROLL), without_symbols);
    assert_only(&findings(&built.with_debug_files(), STROLL), with_debug_files);
}

const STALE: &str = "error stale: ";

#[test]
fn a_new_first_item() {
    const SPREAD: Change = &[edit(MOVEMENT, "{\"item_health\"", "{\"item_spread\", \"\", 30}, @")];
    let rows = "is \"item_spread\" in the game and \"item_health\" in cgame";
    rebuilt_game(SPREAD, &[STALE, "row 0 of ITEMS", rows], &[STALE, rows]);
}

#[test]
fn a_changed_word_of_an_item() {
    let models = "has \"vest2.md3\" in the game and \"vest.md3\" in cgame";
    rebuilt_game(const { &[edit(MOVEMENT, "vest.md3", "vest2.md3")] }, &[STALE, models], &[models]);
}

#[test]
fn a_table_that_each_module_reads_through_another_function() {
    const TILTED: Change = &[edit(MOVEMENT, "{0.6f, 0.8f", "{0.6f, 0.5f")];
    let values = "0.5 in the game and 0.8 in cgame";
    rebuilt_game(TILTED, &[STALE, "row 1 of NORMALS", values], &["warning unknown", values]);
}

#[test]
fn a_table_of_bytes() {
    const TYPO: Change = &[edit(MOVEMENT, "2, 3, 4, 5,", "2, 30, 4, 5,")];
    rebuilt_game(TYPO, &["warning stale", "LOWER"], &["warning unknown", "30 in the game and 3"]);
}

#[test]
fn constants_that_no_shared_code_uses_are_named_by_debug_files() {
    const MOVED: Change = &[edit(RULES, "CS_MODELS 32", "CS_MODELS 40")];
    const WIDER: Change = &[edit(RULES, "SPREAD 700", "SPREAD 1500")];
    let built = tree().build(&[FULLER, MOVED, WIDER], &[FULLER]).with_debug_files();
    let findings = findings(&built, STROLL);
    assert_eq!(findings.len(), 2, "{findings:#?}");
    assert_only(
        &findings[..1],
        &[STALE, "CS_MODELS is 40 in the game and 32 in cgame (movement.h:24)"],
    );
    assert_only(&findings[1..], &[STALE, "SPREAD is 1500 in the game and 700 in cgame"]);
}

#[test]
fn an_inserted_stat() {
    let sentence = "STAT_ARMOR is 5 in the game and 4 in cgame (movement.h:22); the game has \
                    STAT_CLIP before it, and STAT_COINS moved too";
    const CLIP: Change = &[edit(RULES, "STAT_ARMOR", "STAT_CLIP, @")];
    rebuilt_game(CLIP, &[STALE, sentence], &[STALE, "5 in the game and 4 in cgame"]);
}

#[test]
fn swapped_events_are_named_by_debug_files() {
    const SWAPPED: Change =
        &[edit(RULES, "EV_HIT_FLESH, EV_HIT_WALL", "EV_HIT_WALL, EV_HIT_FLESH")];
    let built = tree().build(&[FULLER, SWAPPED], &[FULLER]).with_debug_files();
    let sentence = "EV_HIT_WALL is 1 in the game and 2 in cgame";
    assert_only(&findings(&built, STROLL), &[STALE, sentence, "EV_HIT_FLESH moved too"]);
}

#[test]
fn a_limit_at_the_end_of_an_enum_is_no_count() {
    const MORE: Change = &[edit("shared/engine.h", "MAX_MODELS = 256", "MAX_MODELS = 300")];
    const USED: Change = &[edit(PLAYER, "(elapsed <= 0)", "(elapsed <= 0 || client > MAX_MODELS)")];
    let built = tree().build(&[USED, MORE], &[]).with_debug_files();
    assert_only(&findings(&built, STROLL), &[STALE, "MAX_MODELS is 300 in the game and 256"]);
}

#[test]
fn a_new_move() {
    const LADDERS: Change = &[edit(
        MOVEMENT,
        "    if (airborne) {",
        "vec3 ahead = advance(player->origin, axes_of(player->view_angles).forward, 2);
        if (trace_player(player, player->origin, ahead).surface_flags & 8)
            player->velocity.z = command->forward; @",
    )];
    const CLIMB: &str = "version = 1
        [[scene]]
        name = 'climbing'
        at = 'ladder'
        steps = [{ ms = 2500, forward = 127 }]";
    let built = tree().build(&[LADDERS], &[]);
    assert_only(&findings(&built, CLIMB), &[STALE]);
    assert_only(&findings(&built.with_debug_files(), CLIMB), &[STALE, "move_for differs"]);
}

#[test]
fn a_rule_that_the_match_never_meets_is_a_warning_that_says_what_was_tried() {
    const SLOW_CARRIER: Change =
        &[edit(MOVEMENT, "vec3 direction =", "if (player->stats[STAT_KEYS]) wanted *= 0.7f; @")];
    let tried = "commands that both copies of the movement code were given";
    rebuilt_game(
        SLOW_CARRIER,
        &["warning stale: steer differs", tried],
        &["warning unknown: a shared function differs", tried],
    );
}

#[test]
fn nothing_else_that_the_server_does_hides_a_higher_jump() {
    const LIMP: Change = &[edit(
        PLAYER,
        "move_player(player, &command);",
        "player->speed = 256 + 64 * sin(level.time * 0.01f); @",
    )];
    const QUEUE: Change = &[edit(
        PLAYER,
        "// A client could",
        "static command_t held[MAX_CLIENTS];
        command_t next = command;
        command = held[client];
        held[client] = next; @",
    )];
    for disguise in [LIMP, QUEUE] {
        let built = tree().build(&[disguise, HIGH_JUMP], &[]);
        let has = |built: &Built, text: &str| {
            let findings = findings(built, STROLL);
            let is_it = |found: &String| found.starts_with(STALE) && found.contains(text);
            assert!(findings.iter().any(is_it), "{findings:#?}");
        };
        has(&built, "shared function differs");
        has(&built.with_debug_files(), "JUMP_VELOCITY is 300 in the game and 270 in cgame");
    }
}

#[test]
fn a_tall_players_faster_crouch() {
    const TALL: Change = &[edit(MOVEMENT, "-15, -15, -24", "-15, -15, -27")];
    const FASTER: Change =
        &[edit(MOVEMENT, "crouch_factor = CROUCH_SPEED_FACTOR", "crouch_factor = 0.4f")];
    let built = tree().build(&[FULLER, TALL, FASTER], &[FULLER, TALL]);
    assert_only(&findings(&built, STROLL), &[STALE, "0.4 in the game and 0.25 in cgame"]);
    assert_only(&findings(&built.with_debug_files(), STROLL), &[STALE, "crouch_factor is 0.4"]);
}

#[test]
fn higher_eyes() {
    const HIGHER: Change = &[edit(MOVEMENT, "maxs.z - 6", "maxs.z - 2")];
    rebuilt_game(HIGHER, &[STALE, "crouch_or_stand differs"], &[STALE]);
}

#[test]
fn comments_a_constant_of_the_games_and_a_last_name_are_harmless() {
    const HARMLESS: Change = &[
        edit(RULES, "#define SPREAD", "// A remark.\n\n\n@"),
        edit(MOVEMENT, "float kept =", "/* Another. */\n@"),
        edit(RULES, "RESPAWN_MS 1000", "RESPAWN_MS 500"),
        edit(RULES, "EV_COUNT", "EV_SPARE, @"),
    ];
    rebuilt_game(HARMLESS, &[], &[]);
}

#[test]
fn a_change_to_both_modules_is_no_skew() {
    const MANY: Change = &[
        edit(RULES, "STAT_ARMOR", "STAT_CLIP, @"),
        edit(MOVEMENT, "{\"item_health\"", "{\"item_spread\", \"\", 30}, @"),
    ];
    let built = tree().both(&[FULLER, MANY, HIGH_JUMP]);
    assert_only(&findings(&built, STROLL), &[]);
    assert_only(&findings(&built.with_debug_files(), STROLL), &[]);
}

#[test]
fn a_table_may_point_to_functions_and_variables() {
    const POINTERS: Change = &[
        edit(RULES, "int amount, stat;", "@ int (*use)(int); int *count;"),
        edit(MOVEMENT, "const item_t ITEMS", "static int chests; @"),
        edit(MOVEMENT, "90, STAT_COINS", "@, lower, &chests"),
    ];
    assert_only(&findings(&tree().both(&[FULLER, POINTERS]), STROLL), &[]);
}

/// As when a linker drops from each module what it does not call.
#[test]
fn two_functions_in_one_place_are_not_taken_for_one() {
    const VECTOR: &str = "shared/vector.c";
    const SEED: Change = &[
        edit(VECTOR, "float dot(", "int seed; void set_seed(int to) { seed = to; } @"),
        edit(PLAYER, "command_t command;", "void set_seed(int); set_seed(1); @"),
    ];
    const TANGENT: Change = &[
        edit(VECTOR, "float dot(", "float tangent(float x) { return sin(x) / cos(x); } @"),
        edit(DRAW, "trap_R_ClearScene();", "float tangent(float); tangent(1); @"),
    ];
    assert_only(&findings(&tree().build(&[SEED], &[TANGENT]), STROLL), &[]);
}

#[test]
fn line_ends_are_no_skew() {
    let [unix, windows] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for folder in [&unix, &windows] {
        copy_tree(&testdata("rockets"), folder.path());
    }
    for file in fs::read_dir(windows.path().join("shared")).unwrap() {
        let path = file.unwrap().path();
        write(&path, fs::read_to_string(&path).unwrap().replace('\n', " \r\n"));
    }
    let records = [unix, windows].map(|folder| {
        qvm!("build", folder.path(), "--out", folder.path().join("out")).exits(0);
        fs::read_to_string(folder.path().join("out/vm/cgame.debug")).unwrap()
    });
    assert!(records[0].contains(" JUMP_VELOCITY constant 270\n"));
    assert_eq!(records[0], records[1]);
}

fn rewrite_debug_file(built: &Built, rewrite: impl Fn(&str) -> Option<String>) {
    let path = built.path().join("vm/qagame.debug");
    let text = fs::read_to_string(&path).unwrap();
    write(path, String::from_iter(text.lines().filter_map(rewrite).map(|line| line + "\n")));
}

#[test]
fn a_debug_file_without_a_contract_still_names_what_differs() {
    let built = tree().build(&[HIGH_JUMP], &[]).with_debug_files();
    let is_new = |line: &str| ["source ", "term ", "member "].iter().any(|k| line.starts_with(k));
    rewrite_debug_file(&built, |line| (!is_new(line)).then(|| line.to_owned()));
    assert_only(&findings(&built, STROLL), &[STALE, "find_ground differs"]);
}

#[test]
fn a_contract_with_wild_numbers_does_no_harm() {
    const LONGER: Change = &[edit(MOVEMENT, "25, STAT_HEALTH", "26, STAT_HEALTH")];
    for wild in ["4294967295 4294967295 1", "4 4294967295 4294967295", "8 4 0", "-1"] {
        let built = tree().build(&[FULLER, LONGER], &[FULLER]).with_debug_files();
        rewrite_debug_file(&built, |line| match line.split_once(" ITEMS variable ") {
            Some((start, _)) => Some(format!("{start} ITEMS variable {wild}")),
            None => Some(line.to_owned()),
        });
        let findings = findings(&built, STROLL);
        assert!(findings.iter().any(|found| found.contains(" stale: ")), "{wild}: {findings:?}");
    }
}

fn against(new: &Built, old: &Built, scenario: &str, args: &[&str]) -> Run {
    check(new, scenario, &[&["--against", old.path().to_str().unwrap()], args].concat())
}

#[test]
fn old_clients_are_not_said_to_be_welcome_while_anything_differs() {
    let [old, new] = [PLAIN, &[]].map(|change| tree().both(&[change]).with_debug_files());
    let run = against(&new, &old, STROLL, &[])
        .exits(0)
        .prints(
            "new game and old cgame: agree, but trajectory_position and trajectory_velocity differ",
        )
        .prints("old game and new cgame: agree, so new clients can join an old server");
    assert!(!run.stdout.contains("old clients can join"));
    against(&new, &new, STROLL, &[]).prints("agree, so old clients can join the new server");
}

/// A blast pushes, and there is health to pick up.
const ROUGHER: Change = &[
    edit(
        PLAYER,
        "if (damage > 0 &&",
        "if (damage > 0) player->velocity.z += 4 * (BLAST_RADIUS - 20); @",
    ),
    edit(
        "game/level.c",
        "} else if (text_equal(spawn->classname, \"func_rotating\")) {",
        "} else if (text_equal(spawn->classname, \"item_health\")) {
            entity_t *item = new_entity(\"item_health\");
            item->origin = item->state.position.base = spawn->origin;
            item->state.model = 1;
            item->contents = 0x40000000;
            trap_LinkEntity(item);
        @",
    ),
    edit(
        PLAYER,
        "publish(player);\n\n",
        "@ for (entity_t *item = level.entities; item < level.entities + MAX_ENTITIES; item++)
            if (item->classname && item->contents == 0x40000000
                && length(subtract(item->origin, player->origin)) < 40) {
                player->stats[STAT_HEALTH] += 25;
                free_entity(item);
            }",
    ),
    // The machine gun hits whoever else is there.
    edit("game/missile.c", "[WP_PLASMA] =", "[2] = {\"bullet\", .reload_ms = 100}, @"),
    edit(
        "game/missile.c",
        "entity_t *missile = new_entity",
        "if (player->weapon == 2) {
            const int pellets = 3;
            level.players[player->client].state.unused5[1] += pellets;
            level.players[!player->client].state.stats[STAT_HEALTH] -= pellets * 7;
            return weapon->reload_ms;
        } @",
    ),
];

const SKIRMISH: &str = "version = 1
    [[scene]]
    name = 'healing'
    at = 'items'
    offset = [180, 0, 0]
    steps = [{ ms = 900, forward = 127 }]
    [[scene]]
    name = 'firing'
    at = 'range'
    target = [260, 0, 0]
    mortal-target = true
    weapons = [2, 8]
    steps = [{ ms = 50, pitch = 14 }, { ms = 50, buttons = ['attack'] }, { ms = 400 }]";

fn changes(change: Change) -> Vec<String> {
    let (old, new) = (tree().both(&[ROUGHER]), tree().both(&[ROUGHER, change]));
    let report = against(&new, &old, SKIRMISH, &["--json"]).json();
    says(&report["coverage"]["weapons"], "plasma");
    let line = |each: &Value| format!("{}: {}", text(&each["subject"]), text(&each["description"]));
    report["changes"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn damage_knockback_fire_rates_and_items_are_listed() {
    const REBALANCED: Change = &[
        edit(PLAYER, "-= damage)", "-= 10)"),
        edit(PLAYER, "+= 4 *", "+= 2 *"),
        edit(PLAYER, "+= 25", "+= 40"),
        edit("game/missile.c", "pellets * 7", "pellets * 5"),
        edit("game/missile.c", "10000, .reload_ms = 100", "10000, .reload_ms = 150"),
    ];
    assert_eq!(
        changes(REBALANCED),
        [
            "weapon 2: damage 7 -> 5",
            "weapon 8: damage 56 -> 10; knockback 400 -> 200; time between shots 100 -> 150 ms",
            "item_health: adds 25 -> 40 to stats[0]",
        ]
    );
}

#[test]
fn an_unrelated_change_and_the_luck_of_pellets_are_not_listed() {
    const UNRELATED: Change = &[
        edit(PLAYER, "Cheats are off", "No cheating"),
        edit("game/missile.c", "pellets = 3", "pellets = 2"),
    ];
    assert_eq!(changes(UNRELATED), [""; 0]);
}
