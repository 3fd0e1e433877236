//! Does the player hear each thing once? Lag may change when, but not what.
//!
//! The [`Witness`] tells what there is to hear. Sounds that have a place of their own are left out, as
//! cgame picks many of those by chance.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use qvmkit_match::Event;
use qvmkit_protocol::UserCmd;
use qvmkit_syscalls::Client;

use super::tally::{Moment, Tally};
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::wording;
use crate::policy::Impact;
use crate::probes::witness::Witness;
use crate::report::{Cause, Kind};
use crate::stock;

/// Who has played a sound.
const CGAME: usize = 0;
const WITNESS: usize = 1;

#[derive(Clone, Default)]
pub(super) struct Sounds {
    witness: Option<Witness>,
    /// By name, without the digits that tell variants apart.
    families: BTreeMap<String, Family>,
    /// When the snapshots last had no room for all that the player did: for its events, or for a
    /// trigger that was pulled, or let go, for less than a frame.
    overflow: Option<i32>,
    /// When cgame last had no usercmd to predict. A real client makes one for each frame.
    idle: Option<i32>,
    /// The time of the last usercmd.
    newest: i32,
    /// Those of the last usercmd, and since when.
    buttons: (i32, i32),
}

#[derive(Clone, Default)]
struct Family {
    /// What each has played, and the other not yet.
    unmatched: [VecDeque<Moment>; 2],
    /// Of what each has played alone.
    tallies: [Tally; 2],
    /// How often the server has raised it again, after cgame had predicted it.
    echoes: u32,
}

impl Oracle for Sounds {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match (event, &mut self.witness) {
            (Event::Entered, _) => self.witness = Some(Witness::new(view.client())),
            (Event::Input(usercmd), Some(witness)) => {
                witness.add_usercmd(usercmd);
                self.newest = usercmd.time;
                self.note_buttons(usercmd, view.server.frame_time());
            }
            (Event::Arrived, Some(_)) => self.listen_to_witness(view),
            (Event::Drawn(time), Some(_)) => {
                if view.player.snapshot().is_some_and(|it| it.player.command_time >= self.newest) {
                    self.idle = Some(time);
                }
                hear(&mut self.families, CGAME, view.client(), view, time);
                self.judge(view, time);
            }
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        let heard = self.families.values().map(|family| family.tallies[CGAME].compared);
        record.coverage.count("sounds", heard.sum());
        for who in [CGAME, WITNESS] {
            // What goes wrong in one scene mostly has one cause.
            let mut by_scene = BTreeMap::<_, Vec<(&str, &Tally)>>::new();
            for (name, Family { tallies, .. }) in &self.families {
                let tally = &tallies[who];
                if is_chance(tallies) {
                    continue;
                }
                if let Some((first, _)) = tally.first.as_ref().filter(|_| is_notable(tally)) {
                    by_scene.entry(&first.scene).or_default().push((name, tally));
                }
            }
            let mut groups = Vec::from_iter(by_scene.into_values());
            // And so does what goes wrong everywhere.
            if groups.len() > 3 {
                groups = vec![groups.concat()];
                groups[0].sort_by_key(|&(name, tally)| (Reverse(tally.failed), name));
            }
            for group in groups {
                let (names, (first, tally)) =
                    (wording::list(group.iter().map(|(name, _)| name)), group[0]);
                let (what, summary, advice) = if who == CGAME {
                    (
                        "extra",
                        format!("cgame plays {names} more often than the server gives cause to"),
                        TWICE,
                    )
                } else {
                    (
                        "missing",
                        format!(
                            "cgame does not play {names} when it predicts, but does when it does not"
                        ),
                        NEVER,
                    )
                };
                let seen = tally.observation(
                    Kind::Sound,
                    Impact::Noticeable,
                    &format!("{what}/{first}"),
                    summary,
                );
                record.observations.extend(seen.map(|seen| seen.caused_by(Cause::Unknown, advice)));
            }
        }
    }
}

const TWICE: &str = "Look for an event that cgame predicts and is then sent again, that it plays again \
                     as it predicts again, or that the server never has.";
const NEVER: &str = "Look for an event that the server takes cgame to have predicted, or that a \
                     predicted one takes the place of.";

/// Once in a long match, a footstep falls between two frames.
fn is_notable(tally: &Tally) -> bool {
    tally.failed * 10 > tally.compared || tally.failed >= 5
}

