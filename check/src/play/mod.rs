//! Playing a scenario: a pilot gives orders to a session, which an observer watches.

mod armoury;
mod lessons;
mod pilot;
mod session;
mod stations;
mod target;
mod wants;

use qvmkit_syscalls::{HostError, Setup, Side, Userinfo, blames_module};
use qvmkit_vm::{Fault, Program};

use self::armoury::Armoury;
use self::lessons::Lessons;
use self::pilot::Pilot;
use self::session::Session;
use self::stations::Stations;
pub use self::stations::is_playable;
pub(crate) use self::wants::Want;
use crate::error::{Cause, CheckError};
use crate::observe::layout::Growth;
use crate::observe::{Novelty, Observer};
use crate::scenario::Script;
use crate::shared_code::SharedCode;

#[derive(Clone, Copy)]
pub(crate) struct Modules<'a> {
    pub(crate) game: &'a Program,
    pub(crate) cgame: &'a Program,
}

/// What is left of a match.
pub(crate) struct Played {
    /// `None` if the match never began.
    pub(crate) observer: Option<Observer>,
    pub(crate) halt: Option<Halt>,
    /// The server's time at the end.
    pub(crate) time: i32,
    pub(crate) armoury: Armoury,
    /// What earlier attempts at the match had taught.
    pub(crate) lessons: Lessons,
}

/// Why a match ended before its script did.
pub(crate) enum Halt {
    Stopped(Box<Stopped>),
    Layout(Growth),
    /// The game would not have the player, for the reason that it gave.
    Refused(String),
    /// The game changed the map or shut the server down.
    ServerGone,
}

/// A module that faulted, hung or called `trap_Error`.
pub(crate) struct Stopped {
    pub(crate) side: Side,
    pub(crate) fault: Fault,
    /// What was new in the snapshot that cgame was drawing.
    pub(crate) novelty: Option<Novelty>,
    /// The player's command that the game was running.
    command: Option<String>,
    /// Whether the game was in `GAME_INIT`.
    is_loading: bool,
}

impl Played {
    /// The weapon in hand, unless a missile has shown that it works.
    pub(crate) fn untried_weapon(&self) -> Option<u8> {
        let missiles = &self.observer.as_ref()?.missiles;
        self.armoury.in_hand().filter(|&weapon| !missiles.has_flown(weapon))
    }
}

impl Halt {
    fn stopped(side: Side) -> impl Fn(Fault) -> Self {
        move |fault| Stopped::new(side, fault).into()
    }
}

impl From<Stopped> for Halt {
    fn from(stop: Stopped) -> Self {
        Self::Stopped(Box::new(stop))
    }
}

impl Stopped {
    fn new(side: Side, fault: Fault) -> Self {
        Self { side, fault, novelty: None, command: None, is_loading: false }
    }

    /// The text with which the module stopped itself, if it did.
    pub(crate) fn own_words(&self) -> Option<&str> {
        match self.fault.host_error() {
            Some(HostError::Module(text)) => Some(text.trim()),
            _ => None,
        }
    }
}

/// Plays the script, and again for as long as the way in which it failed says how to do better.
pub(crate) fn play(
    modules: Modules<'_>,
    setup: &Setup,
    script: &Script,
    shared: &SharedCode<'_>,
) -> Result<Played, CheckError> {
    let stations = Stations::new(setup.level(), script)?;
    let mut lessons = Lessons::default();
    loop {
        let mut played = attempt(modules, setup, script, &stations, lessons);
        match played.halt.take() {
            Some(Halt::Stopped(stop)) if !blames_module(&stop.fault) => {
                return Err(CheckError::new(Cause::Host(stop.fault)));
            }
            halt => played.halt = halt,
        }
        match Lessons::learnt_from(&played, setup, shared) {
            Some(more) => lessons = more,
            None => return Ok(played),
        }
    }
}

fn attempt(
    modules: Modules<'_>,
    setup: &Setup,
    script: &Script,
    stations: &Stations,
    lessons: Lessons,
) -> Played {
    let scripted = script.cvars.iter().map(|(name, value)| (name, &value.0));
    let guessed = lessons.cvars.iter().map(|(name, value)| (name, value));
    let setup = (guessed.chain(scripted))
        .fold(setup.clone(), |setup, (name, value)| setup.with_default_cvar(name, value));
    let userinfo = (script.userinfo.iter())
        .fold(Userinfo::default(), |userinfo, (key, value)| userinfo.with(key, &value.0));

    let mut armoury = Armoury::default();
    let (halt, time, observer) = match Session::start(modules, &setup, &userinfo, script.lag.get())
    {
        Ok(mut session) => {
            session.observer_mut().entities.twins.forbid(&lessons.twins);
            let halt = Pilot::new(&mut session, script, &mut armoury, &lessons).fly(stations).err();
            (halt, session.server().time(), Some(session.into_observer()))
        }
        Err(halt) => (Some(halt), 0, None),
    };
    Played { observer, halt, time, armoury, lessons }
}
