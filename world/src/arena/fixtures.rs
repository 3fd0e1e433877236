//! The stations that the game brings to life, under the class names of the stock games.

use glam::{Vec3, vec3};

use super::Station;
use super::builder::{Block, STONE, block, solid, volume};
use super::site::{LANE, NEAR, STANDING, Site, across, span};
use crate::{Contents, SurfaceFlags};

pub(super) const STATIONS: &[Station] = &[
    ("jump_pad", |site| jump_pad(site, "jump_pad_apex", vec3(544.0, 0.0, 256.0))),
    ("jump_pad_steep", |site| jump_pad(site, "jump_pad_steep_apex", vec3(352.0, 0.0, 640.0))),
    ("teleporter", teleporter),
    ("items", items),
    ("powerups", powerups),
    ("bobbing", bobbing),
    ("rotating", rotating),
    ("pendulum", pendulum),
    ("train", train),
    ("door", door),
    ("plat", plat),
    ("button", button),
    ("flags", flags),
    ("ladder", ladder),
    ("armoury", armoury),
    ("teleporter_pair", teleporter_pair),
];

/// The `angle` of a mover that goes straight up.
const UPWARD: i32 = -1;
/// The stock game types that need more than two flags, as the `gametype` key names them.
const MISSION_PACK_GAMES: &str = "oneflag obelisk harvester";

/// One place to appear for each kind of game, so that every match starts alike.
pub(super) fn spawn_points(site: &mut Site<'_>) {
    let points = [
        ("info_player_deathmatch", 0.0),
        ("info_player_intermission", 0.0),
        ("team_CTF_redplayer", 128.0),
        ("team_CTF_redspawn", 256.0),
        ("team_CTF_blueplayer", -128.0),
        ("team_CTF_bluespawn", -256.0),
    ];
    for (class, y) in points {
        site.point_entity(class, vec3(0.0, y, STANDING)).set("angle", 0);
    }
}

fn trigger() -> Block {
    block(span(NEAR..NEAR + 64.0, LANE, 0.0..16.0), volume(Contents::TRIGGER))
}

/// A slab around its own origin.
fn slab(half_length: f32, half_width: f32) -> Block {
    block(span(-half_length..half_length, -half_width..half_width, -4.0..4.0), STONE)
}

fn jump_pad(site: &mut Site<'_>, apex_name: &str, apex: Vec3) {
    site.block_entity("trigger_push", trigger()).set("target", apex_name);
    site.point_entity("target_position", apex).set("targetname", apex_name);
}

fn teleporter(site: &mut Site<'_>) {
    site.block_entity("trigger_teleport", trigger()).set("target", "teleporter_exit");
    site.point_entity("misc_teleporter_dest", vec3(512.0, -128.0, STANDING + 8.0))
        .set("targetname", "teleporter_exit")
        .set("angle", 30);
    // The way back lies ahead of where the first one leaves the player.
    let gate = block(span(704.0..768.0, -64.0..64.0, 0.0..16.0), volume(Contents::TRIGGER));
    site.block_entity("trigger_teleport", gate).set("target", "teleporter_return");
    site.point_entity("misc_teleporter_dest", vec3(128.0, 0.0, STANDING + 8.0))
        .set("targetname", "teleporter_return")
        .set("angle", 180);
}

/// Each leaves the player at the very edge of the other. It has flown clear before the server looks again.
fn teleporter_pair(site: &mut Site<'_>) {
    let ends = [(NEAR, "teleporter_far", 653.0, 0), (608.0, "teleporter_near", NEAR - 13.0, 180)];
    for (start, name, exit, angle) in ends {
        let gate = block(span(start..start + 32.0, LANE, 0.0..64.0), volume(Contents::TRIGGER));
        site.block_entity("trigger_teleport", gate).set("target", name);
        site.point_entity("misc_teleporter_dest", vec3(exit, 0.0, STANDING + 8.0))
            .set("targetname", name)
            .set("angle", angle);
    }
}

/// Items in a row along the player's way, or so far to the left of it.
fn row_of(site: &mut Site<'_>, left: f32, classes: &[&str]) {
    for (class, place) in classes.iter().zip(0_u8..) {
        site.point_entity(class, vec3(NEAR + 64.0 * f32::from(place), left, STANDING));
    }
}

