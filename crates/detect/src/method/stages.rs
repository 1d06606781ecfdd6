use weldscope_frames::Frame;

use super::{Plan, RiseTest};

/// One frame's filtered image and mask, computed plainly at every pixel, for viewing.
#[derive(Clone, Debug)]
pub struct Stages {
    /// The least of the four directional responses, in units of [`Filter::SCALE`](super::Filter::SCALE).
    pub response: Vec<i32>,
    /// Where the response exceeds the threshold.
    pub mask: Vec<bool>,
}

impl Stages {
    /// Runs the paper's filter over one frame. [`Cpu::stages`](crate::Cpu::stages) also knows the search for drops.
    pub fn new(plan: &Plan, frame: Frame<'_>) -> Self {
        let (width, height) = (frame.size.width(), frame.size.height());
        let (reach, region) = (plan.filter.reach(), plan.spatter_region());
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

        let (threshold, rise_test) = (plan.response_threshold(), RiseTest::new(plan));
        let is_set = |(i, &value): (usize, &i32)| {
            let at = [i % width, i / width];
            value > threshold
                && region.contains(at)
                && rise_test.is_none_or(|test| test.passes(frame, plan.offsets.as_deref(), at))
        };
        Self { mask: response.iter().enumerate().map(is_set).collect(), response }
    }
}
