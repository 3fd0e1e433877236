//! Learning a mod's commands and classes: it is given a word that it cannot know, and whatever it
//! compares that with is one that it does know.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use qvmkit_match::Player;
use qvmkit_protocol::ClientNumber;
use qvmkit_syscalls::{Server, Side};
use qvmkit_vm::backend::lock;
use qvmkit_vm::{Address, Guest, Step, Watcher};
use rayon::prelude::*;

use super::scenes;
use super::stage::Stage;
use super::trial::{Trial, Twist};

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
    let names = Vec::from_iter(type_to(server, player, UNKNOWN).words);
    let command = |name: String| {
        let heard = type_to(server, player, &format!("{name} {UNKNOWN}"));
        let numbers = NUMBERS.into_iter().filter(|_| heard.has_read_argument);
        let arguments = heard.words.iter().map(String::as_str).chain(numbers);
        let lines =
            [name.clone()].into_iter().chain(arguments.map(|word| format!("{name} {word}")));
        let lines = lines.filter(|line| !ends_match(server, player.number(), line)).collect();
        Command { name, lines }
    };
    names.into_par_iter().filter(|name| !name.contains(' ')).map(command).collect()
}

/// Those that the game can spawn, and the arena does not have.
pub(super) fn classes(stage: &Stage) -> Vec<String> {
    let trial = Trial::default().with(Twist::Entity(scenes::entity(UNKNOWN, 0.0)));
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

/// Gives a line to clones of both sides. What either hears before it stops still counts.
fn type_to(server: &Server, player: &Player, line: &str) -> Heard {
    let [game, cgame] = [Side::Game, Side::Cgame].map(Listener::new);
    let (mut server, mut client) = (server.clone(), player.client().clone());
    server.watch(game.clone());
    client.watch(cgame.clone());
    _ = (server.client_command(player.number(), line), client.console_command(line));
    let [mut heard, more] = [game, cgame].map(|side| std::mem::take(&mut lock(&side).heard));
    heard.words.extend(more.words);
    Heard { has_read_argument: heard.has_read_argument || more.has_read_argument, ..heard }
}

fn ends_match(server: &Server, client: ClientNumber, line: &str) -> bool {
    /// A vote takes effect three seconds after it has passed.
    const PATIENCE_MS: i32 = 3500;
    let (mut server, end) = (server.clone(), server.time() + PATIENCE_MS);
    let goes_on = |server: &Server| server.is_running() && server.dismissal(client).is_none();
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
