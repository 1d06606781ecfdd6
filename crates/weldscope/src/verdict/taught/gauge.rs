//! From each frame's features to whether the laser is on, and to the measures that a taught model watches.

use std::collections::VecDeque;

use weldscope_classify::{Cue, Measure, Reference, Separation};
use weldscope_detect::{Condition, Features, median};

const MEASURES: usize = Measure::ALL.len();
/// Each value is the median of this many frames, so that a drop that crosses the pool for a frame or two is nothing.
const MEDIAN_FRAMES: usize = 5;
/// A surge and a swing are changes over this many frames.
const CHANGE_FRAMES: usize = 16;
/// The surroundings' own level is the median of this many last frames with the laser off.
const DARK_FRAMES: usize = 15;
/// After this many frames without a zone, and once the weld is over, the next is no afterglow.
const COLD_FRAMES: usize = 16;
/// The surroundings may glow for this long at a time without a zone, until the pool is large enough for one.
const IGNITION_FRAMES: usize = 16;
/// A zone without the cue is a weak weld if it lasts this long, and otherwise a drop.
pub(crate) const WEAK_WELD_FRAMES: usize = 16;
/// A surge is what the count has risen beyond this factor, since a high count varies more.
const SURGE_FACTOR: f32 = 1.3;

type Values = [f32; MEASURES];

/// One frame, as a taught model sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub is_lit: bool,
    pub has_zone: bool,
    /// Whether it is lit by the cue, and not only by a zone that came out of the cold.
    pub is_cued: bool,
    pub condition: Condition,
    /// How far the surroundings are over their level with the laser off.
    pub glow: Option<f32>,
    /// Scaled, and NaN where there was nothing to measure.
    values: Values,
}

impl Reading {
    /// Scaled.
    pub fn value(&self, measure: Measure) -> Option<f32> {
        Some(self.values[measure as usize]).filter(|value| value.is_finite())
    }

    /// Whether it shows the laser off. A damaged frame shows nothing.
    pub fn is_dark(&self) -> bool {
        !self.is_lit && !self.condition.is_damaged()
    }
}

#[derive(Debug)]
pub(crate) struct Gauge {
    separation: Separation,
    dark_levels: VecDeque<f32>,
    /// Their median. It is worked out when it is needed.
    dark_level: Option<f32>,
    frames_without_zone: usize,
    /// Whether the cue has not been seen since the zone was last gone. Any zone then counts, however weak the laser.
    is_cold: bool,
    /// The frames in a row that have shown the cue.
    cued_frames: usize,
    raw: VecDeque<Values>,
    smoothed: VecDeque<Values>,
}

impl Gauge {
    pub fn new(separation: Separation) -> Self {
        let (dark_levels, raw, smoothed) = Default::default();
        Self {
            separation,
            dark_levels,
            dark_level: None,
            frames_without_zone: 0,
            is_cold: true,
            cued_frames: 0,
            raw,
            smoothed,
        }
    }

    /// Of a whole input.
    pub fn read_all(separation: Separation, features: &[Features]) -> Vec<Reading> {
        let mut gauge = Self::new(separation);
        features.iter().map(|frame| gauge.push(frame)).collect()
    }

    pub fn push(&mut self, frame: &Features) -> Reading {
        let reading = self.light(frame);
        let is_seen = !frame.condition.is_damaged();
        let glow = reading.glow.zip(self.separation.least_glow).map(|(glow, least)| f64::from(glow.max(least / 2.0)));
        let is_shown = |measure: Measure| is_seen && (reading.is_lit || measure.is_of_spatter());
        let raw = Measure::ALL.map(|measure| {
            let value = match measure {
                Measure::Glow => glow,
                Measure::SpatterSurge => Some(self.drops(frame)),
                _ => measure.of(frame),
            };
            value.filter(|_| is_shown(measure)).map_or(f32::NAN, |value| measure.scaled(value))
        });
        push_bounded(&mut self.raw, raw, MEDIAN_FRAMES);

        let mut values = Measure::ALL.map(|measure| if is_shown(measure) { self.median(measure) } else { f32::NAN });
        let now = values;
        let earlier =
            self.smoothed.front().filter(|_| self.smoothed.len() == CHANGE_FRAMES).unwrap_or(&[f32::NAN; MEASURES]);
        let change = |measure: Measure, factor: f32| now[measure as usize] - factor * earlier[measure as usize];
        values[Measure::SpatterSurge as usize] = change(Measure::SpatterSurge, SURGE_FACTOR);
        values[Measure::PoolSwing as usize] =
            change(Measure::PoolLength, 1.0).abs().midpoint(change(Measure::PoolWidth, 1.0).abs());
        push_bounded(&mut self.smoothed, now, CHANGE_FRAMES);
        Reading { values, ..reading }
    }

