//! Does an item vanish when it is picked up, and only then?
//!
//! A cgame that predicts a pickup hides the item at once, and gives the player an event whose parameter
//! is the item's index. One that predicts none is only late.

use std::collections::{BTreeMap, BTreeSet};

use qvmkit_match::{Event, Think};
use qvmkit_protocol::{EntityNumber, EntityState, PlayerState, Snapshot};
use qvmkit_syscalls::Scene;

use super::tally::{Moment, Tally};
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::report::{Cause, Kind};
use crate::stock;
use crate::subject::Class;

/// An item is followed from this far away, so that it has been seen before it is touched.
const NEAR: f32 = 256.0;

#[derive(Clone, Default)]
pub(super) struct Pickups {
    items: BTreeMap<EntityNumber, Item>,
    /// With the game type, as each has rules of its own for items. An item is only in the first.
    flaws: BTreeMap<(Flaw, Option<String>), (Tally, BTreeSet<String>)>,
    /// Those that cgame predicted, and the server then made.
    predicted: u64,
    taken: u64,
}

#[derive(Clone)]
struct Item {
    name: String,
    state: EntityState,
    /// The time of the first snapshot that had it there. Until then, cgame draws it as it was before.
    since: i32,
    /// How it was first drawn. A mod may leave a ghost in its place.
    look: Option<Look>,
    /// In the last frame.
    is_drawn: bool,
    has_vanished: bool,
    /// Whether the server has raised its event as one that cgame predicts. It may stay all the same.
    is_granted: bool,
    /// When cgame first took it for picked up.
    predicted: Option<Moment>,
    /// When the player was first shown within its reach.
    touched: Option<i32>,
    is_judged: bool,
}

/// The model and the shader.
type Look = (i32, i32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    /// cgame predicts it, and the server does not make it.
    Refused,
    /// cgame predicts it, and goes on drawing the item.
    Lingering,
    /// cgame hides the item, and the server leaves it there.
    Blinking,
    /// cgame does not predict it.
    Late,
}

impl Oracle for Pickups {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match (event, view.player.snapshot()) {
            (Event::Arrived, Some(snapshot)) => self.receive(view, snapshot),
            (Event::Drawn(time), Some(snapshot)) => self.look(view, &snapshot.player, time),
            (Event::Think(think), _) => self.grant(view, think),
            (Event::Entered, _) => self.items.clear(),
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record.coverage.count("pickups", self.taken);
        // A mod need not predict pickups, and may leave out a few on purpose. That is still worth knowing.
        let is_flaw = |flaw: Flaw| flaw != Flaw::Late || self.predicted * 2 > self.taken;
        let flaws = self.flaws.iter().filter(|((flaw, _), _)| is_flaw(*flaw));
        record.observations.extend(
            flaws.filter_map(|(&(flaw, _), (tally, names))| observation(flaw, tally, names)),
        );
    }
}

impl Pickups {
    fn receive(&mut self, view: View<'_>, snapshot: &Snapshot) {
        let is_as_it_was = |item: &Item| {
            let now = snapshot.entities.iter().find(|state| state.number == item.state.number);
            now.is_some_and(|now| {
                (now.flags, now.model_index, now.pos)
                    == (item.state.flags, item.state.model_index, item.state.pos)
            })
        };
        let is_near = |state: &EntityState| state.pos.base.distance(snapshot.player.origin) < NEAR;
        for (_, item) in std::mem::take(&mut self.items) {
            if !is_as_it_was(&item) {
                self.judge_taken(view, &item, &snapshot.player);
            } else if let Some(item) = Some(self.judge_untaken(view, item, &snapshot.player))
                .filter(|item| is_near(&item.state))
            {
                self.items.insert(item.state.number, item);
            }
        }
        for state in snapshot
            .entities
            .iter()
            .filter(|state| state.pos.kind == stock::TR_STATIONARY && is_near(state))
        {
            if let Some(entity) =
                view.server.entity(state.number).filter(|entity| Class::of(entity) == Class::Item)
            {
                self.items.entry(state.number).or_insert_with(|| Item {
                    name: view.subject(entity).name,
                    state: *state,
                    since: snapshot.time,
                    look: None,
                    is_drawn: false,
                    has_vanished: false,
                    is_granted: false,
                    predicted: None,
                    touched: None,
                    is_judged: false,
                });
            }
        }
    }

    /// Gives each of the server's events to an item: of several alike, to one that has gone.
    fn grant(&mut self, view: View<'_>, Think { before, after, .. }: &Think) {
        let is_there = |item: &&mut Item| {
            let entity = view.server.entity(item.state.number);
            entity.is_some_and(|entity| entity.linked != 0 && Class::of(entity) == Class::Item)
        };
        for index in new_parameters(before, after) {
            let alike = self.items.values_mut().filter(|item| item.state.model_index == index);
            let open = alike.filter(|item| !item.is_granted && item.is_in_reach(after));
            open.min_by_key(is_there).into_iter().for_each(|item| item.is_granted = true);
        }
    }

