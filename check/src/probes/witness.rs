//! The witness: a second cgame that gets the same snapshots, and predicts nothing.

use std::sync::Arc;

use qvmkit_protocol::{Message, UserCmd};
use qvmkit_syscalls::Client;
use qvmkit_vm::Fault;

use super::shadow::{Frame, Shadow};
use crate::stock;

#[derive(Clone)]
pub(crate) struct Witness {
    shadow: Shadow,
    /// Those since the last message.
    usercmds: Vec<UserCmd>,
    /// How many of the player's events it has been sent.
    events: Option<i32>,
}

impl Witness {
    pub(crate) fn new(client: &Client) -> Self {
        let mut client = client.muted();
        client.set_cvar(stock::NO_PREDICTION, "1");
        Self { shadow: Shadow::new(client), usercmds: Vec::new(), events: None }
    }

    pub(crate) fn add_usercmd(&mut self, usercmd: UserCmd) {
        self.usercmds.push(usercmd);
    }

    /// Begins to draw a message's snapshot. Returns whether that has room for all the player's new events.
    ///
    /// Those that it has been sent before are wiped, so that it cannot play one twice even if cgame does.
    pub(crate) fn show(&mut self, message: &Message, ping: i32) -> bool {
        let mut message = message.clone();
        let Some(snapshot) = message.snapshot.as_mut().map(Arc::make_mut) else { return true };
        let (time, player) = (snapshot.time, &mut snapshot.player);
        let (sequence, room) = (player.event_sequence, player.events.len() as i32);
        let new = sequence.wrapping_sub(self.events.replace(sequence).unwrap_or(sequence));
        for old in new.clamp(0, room)..room {
            player.events[(sequence - 1 - old).rem_euclid(room) as usize] = 0;
        }
        let usercmds = std::mem::take(&mut self.usercmds);
        self.shadow.draw(Frame { usercmds, message, ping, time });
        (0..=room).contains(&new)
    }

    /// Hands over its client, if that has drawn a snapshot since the last time.
    pub(crate) fn testify(&self, listen: impl FnOnce(&Client)) -> Result<(), Arc<Fault>> {
        self.shadow.look(listen).map(drop)
    }
}
