//! A match with its driver and its oracles. The whole of it can be cloned at any step.

use std::collections::BTreeMap;
use std::sync::Arc;

use qvmkit_match::{Event, Exit, Halt, Match, Order, Tick};
use qvmkit_protocol::ClientNumber;
use qvmkit_syscalls::{Dismissal, HostError, Side};
use qvmkit_vm::{Edges, Fault, Program};

use crate::contract::Contract;
use crate::driver::{Driver, Plan, STARTING_FRAMES};
use crate::oracles::trajectories::{KnownTrajectories, NewTrajectory};
use crate::oracles::{self, Camera, Context, Oracle, Record, View};
use crate::probes::replay::Replay;
use crate::referee::Referee;
use crate::regions::Taken;
use crate::subject::Namer;

#[derive(Clone)]
pub(crate) struct Session {
    pub(crate) game: Match,
    pub(crate) driver: Driver,
    audience: Audience,
    pub(crate) replay: Replay,
    /// Why the mod would not play the optional scenes at the end.
    pub(crate) excuse: Option<String>,
    /// Whether the game changed the map or shut the server down.
    pub(crate) is_server_gone: bool,
}

/// A module that faulted, hung or called `trap_Error`.
#[derive(Clone)]
pub(crate) struct Stop {
    pub(crate) side: Side,
    pub(crate) fault: Arc<Fault>,
    pub(crate) time: i32,
    pub(crate) phase: Phase,
    /// The player's command that the game was running.
    pub(crate) command: Option<String>,
    /// What was new in the snapshot that cgame had just been given.
    pub(crate) trajectory: Option<NewTrajectory>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// The game has not returned from `GAME_INIT`, or cgame is drawing its loading screen.
    Loading,
    /// The first player has not begun its script.
    Starting,
    Playing,
}

/// All that watches the match.
#[derive(Clone)]
struct Audience {
    plan: Arc<Plan>,
    namer: Namer,
    cgame: Program,
    referee: Referee,
    /// Until the first player has entered, and takes it.
    camera: Option<Camera>,
    /// In the order in which their clients joined.
    observers: Vec<Observer>,
    /// Which of them has each slot.
    seats: BTreeMap<ClientNumber, usize>,
    /// When the first player begins its script, once it has entered.
    start: Option<i32>,
    stops: Vec<Stop>,
    /// Why clients were refused or dropped, and when.
    drops: Vec<(Dismissal, i32)>,
    /// The edges taken by the cgames of those who have left.
    departed: Edges,
    frames: u64,
}

/// All that watches one client.
#[derive(Clone)]
struct Observer {
    oracles: Vec<Box<dyn Oracle>>,
    context: Context,
    trajectories: KnownTrajectories,
    /// The one whose usercmds the server has come to.
    scene: Option<usize>,
}

impl Session {
    /// Plays the plan to its end, or for as long as it can be played.
    pub(crate) fn play(
        [game, cgame]: [&Program; 2],
        plan: Plan,
        referee: Referee,
        keeps_footage: bool,
    ) -> Self {
        let camera = keeps_footage.then(|| Camera::new(plan.setup.level().clone()));
        let mut session = Self::new(game, cgame, Arc::new(plan));
        (session.audience.referee, session.audience.camera) = (referee, camera);
        session.driver.wind_up();
        let end = session.game.boot().and_then(|()| session.run(Self::step));
        session.note(end);
        session.excuse_optional_scene();
        session
    }

    /// The same with no replay, and only up to the last input, from where it can [go on](Self::resume).
    pub(crate) fn begin(game: &Program, cgame: &Program, plan: Plan) -> Self {
        let mut session = Self::new(game, cgame, Arc::new(plan));
        let end = session.game.boot().and_then(|()| session.run(Self::step_or_pause));
        session.note(end);
        session
    }

    /// A clone that has played on, just as if it had begun with this longer plan.
    pub(crate) fn resume(&self, plan: Plan) -> Self {
        let mut session = self.clone();
        if !self.is_complete() {
            return session;
        }
        session.audience.plan = Arc::new(plan);
        session.driver.extend(session.audience.plan.clone());
        let end = session.run(Self::step_or_pause);
        session.note(end);
        session
    }

