//! The melt pool: how hot it is, how large, and how far its plume reaches.

use std::ops::Range;

use weldscope_frames::{Frame, Frames};

use crate::method::{Detection, Setup};
use crate::quantile::{median_or_zero, quantile};

/// A frame is welding if its peak has this share of the hottest frame's.
pub(super) const WELDING_SHARE: f64 = 0.1;
/// The zone begins at this share of the pool's usual height.
const ZONE_SHARE: f64 = 0.25;
/// A flooded pool's halo reaches that, so there the zone begins higher.
const FLOODED_ZONE_SHARE: f64 = 0.6;
/// A saturated pool may be any number of times brighter than it reads, and its ghosts in the lens with it. Spots
/// below this share of it are not trusted.
const GLARE_SHARE: f64 = 0.025;
/// A pool with this many pixels at one top value is saturated far enough for that.
const FLOODED_PIXELS: usize = 400;
/// A spot that keeps its place by the pool in this share of the frames is the plume.
const PLUME_SHARE: f64 = 0.25;

/// In counts.
pub(super) struct Pool {
    pub peak: Option<f64>,
    pub zone_level: f64,
    /// The least spatter threshold that its glare allows.
    pub glare: f64,
}

/// The greatest count that a square of four pixels all reach, so that no lone pixel or line sets it.
pub(super) fn hottest_patch(frame: Frame<'_>, [columns, rows]: &[Range<usize>; 2]) -> u16 {
    let row = |y: usize| &frame.words[y * frame.size.width()..][columns.clone()];
    let of_rows = |y: usize| {
        let (upper, lower, flip) = (row(y - 1), row(y), frame.encoding.flip);
        let squares = upper.iter().zip(&upper[1..]).zip(lower.iter().zip(&lower[1..]));
        squares.fold(0, |most: u16, ((a, b), (c, d))| most.max((a ^ flip).min(b ^ flip).min(c ^ flip).min(d ^ flip)))
    };
    rows.clone().skip(1).map(of_rows).max().unwrap_or(0)
}

impl Pool {
    /// A pool stands at least `least` above the background.
    pub fn find(
        samples: Frames<'_>,
        region: &[Range<usize>; 2],
        background: f64,
        least: f64,
        scene: Option<&[i16]>,
    ) -> Self {
        let peaks: Vec<u16> = samples.iter().map(|frame| hottest_patch(frame, region)).collect();
        let top = peaks.iter().copied().max().unwrap_or(0);
        let heights = peaks.iter().map(|&peak| f64::from(peak) - background);
        let welding = least.max(WELDING_SHARE * (f64::from(top) - background));
        let height = median_or_zero(heights.filter(|&height| height > welding));
        if height == 0.0 {
            return Self { peak: None, zone_level: background + least, glare: 0.0 };
        }
        // A warm clamp must not pass for the zone. What is nearly as hot as the pool in every frame is the pool.
        let width = samples.size().width();
        let in_region = |scene: &[i16]| {
            region[1].clone().filter_map(|y| scene[y * width..][region[0].clone()].iter().copied().max()).max()
        };
        let warmest = scene.and_then(in_region).map(f64::from).filter(|&warmest| warmest < 0.4 * height);
        let is_flooded = |frame: Frame<'_>| {
            frame.words.iter().filter(|&&word| word ^ frame.encoding.flip == top).count() >= FLOODED_PIXELS
        };
        let (zone_share, glare_share) =
            if samples.iter().any(is_flooded) { (FLOODED_ZONE_SHARE, GLARE_SHARE) } else { (ZONE_SHARE, 0.0) };
        Self {
            peak: Some(background + height),
            zone_level: background + (zone_share * height).max(1.25 * warmest.unwrap_or(0.0)),
            glare: glare_share * height,
        }
    }

    /// The zone's least area and the exclusion radius, from a trial that had neither.
    pub fn extent(&self, trial: &[Detection], [columns, rows]: &[Range<usize>; 2]) -> (u32, u32) {
        let zones: Vec<_> = trial.iter().filter_map(|found| Some((found.zone?.rect, &found.spatters))).collect();
        if self.peak.is_none() || zones.is_empty() {
            return (Setup::PUBLISHED.zone_min_area, Setup::PUBLISHED.exclusion_radius);
        }
        let corners = zones.iter().map(|(zone, _)| f64::from(zone.w).hypot(zone.h.into()) / 2.0);
        let corner = quantile(corners.collect(), 0.75);

        // Each spot near the pool, by its frame and its place from the pool's centre.
        let (reach, near) = (4.0 * corner + 10.0, (corner / 2.0).max(4.0));
        let mut spots = Vec::new();
        for (frame, (zone, spatters)) in zones.iter().enumerate() {
            let from_pool = |at: [u16; 2]| [0, 1].map(|axis| f64::from(at[axis]) - f64::from(zone.centre()[axis]));
            let places = spatters.iter().map(|blob| from_pool(blob.rect.centre()));
            spots.extend(places.filter(|[x, y]| x.hypot(*y) < reach).take(64).map(|place| (frame, place)));
        }
        let spatters: usize = zones.iter().map(|(_, spatters)| spatters.len()).sum();
        let by_chance = spatters as f64 * std::f64::consts::PI * near * near / (columns.len() * rows.len()) as f64;
        let lasting = (PLUME_SHARE * zones.len() as f64).max(4.0) + 3.0 * by_chance;
        let is_plume = |[x, y]: &[f64; 2]| {
            let is_near = |&(_, [other_x, other_y]): &(usize, [f64; 2])| (other_x - x).hypot(other_y - y) <= near;
            spots.chunk_by(|a, b| a.0 == b.0).filter(|of_frame| of_frame.iter().any(is_near)).count() as f64 >= lasting
        };
        let plume = spots.iter().map(|spot| spot.1).filter(is_plume).map(|[x, y]| x.hypot(y) + 1.5 * near);

        let area = median_or_zero(zones.iter().map(|(zone, _)| zone.area().into()));
        ((area / 5.0).max(4.0) as u32, plume.fold(corner + 5.0, f64::max).ceil() as u32)
    }
}
