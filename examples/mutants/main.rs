//! Measures the checker: makes small changes to a mod's shared files, one at a time, and counts how
//! many are reported when only one module has them, and how many are called stale when both do.
//!
//! Each pair first plays a match of one step, which is enough to compare the contract. Only a mutant
//! that passes gets the default match. Whether it changes behaviour is not left to that match: it is
//! put in both modules, and counts as missed if any position differs by a single bit there or in a
//! long random match.

mod lists;
mod mutate;
mod reach;
mod stroll;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use qvmkit_check::report::{Cause, Finding, Kind, Severity};
use qvmkit_check::{Check, Pair, Report, Scenario, Settings, Verdict};
use qvmkit_compiler::{Compiler, Disk, MemoryFiles, Options, Project};
use qvmkit_vm::{Interpreter, Limits, Module};
use rayon::prelude::*;

use crate::mutate::{Mutant, Region, Site};

/// Stops a mutant that hangs long before the time limit would.
const FUEL: u64 = 200_000_000;
const ONE_STEP: &str = "version = 1\n[[scene]]\nname = 'standing'\nsteps = [{ ms = 50 }]";

/// Count how many one-sided changes to shared files `qvm check` reports
#[derive(Parser)]
#[command(after_help = "Example:\n  mutants testdata/rockets shared/movement.c --sample 50")]
struct Args {
    /// The mod's source tree
    source: PathBuf,
    /// Shared files, from the top of the tree: FILE or FILE:FIRST-LAST for some lines
    #[arg(required = true)]
    regions: Vec<Region>,
    /// Try only this many mutants, chosen at random
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Try only the mutants with these numbers
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    only: Vec<usize>,
    /// Without symbols, play the default match after a warning too, to see if it becomes an error
    #[arg(long)]
    errors: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// It does not compile, or changes nothing that either module can run.
    Void,
    /// It changes what only one of the modules can run.
    Unshared,
    Shared {
        with_debug_files: Outcome,
        without_symbols: Outcome,
    },
    /// It is in both modules, and yet they are said to differ.
    FalseAlarm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Error,
    Warning,
    /// It is not reported, but all positions are as they were.
    MovesNothing,
    Missed,
}

struct Study {
    source: PathBuf,
    compiler: Compiler,
    project: Project,
    /// The game and cgame as they are.
    originals: [Module; 2],
    one_step: Scenario,
    /// The default match and the random one, each with the digest that the originals give.
    matches: Vec<(Scenario, String)>,
    /// The `id`s of the findings that the originals have.
    known: BTreeSet<String>,
    wants_errors: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let mut mutants = Vec::new();
    for region in &args.regions {
        mutants.extend(region.mutants(&args.source)?);
    }
    let mut mutants: Vec<(usize, Mutant)> = mutants.into_iter().enumerate().collect();
    writeln!(io::stdout(), "{} mutants", mutants.len())?;
    mutants.retain(|(number, _)| args.only.is_empty() || args.only.contains(number));
    fastrand::Rng::with_seed(args.seed).shuffle(&mut mutants);
    mutants.truncate(args.sample.unwrap_or(usize::MAX));

    let study = Study::new(args.source, args.errors)?;
    let try_one = |(number, mutant): &(usize, Mutant)| {
        let fate = study.fate(mutant, number % 2)?;
        writeln!(io::stdout(), "{number:5} {:?} {mutant}: {fate:?}", mutant.site)?;
        anyhow::Ok((mutant.site, fate))
    };
    let fates = mutants.iter().par_bridge().map(try_one).collect::<anyhow::Result<Vec<_>>>()?;
    summarise(&fates)
}

fn summarise(fates: &[(Site, Fate)]) -> anyhow::Result<()> {
    let mut counts = BTreeMap::<_, usize>::new();
    fates.iter().for_each(|fate| *counts.entry(fate).or_default() += 1);
    for ((site, fate), count) in counts {
        writeln!(io::stdout(), "{count:5} x {site:?} {fate:?}")?;
    }
    let (mut named, mut nameless) = (Vec::new(), Vec::new());
    for &(site, fate) in fates {
        ensure!(fate != Fate::FalseAlarm, "a change to both modules was called stale");
        if let Fate::Shared { with_debug_files, without_symbols } = fate {
            named.push(with_debug_files);
            nameless.extend((site != Site::Name).then_some(without_symbols));
        }
    }
    let all = share("with debug files, of all", &named)?;
    share("without symbols, of those in code and tables", &nameless)?;
    nameless.retain(|&outcome| outcome != Outcome::MovesNothing);
    let effective = share("the same, leaving out those missed that move nothing", &nameless)?;
    ensure!(all >= 100.0 && effective >= 95.0, "too few were reported");
    Ok(())
}

/// Prints and returns the percentage that were reported.
fn share(title: &str, outcomes: &[Outcome]) -> io::Result<f64> {
    let reported = outcomes.iter().filter(|&&outcome| outcome <= Outcome::Warning).count();
    let (all, missed) = (outcomes.len(), outcomes.len() - reported);
    let share = 100.0 - 100.0 * missed as f64 / all.max(1) as f64;
    writeln!(io::stdout(), "{title}: {reported} of {all} reported, {share:.1}%")?;
    Ok(share)
}

