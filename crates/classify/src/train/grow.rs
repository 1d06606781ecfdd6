//! Grows extremely randomised trees: each split is the best of a few drawn at random.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::forest::Forest;

/// Trees for each defect.
pub(super) const TREES: usize = 48;

impl Forest {
    /// Adds a tree that predicts `targets` from rows of statistics.
    pub(super) fn grow(&mut self, rows: &[Vec<f32>], targets: &[f32], random: &mut ChaCha8Rng) {
        self.roots.push(self.links.len() as u32);
        let mut members: Vec<(&[f32], f32)> = rows.iter().map(Vec::as_slice).zip(targets.iter().copied()).collect();
        // Leaves grow with the data, so that the model's size does not.
        let least = (rows.len() / 200).max(2);
        self.branch(&mut members, least, random);
    }

    fn branch(&mut self, members: &mut [(&[f32], f32)], least: usize, random: &mut ChaCha8Rng) {
        let (node, count) = (self.links.len(), members.len() as f32);
        let total: f32 = members.iter().map(|member| member.1).sum();
        self.links.push(0);
        self.values.push(total / count);
        if members.iter().all(|member| member.1 == members[0].1) {
            return;
        }
        let statistics = members[0].0.len();
        let splits = (0..statistics.div_ceil(3)).filter_map(|_| {
            let statistic = random.random_range(0..statistics);
            let values = members.iter().map(|member| member.0[statistic]);
            let (lo, hi) = values.fold((f32::MAX, f32::MIN), |(lo, hi), value| (lo.min(value), hi.max(value)));
            let threshold = lo + (hi - lo) * random.random::<f32>();
            let lower = members.iter().filter(|member| member.0[statistic] <= threshold);
            let (below, sum) = lower.fold((0, 0.0), |(below, sum), member| (below + 1, sum + member.1));
            // The squared error falls by this, less a constant.
            let gain = sum * sum / below as f32 + (total - sum).powi(2) / (count - below as f32);
            (below >= least && members.len() - below >= least).then_some((gain, statistic, threshold, below))
        });
        let Some((_, statistic, threshold, below)) = splits.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        members.sort_by_key(|member| member.0[statistic] > threshold);
        let (lower, upper) = members.split_at_mut(below);
        self.branch(lower, least, random);
        (self.links[node], self.values[node]) = ((statistic | (self.links.len() - node) << 8) as u32, threshold);
        self.branch(upper, least, random);
    }
}
