//! Measures the checker: makes small changes to a mod's shared code, one at a time, and counts how
//! many of those that change behaviour are caught when only one module has them.
//!
//! Whether a mutant changes behaviour is not left to the match under test. A mutant that it misses
//! is put in both modules, and counts against it if any position differs by a single bit in that
//! match or in a long random one.

mod mutate;
mod stroll;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use qvmkit_check::report::Kind;
use qvmkit_check::{Check, Pair, Report, Scenario, Settings, Verdict};
use qvmkit_compiler::{Compiler, Disk, MemoryFiles, Options, Project};
use qvmkit_vm::{Interpreter, Limits, Module};
use rayon::prelude::*;

use crate::mutate::{Mutant, Region};

/// Stops a mutant that hangs long before the time limit would.
const FUEL: u64 = 200_000_000;

/// Count how many one-sided changes to shared code `qvm check` catches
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
    /// Put each mutant in both modules instead, and fail if any is flagged
    #[arg(long)]
    both: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// It does not compile, or compiles to the same bytes.
    Void,
    Harmless,
    Caught,
    Missed,
    Passed,
    /// With both modules changed, one of them faults or hangs.
    Broken,
    Flagged,
}

struct Study {
    source: PathBuf,
    compiler: Compiler,
    project: Project,
    /// The game and cgame as they are.
    originals: [Module; 2],
    /// The default match and the random one, each with the digest that the originals give.
    matches: Vec<(Scenario, String)>,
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

    let study = Study::new(args.source)?;
    let try_one = |(number, mutant): &(usize, Mutant)| {
        let fate =
            if args.both { study.in_both(mutant) } else { study.in_one(mutant, number % 2) }?;
        writeln!(io::stdout(), "{number:5} {:9} {mutant}", format!("{fate:?}"))?;
        anyhow::Ok(fate)
    };
    let fates = mutants.iter().par_bridge().map(try_one).collect::<anyhow::Result<Vec<_>>>()?;
    summarise(&fates)
}

fn summarise(fates: &[Fate]) -> anyhow::Result<()> {
    let mut counts = BTreeMap::<Fate, usize>::new();
    fates.iter().for_each(|&fate| *counts.entry(fate).or_default() += 1);
    writeln!(io::stdout(), "{counts:?}")?;
    let [caught, missed, flagged] = [Fate::Caught, Fate::Missed, Fate::Flagged]
        .map(|fate| counts.get(&fate).copied().unwrap_or(0));
    ensure!(flagged == 0, "{flagged} changes to both sides were flagged");
    if caught + missed > 0 {
        let share = 100.0 * caught as f64 / (caught + missed) as f64;
        writeln!(
            io::stdout(),
            "caught {caught} of {} that change behaviour: {share:.1}%",
            caught + missed
        )?;
        ensure!(share >= 95.0, "fewer than 95% were caught");
    }
    Ok(())
}

impl Study {
    fn new(source: PathBuf) -> anyhow::Result<Self> {
        let (compiler, files) = (Compiler::new(), MemoryFiles::over(Disk::at(&source)));
        let project = Project::find(&files, &Options::new().timestamp(0))?;
        let originals =
            [build(&compiler, &project, &files, 0)?, build(&compiler, &project, &files, 1)?];
        let mut matches = Vec::new();
        for scenario in [Scenario::default(), Scenario::parse(&stroll::scenario())?] {
            let report = play(originals.clone(), &scenario)?;
            ensure!(
                report.verdict == Verdict::Agree,
                "unchanged, the mod has {:#?}",
                report.findings
            );
            matches.push((scenario, report.matches[0].digest.clone()));
        }
        Ok(Self { source, compiler, project, originals, matches })
    }

    /// Side 0 is the game and side 1 is cgame.
    fn in_one(&self, mutant: &Mutant, side: usize) -> anyhow::Result<Fate> {
        let Some(changed) = self.mutated(mutant, side) else { return Ok(Fate::Void) };
        let mut pair = self.originals.clone();
        pair[side] = changed.clone();
        if play(without_symbols(pair)?, &self.matches[0].0)?.verdict == Verdict::Disagree {
            return Ok(Fate::Caught);
        }
        let mut both = [changed.clone(), changed];
        both[1 - side] = self.mutated(mutant, 1 - side).unwrap_or(self.originals[1 - side].clone());
        let check = prepare(both)?;
        for (scenario, digest) in &self.matches {
            if check.play(scenario)?.matches[0].digest != *digest {
                return Ok(Fate::Missed);
            }
        }
        Ok(Fate::Harmless)
    }

    fn in_both(&self, mutant: &Mutant) -> anyhow::Result<Fate> {
        let [Some(game), Some(cgame)] = [0, 1].map(|side| self.mutated(mutant, side)) else {
            return Ok(Fate::Void);
        };
        let report = play(without_symbols([game, cgame])?, &self.matches[0].0)?;
        Ok(match report.verdict {
            Verdict::Disagree if report.findings[0].kind == Kind::ModuleError => Fate::Broken,
            Verdict::Disagree => Fate::Flagged,
            Verdict::Agree | Verdict::Inconclusive => Fate::Passed,
        })
    }

    fn mutated(&self, mutant: &Mutant, side: usize) -> Option<Module> {
        let mut files = MemoryFiles::over(Disk::at(&self.source));
        files.insert(mutant.file(), mutant.text());
        let module = build(&self.compiler, &self.project, &files, side).ok()?;
        (module.image() != self.originals[side].image()).then_some(module)
    }
}

fn build(
    compiler: &Compiler,
    project: &Project,
    files: &MemoryFiles,
    side: usize,
) -> anyhow::Result<Module> {
    let name = ["qagame", "cgame"][side];
    let target = project.target(name).with_context(|| format!("the mod has no {name}"))?;
    Ok(compiler.build(files, target)?.load()?)
}

fn without_symbols(pair: [Module; 2]) -> anyhow::Result<[Module; 2]> {
    let [game, cgame] = pair.map(|module| Module::new(module.image().clone()));
    Ok([game?, cgame?])
}

fn prepare([game, cgame]: [Module; 2]) -> anyhow::Result<Check> {
    let limits = Limits::default().with_time(None).with_fuel(Some(FUEL));
    let settings = Settings::default().with_limits(limits);
    Ok(Check::with_settings(&Pair::new(game, cgame), &Interpreter, &settings)?)
}

fn play(pair: [Module; 2], scenario: &Scenario) -> anyhow::Result<Report> {
    Ok(prepare(pair)?.play(scenario)?)
}
