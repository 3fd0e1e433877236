//! What a client has received from its server, and how cgame reads it.

use qvmkit_vm::Memory;

use super::history::History;
use crate::abi::{
    GAMESTATE_TEXT, MAX_CONFIGSTRINGS, MAX_SNAPSHOT_ENTITIES, SNAPSHOT_SIZE, SnapshotHeader,
    UserCmd,
};
use crate::error::{HostError, Misuse, Stop};
use crate::services::{Cvars, Services};
use crate::text::{Words, copy_text, info_pairs, leading_integer, lossy};
use crate::traps::{Bytes, Ptr};
use crate::{Message, Snapshot, limits};

const KEPT_SNAPSHOTS: usize = 32;
const KEPT_INPUTS: usize = 64;
/// The configstring that holds the cvars which the server forces on its clients.
const SYSTEMINFO: usize = 1;

pub(super) struct Connection {
    configstrings: Vec<Vec<u8>>,
    /// Each with the number of the last command before it.
    snapshots: History<(Snapshot, i32)>,
    commands: History<Vec<u8>>,
    pub(super) inputs: History<UserCmd>,
    /// The pieces of a long configstring so far.
    pieces: Vec<u8>,
}

impl Connection {
    pub(super) fn new(configstrings: Vec<Vec<u8>>) -> Self {
        Self {
            configstrings,
            snapshots: History::new("snapshot", KEPT_SNAPSHOTS),
            commands: History::new("server command", limits::WAITING_COMMANDS.most),
            inputs: History::new("user command", KEPT_INPUTS),
            pieces: Vec::new(),
        }
    }

    pub(super) fn receive(&mut self, message: Message) {
        message.commands.into_iter().for_each(|command| self.commands.push(command));
        self.snapshots.push((message.snapshot, self.commands.newest()));
    }

    pub(super) fn apply_systeminfo(&self, cvars: &mut Cvars) -> Result<(), Misuse> {
        for (name, value) in info_pairs(&self.configstrings[SYSTEMINFO]) {
            cvars.admit(name, value)?;
            cvars.set(name, value);
        }
        Ok(())
    }

    /// The number and the time of the newest snapshot.
    pub(super) fn newest_snapshot(&self) -> (i32, i32) {
        let number = self.snapshots.newest();
        (number, self.snapshots.get(number).ok().flatten().map_or(0, |(snapshot, _)| snapshot.time))
    }

    /// Writes a `snapshot_t`, or returns false if the snapshot is no longer kept.
    pub(super) fn write_snapshot(&self, number: i32, out: &mut [u8]) -> Result<bool, Misuse> {
        let Some((snapshot, last_command)) = self.snapshots.get(number)? else { return Ok(false) };
        let &Snapshot { time, flags, player, hidden_areas, ref entities } = snapshot;
        let entities = &entities[..entities.len().min(MAX_SNAPSHOT_ENTITIES)];
        let entity_count = entities.len() as i32;
        let header = SnapshotHeader { flags, ping: 0, time, hidden_areas, player, entity_count };
        let (start, rest) = out.split_at_mut(size_of::<SnapshotHeader>());
        start.copy_from_slice(bytemuck::bytes_of(&header));
        rest[..size_of_val(entities)].copy_from_slice(bytemuck::cast_slice(entities));
        out[SNAPSHOT_SIZE - 4..].copy_from_slice(&last_command.to_le_bytes());
        Ok(true)
    }

    /// Writes a `gameState_t`: an offset for each configstring, their text, and its length.
    pub(super) fn write_gamestate(&self, out: Bytes, memory: &mut Memory) -> Result<(), Misuse> {
        let out = out.get_mut(memory);
        out.fill(0);
        let (offsets, rest) = out.split_at_mut(MAX_CONFIGSTRINGS * 4);
        let (texts, count) = rest.split_at_mut(GAMESTATE_TEXT);
        // Byte 0 is the empty string.
        let mut used = 1;
        let strings = offsets.chunks_mut(4).zip(&self.configstrings);
        for (offset, text) in strings.filter(|(_, text)| !text.is_empty()) {
            limits::GAMESTATE.check(used + text.len() + 1)?;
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
        let input = self.inputs.get(number)?.copied().unwrap_or_default();
        let is_kept = self.inputs.covers(number);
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
        let forgotten = || Misuse::other(format!("server command {number} is no longer kept"));
        let mut words = Words::split(self.commands.get(number)?.ok_or_else(forgotten)?);
        if let [b'b', b'c', b's', part @ b'0'..=b'2'] = *words.get(0) {
            if part == b'0' {
                self.pieces = [b"cs ", words.get(1), b" \""].concat();
            }
            limits::COMMAND_TEXT.check(self.pieces.len())?;
            self.pieces.extend(words.get(2));
            if part != b'2' {
                return Ok(false);
            }
            words = Words::split(&self.pieces);
        }
        match words.get(0) {
            b"disconnect" => return Err(HostError::Disconnected(lossy(words.get(1))).into()),
            b"map_restart" => self.inputs.iter_mut().for_each(|input| *input = UserCmd::default()),
            b"cs" => {
                let index = Misuse::index(
                    "configstring",
                    leading_integer(words.get(1)),
                    MAX_CONFIGSTRINGS,
                )?;
                self.configstrings[index] = words.join_from(2);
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
