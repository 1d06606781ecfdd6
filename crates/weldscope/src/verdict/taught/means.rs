//! Running means of one measure against its usual course, over several numbers of frames at once.

use std::collections::VecDeque;

/// A value beside the usual one, in one frame or as the mean of some.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample {
    /// The value less the usual one.
    pub residual: f32,
    pub usual: f32,
    pub widening: f32,
}

impl Sample {
    /// The residual, as it would be where good welds vary least.
    pub fn distance(self) -> f32 {
        self.residual / self.widening
    }
}

#[derive(Clone, Copy, Debug)]
struct Sums {
    frames: usize,
    /// Those of the last `frames` that had a sample.
    count: usize,
    of: [f64; 3],
}

impl Sums {
    fn add(&mut self, Sample { residual, usual, widening }: Sample, sign: f64) {
        for (sum, value) in self.of.iter_mut().zip([residual, usual, widening]) {
            *sum += sign * f64::from(value);
        }
    }
}

#[derive(Debug)]
pub(crate) struct RunningMeans {
    /// The newest first.
    recent: VecDeque<Option<Sample>>,
    longest: usize,
    sums: Vec<Sums>,
}

impl RunningMeans {
    pub fn new(spans: impl Iterator<Item = usize>) -> Self {
        let sums = Vec::from_iter(spans.map(|frames| Sums { frames, count: 0, of: [0.0; 3] }));
        Self { recent: VecDeque::new(), longest: sums.iter().map(|sums| sums.frames).max().unwrap_or(0), sums }
    }

    /// Takes the next frame, and gives the mean over each span. There is one once the span has passed, if this
    /// frame and most of the others had a sample.
    pub fn push(&mut self, sample: Option<Sample>) -> impl Iterator<Item = Option<Sample>> {
        self.recent.push_front(sample);
        for sums in &mut self.sums {
            if let Some(sample) = sample {
                sums.add(sample, 1.0);
                sums.count += 1;
            }
            if let Some(&Some(leaving)) = self.recent.get(sums.frames) {
                sums.add(leaving, -1.0);
                sums.count -= 1;
            }
        }
        self.recent.truncate(self.longest);
        let passed = if sample.is_some() { self.recent.len() } else { 0 };
        self.sums.iter().map(move |sums| {
            (passed >= sums.frames && 2 * sums.count > sums.frames).then(|| {
                let share = (sums.count as f64).recip();
                let [residual, usual, widening] = sums.of.map(|sum| (sum * share) as f32);
                Sample { residual, usual, widening }
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_waits_for_its_span_and_needs_most_of_its_frames() {
        let mut means = RunningMeans::new([1, 4].into_iter());
        let mut push = |residual: Option<f32>| {
            let sample = residual.map(|residual| Sample { residual, usual: 0.0, widening: 1.0 });
            Vec::from_iter(means.push(sample).map(|mean| mean.map(Sample::distance)))
        };
        let given = [Some(1.0), Some(2.0), None, Some(6.0), None].map(&mut push);
        assert_eq!(given[1..], [[Some(2.0), None], [None, None], [Some(6.0), Some(3.0)], [None, None]]);
    }
}