impl Study {
    fn new(source: PathBuf, wants_errors: bool) -> anyhow::Result<Self> {
        let (compiler, files) = (Compiler::new(), MemoryFiles::over(Disk::at(&source)));
        let project = Project::find(&files, &Options::new().timestamp(0))?;
        let originals = build(&compiler, &project, &files)?;
        let (mut matches, mut known) = (Vec::new(), BTreeSet::new());
        for scenario in [Scenario::default(), Scenario::parse(&stroll::scenario())?] {
            let Report { verdict, findings, matches: played, .. } = play(&originals, &scenario)?;
            ensure!(verdict == Verdict::Agree, "unchanged, the mod has {findings:#?}");
            matches.push((scenario, played[0].digest.clone()));
            known.extend(findings.into_iter().map(|finding| finding.id));
        }
        let one_step = Scenario::parse(ONE_STEP)?;
        Ok(Self { source, compiler, project, originals, one_step, matches, known, wants_errors })
    }

    /// `side` is the one that has the mutant: 0 for the game, and 1 for cgame.
    fn fate(&self, mutant: &Mutant, side: usize) -> anyhow::Result<Fate> {
        let build_after = |preamble: &str| {
            let mut files = MemoryFiles::over(Disk::at(&self.source));
            files.insert(mutant.file(), [preamble.as_bytes(), &mutant.text()].concat());
            build(&self.compiler, &self.project, &files).ok()
        };
        let Some(both) = build_after("") else { return Ok(Fate::Void) };
        let padded =
            (mutant.site == Site::Table).then(|| build_after("int padding = 1;\n")).flatten();
        let reached = [0, 1].map(|i| {
            reach::is_reached(&self.originals[i], &both[i], padded.as_ref().map(|pair| &pair[i]))
        });
        if reached == [false; 2] {
            return Ok(Fate::Void);
        }
        let is_alarm = |found: &Finding| found.kind == Kind::Skew || found.cause == Cause::Stale;
        for pair in [&both, &without_symbols(&both)?] {
            // A mutant may make a module one for another engine.
            if play(pair, &self.one_step).is_ok_and(|it| it.findings.iter().any(is_alarm)) {
                return Ok(Fate::FalseAlarm);
            }
        }
        if reached != [true; 2] {
            return Ok(Fate::Unshared);
        }
        let mut pair = self.originals.clone();
        pair[side] = both[side].clone();
        Ok(Fate::Shared {
            with_debug_files: self.outcome(&pair, &self.one_step),
            without_symbols: self.outcome_without_symbols(&without_symbols(&pair)?, &both)?,
        })
    }

    fn outcome_without_symbols(
        &self,
        pair: &[Module; 2],
        both: &[Module; 2],
    ) -> anyhow::Result<Outcome> {
        let mut outcome = self.outcome(pair, &self.one_step);
        if outcome == Outcome::Missed || (outcome == Outcome::Warning && self.wants_errors) {
            outcome = self.outcome(pair, &self.matches[0].0);
        }
        if outcome != Outcome::Missed {
            return Ok(outcome);
        }
        for (scenario, digest) in &self.matches {
            if play(both, scenario)?.matches[0].digest != *digest {
                return Ok(Outcome::Missed);
            }
        }
        Ok(Outcome::MovesNothing)
    }

    fn outcome(&self, pair: &[Module; 2], scenario: &Scenario) -> Outcome {
        // A refusal is a report too.
        let Ok(report) = play(pair, scenario) else { return Outcome::Error };
        let new = report.findings.iter().filter(|finding| !self.known.contains(&finding.id));
        let outcome = |finding: &Finding| match finding.severity {
            Severity::Error => Outcome::Error,
            Severity::Warning => Outcome::Warning,
            Severity::Advice => Outcome::Missed,
        };
        new.map(outcome).min().unwrap_or(Outcome::Missed)
    }
}

fn build(
    compiler: &Compiler,
    project: &Project,
    files: &MemoryFiles,
) -> anyhow::Result<[Module; 2]> {
    let build = |name| {
        let target = project.target(name).with_context(|| format!("the mod has no {name}"))?;
        anyhow::Ok(compiler.build(files, target)?.load()?)
    };
    Ok([build("qagame")?, build("cgame")?])
}

fn without_symbols(pair: &[Module; 2]) -> anyhow::Result<[Module; 2]> {
    let [game, cgame] = pair.each_ref().map(|module| Module::new(module.image().clone()));
    Ok([game?, cgame?])
}

fn play([game, cgame]: &[Module; 2], scenario: &Scenario) -> anyhow::Result<Report> {
    let limits = Limits::default().with_time(None).with_fuel(Some(FUEL));
    let settings = Settings::default().with_limits(limits);
    let pair = Pair::new(game.clone(), cgame.clone());
    Ok(Check::with_settings(&pair, &Interpreter, &settings)?.play(scenario)?)
}
