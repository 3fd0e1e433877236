//! Looking inside a server, and reaching in.

use std::sync::{Arc, Mutex};

use glam::Vec3;
use qvmkit_vm::{Address, CodeAddress, Fault, Memory, Module, Watcher};
use qvmkit_world::{Hull, Shape};

use super::Server;
use crate::abi::{ClientNumber, EntityNumber, PlayerState, SharedEntity, Trace};
use crate::collision::{Ray, sweep, trace_result};
use crate::services::{CvarFlags, RegisteredCvar};
use crate::text::lossy;
use crate::{Level, Side};

impl Server {
    /// The number of entity slots that the game uses.
    pub fn entity_count(&self) -> usize {
        self.host.space.data.count()
    }

    /// An entity as the game has it now.
    #[inline]
    pub fn entity(&self, number: EntityNumber) -> Option<&SharedEntity> {
        let entity = self.host.space.data.entity(self.memory(), self.slot(number)?).ok()?;
        Some(entity.get(self.memory()))
    }

    /// The same with the game's private fields, as they lie in its memory.
    pub fn entity_bytes(&self, number: EntityNumber) -> Option<&[u8]> {
        self.host.space.data.whole_entity(self.memory(), self.slot(number)?)
    }

    /// A player as the game has it now.
    pub fn player(&self, client: ClientNumber) -> Option<PlayerState> {
        Some(self.host.space.data.player(self.memory(), client).ok()?.read(self.memory()))
    }

    /// Overwrites a player's state behind the game's back, if the game has one.
    pub fn set_player(&mut self, client: ClientNumber, state: &PlayerState) {
        if let Ok(player) = self.host.space.data.player(self.memory(), client) {
            player.write(self.instance.memory_mut(), state);
        }
    }

    /// What `trap_Trace` would answer. If that would stop the game, entities are left out.
    pub fn trace(
        &self,
        start: Vec3,
        end: Vec3,
        mins: Vec3,
        maxs: Vec3,
        pass: EntityNumber,
        mask: u32,
    ) -> Trace {
        let space = &self.host.space;
        let sweep = sweep((start, end), (Some(mins), Some(maxs)), mask, Hull::Box);
        space.trace(self.memory(), &sweep, pass).unwrap_or_else(|_| {
            trace_result(&space.map().trace(&sweep, Shape::WORLD), EntityNumber::WORLD)
        })
    }

    /// The long lines that the game traced in its last call.
    pub fn rays(&self) -> &[Ray] {
        &self.host.space.rays
    }

    /// Whether the game has ever returned from `GAME_INIT`.
    pub fn has_loaded(&self) -> bool {
        self.has_loaded
    }

    /// The value of a cvar.
    pub fn cvar(&self, name: &str) -> Option<String> {
        self.host.services.cvars.get(name.as_bytes()).map(lossy)
    }

    /// The names and values of all that belongs in the serverinfo, even if it does not fit there.
    /// The oldest comes first.
    pub fn serverinfo_cvars(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.host.services.cvars.flagged(CvarFlags::SERVERINFO)
    }

    /// The map.
    pub fn level(&self) -> &Level {
        &self.host.services.level
    }

    /// Sets a cvar at once, whatever its flags.
    pub fn set_cvar(&mut self, name: &str, value: &str) {
        self.host.services.cvars.set(name.as_bytes(), value.as_bytes());
    }

    /// A configstring. It is empty if it has not been set.
    pub fn configstring(&self, index: usize) -> &[u8] {
        self.host.configstrings.get(index).map_or(&[], Vec::as_slice)
    }

    /// The last of what the game has printed since this was last called, unless the setup
    /// [passes it on](crate::Setup::with_output).
    pub fn take_output(&mut self) -> Vec<u8> {
        self.host.services.output.take()
    }

    /// The same for one who only looks on, and who counts in `read` how far it has come.
    pub fn output_since(&self, read: &mut u64) -> Vec<u8> {
        self.host.services.output.since(read)
    }

    /// The game.
    pub fn module(&self) -> &Module {
        self.instance.module()
    }

    /// The game's memory.
    pub fn memory(&self) -> &Memory {
        self.instance.memory()
    }

    /// The same, to write.
    pub fn memory_mut(&mut self) -> &mut Memory {
        self.instance.memory_mut()
    }

    /// Shows a watcher all that the module does from now on, which is slow.
    pub fn watch(&mut self, watcher: Arc<Mutex<dyn Watcher>>) {
        self.instance.watch(Side::Game.all_intrinsics(), watcher);
    }

    /// Calls one of the module's functions, as if from a frame at this stack pointer.
    pub fn call_function(
        &mut self,
        frame: (CodeAddress, u32),
        watcher: Option<&mut dyn Watcher>,
    ) -> Result<i32, Fault> {
        self.instance.call_function(&mut self.host, &Side::Game.all_intrinsics(), frame, watcher)
    }

    /// The cvars that the module keeps a copy of and its user may set, the oldest first.
    pub fn registered_cvars(&self) -> impl Iterator<Item = RegisteredCvar> {
        self.host.services.cvars.registered()
    }

    /// The cvar whose `vmCvar_t` has its value at this address.
    pub fn cvar_at(&self, address: Address) -> Option<String> {
        self.host.services.cvars.copied_to(self.memory(), address).map(lossy)
    }

    fn slot(&self, number: EntityNumber) -> Option<usize> {
        number.index().filter(|&slot| slot < self.entity_count())
    }
}
