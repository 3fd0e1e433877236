//! The changes of [`table`](super::table), as edits to OpenArena.

use std::sync::LazyLock;

use qvmkit_testkit::rebuild::{Change, Tree, edit};

use crate::support::source;

pub(crate) fn tree() -> &'static Tree {
    static TREE: LazyLock<Tree> =
        LazyLock::new(|| Tree::new(source()).with_own_warnings(OWN_FAULTS));
    &TREE
}

/// What is wrong with OpenArena as it was released. `docs/evidence.md` explains each.
pub(super) const OWN_FAULTS: &[&str] = &[
    "sound/extra/sound/items/n_health.wav",
    "pickup/late/team_CTF_blueflag",
    "shot/weapon-6/crouching",
    "motion/riding-round",
    "motion/view-riding-round",
];

pub(super) const POSITION_FUNCTION: &str = "BG_EvaluateTrajectory";

const SHARED: &str = "code/qcommon/q_shared.h";
const PUBLIC: &str = "code/game/bg_public.h";
const MISC: &str = "code/game/bg_misc.c";
const PMOVE: &str = "code/game/bg_pmove.c";
const SLIDE: &str = "code/game/bg_slidemove.c";
const MISSILE: &str = "code/game/g_missile.c";
const FIRE_ROCKET: &str = "*fire_rocket";

pub(crate) const PLAIN: Change = &[];
pub(crate) const ACCEL: Change = &[
    edit(SHARED, "} trType_t", ", TR_ACCEL @"),
    edit(
        MISC,
        "default:",
        "case TR_ACCEL: {
            vec3_t along;
            float t = (atTime - tr->trTime) * 0.001f;
            float distance = VectorNormalize2(tr->trDelta, along) * t + tr->trDuration * t * t / 2;
            VectorMA(tr->trBase, distance, along, result);
            break;
        } @",
    )
    .after("void BG_EvaluateTrajectory("),
    edit(
        MISC,
        "default:",
        "case TR_ACCEL: {
            vec3_t along;
            float t = (atTime - tr->trTime) * 0.001f;
            float speed = VectorNormalize2(tr->trDelta, along) + tr->trDuration * t;
            VectorScale(along, speed, result);
            break;
        } @",
    )
    .after("void BG_EvaluateTrajectoryDelta("),
    edit(MISSILE, "TR_LINEAR;", "TR_ACCEL; bolt->s.pos.trDuration = 500;").after(FIRE_ROCKET),
    edit(MISSILE, "900", "50").after(FIRE_ROCKET),
    edit(MISSILE, "SnapVector", "/* unsnapped */ (void)").after(FIRE_ROCKET),
];

pub(crate) const NO_HALF: Change = &[edit(MISC, "t * t / 2", "t * t")];
pub(super) const WRONG_SPEED: Change =
    &[edit(MISC, "tr->trDuration * t;", "tr->trDuration * t / 2;")];
pub(super) const EARLY_FORMULA: Change =
    &[edit(MISC, "* 0.001f", "@ + 0.02f").after("case TR_ACCEL")];
pub(super) const SQUARE_ROOT: Change = &[edit(
    MISC,
    "VectorMA(tr->trBase, distance",
    "distance = tr->trDuration / 2.0f * (t * t) + sqrt(DotProduct(tr->trDelta, tr->trDelta)) * t; @",
)];
pub(super) const TINY_DRIFT: Change =
    &[edit(MISC, "DEFAULT_GRAVITY", "800.1f").after("case TR_GRAVITY")];
pub(super) const GROWN: Change = &[edit(SHARED, "} trajectory_t", "float acceleration; @")];
pub(super) const TYPE_258: Change = &[edit(SHARED, "TR_ACCEL", "@ = 258")];
pub(super) const HIGH_JUMP: Change =
    &[edit("code/game/bg_local.h", "270", "300").after("JUMP_VELOCITY")];
pub(super) const SNAPPED: Change = &[edit(MISSILE, "/* unsnapped */ (void)", "SnapVector")];

