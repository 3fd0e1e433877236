//! A setting that the game's movement code reads where cgame's has a fixed number, as after an `#ifdef`.
//!
//! cgame has no input to change then, so it is the game's call that is made again, with each number
//! in cgame's code in the setting's place.

use std::collections::BTreeSet;

use qvmkit_syscalls::Side;

use super::causes::{Explanation, place, send_cvar};
use super::wording;
use crate::contract::Listing;
use crate::oracles::prediction::Aspect;
use crate::probes::calls::{Call, Input, Place};
use crate::probes::replay::Rig;
use crate::report::Cause;

/// Each takes some hundred calls.
const MOST_SETTINGS: usize = 16;

pub(super) fn explain(rig: &mut Rig, calls: [&Call; 2], aspect: Aspect) -> Option<Explanation> {
    let [game, cgame] = calls;
    let numbers = numbers(Listing(rig.client.module()).constants_within(cgame.entry));
    let settings = game.inputs.iter().filter(|input| input.place == Place::Global);
    let settings = Vec::from_iter(settings.filter_map(|&input| Some((input, cvar(rig, input)?))));
    let mut ends_as_cgames = |changes: &[_]| {
        rig.rerun(Side::Game, game, changes).is_some_and(|after| {
            after.command_time == cgame.after.command_time && !aspect.differs(&after, &cgame.after)
        })
    };
    if ends_as_cgames(&[]) {
        return None;
    }
    let (input, cvar, number) =
        settings.into_iter().take(MOST_SETTINGS).find_map(|(input, cvar)| {
            let number = numbers.iter().find(|&&n| ends_as_cgames(&[(input.address, n)]))?;
            Some((input, cvar, *number))
        })?;
    let sentence = format!(
        "{} reads the cvar {cvar}, which is {} on the server. cgame moves the player as if it were {}.",
        place(rig.server.module(), input.reader),
        wording::word(input.value),
        wording::word(number),
    );
    Some(Explanation {
        culprit: cvar.clone(),
        ..Explanation::new(Cause::Unshared, sentence, send_cvar(&cvar))
    })
}

/// The cvar that the game has read, itself or from a copy.
pub(super) fn cvar(rig: &Rig, input: Input) -> Option<String> {
    let sources = input.writer.into_iter().flat_map(|writer| writer.sources);
    [input.address].into_iter().chain(sources).find_map(|address| rig.server.cvar_at(address))
}

/// Each as an integer and as a float, as the game may convert its setting. With 0 or 1, a term or a
/// factor that cgame lacks drops out.
fn numbers(constants: impl IntoIterator<Item = u32>) -> BTreeSet<u32> {
    let forms = |bits: u32| {
        let whole = (f32::from_bits(bits) as i32).cast_unsigned();
        [bits, whole, (bits.cast_signed() as f32).to_bits()]
    };
    constants.into_iter().chain([0, 1]).flat_map(forms).collect()
}
