//! Faults of a fresh pair that leave its movement alone, and correct features that look like them.

use qvmkit_testkit::rebuild::{Change, edit, says, text};

use super::changes::{OWN_FAULTS, tree};

const ACTIVE: &str = "code/game/g_active.c";
const ITEMS: &str = "code/game/g_items.c";
const WEAPON: &str = "code/game/g_weapon.c";
const ENTITIES: &str = "code/cgame/cg_ents.c";
const EVENTS: &str = "code/cgame/cg_event.c";
const PREDICT: &str = "code/cgame/cg_predict.c";

/// One match has several changes, as each takes seconds.
#[track_caller]
fn draws(changes: &[Change], expected: &[&str]) {
    let report = tree().both(changes).check(&["--json"]).exits(0).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let ids = findings.filter(|it| it["severity"] != "advice").map(|it| text(&it["id"]));
    let mut ids = Vec::from_iter(ids.filter(|id| !OWN_FAULTS.contains(id)));
    ids.sort_unstable();
    assert_eq!(ids, expected);
}

#[test]
fn what_is_drawn_or_read_otherwise_than_it_was_sent() {
    const SHORT_BEAM: Change =
        &[edit(WEAPON, "LIGHTNING_RANGE", "320").after("void Weapon_LightningFire(")];
    const NO_TOGGLE: Change =
        &[edit("code/game/g_misc.c", "^= EF_TELEPORT_BIT", "|= EF_TELEPORT_BIT")];
    const NO_ARMOUR: Change = &[edit(
        ENTITIES,
        "item = &bg_itemlist[ es->modelindex ];",
        "@ if (item->giType == IT_ARMOR) return;",
    )];
    const LONGER_ROWS: Change =
        &[edit("code/game/g_cmds.c", "\" %i %i", "\" %i 0 %i").after("cl->isEliminated?0:1));")];
    const NO_FOLLOW_FLAG: Change = &[edit(ACTIVE, "|= PMF_FOLLOW", "|= 0")];
    const NO_BLOCKING: Change =
        &[edit(ACTIVE, "\tPmove (&pm);", "pm.tracemask &= ~CONTENTS_BODY; @")
            .after("void ClientThink_real(")];
    draws(
        &[SHORT_BEAM, NO_TOGGLE, NO_ARMOUR, LONGER_ROWS, NO_FOLLOW_FLAG, NO_BLOCKING],
        &[
            "invisible/item_armor_body",
            "message/rows/scores",
            "motion/followed-player",
            "motion/gliding-teleport",
            "prediction/next-to-another-player",
            "shot/weapon-6/range",
        ],
    );
}

#[test]
fn what_the_server_decides_behind_cgames_back() {
    const SHUT_TELEPORTERS: Change =
        &[edit("code/game/g_trigger.c", "// Spectators only?", "return;")];
    const LOW_MUZZLE: Change =
        &[edit(WEAPON, "ps.viewheight;", "ps.viewheight - 16;")
            .after("void CalcMuzzlePointOrigin")];
    const SPRINT: Change =
        &[edit(ACTIVE, "= g_speed.value;", "= g_speed.value + (ucmd->buttons & 32);")];
    const SECOND_JUMP: Change = &[edit(
        ACTIVE,
        "case EV_FIRE_WEAPON:",
        "case EV_JUMP: G_AddEvent(ent, EV_JUMP, 0); break; @",
    )];
    const MORE_ARMOUR: Change = &[edit(
        PREDICT,
        "// remove it from the frame",
        "if (item->giType == IT_ARMOR) cg.predictedPlayerState.stats[STAT_ARMOR] += 2 * item->quantity; //",
    )];
    draws(
        &[SHUT_TELEPORTERS, LOW_MUZZLE, SPRINT, SECOND_JUMP, MORE_ARMOUR],
        &[
            "motion/refused-teleport",
            "prediction/ps.speed",
            "prediction/ps.stats[4]",
            "shot/weapon-6",
            "sound/extra/sound/player/sarge/jump.wav",
        ],
    );
}