    /// Plays on from its last input until the server has run that.
    pub(crate) fn finish(&mut self) {
        if self.is_complete() {
            self.driver.wind_up();
            let end = self.run(Self::step_or_pause);
            self.note(end);
        }
    }

    fn run(&mut self, step: fn(&mut Self) -> Result<bool, Halt>) -> Result<(), Halt> {
        while step(self)? {}
        Ok(())
    }

    fn note(&mut self, end: Result<(), Halt>) {
        match end {
            Ok(()) => {}
            Err(Halt::Ended) => self.is_server_gone = true,
            Err(Halt::Stopped { fault, command }) => {
                let server = self.game.server();
                let mut stop = self.audience.stop(Side::Game, fault, server.time());
                stop.phase = if server.has_loaded() { stop.phase } else { Phase::Loading };
                self.audience.stops.push(Stop { command, ..stop });
            }
        }
    }

    /// A mod need not have another game type, or be able to play it on this map.
    fn excuse_optional_scene(&mut self) {
        let Some((scene, since)) = self.driver.optional_scene() else { return };
        let Audience { stops, drops, .. } = &mut self.audience;
        let is_turned_down = |stop: &Stop| {
            stop.time >= since && (stop.side == Side::Game || stop.own_words().is_some())
        };
        if !stops.iter().all(is_turned_down)
            || (stops.is_empty() && !self.is_server_gone && self.driver.had_whole_cast())
        {
            return;
        }
        let stopped = stops.first().map(|stop| {
            format!(
                "{} stopped: {}",
                stop.side,
                stop.own_words().map_or_else(|| stop.fault.to_string(), str::to_owned)
            )
        });
        let reason = stopped.unwrap_or("the game would not go on".to_owned());
        self.excuse =
            Some(format!("The match ended in the optional scene \"{scene}\", as {reason}."));
        stops.clear();
        drops.retain(|(reason, _)| matches!(reason, Dismissal::Limit(_)));
    }

    fn new(game: &Program, cgame: &Program, plan: Arc<Plan>) -> Self {
        Self {
            game: Match::new(game, &plan.setup),
            driver: Driver::new(plan.clone(), cgame),
            audience: Audience {
                plan,
                namer: Namer::new(game.module()),
                cgame: cgame.clone(),
                referee: Referee::default(),
                camera: None,
                observers: Vec::new(),
                seats: BTreeMap::new(),
                start: None,
                stops: Vec::new(),
                drops: Vec::new(),
                departed: Edges::default(),
                frames: 0,
            },
            replay: Replay::default(),
            excuse: None,
            is_server_gone: false,
        }
    }

    /// Plays one server frame. Returns whether there is another to play.
    fn step(&mut self) -> Result<bool, Halt> {
        self.replay.follow(&self.game, &self.driver);
        let goes_on = self.driver.drive(&mut self.game, &mut |tick| self.audience.observe(tick))?;
        self.audience.referee.introduce(self.driver.cast());
        self.game.step(|tick| self.audience.observe(tick))?;
        Ok(goes_on && !self.is_futile())
    }

    fn step_or_pause(&mut self) -> Result<bool, Halt> {
        let mut observe = |tick: Tick<'_>| self.audience.observe(tick);
        let goes_on = self.driver.drive(&mut self.game, &mut observe)?;
        if goes_on {
            self.game.step(observe)?;
        }
        Ok(goes_on && !self.is_futile())
    }

    /// The edges that the modules have taken since it was begun, or cloned.
    pub(crate) fn edges(&self) -> Taken {
        let (mut game, mut cgame) = (Edges::default(), self.audience.departed.clone());
        game.add(self.game.server().memory().marks());
        self.game.players().iter().for_each(|player| cgame.add(player.client().memory().marks()));
        [game, cgame]
    }

    /// Whether an oracle has found what makes all else meaningless.
    pub(crate) fn is_futile(&self) -> bool {
        self.audience.observers.iter().flat_map(|each| &each.oracles).any(|o| o.ends_match())
    }

