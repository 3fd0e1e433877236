//! A new build of a mod against an old one.

use serde::{Deserialize, Serialize};

use super::{Change, Coverage, Finding, Report, VERSION, Verdict};

/// All four pairings of two builds' modules, and what changed between the builds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The version of this format.
    pub version: u32,
    /// The worst verdict of the pairings.
    pub verdict: Verdict,
    /// The findings of all pairings, in their order.
    pub findings: Vec<Finding>,
    /// The coverage of the new game with the new cgame.
    pub coverage: Coverage,
    /// New with new, the new game with the old cgame, the other way round, and old with old.
    pub pairings: Vec<Pairing>,
    /// How the new server plays differently from the old one.
    pub changes: Vec<Change>,
}

/// One of the two builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Build {
    /// The one being checked.
    New,
    /// The one that it is checked against.
    Old,
}

/// The result of one build's game with one build's cgame.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pairing {
    /// The build of the game module.
    pub game: Build,
    /// The build of the cgame module.
    pub cgame: Build,
    /// What their matches showed.
    pub report: Report,
}

impl Comparison {
    /// The builds of the game and of cgame in each pairing.
    pub(crate) const PAIRINGS: [(Build, Build); 4] = [
        (Build::New, Build::New),
        (Build::New, Build::Old),
        (Build::Old, Build::New),
        (Build::Old, Build::Old),
    ];

    /// Gathers the reports of the same matches, in the order of [`Self::PAIRINGS`].
    pub(crate) fn new(reports: [Report; 4]) -> Self {
        let [new, .., old] = &reports;
        Self {
            version: VERSION,
            verdict: reports.iter().map(|report| report.verdict).fold(new.verdict, Ord::max),
            findings: reports.iter().flat_map(|report| report.findings.clone()).collect(),
            coverage: new.coverage.clone(),
            changes: new.changes_since(old),
            pairings: std::iter::zip(Self::PAIRINGS, reports)
                .map(|((game, cgame), report)| Pairing { game, cgame, report })
                .collect(),
        }
    }
}