    /// The count that a surge is of. Where only the glow shows the laser, the zone may be an earlier weld's seam, and
    /// puffs of the plume then pass for drops. They are far dimmer, so each counts by its share of the zone's peak.
    fn drops(&self, frame: &Features) -> f64 {
        if self.separation.cue == Cue::Glow && frame.zone_peak > 0.0 {
            frame.spatter_count * (frame.spatter_peak / frame.zone_peak).clamp(0.0, 1.0)
        } else {
            frame.spatter_count
        }
    }

    /// Like [`Self::push`], but without the measures.
    pub fn light(&mut self, frame: &Features) -> Reading {
        let (has_zone, condition) = (frame.has_zone(), frame.condition);
        let mut reading =
            Reading { is_lit: false, has_zone, is_cued: false, condition, glow: None, values: [f32::NAN; MEASURES] };
        if condition.is_damaged() {
            return reading;
        }
        reading.glow = frame.surroundings.and_then(|level| Some(level - self.dark_level()?));
        self.frames_without_zone = if has_zone { 0 } else { self.frames_without_zone + 1 };
        let shows_cue = match self.separation.cue {
            Cue::Zone => has_zone,
            Cue::Peak(least) => has_zone && frame.zone_peak >= least,
            Cue::Glow => reading.glow.zip(self.separation.least_glow).is_some_and(|(glow, least)| glow >= least),
        };
        self.cued_frames = if shows_cue { self.cued_frames + 1 } else { 0 };
        let is_igniting = shows_cue && self.cued_frames.min(self.frames_without_zone) <= IGNITION_FRAMES;
        reading.is_lit = is_igniting || (has_zone && self.is_cold);
        reading.is_cued = shows_cue && has_zone;
        self.is_cold = self.frames_without_zone >= COLD_FRAMES.max(self.separation.least_gap)
            || (self.is_cold && !reading.is_cued);
        if let Some(level) = frame.surroundings.filter(|_| !reading.is_lit) {
            push_bounded(&mut self.dark_levels, level, DARK_FRAMES);
            self.dark_level = None;
        }
        reading
    }

    fn dark_level(&mut self) -> Option<f32> {
        if self.dark_level.is_none() {
            self.dark_level = median(self.dark_levels.iter().map(|&level| level.into())).map(|level| level as f32);
        }
        self.dark_level
    }

    /// It is NaN unless most of the last frames had the measure.
    fn median(&self, measure: Measure) -> f32 {
        let (mut known, mut count) = ([0.0; MEDIAN_FRAMES], 0);
        for value in self.raw.iter().map(|values| values[measure as usize]).filter(|value| value.is_finite()) {
            known[count] = value;
            count += 1;
        }
        if 2 * count < MEDIAN_FRAMES {
            return f32::NAN;
        }
        known[..count].sort_unstable_by(f32::total_cmp);
        known[count / 2].midpoint(known[(count - 1) / 2])
    }
}

fn push_bounded<T>(last: &mut VecDeque<T>, new: T, most: usize) {
    if last.len() == most {
        last.pop_front();
    }
    last.push_back(new);
}

/// A column that a reference watches in every weld, and that some features with a zone do not have at all.
pub(crate) fn lacking_column(reference: &Reference, features: &[Features]) -> Option<&'static str> {
    let lit = || features.iter().filter(|frame| frame.has_zone());
    lit().next()?;
    let needs = |measure: Measure| {
        reference.watches(measure) || (measure == Measure::ZonePeak && matches!(reference.separation.cue, Cue::Peak(_)))
    };
    let lacks = |measure: &Measure| needs(*measure) && lit().all(|frame| measure.of(frame).is_none());
    let lacks_glow = reference.separation.least_glow.is_some() && lit().all(|frame| frame.surroundings.is_none());
    [Measure::PoolArea, Measure::ZonePeak]
        .into_iter()
        .find(lacks)
        .map(Measure::name)
        .or(lacks_glow.then_some("surroundings"))
}
