//! One client, with its link and the input that it has yet to act on.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use qvmkit_protocol::{ClientNumber, Message, Snapshot, UserCmd};
use qvmkit_syscalls::{Client, ClientLimit, Dismissal, Server};
use qvmkit_vm::{Fault, Watcher};

use crate::Controls;
use crate::link::{Link, Network, Upward};
use crate::{Delivery, Event, Exit, Halt, Input, Think, Tick};

/// A client draws so many frames for each snapshot, whatever its frame rate.
const FEWEST_FRAMES: i32 = 2;
const MOST_FRAMES: i32 = 6;

/// A client in a match.
#[derive(Clone)]
pub struct Player {
    number: ClientNumber,
    client: Client,
    pub(crate) link: Link,
    /// Each with the time at which it is done.
    inputs: VecDeque<(i32, Input)>,
    clock: i32,
    /// The time of the last frame, once there has been a snapshot to draw.
    drawn: Option<i32>,
    /// The message with its last gamestate.
    gamestate: Message,
    delivery: Option<Delivery>,
    /// Why the client has given up.
    failure: Option<Exit>,
}

impl Player {
    pub(crate) fn new(number: ClientNumber, client: Client, network: Network, time: i32) -> Self {
        let (link, inputs) = (Link::new(network, number.0.into()), VecDeque::new());
        Self {
            number,
            client,
            link,
            inputs,
            clock: time,
            drawn: None,
            gamestate: Message::default(),
            delivery: None,
            failure: None,
        }
    }

    /// Its slot on the server.
    pub fn number(&self) -> ClientNumber {
        self.number
    }

    /// Its client, and so its cgame.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Shows a watcher all that its cgame does from now on.
    pub fn watch(&mut self, watcher: Arc<Mutex<dyn Watcher>>) {
        self.client.watch(watcher);
    }

    /// How good its connection is.
    pub fn network(&self) -> Network {
        self.link.network
    }

    /// The message from which its cgame was last started.
    pub fn gamestate(&self) -> &Message {
        &self.gamestate
    }

    /// The last message with a snapshot that has arrived.
    pub fn delivery(&self) -> Option<&Delivery> {
        self.delivery.as_ref()
    }

