//! Starts the game on its level, for the first time and again.

use qvmkit_vm::Fault;

use super::clients::State;
use super::space::Space;
use super::{Refusal, Server, entry};
use crate::Snapshot;
use crate::abi::MAX_CLIENTS;
use crate::error::Stop;

/// The length of the frames that let a new level settle.
const SETTLING_FRAME: i32 = 100;

impl Server {
    pub(super) fn load(&mut self) -> Result<(), Fault> {
        self.start_game(false)?;
        self.settle(1)
    }

    /// Whether a cvar has changed that makes `map_restart` load the whole map again.
    pub(super) fn must_reload(&self) -> bool {
        self.changes_at_load != self.level_cvar_changes()
    }

    fn level_cvar_changes(&self) -> [i32; 2] {
        [&b"sv_maxclients"[..], b"g_gametype"].map(|name| self.host.services.cvars.changes(name))
    }

    /// `map`, while nobody is connected: only cvars and written files stay.
    pub(super) fn reload(&mut self) -> Result<(), Fault> {
        self.stop_game(false)?;
        self.host.configstrings.fill(Vec::new());
        self.host.services.time.game = 0;
        self.load()
    }

    /// `map_restart`: the time, the configstrings and the clients stay too.
    pub(super) fn restart(&mut self) -> Result<(), Stop> {
        self.stop_game(true)?;
        self.start_game(true)?;
        for client in self.host.clients.numbers() {
            let slot = &mut self.host.clients[client];
            if !slot.is_taken() {
                continue;
            }
            slot.send(b"map_restart\n")?;
            let was_playing = slot.state != State::Primed;
            match self.ask_to_connect(client, false)? {
                Err(Refusal(reason)) => {
                    self.host.drop_client(&mut self.instance, client, reason)?
                }
                Ok(()) if was_playing => self.begin(client)?,
                Ok(()) => {}
            }
        }
        Ok(self.settle(1)?)
    }

    fn stop_game(&mut self, is_restart: bool) -> Result<(), Fault> {
        self.host.reload = None;
        self.call(&[entry::SHUTDOWN, is_restart.into()])?;
        self.snapshot_flags ^= Snapshot::RESTART_TOGGLE;
        self.instance.reset();
        self.host.services.restart();
        self.host.space = Space::new(&self.host.services.level);
        Ok(())
    }

    fn start_game(&mut self, is_restart: bool) -> Result<(), Fault> {
        // The game sizes its own loops by this cvar, so it must not say more than there is.
        let slots = self.host.services.cvars.settle(b"sv_maxclients", 1..=MAX_CLIENTS as i32);
        self.host.clients.grow(slots as usize);
        self.host.recent_loads += 1;
        let [slot_changes, _] = self.level_cvar_changes();
        self.call(&[entry::INIT, self.time(), self.seed, is_restart.into()])?;
        if !is_restart {
            // The game may settle its own type as it starts.
            self.changes_at_load = [slot_changes, self.level_cvar_changes()[1]];
        }
        self.has_loaded = true;
        self.settle(3)
    }

    fn settle(&mut self, frames: usize) -> Result<(), Fault> {
        for _ in 0..frames {
            self.call(&[entry::RUN_FRAME, self.time()])?;
            self.advance(SETTLING_FRAME);
        }
        Ok(())
    }
}
