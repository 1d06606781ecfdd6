use std::sync::LazyLock;

use serde::Serialize;
use weldscope_detect::{Detection, Plan, Rect, median};
use weldscope_frames::Frame;

use crate::measure::Snapshot;

/// A frame of pure noise has more boxes and lines than anyone can look at.
const MOST_BOXES: usize = 5000;

/// Shades rise with `ln(1 + CONTRAST * share of the range)`, so that faint spatter shows beside the pool.
const CONTRAST: f64 = 100.0;
/// How many times higher than the zone's threshold a pool usually peaks.
const POOL_OVER_ZONE: f64 = 4.0;
/// A calibrated range starts a tenth of its span below the background. Black is moved up by most of that, but stays
/// this little below a frame's own level, so that its noise still shows.
const MOST_BLACK_SHIFT: f64 = 0.085;
const BELOW_LEVEL: f64 = 0.01;
/// A frame's level is taken from pixels this far apart: a prime, so that they do not fall in step with stripes.
const LEVEL_STEP: usize = 61;
/// The steps of the range that shades are looked up for.
const STEPS: usize = 4096;

static SHADES: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        (255.0 * (CONTRAST * step as f64 / STEPS as f64).ln_1p() / CONTRAST.ln_1p()).round() as u8
    })
});

/// What is drawn over a frame.
#[derive(Clone, Debug, Serialize)]
pub struct Overlay {
    frame: usize,
    width: usize,
    height: usize,
    /// The values of five evenly spaced shades.
    scale: [f64; 5],
    unit: &'static str,
    zone: Option<Rect>,
    /// The lines of the pool's outline.
    pool: Vec<[u16; 4]>,
    covered: Vec<Rect>,
    zone_peak: Option<f64>,
    zone_peak_celsius: Option<f64>,
    exclusion_radius: u32,
    region: Option<[u16; 4]>,
    spatter_count: usize,
    spatters: Vec<Rect>,
}

/// One frame, for a person to look at.
#[derive(Clone, Debug)]
pub struct Picture {
    /// Its boxes.
    pub overlay: Overlay,
    /// Each pixel's place on the palette.
    pub shades: Vec<u8>,
}

/// The values that are drawn as the darkest and the brightest shade.
pub(super) struct Palette {
    lo: f64,
    hi: f64,
}

impl Palette {
    pub fn new(plan: &Plan, frame: Frame<'_>) -> Self {
        let [lo, hi] = plan.range().values(frame.encoding);
        if !plan.setup().confirm_peaks {
            return Self { lo, hi };
        }
        // A calibrated range starts well below the background, and ends far below the pool.
        let values =
            (0..frame.words.len()).step_by(LEVEL_STEP).map(|pixel| frame.encoding.value(frame.count(pixel).into()));
        let level = median(values).unwrap_or(lo);
        let black = (lo + MOST_BLACK_SHIFT * (hi - lo)).min(level - BELOW_LEVEL * (hi - lo)).max(lo);
        let white = (black + POOL_OVER_ZONE * (plan.zone_value() - black)).min(frame.encoding.value(u16::MAX.into()));
        Self { lo: black, hi: white }
    }

    pub fn shades(&self, frame: Frame<'_>) -> Vec<u8> {
        let [first, last] = [self.lo, self.hi].map(|value| frame.encoding.count(value).round() as i32);
        let last = last.max(first);
        let gain = ((STEPS as i32) << 16) / (last - first).max(1);
        let shades = &*SHADES;
        let shade = |word: &u16| {
            let count = i32::from(word ^ frame.encoding.flip).clamp(first, last);
            shades[(((count - first) * gain) >> 16) as usize]
        };
        frame.words.iter().map(shade).collect()
    }

    /// The value of a shade, from 0 to 1.
    fn value_of(&self, shade: f64) -> f64 {
        self.lo + (self.hi - self.lo) * (shade * CONTRAST.ln_1p()).exp_m1() / CONTRAST
    }
}

/// There are none unless the pool was measured.
pub(super) fn pool_edges(plan: &Plan, frame: Frame<'_>, detection: &Detection) -> Vec<[u16; 4]> {
    let mut edges =
        detection.pool.and(detection.zone).map(|zone| plan.pool_edges(frame, zone.rect)).unwrap_or_default();
    edges.truncate(MOST_BOXES);
    edges
}

impl Picture {
    /// Shades a frame, and lists its boxes.
    pub fn new(snapshot: &Snapshot<'_>) -> Self {
        let &Snapshot { index, frame, ref detection, ref plan, ref info } = snapshot;
        let palette = Palette::new(plan, frame);
        let zone_peak = detection.zone.map(|zone| zone.peak_value(frame.encoding));
        let overlay = Overlay {
            frame: index,
            width: frame.size.width(),
            height: frame.size.height(),
            scale: [0.0, 0.25, 0.5, 0.75, 1.0].map(|shade| palette.value_of(shade)),
            zone: detection.zone.map(|zone| zone.rect),
            pool: pool_edges(plan, frame, detection),
            covered: plan.covered().into(),
            unit: info.unit(),
            zone_peak,
            zone_peak_celsius: info.planck.and_then(|planck| planck.apparent_celsius(zone_peak?)),
            exclusion_radius: plan.setup().exclusion_radius,
            region: plan.setup().region,
            spatter_count: detection.spatters.len(),
            spatters: detection.spatters.iter().take(MOST_BOXES).map(|blob| blob.rect).collect(),
        };
        Self { overlay, shades: palette.shades(frame) }
    }

    /// The shades as a grey PNG of at most `side` pixels a side. Shrinking keeps each block's brightest, so no spatter is lost.
    pub(crate) fn png(&self, side: usize) -> Vec<u8> {
        let Overlay { width, height, .. } = self.overlay;
        let block = width.max(height).div_ceil(side);
        let (columns, rows) = (width.div_ceil(block), height.div_ceil(block));
        let mut shrunk = Vec::new();
        if block > 1 {
            shrunk.resize(columns * rows, 0);
            for (y, row) in self.shades.chunks(width).enumerate() {
                for (brightest, shades) in shrunk[y / block * columns..].iter_mut().zip(row.chunks(block)) {
                    *brightest = shades.iter().copied().fold(*brightest, u8::max);
                }
            }
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, columns as u32, rows as u32);
        encoder.set_compression(png::Compression::Fast);
        let shades = if block > 1 { &shrunk } else { &self.shades };
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(shades))
            .expect("the size fits the shades");
        bytes
    }
}
