//! Why one prediction went wrong.
//!
//! The match is played again up to it, and both modules' calls of the movement code are recorded. The
//! last call that started out alike and ended otherwise is then made again in cgame, each time with one
//! of its inputs as the server had it. The input that mends the result is the cause; and if that is a
//! field of the player, the same is asked of that field.

use std::iter::zip;

use qvmkit_protocol::{ClientNumber, PlayerState, player_field};
use qvmkit_syscalls::Side;
use qvmkit_vm::contract::Meaning;
use qvmkit_vm::{CodeAddress, Module};

use super::{one_sided, wording};
use crate::contract::Listing;
use crate::oracles::prediction::{Aspect, word};
use crate::probes::calls::{Call, Input, Place, Writer};
use crate::probes::replay::{Recording, Replay, Rig};
use crate::report::Cause;

/// A prediction that failed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Incident {
    pub(crate) client: ClientNumber,
    /// Of the last usercmd that it replayed.
    pub(crate) time: i32,
    pub(crate) aspect: Aspect,
}

#[derive(Clone)]
pub(crate) struct Explanation {
    pub(crate) cause: Cause,
    pub(crate) sentence: String,
    pub(crate) advice: String,
    /// The variable, field or place in the code that is to blame.
    pub(crate) culprit: String,
    /// Whether that is a variable which the server had set only a moment before.
    pub(crate) has_just_changed: bool,
    /// The field whose network width is the cause, with what was sent and what arrived.
    pub(crate) cut: Option<(&'static str, i32, i32)>,
}

pub(crate) enum Outcome {
    Explained(Explanation),
    /// This function of cgame's read all that the game's did, and yet did otherwise. The explanation
    /// holds only if its code is the same too.
    SameInputs(CodeAddress, Option<Explanation>),
    /// Its code is not the game's. The explanation holds if one source has made them so.
    OtherCode(CodeAddress, Explanation),
}

pub(crate) fn investigate(replay: &mut Replay, incident: Incident) -> Option<Outcome> {
    let Recording { calls: [game, cgame], epilogues, mut rig } =
        replay.record(incident.client, incident.time)?;
    let [ours, theirs] = [&game, &cgame].map(Vec::as_slice);
    let chain = last_chain(theirs, ours, incident)?;
    // What each side's own code did after the last of these calls.
    let following = |side: usize, calls: &[Call]| {
        let last = chain.last().map(|pair| pair[side]);
        let next = calls
            .iter()
            .skip_while(|&call| last.is_some_and(|last| !std::ptr::eq(call, last)))
            .nth(1);
        next.map_or(epilogues[side].clone(), |next| next.prelude.clone())
    };
    let (mut aspect, mut end) = (incident.aspect, chain.len());
    let mut writes = [following(0, ours), following(1, theirs)];
    for (index, &calls) in chain.iter().enumerate().rev() {
        if index >= end || !aspect.differs(&calls[0].after, &calls[1].after) {
            break;
        }
        if !aspect.differs(&calls[0].before, &calls[1].before) {
            match decisive_input(&mut rig, calls, aspect) {
                Some([Input { place: Place::Player(offset), .. }, _]) => {
                    aspect = Aspect::Word(offset)
                }
                Some(inputs) if are_constants(&rig, inputs) => {
                    return Some(Outcome::SameInputs(calls[1].entry, None));
                }
                Some(inputs) => return Some(Outcome::Explained(of_input(&rig, calls, inputs))),
                None => return Some(without_decisive_input(&mut rig, calls, aspect)),
            }
        }
        (end, writes) = (index, calls.map(|call| call.prelude.clone()));
    }
    let start = chain.first().filter(|_| end == 0).map(|calls| calls.map(|call| &call.before));
    let on_the_wire = start.and_then(|start| of_wire(aspect, start));
    on_the_wire.or_else(|| of_own_code(&rig, aspect, &writes, end == 0)).map(Outcome::Explained)
}

/// The calls that cgame made in the frame that went wrong, each after the game's for the same stretch of
/// time. Where the two cut time up otherwise, it ends early.
fn last_chain<'a>(
    cgame: &'a [Call],
    game: &'a [Call],
    incident: Incident,
) -> Option<Vec<[&'a Call; 2]>> {
    let frames = cgame.chunk_by(|a, b| b.before.command_time >= a.after.command_time);
    let partner = |call: &'a Call| {
        Some([
            game.iter().find(|other| other.before.command_time == call.before.command_time)?,
            call,
        ])
    };
    let is_long_enough =
        |frame: &&[Call]| frame.iter().any(|call| call.after.command_time >= incident.time);
    let chain = |frame: &'a [Call]| {
        let frame = frame.iter().take_while(|call| call.before.command_time < incident.time);
        Vec::from_iter(frame.skip_while(|&call| partner(call).is_none()).map_while(partner))
    };
    let mut chains = frames.filter(is_long_enough).map(chain).filter(|chain| !chain.is_empty());
    let first = chains.clone().next();
    let has_failed = |chain: &Vec<[&Call; 2]>| {
        chain
            .last()
            .is_some_and(|[ours, theirs]| incident.aspect.differs(&ours.after, &theirs.after))
    };
    chains.find(has_failed).or(first)
}

