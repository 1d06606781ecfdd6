//! How large the melt pool is, and how far its plume reaches.

use std::f64::consts::PI;

use crate::method::{Blob, Detection, Rect, Region, Setup};
use crate::quantile::{median_or_zero, quantile};

/// A zone may be this many times smaller than usual before the laser counts as off.
const MOST_SHRINKING: f64 = 5.0;
/// No zone is smaller than the square of four pixels by which a pool is found.
const LEAST_ZONE_AREA: f64 = 4.0;
/// The pool's radius holds the corners of this share of the zones.
const HELD_ZONES: f64 = 0.75;
/// The exclusion circle reaches this many pixels past the pool's radius.
const PAST_POOL: f64 = 5.0;

/// A plume is looked for within this many of the pool's radii, and [`PLUME_REACH_PIXELS`] more.
const PLUME_REACH_RADII: f64 = 4.0;
const PLUME_REACH_PIXELS: f64 = 10.0;
/// The spots of a frame that are looked at. Each is compared with all others, so they must be few.
const MOST_SPOTS: usize = 64;
/// A spot keeps its place if it wanders by at most this many of the pool's radii, or [`LEAST_WANDER`] pixels.
const WANDER_RADII: f64 = 0.5;
const LEAST_WANDER: f64 = 4.0;
/// A spot is the plume if it keeps its place in this share of the frames, and in at least [`LEAST_PLUME_FRAMES`].
const PLUME_SHARE: f64 = 0.25;
const LEAST_PLUME_FRAMES: f64 = 4.0;
/// It must also do so in this many more frames for each spatter that would be there by chance.
const FRAMES_PER_CHANCE: f64 = 3.0;
/// The exclusion circle reaches past the plume by this many times as far as that may wander.
const PAST_PLUME: f64 = 1.5;

/// The constants of a [`Setup`] that follow the pool's size.
pub(super) struct Extent {
    pub zone_min_area: u32,
    pub exclusion_radius: u32,
}

/// What a frame with a zone shows.
struct Weld<'a> {
    zone: Rect,
    spatters: &'a [Blob],
}

impl Extent {
    /// For want of a pool to measure.
    pub const PUBLISHED: Self =
        Self { zone_min_area: Setup::PUBLISHED.zone_min_area, exclusion_radius: Setup::PUBLISHED.exclusion_radius };

    /// From a trial that kept every zone and excluded no spot.
    pub fn measure(trial: &[Detection], region: &Region) -> Self {
        let welds: Vec<_> =
            trial.iter().filter_map(|found| Some(Weld { zone: found.zone?.rect, spatters: &found.spatters })).collect();
        if welds.is_empty() {
            return Self::PUBLISHED;
        }
        let area = median_or_zero(welds.iter().map(|weld| weld.zone.area().into()));
        let to_corners = welds.iter().map(|weld| f64::from(weld.zone.w).hypot(weld.zone.h.into()) / 2.0);
        let pool_radius = quantile(to_corners.collect(), HELD_ZONES);
        Self {
            zone_min_area: (area / MOST_SHRINKING).max(LEAST_ZONE_AREA) as u32,
            exclusion_radius: (pool_radius + PAST_POOL).max(plume_radius(&welds, pool_radius, region)).ceil() as u32,
        }
    }
}

impl Weld<'_> {
    /// The `[x, y]` from the zone's centre of the spots within a reach of it.
    fn spots_within(&self, reach: f64) -> Vec<[f64; 2]> {
        let from_zone = |at: [u16; 2]| [0, 1].map(|axis| f64::from(at[axis]) - f64::from(self.zone.centre()[axis]));
        let places = self.spatters.iter().map(|blob| from_zone(blob.rect.centre()));
        places.filter(|[x, y]| x.hypot(*y) < reach).take(MOST_SPOTS).collect()
    }
}

/// The radius that holds every spot that keeps its place by the pool, or 0 if none does.
fn plume_radius(welds: &[Weld<'_>], pool_radius: f64, region: &Region) -> f64 {
    let reach = PLUME_REACH_RADII * pool_radius + PLUME_REACH_PIXELS;
    let wander = (WANDER_RADII * pool_radius).max(LEAST_WANDER);
    let by_frame: Vec<_> = welds.iter().map(|weld| weld.spots_within(reach)).collect();

    let spatters: usize = welds.iter().map(|weld| weld.spatters.len()).sum();
    let by_chance = spatters as f64 * PI * wander * wander / region.pixels() as f64;
    let least_frames = (PLUME_SHARE * welds.len() as f64).max(LEAST_PLUME_FRAMES) + FRAMES_PER_CHANCE * by_chance;
    let is_plume = |[x, y]: &&[f64; 2]| {
        let is_near = |[other_x, other_y]: &[f64; 2]| (other_x - x).hypot(other_y - y) <= wander;
        by_frame.iter().filter(|spots| spots.iter().any(is_near)).count() as f64 >= least_frames
    };
    let plume = by_frame.iter().flatten().filter(is_plume);
    plume.map(|[x, y]| x.hypot(*y) + PAST_PLUME * wander).fold(0.0, f64::max)
}
