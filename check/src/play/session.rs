//! A server and one client, with a lag between them.
//!
//! cgame draws once for each snapshot, at exactly the snapshot's time: only then does the server
//! have positions to compare with. What the player does reaches the server one lag later, so that
//! cgame always has commands to predict.

use std::collections::VecDeque;
use std::rc::Rc;

use qvmkit_syscalls::abi::{ClientNumber, PlayerState, UserCmd};
use qvmkit_syscalls::{Client, Message, Server, Setup, Side, Userinfo};
use qvmkit_vm::Fault;
use qvmkit_world::Vec3;

use super::target::Target;
use super::{Halt, Modules, Stopped};
use crate::observe::layout::{self, Growth};
use crate::observe::{Observer, Think};

/// Something on its way to the server.
pub(super) enum Order {
    Move(UserCmd),
    ClientCommand(String),
    ConsoleCommand(String),
    Set {
        cvar: String,
        value: String,
    },
    /// Writes to the player's state, which needs no cheat and no help from the mod.
    Edit(Edit),
    /// Brings in a second player at a place, or with `None` sends it away.
    Target(Option<Vec3>),
    /// Tells the observer, in step with the commands.
    EnterScene {
        name: Rc<str>,
        index: Option<usize>,
    },
}

pub(super) enum Edit {
    Place(Vec3),
    Push(Vec3),
    Grant { stat: usize, weapon: u8 },
}

pub(super) struct Session {
    server: Server,
    client: Client,
    player: ClientNumber,
    userinfo: Userinfo,
    target: Option<Target>,
    observer: Observer,
    lag: i32,
    /// The time of the player's last command.
    clock: i32,
    /// Orders, each with the time at which it was given.
    uplink: VecDeque<(i32, Order)>,
    /// A measure of cgame's layout that its handling of entities is yet to confirm.
    suspicion: Option<Growth>,
}

impl Session {
    /// Boots the server, connects the player and starts cgame.
    pub(super) fn start(
        modules: Modules<'_>,
        setup: &Setup,
        userinfo: &Userinfo,
        lag: i32,
    ) -> Result<Self, Halt> {
        let mut server = Server::new(modules.game, setup);
        server.boot().map_err(|fault| Stopped {
            is_loading: !server.has_loaded(),
            ..Stopped::new(Side::Game, fault)
        })?;
        if !server.is_running() {
            return Err(Halt::ServerGone);
        }
        let connection = server.connect(userinfo).map_err(Halt::stopped(Side::Game))?;
        let gamestate = connection.map_err(|refusal| Halt::Refused(refusal.0))?;
        let (player, clock) = (gamestate.client, server.time());
        let spawn = UserCmd { time: clock, ..UserCmd::default() };
        server.think(player, spawn).map_err(Halt::stopped(Side::Game))?;

        let client = Client::new(modules.cgame, setup, gamestate);
        let observer =
            Observer::new(player, setup.level(), modules.game.module(), modules.cgame.module());
        let mut session = Self {
            server,
            client,
            player,
            userinfo: userinfo.clone(),
            target: None,
            observer,
            lag,
            clock,
            uplink: VecDeque::new(),
            suspicion: None,
        };
        session.check_layouts()?;
        Ok(session)
    }

    pub(super) fn server(&self) -> &Server {
        &self.server
    }

    pub(super) fn observer(&self) -> &Observer {
        &self.observer
    }

    pub(super) fn observer_mut(&mut self) -> &mut Observer {
        &mut self.observer
    }

    pub(super) fn into_observer(self) -> Observer {
        self.observer
    }

    pub(super) fn clock(&self) -> i32 {
        self.clock
    }

    /// How long it takes at most to see the effect of an order.
    pub(super) fn round_trip(&self) -> i32 {
        self.lag + 2 * self.server.frame_time()
    }

    /// The player as the server has it now.
    pub(super) fn player(&self) -> PlayerState {
        self.server.player(self.player).unwrap_or_default()
    }

    pub(super) fn order(&mut self, order: Order) {
        self.uplink.push_back((self.clock, order));
    }

    /// Types a command at the client's console. What cgame does not know goes to the server.
    pub(super) fn type_command(&mut self, text: &str) -> Result<(), Halt> {
        self.client.console_command(text).map_err(Halt::stopped(Side::Cgame))?;
        self.forward_client_commands();
        Ok(())
    }

    /// Runs the frames that come before a command's time, and then gives the command.
    pub(super) fn give(&mut self, command: UserCmd) -> Result<(), Halt> {
        while self.server.time() + self.server.frame_time() < command.time {
            self.frame()?;
        }
        self.clock = command.time;
        self.client.add_command(command);
        self.observer.command_given(command);
        self.order(Order::Move(command));
        Ok(())
    }

