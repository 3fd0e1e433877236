//! A Quake 3 server and its clients, as one value.
//!
//! **This crate is internal to qvmkit**, and any release may change it.
//!
//! A [`Match`] is given each player's [`Input`] ahead of time. [`Match::step`] then plays one server
//! frame and the client frames that go with it, and tells of each thing that happens with a [`Tick`].
//! The same inputs give the same bits, and a clone plays on as its original would. A [`Playback`] is
//! a client with a demo in place of the server.
//!
//! # Time
//!
//! All times are the server's. A client's time is that of what it shows, so the whole of its lag is
//! counted on the way up: a usercmd of time `t` runs before the first frame at or after `t + lag`
//! that has not been run yet.
//!
//! A snapshot arrives just after the client has drawn the time of the one before. So the frames in
//! between have a next snapshot to interpolate to, and the last of each step is drawn at exactly the
//! server's time. A client with a [lead](Network::lead) draws its first frames without that snapshot.
//!
//! A real client's usercmd has the time of the frame before the one that first predicts it, and some
//! mods seed a shot's spread with that. So a usercmd that holds a button gets such a frame too.

#![forbid(unsafe_code)]

mod input;
mod link;
mod playback;
mod player;
mod tick;

use std::sync::{Arc, Mutex};

use qvmkit_protocol::ClientNumber;
use qvmkit_syscalls::{Client, Server, Setup, Userinfo};
use qvmkit_vm::{Fault, Program, Watcher};

pub use crate::input::{Controls, Input, Order};
pub use crate::link::Network;
use crate::link::Upward;
pub use crate::playback::{Interruption, Playback};
pub use crate::player::Player;
pub use crate::tick::{Delivery, Event, Exit, Think, Tick};

/// The number of a client that the server has refused.
const NO_SLOT: ClientNumber = ClientNumber(u8::MAX);

/// A server, and any number of clients, each with its own cgame and its own link.
#[derive(Clone)]
pub struct Match {
    server: Server,
    players: Vec<Player>,
}

/// Why a match cannot go on.
#[derive(Clone, Debug)]
pub enum Halt {
    /// The game faulted, hung or called `trap_Error`.
    Stopped {
        /// How.
        fault: Arc<Fault>,
        /// The player's command that it was running.
        command: Option<String>,
    },
    /// The game changed the map or shut the server down.
    Ended,
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Stopped { fault: fault.into(), command: None }
    }
}

impl Match {
    /// A match whose game has not been called yet.
    pub fn new(game: &Program, setup: &Setup) -> Self {
        Self { server: Server::new(game, setup), players: Vec::new() }
    }

    /// Loads the map.
    pub fn boot(&mut self) -> Result<(), Halt> {
        self.server.boot()?;
        self.check_running()
    }

    /// A clone whose calls are not traced, and whose prints are not passed on.
    #[must_use]
    pub fn muted(&self) -> Self {
        let mut clone = self.clone();
        clone.server.mute();
        clone.players.iter_mut().for_each(Player::mute);
        clone
    }

    /// The server.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// Those who have joined, and not left.
    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// A player, unless it has left.
    pub fn player(&self, number: ClientNumber) -> Option<&Player> {
        self.players.iter().find(|player| player.number() == number)
    }

    /// The same, to give input to.
    pub fn player_mut(&mut self, number: ClientNumber) -> Option<&mut Player> {
        self.players.iter_mut().find(|player| player.number() == number)
    }

    /// Shows a watcher all that the game does from now on.
    pub fn watch_game(&mut self, watcher: Arc<Mutex<dyn Watcher>>) {
        self.server.watch(watcher);
    }

    /// The time that the next step will reach, and up to which it needs input.
    pub fn next_time(&self) -> i32 {
        self.server.time().saturating_add(self.server.frame_time())
    }

    /// Connects a client, starts its cgame and lets it into the level, all in no time. If it does
    /// not get that far, a tick tells why.
    pub fn join(
        &mut self,
        cgame: &Program,
        setup: &Setup,
        userinfo: &Userinfo,
        network: Network,
        mut observe: impl FnMut(Tick<'_>),
    ) -> Result<Option<ClientNumber>, Halt> {
        let (client, time) = (Client::new(cgame, setup, userinfo), self.server.time());
        match self.server.connect(userinfo)? {
            Ok(number) => {
                let mut player = Player::new(number, client, network, time);
                player.enter(&mut self.server, &mut observe)?;
                self.players.push(player);
                self.remove_exited(&mut observe)?;
                Ok(self.player(number).map(Player::number))
            }
            Err(refusal) => {
                let player = Player::new(NO_SLOT, client, network, time);
                observe(player.tick(&self.server, Event::Exit(&Exit::Dismissed(refusal))));
                Ok(None)
            }
        }
    }

    /// Disconnects a client.
    pub fn leave(
        &mut self,
        number: ClientNumber,
        mut observe: impl FnMut(Tick<'_>),
    ) -> Result<(), Halt> {
        self.player_mut(number).into_iter().for_each(Player::quit);
        self.remove_exited(&mut observe)
    }

    /// Plays one server frame. A player whose cgame stops, or who is dropped, leaves the match to
    /// the others.
    pub fn step(&mut self, mut observe: impl FnMut(Tick<'_>)) -> Result<(), Halt> {
        let observe = &mut observe;
        while let Some((sender, item)) = self.next_arrival() {
            self.deliver(sender, item, observe)?;
        }
        self.server.frame()?;
        self.check_running()?;
        for player in &mut self.players {
            if self.server.owes_gamestate(player.number()) {
                player.enter(&mut self.server, observe)?;
            }
        }
        for player in &mut self.players {
            player.play(&mut self.server, observe);
        }
        self.remove_exited(observe)
    }

    /// The first of all that reaches the server before its next frame, with its sender's index.
    fn next_arrival(&mut self) -> Option<(usize, Upward)> {
        let arrivals = self.players.iter().enumerate();
        let arrivals =
            arrivals.filter_map(|(index, player)| Some((player.link.next_due()?, index)));
        let (_, sender) = arrivals.min().filter(|&(due, _)| due <= self.next_time())?;
        Some((sender, self.players[sender].link.take_next()?))
    }

    fn deliver(
        &mut self,
        sender: usize,
        item: Upward,
        observe: &mut dyn FnMut(Tick<'_>),
    ) -> Result<(), Halt> {
        self.players[sender].deliver(&item, &mut self.server, observe)?;
        if let Upward::Order(order @ (Order::Console(_) | Order::Set { .. })) = &item {
            let others = self.players.iter().enumerate().filter(|&(index, _)| index != sender);
            others.for_each(|(_, other)| observe(other.tick(&self.server, Event::Order(order))));
        }
        Ok(())
    }

    fn remove_exited(&mut self, observe: &mut dyn FnMut(Tick<'_>)) -> Result<(), Halt> {
        // The game may drop one player as another leaves.
        while let Some((index, exit)) = (self.players.iter().enumerate())
            .find_map(|(index, player)| Some((index, player.exit(&self.server)?)))
        {
            let player = self.players.remove(index);
            observe(player.tick(&self.server, Event::Exit(&exit)));
            self.server.disconnect(player.number())?;
        }
        Ok(())
    }

    fn check_running(&self) -> Result<(), Halt> {
        if self.server.is_running() { Ok(()) } else { Err(Halt::Ended) }
    }
}
