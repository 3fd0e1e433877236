//! What a check found. Serialised, these types are the JSON that scripts read.

mod behaviour;
mod comparison;
mod coverage;
mod finding;

use serde::Serialize;

#[doc(hidden)]
pub use self::behaviour::Change;
pub(crate) use self::behaviour::{Behaviour, Route, Shot};
#[doc(hidden)]
pub use self::comparison::{Build, Comparison, Pairing};
pub use self::coverage::{Coverage, Gap, WeaponCoverage};
pub use self::finding::{
    Aim, Divergence, Evidence, Finding, Kind, Layout, Point, Quantity, Resend, SentTrajectory,
    Severity, StateMismatch, Stop, Truncation,
};

/// The version of the JSON form. Later versions only add to it.
const VERSION: u32 = 1;

/// The result of one or more matches between the same two modules.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// The worst verdict of the matches.
    pub verdict: Verdict,
    /// Where the game module came from.
    pub game: Source,
    /// Where the cgame module came from.
    pub cgame: Source,
    /// The matches that were played.
    pub matches: Vec<Match>,
    /// One finding for each cause, the most severe first.
    pub findings: Vec<Finding>,
    /// What was compared, and what could not be.
    pub coverage: Coverage,
    #[serde(skip)]
    behaviour: Behaviour,
}

/// Whether two modules agree. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The match was played to its end, and cgame showed what the server held.
    Agree,
    /// No error was found, but too little was seen to call that a pass.
    Inconclusive,
    /// There is a finding of severity [`Severity::Error`].
    Disagree,
}

/// Where a module came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Its file, or its pk3 and the name inside.
    pub origin: String,
    /// What else the user should know, such as that it hides a newer copy.
    pub notes: Vec<String>,
}

/// One match.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// The map's name.
    pub map: String,
    /// The verdict of this match alone.
    pub verdict: Verdict,
    /// Its length in game time.
    pub seconds: f64,
    /// A hash of every position and velocity observed. All engines give the same one.
    pub digest: String,
}

impl Report {
    pub(crate) fn new(
        [game, cgame]: [Source; 2],
        played: Match,
        mut findings: Vec<Finding>,
        coverage: Coverage,
        behaviour: Behaviour,
    ) -> Self {
        findings.sort_by_key(Finding::rank);
        let (version, verdict, matches) = (VERSION, played.verdict, vec![played]);
        Self { version, verdict, game, cgame, matches, findings, coverage, behaviour }
    }

    /// Adds the matches of another report on the same modules.
    #[doc(hidden)]
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.verdict = self.verdict.max(other.verdict);
        self.matches.extend(other.matches);
        self.coverage.merge(other.coverage);
        for finding in other.findings {
            match self.findings.iter_mut().find(|known| known.has_cause_of(&finding)) {
                Some(known) => known.maps.extend(finding.maps),
                None => self.findings.push(finding),
            }
        }
        self.findings.sort_by_key(Finding::rank);
        self
    }

    /// Adds a match that could not be played.
    #[doc(hidden)]
    pub fn add_unplayed(&mut self, map: &str, reason: &dyn std::error::Error) {
        let (verdict, digest) = (Verdict::Inconclusive, String::new());
        self.verdict = self.verdict.max(verdict);
        self.matches.push(Match { map: map.to_owned(), verdict, seconds: 0.0, digest });
        self.coverage.notes.push(format!("{map} could not be played: {reason}"));
    }

    /// How the server behaved differently from an `older` one that played the same first match.
    fn changes_since(&self, older: &Self) -> Vec<Change> {
        self.behaviour.changes_since(&older.behaviour)
    }
}

impl Verdict {
    /// The name that the JSON uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Agree => "agree",
            Self::Inconclusive => "inconclusive",
            Self::Disagree => "disagree",
        }
    }
}
