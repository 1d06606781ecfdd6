//! Which frames show a melt pool, and how hot it is.

use weldscope_frames::{Frame, Frames};

use crate::method::Region;
use crate::quantile::median;

/// A frame is welding if its peak has this share of the hottest frame's.
const WELDING_SHARE: f64 = 0.1;
/// The zone begins at this share of the pool's usual height.
const ZONE_SHARE: f64 = 0.25;
/// A flooded pool's halo reaches that, so there the zone begins higher.
const FLOODED_ZONE_SHARE: f64 = 0.6;
/// A saturated pool may be any number of times brighter than it reads, and its ghosts in the lens with it. Spots
/// below this share of it are not trusted.
const GLARE_SHARE: f64 = 0.025;
/// A pool with this many pixels at one top value is saturated far enough for that.
const FLOODED_PIXELS: usize = 400;
/// What is warm in every frame is a fixture, such as a clamp, up to this share of the pool's height. Above it, it is
/// the pool itself.
const FIXTURE_SHARE: f64 = 0.4;
/// The zone begins at least this many times as high as a fixture, so that none passes for it.
const ABOVE_FIXTURE: f64 = 1.25;

/// In counts.
pub(super) struct Pool {
    /// Its usual peak.
    pub peak: f64,
    /// Where the zone begins.
    pub zone_level: f64,
    /// The least spatter threshold that its glare allows.
    pub glare: f64,
}

/// Which of some frames show a weld, by how far their hottest patches stand above the background.
pub(super) fn welding(heats: &[f64]) -> impl Iterator<Item = bool> {
    let least = WELDING_SHARE * heats.iter().copied().fold(0.0, f64::max);
    heats.iter().map(move |&heat| heat > least)
}

/// The greatest count that a square of four pixels all reach, so that no lone pixel or line sets it.
pub(super) fn hottest_patch(frame: Frame<'_>, Region { columns, rows }: &Region) -> u16 {
    let row = |y: usize| &frame.words[y * frame.size.width()..][columns.clone()];
    let of_rows = |y: usize| {
        let (upper, lower, flip) = (row(y - 1), row(y), frame.encoding.flip);
        let squares = upper.iter().zip(&upper[1..]).zip(lower.iter().zip(&lower[1..]));
        squares.fold(0, |most: u16, ((a, b), (c, d))| most.max((a ^ flip).min(b ^ flip).min(c ^ flip).min(d ^ flip)))
    };
    rows.clone().skip(1).map(of_rows).max().unwrap_or(0)
}

impl Pool {
    /// Finds the pool, if there is one that stands more than `least` above the background.
    pub fn find(
        samples: Frames<'_>,
        region: &Region,
        background: f64,
        least: f64,
        scene: Option<&[i16]>,
    ) -> Option<Self> {
        let peaks: Vec<u16> = samples.iter().map(|frame| hottest_patch(frame, region)).collect();
        let heats: Vec<f64> = peaks.iter().map(|&peak| f64::from(peak) - background).collect();
        let of_pools = heats.iter().zip(welding(&heats)).filter(|&(&heat, is_welding)| is_welding && heat > least);
        let height = median(of_pools.map(|(&heat, _)| heat))?;

        let warmest = scene.and_then(|scene| warmest_offset(scene, samples.size().width(), region));
        let fixture = warmest.filter(|&warmest| warmest < FIXTURE_SHARE * height).unwrap_or(0.0);
        let top = peaks.into_iter().max()?;
        let is_flooded = |frame: Frame<'_>| {
            frame.words.iter().filter(|&&word| word ^ frame.encoding.flip == top).count() >= FLOODED_PIXELS
        };
        let (zone_share, glare_share) =
            if samples.iter().any(is_flooded) { (FLOODED_ZONE_SHARE, GLARE_SHARE) } else { (ZONE_SHARE, 0.0) };
        Some(Self {
            peak: background + height,
            zone_level: background + (zone_share * height).max(ABOVE_FIXTURE * fixture),
            glare: glare_share * height,
        })
    }
}

fn warmest_offset(scene: &[i16], width: usize, Region { columns, rows }: &Region) -> Option<f64> {
    rows.clone().filter_map(|y| scene[y * width..][columns.clone()].iter().copied().max()).max().map(f64::from)
}
