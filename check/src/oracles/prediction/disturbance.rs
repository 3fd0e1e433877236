//! What a server does to a player that no cgame can foresee.
//!
//! These are told by their effect on the fields that the engine fixes, since a mod may have
//! renumbered every flag and may have ways of its own to push a player about.

use std::collections::VecDeque;

use qvmkit_match::{Delivery, Think};
use qvmkit_protocol::{ClientNumber, EntityNumber, EntityState, PlayerState, UserCmd};
use qvmkit_syscalls::abi::SharedEntity;
use qvmkit_syscalls::{KEPT_USERCMDS, Server};
use qvmkit_world::{Bounds, Contents, Map, Shape, Sweep, Vec3};

use crate::oracles::View;
use crate::stock;
use crate::subject::Class;

/// Why a prediction is not compared. Of several reasons, the first here is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Disturbance {
    Script,
    Pushed,
    Teleported,
    Rules,
    Trigger,
    Obstacle,
    Stuck,
    Release,
    Batched,
    NotShown,
    Backlog,
    Lost,
    Wiped,
    FixedSteps,
}

impl Disturbance {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Script => "the scenario placed the player or gave a command",
            Self::Pushed => "the server pushed or pulled the player",
            Self::Teleported => "the player teleported or respawned",
            Self::Rules => "the server changed speed, gravity, a powerup or a setting",
            Self::Trigger => "the player touched a server-side trigger",
            Self::Obstacle => "a mover or a body was near",
            Self::Stuck => "the player was stuck in the map",
            Self::Release => "a button was let go, which can release a grapple",
            Self::Batched => "the server ran the command together with later ones",
            Self::NotShown => "cgame did not show the player",
            Self::Backlog => "more commands were under way than cgame can replay",
            Self::Lost => "a command was lost on its way",
            Self::Wiped => "a map_restart made the client forget its commands",
            Self::FixedSteps => "under pmove_fixed, the player was out of play or looked steeply",
        }
    }
}

/// What has happened between the end of one command and the start of the next.
pub(super) fn between(last: &PlayerState, now: &PlayerState) -> Option<Disturbance> {
    let motion = |ps: &PlayerState| {
        let timers = (ps.command_time, ps.pm_time);
        (ps.origin, ps.velocity, ps.grapple_point, ps.ground_entity, ps.delta_angles, timers)
    };
    let run_out = |ps: &PlayerState| ps.stats.map(i32::signum);
    if motion(last) != motion(now) || last.pm_flags != now.pm_flags {
        Some(Disturbance::Pushed)
    } else {
        (rules(last) != rules(now) || run_out(last) != run_out(now)).then_some(Disturbance::Rules)
    }
}

/// What has happened during a command, around the shared code's part in it.
pub(super) fn in_think(previous: Option<UserCmd>, think: &Think) -> Option<Disturbance> {
    let Think { command, before, after } = think;
    if is_teleport(before, after) {
        Some(Disturbance::Teleported)
    } else if rules(before) != rules(after) {
        Some(Disturbance::Rules)
    } else {
        let released = previous.map_or(0, |previous| previous.buttons & !command.buttons)
            & !UserCmd::BUTTON_ANY;
        let lost_flags = before.pm_flags & !after.pm_flags;
        (released != 0 && lost_flags != 0).then_some(Disturbance::Release)
    }
}

/// Whether the player has been moved far, or turned by force.
pub(crate) fn is_teleport(before: &PlayerState, after: &PlayerState) -> bool {
    const YAW: usize = 1;
    is_leap(before, after, after.origin) || before.delta_angles[YAW] != after.delta_angles[YAW]
}

/// Whether a place is further from where the player was than it can have moved in the meantime.
pub(super) fn is_leap(before: &PlayerState, after: &PlayerState, place: Vec3) -> bool {
    let seconds = after.command_time.wrapping_sub(before.command_time) as f32 / 1000.0;
    let speed = before.velocity.length().max(after.velocity.length());
    before.origin.distance(place) > speed * seconds + stock::LONGEST_LEAP
}

/// The milliseconds of each step, under `pmove_fixed`.
pub(super) fn fixed_step(server: &Server) -> Option<i32> {
    let number = |cvar| server.cvar(cvar).and_then(|value| value.trim().parse().ok());
    number(stock::FIXED_STEPS).filter(|&on| on != 0)?;
    Some(number(stock::FIXED_STEP_MS).unwrap_or(stock::USUAL_FIXED_STEP_MS))
}