/// Whether each has played it alone about as often as the other, as happens when it is left to chance.
fn is_chance(tallies: &[Tally; 2]) -> bool {
    let [ours, theirs] = tallies.each_ref().map(|tally| tally.failed);
    ours.min(theirs) >= 3 && ours.abs_diff(theirs).pow(2) <= 9 * (ours + theirs)
}

impl Sounds {
    fn note_buttons(&mut self, UserCmd { buttons, time, .. }: UserCmd, frame_time: i32) {
        let (held, since) = self.buttons;
        if (held ^ buttons) & stock::BUTTON_ATTACK != 0 {
            self.overflow = if time - since < frame_time { Some(time) } else { self.overflow };
            self.buttons = (buttons, time);
        }
    }

    fn listen_to_witness(&mut self, view: View<'_>) {
        let (Some(witness), Some(delivery)) = (&mut self.witness, view.player.delivery()) else {
            return;
        };
        let time = view.server.time();
        match witness.draw(&delivery.message, view.player.network().lag) {
            Ok(has_all_events) => {
                self.overflow = if has_all_events { self.overflow } else { Some(time) };
                hear(&mut self.families, WITNESS, witness.client(), view, time);
            }
            // If that is no fault of the witness's, cgame itself stops next.
            Err(_) => self.witness = None,
        }
    }

    /// Counts the sounds that have waited for their match as long as any can take.
    fn judge(&mut self, view: View<'_>, now: i32) {
        let round_trip = view.round_trip();
        let (overflow, idle) = (self.overflow, self.idle);
        let is_excused = |who: usize, time: i32| {
            let around = time - 2 * round_trip..=time + round_trip;
            overflow.is_some_and(|overflow| overflow >= *around.start())
                || (who == WITNESS && idle >= Some(time))
                || view.context.was_surprised(around)
        };
        let is_due = |played: &mut Moment| played.time < now - 2 * round_trip;
        let mut due = Vec::new();
        for (name, family) in &mut self.families {
            for who in [CGAME, WITNESS] {
                due.extend(
                    std::iter::from_fn(|| family.unmatched[who].pop_front_if(is_due))
                        .map(|at| (name.clone(), who, at)),
                );
            }
        }
        for (name, who, moment) in due {
            // cgame may choose by chance between two sounds of one folder. For one event it may also
            // choose by where it has the player, as between a cry and a gurgle.
            let is_variant = self.families.iter_mut().any(|(other, family)| {
                let (ours, theirs) = (folder(&name), folder(other));
                let is_near = ours.starts_with(theirs) || theirs.starts_with(ours);
                let is_it = |played: &mut Moment| match ours == theirs {
                    true => played.time < now - round_trip,
                    false => {
                        is_near && (played.time - moment.time).abs() < view.server.frame_time()
                    }
                };
                family.unmatched[1 - who].pop_front_if(is_it).is_some()
            });
            if let Some(family) = self
                .families
                .get_mut(&name)
                .filter(|_| !is_variant && !is_excused(who, moment.time))
            {
                family.tallies[who].fail(moment, String::new);
            }
        }
    }
}

fn folder(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn hear(
    families: &mut BTreeMap<String, Family>,
    who: usize,
    client: &Client,
    view: View<'_>,
    time: i32,
) {
    let sounds = client.scene().sounds().iter().filter(|sound| sound.origin.is_none());
    // When the other has played each of this frame's.
    let mut earlier = BTreeMap::new();
    for sound in sounds {
        let Some(name) = client.asset_name(sound.sound) else { continue };
        let family = families.entry(name.replace(|c: char| c.is_ascii_digit(), "")).or_default();
        // In a burst, several are on their way at once, and they arrive in order.
        let waiting = &mut family.unmatched[1 - who];
        let oldest = waiting.iter().position(|played| played.time >= time - view.round_trip());
        let partner = oldest.and_then(|index| waiting.remove(index)).or_else(|| waiting.pop_back());
        // An echo is twice in one snapshot, and cgame has predicted only the first.
        let heard = partner.as_ref().map_or(time, |played| played.time);
        let first = earlier.insert((sound.sound, sound.entity), heard).filter(|_| who == WITNESS);
        let lag = view.player.network().lag.max(2 * view.server.frame_time());
        if first.is_some_and(|first| heard - first > lag * 2 / 3) {
            family.echoes += 1;
            // Once or twice, two causes may meet.
            if family.echoes > 2 {
                family.tallies[CGAME].fail(view.moment(heard), String::new);
            }
        }
        match partner {
            Some(_) => family.tallies.iter_mut().for_each(Tally::pass),
            None => family.unmatched[who].push_back(view.moment(time)),
        }
    }
}
