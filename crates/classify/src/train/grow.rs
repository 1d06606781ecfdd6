//! Grows extremely randomised trees: each split is the best of a few drawn at random.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::{Recipe, Sample};
use crate::forest::{Forest, Link};
use crate::inputs::statistics;

/// The shipped recipe's trees for each defect.
const TREES: usize = 48;
/// Windows a frame apart are nearly the same, so only this many are taken in the length of one.
const ROWS_A_WINDOW: usize = 8;
/// Windows are taken further apart once that leaves this many, which bounds the time to grow a tree.
const ENOUGH_ROWS: usize = 4000;
/// A leaf holds at least one row in this many, so that the model does not grow with the data.
/// The leaf size was chosen by trial on the paper's welds.
const LEAF_HOLDS_ONE_ROW_IN: usize = 200;
/// No leaf rests on a single window.
const SMALLEST_LEAF: usize = 2;
/// A node draws one split for this many statistics, the usual share for regression trees.
const STATISTICS_A_DRAW: usize = 3;

/// One window, as one defect's trees see it.
#[derive(Clone, Copy)]
struct Row<'a> {
    statistics: &'a [f32],
    /// 1 with the defect, and 0 without.
    label: f32,
}

struct Split {
    statistic: usize,
    threshold: f32,
    /// The number of rows up to the threshold.
    below: usize,
    /// The fall in squared error, plus a constant of the node.
    gain: f32,
}

pub(super) fn grow_forest(samples: &[Sample<'_>], recipe: &Recipe, mut random: ChaCha8Rng) -> Forest {
    let spacing = (recipe.window / ROWS_A_WINDOW).max(samples.len() / ENOUGH_ROWS);
    let spaced: Vec<_> = samples.iter().step_by(spacing).collect();
    let table: Vec<_> = spaced.iter().map(|sample| statistics(&recipe.features, sample.frames)).collect();
    let leaf_size = (spaced.len() / LEAF_HOLDS_ONE_ROW_IN).max(SMALLEST_LEAF);
    let mut forest = Forest::default();
    for (defect, target) in recipe.targets.iter().enumerate() {
        let labels = spaced.iter().map(|sample| f32::from(target.is_present(sample.sizes[defect])));
        let rows: Vec<_> = table.iter().zip(labels).map(|(statistics, label)| Row { statistics, label }).collect();
        for _ in 0..TREES {
            forest.roots.push(forest.links.len() as u32);
            grow_node(&mut forest, &mut rows.clone(), leaf_size, &mut random);
        }
    }
    forest
}

/// Adds a leaf for some rows, and turns it into a split with two subtrees if it can. It reorders the rows.
fn grow_node(forest: &mut Forest, rows: &mut [Row<'_>], leaf_size: usize, random: &mut ChaCha8Rng) {
    let node = forest.links.len();
    let total: f32 = rows.iter().map(|row| row.label).sum();
    forest.links.push(Link::LEAF);
    forest.values.push(total / rows.len() as f32);
    if rows.iter().all(|row| row.label == rows[0].label) {
        return;
    }
    let draws = rows[0].statistics.len().div_ceil(STATISTICS_A_DRAW);
    let best = (0..draws)
        .map(|_| draw_split(rows, total, random))
        .filter(|split| split.below >= leaf_size && rows.len() - split.below >= leaf_size)
        .max_by(|a, b| a.gain.total_cmp(&b.gain));
    let Some(Split { statistic, threshold, below, .. }) = best else { return };

    rows.sort_by_key(|row| row.statistics[statistic] > threshold);
    let (lower, upper) = rows.split_at_mut(below);
    grow_node(forest, lower, leaf_size, random);
    forest.links[node] = Link::split(statistic, forest.links.len() - node);
    forest.values[node] = threshold;
    grow_node(forest, upper, leaf_size, random);
}

/// Any statistic, cut anywhere between its least and greatest value. `total` is the sum of the labels.
fn draw_split(rows: &[Row<'_>], total: f32, random: &mut ChaCha8Rng) -> Split {
    let statistic = random.random_range(0..rows[0].statistics.len());
    let values = rows.iter().map(|row| row.statistics[statistic]);
    let (lo, hi) = values.fold((f32::MAX, f32::MIN), |(lo, hi), value| (lo.min(value), hi.max(value)));
    let threshold = lo + (hi - lo) * random.random::<f32>();
    let lower = rows.iter().filter(|row| row.statistics[statistic] <= threshold);
    let (below, sum) = lower.fold((0, 0.0), |(below, sum), row| (below + 1, sum + row.label));
    let gain = sum * sum / below as f32 + (total - sum).powi(2) / (rows.len() as f32 - below as f32);
    Split { statistic, threshold, below, gain }
}
