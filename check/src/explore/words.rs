//! Learning a mod's commands and classes: it is given a word that it cannot know, and whatever it
//! compares that with is one that it does know.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use qvmkit_match::Player;
use qvmkit_protocol::ClientNumber;
use qvmkit_syscalls::{Server, Side};
use qvmkit_vm::backend::lock;
use qvmkit_vm::{Address, Guest, Step, Watcher};
use rayon::prelude::*;

use super::props;
use super::stage::Stage;
use super::trial::{Trial, Twist};
use crate::stock;

const UNKNOWN: &str = "qzxjv";
/// What a command that takes an argument is given, besides the words that it knows.
const NUMBERS: [&str; 3] = ["1", "2", "3"];

/// One of the game's or of cgame's.
pub(super) struct Command {
    pub(super) name: String,
    /// Whole lines to type. The bare name is the first, if it may be typed.
    pub(super) lines: Vec<String>,
}

/// None of their lines ends the match.
pub(super) fn commands(stage: &Stage) -> Vec<Command> {
    let server = stage.root.game.server();
    let Some(player) = stage.root.game.players().first() else { return Vec::new() };
    let mut arguments = BTreeMap::<String, BTreeSet<String>>::new();
    for side in [Side::Game, Side::Cgame] {
        let names = type_to(side, server, player, UNKNOWN).words;
        let ask =
            |name: String| (type_to(side, server, player, &format!("{name} {UNKNOWN}")), name);
        let names = names.into_par_iter().filter(|name| !name.contains(' '));
        for (heard, name) in names.map(ask).collect::<Vec<_>>() {
            let numbers =
                NUMBERS.map(str::to_owned).into_iter().filter(|_| heard.has_read_argument);
            arguments.entry(name).or_default().extend(numbers.chain(heard.words));
        }
    }
    let command = |(name, arguments): (String, BTreeSet<String>)| {
        let lines = arguments.iter().map(|word| format!("{name} {word}"));
        let lines = [name.clone()].into_iter().chain(lines);
        let lines = lines.filter(|line| !ends_match(server, player.number(), line)).collect();
        Command { name, lines }
    };
    arguments.into_par_iter().map(command).collect()
}

/// Those that the game can spawn, and the arena does not have.
pub(super) fn classes(stage: &Stage) -> Vec<String> {
    let trial = Trial::default().with(Twist::Entity(props::entity(UNKNOWN, 0.0)));
    let Some(plan) = stage.plan(&trial) else { return Vec::new() };
    let (mut server, listener) = (stage.check.server(&plan.setup), Listener::new(Side::Game));
    server.watch(listener.clone());
    // A game may well stop at a class that it does not know.
    _ = server.boot();
    let mut classes = std::mem::take(&mut lock(&listener).heard.words);
    for entity in stage.levels[0].map().entities() {
        classes.remove(entity.get("classname").unwrap_or_default());
    }
    classes.into_iter().collect()
}

/// The text, if a console, a map and a scenario can all hold it as it is.
pub(super) fn word(text: &[u8]) -> Option<&str> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_+-!. ".contains(byte);
    let is_word = text.len() <= 40 && text.iter().all(is_plain);
    str::from_utf8(text).ok().filter(|text| is_word && text.contains(char::is_alphanumeric))
}

/// Gives a line to a clone of one side. What it hears before it stops still counts.
fn type_to(side: Side, server: &Server, player: &Player, line: &str) -> Heard {
    let listener = Listener::new(side);
    if side == Side::Game {
        let mut server = server.clone();
        server.watch(listener.clone());
        _ = server.client_command(player.number(), line);
    } else {
        let mut client = player.client().clone();
        client.watch(listener.clone());
        _ = client.console_command(line);
    }
    std::mem::take(&mut lock(&listener).heard)
}

fn ends_match(server: &Server, client: ClientNumber, line: &str) -> bool {
    /// A vote takes effect three seconds after it has passed.
    const PATIENCE_MS: i32 = 3500;
    let (mut server, end) = (server.clone(), server.time() + PATIENCE_MS);
    let goes_on = |server: &Server| {
        let is_over =
            server.player(client).is_some_and(|player| stock::is_in_intermission(&player));
        server.is_running() && server.dismissal(client).is_none() && !is_over
    };
    // If the game faults, that is for a trial to find.
    let mut result = server.client_command(client, line);
    while result.is_ok() && goes_on(&server) && server.time() < end {
        result = server.frame();
    }
    !goes_on(&server)
}

#[derive(Default)]
struct Heard {
    words: BTreeSet<String>,
    has_read_argument: bool,
}

struct Listener {
    side: Side,
    heard: Heard,
}

impl Listener {
    fn new(side: Side) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self { side, heard: Heard::default() }))
    }
}

impl Watcher for Listener {
    fn see(&mut self, step: Step, guest: &Guest<'_>) {
        match step {
            Step::Entered => {
                let text = |index| guest.memory().c_str(Address(guest.parameter(index))).ok();
                let is_unknown = |index| text(index) == Some(UNKNOWN.as_bytes());
                let other = [(0, 1), (1, 0)].into_iter().find(|&(one, _)| is_unknown(one));
                // A buffer holds whatever was last put in it.
                let is_literal = |&(_, other): &(usize, usize)| {
                    let image = guest.module().image();
                    (guest.parameter(other) as usize).wrapping_sub(image.data.len())
                        < image.lit.len()
                };
                let known = other.filter(is_literal).and_then(|(_, other)| word(text(other)?));
                self.heard.words.extend(known.map(str::to_owned));
            }
            Step::Trapping(number) if self.side.trap_name(number) == Some("trap_Argv") => {
                self.heard.has_read_argument |= guest.arg(0) > 0;
            }
            _ => {}
        }
    }
}
