//! A cheap test in 16 bits, which a pixel of the spatter mask must also pass where peaks are confirmed.
//!
//! The sum of the nine pixels round it must exceed the sums some rows above and below. Next to no noise passes that,
//! and nearly every spot that could be confirmed does. So it spares the filter nearly all of a frame, even with a
//! threshold so near the noise that the screen of extremes rules nothing out.

use weldscope_frames::Frame;

use super::Plan;
use super::peaks::SHARE_OF_THRESHOLD;

/// Terms are shifted until the span is at most this. Then nine of them, less the rise, fit in 16 signed bits.
const MOST_SPAN: i32 = 1100;
/// How far above and below the other sums lie: far enough to be off a spot of the filter's scale.
const SIGMAS_APART: f64 = 2.5;

/// The test's constants for one plan.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RiseTest {
    /// Counts are clamped to these: the range, with room for the fixed pattern on both sides.
    pub low: i32,
    pub high: i32,
    /// The pattern's offsets are clamped to this, either way.
    pub most_offset: i32,
    /// The bits that each term drops.
    pub shift: u32,
    /// The rows from one sum to the others.
    pub rows_apart: usize,
    /// How much the sum round a pixel must exceed both others.
    pub least_rise: i32,
}

impl RiseTest {
    /// There is none unless peaks are confirmed.
    pub fn new(plan: &Plan) -> Option<Self> {
        if !plan.setup.confirm_peaks || plan.setup.drop_thresholds.is_some() {
            return None;
        }
        let (lo, span) = (plan.range.lo(), plan.range.span());
        let room = span.min((65535 - span) / 2);
        let shift = (0..).find(|shift| span >> shift <= MOST_SPAN)?;
        Some(Self {
            low: lo - room,
            high: lo + span + room,
            most_offset: span.min(i16::MAX.into()),
            shift,
            rows_apart: (SIGMAS_APART * plan.setup.sigma).ceil() as usize,
            least_rise: (9.0 * SHARE_OF_THRESHOLD * plan.setup.spatter_threshold / plan.range.in_greys(1.0)) as i32
                >> shift,
        })
    }

    /// For a pixel that is not at the frame's left or right edge. A sum that would leave the frame moves into it.
    pub fn passes(&self, frame: Frame<'_>, offsets: Option<&[i16]>, [x, y]: [usize; 2]) -> bool {
        let (width, height) = (frame.size.width(), frame.size.height());
        let term = |index: usize| {
            let offset =
                offsets.map_or(0, |offsets| i32::from(offsets[index]).clamp(-self.most_offset, self.most_offset));
            ((i32::from(frame.count(index)).clamp(self.low, self.high) - self.low) >> self.shift)
                - (offset >> self.shift)
        };
        let sum =
            |y: usize| (0..9).map(|n| term((y.clamp(1, height - 2) + n / 3 - 1) * width + x + n % 3 - 1)).sum::<i32>();
        sum(y) - self.least_rise > sum(y.saturating_sub(self.rows_apart)).max(sum(y + self.rows_apart))
    }
}
