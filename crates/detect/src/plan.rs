use std::ops::Range;
use std::sync::Arc;

use weldscope_frames::{Encoding, Frames, Size};

use crate::stuck::StuckPixels;
use crate::{Error, Filter, NoiseProfile, Rect, Result, Settings, Setup};

/// A threshold this many noise deviations high is left alone, so that a clean recording keeps its setup.
const CLEAR_OF_NOISE: f64 = 5.0;
/// A lower one is raised to this, which noise passes in all four directions less than once in 10^10 pixels.
const RAISED_SPATTER_THRESHOLD: f64 = 6.5;
/// Where peaks are confirmed, the same two, in deviations of one pixel. A mean of nine must then stand about five of
/// its own deviations above the highest of sixteen others.
const PEAKS_CLEAR_OF_NOISE: f64 = 1.6;
pub(crate) const PEAK_THRESHOLD: f64 = 2.1;
/// The zone is then at least this far above the background, as a melt pool is and a warm room is not.
pub(crate) const POOL_DEVIATIONS: f64 = 40.0;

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
    pub fn grey(self, count: impl Into<i32>) -> i32 {
        (count.into() - self.lo).clamp(0, self.span()) * 255 / self.span().max(1)
    }

    pub(crate) fn lo(self) -> i32 {
        self.lo
    }

    pub(crate) fn span(self) -> i32 {
        self.span.into()
    }

    /// The least count whose grey, going on past 255, exceeds `grey`. No count of 16 bits may reach it.
    pub(crate) fn first_count_above(self, grey: u32) -> Option<u16> {
        let count = i64::from(self.lo) + ((i64::from(grey) + 1) * i64::from(self.span) + 254) / 255;
        u16::try_from(count.max(0)).ok().filter(|_| self.span > 0)
    }

    /// Counts as grey levels.
    pub(crate) fn in_greys(self, counts: f64) -> f64 {
        counts * 255.0 / f64::from(self.span.max(1))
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
    /// Columns and rows.
    pub(crate) region: [Range<usize>; 2],
    /// The fixed pattern, in counts. Only the spatter mask sees the frame without it.
    pub(crate) offsets: Option<Arc<[i16]>>,
    pub(crate) stuck: StuckPixels,
    raised_for_noise: bool,
}

impl Plan {
    /// Runs a setup exactly as it stands.
    pub fn literal(setup: Setup, size: Size, encoding: Encoding, range: CountRange) -> Result<Self> {
        setup.validate()?;
        Ok(Self {
            filter: Filter::new(setup.sigma),
            region: setup.region_in(size)?,
            offsets: None,
            stuck: StuckPixels::default(),
            raised_for_noise: false,
            setup,
            size,
            encoding,
            range,
        })
    }

    /// Runs the settings' setup, with their sensor's flaws taken out. The range is given apart, as they may have none.
    pub fn new(settings: &Settings, size: Size, encoding: Encoding, range: CountRange) -> Result<Self> {
        let mut plan = Self::literal(settings.setup, size, encoding, range)?;
        if let Some(sensor) = &settings.sensor {
            if sensor.size != size {
                let own = sensor.size;
                return Err(Error::Setup(format!("its frames are {size} pixels, but the setup is for a {own} camera")));
            }
            plan.stuck.extend(sensor.stuck.iter().copied());
            plan.offsets = sensor.offsets(encoding).map(Arc::from);
        }
        Ok(plan)
    }

    /// Repairs the stuck pixels that a survey found, and lifts the thresholds if they lie in its noise.
    pub fn adapted_to(mut self, survey: &NoiseProfile) -> Self {
        self.stuck.extend(survey.stuck.indexes());
        let noise = self.range.in_greys(survey.noise);
        let (clear, raised) = match self.setup.confirm_peaks {
            true => (PEAKS_CLEAR_OF_NOISE, PEAK_THRESHOLD),
            false => (CLEAR_OF_NOISE, RAISED_SPATTER_THRESHOLD),
        };
        if self.setup.spatter_threshold < clear * noise {
            let zone = f64::from(self.range.grey(survey.background)) + POOL_DEVIATIONS * noise;
            self.setup.spatter_threshold = ((raised * noise * 10.0).ceil() / 10.0).min(255.0);
            self.setup.zone_threshold = self.setup.zone_threshold.max(zone.min(65535.0) as u32);
            self.raised_for_noise = true;
        }
        self
    }

    /// The columns and rows in which the spatter mask may be set.
    pub(crate) fn spatter_region(&self) -> [Range<usize>; 2] {
        let (margin, sides) = (self.filter.margin(), [self.size.width(), self.size.height()]);
        [0, 1].map(|axis| {
            self.region[axis].start.max(margin)..self.region[axis].end.min(sides[axis].saturating_sub(margin))
        })
    }

    /// Whether a box has its centre within the exclusion circle of a zone.
    pub(crate) fn excludes(&self, zone: Option<Rect>, rect: Rect) -> bool {
        let apart = |zone: Rect, axis: usize| u32::from(zone.centre()[axis].abs_diff(rect.centre()[axis]));
        zone.is_some_and(|zone| apart(zone, 0).pow(2) + apart(zone, 1).pow(2) <= self.setup.exclusion_radius.pow(2))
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

    /// The value from which a pixel belongs to the zone's mask, in the file's units.
    pub fn zone_value(&self) -> f64 {
        let count = f64::from(self.range.lo) + f64::from(self.setup.zone_threshold + 1) / self.range.in_greys(1.0);
        self.encoding.value(count)
    }

    /// The spatter threshold in the units of a response.
    pub fn response_threshold(&self) -> i32 {
        (self.setup.spatter_threshold * f64::from(Filter::SCALE)) as i32
    }
}
