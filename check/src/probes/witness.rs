//! The witness: a second cgame that gets the same snapshots, and predicts nothing.

use std::sync::Arc;

use qvmkit_protocol::{Message, UserCmd};
use qvmkit_syscalls::Client;
use qvmkit_vm::Fault;

use crate::stock;

#[derive(Clone)]
pub(crate) struct Witness {
    client: Client,
    /// How many of the player's events it has been sent.
    events: Option<i32>,
}

impl Witness {
    pub(crate) fn new(client: &Client) -> Self {
        let mut client = client.muted();
        client.set_cvar(stock::NO_PREDICTION, "1");
        Self { client, events: None }
    }

    pub(crate) fn client(&self) -> &Client {
        &self.client
    }

    pub(crate) fn add_usercmd(&mut self, usercmd: UserCmd) {
        self.client.add_usercmd(usercmd);
    }

    /// Draws a message's snapshot. Returns whether that has room for all the player's new events.
    ///
    /// Those that it has been sent before are wiped, so that it cannot play one twice even if cgame does.
    pub(crate) fn draw(&mut self, message: &Message, ping: i32) -> Result<bool, Fault> {
        let mut message = message.clone();
        let Some(snapshot) = message.snapshot.as_mut().map(Arc::make_mut) else { return Ok(true) };
        let (time, player) = (snapshot.time, &mut snapshot.player);
        let (sequence, room) = (player.event_sequence, player.events.len() as i32);
        let new = sequence.wrapping_sub(self.events.replace(sequence).unwrap_or(sequence));
        for old in new.clamp(0, room)..room {
            player.events[(sequence - 1 - old).rem_euclid(room) as usize] = 0;
        }
        self.client.preview(&message, ping, time)?;
        Ok((0..=room).contains(&new))
    }
}
