//! What a client has received from its server, and how cgame reads it.

use std::sync::Arc;

use qvmkit_protocol::{KEPT_SNAPSHOTS, MAX_CONFIGSTRING, MAX_RELIABLE_COMMANDS, Message, Snapshot};
use qvmkit_vm::Memory;

use super::history::History;
use crate::abi::{
    GAMESTATE_TEXT, MAX_CONFIGSTRINGS, MAX_SNAPSHOT_ENTITIES, SNAPSHOT_SIZE, SnapshotHeader,
    UserCmd,
};
use crate::error::{ClientLimit, HostError, Misuse, Stop};
use crate::services::{Cvars, Services};
use crate::text::{Words, clipped, copy_text, info_pairs, leading_integer, lossy};
use crate::traps::{Bytes, Ptr};

/// How many of the player's usercmds cgame can look up.
pub const KEPT_USERCMDS: usize = 64;
/// The engine cuts a longer client command.
const MAX_COMMAND: usize = 1023;
/// The configstring that holds the cvars which the server forces on its clients.
const SYSTEMINFO: usize = 1;

#[derive(Clone)]
pub(super) struct Connection {
    pub(super) is_demo: bool,
    /// The arguments for cgame's `INIT`, from the last gamestate.
    pub(super) start: [i32; 3],
    configstrings: Vec<Vec<u8>>,
    snapshots: History<Received>,
    pub(super) commands: History<Vec<u8>>,
    /// The last of those that cgame has run.
    executed: i32,
    pub(super) usercmds: History<UserCmd>,
    /// The pieces of a long configstring so far.
    pieces: Vec<u8>,
    /// The commands for the server that have not left yet.
    pub(super) outbox: Vec<String>,
    /// How many commands there have been for the server, and how many it has acknowledged.
    sent: i32,
    acknowledged: i32,
}

#[derive(Clone)]
struct Received {
    snapshot: Arc<Snapshot>,
    last_command: i32,
    ping: i32,
}

impl Connection {
    pub(super) fn new() -> Self {
        Self {
            is_demo: false,
            executed: 0,
            start: [0; _],
            configstrings: vec![Vec::new(); MAX_CONFIGSTRINGS],
            snapshots: History::new("snapshot", KEPT_SNAPSHOTS),
            commands: History::new("server command", MAX_RELIABLE_COMMANDS),
            usercmds: History::new("user command", KEPT_USERCMDS),
            pieces: Vec::new(),
            outbox: Vec::new(),
            sent: 0,
            acknowledged: 0,
        }
    }

    pub(super) fn receive(&mut self, message: &Message, ping: i32) {
        self.acknowledged = message.acknowledged.min(self.sent);
        for command in &message.commands {
            if command.number > self.commands.newest() {
                self.commands.insert(command.number, command.text.clone());
            }
        }
        if let Some(gamestate) = &message.gamestate {
            self.start = [message.number, gamestate.last_command, gamestate.client.into()];
            self.configstrings.clone_from(&gamestate.configstrings);
            self.snapshots.restart_at(message.number);
            self.usercmds.restart_at(0);
            if self.is_demo {
                // cgame goes on to ask for commands from before the recording.
                self.start[1] = self.executed;
                self.commands.skip_to(gamestate.last_command.max(self.commands.newest()));
                self.snapshots.restart_at(0);
            }
        }
        if let Some(snapshot) = message.snapshot.clone() {
            let last_command = self.commands.newest();
            self.snapshots.insert(message.number, Received { snapshot, last_command, ping });
        }
    }

    pub(super) fn send(&mut self, command: &[u8]) -> Result<(), ClientLimit> {
        if self.is_demo {
            return Ok(());
        }
        if self.unacknowledged() == MAX_RELIABLE_COMMANDS {
            return Err(ClientLimit::ClientCommands);
        }
        self.outbox.push(lossy(clipped(command, MAX_COMMAND)));
        self.sent += 1;
        Ok(())
    }

    pub(super) fn unacknowledged(&self) -> usize {
        self.sent.abs_diff(self.acknowledged) as usize
    }

    pub(super) fn apply_systeminfo(&self, cvars: &mut Cvars) -> Result<(), Misuse> {
        if self.is_demo {
            return Ok(());
        }
        for (name, value) in info_pairs(&self.configstrings[SYSTEMINFO]) {
            cvars.admit(name, value)?;
            cvars.impose(name, value);
        }
        cvars.reset_cheats();
        Ok(())
    }

    /// The number and the time of the newest snapshot.
    pub(super) fn newest_snapshot(&self) -> (i32, i32) {
        (self.snapshots.newest(), self.snapshots.iter().last().map_or(0, |last| last.snapshot.time))
    }

