//! Playing on several maps at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use qvmkit_syscalls::{Level, Setup};
use rayon::prelude::*;

use crate::driver::is_playable;
use crate::error::Problem;
use crate::{Check, CheckError, Report, Scenario};

/// The name that stands for every playable map.
const ALL: &str = "all";

type Progress = dyn Fn(usize, usize) + Send + Sync;

/// The maps to play on. With none, that is the one of the check's [`Settings`](crate::Settings).
///
/// One that cannot be played is an inconclusive match, unless none can.
#[derive(Clone, Default)]
#[must_use]
pub struct Maps {
    names: Vec<String>,
    progress: Option<Arc<Progress>>,
}

enum Map {
    /// Loaded at once, so that a mistyped name is reported before anything is played.
    Named(Level),
    /// One of all. It is loaded only while it is played, and passed over if it has no spawn point.
    Listed(String),
}

impl Maps {
    /// Each name is of a map in the game data, or of a `.bsp` file, or is `all` for every map that
    /// has a deathmatch spawn point.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), progress: None }
    }

    /// Has this called, from any thread, with the number of matches that are over and that of all.
    pub fn with_progress(self, progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    /// These, or the scenario's own if neither they nor the setup name any.
    pub(crate) fn or_of(&self, scenario: &Scenario, setup: &Setup) -> Self {
        let is_open = self.names.is_empty() && setup.level().is_arena();
        let mut maps = self.clone();
        maps.names.extend(scenario.script.map.clone().filter(|_| is_open));
        maps
    }

    /// One report for each check, whatever the number of threads. The first finds the maps.
    pub(crate) fn play<const N: usize>(
        &self,
        checks: [&Check; N],
        scenario: &Scenario,
    ) -> Result<[Report; N], CheckError> {
        let setup = &checks[0].setup;
        let maps = self.find(setup)?;
        let over = AtomicUsize::new(0);
        let advance = |by| {
            let over = over.fetch_add(by, Ordering::Relaxed) + by;
            self.progress.iter().for_each(|progress| progress(over, maps.len() * N));
        };
        let play = |map: &Map| -> Result<Option<Vec<Report>>, CheckError> {
            let Some(level) = map.load(setup)? else {
                advance(N);
                return Ok(None);
            };
            let reports = checks.par_iter().map(|check| check.play_on(&level, scenario));
            reports.inspect(|_| advance(1)).collect::<Result<_, _>>().map(Some)
        };

        let results = maps.par_iter().map(|map| match play(map) {
            Err(error) if error.is_refusal() => Err(error),
            result => Ok(result),
        });

        let (mut by_check, mut failures) = (checks.map(|_| Vec::new()), Vec::new());
        for (map, result) in maps.iter().zip(results.collect::<Result<Vec<_>, _>>()?) {
            match result {
                Ok(played) => std::iter::zip(&mut by_check, played.into_iter().flatten())
                    .for_each(|(all, report)| all.push(report)),
                Err(error) => failures.push((map.name(), error)),
            }
        }
        let Some(mut reports) =
            by_check.into_iter().map(Report::merged).collect::<Option<Vec<_>>>()
        else {
            let first = failures.into_iter().next().map(|(_, error)| error);
            return Err(first.unwrap_or_else(|| CheckError::new(Problem::NoPlayableMap)));
        };
        for (map, error) in failures {
            reports.iter_mut().for_each(|report| report.add_unplayed(map, &error));
        }
        Ok(reports.try_into().expect("each check has a report"))
    }

    /// The first few that can be played.
    pub(crate) fn levels(&self, setup: &Setup, most: usize) -> Result<Vec<Level>, CheckError> {
        Ok(self.find(setup)?.iter().filter_map(|map| map.load(setup).ok()?).take(most).collect())
    }

    fn find(&self, setup: &Setup) -> Result<Vec<Map>, CheckError> {
        let mut maps = Vec::new();
        for name in &self.names {
            if name.eq_ignore_ascii_case(ALL) {
                let listed = Some(setup.files().maps()).filter(|listed| !listed.is_empty());
                maps.extend(
                    listed.ok_or(CheckError::new(Problem::NoMaps))?.into_iter().map(Map::Listed),
                );
            } else {
                maps.push(Map::Named(Level::load(setup.files(), name).map_err(CheckError::new)?));
            }
        }
        if maps.is_empty() {
            maps.push(Map::Named(setup.level().clone()));
        }
        Ok(maps)
    }
}

impl Map {
    fn name(&self) -> &str {
        match self {
            Self::Named(level) => level.name(),
            Self::Listed(name) => name,
        }
    }

    fn load(&self, setup: &Setup) -> Result<Option<Level>, CheckError> {
        Ok(match self {
            Self::Named(level) => Some(level.clone()),
            Self::Listed(name) => {
                Some(Level::load(setup.files(), name).map_err(CheckError::new)?).filter(is_playable)
            }
        })
    }
}
