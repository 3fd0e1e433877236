//! From messages to bits and back. Each end of a connection remembers the last snapshots, as the
//! next is sent as its changes from one of them.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::bits::{Reader, Writer};
use crate::{
    ClientNumber, Command, EntityNumber, EntityState, Gamestate, KEPT_SNAPSHOTS, MAX_CLIENTS,
    MAX_CONFIGSTRINGS, Message, Snapshot,
};

/// The operations of a message, and the entries of a gamestate.
mod op {
    pub(super) const NOTHING: u8 = 1;
    pub(super) const GAMESTATE: u8 = 2;
    pub(super) const CONFIGSTRING: u8 = 3;
    pub(super) const BASELINE: u8 = 4;
    pub(super) const COMMAND: u8 = 5;
    pub(super) const SNAPSHOT: u8 = 7;
    pub(super) const END: u8 = 8;
    pub(super) const SPEEX: u8 = 9;
    pub(super) const OPUS: u8 = 10;
}

/// Servers leave a margin to what a client keeps.
const OLDEST_BASE: i32 = 28;

/// Why bits are not a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// They end too soon.
    #[error("the message is cut off")]
    CutOff,
    /// They hold the one pattern that is no byte's code.
    #[error("the message holds bits that stand for no byte")]
    NoSuchCode,
    /// They hold this sort of number, with a value that it cannot have.
    #[error("the message holds the {0} {1}, which is out of range")]
    OutOfRange(&'static str, i32),
}

/// What a snapshot can be sent relative to.
#[derive(Clone, Default)]
struct Bases {
    gamestate: Option<Arc<Gamestate>>,
    /// Each with its message's number.
    snapshots: VecDeque<(i32, Arc<Snapshot>)>,
}

impl Bases {
    fn remember(&mut self, message: &Message) {
        if message.gamestate.is_some() {
            *self = Self { gamestate: message.gamestate.clone(), ..Self::default() };
        }
        self.snapshots.extend(message.snapshot.clone().map(|snapshot| (message.number, snapshot)));
        self.snapshots.drain(..self.snapshots.len().saturating_sub(KEPT_SNAPSHOTS));
    }

    fn snapshot(&self, number: i32) -> Option<&Snapshot> {
        self.snapshots.iter().rfind(|(kept, _)| *kept == number).map(|(_, snapshot)| &**snapshot)
    }

    fn baseline(&self, number: EntityNumber) -> EntityState {
        let baseline = self.gamestate.as_ref().and_then(|state| find(&state.baselines, number));
        baseline.copied().unwrap_or_else(|| zeroed(number))
    }
}

fn find(entities: &[EntityState], number: EntityNumber) -> Option<&EntityState> {
    entities.binary_search_by_key(&number, |state| state.number).ok().map(|at| &entities[at])
}

fn zeroed(number: EntityNumber) -> EntityState {
    EntityState { number, ..EntityState::default() }
}

/// The server's end of a connection.
#[derive(Clone, Default)]
pub struct Encoder {
    bases: Bases,
    acknowledged: i32,
}

impl Encoder {
    /// Notes that the client has this message, so that later snapshots may rest on it.
    pub fn acknowledge(&mut self, number: i32) {
        self.acknowledged = number;
    }

    /// The message in the shortest form that the client can read. It may be longer than
    /// [`MAX_MESSAGE`](crate::MAX_MESSAGE).
    pub fn encode(&mut self, message: &Message) -> Vec<u8> {
        let mut out = Writer::default();
        out.value(message.acknowledged, 32);
        for Command { number, text } in &message.commands {
            out.value(op::COMMAND.into(), 8);
            out.value(*number, 32);
            out.text(text);
        }
        if let Some(gamestate) = &message.gamestate {
            write_gamestate(&mut out, gamestate);
        }
        if let Some(snapshot) = &message.snapshot {
            self.write_snapshot(&mut out, message.number, snapshot);
        }
        out.value(op::END.into(), 8);
        self.bases.remember(message);
        out.finish()
    }

    fn write_snapshot(&self, out: &mut Writer, number: i32, snapshot: &Snapshot) {
        let distance = number - self.acknowledged;
        let base = self.bases.snapshot(self.acknowledged).filter(|_| distance <= OLDEST_BASE);
        out.value(op::SNAPSHOT.into(), 8);
        out.value(snapshot.time, 32);
        out.value(base.map_or(0, |_| distance), 8);
        out.value(snapshot.flags, 8);
        let areas = snapshot.hidden_areas.iter().rposition(|&byte| byte != 0).unwrap_or(0) + 1;
        out.value(areas as i32, 8);
        snapshot.hidden_areas[..areas].iter().for_each(|&byte| out.value(byte.into(), 8));

        let nothing = Snapshot::default();
        let base = base.unwrap_or(&nothing);
        out.player(&base.player, &snapshot.player);
        let mut old = base.entities.iter().peekable();
        for new in &snapshot.entities {
            while let Some(gone) = old.next_if(|old| old.number < new.number) {
                out.removal(gone.number);
            }
            match old.next_if(|old| old.number == new.number) {
                Some(old) => out.entity_if_changed(old, new),
                None => out.entity(&self.bases.baseline(new.number), new),
            }
        }
        old.for_each(|gone| out.removal(gone.number));
        out.entity_number(EntityNumber::NONE);
    }
}

