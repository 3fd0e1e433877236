//! The server's console commands.

use super::host::GameHost;
use super::{Ending, entry};
use crate::error::{Misuse, Stop};
use crate::limits;
use crate::text::{leading_integer, lossy};
use crate::traps::{Guest, Serve};

/// The configstring from which cgame counts down to a restart.
const WARMUP: usize = 5;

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
            NOW => self.run_command(guest, text),
            NEXT => Ok(self.services.queue.insert(text)?),
            LAST => Ok(self.services.queue.append(text)?),
            _ => Err(Misuse::OutOfRange { what: "the time of execution", value: when }.into()),
        }
    }

    /// Runs the queue until it is empty, or until a command ends the match or restarts it.
    pub(super) fn run_queue(&mut self, guest: &mut impl Guest) -> Result<(), Stop> {
        while self.ending.is_none()
            && !self.is_restart_due()
            && let Some(line) = self.services.queue.next()?
        {
            self.run_command(guest, &line)?;
        }
        Ok(())
    }

    pub(super) fn is_restart_due(&self) -> bool {
        self.restart_time.is_some_and(|time| time <= self.services.time.game)
    }

    fn run_command(&mut self, guest: &mut impl Guest, line: &[u8]) -> Result<(), Stop> {
        if self.services.run_command(line)? {
            return Ok(());
        }
        let argument = self.services.words.get(1);
        match &self.services.words.verb()[..] {
            b"quit" | b"killserver" => self.ending = Some(Ending::Quit),
            b"map" | b"devmap" | b"spmap" | b"spdevmap" => {
                self.ending = Some(Ending::MapChange(lossy(argument)));
            }
            b"map_restart" => self.schedule_restart(leading_integer(argument))?,
            b"clientkick" | b"kicknum" => {
                if let Ok(client) = self.clients.number(leading_integer(argument)) {
                    self.drop_client(guest, client, "was kicked".to_owned())?;
                }
            }
            _ => drop(self.call(guest, &[entry::CONSOLE_COMMAND])?),
        }
        Ok(())
    }

    fn schedule_restart(&mut self, seconds: i32) -> Result<(), Misuse> {
        let now = self.services.time.game;
        // A game that has a warm-up of its own needs no countdown.
        if seconds <= 0 || self.services.cvars.integer(b"g_doWarmup") != 0 {
            self.restart_time = Some(now);
            return Ok(());
        }
        let time =
            *self.restart_time.get_or_insert(now.saturating_add(seconds.saturating_mul(1000)));
        self.set_configstring(WARMUP, time.to_string().as_bytes())
    }
}
