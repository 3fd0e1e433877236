//! Playing every pairing on every map, in parallel.

use anyhow::{anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use qvmkit_check::{Check, Report, Scenario, is_playable};
use qvmkit_syscalls::{Level, Setup};
use rayon::prelude::*;

use crate::terminal::Plain;

/// What `--map` takes for every playable map.
const ALL: &str = "all";

pub(super) struct Matches<'a> {
    scenario: &'a Scenario,
    setup: &'a Setup,
    maps: Vec<Map>,
}

enum Map {
    /// Loaded at once, so that a mistyped name is reported before anything is played.
    Named(Level),
    /// One of all. It is loaded only while it is played, and passed over if it has no spawn point.
    Listed(String),
}

impl Map {
    fn name(&self) -> &str {
        match self {
            Self::Named(level) => level.name(),
            Self::Listed(name) => name,
        }
    }
}

impl<'a> Matches<'a> {
    pub(super) fn new(
        scenario: &'a Scenario,
        names: &[String],
        setup: &'a Setup,
    ) -> anyhow::Result<Self> {
        let mut maps = Vec::new();
        for name in names {
            if name.eq_ignore_ascii_case(ALL) {
                let listed = setup.files().maps();
                ensure!(
                    !listed.is_empty(),
                    "`--map all` found no maps: name a game folder with `--data`"
                );
                maps.extend(listed.into_iter().map(Map::Listed));
            } else {
                maps.push(Map::Named(Level::load(setup.files(), name)?));
            }
        }
        if maps.is_empty() {
            maps.push(Map::Named(setup.level().clone()));
        }
        Ok(Self { scenario, setup, maps })
    }

    /// One report for each check, whatever the number of threads. A map that cannot be played is an
    /// inconclusive match, unless none can.
    pub(super) fn play<const N: usize>(&self, checks: [Check; N]) -> anyhow::Result<[Report; N]> {
        let progress = progress_bar(self.maps.len() * N);
        let played: Vec<_> =
            self.maps.par_iter().map(|map| self.play_on(map, &checks, &progress)).collect();
        let (mut reports, mut failures) = (Vec::new(), Vec::new());
        for (map, result) in self.maps.iter().zip(played) {
            match result {
                Ok(played) => reports.extend(played),
                Err(error) => failures.push((map.name(), error)),
            }
        }
        let merge =
            |all: Vec<Report>, more| std::iter::zip(all, more).map(|(a, b)| a.merge(b)).collect();
        let Some(mut reports) = reports.into_iter().reduce(merge) else {
            let first = failures.into_iter().next().map(|(_, error)| error);
            return Err(first.unwrap_or_else(|| anyhow!("no map has a deathmatch spawn point")));
        };
        for (map, error) in failures {
            reports.iter_mut().for_each(|report| report.add_unplayed(map, &*error));
        }
        Ok(reports.try_into().expect("each check has a report"))
    }

    fn play_on(
        &self,
        map: &Map,
        checks: &[Check],
        progress: &ProgressBar,
    ) -> anyhow::Result<Option<Vec<Report>>> {
        let level = match map {
            Map::Named(level) => Some(level.clone()),
            Map::Listed(name) => Some(Level::load(self.setup.files(), name)?).filter(is_playable),
        };
        let Some(level) = level else {
            progress.inc(checks.len() as u64);
            return Ok(None);
        };
        progress.set_message(Plain(level.name()).to_string());
        let play =
            |check: &Check| check.play_on(&level, self.scenario).inspect(|_| progress.inc(1));
        Ok(Some(checks.par_iter().map(play).collect::<Result<_, _>>()?))
    }
}

/// Shows on standard error, if that is a terminal and there is more than one match.
fn progress_bar(matches: usize) -> ProgressBar {
    if matches == 1 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:32} {pos}/{len} matches, {eta} left  {msg}");
    ProgressBar::new(matches as u64)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}
