//! Runs both modules' movement code on the same players and usercmds, whatever else the server does to
//! them in the match. Each copy is called as its own module calls it, and asks its own engine.

use qvmkit_protocol::{ClientNumber, EntityNumber, PlayerState, UserCmd};
use qvmkit_syscalls::Side;
use qvmkit_world::Vec3;

use super::calls::{Call, Place};
use super::replay::{Replay, Rig};
use crate::diagnosis::causes::{self, Explanation};
use crate::oracles::Sample;
use crate::oracles::prediction::{Aspect, Surroundings};
use crate::stock;

/// One sample in so many is run again with each powerup, as no match has the time for that.
const VARIED: usize = 64;
/// Each costs a few more runs. So many mean that the two are not being called alike at all.
const MOST_EXPLAINED: usize = 32;

#[derive(Default)]
pub(crate) struct CrossRun {
    /// The usercmds that both copies have run, with the player in play.
    pub(crate) runs: u64,
    /// The first that they ran differently although all that they read was the same.
    pub(crate) skew: Option<Mismatch>,
    /// Those that they ran differently because something that they read was not.
    pub(crate) unshared: Vec<(Mismatch, Explanation)>,
}

#[derive(Clone)]
pub(crate) struct Mismatch {
    pub(crate) sample: Sample,
    /// The powerup that the player was given for it.
    pub(crate) powerup: Option<usize>,
    pub(crate) aspect: Aspect,
    /// The player afterwards, in the game and in cgame.
    pub(crate) results: [PlayerState; 2],
}

/// `None` if either module was never seen to move the player.
pub(crate) fn cross_run(replay: &mut Replay, samples: &[Sample]) -> Option<CrossRun> {
    cross_run_in(replay, samples, samples)
}

/// The same with the settings of one match, whose samples are `own`, and the `samples` of another.
pub(crate) fn cross_run_in(
    replay: &mut Replay,
    own: &[Sample],
    samples: &[Sample],
) -> Option<CrossRun> {
    let (rig, calls, client) = recorded_move(replay, own)?;
    let mut runner = Runner { rig, calls, explained: 0 };
    // They stand still, and cgame may have them elsewhere.
    let mut surroundings = Surroundings::default();
    surroundings.update(&runner.rig.server, client);

    let mut result = CrossRun::default();
    let is_clear = |sample: &&Sample| {
        let ground = sample.player.ground_entity;
        !surroundings.is_crowded(&sample.player) && ground >= EntityNumber::WORLD
    };
    let plain = samples.iter().filter(is_clear).map(|sample| (sample, None));
    let powerups = 0..PlayerState::default().powerups.len();
    let varied = plain.clone().step_by(VARIED);
    let varied =
        varied.flat_map(|(sample, _)| powerups.clone().map(move |each| (sample, Some(each))));
    for (sample, powerup) in plain.chain(varied) {
        runner.run(sample, powerup, &mut result);
        if result.skew.is_some() || runner.explained == MOST_EXPLAINED {
            break;
        }
    }
    Some(result)
}

/// A call of the game's movement code and one of cgame's, to be made again with other players.
pub(super) fn recorded_move(
    replay: &mut Replay,
    samples: &[Sample],
) -> Option<(Rig, [Call; 2], ClientNumber)> {
    // By then the player has entered the game, and is on its way.
    let is_moving =
        |sample: &&Sample| sample.player.velocity != Vec3::ZERO && sample.command.forward != 0;
    let start = samples.iter().find(is_moving).or(samples.last())?;
    let client = ClientNumber(start.player.client as u8);
    let recording = replay.record(client, start.command.time)?;
    let [game, cgame] = recording.calls.map(|mut calls| calls.pop());
    Some((recording.rig, [game?, cgame?], client))
}

struct Runner {
    rig: Rig,
    /// As each module has made them.
    calls: [Call; 2],
    explained: usize,
}

impl Runner {
    fn run(
        &mut self,
        sample: &Sample,
        powerup: Option<usize>,
        result: &mut CrossRun,
    ) -> Option<()> {
        const SIDES: [Side; 2] = [Side::Game, Side::Cgame];
        let mut input: (PlayerState, UserCmd) = (sample.player, sample.command.narrowed());
        powerup.into_iter().for_each(|each| input.0.powerups[each] = i32::MAX);
        let [game, cgame] =
            SIDES.map(|side| self.rig.run(side, &self.calls[side as usize], &input, None));
        let (game, cgame) = game.zip(cgame)?;
        result.runs += u64::from(stock::is_in_play(&game));
        Aspect::that_differs(&game, &cgame)?;

        // Hidden state may have changed in the meantime, so this is what counts.
        let [game, cgame] =
            SIDES.map(|side| self.rig.record(side, &self.calls[side as usize], &input));
        let calls = [game?, cgame?];
        let aspect = Aspect::that_differs(&calls[0].after, &calls[1].after)?;
        let results = [calls[0].after, calls[1].after];
        let mismatch = Mismatch { sample: sample.clone(), powerup, aspect, results };
        let decisive = causes::decisive_input(&mut self.rig, calls.each_ref(), aspect);
        match decisive.filter(|&inputs| !causes::are_constants(&self.rig, inputs)) {
            Some(inputs) => {
                self.explained += 1;
                let explanation = causes::of_input(&self.rig, calls.each_ref(), inputs);
                result.unshared.push((mismatch, explanation));
                // From here on, it must not hide anything else.
                self.calls[1].set(inputs[1].address, inputs[0].value);
                self.rig.memory_mut(Side::Cgame).write(inputs[1].address, &inputs[0].value).ok()
            }
            None if has_other_settings(&self.rig, &calls) => {
                self.explained += 1;
                None
            }
            None => result.skew.replace(mismatch).map(drop),
        }
    }
}

/// Whether a call has read a cvar, or a variable that its module has set, with a value that the other
/// has not read.
fn has_other_settings(rig: &Rig, calls: &[Call; 2]) -> bool {
    let modules = [rig.server.module(), rig.client.module()];
    let [ours, theirs] = [0, 1].map(|i| {
        let globals = calls[i].inputs.iter().filter(|input| input.place == Place::Global);
        Vec::from_iter(
            globals
                .map(|input| (input.value, !input.is_initial(modules[i]) && !input.is_rewritten)),
        )
    });
    let lacks = |others: &[(u32, bool)], &(value, is_setting): &(u32, bool)| {
        is_setting && others.iter().all(|&(other, _)| other != value)
    };
    causes::differing_cvar(rig, calls.each_ref()).is_some()
        || ours.iter().any(|each| lacks(&theirs, each))
        || theirs.iter().any(|each| lacks(&ours, each))
}
