use std::ops::Range;
use std::sync::Arc;

use weldscope_frames::{Encoding, Frame, Frames, Size};

use super::{CountRange, Filter, Inspection, Inspector, Rect, Region, Settings, Setup, StuckPixels};
use crate::{Error, Result};

/// Settings made exact for one recording: all that a back end needs to find its boxes.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub(crate) setup: Setup,
    pub(crate) size: Size,
    pub(crate) encoding: Encoding,
    pub(crate) range: CountRange,
    pub(crate) filter: Filter,
    pub(crate) region: Region,
    /// The fixed pattern, in counts. Only the spatter mask sees the frame without it.
    pub(crate) offsets: Option<Arc<[i16]>>,
    pub(crate) stuck: StuckPixels,
    pub(crate) inspector: Option<Arc<Inspector>>,
    pub(crate) raised_for_noise: bool,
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
            inspector: None,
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
            plan.stuck.cover(&sensor.covered, range.lo().clamp(0, u16::MAX.into()) as u16);
            plan.offsets = sensor.offsets(encoding).map(Arc::from);
        }
        Ok(plan)
    }

    /// Where the spatter mask may be set: the region, less the filter's margin at the frame's edges.
    pub(crate) fn spatter_region(&self) -> Region {
        let margin = self.filter.margin();
        let inside =
            |span: &Range<usize>, side: usize| span.start.max(margin)..span.end.min(side.saturating_sub(margin));
        Region {
            columns: inside(&self.region.columns, self.size.width()),
            rows: inside(&self.region.rows, self.size.height()),
        }
    }

    /// The least count in the zone's mask, if any count is that high.
    pub(crate) fn least_zone_count(&self) -> Option<u16> {
        self.range.first_count_above(self.setup.zone_threshold)
    }

    /// The same for the pool's outline, which holds the zone.
    pub(crate) fn least_pool_count(&self) -> Option<u16> {
        let of_zone = self.least_zone_count()?;
        let of_pool = |grey: f64| (f64::from(self.range.lo()) + grey / self.range.in_greys(1.0)).floor() + 1.0;
        Some(self.setup.pool_threshold.map_or(of_zone, |grey| of_zone.min(of_pool(grey) as u16)))
    }

    /// Whether a box has its centre within the exclusion circle of a zone.
    pub(crate) fn excludes(&self, zone: Option<Rect>, rect: Rect) -> bool {
        let apart = |zone: Rect, axis: usize| u32::from(zone.centre()[axis].abs_diff(rect.centre()[axis]));
        zone.is_some_and(|zone| apart(zone, 0).pow(2) + apart(zone, 1).pow(2) <= self.setup.exclusion_radius.pow(2))
    }

    pub(crate) fn check(&self, frames: Frames<'_>) -> Result<()> {
        if frames.size() != self.size || frames.encoding() != self.encoding {
            return Err(Error::Setup("the frames differ in size or encoding from those that were planned for".into()));
        }
        Ok(())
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

    /// The rows at the frame's top and bottom that hold a camera's telemetry, and are replaced by the picture's nearest.
    pub fn telemetry_rows(&self) -> usize {
        self.stuck.telemetry_rows(self.size)
    }

    /// Glances at a frame for damage. A plan that was not made with a noise profile knows nothing to compare with.
    pub fn inspect(&self, frame: Frame<'_>) -> Inspection {
        match &self.inspector {
            Some(inspector) if frame.size == self.size => inspector.inspect(frame),
            _ => Inspection { is_flat: true, ..Inspection::default() },
        }
    }

    /// The `[x, y]` of each pixel that is replaced by its neighbours.
    pub fn stuck_pixels(&self) -> impl ExactSizeIterator<Item = [usize; 2]> {
        self.stuck.indexes().map(|index| [index % self.size.width(), index / self.size.width()])
    }

    /// The boxes that are painted black.
    pub fn covered(&self) -> &[Rect] {
        self.stuck.covered()
    }

    /// The value from which a pixel belongs to the zone's mask, in the file's units.
    pub fn zone_value(&self) -> f64 {
        let count = f64::from(self.range.lo()) + f64::from(self.setup.zone_threshold + 1) / self.range.in_greys(1.0);
        self.encoding.value(count)
    }

    /// The spatter threshold in the units of a response.
    pub fn response_threshold(&self) -> i32 {
        (self.setup.spatter_threshold * f64::from(Filter::SCALE)) as i32
    }
}