/// The weapon stays for others, and so cgame must not hide it.
const WEAPONS_STAY: Change = &[
    edit(
        ITEMS,
        "// wait of -1 will not respawn",
        "if (ent->item->giType == IT_WEAPON && !ent->s.modelindex2) return;",
    ),
    edit(
        "code/game/bg_misc.c",
        "return qtrue;\t// weapons are always",
        "return ent->modelindex2 || !(ps->stats[STAT_WEAPONS] & 1 << item->giTag); //",
    ),
];

#[test]
fn items_that_stay_must_not_vanish_and_lifts_must_be_drawn_in_their_place() {
    const NO_LOOT: Change = &[edit(
        ITEMS,
        "// the same pickup rules are used",
        "if (ent->flags & FL_DROPPED_ITEM && ent->item->giType == IT_WEAPON) return; @",
    )];
    const LIFTS_AHEAD: Change = &[edit(
        ENTITIES,
        "// create the render entity",
        "BG_EvaluateTrajectory(&s1->pos, cg.time + 150, cent->lerpOrigin);",
    )
    .after("static void CG_Mover(")];
    draws(
        &[WEAPONS_STAY, NO_LOOT, LIFTS_AHEAD],
        &[
            "invisible/func_bobbing",
            "pickup/blinking/weapon_bfg",
            "pickup/refused/weapon_prox_launcher",
        ],
    );
}

#[test]
fn what_is_only_for_looks_or_is_agreed_on_is_no_fault() {
    const KEEPS_DRAWING: Change = &[edit(
        PREDICT,
        "cent->currentState.eFlags |= EF_NODRAW;",
        "if (item->giType != IT_WEAPON || cent->currentState.modelindex2) @",
    )];
    const GHOSTS: Change = &[edit(
        ENTITIES,
        "// if set to invisible, skip",
        "if (es->eFlags & EF_NODRAW) {
            memset(&ent, 0, sizeof ent);
            ent.hModel = cg_items[es->modelindex].models[0];
            ent.customShader = cgs.media.invisShader;
            VectorCopy(cent->lerpOrigin, ent.origin);
            trap_R_AddRefEntityToScene(&ent);
        }",
    )
    .after("static void CG_Item(")];
    const UNPREDICTED_ARMOUR: Change = &[
        edit(
            ITEMS,
            "pers.predictItemPickup;",
            "pers.predictItemPickup && ent->item->giType != IT_ARMOR;",
        ),
        edit(
            PREDICT,
            "// never pick an item up twice",
            "if (bg_itemlist[cent->currentState.modelindex].giType == IT_ARMOR) return; //",
        ),
    ];
    const RATTLES: Change = &[edit(
        EVENTS,
        "DEBUGNAME(\"EV_FOOTSTEP\");",
        "if (rand() % 3 == 0) trap_S_StartSound(NULL, es->number, CHAN_AUTO, cgs.media.gibSound);",
    )];
    const FIREBALLS: Change = &[edit(
        ENTITIES,
        "// create the render entity",
        "if (s1->weapon == WP_ROCKET_LAUNCHER) {
            CG_SmokePuff(cent->lerpOrigin, vec3_origin, 12, 1, 1, 1, 1, 200, cg.time, 0, LEF_PUFF_DONT_SCALE, cgs.media.waterBubbleShader);
            return;
        }",
    )
    .after("static void CG_Missile(")];
    const TREMBLING_LIFTS: Change =
        &[edit(ENTITIES, "// add to refresh list", "ent.origin[0] += 0.3f * sin(cg.time);")
            .after("static void CG_Mover(")];
    let changes = [
        WEAPONS_STAY,
        KEEPS_DRAWING,
        GHOSTS,
        UNPREDICTED_ARMOUR,
        RATTLES,
        FIREBALLS,
        TREMBLING_LIFTS,
    ];
    draws(&changes, &[]);
}

#[test]
fn a_cgame_that_stops_at_what_another_player_does_is_at_fault() {
    const STOPS_AT_CHAT: Change = &[edit(
        "code/cgame/cg_players.c",
        "// get the player model information",
        "if (clientNum != cg.clientNum && cent->currentState.eFlags & EF_TALK) CG_Error(\"no chat\");",
    )];
    let report = tree().both(&[STOPS_AT_CHAT]).check(&["--json"]).exits(1).json();
    says(&report["findings"][0]["summary"], "no chat");
}
