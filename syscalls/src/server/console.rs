//! The server's console commands.

use super::host::GameHost;
use super::{Dismissal, Ending, entry};
use crate::error::{Misuse, Stop};
use crate::limits;
use crate::text::{leading_integer, lossy};
use crate::traps::{Guest, Serve};

/// The configstring from which cgame counts down to a restart.
const WARMUP: usize = 5;
/// In seconds.
const DEFAULT_COUNTDOWN: i32 = 5;

/// A way to start the game again on the same map.
#[derive(Clone, Copy)]
pub(super) enum Reload {
    /// `map_restart`.
    Restart,
    /// `map`.
    Whole,
}

impl GameHost {
    pub(super) fn submit_command(
        &mut self,
        guest: &mut impl Guest,
        when: i32,
        text: &[u8],
    ) -> Result<(), Stop> {
        const NOW: i32 = 0;
        const NEXT: i32 = 1;
        const LAST: i32 = 2;
        limits::COMMAND_TEXT.check(text.len())?;
        match when {
            NOW if text.is_empty() => self.run_queue(guest),
            NOW => self.run_command(guest, text),
            NEXT => Ok(self.services.queue.insert(text)?),
            LAST => Ok(self.services.queue.append(text)?),
            _ => Err(Misuse::OutOfRange { what: "the time of execution", value: when }.into()),
        }
    }

    /// Runs the queue until it is empty, or until a command ends the match or restarts it.
    pub(super) fn run_queue(&mut self, guest: &mut impl Guest) -> Result<(), Stop> {
        while self.ending.is_none()
            && self.due_reload().is_none()
            && let Some(line) = self.services.queue.next()?
        {
            self.run_command(guest, &line)?;
        }
        Ok(())
    }

    pub(super) fn due_reload(&self) -> Option<Reload> {
        let (reload, time) = self.reload?;
        (time <= self.services.time.game).then_some(reload)
    }

    fn run_command(&mut self, guest: &mut impl Guest, line: &[u8]) -> Result<(), Stop> {
        if self.services.run_command(line)? {
            return Ok(());
        }
        let argument = self.services.words.get(1);
        match &self.services.words.verb()[..] {
            b"quit" | b"killserver" => self.ending = Some(Ending::Quit),
            b"map" | b"devmap" | b"spmap" | b"spdevmap" => self.change_map(lossy(argument)),
            b"map_restart" if argument.is_empty() => self.schedule_restart(DEFAULT_COUNTDOWN)?,
            b"map_restart" => self.schedule_restart(leading_integer(argument))?,
            b"clientkick" | b"kicknum" => {
                if let Ok(client) = self.clients.number(leading_integer(argument)) {
                    self.drop_client(guest, client, Dismissal::Told("was kicked".to_owned()))?;
                }
            }
            _ => drop(self.call(guest, &[entry::CONSOLE_COMMAND])?),
        }
        Ok(())
    }

    /// Games load their map a second time to apply latched cvars. One that asks a third time in a
    /// row will ask for ever.
    fn change_map(&mut self, name: String) {
        let is_same = name.eq_ignore_ascii_case(self.services.level.name());
        if is_same && self.recent_loads < 2 {
            self.reload = Some((Reload::Whole, self.services.time.game));
        } else if !name.is_empty() {
            self.ending = Some(Ending::MapChange(name));
        }
    }

    fn schedule_restart(&mut self, seconds: i32) -> Result<(), Misuse> {
        // Engines ignore it then, so a game may run a script with `map_restart` at every start.
        if self.recent_loads > 0 || self.reload.is_some() {
            return Ok(());
        }
        let now = self.services.time.game;
        // A game that has a warm-up of its own needs no countdown.
        if seconds <= 0 || self.services.cvars.integer(b"g_doWarmup") != 0 {
            self.reload = Some((Reload::Restart, now));
            return Ok(());
        }
        let time = now.saturating_add(seconds.saturating_mul(1000));
        self.reload = Some((Reload::Restart, time));
        self.set_configstring(WARMUP, time.to_string().as_bytes())
    }
}
