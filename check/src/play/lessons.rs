//! Stops that are the check's own doing, and how to avoid them at the next attempt.

use std::collections::BTreeSet;

use qvmkit_syscalls::{Setup, Side};

use super::{Halt, Played, Stopped, Want};
use crate::observe::Observer;
use crate::observe::entities::Twin;
use crate::shared_code::{Likeness, SharedCode};

/// A mod may name a new cvar each time that it is started.
const MOST_GUESSES: usize = 4;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Lessons {
    /// The cvars that the game would not start without, and the values to try.
    pub(crate) cvars: Vec<(String, String)>,
    /// Cheats that stop the game, as the stock `give` does to a player who leans on a wall.
    pub(crate) cheats: Vec<String>,
    /// Weapons that stop a module when forced on the player. The mod may not have them at all.
    pub(super) weapons: Vec<u8>,
    /// The kinds of twin that were in a snapshot on which cgame stopped.
    pub(super) twins: BTreeSet<Twin>,
    /// Whether a second player led to the end of the match.
    pub(crate) plays_alone: bool,
}

impl Lessons {
    /// The lessons of a match with one more, if its end has one to teach.
    pub(super) fn learnt_from(
        played: &Played,
        setup: &Setup,
        shared: &SharedCode<'_>,
    ) -> Option<Self> {
        let mut lessons = played.lessons.clone();
        if let Some(Want::Cvar { name, value }) = played.want() {
            let is_tried = lessons.cvars.iter().any(|(tried, _)| *tried == name);
            if setup.cvar(&name).is_none() && !is_tried && lessons.cvars.len() < MOST_GUESSES {
                lessons.cvars.push((name, value));
            }
        } else if let (Some(halt), Some(observer)) = (&played.halt, &played.observer) {
            match halt {
                Halt::Stopped(stop) => lessons.learn_from_stop(stop, played, observer, shared),
                Halt::Refused(_) | Halt::ServerGone => {
                    lessons.plays_alone |= observer.has_had_company
                }
                Halt::Layout(_) => {}
            }
        }
        (lessons != played.lessons).then_some(lessons)
    }

    fn learn_from_stop(
        &mut self,
        stop: &Stopped,
        played: &Played,
        observer: &Observer,
        shared: &SharedCode<'_>,
    ) {
        let is_new_cheat =
            |text: &&String| text.starts_with("give ") && !self.cheats.contains(text);
        let cheat =
            stop.command.as_ref().filter(is_new_cheat).filter(|_| stop.own_words().is_some());
        // A velocity formula that lacks a case which the game's has is stale, whatever set it off.
        let is_innocent = |&twin: &Twin| {
            twin != Twin::Velocity || shared.comparison().velocity != Likeness::Different
        };
        let twin = observer.entities.twins.last_sent().filter(|_| stop.side == Side::Cgame);
        if let Some(cheat) = cheat {
            self.cheats.push(cheat.clone());
        } else if let Some(weapon) = played.untried_weapon().filter(|_| played.armoury.is_forced())
        {
            self.weapons.push(weapon);
        } else if stop.novelty.is_none() {
            match twin {
                Some(twin) => self.twins.extend(Some(twin).filter(is_innocent)),
                // A mod may allow only one player here, or lack the files for a second.
                None if observer.has_had_company && stop.own_words().is_some() => {
                    self.plays_alone |= shared.comparison().whole != Likeness::Different;
                }
                None => {}
            }
        }
    }
}
