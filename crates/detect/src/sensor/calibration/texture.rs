//! The spatter threshold that the picture's own texture allows.
//!
//! Noise and texture make dark spots as often as bright ones, and spatter makes none. So the threshold rises until the
//! negative of the samples shows next to no spots.

use weldscope_frames::{Encoding, Frames};

use crate::Result;
use crate::cpu::Cpu;
use crate::method::{CountRange, Detection, Plan};

/// The share of all spatters that may be false.
const FALSE_SHARE: f64 = 0.01;
/// The threshold rises by this factor at a time.
const RAISE: f64 = 1.2;
/// So it rises threefold at most.
const MOST_RAISES: usize = 6;

/// The plan's threshold, raised as far as the samples need.
pub(super) async fn threshold_above(plan: &Plan, samples: Frames<'_>, background: u16) -> Result<f64> {
    let (size, flip) = (samples.size(), samples.encoding().flip);
    let mut words = Vec::with_capacity(samples.len() * size.pixels());
    samples.iter().for_each(|frame| words.extend(frame.words.iter().map(|word| !(word ^ flip))));
    let negatives = Frames::new(&words, size, Encoding::UNSIGNED);
    let (mut bright, mut dark) = (plan.clone(), for_negatives(plan, background));

    for _ in 0..MOST_RAISES {
        let found = Cpu::default().detect(&bright, samples).await?;
        let in_negatives = Cpu::default().detect(&dark, negatives).await?;
        let spatters: usize = found.iter().map(|found| found.spatters.len()).sum();
        let dark_spots: usize =
            found.iter().zip(&in_negatives).map(|(found, negative)| dark_spots(plan, found, negative)).sum();
        if dark_spots as f64 <= FALSE_SHARE * spatters as f64 {
            break;
        }
        bright.setup.spatter_threshold = (RAISE * bright.setup.spatter_threshold).min(255.0);
        dark.setup.spatter_threshold = bright.setup.spatter_threshold;
    }
    Ok(bright.setup.spatter_threshold)
}

/// The plan for the samples' negatives. The background keeps its place in the range, and there is no zone.
fn for_negatives(plan: &Plan, background: u16) -> Plan {
    let mut dark = plan.clone();
    let lo = f64::from(65535 - 2 * i32::from(background) + plan.range.lo());
    dark.range =
        CountRange::of_values([lo, lo + f64::from(plan.range.span())], Encoding::UNSIGNED).unwrap_or(plan.range);
    dark.offsets = plan.offsets.as_ref().map(|offsets| offsets.iter().map(|offset| offset.saturating_neg()).collect());
    dark.encoding = Encoding::UNSIGNED;
    dark.setup.zone_threshold = 65535;
    dark
}

/// Counts a negative's spots outside the exclusion circle of the zone that was `found` in the frame itself.
fn dark_spots(plan: &Plan, found: &Detection, negative: &Detection) -> usize {
    let zone = found.zone.map(|zone| zone.rect);
    negative.spatters.iter().filter(|blob| !plan.excludes(zone, blob.rect)).count()
}
