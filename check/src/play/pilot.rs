//! Turning a script into a player's commands.

use std::collections::BTreeMap;
use std::rc::Rc;

use qvmkit_syscalls::abi::{PlayerState, UserCmd};

use super::Halt;
use super::armoury::{Armoury, Supply};
use super::lessons::Lessons;
use super::session::{Edit, Order, Session};
use super::stations::{Spot, Stations, relative};
use crate::scenario::{Button, Finite, Scene, Script, Setting, Step, Weapons};

pub(super) struct Pilot<'a> {
    session: &'a mut Session,
    script: &'a Script,
    armoury: &'a mut Armoury,
    lessons: &'a Lessons,
    /// The way that the scene's place faces, in degrees.
    facing: f32,
    /// Pitch, and yaw from `facing`.
    view: [f32; 2],
    /// The weapon asked for. With none, the player keeps what the server gave it.
    weapon: Option<u8>,
    /// Whether pressing attack has ever failed to bring the player back.
    stays_dead: bool,
}

impl<'a> Pilot<'a> {
    pub(super) fn new(
        session: &'a mut Session,
        script: &'a Script,
        armoury: &'a mut Armoury,
        lessons: &'a Lessons,
    ) -> Self {
        let facing = session.player().view_angles.y;
        Self {
            session,
            script,
            armoury,
            lessons,
            facing,
            view: [0.0; 2],
            weapon: None,
            stays_dead: false,
        }
    }

    pub(super) fn fly(mut self, stations: &Stations) -> Result<(), Halt> {
        for (index, scene) in self.script.scenes.iter().enumerate() {
            let spot = stations.of_scene(index);
            let mut restore = self.set(&scene.cvars);
            restore.extend(self.invite_target(scene, spot));
            for _ in 0..scene.repeat.get() {
                self.scene(index, scene, spot)?;
            }
            restore.into_iter().for_each(|order| self.session.order(order));
        }
        // The server has yet to run the last commands.
        self.wait(self.session.round_trip())
    }

    /// Sets cvars at the server, and returns the orders that put them back.
    fn set(&mut self, cvars: &BTreeMap<String, Setting>) -> Vec<Order> {
        let mut restore = Vec::new();
        for (cvar, value) in cvars {
            let old = self.session.server().cvar(cvar).unwrap_or_default();
            restore.push(Order::Set { cvar: cvar.clone(), value: old });
            self.session.order(Order::Set { cvar: cvar.clone(), value: value.0.clone() });
        }
        restore
    }

    /// Brings in the scene's second player, and returns the order that sends it away.
    fn invite_target(&mut self, scene: &Scene, spot: Option<Spot>) -> Option<Order> {
        let (offset, spot) = scene.target.zip(spot).filter(|_| !self.lessons.plays_alone)?;
        self.session.order(Order::Target(Some(spot.shifted(offset).origin)));
        Some(Order::Target(None))
    }

    fn scene(&mut self, index: usize, scene: &Scene, spot: Option<Spot>) -> Result<(), Halt> {
        let name: Rc<str> = scene.name.as_str().into();
        let Some(weapons) = &scene.weapons else {
            self.go_to(spot)?;
            self.session.order(Order::EnterScene { name, index: spot.map(|_| index) });
            return self.steps(&scene.steps);
        };
        self.session.order(Order::EnterScene { name, index: None });
        let mut is_armed = false;
        for weapon in weapons.candidates() {
            let missiles = &self.session.observer().missiles;
            let is_left_out = matches!(weapons, Weapons::Missiles) && !missiles.has_flown(weapon);
            if is_left_out || self.lessons.weapons.contains(&weapon) {
                continue;
            }
            if self.go_to(spot)? || !is_armed {
                self.arm()?;
                is_armed = true;
            }
            if self.take_up(weapon)? {
                self.steps(&scene.steps)?;
            }
        }
        self.armoury.put_away();
        self.weapon = None;
        Ok(())
    }

    /// Puts a living player at `spot`. Returns whether it had to respawn first.
    fn go_to(&mut self, spot: Option<Spot>) -> Result<bool, Halt> {
        let Some(Spot { origin, yaw }) = spot else { return Ok(false) };
        let has_respawned = self.revive()?;
        (self.facing, self.view) = (yaw, [0.0; 2]);
        self.session.order(Order::Edit(Edit::Place(origin)));
        Ok(has_respawned)
    }

