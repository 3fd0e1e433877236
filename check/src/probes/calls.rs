//! Finding the function through which a module runs its movement code, and recording its calls.
//!
//! That is the innermost function which is given a player and a usercmd, and which brings the player's
//! `commandTime` up to the usercmd's. So it is found in any mod, whatever compiler has built it.

use std::collections::{HashMap, HashSet};

use qvmkit_protocol::{PlayerState, UserCmd};
use qvmkit_syscalls::Side;
use qvmkit_vm::{Address, CodeAddress, Guest, Module, STACK_SIZE, Step, Watcher};

/// So far into what its first argument points to, a movement function may find its own inputs.
const ARGUMENT_SIZE: u32 = 512;
const PLAYER_SIZE: u32 = size_of::<PlayerState>() as u32;

/// A movement function, and where it finds the player and the usercmd.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    pub(crate) entry: CodeAddress,
    player: Path,
    command: Path,
}

#[derive(Clone, Copy, Debug)]
struct Path {
    parameter: usize,
    offset: u32,
    /// Whether what lies there is only a pointer to it.
    is_indirect: bool,
}

impl Path {
    fn follow(self, guest: &Guest<'_>) -> Option<Address> {
        let address = Address(guest.parameter(self.parameter)).offset(self.offset);
        if self.is_indirect {
            guest.memory().read(address).ok().map(Address)
        } else {
            Some(address)
        }
    }
}

/// Finds the [`Root`] as a player moves.
pub(crate) struct RootFinder {
    player: PlayerState,
    candidates: Vec<Candidate>,
    pub(crate) found: Option<Root>,
}

/// A function that is running, and the `commandTime` that it would have to write.
struct Candidate {
    root: Root,
    depth: usize,
    address: Address,
    time: i32,
}

impl RootFinder {
    /// `player` is as the server has it now.
    pub(crate) fn new(player: PlayerState) -> Self {
        Self { player, candidates: Vec::new(), found: None }
    }

    fn candidate(&self, guest: &Guest<'_>) -> Option<Candidate> {
        const PARAMETERS: usize = 3;
        const WORDS: u32 = 16;
        /// No prediction reaches further, and no usercmd is longer.
        const NEAR_MS: u32 = 2000;
        let within = |is_indirect| {
            let offsets = |parameter| (0..WORDS).map(move |word| (parameter, 4 * word));
            let places = (0..PARAMETERS).flat_map(offsets);
            places.map(move |(parameter, offset)| Path { parameter, offset, is_indirect })
        };
        let is_ours = |state: &PlayerState| {
            (state.client, state.gravity) == (self.player.client, self.player.gravity)
                && state.command_time > 0
                && state.command_time.abs_diff(self.player.command_time) < NEAR_MS
        };
        let (player, address, state) =
            within(false).filter(|path| path.offset == 0).chain(within(true)).find_map(|path| {
                let address = path.follow(guest)?;
                Some((path, address, guest.memory().read(address).ok().filter(is_ours)?))
            })?;
        let is_next = |command: &UserCmd| {
            command.time > state.command_time
                && command.time.abs_diff(state.command_time) < NEAR_MS
                && command.narrowed().angles == command.angles
        };
        let (command, next) = within(false).find_map(|path| {
            let at = path.follow(guest).filter(|at| at.0.wrapping_sub(address.0) >= PLAYER_SIZE)?;
            Some((path, guest.memory().read(at).ok().filter(is_next)?))
        })?;
        let root = Root { entry: guest.entry(), player, command };
        Some(Candidate { root, depth: guest.depth(), address, time: next.time })
    }
}

impl Watcher for RootFinder {
    fn see(&mut self, step: Step, guest: &Guest<'_>) {
        match step {
            _ if self.found.is_some() => {}
            Step::Entered => self.candidates.extend(self.candidate(guest)),
            Step::Leaving => {
                let left = self.candidates.pop_if(|last| last.depth == guest.depth());
                let has_moved =
                    |left: &Candidate| guest.memory().read(left.address).ok() == Some(left.time);
                self.found = left.filter(has_moved).map(|left| left.root);
            }
            _ => {}
        }
    }
}

/// One call of a movement function, with all that is needed to make it again.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) entry: CodeAddress,
    /// The caller's stack pointer, and all that lay above it.
    pub(crate) sp: u32,
    pub(crate) stack: Vec<u8>,
    pub(crate) player_at: Address,
    pub(crate) command_at: Address,
    pub(crate) command: UserCmd,
    pub(crate) before: PlayerState,
    pub(crate) after: PlayerState,
    /// Each word that it read before it had written it, in that order.
    pub(crate) inputs: Vec<Input>,
    /// The cvars that it asked the engine for.
    pub(crate) cvars: Vec<String>,
    /// What the module's own code has done to the player since the call before.
    pub(crate) prelude: Vec<(u32, Writer)>,
    argument: u32,
}