/// The input, as the game and cgame have it, that makes cgame's call end otherwise than the game's.
pub(crate) fn decisive_input(
    rig: &mut Rig,
    calls: [&Call; 2],
    aspect: Aspect,
) -> Option<[Input; 2]> {
    /// Past the point where the two calls part, their variables no longer pair up.
    const MOST_TRIED: usize = 64;
    let [game, cgame] = calls;
    let pairs = differing_inputs(calls);
    // These may matter only together. Any other may be a pointer.
    let is_plain = |&&[ours, _]: &&[Input; 2]| {
        matches!(ours.place, Place::Player(_)) || one_sided::cvar(rig, ours).is_some()
    };
    let mut needed = Vec::from_iter(pairs.iter().filter(is_plain).copied());
    let mut is_mended_by = |pairs: &[[Input; 2]]| {
        let changes =
            Vec::from_iter(pairs.iter().map(|[ours, theirs]| (theirs.address, ours.value)));
        // With one of the game's pointers, it may do nothing at all.
        let has_run = |after: &PlayerState| after.command_time == game.after.command_time;
        rig.rerun(Side::Cgame, cgame, &changes)
            .filter(has_run)
            .is_some_and(|after| !aspect.differs(&game.after, &after))
    };
    // Then it was something that was not recorded, such as where a mover was.
    if is_mended_by(&[]) {
        return None;
    }
    if let Some(&pair) = pairs.iter().take(MOST_TRIED).find(|&&pair| is_mended_by(&[pair])) {
        return Some(pair);
    }
    is_mended_by(&needed).then_some(())?;
    for index in (0..needed.len()).rev() {
        let pair = needed.remove(index);
        if !is_mended_by(&needed) {
            needed.insert(index, pair);
        }
    }
    needed.first().copied()
}

/// Whether both are as their modules were built, so that it is the builds which differ.
pub(crate) fn are_constants(rig: &Rig, [ours, theirs]: [Input; 2]) -> bool {
    ours.place == Place::Global
        && ours.is_initial(rig.server.module())
        && theirs.is_initial(rig.client.module())
}

/// A field pairs up with the same field, and any other input with the one that was read in its turn.
fn differing_inputs([game, cgame]: [&Call; 2]) -> Vec<[Input; 2]> {
    let of_kind = |call: &'_ Call, place| {
        Vec::from_iter(call.inputs.iter().copied().filter(|input| input.place == place))
    };
    let by_offset = cgame.inputs.iter().filter_map(|&theirs| match theirs.place {
        Place::Player(offset) => {
            Some([Input { value: word(&game.before, offset).cast_unsigned(), ..theirs }, theirs])
        }
        Place::Argument(_) => {
            Some([*game.inputs.iter().find(|ours| ours.place == theirs.place)?, theirs])
        }
        _ => None,
    });
    let in_turn =
        [Place::Global, Place::Unset].map(|place| zip(of_kind(game, place), of_kind(cgame, place)));
    let all = by_offset.chain(in_turn.into_iter().flatten().map(<[Input; 2]>::from));
    all.filter(|[ours, theirs]| ours.value != theirs.value).collect()
}

/// A cvar that both calls ask the engine for, or one does, and that the two sides have otherwise.
pub(crate) fn differing_cvar(rig: &Rig, calls: [&Call; 2]) -> Option<Explanation> {
    let mut names = calls.into_iter().flat_map(|call| &call.cvars);
    names.find_map(|name| {
        let values = [rig.server.cvar(name), rig.client.cvar(name)].map(Option::unwrap_or_default);
        let [game, cgame] = &values;
        let sentence = format!("The movement code reads the cvar {name}, which is \"{game}\" on the server and \"{cgame}\" in the client.");
        (game != cgame).then(|| Explanation::new(Cause::Unshared, sentence, send_cvar(name)))
    })
}

