//! Which frames show a weld.

use weldscope_frames::{Frame, Frames};

use super::text;
use crate::Result;
use crate::method::{Region, Settings};
use crate::quantile::quantile;
use crate::sensor::background::{coldest, level};

/// A frame is dark unless its peak has this share of the hottest frame's.
const DARK_SHARE: f64 = 0.1;
/// The usual heat of a weld is what this share of the other frames stay below. Most may show a seam, and a few a flare.
const USUAL_QUANTILE: f64 = 0.8;
/// A frame is welding if it has this share of that.
const WELDING_SHARE: f64 = 0.3;

/// Tells how hot a camera's frames are, apart from their text and whatever is always bright.
#[derive(Debug)]
pub struct HeatGauge {
    region: Region,
    /// Each pixel's least count, or under text the greatest that there is.
    floor: Vec<u16>,
    scratch: Vec<u16>,
}

impl HeatGauge {
    /// From a few frames that are spread over a recording. Of `given`, the region counts.
    pub fn new(frames: Frames<'_>, given: &Settings) -> Result<Self> {
        let mut floor = coldest(frames);
        for Region { columns, rows } in text::find(frames).into_iter().map(Region::of) {
            rows.for_each(|y| floor[y * frames.size().width()..][columns.clone()].fill(u16::MAX));
        }
        Ok(Self { region: given.setup.region_in(frames.size())?, floor, scratch: Vec::new() })
    }

    /// How far a frame's hottest patch has risen over the rest, in counts.
    pub fn heat(&mut self, frame: Frame<'_>) -> f64 {
        let flip = frame.encoding.flip;
        self.scratch.clear();
        self.scratch.extend(
            frame.words.iter().zip(&self.floor).map(|(word, &floor)| (word ^ flip).saturating_sub(floor) ^ flip),
        );
        let risen = Frame { words: &self.scratch, ..frame };
        f64::from(hottest_patch(risen, &self.region)) - level(risen)
    }

    /// For each of some frames, by their heat, whether the laser is on. It is not known where a seam glows on, as it does
    /// between the welds of a part.
    pub fn welding(heats: &[f64]) -> impl Iterator<Item = Option<bool>> {
        let darkest = DARK_SHARE * heats.iter().copied().fold(0.0, f64::max);
        let usual = quantile(heats.iter().copied().filter(|&heat| heat > darkest).collect(), USUAL_QUANTILE);
        heats
            .iter()
            .map(move |&heat| if heat > darkest { (heat > WELDING_SHARE * usual).then_some(true) } else { Some(false) })
    }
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
