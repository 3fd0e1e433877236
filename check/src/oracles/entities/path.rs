//! The server's path between its frames, as far as evenly spaced samples can tell it.

use qvmkit_world::Vec3;

use super::leg::Sample;

/// A value, and how far from it the truth may be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub(super) value: Vec3,
    pub(super) slack: f32,
}

/// Fits parabolas, which is exact for constant acceleration. The third difference of the samples
/// says how far the path is from one, and so how much to trust the fit.
pub(super) struct Path<'a> {
    samples: &'a [Sample],
    step_ms: i32,
}

impl<'a> Path<'a> {
    const LEAST_SAMPLES: usize = 4;

    pub(super) fn through(samples: &'a [Sample]) -> Option<Self> {
        let step_ms = samples.get(1)?.time - samples[0].time;
        let is_even = samples.windows(2).all(|pair| pair[1].time - pair[0].time == step_ms);
        (samples.len() >= Self::LEAST_SAMPLES && step_ms > 0 && is_even)
            .then_some(Self { samples, step_ms })
    }

    pub(super) fn position(&self, time: i32) -> Option<Estimate> {
        let elapsed = time - self.samples[0].time;
        let index = usize::try_from(elapsed.div_euclid(self.step_ms)).ok()?;
        let sample = self.samples.get(index)?;
        if elapsed % self.step_ms == 0 {
            return Some(Estimate { value: sample.server, slack: sample.slack });
        }
        self.samples.get(index + 1)?;
        let middle = index.max(1);
        let [before, at, after] = [middle - 1, middle, middle + 1].map(|i| self.samples[i].server);
        let x = (time - self.samples[middle].time) as f32 / self.step_ms as f32;
        let value =
            at + (after - before) * (x / 2.0) + ((after - at) - (at - before)) * (x * x / 2.0);
        Some(Estimate { value, slack: 2.0 * sample.slack + self.roughness(middle) })
    }

    /// Units a second, by the central difference.
    pub(super) fn velocity(&self, time: i32) -> Option<Estimate> {
        let before = self.position(time - self.step_ms)?;
        let after = self.position(time + self.step_ms)?;
        let roughness = self.roughness(((time - self.samples[0].time) / self.step_ms) as usize);
        let per_second = 1000.0 / (2 * self.step_ms) as f32;
        Some(Estimate {
            value: (after.value - before.value) * per_second,
            slack: (before.slack + after.slack + 2.0 * roughness) * per_second,
        })
    }

    /// The largest third difference around a sample.
    fn roughness(&self, index: usize) -> f32 {
        let last_start = self.samples.len() - Self::LEAST_SAMPLES;
        let third_difference = |start: usize| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|i| self.samples[start.min(last_start) + i].server);
            ((d - a) - 3.0 * (c - b)).length()
        };
        third_difference(index.saturating_sub(2)).max(third_difference(index.saturating_sub(1)))
    }
}