    /// That snapshot.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.delivery.as_ref()?.message.snapshot.as_deref()
    }

    /// The time up to which it has been given input.
    pub fn clock(&self) -> i32 {
        self.clock
    }

    /// How many commands it has yet to type, or to have acknowledged.
    pub fn pending_commands(&self) -> usize {
        let untyped = self.inputs.iter().filter(|(_, input)| matches!(input, Input::Type(_)));
        untyped.count() + self.client.unacknowledged_commands()
    }

    /// Gives it what to do next.
    pub fn give(&mut self, input: Input) {
        if let Input::Hold(_, ms) = input {
            self.clock = self.clock.saturating_add(ms);
        }
        self.inputs.push_back((self.clock, input));
    }

    pub(crate) fn tick<'a>(&'a self, server: &'a Server, event: Event<'a>) -> Tick<'a> {
        Tick { server, player: self, event }
    }

    pub(crate) fn mute(&mut self) {
        self.client.mute();
    }

    pub(crate) fn quit(&mut self) {
        self.failure = Some(Exit::Left);
    }

    pub(crate) fn exit(&self, server: &Server) -> Option<Exit> {
        self.failure.clone().or_else(|| server.dismissal(self.number).cloned().map(Exit::Dismissed))
    }

    /// Takes the gamestate and enters the level. What cgame says as it starts reaches the game
    /// before `CLIENT_BEGIN` does.
    pub(crate) fn enter(
        &mut self,
        server: &mut Server,
        observe: &mut dyn FnMut(Tick<'_>),
    ) -> Result<(), Halt> {
        let greetings = match self.start_cgame(server) {
            Ok(greetings) => greetings,
            Err(exit) => {
                self.failure = Some(exit);
                return Ok(());
            }
        };
        for text in greetings {
            self.deliver(&Upward::Command(text), server, observe)?;
        }
        server.acknowledge(self.number, self.client.last_server_command(), self.link.network.lag);
        server.think(self.number, UserCmd { time: server.time(), ..UserCmd::default() })?;
        observe(self.tick(server, Event::Entered));
        Ok(())
    }

    /// Returns the commands that it has for the server.
    fn start_cgame(&mut self, server: &mut Server) -> Result<Vec<String>, Exit> {
        let gamestate = server.message(self.number).and_then(|sent| self.link.send_down(&sent));
        let too_long = Exit::Dismissed(Dismissal::Limit(ClientLimit::Gamestate));
        self.gamestate = gamestate.ok_or(too_long)?;
        self.client.receive(&self.gamestate, self.link.network.lag);
        (self.drawn, self.delivery) = (None, None);
        self.client.init()?;
        self.client.draw_loading_screen()?;
        Ok(self.client.take_client_commands()?)
    }

    /// Hands the server something that this client has sent.
    pub(crate) fn deliver(
        &mut self,
        item: &Upward,
        server: &mut Server,
        observe: &mut dyn FnMut(Tick<'_>),
    ) -> Result<(), Halt> {
        let state = |server: &Server| server.player(self.number).unwrap_or_default();
        match *item {
            Upward::UserCmd(command) => {
                let before = state(server);
                server.think(self.number, command)?;
                let think = Think { command, before, after: state(server) };
                observe(self.tick(server, Event::Think(&think)));
            }
            Upward::Command(ref text) => {
                let stopped = |fault: Fault| Halt::Stopped {
                    fault: fault.into(),
                    command: Some(text.clone()),
                };
                server.client_command(self.number, text).map_err(stopped)?;
                observe(self.tick(server, Event::Command(text)));
            }
            Upward::Order(ref order) => {
                order.carry_out(server, self.number)?;
                observe(self.tick(server, Event::Order(order)));
            }
            Upward::Acknowledgement { message, command } => {
                self.link.encoder.acknowledge(message);
                server.acknowledge(self.number, command, self.link.network.lag);
            }
        }
        Ok(())
    }

    /// Takes the snapshot of the frame that the server has just run, and plays up to its time.
    pub(crate) fn play(&mut self, server: &mut Server, observe: &mut dyn FnMut(Tick<'_>)) {
        if self.exit(server).is_none() {
            observe(self.tick(server, Event::Frame));
            self.failure = self.draw_frames(server, observe).err().map(Exit::from);
        }
    }

    fn receive(&mut self, server: &mut Server, observe: &mut dyn FnMut(Tick<'_>)) {
        let Some(sent) = server.message(self.number) else { return };
        let Some(message) = self.link.send_down(&sent) else { return };
        let known = self.client.last_server_command();
        let repeats = message.commands.partition_point(|command| command.number <= known);
        let truncations = sent.snapshot.map(|whole| whole.truncations()).unwrap_or_default();
        self.delivery = Some(Delivery { message: message.clone(), repeats, truncations });
        observe(self.tick(server, Event::Arrived));
        self.client.receive(&message, self.link.network.lag);
    }

    fn draw_frames(
        &mut self,
        server: &mut Server,
        observe: &mut dyn FnMut(Tick<'_>),
    ) -> Result<(), Fault> {
        let Network { lead, fps, .. } = self.link.network;
        let (end, start) = (server.time(), self.drawn.unwrap_or(server.time()));
        let frames = ((end - start) / (1000 / fps)).clamp(FEWEST_FRAMES, MOST_FRAMES);
        let mut is_awaited = true;
        for time in (1..=frames).map(|frame| end - (end - start) / frames * (frames - frame)) {
            if is_awaited && (time >= start + lead || time == end) {
                is_awaited = false;
                self.receive(server, observe);
            }
            while let Some((at, input)) = self.inputs.pop_front_if(|(at, _)| *at <= time) {
                if matches!(input, Input::Hold(Controls { buttons: 1.., .. }, _)) {
                    self.draw(at, server, observe)?;
                }
                self.act(at, input, server, observe)?;
            }
            self.draw(time, server, observe)?;
        }
        Ok(())
    }

    fn draw(
        &mut self,
        time: i32,
        server: &Server,
        observe: &mut dyn FnMut(Tick<'_>),
    ) -> Result<(), Fault> {
        if self.delivery.is_some() && self.drawn < Some(time) {
            self.drawn = Some(time);
            self.client.draw(time)?;
            self.send_commands()?;
            observe(self.tick(server, Event::Drawn(time)));
        }
        Ok(())
    }

    fn act(
        &mut self,
        time: i32,
        input: Input,
        server: &Server,
        observe: &mut dyn FnMut(Tick<'_>),
    ) -> Result<(), Fault> {
        match input {
            Input::Hold(controls, _) => {
                // A cgame that never chooses a weapon leaves the player with the one that it has.
                let held = self.snapshot().map_or(0, |snapshot| snapshot.player.weapon as u8);
                let usercmd = controls.usercmd(time, self.client.weapon().unwrap_or(held));
                self.client.add_usercmd(usercmd);
                let message = self.delivery.as_ref().map_or(0, |last| last.message.number);
                let command = self.client.last_server_command();
                self.link.send_up(usercmd, Upward::Acknowledgement { message, command });
                observe(self.tick(server, Event::Input(usercmd)));
            }
            Input::Type(text) => {
                self.client.console_command(&text)?;
                self.send_commands()?;
            }
            Input::Order(order) => self.link.add_to_packet(Upward::Order(order)),
        }
        Ok(())
    }

    fn send_commands(&mut self) -> Result<(), Fault> {
        for text in self.client.take_client_commands()? {
            self.link.add_to_packet(Upward::Command(text));
        }
        Ok(())
    }
}