    fn revive(&mut self) -> Result<bool, Halt> {
        const PATIENCE_MS: i32 = 4000;
        const TAP_MS: i32 = 100;
        let is_alive = |player: &PlayerState| player.pm_type == 0;
        // The last scene's last command may be the one that ends noclip.
        if self.stays_dead || self.wait_until(self.session.round_trip(), is_alive)? {
            return Ok(false);
        }
        let attack = Step { buttons: vec![Button::ATTACK], ..Step::default() };
        let deadline = self.session.clock() + PATIENCE_MS;
        while !is_alive(&self.session.player()) && self.session.clock() < deadline {
            self.hold(&attack, TAP_MS)?;
            self.wait(TAP_MS)?;
        }
        self.stays_dead = !is_alive(&self.session.player());
        Ok(true)
    }

    fn arm(&mut self) -> Result<(), Halt> {
        // A cheat may spawn an item where the game last had the player, so let it catch up.
        self.wait(self.script.command_ms.get())?;
        let before = self.session.player();
        for command in &self.script.arm {
            self.type_command(command)?;
        }
        self.wait(self.session.round_trip())?;
        self.armoury.take_stock(&before, &self.session.player());
        Ok(())
    }

    /// Changes to a weapon and waits until it can fire. Returns whether the player has it.
    fn take_up(&mut self, weapon: u8) -> Result<bool, Halt> {
        const CHANGE_MS: i32 = 600;
        const LONGEST_RELOAD_MS: i32 = 3000;
        match self.armoury.supply(weapon, &self.session.player()) {
            Supply::None => return Ok(false),
            Supply::Own => {}
            Supply::Forced { stat } => {
                self.session.order(Order::Edit(Edit::Grant { stat, weapon }))
            }
        }
        self.weapon = Some(weapon);
        let is_held = |player: &PlayerState| player.weapon == i32::from(weapon);
        // The last weapon's last shot may still be on its way to the server.
        self.wait_until(self.session.round_trip(), is_held)?;
        let reload = self.session.player().weapon_time.clamp(0, LONGEST_RELOAD_MS);
        let is_held = self.wait_until(reload + CHANGE_MS, is_held)?;
        if is_held {
            self.wait_until(LONGEST_RELOAD_MS, |player| player.weapon_time <= 0)?;
        }
        Ok(is_held)
    }

    fn steps(&mut self, steps: &[Step]) -> Result<(), Halt> {
        for step in steps {
            for (angle, given) in self.view.iter_mut().zip([step.pitch, step.yaw]) {
                *angle = given.map_or(*angle, |Finite(degrees)| degrees);
            }
            if let Some(text) = &step.command {
                self.type_command(text)?;
            }
            if let Some(text) = &step.console {
                self.session.order(Order::ConsoleCommand(text.clone()));
            }
            if let Some(push) = step.push {
                self.session.order(Order::Edit(Edit::Push(relative(push, self.facing))));
            }
            self.hold(step, step.ms.get())?;
        }
        Ok(())
    }

    fn type_command(&mut self, text: &str) -> Result<(), Halt> {
        let is_broken = self.lessons.cheats.iter().any(|cheat| cheat == text);
        if is_broken { Ok(()) } else { self.session.type_command(text) }
    }

    fn wait(&mut self, ms: i32) -> Result<(), Halt> {
        self.hold(&Step::default(), ms)
    }

    /// Waits at most `ms` for the server's player to be as wanted, and returns whether it is.
    fn wait_until(
        &mut self,
        ms: i32,
        is_done: impl Fn(&PlayerState) -> bool,
    ) -> Result<bool, Halt> {
        let deadline = self.session.clock() + ms;
        while !is_done(&self.session.player()) && self.session.clock() < deadline {
            self.wait(self.script.command_ms.get())?;
        }
        Ok(is_done(&self.session.player()))
    }

    /// Holds the input of a step for `ms`.
    fn hold(&mut self, step: &Step, ms: i32) -> Result<(), Halt> {
        let command_ms = step.command_ms.unwrap_or(self.script.command_ms).get();
        let end = self.session.clock() + ms;
        while self.session.clock() < end {
            let length = command_ms.min(end - self.session.clock());
            self.view[1] = (self.view[1] + step.turn.0 * length as f32 / 1000.0) % 360.0;
            let command = self.command(step, self.session.clock() + length);
            self.session.give(command)?;
        }
        Ok(())
    }

    fn command(&self, step: &Step, time: i32) -> UserCmd {
        let player = self.session.player();
        let view = [self.view[0], self.facing + self.view[1], 0.0];
        // The server adds `delta_angles`, with which it turns the player at a spawn.
        let angle = |axis: usize| {
            ((view[axis] * 65536.0 / 360.0) as i32).wrapping_sub(player.delta_angles[axis]) & 0xffff
        };
        UserCmd {
            time,
            angles: [0, 1, 2].map(angle),
            buttons: step.buttons.iter().fold(0, |held, button| held | button.mask()),
            weapon: self.weapon.unwrap_or(player.weapon as u8),
            forward: step.forward.get() as i8,
            right: step.right.get() as i8,
            up: step.up.get() as i8,
        }
    }
}
