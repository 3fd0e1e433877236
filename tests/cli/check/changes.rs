//! The changes of [`table`](super::table), as edits to the example mod.

use std::sync::LazyLock;

use qvmkit_testkit::rebuild::{Change, Tree, edit};
use qvmkit_testkit::testdata;

pub(crate) fn tree() -> &'static Tree {
    static TREE: LazyLock<Tree> = LazyLock::new(|| Tree::new(testdata("rockets")));
    &TREE
}

pub(crate) const POSITION_FUNCTION: &str = "trajectory_position";
/// Where the game moves a player.
pub(super) const ON_THE_SERVER: &str = "move_player(player, &command);";

const MOVEMENT: &str = "shared/movement.c";
const RULES: &str = "shared/movement.h";
const MISSILE: &str = "game/missile.c";
const PLAYER: &str = "game/player.c";
const DISTANCE: &str = "length(path->delta) * t + path->duration * t * t / 2";

pub(crate) const ACCEL: Change = &[];
pub(crate) const PLAIN: Change = &[
    edit(RULES, "#pragma once", "@\n#define WITHOUT_TR_ACCEL"),
    edit(MISSILE, "TR_ACCEL, .speed = 50, .acceleration = 500", "TR_LINEAR, .speed = 900"),
];

pub(crate) const NO_HALF: Change =
    &[edit(MOVEMENT, "path->duration * t * t / 2", "path->duration * t * t")];
pub(crate) const WRONG_SPEED: Change =
    &[edit(MOVEMENT, "path->duration * t;", "path->duration * t / 2;")];
pub(crate) const EARLY_FORMULA: Change = &[edit(MOVEMENT, "float distance =", "t += 0.02f; @")];
pub(crate) const SQUARE_ROOT: Change = &[edit(
    MOVEMENT,
    DISTANCE,
    "path->duration / 2.0f * (t * t) + sqrt(dot(path->delta, path->delta)) * t",
)];
pub(crate) const TINY_DRIFT: Change = &[edit(MOVEMENT, "-GRAVITY * t * t", "-800.1f * t * t")];
pub(crate) const GROWN: Change = &[edit("shared/engine.h", "vec3 delta;", "@ float acceleration;")];
pub(crate) const TYPE_258: Change = &[edit(RULES, "TR_ACCEL = 6", "TR_ACCEL = 258")];
pub(crate) const HIGH_JUMP: Change = &[edit(MOVEMENT, "270", "300").after("JUMP_VELOCITY")];
pub(crate) const SNAPPED: Change =
    &[edit(MISSILE, "missile->origin = eye_of(player);", "trap_SnapVector(&velocity); @")];

pub(crate) const HOMING: Change = &[edit(
    MISSILE,
    "trap_LinkEntity(missile);",
    "if (missile->state.weapon == WP_ROCKET) {
        trajectory_t *path = &missile->state.position;
        path->delta = scale(normalize(advance(path->delta, missile->origin, -0.01f)), 900);
        path->base = missile->origin;
        path->time = level.time;
    } @",
)];

pub(crate) const SEEKING: Change = &[edit(
    MISSILE,
    "trap_LinkEntity(missile);",
    "for (int client = 0; client < MAX_CLIENTS; client++) {
        vec3 way = subtract(level.entities[client].origin, missile->origin);
        if (missile->state.weapon == WP_ROCKET && client != missile->owner
            && level.entities[client].classname && length(way) < 500 && level.time % 100 == 0) {
            missile->state.position.delta = scale(normalize(way), 900);
            missile->state.position.base = missile->origin;
            missile->state.position.time = level.time;
        }
    } @",
)];

pub(crate) const SILENT_GRENADE: Change =
    &[edit("cgame/draw.c", "trap_S_AddLoopingSound(", "if (entity->weapon != WP_GRENADE) @")];
pub(crate) const WRONG_FALL: Change = &[edit(MOVEMENT, "-GRAVITY * t)", "-GRAVITY * t * 0.9f)")];
pub(crate) const NO_FALL: Change =
    &[edit(MOVEMENT, "case TR_GRAVITY:", "case 7:").after("trajectory_velocity(")];

pub(crate) const LEAD: Change = &[edit(
    "cgame/draw.c",
    "drawn_model_t drawn = {",
    "if (entity->type == ET_MISSILE) time += 70; @",
)];

pub(crate) const DOUBLE_JUMP: Change = &[edit(
    MOVEMENT,
    "if (command->up <= 0) {",
    "enum { SPENT = 0x80 };
    if (standing) {
        player->move_flags &= ~SPENT;
    } else if (command->up > 0 && !(player->move_flags & (MOVE_JUMP_HELD | SPENT))) {
        player->move_flags |= MOVE_JUMP_HELD | SPENT;
        player->velocity.z = 200;
    } @",
)];
pub(crate) const WIDE_FLAG: Change = &[edit(MOVEMENT, "SPENT = 0x80", "SPENT = 0x10000")];

pub(crate) const WALL_JUMP: Change = &[edit(
    MOVEMENT,
    "if (command->up <= 0) {",
    "if (!standing && command->up > 0 && !(player->move_flags & MOVE_JUMP_HELD)) {
        vec3 ahead = advance(player->origin, axes_of(player->view_angles).forward, 4);
        trace_t wall = trace_player(player, player->origin, ahead);
        if (wall.fraction < 1)
            player->velocity = advance(scale(wall.normal, 250), UP, 200);
    } @",
)];

pub(crate) const RENUMBERED: Change = &[
    edit(
        RULES,
        "ET_PLAYER = 1, ET_MISSILE = 3, ET_MOVER = 4",
        "ET_PLAYER = 3, ET_MISSILE = 21, ET_MOVER = 1",
    ),
    edit(RULES, "STAT_HEALTH = 0, STAT_WEAPONS = 2", "STAT_HEALTH = 3, STAT_WEAPONS = 12"),
    edit(RULES, "FLAG_TELEPORTED = 4", "FLAG_TELEPORTED = 64"),
];

pub(crate) const NO_CHEATS: Change =
    &[edit(PLAYER, "!trap_Cvar_VariableIntegerValue(\"sv_cheats\")", "true")];

pub(crate) const REQUIRED_CVAR: Change = &[edit(
    "game/level.c",
    "level.time = time;",
    "if (trap_Cvar_VariableIntegerValue(\"g_rules\") != 2) trap_Error(\"g_rules must be 2\"); @",
)];

pub(crate) const SERVER_RULES: Change = &[
    edit(PLAYER, "RUNNING_SPEED 320", "RUNNING_SPEED 450"),
    edit(
        PLAYER,
        "move_player(player, &command);",
        "player->gravity = level.time % 9000 < 3000 ? 400 : 800; @",
    ),
    edit(
        "game/level.c",
        "for (entity_t *entity",
        "if (time % 2000 == 0) level.players[0].state.velocity.y += 90; @",
    ),
];

pub(crate) const RECOIL: Change =
    &[edit(PLAYER, "player->ammo[player->weapon]--;", "@ player->velocity.x -= 80;")];

/// Gives both modules a `vmCvar_t` called `setting`, and `REGISTER(name, value, flags)`.
pub(super) const CVAR: Change = &[
    edit(
        RULES,
        "#pragma once",
        "@\nextern struct cvar { int handle, changes; float value; int integer; char text[256]; } setting;
        #define REGISTER(...) ((void (*)(void *, char *, char *, int))~3)(&setting, __VA_ARGS__)",
    ),
    edit(MOVEMENT, "#define JUMP_VELOCITY", "struct cvar setting;\n@"),
];
