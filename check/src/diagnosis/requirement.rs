//! What a mod that will not play is asking for.

use qvmkit_syscalls::{HostError, Side};

use crate::contract::Contract;
use crate::session::{Phase, Stop};
use crate::stock;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Requirement {
    /// With a value to try.
    Cvar {
        name: String,
        value: String,
    },
    File,
    /// Entities that this map lacks.
    Map,
    /// The engine's bot library.
    Bots,
    /// Any of those, unless the game is simply broken. cgame has had no part in it.
    Unknown,
}

impl Requirement {
    pub(crate) fn of_refusal(words: &str) -> Option<Self> {
        cvar_named_in(words)
    }

    pub(crate) fn of_stop(stop: &Stop, contract: &Contract) -> Option<Self> {
        if let Some(HostError::Bots(_)) = stop.fault.host_error() {
            return Some(Self::Bots);
        }
        let words = stop.own_words()?;
        match (stop.side, stop.phase) {
            (Side::Game, Phase::Loading) => named_in(words).or(Some(Self::Unknown)),
            (Side::Game, Phase::Starting) => named_in(words),
            // A player may first need one long after the start, as on leaving the spectators.
            (Side::Game, Phase::Playing) => names_a_spawn_point(words).then_some(Self::Map),
            // A stale cgame may come to ask for a file that does not exist.
            (Side::Cgame, Phase::Playing) if contract.is_stale() => None,
            // Anything else that cgame lacks may be the game's doing.
            (Side::Cgame | Side::Ui, _) => names_a_file(words).then_some(Self::File),
        }
    }
}

fn named_in(message: &str) -> Option<Requirement> {
    if names_a_file(message) {
        Some(Requirement::File)
    } else {
        cvar_named_in(message).or(names_a_spawn_point(message).then_some(Requirement::Map))
    }
}

fn names_a_spawn_point(message: &str) -> bool {
    let lower = message.to_lowercase();
    stock::SPAWN_POINT_WORDS.iter().any(|words| lower.contains(words))
        || identifiers(message).any(|word| word.starts_with(stock::SPAWN_CLASS_PREFIX))
}

fn identifiers(message: &str) -> impl Iterator<Item = &str> {
    message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

pub(crate) fn names_a_file(message: &str) -> bool {
    let is_path = |word: &str| {
        let name = word.split_once('/').map_or("", |(_, rest)| rest);
        name.split('.').skip(1).any(|extension| extension.starts_with(char::is_alphabetic))
    };
    !message.contains(stock::VERSION_MISMATCH) && message.split_whitespace().any(is_path)
}

/// Reads "g_foo must be 2" as `g_foo` and 2. With no number after the name, the guess is 1.
fn cvar_named_in(message: &str) -> Option<Requirement> {
    /// Tells a cvar from a class name such as `info_player_start`.
    const LONGEST_PREFIX: usize = 3;
    let is_cvar = |word: &&str| {
        let prefix = word.split_once('_').map(|(prefix, _)| prefix);
        prefix.is_some_and(|prefix| {
            prefix.len() <= LONGEST_PREFIX && prefix.starts_with(char::is_lowercase)
        })
    };
    let mut words = identifiers(message);
    let name = words.find(is_cvar)?.to_owned();
    let value = words.find(|word| word.parse::<u32>().is_ok_and(|number| number > 0));
    Some(Requirement::Cvar { name, value: value.unwrap_or("1").to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_gives_away_what_is_wanted() {
        let cvar = |name: &str, value: &str| {
            Some(Requirement::Cvar { name: name.into(), value: value.into() })
        };
        assert_eq!(named_in("G_InitGame: set g_mode to 3."), cvar("g_mode", "3"));
        assert_eq!(named_in("'sv_accept' is 0"), cvar("sv_accept", "1"));
        assert_eq!(named_in("not found: models/my_players/legs.hit"), Some(Requirement::File));
        assert_eq!(named_in("Client/Server game mismatch: mod-1.a/mod-1.b"), None);
        assert_eq!(named_in("wrong version: 1.1/1.2"), None);
        assert_eq!(named_in("Couldn't find a spawn point"), Some(Requirement::Map));
        assert_eq!(named_in("G_Alloc: failed on 12 bytes"), None);
        assert_eq!(named_in("no info_player_start"), Some(Requirement::Map));
        assert_eq!(named_in("No Spawnpoints for blue"), Some(Requirement::Map));
        assert_eq!(named_in("G_Spawn: no free entities"), None);
        assert_eq!(named_in("Info_SetValueForKey: oversize infostring"), None);
    }
}
