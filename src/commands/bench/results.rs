//! From samples to figures. Serialised, these types are the JSON that scripts read.

use anyhow::ensure;
use qvmkit_conformance::peer::Mode;
use serde::Serialize;

use super::matches::MODULE_PARTS;
use super::sample::{Part, Sample};

const JSON_VERSION: u32 = 1;
/// The kernels' clock counts whole milliseconds, and a ratio needs a time above zero.
const SHORTEST_MS: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Workload {
    Kernels,
    Match,
}

/// An engine in the race.
pub(super) struct Contender {
    name: String,
    mode: Mode,
    /// A peer's name and version.
    peer: Option<String>,
    pub(super) samples: Vec<Sample>,
}

impl Contender {
    pub(super) fn new(name: String, mode: Mode, peer: Option<String>) -> Self {
        Self { name, mode, peer, samples: Vec::new() }
    }
}

#[derive(Serialize)]
pub(super) struct Results {
    version: u32,
    pub(super) workload: Workload,
    pub(super) engines: Vec<Standing>,
    pub(super) ratios: Vec<Ratio>,
    /// Each way in which an engine computed something else than the first did.
    pub(super) mismatches: Vec<String>,
}

/// How one engine did.
#[derive(Serialize)]
pub(super) struct Standing {
    pub(super) name: String,
    pub(super) peer: Option<String>,
    #[serde(skip)]
    mode: Mode,
    /// The geometric mean of the best kernels, or the best time in the modules' code in a match.
    pub(super) score_ms: f64,
    /// By what share the slowest run's score lies above the fastest's.
    pub(super) spread: f64,
    /// The least of each figure over the runs, except that memory is the most.
    pub(super) best: Sample,
    pub(super) runs: Vec<Sample>,
}

/// One engine's time divided by another's.
#[derive(Serialize)]
pub(super) struct Ratio {
    pub(super) of: String,
    pub(super) to: String,
    pub(super) score: f64,
    /// The scored part with the highest ratio.
    pub(super) worst_part: String,
    pub(super) worst: f64,
}

impl Results {
    /// Takes at least one contender, each with at least one sample.
    pub(super) fn new(workload: Workload, contenders: Vec<Contender>) -> anyhow::Result<Self> {
        let names =
            |sample: &Sample| sample.parts.iter().map(|part| part.name.clone()).collect::<Vec<_>>();
        let expected = names(&contenders[0].samples[0]);
        for Contender { name, samples, .. } in &contenders {
            ensure!(
                samples.iter().all(|sample| names(sample) == expected),
                "{name} ran other kernels"
            );
        }
        let mismatches = mismatches(&contenders);
        let engines: Vec<_> =
            contenders.into_iter().map(|each| Standing::new(workload, each)).collect();
        let pairs = engines.iter().flat_map(|of| engines.iter().map(move |to| (of, to)));
        let ratios = pairs.filter(|(of, to)| of.is_measured_against(to));
        let ratios = ratios.map(|(of, to)| Ratio::new(workload, of, to)).collect();
        Ok(Self { version: JSON_VERSION, workload, engines, ratios, mismatches })
    }
}

impl Workload {
    pub(super) fn scored(self, parts: &[Part]) -> &[Part] {
        match self {
            Self::Kernels => parts,
            Self::Match => &parts[..MODULE_PARTS],
        }
    }

    fn score(self, sample: &Sample) -> f64 {
        let times = self.scored(&sample.parts).iter().map(|part| part.ms.max(SHORTEST_MS));
        match self {
            Self::Kernels => (times.map(f64::ln).sum::<f64>() / sample.parts.len() as f64).exp(),
            Self::Match => times.sum(),
        }
    }
}