    /// The server frames played, once for each client.
    pub(crate) fn frames(&self) -> u64 {
        self.audience.frames
    }

    /// How many have joined.
    pub(crate) fn clients(&self) -> usize {
        self.audience.observers.len()
    }

    pub(crate) fn stops(&self) -> &[Stop] {
        &self.audience.stops
    }

    pub(crate) fn drops(&self) -> &[(Dismissal, i32)] {
        &self.audience.drops
    }

    /// Whether the first player has begun its script.
    pub(crate) fn has_begun(&self) -> bool {
        self.audience.has_begun(self.game.server().time())
    }

    /// Whether the script was played to its end.
    pub(crate) fn is_complete(&self) -> bool {
        let is_cut_short = self.is_server_gone || self.is_futile() || !self.stops().is_empty();
        self.excuse.is_some() || (!is_cut_short && self.driver.had_whole_cast())
    }

    /// What the oracles have made of the match.
    pub(crate) fn conclude(&mut self, contract: &Contract) -> Record {
        let mut record = Record::default();
        for oracle in self.audience.observers.iter_mut().flat_map(|each| &mut each.oracles) {
            oracle.conclude(contract, &mut record);
        }
        let is_complete = self.is_complete() && self.excuse.is_none();
        record.observations.extend(self.audience.referee.conclude(is_complete));
        record.coverage.expectations = self.audience.referee.count();
        record
    }
}

impl Audience {
    fn observe(&mut self, tick @ Tick { server, player, event }: Tick<'_>) {
        self.referee.observe(tick, &self.namer);
        // What a scenario expects must not change what the oracles see.
        if let Event::Order(Order::Begin(_) | Order::End(_)) = event {
            return;
        }
        if let Event::Entered = event {
            let is_lead = self.observers.is_empty();
            self.start.get_or_insert(server.time() + STARTING_FRAMES * server.frame_time());
            self.seats.entry(player.number()).or_insert_with(|| {
                let mut oracles = oracles::all(is_lead);
                oracles.extend(self.camera.take().map(|camera| Box::new(camera) as _));
                self.observers.push(Observer {
                    oracles,
                    context: Context::new(self.cgame.module()),
                    trajectories: Default::default(),
                    scene: None,
                });
                self.observers.len() - 1
            });
        }
        self.frames += u64::from(matches!(event, Event::Frame));
        let mut trajectory = None;
        if let Some(observer) = self.seats.get(&player.number()).map(|&at| &mut self.observers[at])
        {
            if let Event::Order(&Order::Mark(scene)) = event {
                observer.scene = Some(scene);
            }
            observer.context.update(tick);
            let view = View {
                server,
                player,
                context: &observer.context,
                namer: &self.namer,
                plan: &self.plan,
                scene: observer.scene,
            };
            observer.oracles.iter_mut().for_each(|oracle| oracle.observe(view, event));
            trajectory = observer.trajectories.observe(view, event);
        }
        let Event::Exit(exit) = event else { return };
        self.seats.remove(&player.number());
        self.departed.add(player.client().memory().marks());
        match exit {
            Exit::Stopped(fault) => {
                let stop = self.stop(Side::Cgame, fault.clone(), server.time());
                let phase = if player.client().is_loading() { Phase::Loading } else { stop.phase };
                self.stops.push(Stop { trajectory, phase, ..stop });
            }
            Exit::Dismissed(reason) => self.drops.push((reason.clone(), server.time())),
            Exit::Left => {}
        }
    }

    fn has_begun(&self, time: i32) -> bool {
        self.start.is_some_and(|start| time > start)
    }

    fn stop(&self, side: Side, fault: Arc<Fault>, time: i32) -> Stop {
        let phase = if self.has_begun(time) { Phase::Playing } else { Phase::Starting };
        Stop { side, fault, time, phase, command: None, trajectory: None }
    }
}

impl Stop {
    /// The text with which the module stopped itself, if it did.
    pub(crate) fn own_words(&self) -> Option<&str> {
        match self.fault.host_error() {
            Some(HostError::Module(text)) => Some(text.trim()),
            _ => None,
        }
    }
}