/// Only the scenario can put a player inside a wall, and mods have ways of their own to free it.
pub(super) fn in_map(map: &Map, body: Bounds, think: &Think) -> Option<Disturbance> {
    let (player, has_moved) = (&think.after, think.before.origin != think.after.origin);
    // A mod may let players through clip brushes.
    let mask = if has_moved { Contents::SOLID } else { stock::SOLID_TO_PLAYERS };
    let point = Sweep::ray(player.origin, player.origin, mask);
    let is_stuck = || map.trace(&Sweep { bounds: body, ..point }, Shape::WORLD).start_solid;
    (stock::is_in_play(player) && is_stuck()).then_some(Disturbance::Stuck)
}

/// Some servers look for triggers after each fixed step, and cgame only after each command.
pub(super) fn between_steps(
    step: Option<i32>,
    contact: &Contact,
    Think { before, after, .. }: &Think,
) -> Option<Disturbance> {
    let has_several_steps = after.command_time.wrapping_sub(before.command_time) > step?;
    contact.trigger.filter(|_| has_several_steps).map(|_| Disturbance::Trigger)
}

/// What the server decides, and the shared code only obeys.
fn rules(ps: &PlayerState) -> impl PartialEq {
    (ps.pm_type, ps.gravity, ps.speed, ps.client, ps.powerups.map(|until| until != 0))
}

/// What makes any prediction from this snapshot unsound.
pub(super) fn in_delivery(
    delivery: &Delivery,
    base: &PlayerState,
    client: ClientNumber,
) -> Option<Disturbance> {
    // cgame reads its cvars before its commands, so new settings reach it a frame late.
    let settings = [&b"cs 0 "[..], b"cs 1 ", b"bcs2 0 ", b"bcs2 1 ", b"map_restart"];
    let mut news = delivery.message.commands.iter().skip(delivery.repeats);
    if news.any(|command| settings.iter().any(|start| command.text.starts_with(start))) {
        Some(Disturbance::Rules)
    } else {
        (base.client != i32::from(client)).then_some(Disturbance::NotShown)
    }
}

/// What keeps cgame from replaying the usercmds that were `given` since `base`.
pub(super) fn in_replay(
    view: View<'_>,
    base: &PlayerState,
    given: &VecDeque<UserCmd>,
) -> Option<Disturbance> {
    const PITCH: usize = 0;
    let is_steep = |command: &UserCmd| {
        let pitch = command.angles[PITCH].wrapping_add(base.delta_angles[PITCH]) as i16;
        pitch.unsigned_abs() > stock::STEEP_PITCH
    };
    let is_replayed = |command: &&UserCmd| command.time > base.command_time;
    let replayed = given.iter().filter(is_replayed).count();
    if replayed == KEPT_USERCMDS {
        Some(Disturbance::Backlog)
    } else if view.client().usercmds().filter(is_replayed).count() < replayed {
        Some(Disturbance::Wiped)
    } else if (!stock::is_in_play(base) || given.iter().any(is_steep))
        && fixed_step(view.server).is_some()
    {
        // The stock game ignores `pmove_fixed` for spectators. The stock cgame applies the limit
        // on pitch again, for commands that are long past.
        Some(Disturbance::FixedSteps)
    } else {
        None
    }
}

/// The entities that can get in the player's way, as of the last server frame.
#[derive(Clone, Default)]
pub(crate) struct Surroundings {
    things: Vec<Thing>,
}

#[derive(Clone)]
struct Thing {
    number: EntityNumber,
    bounds: Bounds,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// cgame has it where the last snapshot did, or in another shape.
    Obstacle,
    /// cgame has it exactly, for as long as it has not moved since this time.
    Mover(i32),
    /// Another player. The same goes for its sides, but its height is sent rounded.
    Body(i32),
    Item,
    /// cgame predicts it if it is in the snapshot, as a jump pad is.
    BrushTrigger,
    Trigger,
}

/// What the player met during one command.
pub(super) struct Contact {
    /// The player's box, about its origin.
    pub(super) body: Bounds,
    pub(super) disturbance: Option<Disturbance>,
    /// The one trigger touched that cgame may be able to predict.
    pub(super) trigger: Option<EntityNumber>,
    /// When any mover or player that was near has last moved.
    pub(super) moved_at: Option<i32>,
    pub(super) is_near_player: bool,
    pub(super) is_near_items: bool,
}

