//! All that the checker assumes because the stock game does it. The engine fixes none of it, so a mod
//! may do otherwise; that should cost coverage, and never a false finding.

use qvmkit_protocol::{PlayerState, Truncation};
use qvmkit_world::{Bounds, Contents, Vec3};

// Maps

pub(crate) const SPAWN_CLASSES: [&str; 2] = ["info_player_deathmatch", "info_player_start"];
/// A player appears this far above a spawn point.
pub(crate) const SPAWN_LIFT: f32 = 9.0;
pub(crate) const CROUCHING_BOX: Bounds =
    Bounds { mins: Vec3::new(-15.0, -15.0, -24.0), maxs: Vec3::new(15.0, 15.0, 16.0) };
/// What no player can enter.
pub(crate) const SOLID_TO_PLAYERS: Contents = Contents(Contents::SOLID.0 | Contents::PLAYER_CLIP.0);

/// What only marks a place for another entity to aim at, and what sets another going when touched.
pub(crate) const PLACE_CLASS: &str = "target_position";
pub(crate) const TRIGGER_CLASS: &str = "trigger_multiple";

// Commands

pub(crate) const GIVE: &str = "give";
pub(crate) const GIVE_ALL: &str = "give all";
pub(crate) const GOD: &str = "god";
/// What a server has to allow.
pub(crate) const CHEATS: [&str; 6] = [GIVE, GOD, "noclip", "notarget", "setviewpos", "levelshot"];
/// The first player joins `red`, where there are teams.
pub(crate) const JOIN_ENEMY: &str = "team blue";
/// These two are cgame's own.
pub(crate) const SELECT_WEAPON: &str = "weapon";
pub(crate) const NEXT_WEAPON: &str = "weapnext";

/// With it, cgame shows the player where the snapshots have it.
pub(crate) const NO_PREDICTION: &str = "cg_nopredict";

/// These change when and whether the movement code is called, or for whom, and not what it does.
pub(crate) const PACING_CVARS: [&str; 5] =
    [FIXED_STEPS, FIXED_STEP_MS, "g_synchronousClients", "sv_fps", GAME_TYPE];

pub(crate) const GAME_TYPE: &str = "g_gametype";

// Players

/// It fires, and a tap brings a dead player back.
pub(crate) const BUTTON_ATTACK: i32 = 1;
pub(crate) const LONGEST_DEATH_MS: i32 = 4000;
/// Health and armour above their limits fall by so much each second.
pub(crate) const DECAY: f64 = 1.0;
pub(crate) const WEAPON_CHANGE_MS: i32 = 600;
pub(crate) const LONGEST_RELOAD_MS: i32 = 3000;

/// Whether a player is neither dead, nor spectating, nor in noclip.
pub(crate) fn is_in_play(player: &PlayerState) -> bool {
    player.pm_type == 0
}

/// Whether a player is looking at the final scores.
pub(crate) fn is_in_intermission(player: &PlayerState) -> bool {
    matches!(player.pm_type, 5 | 6)
}

/// The stats that could be the set of weapons owned, the likeliest first: each has the bit of the
/// weapon in hand, and no bit of a weapon without ammunition.
pub(crate) fn weapon_stats(player: &PlayerState) -> impl Iterator<Item = usize> {
    let loaded = (player.ammo.iter().enumerate().skip(1))
        .fold(0, |bits, (weapon, &rounds)| bits | i32::from(rounds != 0) << weapon);
    let in_hand = 1_i32.checked_shl(player.weapon as u32).unwrap_or(0);
    let mut stats: Vec<usize> = (0..player.stats.len())
        .filter(|&stat| player.stats[stat] & in_hand != 0 && player.stats[stat] & !loaded == 0)
        .collect();
    stats.sort_by_key(|&stat| std::cmp::Reverse(player.stats[stat].count_ones()));
    stats.into_iter()
}

// Movement