pub(super) const HOMING: Change = &[edit(
    MISSILE,
    "G_RunThink",
    "if (ent->s.weapon == WP_ROCKET_LAUNCHER) {
        trajectory_t *path = &ent->s.pos;
        VectorMA(path->trDelta, -0.01f, ent->r.currentOrigin, path->trDelta);
        VectorNormalize(path->trDelta);
        VectorScale(path->trDelta, 900, path->trDelta);
        VectorCopy(ent->r.currentOrigin, path->trBase);
        path->trTime = level.time;
    } @",
)
.after("void G_RunMissile")];

pub(super) const SEEKING: Change = &[edit(
    MISSILE,
    "G_RunThink",
    "for (int i = 0; i < level.maxclients && ent->s.weapon == WP_ROCKET_LAUNCHER; i++) {
        vec3_t way;
        VectorSubtract(g_entities[i].r.currentOrigin, ent->r.currentOrigin, way);
        if (i != ent->r.ownerNum && g_entities[i].inuse && g_entities[i].health > 0
            && VectorNormalize(way) < 500 && level.time % 100 == 0) {
            VectorScale(way, 900, ent->s.pos.trDelta);
            VectorCopy(ent->r.currentOrigin, ent->s.pos.trBase);
            ent->s.pos.trTime = level.time;
        }
    } @",
)
.after("void G_RunMissile")];

pub(super) const SILENT_GRENADE: Change = &[];
pub(super) const WRONG_FALL: Change =
    &[edit(MISC, "DEFAULT_GRAVITY", "@ * 0.9f").after("void BG_EvaluateTrajectoryDelta(")];
pub(super) const NO_FALL: Change =
    &[edit(MISC, "case TR_GRAVITY", "case 7").after("void BG_EvaluateTrajectoryDelta(")];

pub(super) const LEAD: Change =
    &[edit("code/cgame/cg_ents.c", "timeshift = 1000", "timeshift = 20 + 1000")];

pub(super) const DOUBLE_JUMP: Change = &[edit(
    PMOVE,
    "PM_DropTimers();",
    "@ {
        enum { SPENT = 0x80 };
        if (pml.walking) {
            pm->ps->pm_flags &= ~SPENT;
        } else if (pm->cmd.upmove >= 10 && !(pm->ps->pm_flags & (PMF_JUMP_HELD | SPENT))) {
            pm->ps->pm_flags |= PMF_JUMP_HELD | SPENT;
            pm->ps->velocity[2] = 200;
        }
    }",
)];
pub(super) const WIDE_FLAG: Change = &[edit(PMOVE, "SPENT = 0x80", "SPENT = 0x10000")];

pub(super) const WALL_JUMP: Change = &[edit(
    PMOVE,
    "PM_DropTimers();",
    "@ if (!pml.walking && pm->cmd.upmove >= 10 && !(pm->ps->pm_flags & PMF_JUMP_HELD)) {
        trace_t wall;
        vec3_t ahead;
        VectorMA(pm->ps->origin, 4, pml.forward, ahead);
        pm->trace(&wall, pm->ps->origin, pm->mins, pm->maxs, ahead, pm->ps->clientNum, pm->tracemask);
        if (wall.fraction < 1) {
            VectorScale(wall.plane.normal, 250, pm->ps->velocity);
            pm->ps->velocity[2] = 200;
        }
    }",
)];

pub(super) const RENUMBERED: Change = &[
    edit(PUBLIC, "\tET_PLAYER,", "ET_SPARE, ET_OTHER_SPARE, @"),
    edit(PUBLIC, "\tSTAT_HEALTH,", "STAT_SPARE = 4, @"),
    edit(PUBLIC, "0x00000004", "0x00004000").after("EF_TELEPORT_BIT"),
];

pub(super) const NO_CHEATS: Change =
    &[edit("code/game/g_cmds.c", "g_cheats.integer", "0").after("CheatsOk")];

pub(super) const REQUIRED_CVAR: Change = &[edit(
    "code/game/g_main.c",
    "BG_InitMemory();",
    "if (trap_Cvar_VariableIntegerValue(\"g_rules\") != 2) G_Error(\"g_rules must be 2\"); @",
)];