impl Surroundings {
    pub(crate) fn update(&mut self, server: &Server, player: ClientNumber) {
        let earlier = std::mem::take(&mut self.things);
        let numbers = (0..server.entity_count() as i32).map(EntityNumber);
        for number in numbers.filter(|&number| number != player.entity()) {
            let Some(entity) = server.entity(number).filter(|e| e.linked != 0) else { continue };
            let contents = Contents(entity.contents);
            let is_brush = entity.is_brush_model != 0;
            let blocks =
                contents.intersects(Contents::SOLID | Contents::BODY | Contents::PLAYER_CLIP);
            let last = earlier.binary_search_by_key(&number, |thing| thing.number);
            let last = last.ok().map(|at| &earlier[at]);
            let extent = Bounds::new(entity.abs_min, entity.abs_max);
            let (role, margin) = match contents.intersects(Contents::TRIGGER) {
                _ if blocks && is_brush && contents == Contents::ALL => {
                    let is_still = [entity.state.pos, entity.state.apos]
                        .iter()
                        .all(|path| path.kind == stock::TR_STATIONARY);
                    let role = last.map(|thing| thing.role);
                    let role = role.filter(|role| is_still && matches!(role, Role::Mover(_)));
                    (role.unwrap_or(Role::Mover(server.time())), stock::OBSTACLE_MARGIN)
                }
                _ if blocks && is_sent_exactly(entity) => {
                    let is_still = |thing: &&Thing| {
                        thing.bounds == extent.grown(stock::OBSTACLE_MARGIN)
                            && matches!(thing.role, Role::Body(_))
                    };
                    // cgame clips against a player where it last drew that, which is a frame behind.
                    let moved = Role::Body(server.time() + server.frame_time());
                    (last.filter(is_still).map_or(moved, |it| it.role), stock::OBSTACLE_MARGIN)
                }
                _ if blocks => (Role::Obstacle, stock::OBSTACLE_MARGIN),
                // cgame takes a trigger's model to be in the world's coordinates.
                true if is_brush && entity.current_origin == Vec3::ZERO => {
                    (Role::BrushTrigger, 0.0)
                }
                true if Class::of(entity) == Class::Item => (Role::Item, stock::ITEM_MARGIN),
                true => (Role::Trigger, stock::ITEM_MARGIN),
                false if is_brush => (Role::Obstacle, stock::OBSTACLE_MARGIN),
                false => continue,
            };
            self.things.push(Thing { number, bounds: extent.grown(margin), role });
        }
    }

    /// Whether a player could come up against any of them within a usercmd.
    pub(crate) fn is_crowded(&self, player: &PlayerState) -> bool {
        let reach =
            player.velocity.length() * stock::LONGEST_STEP_MS as f32 / 1000.0 + stock::LONGEST_LEAP;
        let near = Bounds::new(player.origin, player.origin).grown(reach);
        self.things.iter().any(|thing| {
            matches!(thing.role, Role::Obstacle | Role::Mover(_) | Role::Body(_))
                && thing.bounds.touches(&near)
        })
    }

    pub(super) fn triggers_in(&self, snapshot: &[EntityState]) -> Vec<EntityNumber> {
        let triggers = self.things.iter().filter(|thing| thing.role == Role::BrushTrigger);
        let is_sent = |number: &_| snapshot.binary_search_by_key(number, |s| s.number).is_ok();
        triggers.map(|thing| thing.number).filter(is_sent).collect()
    }

    pub(super) fn contact(&self, server: &Server, player: ClientNumber, think: &Think) -> Contact {
        let entity = server.entity(player.entity());
        let body = entity.map_or(Bounds::POINT, |entity| Bounds::new(entity.mins, entity.maxs));
        let (from, to) = (think.before.origin, think.after.origin);
        let swept = Bounds::new(from.min(to) + body.mins, from.max(to) + body.maxs);
        let mut contact = Contact {
            body,
            disturbance: None,
            trigger: None,
            moved_at: None,
            is_near_player: false,
            is_near_items: false,
        };
        for thing in self.things.iter().filter(|thing| thing.bounds.touches(&swept)) {
            match thing.role {
                Role::Mover(time) => contact.moved_at = contact.moved_at.max(Some(time)),
                Role::Body(time) if is_beside(&swept, &thing.bounds) => {
                    contact.moved_at = contact.moved_at.max(Some(time));
                    contact.is_near_player = true;
                }
                Role::Obstacle | Role::Body(_) => contact.disturbance = Some(Disturbance::Obstacle),
                Role::Item => contact.is_near_items = true,
                Role::BrushTrigger if contact.trigger.is_none() => {
                    contact.trigger = Some(thing.number)
                }
                // Of two triggers, the server and cgame may touch either one last.
                Role::BrushTrigger | Role::Trigger => {
                    contact.disturbance = Some(Disturbance::Trigger)
                }
            }
        }
        contact
    }
}

/// Whether it is a player who stands at a place that rounding does not shift.
fn is_sent_exactly(entity: &SharedEntity) -> bool {
    let (place, motion) = (entity.current_origin.truncate(), entity.state.pos.delta.truncate());
    Class::of(entity) == Class::Player && place == place.round() && motion.length() == 0.0
}

/// Whether a move is too far below the top of a body, and above its feet, to meet either.
fn is_beside(swept: &Bounds, body_with_margin: &Bounds) -> bool {
    let core = body_with_margin.grown(-stock::OBSTACLE_MARGIN - stock::HIGHEST_STEP);
    swept.mins.z < core.maxs.z && swept.maxs.z > core.mins.z
}
