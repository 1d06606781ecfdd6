use weldscope_frames::Frame;

use crate::Plan;
use crate::gate::Gate;

/// The integer half-LoG that looks from a pixel along one direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    weights: Vec<i32>,
}

impl Filter {
    /// What each lobe of the weights sums to, and so one grey level in a response.
    pub const SCALE: i32 = 1 << 14;
    /// The taps at the largest sigma.
    pub(crate) const MAX_TAPS: usize = 37;

    /// The filter of a sigma from 1 to 8.
    pub fn new(sigma: f64) -> Self {
        let taps = (4.4 * sigma).ceil() as usize + 1;
        let shape: Vec<f64> = (0..taps)
            .map(|i| (i as f64 / sigma).powi(2))
            .map(|square| (1.0 - square) * (-square / 2.0).exp())
            .collect();
        let mut weights = vec![0; taps];
        for sign in [1, -1] {
            let lobe: Vec<f64> = shape.iter().map(|value| (f64::from(sign) * value).max(0.0)).collect();
            let total: f64 = lobe.iter().sum();
            let mut scaled: Vec<i32> =
                lobe.iter().map(|value| (value / total * f64::from(Self::SCALE)).round_ties_even() as i32).collect();
            let rounding = Self::SCALE - scaled.iter().sum::<i32>();
            if let Some(largest) = scaled.iter_mut().rev().max() {
                *largest += rounding;
            }
            weights.iter_mut().zip(scaled).for_each(|(weight, part)| *weight += sign * part);
        }
        Self { weights }
    }

    /// The weights, from the pixel itself outwards.
    pub fn weights(&self) -> &[i32] {
        &self.weights
    }

    /// How far from a pixel the last tap lies.
    pub fn reach(&self) -> usize {
        self.weights.len() - 1
    }

    /// The width of the border in which the mask is empty.
    pub fn margin(&self) -> usize {
        self.reach() / 2
    }
}

/// One frame's filtered image and mask, computed plainly at every pixel, for viewing.
#[derive(Clone, Debug)]
pub struct Stages {
    /// The least of the four directional responses, in units of [`Filter::SCALE`].
    pub response: Vec<i32>,
    /// Where the response exceeds the threshold.
    pub mask: Vec<bool>,
}

impl Stages {
    /// Filters one frame.
    pub fn new(plan: &Plan, frame: Frame<'_>) -> Self {
        let (width, height) = (frame.size.width(), frame.size.height());
        let (reach, [columns, rows]) = (plan.filter.reach(), plan.spatter_region());
        let mut scratch = Vec::new();
        let frame = plan.stuck.repaired(frame, &mut scratch);

        let stride = width + 2 * reach;
        let row_start = |y: usize| (y + reach) * stride + reach;
        let mut padded = vec![0; stride * (height + 2 * reach)];
        for y in 0..height {
            for (x, grey) in padded[row_start(y)..][..width].iter_mut().enumerate() {
                let offset = plan.offsets.as_ref().map_or(0, |offsets| offsets[y * width + x]);
                *grey = plan.range.grey(i32::from(frame.count(y * width + x)) - i32::from(offset));
            }
        }

        let mut response = vec![i32::MAX; width * height];
        let mut sums = vec![0; width];
        for (y, least) in response.chunks_mut(width).enumerate() {
            for step in [1, -1, stride as isize, -(stride as isize)] {
                sums.fill(0);
                for (tap, weight) in plan.filter.weights().iter().enumerate() {
                    let greys = &padded[row_start(y).wrapping_add_signed(tap as isize * step)..];
                    sums.iter_mut().zip(greys).for_each(|(sum, grey)| *sum += weight * grey);
                }
                least.iter_mut().zip(&sums).for_each(|(least, sum)| *least = (*least).min(*sum));
            }
        }

        let (threshold, gate) = (plan.response_threshold(), Gate::new(plan));
        let is_set = |(i, &value): (usize, &i32)| {
            value > threshold
                && columns.contains(&(i % width))
                && rows.contains(&(i / width))
                && gate.is_none_or(|gate| gate.passes(frame, plan.offsets.as_deref(), [i % width, i / width]))
        };
        Self { mask: response.iter().enumerate().map(is_set).collect(), response }
    }
}