fn without_decisive_input(rig: &mut Rig, calls: [&Call; 2], aspect: Aspect) -> Outcome {
    let first_unset =
        calls[0].inputs.iter().find(|input| input.place == Place::Unset && input.value != 0);
    let explanation = differing_cvar(rig, calls).or_else(|| {
        first_unset.filter(|_| reads_alike(calls)).map(|input| unset(rig.server.module(), input))
    });
    let (root, world) = (calls[1].entry, other_world(rig, calls));
    match explanation {
        Some(explanation) => Outcome::Explained(explanation),
        None if let Some(setting) = one_sided::explain(rig, calls, aspect) => {
            Outcome::OtherCode(root, setting)
        }
        None => Outcome::SameInputs(root, world),
    }
}

/// For two calls that have read the same up to an answer from the world.
fn other_world(rig: &Rig, [game, cgame]: [&Call; 2]) -> Option<Explanation> {
    let is_answer = |input: &&Input| input.place == Place::Answer;
    let [ours, theirs] = [game, cgame].map(|call| call.inputs.iter().filter(is_answer));
    let (_, answer) = zip(ours, theirs).find(|(ours, theirs)| ours.value != theirs.value)?;
    let sentence = format!(
        "{} is told of other solids or contents in cgame than on the server.",
        place(rig.client.module(), answer.reader)
    );
    let advice = "Have cgame's traces meet the entities that the server's do, where they are.";
    Some(Explanation::new(Cause::ClientOnly, sentence, advice))
}

/// Whether the world has given both calls the same answers.
fn reads_alike(calls: [&Call; 2]) -> bool {
    let [ours, theirs] =
        calls.map(|call| call.inputs.iter().filter(|input| input.place == Place::Answer));
    zip(ours, theirs).all(|(ours, theirs)| ours.value == theirs.value)
}

/// For an input that is no field of the player.
pub(crate) fn of_input(rig: &Rig, calls: [&Call; 2], [ours, theirs]: [Input; 2]) -> Explanation {
    let (game, cgame) = (rig.server.module(), rig.client.module());
    let values = format!(
        "{} on the server and {} in cgame",
        wording::word(ours.value),
        wording::word(theirs.value)
    );
    let (own_name, cvar) = (rig.server.cvar_at(ours.address), one_sided::cvar(rig, ours));
    let what = match (ours.place, own_name) {
        (Place::Unset, _) => return unset(game, &ours),
        (Place::Global, None)
            if Listing(cgame).is_stored_within(calls[1].entry, theirs.address) =>
        {
            return kept_state(game, &ours, &values);
        }
        (Place::Global, Some(cvar)) => format!("the cvar {cvar}"),
        (Place::Argument(offset), _) => member(game, calls[0], offset),
        _ => variable(game, &ours),
    };
    let mut sentence = format!("{} reads {what}, which is {values}.", place(game, ours.reader));
    if let Some(writer) = ours.writer {
        let source =
            cvar.as_ref().map(|cvar| format!(", from the cvar {cvar}")).unwrap_or_default();
        sentence += &format!(" The server sets it in {}{source}.", place(game, writer.at));
    }
    let advice = cvar.map_or_else(
        || "Send the value to cgame, in playerState_t or in a configstring, and have it pass the same.".to_owned(),
        |cvar| send_cvar(&cvar),
    );
    let has_just_changed = ours.place == Place::Global && ours.is_new();
    Explanation {
        culprit: what,
        has_just_changed,
        ..Explanation::new(Cause::Unshared, sentence, advice)
    }
}

/// For a variable that the movement code itself has left from an earlier call.
pub(crate) fn kept_state(module: &Module, input: &Input, values: &str) -> Explanation {
    let variable = variable(module, input);
    let sentence = format!(
        "The movement code keeps state in {variable}, which is {values} as {} reads it.",
        place(module, input.reader),
    );
    let advice =
        "Keep it in playerState_t: cgame runs each command many times, and only that is put back.";
    Explanation { culprit: variable, ..Explanation::new(Cause::HiddenState, sentence, advice) }
}

fn variable(module: &Module, input: &Input) -> String {
    match Listing(module).variable(input.address.0) {
        Some((name, 0)) => name.to_owned(),
        // It may be a static local, which has no symbol.
        Some((name, offset)) => format!("a variable {offset} bytes past the start of {name}"),
        None => format!("the variable at {}", input.address),
    }
}

pub(super) fn send_cvar(name: &str) -> String {
    format!(
        "Give {name} the flag CVAR_SYSTEMINFO, and have cgame register it and use it as the game does."
    )
}

