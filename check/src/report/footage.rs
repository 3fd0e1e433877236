//! A match as it was played, to be looked at. None of it is in the JSON.

use std::fmt;

use qvmkit_syscalls::Level;
use qvmkit_world::Vec3;

use crate::diagnosis::wording;

/// What the first player has seen of one match. All but the demo is bounded, however long that was.
#[derive(Clone, Debug)]
pub struct Footage {
    /// The map.
    pub level: Level,
    /// A demo file of protocol 68.
    pub demo: Vec<u8>,
    /// One for each snapshot, or in a long match for every so many.
    pub frames: Vec<Frame>,
    /// The first few of each sort of missile.
    pub flights: Vec<Flight>,
    /// The time at which each scene began, and its name.
    pub scenes: Vec<(i32, String)>,
    /// The first of what was typed and printed.
    pub console: Vec<Line>,
    /// How many more lines there were.
    pub lines_left_out: u64,
}

/// One moment.
#[derive(Clone, Debug)]
pub struct Frame {
    /// In milliseconds.
    pub time: i32,
    /// The way that the first player faces, in degrees.
    pub yaw: f32,
    /// That player comes first.
    pub figures: Vec<(i32, Figure, Sighting)>,
}

/// What the entity of some number is.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Figure {
    Player,
    Missile,
    Mover,
}

/// Where something is.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    /// For the server.
    pub server: Vec3,
    /// For cgame, if that shows it.
    pub cgame: Option<Vec3>,
}

/// One missile's path.
#[derive(Clone, Debug)]
pub struct Flight {
    /// As findings name it.
    pub missile: String,
    /// The one in which it was fired.
    pub scene: String,
    /// With the time of each.
    pub sightings: Vec<(i32, Sighting)>,
}

/// Something that was said or heard.
#[derive(Clone, Debug)]
pub struct Line {
    /// In milliseconds.
    pub time: i32,
    /// Where.
    pub channel: Channel,
    /// Without its colours. It may hold anything.
    pub text: String,
}

/// Where a [`Line`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// A command from the client to the server.
    Typed,
    /// The game's prints.
    Game,
    /// cgame's.
    Cgame,
    /// A command from the server to the client.
    Command,
    /// The name of a sound that cgame starts.
    Sound,
}

impl Channel {
    pub(crate) fn is_on_console(self) -> bool {
        matches!(self, Self::Typed | Self::Game | Self::Cgame)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let channel = format!("{:?}", self.channel).to_lowercase();
        write!(f, "{:>8} {channel:5}  {:.200}", wording::moment(self.time), self.text)
    }
}
