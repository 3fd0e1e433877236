//! Starts the game on its level, for the first time and again.

use qvmkit_protocol::Snapshot;
use qvmkit_vm::Fault;

use super::clients::State;
use super::space::Space;
use super::{Server, entry};
use crate::abi::{ClientNumber, EntityNumber, EntityState, MAX_CLIENTS};
use crate::error::Stop;

/// The length of the frames that let a new level settle.
const SETTLING_FRAME: i32 = 100;

impl Server {
    pub(super) fn load(&mut self) -> Result<(), Fault> {
        self.start_game(false)?;
        self.take_baselines();
        self.settle(1)
    }

    /// Whether a cvar has changed that makes `map_restart` load the whole map again.
    pub(super) fn must_reload(&self) -> bool {
        self.changes_at_load != self.level_cvar_changes()
    }

    fn level_cvar_changes(&self) -> [i32; 2] {
        [&b"sv_maxclients"[..], b"g_gametype"].map(|name| self.host.services.cvars.changes(name))
    }

    /// `map`: cvars, written files and connections stay. Each client gets a new gamestate.
    pub(super) fn reload(&mut self) -> Result<(), Stop> {
        self.stop_game(false)?;
        self.host.configstrings.fill(Vec::new());
        // ioquake3 always starts the time again, and Quake3e only if nobody is connected.
        if self.host.clients.is_empty() {
            self.host.services.time.game = 0;
        }
        for client in self.host.clients.numbers() {
            if self.host.clients[client].is_listening() {
                self.host.clients[client].state = State::Connected;
            }
        }
        self.start_game(false)?;
        self.take_baselines();
        for client in self.host.clients.numbers() {
            self.reconnect(client)?;
        }
        Ok(self.settle(1)?)
    }

    /// `map_restart`: the configstrings stay too, and the clients play on.
    pub(super) fn restart(&mut self) -> Result<(), Stop> {
        self.stop_game(true)?;
        self.start_game(true)?;
        for client in self.host.clients.numbers() {
            self.host.clients[client].send(b"map_restart\n");
            self.reconnect(client)?;
        }
        Ok(self.settle(1)?)
    }

    /// Introduces whoever is in a slot to a game that has just started.
    fn reconnect(&mut self, client: ClientNumber) -> Result<(), Stop> {
        if !self.host.clients[client].is_taken() {
            return Ok(());
        }
        if let Err(refusal) = self.ask_to_connect(client, false)? {
            self.host.drop_client(&mut self.instance, client, refusal)?;
        } else if matches!(self.host.clients[client].state, State::Active | State::Bot) {
            self.begin(client)?;
        }
        Ok(())
    }

    fn take_baselines(&mut self) {
        let baseline = |number| {
            let entity = self.entity(number).filter(|entity| entity.linked != 0)?;
            Some(EntityState { number, ..entity.state })
        };
        self.baselines = (1..EntityNumber::NONE.0).map(EntityNumber).filter_map(baseline).collect();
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
