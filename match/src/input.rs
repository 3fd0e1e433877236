//! What can be done in a match.

use glam::Vec3;
use qvmkit_protocol::{ClientNumber, EntityNumber, UserCmd};
use qvmkit_syscalls::Server;
use qvmkit_vm::Fault;

/// The wire has a sixteenth button, but no key of a client sets it.
const KEYED_BUTTONS: i32 = 0x7fff;

/// One thing that a player does.
#[derive(Clone, Debug)]
pub enum Input {
    /// Holds the controls for so many milliseconds, which makes one usercmd.
    Hold(Controls, i32),
    /// Types at the client's console. What cgame does not know goes to the server.
    Type(String),
    /// Has the server do something, in step with this player's usercmds.
    Order(Order),
}

/// The state of a player's mouse and keys.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// Pitch, yaw and roll, in 65,536ths of a turn.
    pub angles: [i32; 3],
    /// A bit for each `+button`.
    pub buttons: i32,
    /// Forward, right and up.
    pub moves: [i8; 3],
    /// A weapon in place of the one that cgame has chosen, which no real client can give.
    pub weapon: Option<u8>,
}

/// What no real player can do.
#[derive(Clone, Debug)]
pub enum Order {
    /// Types at the server's console.
    Console(String),
    /// Sets one of the server's cvars, whatever its flags.
    Set {
        /// Its name.
        cvar: String,
        /// Its text.
        value: String,
    },
    /// Puts the player at rest in a place, or as little above it as its box needs.
    Place(Vec3),
    /// Puts the player on top of the mover that has this model, away from its middle, if there is room.
    Board(i32),
    /// Sets the player's velocity.
    Push(Vec3),
    /// Gives the player a weapon, with ammunition.
    Grant {
        /// Which of `ps.stats` has a bit for each weapon.
        stat: usize,
        /// Its number.
        weapon: u8,
    },
    /// Does nothing. Its tick tells how far the server has come in the player's input.
    Mark(usize),
    /// Likewise, for the start of a stretch of input that has this number.
    Begin(usize),
    /// And for its end.
    End(usize),
}

impl Controls {
    pub(crate) fn usercmd(self, time: i32, chosen_weapon: u8) -> UserCmd {
        let Self { angles, buttons, moves: [forward, right, up], weapon } = self;
        let is_key_down = buttons & KEYED_BUTTONS != 0 || self.moves != [0; 3];
        let buttons = if is_key_down { buttons | UserCmd::BUTTON_ANY } else { buttons };
        UserCmd {
            time,
            angles,
            buttons,
            weapon: weapon.unwrap_or(chosen_weapon),
            forward,
            right,
            up,
        }
    }
}

impl Order {
    pub(crate) fn carry_out(&self, server: &mut Server, client: ClientNumber) -> Result<(), Fault> {
        const ROUNDS: i32 = 200;
        let mut player = server.player(client).unwrap_or_default();
        match *self {
            Self::Console(ref text) => return server.console_command(text),
            Self::Set { ref cvar, ref value } => server.set_cvar(cvar, value),
            Self::Place(origin) => {
                let origin = with_room(server, client, origin).unwrap_or(origin);
                (player.origin, player.velocity) = (origin, Vec3::ZERO);
            }
            Self::Board(model) => {
                if let Some(origin) =
                    top_of(server, model).and_then(|top| with_room(server, client, top))
                {
                    (player.origin, player.velocity) = (origin, Vec3::ZERO);
                }
            }
            Self::Push(velocity) => player.velocity = velocity,
            Self::Grant { stat, weapon } => {
                if let Some(ammo) = player.ammo.get_mut(usize::from(weapon)) {
                    *ammo = ROUNDS;
                    // In this form the last bit crosses the wire unharmed.
                    player.stats[stat] = ((player.stats[stat] | 1 << weapon) as i16).into();
                }
            }
            Self::Mark(_) | Self::Begin(_) | Self::End(_) => {}
        }
        server.set_player(client, &player);
        Ok(())
    }
}

/// Where the player's box is clear of the map and its movers, at this point or a little above it.
fn with_room(server: &Server, client: ClientNumber, origin: Vec3) -> Option<Vec3> {
    const MOST_LIFT: u8 = 48;
    const SOLID: u32 = 1;
    let body = server.entity(client.entity())?;
    // It can crouch under what is above it.
    let maxs = body.maxs.with_z(body.maxs.z.min(0.0));
    let has_room =
        |&at: &Vec3| server.trace(at, at, body.mins, maxs, client.entity(), SOLID).start_solid == 0;
    (0..=MOST_LIFT).map(|lift| origin + Vec3::Z * f32::from(lift)).find(has_room)
}

fn top_of(server: &Server, model: i32) -> Option<Vec3> {
    let mut entities =
        (0..server.entity_count() as i32).filter_map(|at| server.entity(EntityNumber(at)));
    let mover =
        entities.find(|each| each.is_brush_model != 0 && each.state.model_index == model)?;
    let place = mover.mins + (mover.maxs - mover.mins) * Vec3::new(0.7, 0.5, 1.0);
    Some(mover.current_origin + place + Vec3::Z * 0.5)
}
