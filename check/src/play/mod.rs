//! Playing a scenario: a pilot gives orders to a session, which an observer watches.

mod armoury;
mod pilot;
mod session;
mod stations;

use qvmkit_syscalls::{HostError, Setup, Side, Userinfo};
use qvmkit_vm::{Fault, Program};

use self::armoury::Armoury;
use self::pilot::Pilot;
use self::session::Session;
use self::stations::Stations;
pub use self::stations::is_playable;
use crate::CheckError;
use crate::observe::layout::Growth;
use crate::observe::{Novelty, Observer};
use crate::scenario::Script;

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
    /// Whether the mod ignored the commands that give weapons.
    pub(crate) lacks_cheats: bool,
    /// The cvars that the mod would not start without, and the values that it was given.
    pub(crate) guessed: Vec<(String, String)>,
    /// The cheats that were left out because they stopped the game.
    pub(crate) broken_cheats: Vec<String>,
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
}

impl Halt {
    fn stopped(side: Side) -> impl Fn(Fault) -> Self {
        move |fault| Self::Stopped(Box::new(Stopped { side, fault, novelty: None, command: None }))
    }
}

impl Stopped {
    /// The text with which the module stopped itself, if it did.
    pub(crate) fn own_words(&self) -> Option<&str> {
        match self.fault.host_error() {
            Some(HostError::Module(text)) => Some(text.trim()),
            _ => None,
        }
    }
}

/// What has been learnt from attempts at the match that came to nothing.
#[derive(Default)]
struct Lessons {
    cvars: Vec<(String, String)>,
    /// Weapons that cannot be put in the player's hand without stopping a module.
    weapons: Vec<u8>,
    /// Cheats that stop the game, as the stock `give` does to a player who leans on a wall.
    cheats: Vec<String>,
}

/// Plays the script, and again if the way in which it failed says how to do better.
pub(crate) fn play(
    modules: Modules<'_>,
    setup: &Setup,
    script: &Script,
) -> Result<Played, CheckError> {
    const MOST_GUESSES: usize = 4;
    let stations = Stations::new(setup.level(), script)?;
    let mut lessons = Lessons::default();
    loop {
        let mut armoury = Armoury::new(&lessons.weapons, &lessons.cheats);
        let mut played =
            attempt(modules, &lessons.applied_to(setup, script), script, &stations, &mut armoury);
        match played.halt.take() {
            Some(Halt::Stopped(stop)) if is_hosts_fault(&stop.fault) => {
                return Err(CheckError::Host(stop.fault));
            }
            halt => played.halt = halt,
        }
        let is_new = |(name, _): &(String, String)| {
            setup.cvar(name).is_none() && lessons.cvars.iter().all(|(tried, _)| tried != name)
        };
        if let Some(cvar) = played.wanted_cvar().filter(is_new)
            && lessons.cvars.len() < MOST_GUESSES
        {
            lessons.cvars.push(cvar);
        } else if let Some(cheat) = played.broken_cheat().filter(|c| !lessons.cheats.contains(c)) {
            lessons.cheats.push(cheat);
        } else if let Some(weapon) = played.untried_weapon(&armoury) {
            lessons.weapons.push(weapon);
        } else {
            return Ok(Played { guessed: lessons.cvars, broken_cheats: lessons.cheats, ..played });
        }
    }
}

fn attempt(
    modules: Modules<'_>,
    setup: &Setup,
    script: &Script,
    stations: &Stations,
    armoury: &mut Armoury,
) -> Played {
    let userinfo = (script.userinfo.iter())
        .fold(Userinfo::default(), |userinfo, (key, value)| userinfo.with(key, &value.0));
    let (halt, time, observer) = match Session::start(modules, setup, &userinfo, script.lag.get()) {
        Ok(mut session) => {
            let halt = Pilot::new(&mut session, script, armoury).fly(stations).err();
            (halt, session.server().time(), Some(session.into_observer()))
        }
        Err(halt) => (Some(halt), 0, None),
    };
    let lacks_cheats = armoury.lacks_cheats();
    Played { observer, halt, time, lacks_cheats, guessed: Vec::new(), broken_cheats: Vec::new() }
}

fn is_hosts_fault(fault: &Fault) -> bool {
    fault.host_error::<HostError>().is_some_and(|error| !error.blames_module())
}

impl Lessons {
    fn applied_to(&self, setup: &Setup, script: &Script) -> Setup {
        let scripted = script.cvars.iter().map(|(name, value)| (name, &value.0));
        let guessed = self.cvars.iter().map(|(name, value)| (name, value));
        let defaults = guessed.chain(scripted);
        defaults.fold(setup.clone(), |setup, (name, value)| setup.with_default_cvar(name, value))
    }
}

impl Played {
    /// The cvar that the game named as it refused to start, and a value for it.
    pub(crate) fn wanted_cvar(&self) -> Option<(String, String)> {
        match self.halt.as_ref()? {
            Halt::Refused(reason) => cvar_named_in(reason),
            Halt::Stopped(stop) if stop.side == Side::Game && self.observer.is_none() => {
                cvar_named_in(stop.own_words()?)
            }
            _ => None,
        }
    }

    /// The `give` that the game stopped itself in. No player could make it do so.
    fn broken_cheat(&self) -> Option<String> {
        let Some(Halt::Stopped(stop)) = &self.halt else { return None };
        stop.command.clone().filter(|text| text.starts_with("give ") && stop.own_words().is_some())
    }

    /// A weapon that was forced on the player and stopped a module before it fired. The mod may
    /// not have it at all.
    fn untried_weapon(&self, armoury: &Armoury) -> Option<u8> {
        let missiles = &self.observer.as_ref()?.missiles;
        let has_stopped = matches!(self.halt, Some(Halt::Stopped(_)));
        armoury.last_forced().filter(|&weapon| has_stopped && !missiles.has_flown(weapon))
    }
}

/// Reads "g_foo must be 2" as `g_foo` and 2. With no number after the name, the guess is 1.
fn cvar_named_in(message: &str) -> Option<(String, String)> {
    let mut words = message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    // Function names have underscores too, but start with a capital.
    let name = words.find(|word| word.contains('_') && word.starts_with(char::is_lowercase))?;
    let value = words.find(|word| word.parse::<u32>().is_ok_and(|number| number > 0));
    Some((name.to_owned(), value.unwrap_or("1").to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_gives_away_its_cvar() {
        let named = |message| cvar_named_in(message).map(|(name, value)| format!("{name}={value}"));
        assert_eq!(named("G_InitGame: set g_mode to 3.").as_deref(), Some("g_mode=3"));
        assert_eq!(named("'sv_accept' is 0").as_deref(), Some("sv_accept=1"));
        assert_eq!(named("G_Alloc: failed on 12 bytes"), None);
    }
}
