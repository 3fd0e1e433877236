//! Do things move smoothly between snapshots, and are other players where they were sent?
//!
//! The server has no positions between its frames. But whatever cgame shows then must lie near the line
//! between what it shows at two snapshots.

use std::collections::{BTreeMap, BTreeSet};

use qvmkit_match::Event;
use qvmkit_protocol::{EntityNumber, PlayerState};
use qvmkit_world::Vec3;

use super::tally::Tally;
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::wording;
use crate::policy::Impact;
use crate::report::{Cause, Kind};
use crate::stock;
use crate::subject::Class;

/// A fault breaks the line most of the time.
const LEAST_FAILURES: u64 = 10;

#[derive(Clone, Default)]
pub(super) struct Smoothness {
    /// Where each moving entity has been shown, from the time of the last snapshot on.
    paths: BTreeMap<EntityNumber, Vec<(i32, Vec3)>>,
    /// Those that left the line before the last snapshot. A bounce, a hit or a teleport does so once.
    strays: BTreeSet<EntityNumber>,
    /// By what moves, and for missiles by weapon.
    jerks: BTreeMap<(&'static str, Class), Tally>,
    players: Tally,
    followed: Tally,
}

impl Oracle for Smoothness {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        let Event::Drawn(time) = event else { return };
        let scene = view.client().scene();
        self.paths.retain(|&number, path| {
            scene.position(number).map(|at| path.push((time, at))).is_some()
        });
        let Some(snapshot) = view.drawn_snapshot(event) else { return };
        self.place_followed(view, &snapshot.player);
        let (paths, strays) = (std::mem::take(&mut self.paths), std::mem::take(&mut self.strays));
        for state in snapshot.entities.iter().filter(|state| state.pos.kind != stock::TR_STATIONARY)
        {
            let (Some(shown), Some(entity)) =
                (scene.position(state.number), view.server.entity(state.number))
            else {
                continue;
            };
            let class = Class::of(entity);
            let what = match class {
                Class::Player if state.number.0 < qvmkit_protocol::MAX_CLIENTS as i32 => {
                    place(&mut self.players, view, (state.pos.base, state.pos.delta), shown);
                    // A player has no trajectory to follow until the next snapshot is there.
                    if view.player.network().lead > 0 {
                        continue;
                    }
                    "other players"
                }
                Class::Missile { .. } => "missiles",
                Class::Mover => "movers",
                Class::Item => "items",
                Class::Player | Class::Other => continue,
            };
            let tally = self.jerks.entry((what, class)).or_default();
            for (time, error) in
                paths.get(&state.number).map(|path| errors(path)).unwrap_or_default()
            {
                self.strays.extend(error.map(|_| state.number));
                match error.filter(|_| strays.contains(&state.number)) {
                    Some(error) => tally.fail(view.moment(time), || {
                        format!("{} units off the line", wording::amount(error))
                    }),
                    None => tally.pass(),
                }
            }
            self.paths.insert(state.number, vec![(time, shown)]);
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record.coverage.count("other players", self.players.compared);
        record.coverage.count(
            "frames between snapshots",
            self.jerks.values().map(|tally| tally.compared).sum(),
        );
        let jerks = self.jerks.iter().map(|((what, _), tally)| {
            let summary = format!("{what} jump when a snapshot arrives, rather than move smoothly");
            (
                tally,
                format!("jerky-{}", what.replace(' ', "-")),
                summary,
                "Work out their place for the time of each frame.",
            )
        });
        let misplaced =
            "cgame shows other players far from where the server has sent them".to_owned();
        let players = (
            &self.players,
            "other-players".to_owned(),
            misplaced,
            "Look at how cgame interpolates and extrapolates players.",
        );
        let followed = (
            &self.followed,
            "followed-player".to_owned(),
            "a spectator sees the player that it follows elsewhere than the server has it"
                .to_owned(),
            "Tell cgame that it is following, so that it predicts nothing from its own commands.",
        );
        let mut known = BTreeSet::new();
        for (tally, what, summary, advice) in jerks.chain([players, followed]) {
            let seen = tally.observation(Kind::Motion, Impact::Noticeable, &what, summary);
            let is_notable = tally.failed >= LEAST_FAILURES && tally.failed * 3 > tally.compared;
            let seen = seen.filter(|_| is_notable && known.insert(what));
            record.observations.extend(seen.map(|seen| seen.caused_by(Cause::ClientOnly, advice)));
        }
    }
}

impl Smoothness {
    fn place_followed(&mut self, view: View<'_>, sent: &PlayerState) {
        let other = Some(EntityNumber(sent.client)).filter(|&it| it != view.own_entity());
        if let Some(shown) = other.and_then(|number| view.client().scene().position(number)) {
            place(&mut self.followed, view, (sent.origin, sent.velocity), shown);
        }
    }
}

/// A player is sent as of its last usercmd, and cgame may make up for the time since.
fn place(tally: &mut Tally, view: View<'_>, (origin, velocity): (Vec3, Vec3), shown: Vec3) {
    const ROUNDING: f32 = 2.0;
    let slack = ROUNDING + velocity.length() * view.round_trip() as f32 / 1000.0;
    match shown.distance(origin) {
        error if error > slack => tally.fail(view.moment(view.server.time()), || {
            format!("by {} units", wording::amount(error))
        }),
        _ => tally.pass(),
    }
}

/// For each frame between two snapshots: its time, and how far off the line it is if that is too far.
fn errors(path: &[(i32, Vec3)]) -> Vec<(i32, Option<f32>)> {
    /// Anything slower is smooth enough however it moves.
    const LEAST_UNITS: f32 = 2.0;
    /// What stands still between snapshots is a third of the way off, or more.
    const MOST_SHARE: f32 = 0.25;
    let &[(start, from), ref between @ .., (end, to)] = path else { return Vec::new() };
    let length = from.distance(to);
    let error = |&(time, shown): &(i32, Vec3)| {
        let error = shown.distance(from.lerp(to, (time - start) as f32 / (end - start) as f32));
        (time, (error > MOST_SHARE * length).then_some(error))
    };
    between.iter().filter(|_| length > LEAST_UNITS).map(error).collect()
}
