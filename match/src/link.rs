//! The network between the server and one client.

use std::collections::VecDeque;

use qvmkit_protocol::{Decoder, Encoder, MAX_MESSAGE, Message, UserCmd};

use crate::Order;

/// How good a client's connection is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Network {
    /// The milliseconds of a round trip.
    pub lag: i32,
    /// How many packets in a hundred are lost, in each direction.
    pub loss: u8,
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
        let packet = self.waiting.drain(..).chain([acknowledgement, Upward::UserCmd(usercmd)]);
        let due = usercmd.time.saturating_add(self.network.lag);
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
