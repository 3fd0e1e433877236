//! Does the ui module start, and draw its menus?
//!
//! It shares no state with a match, so it is run once for a check, whatever the maps.

use qvmkit_mods::{Foreign, Located, ModError};
use qvmkit_protocol::MAX_CONFIGSTRINGS;
use qvmkit_syscalls::{HostError, Server, Setup, Side, Ui, Userinfo, blames_module};
use qvmkit_vm::{Engine, Fault, Interpreter, Module, Program};

use crate::CheckError;
use crate::diagnosis::{Observation, names_a_file};
use crate::error::Problem;
use crate::policy::Impact;
use crate::report::{self, Cause, Evidence, Kind};

/// In milliseconds. The long ones get a menu past its opening fade, and make its cursor blink.
const FRAMES: [i32; 6] = [16, 16, 16, 250, 1000, 5000];
const SUPPLY: &str = "name the folder or pk3 with `--data`";

/// A mod's ui module, and where it came from, or why it does not load.
#[derive(Clone, Debug)]
pub(crate) struct Menus(Result<(Module, String), String>);

/// What came of running it.
pub(crate) enum Outcome {
    /// Nothing went wrong.
    Sound,
    Stopped(Box<Observation>),
    /// It is not to blame. The note says why.
    Untested(String),
}

impl Menus {
    /// A ui that does not load is no reason to leave the other two modules unchecked.
    pub(crate) fn new(found: Result<Located, ModError>) -> Result<Self, CheckError> {
        let found = match found {
            Ok(found) => found.expect(Side::Ui).map_err(CheckError::new)?,
            Err(error) => return Ok(Self(Err(error.to_string()))),
        };
        Ok(Self(Ok((found.module, found.origin.to_string()))))
    }

    /// Draws the main menu, and then the in-game menu of a player on `game`'s server.
    pub(crate) fn draw(&self, game: &Program, setup: &Setup) -> Result<Outcome, CheckError> {
        let (module, origin) = match &self.0 {
            Ok(loaded) => loaded,
            Err(why) => return Ok(untested(why)),
        };
        // So little of it runs that compiling would take longer.
        let program = Interpreter.prepare(module, &setup.intrinsics(Side::Ui));
        let mut ui = Ui::new(&program.map_err(CheckError::new)?, setup);
        let drawn = show(&mut ui).map_err(|fault| ("main", fault)).and_then(|()| {
            // If nobody can join, the match says why.
            let Some(configstrings) = configstrings(game, setup) else { return Ok(()) };
            ui.join(configstrings);
            show(&mut ui).map_err(|fault| ("in-game", fault))
        });
        let (menu, fault) = match drawn {
            Ok(()) if ui.has_drawn() => return Ok(Outcome::Sound),
            Ok(()) => {
                return Ok(untested(&format!(
                    "ui drew nothing; if it lacks its menu files, {SUPPLY}"
                )));
            }
            Err(stop) => stop,
        };
        if !blames_module(&fault) {
            return Err(CheckError::new(Problem::Host(fault.into())));
        }
        if let Some(cause) = Foreign::behind(&fault, module) {
            return Err(CheckError::new(Problem::Foreign { origin: origin.clone(), cause }));
        }
        Ok(match (own_words(&fault), ui.missing_file()) {
            (Some(words), _) if names_a_file(words) => lacking(&format!("\"{words}\"")),
            (Some(words), Some(file)) => lacking(&format!("{file}: \"{words}\"")),
            _ => Outcome::Stopped(stopped(menu, &fault).into()),
        })
    }
}

fn show(ui: &mut Ui) -> Result<(), Fault> {
    ui.open()?;
    FRAMES.into_iter().try_for_each(|elapsed| ui.draw(elapsed))?;
    ui.shut_down()
}

/// What the first player to connect is told.
fn configstrings(game: &Program, setup: &Setup) -> Option<Vec<Vec<u8>>> {
    let mut server = Server::new(game, &setup.clone().muted());
    server.boot().ok()?;
    server.connect(&Userinfo::default()).ok()?.ok()?;
    Some((0..MAX_CONFIGSTRINGS).map(|index| server.configstring(index).to_vec()).collect())
}

fn untested(why: &str) -> Outcome {
    Outcome::Untested(format!("The menus were not tested: {why}."))
}

fn lacking(what: &str) -> Outcome {
    untested(&format!("ui lacks a file ({what}); {SUPPLY}"))
}

fn own_words(fault: &Fault) -> Option<&str> {
    match fault.host_error()? {
        HostError::Module(text) => Some(text.trim()),
        _ => None,
    }
}

fn stopped(menu: &str, fault: &Fault) -> Observation {
    let message = own_words(fault).map_or_else(|| fault.to_string(), str::to_owned);
    let quote = if own_words(fault).is_some() { "\"" } else { "" };
    let summary = format!("ui stopped at the {menu} menu: {quote}{message}{quote}");
    let backtrace = fault.backtrace().to_lines();
    let advice = match backtrace.is_empty() {
        true => "No client could open this menu. Mend the ui module, or leave it out of the mod.",
        false => "Follow the backtrace to the fault in the ui module.",
    };
    let stop = report::Stop { module: "ui", time: 0, message, backtrace, trajectory: None };
    Observation::new(Kind::ModuleError, Impact::Fatal, summary, Evidence::Stop(stop))
        .caused_by(Cause::Fault, advice)
}
