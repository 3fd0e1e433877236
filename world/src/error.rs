//! Why a file is not a usable map.

/// Why a file is not a usable map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// The file does not start as a map does.
    #[error("not a Quake 3 map: it does not start with `IBSP`")]
    NotAMap,
    /// The file is a map of another game.
    #[error("the map has format version {0}, which is not Quake 3's")]
    Version(i32),
    /// The header places something beyond the end of the file.
    #[error("the map is cut off or corrupt: the end of its {0} is missing")]
    Truncated(&'static str),
    /// A section is not a whole number of records long.
    #[error("the map is corrupt: its {0} end part-way through a record")]
    PartialRecord(&'static str),
    /// A record refers to one that does not exist.
    #[error("the map is corrupt: it refers to number {index} of its {count} {section}")]
    #[non_exhaustive]
    BadIndex {
        /// What kind of record is missing.
        section: &'static str,
        /// The index that was given.
        index: i64,
        /// How many there are.
        count: usize,
    },
    /// A node is its own ancestor, or has two parents.
    #[error("the map is corrupt: its tree reaches node {0} twice")]
    NotATree(u32),
    /// A brush cannot enclose anything.
    #[error("the map is corrupt: a brush has only {0} sides")]
    OpenBrush(usize),
    /// A curved surface has an impossible grid of control points.
    #[error(
        "the map is corrupt: a patch is {0} by {1} points, but each must be odd and at least 3"
    )]
    PatchSize(i32, i32),
    /// The map is far larger than any real one.
    #[error("the map is over the limit of {most} {what}")]
    #[non_exhaustive]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many are allowed.
        most: usize,
    },
}