    /// Writes a `snapshot_t`, or returns false if the snapshot was lost or is no longer kept.
    pub(super) fn write_snapshot(&self, number: i32, out: &mut [u8]) -> Result<bool, Misuse> {
        let Some(&Received { ref snapshot, last_command, ping }) = self.snapshots.get(number)?
        else {
            return Ok(false);
        };
        let Snapshot { time, flags, player, hidden_areas, ref entities } = **snapshot;
        let entities = &entities[..entities.len().min(MAX_SNAPSHOT_ENTITIES)];
        let entity_count = entities.len() as i32;
        let header = SnapshotHeader { flags, ping, time, hidden_areas, player, entity_count };
        let (start, rest) = out.split_at_mut(size_of::<SnapshotHeader>());
        start.copy_from_slice(bytemuck::bytes_of(&header));
        rest[..size_of_val(entities)].copy_from_slice(bytemuck::cast_slice(entities));
        out[SNAPSHOT_SIZE - 4..].copy_from_slice(&last_command.to_le_bytes());
        Ok(true)
    }

    fn check_gamestate(&self) -> Result<(), ClientLimit> {
        let texts = self.configstrings.iter().filter(|text| !text.is_empty());
        let used = texts.fold(1, |used, text| used + text.len() + 1);
        if used <= GAMESTATE_TEXT { Ok(()) } else { Err(ClientLimit::Configstrings) }
    }

    /// Writes a `gameState_t`: an offset for each configstring, their text, and its length.
    pub(super) fn write_gamestate(&self, out: Bytes, memory: &mut Memory) -> Result<(), Stop> {
        self.check_gamestate()?;
        let out = out.get_mut(memory);
        out.fill(0);
        let (offsets, rest) = out.split_at_mut(MAX_CONFIGSTRINGS * 4);
        let (texts, count) = rest.split_at_mut(GAMESTATE_TEXT);
        // Byte 0 is the empty string.
        let mut used = 1;
        let strings = offsets.chunks_mut(4).zip(&self.configstrings);
        for (offset, text) in strings.filter(|(_, text)| !text.is_empty()) {
            offset.copy_from_slice(&(used as i32).to_le_bytes());
            used += copy_text(&mut texts[used..], text) + 1;
        }
        count.copy_from_slice(&(used as i32).to_le_bytes());
        Ok(())
    }

    /// Returns false if the input is no longer kept. Before the first, all input is zero.
    pub(super) fn write_input(
        &self,
        number: i32,
        out: Ptr<UserCmd>,
        memory: &mut Memory,
    ) -> Result<bool, Misuse> {
        let input = self.usercmds.get(number)?.copied().unwrap_or_default();
        let is_kept = self.usercmds.covers(number);
        if is_kept {
            out.write(memory, &input);
        }
        Ok(is_kept)
    }

    /// Makes a server command the current one and does the engine's part of it.
    ///
    /// Returns false if there is nothing in it for cgame.
    pub(super) fn run_command(
        &mut self,
        number: i32,
        services: &mut Services,
    ) -> Result<bool, Stop> {
        let text = match self.commands.get(number)? {
            Some(text) => text.as_slice(),
            None if self.is_demo && self.commands.covers(number) => &[],
            None if self.is_demo => return Ok(false),
            None => {
                let forgotten = format!("server command {number} is no longer kept");
                return Err(Misuse::other(forgotten).into());
            }
        };
        let mut words = Words::split(text);
        self.executed = number;
        if let [b'b', b'c', b's', part @ b'0'..=b'2'] = *words.get(0) {
            if part == b'0' {
                self.pieces = [b"cs ", words.get(1), b" \""].concat();
            }
            self.pieces.extend(words.get(2));
            // The whole command must fit, with its closing quote.
            if self.pieces.len() >= MAX_CONFIGSTRING {
                return Err(ClientLimit::Configstring(configstring_index(&words)?).into());
            }
            if part != b'2' {
                return Ok(false);
            }
            words = Words::split(&self.pieces);
        }
        match words.get(0) {
            b"disconnect" => return Err(HostError::Disconnected(lossy(words.get(1))).into()),
            b"map_restart" => {
                self.usercmds.iter_mut().for_each(|input| *input = UserCmd::default())
            }
            b"cs" => {
                let index = configstring_index(&words)?;
                self.configstrings[index] = words.join_from(2);
                self.check_gamestate()?;
                if index == SYSTEMINFO {
                    self.apply_systeminfo(&mut services.cvars)?;
                }
            }
            _ => {}
        }
        services.words = words;
        Ok(true)
    }
}

fn configstring_index(command: &Words) -> Result<usize, Misuse> {
    Misuse::index("configstring", leading_integer(command.get(1)), MAX_CONFIGSTRINGS)
}