fn items(site: &mut Site<'_>) {
    let classes = [
        "item_health_small",
        "item_health",
        "item_health_mega",
        "item_armor_shard",
        "item_armor_body",
        "ammo_rockets",
        "weapon_rocketlauncher",
        "holdable_medkit",
    ];
    row_of(site, 0.0, &classes);
    row_of(site, 128.0, &["item_health_large", "item_armor_combat", "holdable_teleporter"]);
}

fn powerups(site: &mut Site<'_>) {
    row_of(site, 0.0, &["item_quad", "item_enviro", "item_haste", "item_flight"]);
    row_of(site, 128.0, &["item_regen", "item_invis"]);
}

/// The weapons and ammunition that [`items`] lacks.
fn armoury(site: &mut Site<'_>) {
    let weapons = [
        "weapon_shotgun",
        "weapon_grenadelauncher",
        "weapon_lightning",
        "weapon_railgun",
        "weapon_plasmagun",
        "weapon_bfg",
    ];
    row_of(site, 0.0, &weapons);
    let ammunition = [
        "ammo_bullets",
        "ammo_shells",
        "ammo_grenades",
        "ammo_lightning",
        "ammo_slugs",
        "ammo_cells",
        "ammo_bfg",
    ];
    row_of(site, 128.0, &ammunition);
}

/// The stock games have a flag for ladders, but only mods climb them.
fn ladder(site: &mut Site<'_>) {
    site.add(block(span(NEAR..NEAR + 128.0, LANE, 0.0..160.0), solid(SurfaceFlags::LADDER)));
}

fn bobbing(site: &mut Site<'_>) {
    site.block_entity("func_bobbing", across(NEAR..512.0, 112.0..128.0))
        .set("height", 32)
        .set("speed", 3)
        .set("phase", 0.25);
}

fn rotating(site: &mut Site<'_>) {
    site.pivoted_entity("func_rotating", vec3(448.0, 0.0, 4.0), slab(128.0, 128.0))
        .set("speed", 45);
}

fn pendulum(site: &mut Site<'_>) {
    let arm = block(span(-16.0..16.0, -16.0..16.0, -192.0..0.0), STONE);
    site.pivoted_entity("func_pendulum", vec3(448.0, 0.0, 320.0), arm).set("speed", 30);
}

fn train(site: &mut Site<'_>) {
    let stops = [vec3(384.0, 0.0, 4.0), vec3(768.0, 0.0, 4.0), vec3(576.0, 128.0, 196.0)];
    let name = |stop: usize| format!("train_stop_{}", stop % stops.len());
    site.pivoted_entity("func_train", stops[0], slab(64.0, 64.0))
        .set("target", name(0))
        .set("speed", 150);
    for (stop, &position) in stops.iter().enumerate() {
        site.point_entity("path_corner", position)
            .set("targetname", name(stop))
            .set("target", name(stop + 1));
    }
}

/// The stock games open a door from 120 units away, so this one stands that much further on.
fn door(site: &mut Site<'_>) {
    site.block_entity("func_door", across(384.0..400.0, 0.0..128.0))
        .set("angle", UPWARD)
        .set("speed", 200);
}

/// A lift is built where it ends up, and starts lowered by its `height`.
fn plat(site: &mut Site<'_>) {
    site.block_entity("func_plat", across(NEAR..512.0, 128.0..136.0)).set("height", 128);
    site.add(across(512.0..768.0, 0.0..136.0));
}

fn button(site: &mut Site<'_>) {
    site.block_entity("func_button", across(NEAR..NEAR + 32.0, 0.0..64.0))
        .set("angle", 0)
        .set("target", "button_door");
    site.block_entity("func_door", across(640.0..656.0, 0.0..128.0))
        .set("angle", UPWARD)
        .set("targetname", "button_door");
}

fn flags(site: &mut Site<'_>) {
    for (team, x) in [("blue", NEAR), ("neutral", 512.0), ("red", 768.0)] {
        let flag = site.point_entity(&format!("team_CTF_{team}flag"), vec3(x, 0.0, STANDING));
        match team {
            "neutral" => flag.set("gametype", MISSION_PACK_GAMES),
            _ => flag.set("notfree", 1),
        };
        site.point_entity(&format!("team_{team}obelisk"), vec3(x, 128.0, STANDING))
            .set("gametype", MISSION_PACK_GAMES);
    }
}