/// In cgame, only the movement code calls it.
pub(crate) const MOVEMENT_TRAP: &str = "trap_SnapVector";
/// The function of cgame's that predicts calls both the movement code and this.
pub(crate) const INPUT_TRAP: &str = "trap_GetUserCmd";
/// cgame traces its shots with it.
pub(crate) const TRACE_TRAP: &str = "trap_CM_BoxTrace";
/// A move of up to this is a walk.
pub(crate) const WALK: u8 = 64;
/// A longer usercmd is cut up.
pub(crate) const LONGEST_STEP_MS: i32 = 66;
/// Whether each step has a fixed length, and which.
pub(crate) const FIXED_STEPS: &str = "pmove_fixed";
pub(crate) const FIXED_STEP_MS: &str = "pmove_msec";
pub(crate) const USUAL_FIXED_STEP_MS: i32 = 8;
pub(crate) const LONGEST_FIXED_STEP_MS: i32 = 33;
/// A little short of where the view stops, in 65,536ths of a turn.
pub(crate) const STEEP_PITCH: u16 = 15_000;
/// A little more than a player steps up.
pub(crate) const HIGHEST_STEP: f32 = 24.0;
/// More than a step up, or a mod's ledge grab, adds to a move.
pub(crate) const LONGEST_LEAP: f32 = 64.0;
/// Covers the traces for steps and ledges, and a mover's travel over a short lag.
pub(crate) const OBSTACLE_MARGIN: f32 = 48.0;
/// No item is picked up from further than this from the player's origin.
pub(crate) const PICKUP_REACH: f32 = 80.0;
/// Items are picked up from further away than their boxes reach.
pub(crate) const ITEM_MARGIN: f32 = 24.0;

// Entities

/// Where missiles have this `eType`, an entity of [`ET_GENERAL`] with no model draws nothing.
pub(crate) const ET_MISSILE: i32 = 3;
pub(crate) const ET_GENERAL: i32 = 0;
/// The bit of `eFlags` for what is sent, but is not to be drawn.
pub(crate) const EF_NODRAW: i32 = 0x80;
/// The `trType` of what stays where it is.
pub(crate) const TR_STATIONARY: i32 = 0;
/// `TR_GRAVITY`. Every cgame knows the types up to this one.
pub(crate) const LAST_TRAJECTORY: i32 = 5;
/// An entity has a pointer to its class name within so many words after its shared part.
pub(crate) const CLASS_NAME_WORDS: usize = 8;
/// Rounding a missile's velocity bends it by up to 0.18 degrees.
pub(crate) const LARGEST_BEND_DEGREES: f32 = 0.25;

/// Whether the stock games overflow this field too, and lose nothing that cgame needs.
pub(crate) fn overflows(cut: &Truncation, is_players_copy: bool) -> bool {
    match cut.field.split('[').next().unwrap_or_default() {
        // Angles and counters wrap around.
        "delta_angles" | "damageYaw" | "damagePitch" | "damageEvent" | "eventSequence" => true,
        // A speaker keeps a delay there.
        "clientNum" => true,
        "groundEntityNum" | "otherEntityNum" | "otherEntityNum2" => cut.sent == -1,
        // A player's event is added to the type of its copy, counter and all.
        "eType" => is_players_copy,
        _ => false,
    }
}

/// Whether games keep more in this field than cgame needs: flags of their own, or a whole number of
/// which the low bits will do.
pub(crate) fn may_overflow(cut: &Truncation) -> bool {
    matches!(cut.field, "eventParm" | "externalEventParm")
        || (cut.field == "eFlags" && cut.entity.is_none())
}

// Names

/// Whether an enumerator is named as the one that counts the others.
pub(crate) fn is_count(name: &str) -> bool {
    const WORDS: [&str; 7] = ["NUM", "MAX", "COUNT", "TOTAL", "LAST", "END", "SIZE"];
    name.to_uppercase().split('_').any(|word| WORDS.contains(&word) || word.starts_with("NUM"))
}

// Messages

/// In lower case, what cgame calls a command for which it has no handler.
pub(crate) const UNKNOWN_WORDS: [&str; 3] = ["unknown", "unhandled", "unrecogni"];
/// In lower case, what cgame's complaint holds if it is of an event.
pub(crate) const EVENT_WORD: &str = "event";
/// In lower case, what a module says when it does not know a trajectory's type.
pub(crate) const TRAJECTORY_WORDS: [&str; 2] = ["trtype", "trajectory"];
/// In lower case, what a game calls a place for a player to start at.
pub(crate) const SPAWN_POINT_WORDS: [&str; 6] =
    ["spawn point", "spawnpoint", "spawn spot", "spawn location", "start point", "player start"];
/// How the class names of such places begin.
pub(crate) const SPAWN_CLASS_PREFIX: &str = "info_";
/// cgame says this between two versions, which it parts with a slash.
pub(crate) const VERSION_MISMATCH: &str = "mismatch";
