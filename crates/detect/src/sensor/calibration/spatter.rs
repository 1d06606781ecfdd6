//! The spatters' size, and the threshold that the picture's own texture allows.

use weldscope_frames::{Encoding, Frames};

use crate::Result;
use crate::cpu::Cpu;
use crate::method::{Blob, Corrected, CountRange, Detection, Plan};
use crate::quantile::median_or_zero;

/// The share of all spatters that may be false.
const FALSE_SHARE: f64 = 0.01;
const RAISE: f64 = 1.2;
const MOST_RAISES: usize = 6;

/// The median width at half height.
pub(super) fn usual_width(plan: &Plan, samples: Frames<'_>, trial: &[Detection]) -> Option<f64> {
    let mut widths = Vec::new();
    for (frame, found) in samples.iter().zip(trial) {
        let view = Corrected { frame, offsets: plan.offsets.as_deref(), zero: plan.range.lo() };
        widths.extend(found.spatters.iter().take(64).filter_map(|blob| width(view, blob)));
    }
    (!widths.is_empty()).then(|| median_or_zero(widths))
}

/// From the walk outwards in each direction, as far as the value stays above half the way down.
fn width(view: Corrected<'_>, blob: &Blob) -> Option<f64> {
    const FARTHEST: i32 = 24;
    let [x, y] = blob.rect.centre().map(i32::from);
    let (peak, mut halves) = (f64::from(view.mean([x, y], 1)?), Vec::new());
    for [dx, dy] in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
        let walk = (0..=FARTHEST).map_while(|step| view.mean([x + step * dx, y + step * dy], 1));
        let walk: Vec<f64> = walk.map(f64::from).collect();
        let half = peak.midpoint(median_or_zero(walk[walk.len() * 2 / 3..].iter().copied()));
        let last = walk.windows(2).position(|pair| pair[0] > half && pair[1] <= half);
        halves.extend(last.map(|step| step as f64 + (walk[step] - half) / (walk[step] - walk[step + 1])));
    }
    (halves.len() == 4).then(|| halves.iter().sum::<f64>() / 2.0)
}

/// A little wide for the smallest spatter, since larger ones always come too.
pub(super) fn sigma_for(width: f64) -> f64 {
    ((1.8 + 0.27 * width).clamp(2.0, 8.0) * 10.0).round() / 10.0
}

/// Noise and texture make dark spots as often as bright ones, and spatter makes none. So the threshold rises until the
/// negative of the samples shows next to no spots.
pub(super) async fn threshold_above_texture(plan: &Plan, samples: Frames<'_>, background: u16) -> Result<f64> {
    let (size, flip) = (samples.size(), samples.encoding().flip);
    let mut words = Vec::with_capacity(samples.len() * size.pixels());
    samples.iter().for_each(|frame| words.extend(frame.words.iter().map(|word| !(word ^ flip))));
    let (mut bright, mut dark) = (plan.clone(), plan.clone());
    // The background keeps its place in the range, and the pool, now dark, is kept out by hand.
    let lo = f64::from(65535 - 2 * i32::from(background) + plan.range.lo());
    dark.range =
        CountRange::of_values([lo, lo + f64::from(plan.range.span())], Encoding::UNSIGNED).unwrap_or(plan.range);
    dark.offsets = plan.offsets.as_ref().map(|offsets| offsets.iter().map(|offset| offset.saturating_neg()).collect());
    (dark.encoding, dark.setup.zone_threshold) = (Encoding::UNSIGNED, 65535);

    for _ in 0..MOST_RAISES {
        let found = Cpu::default().detect(&bright, samples).await?;
        let in_negative = Cpu::default().detect(&dark, Frames::new(&words, size, Encoding::UNSIGNED)).await?;
        let is_clear = |found: &Detection, blob: &Blob| !plan.excludes(found.zone.map(|zone| zone.rect), blob.rect);
        let dark_spots = in_negative
            .iter()
            .zip(&found)
            .map(|(negative, found)| negative.spatters.iter().filter(|blob| is_clear(found, blob)).count());
        let spatters: usize = found.iter().map(|found| found.spatters.len()).sum();
        if dark_spots.sum::<usize>() as f64 <= FALSE_SHARE * spatters as f64 {
            break;
        }
        bright.setup.spatter_threshold = (RAISE * bright.setup.spatter_threshold).min(255.0);
        dark.setup.spatter_threshold = bright.setup.spatter_threshold;
    }
    Ok(bright.setup.spatter_threshold)
}
