//! One cgame that plays one demo.

use std::fmt;
use std::io::Read;

use anyhow::{Context, Result};
use qvmkit_match::{Interruption, Playback};
use qvmkit_mods::Located;
use qvmkit_protocol::{DemoReader, Message};
use qvmkit_syscalls::{Level, Setup, Side, blames_module};
use qvmkit_vm::Engine;
use serde::Serialize;

use super::demo::{Demo, map_name};
use super::moment;
use crate::demos;
use crate::terminal::{self, Plain};

pub(super) struct Screening<'a> {
    demo: &'a Demo,
    /// None once it is over.
    messages: Option<DemoReader<Box<dyn Read + 'a>>>,
    setup: Setup,
    level: Option<Level>,
    pub(super) playback: Playback,
    pub(super) shows_console: bool,
    /// How much of the console has been shown.
    shown: u64,
    pub(super) showing: Showing,
}

/// How a cgame has got on.
#[derive(Serialize)]
pub(super) struct Showing {
    pub(super) origin: String,
    frames: u64,
    pub(super) stop: Option<Stop>,
    notes: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Stop {
    time: i32,
    message: String,
    backtrace: Vec<String>,
}

impl<'a> Screening<'a> {
    pub(super) fn new(
        demo: &'a Demo,
        cgame: Located,
        setup: Setup,
        engine: &dyn Engine,
        frame_ms: i32,
    ) -> Result<Self> {
        // Otherwise an unset local would hold whatever the JIT had compiled by then.
        let program = engine.prepare_exact(&cgame.module, &setup.intrinsics(Side::Cgame))?;
        let origin = cgame.origin.to_string();
        Ok(Self {
            demo,
            messages: Some(demo.messages()?),
            playback: Playback::new(&program, &setup, frame_ms),
            setup,
            level: None,
            shows_console: false,
            shown: 0,
            showing: Showing { origin, frames: 0, stop: None, notes: Vec::new() },
        })
    }

    /// Plays on to the next frame. Returns whether there was one.
    pub(super) fn advance(&mut self) -> Result<bool> {
        while self.messages.is_some() {
            let step = match self.playback.draw() {
                Ok(false) => self.feed()?.map(|()| false),
                drawn => drawn,
            };
            if self.shows_console {
                let printed = self.playback.client().output_since(&mut self.shown);
                String::from_utf8_lossy(&printed).lines().for_each(terminal::say);
            }
            match step {
                Ok(false) => {}
                Ok(true) => {
                    self.showing.frames += 1;
                    return Ok(true);
                }
                Err(interruption) => self.end(interruption)?,
            }
        }
        Ok(false)
    }

    fn feed(&mut self) -> Result<Result<(), Interruption>> {
        let next = self.messages.as_mut().and_then(Iterator::next).transpose();
        let Some(message) = next.with_context(|| self.demo.failed())? else {
            self.messages = None;
            return Ok(self.playback.finish());
        };
        let level = self.level_of(&message)?;
        Ok(self.playback.receive(&message, level))
    }

    fn level_of(&mut self, message: &Message) -> Result<Option<Level>> {
        let Some(name) = message.gamestate.as_deref().map(map_name) else { return Ok(None) };
        if self.level.as_ref().is_none_or(|level| level.name() != name) {
            self.level = Some(self.find_level(&name)?);
        }
        Ok(self.level.clone())
    }

    fn find_level(&mut self, name: &str) -> Result<Level> {
        let (files, beside) = (self.setup.files(), demos::map_beside(&self.demo.path, name));
        // A demo must not choose which folder is read.
        if !name.contains(['/', '\\', ':']) && beside.is_file() {
            return Ok(Level::load(files, &beside.to_string_lossy())?);
        }
        if files.maps().iter().any(|map| map == name) {
            return Ok(Level::load(files, name)?);
        }
        let note =
            format!("The map {name} is missing, so the arena stands in for it; add `--data`.");
        self.showing.notes.extend(Some(note).filter(|_| self.level.is_none()));
        Ok(Level::standing_in_for(name))
    }

    fn end(&mut self, interruption: Interruption) -> Result<()> {
        self.messages = None;
        match interruption {
            Interruption::Disconnected => {
                self.showing.notes.push("The server ended the demo with `disconnect`.".to_owned());
            }
            Interruption::Stopped(fault) if !blames_module(&fault) => return Err(fault.into()),
            Interruption::Stopped(fault) => {
                let (time, backtrace) = (self.playback.time(), fault.backtrace().to_lines());
                let message = fault.to_string().trim().to_owned();
                self.showing.stop = Some(Stop { time, message, backtrace });
            }
        }
        Ok(())
    }
}

impl fmt::Display for Showing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.stop {
            None => writeln!(f, "played to the end, in {} frames", self.frames)?,
            Some(Stop { time, message, backtrace }) => {
                let when = match time {
                    0 => "while starting".to_owned(),
                    _ => format!("at {}", moment(*time)),
                };
                writeln!(f, "stopped {when}: {}", Plain(message))?;
                backtrace.iter().try_for_each(|frame| writeln!(f, "    in {}", Plain(frame)))?;
            }
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "  note: {}", Plain(note)))
    }
}