impl Standing {
    fn new(workload: Workload, Contender { name, mode, peer, samples: runs }: Contender) -> Self {
        let least = |a: Option<f64>, b: Option<f64>| Some(a?.min(b?));
        let best = runs.iter().fold(runs[0].clone(), |mut best, run| {
            best.parts
                .iter_mut()
                .zip(&run.parts)
                .for_each(|(best, part)| best.ms = best.ms.min(part.ms));
            Sample {
                load_ms: least(best.load_ms, run.load_ms),
                compile_ms: least(best.compile_ms, run.compile_ms),
                peak_memory_bytes: best.peak_memory_bytes.max(run.peak_memory_bytes),
                ..best
            }
        });
        let scores = || runs.iter().map(|run| workload.score(run));
        let spread = scores().fold(0.0, f64::max) / scores().fold(f64::MAX, f64::min) - 1.0;
        Self { name, peer, mode, score_ms: workload.score(&best), spread, best, runs }
    }

    /// Our JITs are compared with our interpreter, and each of ours with the peers of its kind.
    fn is_measured_against(&self, other: &Self) -> bool {
        match (&self.peer, &other.peer) {
            (None, None) => (self.mode, other.mode) == (Mode::Jit, Mode::Interpreter),
            (None, Some(_)) => self.mode == other.mode,
            (Some(_), _) => false,
        }
    }
}

impl Ratio {
    fn new(workload: Workload, of: &Standing, to: &Standing) -> Self {
        let parts = workload.scored(&of.best.parts).iter().zip(&to.best.parts);
        let ratios = parts
            .map(|(of, to)| (of.ms.max(SHORTEST_MS) / to.ms.max(SHORTEST_MS), of.name.clone()));
        let (worst, worst_part) = ratios.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        Self {
            of: of.name.clone(),
            to: to.name.clone(),
            score: of.score_ms / to.score_ms,
            worst_part,
            worst,
        }
    }
}

fn mismatches(contenders: &[Contender]) -> Vec<String> {
    let first = &contenders[0];
    let mut found = Vec::new();
    for Contender { name, samples, .. } in contenders {
        let pairs =
            samples.iter().flat_map(|sample| sample.parts.iter().zip(&first.samples[0].parts));
        for (part, expected) in pairs {
            if let Some((got, expected)) = part.checksum.as_ref().zip(expected.checksum.as_ref())
                && got != expected
            {
                found.push(format!(
                    "{}: {name} computed {got}, but {} computed {expected}",
                    part.name, first.name
                ));
            }
        }
    }
    found.sort();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contender(name: &str, mode: Mode, runs: &[[(f64, &str); 2]]) -> Contender {
        let part = |(name, &(ms, sum)): (&str, &(f64, &str))| Part {
            name: name.into(),
            ms,
            checksum: Some(sum.into()),
        };
        let sample = |run: &[_; 2]| Sample {
            parts: ["a", "b"].into_iter().zip(run).map(part).collect(),
            ..Sample::default()
        };
        Contender {
            samples: runs.iter().map(sample).collect(),
            ..Contender::new(name.into(), mode, None)
        }
    }

    #[test]
    fn the_best_of_each_kernel_counts_and_a_wrong_sum_is_told() {
        let interp = contender("interp", Mode::Interpreter, &[[(40.0, "1"), (90.0, "2")]]);
        let jit =
            contender("jit", Mode::Jit, &[[(4.0, "1"), (64.0, "2")], [(16.0, "1"), (36.0, "3")]]);
        let Results { engines, ratios, mismatches, .. } =
            Results::new(Workload::Kernels, vec![interp, jit]).unwrap();
        let [ratio] = &ratios[..] else { panic!("one ratio") };
        let figures =
            [engines[0].score_ms, engines[1].score_ms, engines[1].spread, ratio.score, ratio.worst];
        assert_eq!(
            figures.map(|figure| format!("{figure:.3}")),
            ["60.000", "12.000", "0.500", "0.200", "0.400"]
        );
        assert_eq!(ratio.worst_part, "b");
        assert_eq!(mismatches, ["b: jit computed 3, but interp computed 2"]);
    }
}