pub(super) const SERVER_RULES: Change = &[
    edit("code/game/g_main.c", "\"320\"", "\"450\""),
    edit("code/game/g_active.c", "g_gravity.value", "(level.time % 9000 < 3000 ? 400 : 800)"),
    edit(
        "code/game/g_main.c",
        "CheckVote();",
        "@ if (level.time % 2000 == 0) level.clients->ps.velocity[1] += 90;",
    ),
];

pub(super) const RECOIL: Change =
    &[edit("code/game/g_weapon.c", "{", "@ ent->client->ps.velocity[0] -= 80;")
        .after("void FireWeapon")];

pub(super) const FAST_RELOAD: Change = &[edit(PMOVE, "800", "400").after("addTime = 100;")];
/// Changes that only a rare state brings out, or that change no position.
pub(super) const RARELY_SEEN: [Change; 4] = [
    &[edit(PMOVE, "forward -= 20", "forward -= 22")],
    &[edit(PMOVE, "32", "34").after("try to stand up")],
    &[edit(PMOVE, "previous_velocity[2] < -200", "previous_velocity[1] < -200")],
    &[edit(SLIDE, "delta < 7", "delta < 8")],
];
pub(super) const CGAME_HOOK: Change = &[edit(
    MISC,
    "ps->eventSequence++;",
    "@\n#ifdef CGAME\n{ void CG_ZoomUp_f(void); CG_ZoomUp_f(); }\n#endif\n",
)];
pub(super) const ODD_TRIGGER: Change = &[
    edit("code/game/g_mover.c", "other->touch = Touch_DoorTrigger;", "@ other->s.time2 = 7;"),
    edit(
        "code/cgame/cg_ents.c",
        "CG_CalcEntityLerpPositions( cent );",
        "@ if (cent->currentState.time2 == 7) cent->lerpOrigin[0] += 100;",
    ),
];
pub(super) const SLIPPERY: Change = &[edit(PMOVE, "6.0f", "5.9f").after("pm_friction")];
pub(super) const ODD_MISSILES: Change = &[
    edit(MISSILE, "return", "bolt->r.contents = CONTENTS_CORPSE; @").after(FIRE_ROCKET),
    edit(MISSILE, "return", "bolt->s.weapon = 0; @").after("*fire_plasma"),
];
pub(super) const DRAWING_FAULTS: [Change; 4] = [
    &[edit("code/cgame/cg_draw.c", "ps = &cg.snap->ps;", "CG_Error(\"no\"); @")
        .after("void CG_DrawStatusBar(")],
    &[edit(
        "code/cgame/cg_scoreboard.c",
        "// fragged by",
        "if (cg.showScores) CG_Error(\"no\"); @",
    )],
    &[edit("code/cgame/cg_weapons.c", "step = 50;", "CG_Error(\"no\"); @")
        .after("void CG_OldRocketTrail")],
    &[edit("code/cgame/cg_marks.c", "mark = CG_AllocMark();", "CG_Error(\"no\"); @")],
];
pub(super) const EAGER_WEAPON: Change = &[edit(
    "code/cgame/cg_predict.c",
    "cg_pmove.gauntletHit = qfalse;",
    "@ cg_pmove.cmd.weapon = cg.weaponSelect;",
)];
pub(super) const SLOW_DROP: Change =
    &[edit(PMOVE, "+= 200", "+= 216").after("PM_BeginWeaponChange(")];

/// The machine gun's bullet is neither predicted nor drawn later, and the rail's impact is both.
pub(super) const WRONG_IMPACTS: Change = &[
    edit("code/cgame/cg_unlagged.c", "CG_Bullet( tr.endpos,", "if (0) @").after("WP_MACHINEGUN"),
    edit("code/cgame/cg_event.c", "es->clientNum ==", "0 && @").after("case EV_RAILTRAIL:"),
];
/// Only a mine on an invulnerable player raises it.
pub(super) const LOST_EVENT: Change = &[edit("code/cgame/cg_event.c", "case EV_JUICED:", "")];
/// cgame leaves that member at 0.
pub(super) const SERVERS_OWN_SETTING: Change =
    &[edit(PMOVE, "= JUMP_VELOCITY", "@ + 50 * pm->debugLevel")];
