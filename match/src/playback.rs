//! A demo, played through a cgame frame by frame as a real client's `timedemo` does.

use qvmkit_protocol::{Message, Snapshot, UserCmd};
use qvmkit_syscalls::{Client, HostError, Level, Setup};
use qvmkit_vm::{Fault, Program};

/// Where a demo has no snapshot for longer than this, the frames in between are left out.
const LONGEST_GAP_MS: u32 = 10_000;

/// A client that is given a demo's messages, and draws the frames that each makes possible.
pub struct Playback {
    client: Client,
    frame_ms: i32,
    /// The time of the last frame. It is 0 on the loading screen.
    drawn: i32,
    /// That of the next, once a snapshot has shown the match under way.
    next: Option<i32>,
    /// That of the newest snapshot.
    newest: i32,
    /// Whether a frame of the loading screen is due.
    is_loading: bool,
}

/// Why a playback is over before its demo is.
#[derive(Debug)]
pub enum Interruption {
    /// The server told the client to leave, which is no fault.
    Disconnected,
    /// cgame faulted, hung or called `trap_Error`.
    Stopped(Fault),
}

impl From<Fault> for Interruption {
    fn from(fault: Fault) -> Self {
        match fault.host_error() {
            Some(HostError::Disconnected(_)) => Self::Disconnected,
            _ => Self::Stopped(fault),
        }
    }
}

impl Playback {
    /// One that has not called its cgame yet.
    pub fn new(cgame: &Program, setup: &Setup, frame_ms: i32) -> Self {
        let client = Client::for_demo(cgame, setup);
        Self { client, frame_ms, drawn: 0, next: None, newest: 0, is_loading: false }
    }

    /// Its client, with the last frame.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The time of that frame.
    pub fn time(&self) -> i32 {
        self.drawn
    }

    /// Takes the next message, once there is nothing more to [draw](Self::draw). One with a gamestate
    /// comes with that map, and starts cgame afresh.
    pub fn receive(&mut self, message: &Message, level: Option<Level>) -> Result<(), Interruption> {
        /// A demo has none.
        const PING: i32 = 0;
        if let Some(level) = level {
            self.client.shutdown()?;
            self.client.set_level(level);
            (self.drawn, self.next) = (0, None);
        }
        self.client.receive(message, PING);
        if message.gamestate.is_some() {
            self.client.init()?;
        }
        if let Some(snapshot) = &message.snapshot {
            self.newest = snapshot.time;
            let first = snapshot.time.saturating_add(self.frame_ms);
            self.next = self.next.or((snapshot.flags & Snapshot::NOT_ACTIVE == 0).then_some(first));
        }
        self.is_loading = self.next.is_none();
        Ok(())
    }

    /// Draws a frame, unless that needs another message first. Returns whether it has.
    pub fn draw(&mut self) -> Result<bool, Interruption> {
        let time = match self.next {
            // cgame always has a snapshot to interpolate to.
            Some(next) if next < self.newest => match self.newest.abs_diff(next) {
                ..=LONGEST_GAP_MS => next,
                _ => self.newest - self.frame_ms,
            },
            None if std::mem::take(&mut self.is_loading) => 0,
            _ => return Ok(false),
        };
        self.client.add_usercmd(UserCmd { time: self.drawn, ..UserCmd::default() });
        (self.drawn, self.next) = (time, self.next.map(|_| time.saturating_add(self.frame_ms)));
        self.client.draw(time)?;
        Ok(true)
    }

    /// Lets cgame clean up.
    pub fn finish(&mut self) -> Result<(), Interruption> {
        Ok(self.client.shutdown()?)
    }
}
