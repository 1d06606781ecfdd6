//! The melt pool over a whole input.

use serde::Serialize;
use weldscope_detect::{Features, Pool, Seam, quantile};

use super::TrackUnits;

/// The share of the frames that lie below a measure's `low`, and that above its `high`.
const TAIL: f64 = 0.05;

/// One measure over the frames that have it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// The median.
    pub median: f32,
    /// A twentieth of the frames lie below this.
    pub low: f32,
    /// A twentieth lie above this.
    pub high: f32,
}

impl Spread {
    fn of(values: impl Iterator<Item = f32>, factor: f64) -> Option<Self> {
        let values = Vec::from_iter(values.map(f64::from));
        let [median, low, high] =
            [0.5, TAIL, 1.0 - TAIL].map(|share| (quantile(values.clone(), share) * factor) as f32);
        (!values.is_empty()).then_some(Self { median, low, high })
    }
}

/// The pool's measures, in millimetres where there is a scale.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PoolSummary {
    /// The frames in which it was measured.
    pub frames: usize,
    /// `mm` or `px`.
    pub unit: &'static str,
    /// What a pixel spans in that unit.
    pub per_pixel: f64,
    /// Along its long axis.
    pub length: Spread,
    /// Across that.
    pub width: Spread,
    /// In the unit's square.
    pub area: Spread,
    /// In the file's units, summed over pixels.
    pub emission: Spread,
    /// From 0 for a solid pool to 1 for a black hole in it.
    pub hollow: Spread,
    /// 1 for a seam that fades evenly. There is none unless most frames show a seam.
    pub seam_evenness: Option<Spread>,
    /// The share of its brightness that the seam loses over one unit.
    pub seam_cooling: Option<Spread>,
}

impl PoolSummary {
    /// There is none if no frame has a pool.
    pub(crate) fn new(features: &[Features], units: TrackUnits) -> Option<Self> {
        let pools = features.iter().filter_map(|frame| frame.pool.as_ref());
        let seams = pools.clone().filter_map(|pool| pool.seam.as_ref());
        let (frames, per_pixel) = (pools.clone().count(), units.per_pixel());
        let has_seam = 2 * seams.clone().count() > frames;
        let of_pools = |measure: fn(&Pool) -> f32, factor| Spread::of(pools.clone().map(measure), factor);
        let of_seams = |measure: fn(&Seam) -> f32, factor| {
            if has_seam { Spread::of(seams.clone().map(measure), factor) } else { None }
        };
        Some(Self {
            frames,
            unit: units.length(),
            per_pixel,
            length: of_pools(|pool| pool.length, per_pixel)?,
            width: of_pools(|pool| pool.width, per_pixel)?,
            area: of_pools(|pool| pool.area, per_pixel * per_pixel)?,
            emission: of_pools(|pool| pool.emission, 1.0)?,
            hollow: of_pools(|pool| pool.hollow, 1.0)?,
            seam_evenness: of_seams(|seam| seam.evenness, 1.0),
            seam_cooling: of_seams(|seam| seam.cooling, per_pixel.recip()),
        })
    }
}
