//! Stops that are the check's own doing, and how the next attempt avoids them. Each is in the report.

use qvmkit_syscalls::{Dismissal, Setup, Side};

use crate::contract::Contract;
use crate::diagnosis::{Requirement, names_a_file, wording};
use crate::session::{Phase, Session, Stop};
use crate::stock;

/// A mod may name a new cvar each time that it is started.
const MOST_GUESSES: usize = 4;
/// By then a target has joined its team, and been seen.
const ARRIVAL_MS: i32 = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Workarounds {
    /// The cvars that the game would not start without, and the values to try.
    pub(crate) cvars: Vec<(String, String)>,
    /// Cheats that stop the game, as the stock `give` does to a player who leans on a wall.
    pub(crate) cheats: Vec<String>,
    /// Weapons that stop a module when forced on the player. The mod may not have them at all.
    pub(crate) weapons: Vec<u8>,
    /// Whether cgame stops on its loading screen, where a mod may look for its own pk3s.
    pub(crate) skips_loading_screen: bool,
    /// Whether a target led to the end of the match.
    pub(crate) plays_alone: bool,
}

impl Workarounds {
    /// These with one more, if that could take the match further.
    pub(crate) fn extended(
        &self,
        played: &Session,
        setup: &Setup,
        contract: &Contract,
    ) -> Option<Self> {
        if played.is_complete() || played.is_futile() {
            return None;
        }
        let mut more = self.clone();
        let refusal = played.drops().iter().find_map(|(reason, _)| match reason {
            Dismissal::Told(words) => Some(words),
            Dismissal::Limit(_) => None,
        });
        let requirement = match played.stops().first() {
            Some(stop) => Requirement::of_stop(stop, contract),
            None => refusal.and_then(|words| Requirement::of_refusal(words)),
        };
        match (requirement, played.stops().first()) {
            (Some(Requirement::Cvar { name, value }), _) => more.guess(name, value, setup),
            (_, Some(stop)) => more.avoid(stop, played, contract),
            (_, None) => {
                let was_turned_away = refusal.is_some() || played.is_server_gone;
                more.plays_alone |= was_turned_away && !played.driver.arrivals.is_empty();
            }
        }
        (more != *self).then_some(more)
    }

    fn guess(&mut self, name: String, value: String, setup: &Setup) {
        let mut given = setup.cvars(Side::Game).iter().chain(&self.cvars);
        if !given.any(|(set, _)| set.eq_ignore_ascii_case(&name)) && self.cvars.len() < MOST_GUESSES
        {
            self.cvars.push((name, value));
        }
    }

    fn avoid(&mut self, stop: &Stop, played: &Session, contract: &Contract) {
        let is_new_cheat = |text: &&String| {
            text.split(' ').next() == Some(stock::GIVE) && !self.cheats.contains(text)
        };
        let is_deliberate = stop.own_words().is_some();
        let forced = played.driver.inventory().filter(|inventory| inventory.is_forced());
        if is_deliberate && (stop.side, stop.phase) == (Side::Cgame, Phase::Loading) {
            self.skips_loading_screen = true;
        } else if let Some(cheat) =
            stop.command.as_ref().filter(is_new_cheat).filter(|_| is_deliberate)
        {
            self.cheats.push(cheat.clone());
        } else if let Some(weapon) = forced.and_then(|inventory| inventory.untried_weapon()) {
            self.weapons.push(weapon);
        } else if is_deliberate && stop.trajectory.is_none() && is_at_company(stop, played) {
            self.plays_alone |= contract.weight().is_none();
        }
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.cvars.is_empty() {
            let settings = self.cvars.iter().map(|(cvar, value)| format!("{cvar}={value}"));
            notes.push(format!(
                "The game would not start at first, so {} was tried; `--set` chooses the value.",
                wording::list(settings),
            ));
        }
        let cheat = |cheat| format!("The cheat `{cheat}` stopped the game, and was left out.");
        notes.extend(self.cheats.iter().map(cheat));
        notes.extend(self.weapons.iter().map(|weapon| {
            format!("Weapon {weapon} stopped a module when it was forced on the player, and was left out.")
        }));
        if self.skips_loading_screen {
            notes.push("cgame stopped on its loading screen, so that was left out.".to_owned());
        }
        if self.plays_alone {
            notes.push("A second player ended the match, and was left out.".to_owned());
        }
        notes
    }
}

/// A mod may allow only one player here, or lack the files for a second. But a cgame that stops later,
/// at what that player does, is at fault.
fn is_at_company(stop: &Stop, played: &Session) -> bool {
    played.driver.arrivals.iter().filter(|&&joined| joined <= stop.time).any(|joined| {
        stop.side == Side::Game
            || stop.time - joined < ARRIVAL_MS
            || stop.own_words().is_some_and(names_a_file)
    })
}
