//! The network between the server and one client.

use std::collections::VecDeque;

use qvmkit_protocol::{Decoder, Encoder, MAX_MESSAGE, Message, UserCmd};

use crate::Order;

/// How good a client's connection is, and how the client keeps time.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    /// The milliseconds of a round trip.
    pub lag: i32,
    /// A packet to the server takes up to so many more.
    pub jitter: i32,
    /// How many packets in a hundred are lost, in each direction.
    pub loss: u8,
    /// For so many milliseconds the client draws past each snapshot before it has the next.
    pub lead: i32,
    /// The frames that it draws in a second, within bounds for each snapshot.
    pub fps: i32,
}

impl Default for Network {
    fn default() -> Self {
        Self { lag: 0, jitter: 0, loss: 0, lead: 0, fps: 60 }
    }
}

impl Network {
    /// That of the slowest packet.
    pub fn longest_lag(self) -> i32 {
        self.lag + self.jitter
    }
}

/// Something on its way to the server.
#[derive(Clone)]
pub(crate) enum Upward {
    UserCmd(UserCmd),
    Command(String),
    Order(Order),
    /// The numbers of the last message and of the last command that the client has.
    Acknowledgement {
        message: i32,
        command: i32,
    },
}

#[derive(Clone)]
pub(crate) struct Link {
    pub(crate) network: Network,
    dice: fastrand::Rng,
    pub(crate) encoder: Encoder,
    decoder: Decoder,
    /// What goes in the next packet.
    waiting: Vec<Upward>,
    /// Each with the time at which it arrives.
    under_way: VecDeque<(i32, Upward)>,
}

impl Link {
    pub(crate) fn new(network: Network, seed: u64) -> Self {
        let (encoder, decoder) = Default::default();
        let dice = fastrand::Rng::with_seed(seed);
        Self { network, dice, encoder, decoder, waiting: Vec::new(), under_way: VecDeque::new() }
    }

    /// Takes a message to the client, unless it is lost or too long. A gamestate is never lost, as
    /// a server would send it again.
    pub(crate) fn send_down(&mut self, message: &Message) -> Option<Message> {
        let bytes = self.encoder.encode(message);
        if bytes.len() > MAX_MESSAGE || (message.gamestate.is_none() && self.loses_packet()) {
            return None;
        }
        Some(self.decoder.decode(message.number, &bytes).expect("the encoder wrote it"))
    }

    pub(crate) fn add_to_packet(&mut self, item: Upward) {
        self.waiting.push(item);
    }

    /// Sends a packet that ends with this usercmd. If it is lost, the next repeats all that is
    /// reliable, and this one usercmd.
    pub(crate) fn send_up(&mut self, usercmd: UserCmd, acknowledgement: Upward) {
        if self.loses_packet() {
            self.waiting.retain(|item| !matches!(item, Upward::UserCmd(_)));
            self.waiting.push(Upward::UserCmd(usercmd));
            return;
        }
        let Network { lag, jitter, .. } = self.network;
        let delay = if jitter == 0 { lag } else { lag + self.dice.i32(0..=jitter) };
        // No packet overtakes another.
        let last = self.under_way.back().map_or(0, |&(due, _)| due);
        let due = usercmd.time.saturating_add(delay).max(last);
        let packet = self.waiting.drain(..).chain([acknowledgement, Upward::UserCmd(usercmd)]);
        self.under_way.extend(packet.map(|item| (due, item)));
    }

    pub(crate) fn next_due(&self) -> Option<i32> {
        self.under_way.front().map(|&(due, _)| due)
    }

    pub(crate) fn take_next(&mut self) -> Option<Upward> {
        self.under_way.pop_front().map(|(_, item)| item)
    }

    fn loses_packet(&mut self) -> bool {
        self.dice.u8(..100) < self.network.loss
    }
}