fn write_gamestate(out: &mut Writer, gamestate: &Gamestate) {
    const CHECKSUM_FEED: i32 = 0;
    out.value(op::GAMESTATE.into(), 8);
    out.value(gamestate.last_command, 32);
    for (index, text) in (0..).zip(&gamestate.configstrings).filter(|(_, text)| !text.is_empty()) {
        out.value(op::CONFIGSTRING.into(), 8);
        out.value(index, 16);
        out.text(text);
    }
    for baseline in &gamestate.baselines {
        out.value(op::BASELINE.into(), 8);
        out.entity(&zeroed(baseline.number), baseline);
    }
    out.value(op::END.into(), 8);
    out.value(gamestate.client.into(), 32);
    out.value(CHECKSUM_FEED, 32);
}

/// The client's end of a connection.
#[derive(Clone, Default)]
pub struct Decoder {
    bases: Bases,
}

impl Decoder {
    /// Reads the message that has this number.
    pub fn decode(&mut self, number: i32, bytes: &[u8]) -> Result<Message, DecodeError> {
        let mut bits = Reader::new(bytes);
        let mut message = Message { number, acknowledged: bits.value(32)?, ..Message::default() };
        loop {
            match bits.byte()? {
                op::NOTHING => {}
                op::COMMAND => {
                    message.commands.push(Command { number: bits.value(32)?, text: bits.text()? });
                }
                op::GAMESTATE => message.gamestate = Some(read_gamestate(&mut bits)?.into()),
                op::SNAPSHOT => {
                    message.snapshot = self.read_snapshot(&mut bits, number)?.map(Arc::new);
                }
                op::SPEEX | op::OPUS => skip_voice(&mut bits)?,
                op::END => break,
                other => return Err(DecodeError::OutOfRange("operation", other.into())),
            }
        }
        self.bases.remember(&message);
        Ok(message)
    }

    /// One whose base is not held is read to its end, and dropped.
    fn read_snapshot(
        &self,
        bits: &mut Reader<'_>,
        number: i32,
    ) -> Result<Option<Snapshot>, DecodeError> {
        let (time, distance, flags) = (bits.value(32)?, bits.value(8)?, bits.value(8)?);
        let mut hidden_areas = [0; 32];
        let areas = index(bits.value(8)?, hidden_areas.len() + 1, "area count")?;
        for byte in &mut hidden_areas[..areas] {
            *byte = bits.byte()?;
        }

        let nothing = Snapshot::default();
        let held = match distance {
            // A client takes a base before the first message for none.
            _ if distance == 0 || number <= distance => Some(&nothing),
            _ if distance > KEPT_SNAPSHOTS as i32 => None,
            _ => self.bases.snapshot(number - distance),
        };
        let base = held.unwrap_or(&nothing);
        let player = bits.player(base.player)?;
        let mut entities = Vec::with_capacity(base.entities.len());
        let (mut old, mut last) = (base.entities.iter().copied().peekable(), None);
        loop {
            let number = bits.entity_number()?;
            if last.replace(number) >= Some(number) {
                return Err(DecodeError::OutOfRange("entity number", number.0));
            }
            entities.extend(std::iter::from_fn(|| old.next_if(|old| old.number < number)));
            if number == EntityNumber::NONE {
                return Ok(held.map(|_| Snapshot { time, flags, hidden_areas, player, entities }));
            }
            let start = old.next_if(|old| old.number == number);
            entities.extend(bits.entity(start.unwrap_or_else(|| self.bases.baseline(number)))?);
        }
    }
}

fn read_gamestate(bits: &mut Reader<'_>) -> Result<Gamestate, DecodeError> {
    let last_command = bits.value(32)?;
    let (mut configstrings, mut baselines) = (vec![Vec::new(); MAX_CONFIGSTRINGS], Vec::new());
    loop {
        match bits.byte()? {
            op::CONFIGSTRING => {
                let index = index(bits.value(16)?, MAX_CONFIGSTRINGS, "configstring")?;
                configstrings[index] = bits.text()?;
            }
            op::BASELINE => {
                let number = bits.entity_number()?;
                baselines.extend(bits.entity(zeroed(number))?);
            }
            op::END => break,
            other => return Err(DecodeError::OutOfRange("gamestate entry", other.into())),
        }
    }
    baselines.sort_by_key(|baseline| baseline.number);
    let client = ClientNumber(index(bits.value(32)?, MAX_CLIENTS, "client number")? as u8);
    let _checksum_feed = bits.value(32)?;
    Ok(Gamestate { client, last_command, configstrings, baselines })
}

fn skip_voice(bits: &mut Reader<'_>) -> Result<(), DecodeError> {
    // The sender, the generation, the sequence and the number of frames.
    [16, 8, 32, 8].into_iter().try_for_each(|width| bits.value(width).map(drop))?;
    let (length, _flags) = (bits.value(16)?, bits.value(2)?);
    (0..length).try_for_each(|_| bits.byte().map(drop))
}

fn index(value: i32, len: usize, what: &'static str) -> Result<usize, DecodeError> {
    let index = usize::try_from(value).ok().filter(|&index| index < len);
    index.ok_or(DecodeError::OutOfRange(what, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn voice_is_passed_over() {
        let mut out = Writer::default();
        let header = [(0, 32), (op::OPUS.into(), 8), (5, 16), (1, 8), (77, 32), (2, 8)];
        let rest = [(2, 16), (3, 2), (200, 8), (8, 8), (op::COMMAND.into(), 8), (9, 32)];
        header.into_iter().chain(rest).for_each(|(value, width)| out.value(value, width));
        out.text(b"hi");
        out.value(op::END.into(), 8);
        let message = Decoder::default().decode(1, &out.finish()).unwrap();
        assert_eq!(message.commands, [Command { number: 9, text: b"hi".to_vec() }]);
    }
}