    fn look(&mut self, view: View<'_>, base: &PlayerState, time: i32) {
        let (scene, Some(predicted)) = (view.client().scene(), &view.context.predicted) else {
            return;
        };
        for item in self.items.values_mut().filter(|item| item.since <= time) {
            let has_event = new_parameters(base, predicted).any(|it| it == item.state.model_index);
            if item.look.is_none() && item.predicted.is_none() && !has_event {
                item.look = looks(scene, &item.state).next();
            }
            item.is_drawn = looks(scene, &item.state).any(|look| Some(look) == item.look);
            if item.is_in_reach(predicted) {
                item.touched.get_or_insert(time);
                item.has_vanished |= item.look.is_some() && !item.is_drawn;
                if has_event || item.has_vanished {
                    item.predicted.get_or_insert_with(|| view.moment(time));
                }
            }
        }
    }

    fn judge_taken(&mut self, view: View<'_>, item: &Item, player: &PlayerState) {
        let now = view.server.time();
        let Some(touched) = item.touched.filter(|_| item.look.is_some() && !item.is_judged) else {
            return;
        };
        // Without a lag of a few frames, the news is there as soon as a prediction would be.
        let has_lag = view.player.network().lag >= 2 * view.server.frame_time();
        if !has_lag || !stock::is_in_play(player) || view.context.was_surprised(touched..=now) {
            return;
        }
        self.taken += 1;
        self.predicted += u64::from(item.predicted.is_some());
        match &item.predicted {
            Some(moment) if item.is_drawn => self.note(view, Flaw::Lingering, item, moment.clone()),
            Some(_) => {}
            // The server does not take it for predicted either.
            None if !item.is_granted => {}
            None => self.note(view, Flaw::Late, item, view.moment(now)),
        }
    }

    fn judge_untaken(&mut self, view: View<'_>, mut item: Item, player: &PlayerState) -> Item {
        let is_overdue =
            |moment: &Moment| player.command_time > moment.time + view.server.frame_time();
        if let Some(moment) =
            item.predicted.clone().filter(|moment| is_overdue(moment) && !item.is_judged)
        {
            item.is_judged = true;
            let flaw = if item.is_granted { Flaw::Blinking } else { Flaw::Refused };
            if (item.has_vanished || !item.is_granted)
                && !view
                    .context
                    .was_surprised(moment.time - view.round_trip()..=player.command_time)
            {
                self.note(view, flaw, &item, moment);
            }
        }
        item
    }

    fn note(&mut self, view: View<'_>, flaw: Flaw, item: &Item, moment: Moment) {
        let mut known = self.flaws.iter().filter(|((own, _), _)| *own == flaw);
        let key = match known.find(|(_, (_, names))| names.contains(&item.name)) {
            Some((key, _)) => key.clone(),
            None => (flaw, view.server.cvar(stock::GAME_TYPE)),
        };
        let (tally, names) = self.flaws.entry(key).or_default();
        tally.fail(moment, || item.name.clone());
        names.insert(item.name.clone());
    }
}

impl Item {
    fn is_in_reach(&self, player: &PlayerState) -> bool {
        player.origin.distance(self.state.pos.base) < stock::PICKUP_REACH
    }
}

/// Those of the events that a player has had since `base`, as far as it keeps them.
fn new_parameters(base: &PlayerState, now: &PlayerState) -> impl Iterator<Item = i32> {
    let room = now.events.len() as i32;
    let sequences =
        base.event_sequence.max(now.event_sequence.saturating_sub(room))..now.event_sequence;
    sequences.map(move |sequence| now.event_parms[sequence.rem_euclid(room) as usize])
}

/// Of all that is drawn at an item. Items bob up and down, but stay above their place.
fn looks(scene: &Scene, item: &EntityState) -> impl Iterator<Item = Look> {
    const BOB: f32 = 32.0;
    let there = scene.entities().iter().filter(|drawn| {
        let offset = drawn.origin - item.pos.base;
        drawn.is_in_the_world() && offset.truncate().length() < 1.0 && offset.z.abs() < BOB
    });
    there.map(|drawn| (drawn.model, drawn.custom_shader))
}

fn observation(flaw: Flaw, tally: &Tally, names: &BTreeSet<String>) -> Option<Observation> {
    let (first, names) = (names.first()?, wording::list(names));
    let (what, summary, advice) = match flaw {
        Flaw::Refused => (
            "refused",
            format!("cgame predicts picking up {names}, and the server does not let the player"),
            "Put the rule for who may take it in the shared code, or do not predict it.",
        ),
        Flaw::Lingering => (
            "lingering",
            format!("cgame goes on drawing {names} after it has predicted picking it up"),
            "Hide the item in every frame whose prediction takes it.",
        ),
        Flaw::Blinking => (
            "blinking",
            format!("cgame hides {names} as the player takes it, and the server leaves it there"),
            "Hide only the items that the server removes.",
        ),
        Flaw::Late => (
            "late",
            format!("cgame predicts other pickups, but is a ping late with {names}"),
            "If that is not meant, look at what cgame tests before it predicts a pickup.",
        ),
    };
    let seen =
        tally.observation(Kind::Pickup, Impact::Noticeable, &format!("{what}/{first}"), summary)?;
    Some(
        seen.caused_by(
            if flaw == Flaw::Refused { Cause::Unknown } else { Cause::ClientOnly },
            advice,
        ),
    )
}