impl Call {
    /// Where its usercmd lies in what its first argument points to.
    pub(crate) fn command_offset(&self) -> u32 {
        self.command_at.0.wrapping_sub(self.argument)
    }

    /// Changes a word for the next time that it is made, if that lies on the stack.
    pub(crate) fn set(&mut self, address: Address, value: u32) {
        let offset = address.0.wrapping_sub(self.sp) as usize;
        if let Some(word) = self.stack.get_mut(offset..).and_then(<[u8]>::first_chunk_mut) {
            *word = value.to_le_bytes();
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub(crate) place: Place,
    pub(crate) address: Address,
    pub(crate) value: u32,
    pub(crate) reader: CodeAddress,
    pub(crate) writer: Option<Writer>,
    /// Whether the call went on to change it, as it does a counter.
    pub(crate) is_rewritten: bool,
}

impl Input {
    /// Whether the module's own code has given it another value while it was being recorded.
    pub(crate) fn is_new(&self) -> bool {
        self.writer.is_some_and(|writer| writer.original != self.value)
    }

    /// Whether it has the value that the module started with.
    pub(crate) fn is_initial(&self, module: &Module) -> bool {
        let image = module.image();
        let initial = image.data.get(self.address.0 as usize..).and_then(<[u8]>::first_chunk);
        let is_text = (image.data.len()..image.data.len() + image.lit.len())
            .contains(&(self.address.0 as usize));
        is_text || self.value == initial.map_or(0, |&word| u32::from_le_bytes(word))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// At this offset in the player's state.
    Player(u32),
    /// At this offset in what the first argument points to, such as a `pmove_t`.
    Argument(u32),
    Global,
    /// A local that was never set.
    Unset,
    /// What a trace or the like has found.
    Answer,
}

/// A store in the module's own code.
#[derive(Clone, Copy)]
pub(crate) struct Writer {
    pub(crate) at: CodeAddress,
    /// The last variables that its function had loaded since its last store. One may be a cvar.
    pub(crate) sources: [Address; 2],
    /// What the word held before the first store to it that was seen.
    original: u32,
}

/// Records the calls for one player, and who has written what they read.
pub(crate) struct Recorder {
    side: Side,
    root: Root,
    client: i32,
    pub(crate) calls: Vec<Call>,
    open: Option<Open>,
    /// By address, outside the calls.
    writers: HashMap<u32, Writer>,
    /// Those since the last call.
    recent: Vec<(Address, u32, Writer)>,
    /// What the word held that the last step was about to store to.
    replaced: Option<(Address, u32)>,
    /// For each frame.
    sources: Vec<[Address; 2]>,
}

struct Open {
    call: Call,
    depth: usize,
    /// The words that have been read or written.
    known: HashSet<u32>,
    answers: HashSet<u32>,
    /// The depth of the function that is asking the world, through which each side goes its own way.
    asking: Option<usize>,
    is_dispatching: bool,
}

impl Recorder {
    pub(crate) fn new(side: Side, root: Root, client: i32) -> Self {
        let (calls, writers, recent, sources) = Default::default();
        Self { side, root, client, calls, open: None, writers, recent, replaced: None, sources }
    }

    fn begin(&mut self, guest: &Guest<'_>) -> Option<Open> {
        let (player_at, command_at) =
            (self.root.player.follow(guest)?, self.root.command.follow(guest)?);
        let (memory, sp) = (guest.memory(), guest.caller_sp());
        let before: PlayerState = memory.read(player_at).ok()?;
        if before.client != self.client {
            return None;
        }
        let call = Call {
            entry: self.root.entry,
            sp,
            stack: memory.as_bytes().get(sp as usize..)?.to_vec(),
            player_at,
            command_at,
            command: memory.read(command_at).ok()?,
            before,
            after: before,
            inputs: Vec::new(),
            cvars: Vec::new(),
            prelude: self.take_writes(player_at),
            argument: guest.parameter(0),
        };
        let (known, answers) = Default::default();
        Some(Open {
            call,
            depth: guest.depth(),
            known,
            answers,
            asking: None,
            is_dispatching: false,
        })
    }

    /// Who has written each word of the player since the last call, by its offset, the oldest first.
    pub(crate) fn take_writes(&mut self, player: Address) -> Vec<(u32, Writer)> {
        let offsets = |(start, len, writer): (Address, u32, Writer)| {
            let offsets = words(start, len).map(move |word| word.wrapping_sub(player.0));
            offsets.filter(|&offset| offset < PLAYER_SIZE).map(move |offset| (offset, writer))
        };
        self.recent.drain(..).flat_map(offsets).collect()
    }

    fn see_own_code(&mut self, step: Step, guest: &Guest<'_>) {
        // A store that leaves a word as it was is to blame for nothing.
        if self.replaced.take().is_some_and(|(at, old)| guest.memory().read(at).ok() == Some(old)) {
            self.recent.pop();
        }
        self.sources.resize(guest.depth(), [Address(0); 2]);
        let Some(sources) = self.sources.last_mut() else { return };
        match step {
            Step::Entered if guest.entry() == self.root.entry => self.open = self.begin(guest),
            Step::Loading(address, _) if !is_on_stack(address, guest) => {
                *sources = [address, sources[0]]
            }
            Step::Storing(start, len) if len <= ARGUMENT_SIZE => {
                let writer = Writer {
                    at: guest.at(),
                    sources: std::mem::replace(sources, [Address(0); 2]),
                    original: 0,
                };
                for word in words(start, len) {
                    let now = || guest.memory().read(Address(word)).unwrap_or(0);
                    let original =
                        self.writers.get(&word).map_or_else(now, |earlier| earlier.original);
                    self.writers.insert(word, Writer { original, ..writer });
                }
                self.recent.push((start, len, writer));
                self.replaced =
                    guest.memory().read(start).ok().filter(|_| len == 4).map(|old| (start, old));
            }
            _ => {}
        }
    }
}

impl Watcher for Recorder {
    fn see(&mut self, step: Step, guest: &Guest<'_>) {
        let Some(open) = &mut self.open else { return self.see_own_code(step, guest) };
        let is_dispatching = std::mem::replace(&mut open.is_dispatching, step == Step::Dispatching);
        match step {
            Step::Leaving if guest.depth() == open.depth => {
                let after = guest.memory().read(open.call.player_at).unwrap_or_default();
                for input in &mut open.call.inputs {
                    input.is_rewritten =
                        guest.memory().read(input.address).ok() != Some(input.value);
                }
                self.calls.extend(self.open.take().map(|open| Call { after, ..open.call }));
            }
            Step::Entered if is_dispatching || asks_the_world(self.side, guest) => {
                open.asking.get_or_insert(guest.depth());
            }
            Step::Leaving => open.asking = open.asking.filter(|&depth| depth != guest.depth()),
            Step::Trapping(number) => {
                if self
                    .side
                    .trap_name(number)
                    .is_some_and(|name| name.starts_with("trap_Cvar_Variable"))
                {
                    let name = guest.memory().c_str(Address(guest.arg(0))).unwrap_or_default();
                    open.call.cvars.push(String::from_utf8_lossy(name).into_owned());
                }
            }
            Step::Answered(start, len) => open.answer(start, len),
            Step::Storing(start, len) if open.asking.is_some() => open.answer(start, len),
            Step::Storing(start, len) => open.known.extend(words(start, len)),
            _ if open.asking.is_some() => {}
            Step::Loading(start, len) => open.read(start, len, true, &self.writers, guest),
            Step::Copying(start, len) => open.read(start, len, false, &self.writers, guest),
            Step::Entered | Step::Dispatching => {}
        }
    }
}

impl Open {
    fn answer(&mut self, start: Address, len: u32) {
        for word in words(start, len) {
            self.known.remove(&word);
            self.answers.insert(word);
        }
    }

    /// A struct may well be copied before all of it is set, so only a load counts as a use.
    fn read(
        &mut self,
        start: Address,
        len: u32,
        is_use: bool,
        writers: &HashMap<u32, Writer>,
        guest: &Guest<'_>,
    ) {
        let Call { player_at, argument, sp, .. } = self.call;
        for word in words(start, len).filter(|&word| self.known.insert(word)) {
            let address = Address(word);
            let place = match (word.wrapping_sub(player_at.0), word.wrapping_sub(argument)) {
                _ if self.answers.contains(&word) => Place::Answer,
                (offset @ ..PLAYER_SIZE, _) => Place::Player(offset),
                (_, offset @ ..ARGUMENT_SIZE) if argument != player_at.0 => Place::Argument(offset),
                _ if !is_on_stack(address, guest) => Place::Global,
                _ if word < sp && is_use => Place::Unset,
                _ => continue,
            };
            let (value, writer) =
                (guest.memory().read(address).unwrap_or(0), writers.get(&word).copied());
            self.call.inputs.push(Input {
                place,
                address,
                value,
                reader: guest.at(),
                writer,
                is_rewritten: false,
            });
        }
    }
}

/// Whether the function that is running calls the engine's collision traps itself.
fn asks_the_world(side: Side, guest: &Guest<'_>) -> bool {
    let asks = |name: &str| name.contains("Trace") || name.contains("PointContents");
    let function = guest.module().function_at(guest.entry());
    let mut calls = function.into_iter().flat_map(|&function| guest.module().calls(function));
    calls.any(|call| call.callee.trap().and_then(|number| side.trap_name(number)).is_some_and(asks))
}

fn is_on_stack(address: Address, guest: &Guest<'_>) -> bool {
    address.0 >= guest.module().memory_size().saturating_sub(STACK_SIZE)
}

/// The addresses of the words that hold these bytes, or of the first few thousand.
fn words(start: Address, len: u32) -> impl Iterator<Item = u32> {
    (start.0 & !3..start.0.saturating_add(len)).step_by(4).take(4096)
}
