//! What a module is told about time.

use std::time::{Instant, SystemTime};

use chrono::{DateTime, Datelike, Timelike};

use crate::Clock;

/// When every match on the game's clock begins: the start of the year 2000.
const GAME_EPOCH: i64 = 946_684_800;

#[derive(Clone)]
pub(crate) struct Time {
    /// The server's time in milliseconds, or the client's idea of it.
    pub(crate) game: i32,
    /// When the host started, if it is on the wall clock.
    started: Option<Instant>,
}

impl Time {
    pub(super) fn new(clock: Clock) -> Self {
        Self { game: 0, started: (clock == Clock::Wall).then(Instant::now) }
    }

    pub(super) fn milliseconds(&self) -> i32 {
        self.started.map_or(self.game, |started| started.elapsed().as_millis() as i32)
    }

    /// Unix time, and the same as a `struct tm` in UTC.
    pub(super) fn calendar(&self) -> (i32, [i32; 9]) {
        let seconds = match self.started {
            Some(_) => SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64),
            None => GAME_EPOCH + i64::from(self.game / 1000),
        };
        let date = DateTime::from_timestamp(seconds, 0).unwrap_or_default();
        let fields = [
            date.second(),
            date.minute(),
            date.hour(),
            date.day(),
            date.month0(),
            date.year().cast_unsigned() - 1900,
            date.weekday().num_days_from_sunday(),
            date.ordinal0(),
            0,
        ];
        (seconds as i32, fields.map(u32::cast_signed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_games_calendar_starts_on_a_saturday_in_2000() {
        let time = Time { game: 61_500, started: None };
        assert_eq!(time.milliseconds(), 61_500);
        assert_eq!(time.calendar(), (946_684_861, [1, 1, 0, 1, 0, 100, 6, 0, 0]));
    }
}