fn unset(module: &Module, input: &Input) -> Explanation {
    let sentence = format!("{} reads a local that has not been set.", place(module, input.reader));
    Explanation::new(
        Cause::HiddenState,
        sentence,
        "Set the local: it holds what an earlier call has left.",
    )
}

/// What the source calls a member of the movement code's argument, which is known by its usercmd.
fn member(module: &Module, call: &Call, offset: u32) -> String {
    let command = call.command_offset().cast_signed();
    let sources = module
        .symbols()
        .and_then(|symbols| symbols.contract())
        .into_iter()
        .flat_map(|all| &all.sources);
    let mut structs = sources.flat_map(|source| &source.terms);
    let named = structs.find_map(|term| {
        let Meaning::Struct { size, members } = &term.meaning else { return None };
        let is_command = |[a, b]: &[_; 2]| {
            is_at(a, command) && is_at(b, command + size_of_val(&call.command) as i32)
        };
        let member = members.iter().rfind(|member| member.value <= offset.cast_signed())?;
        (offset < *size && members.array_windows().any(is_command))
            .then(|| format!("{}.{}", term.name, member.name))
    });
    named.unwrap_or_else(|| format!("byte {offset} of its pmove_t"))
}

fn is_at(member: &qvmkit_vm::contract::Member, offset: i32) -> bool {
    member.value == offset
}

/// For a field that was different in the snapshot itself.
fn of_wire(aspect: Aspect, [game, cgame]: [&PlayerState; 2]) -> Option<Explanation> {
    let Aspect::Word(offset) = aspect else { return None };
    let (sent, received) = (word(game, offset), word(cgame, offset));
    let Some((field, narrowed)) = player_field(offset, sent) else {
        let sentence =
            format!("The movement code reads byte {offset} of playerState_t, which is never sent.");
        return Some(Explanation::new(
            Cause::Wire,
            sentence,
            "Keep the value in a field that is sent, such as a stat.",
        ));
    };
    let sentence =
        format!("With ps.{field} as wide as the server has it, cgame predicts the same.");
    (narrowed == received && sent != received).then(|| Explanation {
        cut: Some((field, sent, received)),
        ..Explanation::new(Cause::Wire, sentence, "Keep the value within the field's width.")
    })
}

/// For what one module has done to the player between two calls. Before its first, cgame has only
/// taken the player from a snapshot.
fn of_own_code(
    rig: &Rig,
    aspect: Aspect,
    writes: &[Vec<(u32, Writer)>; 2],
    is_start: bool,
) -> Option<Explanation> {
    let last_writer = |side: usize| {
        let is_copy = |writer: &Writer| {
            writes[side].iter().filter(|(_, other)| other.at == writer.at).count() > 64
        };
        writes[side]
            .iter()
            .rfind(|(offset, writer)| aspect.holds(*offset) && !is_copy(writer))
            .map(|(_, writer)| writer.at)
    };
    let what = aspect.name();
    if let Some(at) = last_writer(0) {
        let sentence = format!(
            "The game changes {what} in {}, outside the movement code.",
            place(rig.server.module(), at)
        );
        let advice = "Move that into the shared code, and keep all that it needs in playerState_t.";
        let explanation = Explanation::new(Cause::ServerOnly, sentence, advice);
        // One function may hold two faults.
        return Some(Explanation { culprit: format!("the game's {at}"), ..explanation });
    }
    let at = last_writer(1).filter(|_| !is_start || matches!(aspect, Aspect::Word(_)))?;
    let sentence = format!(
        "cgame changes {what} in {}, outside the movement code.",
        place(rig.client.module(), at)
    );
    let advice = "Do the same in the game, or leave it to the server.";
    let explanation = Explanation::new(Cause::ClientOnly, sentence, advice);
    Some(Explanation { culprit: format!("cgame's {at}"), ..explanation })
}

impl Explanation {
    pub(super) fn new(cause: Cause, sentence: String, advice: impl Into<String>) -> Self {
        Self {
            cause,
            culprit: sentence.clone(),
            sentence,
            advice: advice.into(),
            has_just_changed: false,
            cut: None,
        }
    }
}

/// The function that holds an instruction, and its line if that is known.
pub(crate) fn place(module: &Module, at: CodeAddress) -> String {
    let function =
        module.function_name(module.function_at(at).map_or(at, |function| function.entry));
    match module.symbols().and_then(|symbols| symbols.line(at)) {
        Some(line) => format!("{function} ({line})"),
        None => function,
    }
}
