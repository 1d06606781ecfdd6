//! What a taught model would catch, and how often it would be wrong, in words.

use weldscope_classify::{Band, Card, Departure, Envelope, Extent, Margin, Measure, Position, Reference, digits};
use weldscope_detect::quantile;

use super::findings::names;
use crate::advice::{Advice, Wording};
use crate::words::{counted, spoken};

/// A change fails nearly every weld if it lies this many deviations past the band's edge.
const SURE_DEVIATIONS: f32 = 2.5;
/// It holds for this share of the course, since the band is wider in places.
const MOST_OF_A_WELD: f64 = 0.85;
/// It is told in whole percents, which must round outwards.
const ROUNDING_SHARE: f64 = 0.005;
/// A brief change is told for means of this many frames, or the next more that are watched.
const BRIEF_FRAMES: usize = 16;
/// The median and the briefest mean take this many frames to show a gross change in full.
const ALARM_FRAMES: usize = 6;

pub(super) type Line = (&'static str, String);

/// The rate above which so few failures would be seen less than one time in twenty.
fn highest_likely_rate(failures: usize, welds: usize) -> f64 {
    let chance_of_so_few = |rate: f64| {
        let terms = (0..=failures).scan(welds as f64 * (1.0 - rate).ln(), |log, k| {
            let term = log.exp();
            *log += ((welds - k) as f64 / (k + 1) as f64 * rate / (1.0 - rate)).ln();
            Some(term)
        });
        terms.sum::<f64>()
    };
    let rates = (1..1000).map(|permille| f64::from(permille) / 1000.0);
    rates.take_while(|&rate| chance_of_so_few(rate) >= 0.05).last().unwrap_or(0.0)
}

/// Some frames, as a time if the rate is known.
fn time(card: &Card, frames: usize) -> String {
    match card.rig.fps {
        Some(fps) => {
            format!("{} ms", digits(1000.0 * frames as f64 / fps).trim_end_matches(".00").trim_end_matches(".0"))
        }
        None => counted(frames, "frame"),
    }
}

fn times(card: &Card, Extent { least, most }: Extent) -> String {
    if least == most { time(card, least) } else { format!("{} to {}", time(card, least), time(card, most)) }
}

/// The smallest change that fails nearly every weld, in each direction that is watched.
pub(super) fn smallest_changes(band: &Band, margin: &Margin) -> Vec<Departure> {
    let sides = [margin.below.map(|below| -below), margin.above].into_iter().flatten();
    let widening = quantile(band.course.points().map(|point| point.widening.into()).collect(), MOST_OF_A_WELD) as f32;
    let typical = band.measure.unscaled(band.typical);
    let rounding = if band.measure.is_place() { 0.0 } else { ROUNDING_SHARE * typical.abs() };
    let change = |side: f32| {
        let sure = band.typical + widening * (side + (SURE_DEVIATIONS * margin.deviation).copysign(side));
        let mean = band.measure.unscaled(sure) + rounding.copysign(side.into());
        Departure { feature: band.measure, mean, typical, far: false, own_limit: None }
    };
    // A measure cannot fall below nothing, nor a share rise over 1.
    let is_possible = |change: &Departure| match band.measure {
        Measure::PoolHollow | Measure::SeamEvenness => (0.0..=1.0).contains(&change.mean),
        Measure::PoolX | Measure::PoolY | Measure::SpatterSurge | Measure::SeamCooling => true,
        _ => change.is_high() || change.mean > 0.0 || change.typical < 0.0,
    };
    sides.map(change).filter(is_possible).collect()
}

/// A measure's taught band at the position where that is widest.
fn widest_band(reference: &Reference, measure: Measure) -> Option<&Band> {
    let width = |band: &Band| {
        band.margins.last().map_or(0.0, |margin| margin.below.unwrap_or(0.0) + margin.above.unwrap_or(0.0))
    };
    let bands = reference.positions.iter().flat_map(|position| &position.bands);
    bands.filter(|band| band.measure == measure && !band.is_own).max_by(|a, b| width(a).total_cmp(&width(b)))
}

fn typical(card: &Card, band: &Band) -> String {
    let value = band.measure.unscaled(band.typical);
    match (band.measure, card.rig.settings.mm_per_pixel) {
        (Measure::PoolWidth | Measure::PoolLength, Some(scale)) => {
            format!("{} pixels or {} mm", digits(value), digits(scale * value))
        }
        (Measure::PoolWidth | Measure::PoolLength | Measure::PoolArea | Measure::SpatterArea, _) => {
            format!("{} pixels", digits(value))
        }
        (Measure::PoolHollow | Measure::SeamEvenness | Measure::SeamCooling | Measure::PoolSwing, _) => {
            format!("{:.1}%", 100.0 * value)
        }
        _ => digits(value),
    }
}

fn of_band(card: &Card, band: &Band) -> Option<String> {
    let last = band.margins.len().checked_sub(1)?;
    let brief =
        band.margins.iter().position(|margin| margin.frames >= BRIEF_FRAMES).filter(|&index| index < last).unwrap_or(0);
    let told = |index: usize| {
        let changes = Vec::from_iter(smallest_changes(band, &band.margins[index]).iter().map(Departure::change));
        let is_whole = index == last && band.measure != Measure::SpatterSurge;
        let lasting =
            if is_whole { "throughout".into() } else { format!("for {}", time(card, band.margins[index].frames)) };
        (!changes.is_empty()).then(|| format!("{} {lasting}", changes.join(" or ")))
    };
    let mut indexes = vec![brief, last];
    indexes.dedup();
    let told = Vec::from_iter(indexes.into_iter().filter_map(told));
    let typically = if band.measure == Measure::SpatterSurge {
        String::new()
    } else {
        format!(", typically {}", typical(card, band))
    };
    (!told.is_empty()).then(|| format!("{}{typically}: {}", spoken(band.measure.name()), told.join("; ")))
}

fn of_welds(card: &Card, reference: &Reference) -> Vec<Line> {
    let positions = &reference.positions;
    let usual = times(card, Extent::of(positions.iter().map(|position| position.usual_frames)));
    let taught = if reference.has_several_welds() {
        let jumps =
            positions.array_windows().map(|[before, weld]| weld.delay.least.saturating_sub(before.usual_frames));
        let (parts, welds) = (card.training_welds / positions.len(), positions.len());
        format!(
            "from {parts} parts of {welds} welds each, which take {usual}, with jumps of {}",
            times(card, Extent::of(jumps))
        )
    } else {
        format!("from {} welds, which typically take {usual}. Each weld is judged by itself", card.training_welds)
    };
    let furthest = |off: &dyn Fn(&Position) -> Option<usize>| {
        positions.iter().map(off).collect::<Option<Vec<_>>>()?.into_iter().max()
    };
    let shorter = furthest(&|position| Some(position.usual_frames.saturating_sub(position.least_frames?) + 1));
    let longer = furthest(&|position| Some(position.most_frames?.saturating_sub(position.usual_frames) + 1));
    let sides = [(shorter, "shorter"), (longer, "longer")].into_iter();
    let sides = Vec::from_iter(sides.filter_map(|(frames, word)| Some(format!("{} {word}", time(card, frames?)))));
    let duration = if sides.is_empty() { "any is accepted".into() } else { sides.join(" or ") };
    let dropout = time(card, furthest(&|position| Some(position.longest_gap.saturating_add(1))).unwrap_or(0));
    let timing = positions.iter().filter_map(|position| position.delay_leeway).max();
    let timing =
        timing.map(|leeway| ("Limits", format!("timing: a start {} outside the taught ones", time(card, leeway + 1))));
    let lines = [
        ("Taught", taught),
        ("Limits", "The smallest change from the usual course that fails nearly every weld:".into()),
        ("Limits", format!("duration: {duration}")),
        ("Limits", format!("laser: off for {dropout}")),
    ];
    lines.into_iter().chain(timing).collect()
}

fn of_reference(card: &Card, reference: &Reference, wording: Wording) -> Vec<Line> {
    let mut lines = of_welds(card, reference);
    let bands = Measure::ALL.into_iter().filter_map(|measure| widest_band(reference, measure));
    lines.extend(bands.filter_map(|band| of_band(card, band)).map(|text| ("Limits", text)));
    let provenance = card.envelope.iter().flat_map(|envelope| &envelope.provenance);
    lines.extend(provenance.flat_map(|provenance| &provenance.own_limits).map(|limit| ("Your limits", limit.clone())));
    let lacks = Vec::from_iter(Measure::ALL.into_iter().filter(|&measure| !reference.watches(measure)));
    lines.extend((!lacks.is_empty()).then(|| ("Not watched", names(&lacks))));
    lines.push(("Sensitivity", reference.sensitivity.to_string()));

    let waits =
        reference.positions.iter().filter(|position| position.least_frames.is_none()).map(|position| position.fade);
    let delay = format!("about {} for a gross change", time(card, ALARM_FRAMES + waits.max().unwrap_or(0)));
    lines.push((
        "Alarm delay",
        match card.rig.fps {
            Some(fps) => format!("{delay}, at {fps:.0} frames/s. A smaller one takes as long as it must last"),
            None => format!("{delay}. A smaller one takes as long as it must last. {}", wording(Advice::GiveFrameRate)),
        },
    ));
    lines
}

/// Of a model without a reference.
fn of_limits(card: &Card, envelope: &Envelope) -> Vec<Line> {
    let mut lines =
        vec![("Taught", format!("from {} welds, in windows of {} frames", card.training_welds, card.window))];
    for limit in &envelope.limits {
        let least = if matches!(limit.feature, Measure::SpatterArea | Measure::SpatterCount) { 0.0 } else { f64::MIN };
        let [low, high] = limit.range.map(|end| digits(end.max(least)));
        lines.push((
            "Limits",
            format!("{}: {low} to {high}, typically {}", spoken(limit.feature.name()), digits(limit.typical)),
        ));
    }
    let is_lacking = |measure: &Measure| envelope.limits.iter().all(|limit| limit.feature != *measure);
    let lacks = names(&Vec::from_iter(Measure::ALL.into_iter().filter(is_lacking)));
    lines.push(("Not watched", format!("{lacks}, and the duration. Teach it again for those")));
    lines
}

fn false_alarms(card: &Card, envelope: &Envelope) -> String {
    let welds_in_part = card.reference().map_or(1, |reference| reference.positions.len());
    let kind = if welds_in_part > 1 { "parts" } else { "welds" };
    let count = card.training_welds / welds_in_part;
    let failures = envelope.left_out_failures.min(count);
    let expected = 100.0 * (failures as f64 + 0.5) / (count + 1) as f64;
    format!(
        "{failures} of the {count} {kind} failed when left out in turn. Expect about {expected:.*}% of good {kind} to \
         fail, and at 95% confidence under {:.0}%",
        (-expected.log10()).ceil().max(0.0) as usize,
        (100.0 * highest_likely_rate(failures, count)).ceil()
    )
}

/// What a taught model would catch, and how often it would be wrong.
pub(super) fn taught_lines(card: &Card, wording: Wording) -> Vec<Line> {
    let Some(envelope) = &card.envelope else { return Vec::new() };
    let mut lines = match &envelope.reference {
        Some(reference) => of_reference(card, reference, wording),
        None => of_limits(card, envelope),
    };
    lines.push(("False alarms", false_alarms(card, envelope)));
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bound_on_false_alarms_is_clopper_and_pearsons() {
        assert_eq!([0, 1].map(|failures| super::highest_likely_rate(failures, 10)), [0.258, 0.394]);
    }
}
