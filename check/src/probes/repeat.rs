//! Gives cgame's movement code each player and usercmd twice, which must end alike.
//!
//! Most cgames do that themselves in every frame. One that keeps its predictions does so only after a
//! miss, so state that the code keeps for itself can pass a whole match unseen.

use qvmkit_syscalls::Side;

use super::calls::{Call, Place};
use super::cross_run::{Mismatch, recorded_move};
use super::replay::{Replay, Rig};
use crate::diagnosis::causes::{self, Explanation};
use crate::oracles::Sample;
use crate::oracles::prediction::Aspect;

/// A shorter match is not worth the replay.
const LEAST_SAMPLES: usize = 1000;

/// The first usercmd that ends otherwise the second time, and the variable that makes it so.
pub(crate) fn hidden_state(
    replay: &mut Replay,
    samples: &[Sample],
) -> Option<(Mismatch, Explanation)> {
    if samples.len() < LEAST_SAMPLES {
        return None;
    }
    let (mut rig, [_, call], _) = recorded_move(replay, samples)?;
    let start = rig.client.clone();
    let index = samples.iter().position(|sample| twice(&mut rig, &call, sample).is_some())?;

    // Recording is slow, so it is done only now, from the state that led up to it.
    rig.client = start;
    samples[..index].iter().for_each(|sample| _ = twice(&mut rig, &call, sample));
    let sample = samples[index].clone();
    let input = (sample.player, sample.command.narrowed());
    let [first, second] = [(); 2].map(|()| rig.record(Side::Cgame, &call, &input));
    let calls = [first?, second?];
    let results = calls.each_ref().map(|call| call.after);
    let aspect = Aspect::that_differs(&results[0], &results[1])?;
    let inputs = causes::decisive_input(&mut rig, calls.each_ref(), aspect)?;
    let variable = Some(inputs[1]).filter(|input| input.place == Place::Global)?;
    let explanation =
        causes::kept_state(rig.client.module(), &variable, "not the same the second time");
    Some((Mismatch { sample, powerup: None, aspect, results }, explanation))
}

/// What differs between the two results.
fn twice(rig: &mut Rig, call: &Call, sample: &Sample) -> Option<Aspect> {
    let input = (sample.player, sample.command.narrowed());
    let [first, second] = [(); 2].map(|()| rig.run(Side::Cgame, call, &input, None));
    Aspect::that_differs(&first?, &second?)
}
