use weldscope_frames::{Encoding, Frames, Size};

use crate::stuck::StuckPixels;
use crate::{Error, Filter, Result, Setup, Survey};

/// A threshold this many noise deviations high is left alone, so that a clean recording keeps its setup.
const CLEAR_OF_NOISE: f64 = 5.0;
/// A lower one is raised to this, which noise passes in all four directions less than once in 10^10 pixels.
const RAISED_SPATTER_THRESHOLD: f64 = 6.5;
/// The zone is then at least this far above the background, as a melt pool is and a warm room is not.
const RAISED_ZONE_THRESHOLD: f64 = 40.0;

/// The counts that become grey 0 and 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountRange {
    lo: i32,
    span: u16,
}

impl CountRange {
    pub(crate) fn between(lo: u16, hi: u16) -> Self {
        Self { lo: lo.into(), span: hi - lo }
    }

    /// The range of two values in a file's units.
    pub fn of_values([lo, hi]: [f64; 2], encoding: Encoding) -> Result<Self> {
        let [first, last] = [lo, hi].map(|value| encoding.count(value).round());
        if !(last - first <= 65535.0 && first <= last && last >= 0.0 && first <= 65535.0) {
            return Err(Error::Setup(format!(
                "the range {lo} to {hi} must overlap the recording's values, and span at most 65,535 counts"
            )));
        }
        Ok(Self { lo: first as i32, span: (last - first) as u16 })
    }

    /// Both ends, in a file's units.
    pub fn values(self, encoding: Encoding) -> [f64; 2] {
        [self.lo, self.lo + self.span()].map(|count| encoding.value(count.into()))
    }

    /// The grey of a count, from 0 to 255.
    pub fn grey(self, count: u16) -> i32 {
        (i32::from(count) - self.lo).clamp(0, self.span()) * 255 / self.span().max(1)
    }

    pub(crate) fn lo(self) -> i32 {
        self.lo
    }

    pub(crate) fn span(self) -> i32 {
        self.span.into()
    }

    /// The largest count whose grey is at most `grey`. It may lie outside 16 bits.
    pub(crate) fn last_count_of(self, grey: u32) -> i32 {
        if self.span == 0 || grey >= 255 {
            return i32::MAX;
        }
        self.lo + ((grey as i32 + 1) * self.span() - 1) / 255
    }
}

/// Everything that a back end needs to find the boxes of one recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub(crate) setup: Setup,
    pub(crate) size: Size,
    pub(crate) encoding: Encoding,
    pub(crate) range: CountRange,
    pub(crate) filter: Filter,
    pub(crate) stuck: StuckPixels,
    raised_for_noise: bool,
}

impl Plan {
    /// Runs a setup exactly as it stands.
    pub fn literal(setup: Setup, size: Size, encoding: Encoding, range: CountRange) -> Result<Self> {
        setup.validate()?;
        let filter = Filter::new(setup.sigma);
        Ok(Self { setup, size, encoding, range, filter, stuck: StuckPixels::default(), raised_for_noise: false })
    }

    /// Repairs the stuck pixels that a survey found, and lifts the thresholds if they lie in its noise.
    pub fn guarded_by(mut self, survey: &Survey) -> Self {
        self.stuck = survey.stuck.clone();
        let noise = survey.noise * 255.0 / f64::from(self.range.span().max(1));
        if self.setup.spatter_threshold < CLEAR_OF_NOISE * noise {
            let zone = f64::from(self.range.grey(survey.background)) + RAISED_ZONE_THRESHOLD * noise;
            self.setup.spatter_threshold = ((RAISED_SPATTER_THRESHOLD * noise * 10.0).ceil() / 10.0).min(255.0);
            self.setup.zone_threshold = self.setup.zone_threshold.max(zone.min(255.0) as u32);
            self.raised_for_noise = true;
        }
        self
    }

    pub(crate) fn check(&self, frames: Frames<'_>) -> Result<()> {
        let other = || Error::Setup("the frames differ in size or encoding from those that were planned for".into());
        ((frames.size(), frames.encoding()) == (self.size, self.encoding)).then_some(()).ok_or_else(other)
    }

    /// The constants in force.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The size of the frames.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What the frames' words mean.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The range of the grey scale.
    pub fn range(&self) -> CountRange {
        self.range
    }

    /// Whether the thresholds in force are higher than those asked for, to clear the noise.
    pub fn raised_for_noise(&self) -> bool {
        self.raised_for_noise
    }

    /// The `[x, y]` of each pixel that is replaced by its neighbours.
    pub fn stuck_pixels(&self) -> impl ExactSizeIterator<Item = [usize; 2]> {
        self.stuck.indexes().map(|index| [index % self.size.width(), index / self.size.width()])
    }

    /// The spatter threshold in the units of a response.
    pub fn response_threshold(&self) -> i32 {
        (self.setup.spatter_threshold * f64::from(Filter::SCALE)) as i32
    }
}
