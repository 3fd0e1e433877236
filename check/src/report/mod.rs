//! What a check found. Serialised, these types are the JSON that scripts read.

mod behaviour;
mod comparison;
mod coverage;
mod finding;
mod footage;
mod id;
mod saved;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::behaviour::Change;
pub(crate) use self::behaviour::{Behaviour, Hit, Pickup, Route, Shot};
pub use self::comparison::{Build, Comparison, Pairing};
pub use self::coverage::{CodeCoverage, Coverage, Gap, SearchCoverage, WeaponCoverage};
pub use self::finding::{
    Aim, Cause, Definition, Divergence, Evidence, Finding, Kind, Layout, Limit, Occurrence, Point,
    Quantity, Resend, SentTrajectory, Severity, Skew, StateMismatch, Stop, Truncation, Unmet,
};
#[doc(hidden)]
pub use self::footage::{Channel, Figure, Flight, Footage, Frame, Line, Sighting};
pub(crate) use self::saved::Unreadable;
use crate::experience::Experience;

/// The version of the JSON form. Later versions only add to it.
const VERSION: u32 = 1;

/// What `qvm check` prints.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Checked {
    /// The result of one pair of modules.
    Pair(Box<Report>),
    /// The result of a new build against an old one.
    Builds(Box<Comparison>),
}

impl Checked {
    /// The worst verdict in it.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Pair(report) => report.verdict,
            Self::Builds(comparison) => comparison.verdict,
        }
    }

    /// All its findings.
    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Pair(report) => &report.findings,
            Self::Builds(comparison) => &comparison.findings,
        }
    }

    /// The first report in it that has its verdict.
    #[doc(hidden)]
    pub fn deciding_report(&self) -> Option<&Report> {
        match self {
            Self::Pair(report) => Some(report),
            Self::Builds(comparison) => (comparison.pairings.iter().map(|each| &each.report))
                .find(|report| report.verdict == comparison.verdict),
        }
    }
}

impl From<Report> for Checked {
    fn from(report: Report) -> Self {
        Self::Pair(Box::new(report))
    }
}

impl From<Comparison> for Checked {
    fn from(comparison: Comparison) -> Self {
        Self::Builds(Box::new(comparison))
    }
}

/// The result of one or more matches between the same two modules.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// The worst verdict of the matches, unless the ui module fails the check.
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
    #[serde(skip)]
    pub(crate) experience: Experience,
    /// Of the first match that has the worst verdict.
    #[doc(hidden)]
    #[serde(skip)]
    pub footage: Option<Arc<Footage>>,
}

/// Whether two modules agree. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The match was played to its end, and cgame showed what the server held.
    Agree,
    /// No error was found, but too little was seen to call that a pass.
    Inconclusive,
    /// There is a finding of severity [`Severity::Error`] that is not [known](Finding::known).
    Disagree,
}

/// Where a module came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// Its file, or its pk3 and the name inside.
    pub origin: String,
    /// What else the user should know, such as that it hides a newer copy.
    pub notes: Vec<String>,
}

/// One match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        findings: Vec<Finding>,
        coverage: Coverage,
        behaviour: Behaviour,
    ) -> Self {
        let (version, verdict, matches) = (VERSION, played.verdict, vec![played]);
        let mut report = Self {
            version,
            verdict,
            game,
            cgame,
            matches,
            findings: Vec::new(),
            coverage,
            behaviour,
            experience: Experience::default(),
            footage: None,
        };
        report.add_findings(findings);
        report
    }

    /// What shows best what it has found: the scenario of a finding, with that, or else the match.
    #[doc(hidden)]
    pub fn highlight(&self) -> Option<(&Footage, Option<&Finding>)> {
        let mut new = self.findings.iter().filter(|finding| !finding.known);
        match new.find(|finding| finding.fails_check() || finding.footage.is_some()) {
            Some(finding @ Finding { footage: Some(own), .. }) => Some((own, Some(finding))),
            _ => Some((self.footage.as_deref()?, None)),
        }
    }

    /// One report on all these matches between the same modules, if there are any.
    pub(crate) fn merged(reports: Vec<Self>) -> Option<Self> {
        let doubtful = reports.iter().filter(|report| report.verdict == Verdict::Inconclusive);
        let mut doubts: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for report in doubtful {
            for gap in &report.coverage.gaps {
                let maps = doubts.entry(gap.reason.clone()).or_default();
                maps.extend(report.matches.iter().map(|played| played.map.clone()));
                maps.dedup();
            }
        }
        let mut all = reports.into_iter().reduce(Self::merge)?;
        // A gap that another map fills is gone, but it is still the reason for its own map's verdict.
        doubts.retain(|reason, _| all.coverage.gaps.iter().all(|gap| gap.reason != *reason));
        for (reason, maps) in doubts {
            all.coverage.note(format!("Too little was tested on {}: {reason}.", maps.join(", ")));
        }
        Some(all)
    }

    fn merge(mut self, other: Self) -> Self {
        if other.verdict > self.verdict {
            (self.verdict, self.footage) = (other.verdict, other.footage);
        }
        self.matches.extend(other.matches);
        self.coverage.merge(other.coverage);
        self.experience.merge(other.experience);
        self.add_findings(other.findings);
        self
    }

    /// Of findings with one `id`, the first of the most severe stands for all.
    fn add_findings(&mut self, findings: Vec<Finding>) {
        for mut finding in findings {
            let Some(kept) = self.findings.iter_mut().find(|kept| kept.id == finding.id) else {
                self.findings.push(finding);
                continue;
            };
            let has_more_to_say = finding.divergence().is_some() && kept.divergence().is_none();
            if finding.severity > kept.severity
                || (finding.severity == kept.severity && has_more_to_say)
            {
                std::mem::swap(kept, &mut finding);
            }
            finding.maps.retain(|map| !kept.maps.contains(map));
            kept.maps.extend(finding.maps);
        }
        self.findings.sort_by_key(Finding::rank);
    }

    /// Adds findings that belong to no match.
    pub(crate) fn add_unmatched(&mut self, findings: Vec<Finding>) {
        if findings.iter().any(Finding::fails_check) {
            self.verdict = Verdict::Disagree;
        }
        self.add_findings(findings);
    }

    /// Adds a match that could not be played.
    pub(crate) fn add_unplayed(&mut self, map: &str, reason: &dyn std::error::Error) {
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