    /// Lets cgame read snapshots with no entities, which no wrong layout can make it trip over.
    fn check_layouts(&mut self) -> Result<(), Halt> {
        const EMPTY_SNAPSHOTS: usize = 3;
        let drawn = self.client.init().map_err(Halt::stopped(Side::Cgame)).and_then(|()| {
            (0..EMPTY_SNAPSHOTS).try_for_each(|_| {
                let mut message = self.server_frame()?;
                message.snapshot.entities.clear();
                self.draw(message)
            })
        });
        self.clock = self.server.time();
        let growth = Growth::measure(&self.server, self.player, &self.client);
        if growth.is_certain() || (growth.is_suspected() && drawn.is_err()) {
            return Err(Halt::Layout(growth));
        }
        self.suspicion = growth.is_suspected().then_some(growth);
        drawn
    }

    fn frame(&mut self) -> Result<(), Halt> {
        let due = self.server.time() + self.server.frame_time() - self.lag;
        while let Some((_, order)) = self.uplink.pop_front_if(|(given, _)| *given <= due) {
            self.deliver(order)?;
        }
        if let Some(target) = &mut self.target {
            target.stand(&mut self.server).map_err(Halt::stopped(Side::Game))?;
        }
        let message = self.server_frame()?;
        let received = self.observer.sending(&self.server, &message);
        let mut drawn = self.draw(received);
        if let Some(growth) = self.suspicion {
            match layout::read_entities(&self.client, &message.snapshot.entities) {
                Some(true) if drawn.is_ok() => self.suspicion = None,
                None if drawn.is_ok() => {}
                _ => return Err(Halt::Layout(growth)),
            }
        }
        if let Err(Halt::Stopped(stop)) = &mut drawn {
            stop.novelty = self.observer.novelty(&self.server, &message);
        }
        drawn?;
        self.observer.drawn(&self.server, &message, &self.client);
        Ok(())
    }

    fn server_frame(&mut self) -> Result<Message, Halt> {
        self.server.frame().map_err(Halt::stopped(Side::Game))?;
        if !self.server.is_running() {
            return Err(Halt::ServerGone);
        }
        self.server.message(self.player).ok_or_else(|| {
            Halt::Refused(self.server.drop_reason(self.player).unwrap_or_default().to_owned())
        })
    }

    fn draw(&mut self, message: Message) -> Result<(), Halt> {
        let time = message.snapshot.time;
        self.client.receive(message);
        self.client.draw(time).map_err(Halt::stopped(Side::Cgame))?;
        self.forward_client_commands();
        Ok(())
    }

    fn forward_client_commands(&mut self) {
        for text in self.client.take_client_commands() {
            self.order(Order::ClientCommand(text));
        }
    }

    fn deliver(&mut self, order: Order) -> Result<(), Halt> {
        let game_stopped = Halt::stopped(Side::Game);
        match order {
            Order::Move(command) => {
                let before = self.player();
                self.server.think(self.player, command).map_err(game_stopped)?;
                let think = Think { command, before, after: self.player() };
                self.observer.command_run(&self.server, &think);
                return Ok(());
            }
            Order::EnterScene { name, index } => self.observer.enter_scene(name, index),
            Order::ClientCommand(text) => {
                let done = self.server.client_command(self.player, &text);
                let command = Some(text);
                done.map_err(|fault| Stopped { command, ..Stopped::new(Side::Game, fault) })?
            }
            Order::ConsoleCommand(text) => {
                self.server.console_command(&text).map_err(game_stopped)?
            }
            Order::Target(place) => self.set_target(place).map_err(game_stopped)?,
            Order::Set { cvar, value } => self.server.set_cvar(&cvar, &value),
            Order::Edit(edit) => {
                self.server.set_player(self.player, &edit.applied_to(self.player()))
            }
        }
        self.observer.interfere();
        Ok(())
    }

    fn set_target(&mut self, place: Option<Vec3>) -> Result<(), Fault> {
        if let Some(target) = self.target.take() {
            target.leave(&mut self.server)?;
        }
        if let Some(origin) = place {
            self.observer.has_had_company = true;
            self.target = Target::join(&mut self.server, &self.userinfo, origin)?;
        }
        Ok(())
    }
}

impl Edit {
    fn applied_to(self, mut player: PlayerState) -> PlayerState {
        const ROUNDS: i32 = 200;
        match self {
            Self::Place(origin) => (player.origin, player.velocity) = (origin, Vec3::ZERO),
            Self::Push(velocity) => player.velocity = velocity,
            Self::Grant { stat, weapon } => {
                if let Some(ammo) = player.ammo.get_mut(usize::from(weapon)) {
                    *ammo = ROUNDS;
                    // In this form the last bit crosses the wire unharmed.
                    player.stats[stat] = ((player.stats[stat] | 1 << weapon) as i16).into();
                }
            }
        }
        player
    }
}
