//! Which welds a part has, where it has too few.

use weldscope_classify::{Card, Measure};
use weldscope_detect::median;

use super::schedule::{Schedule, is_like};
use super::weld_check::{WeldCheck, tail_frames};
use super::{Phase, Reading, sample};
use crate::verdict::{Fault, Stretch, WeldResult};

/// A weld's place is that of this many first frames.
const PLACE_FRAMES: usize = 16;
/// A pool that lies this many pixels from a weld's usual place weighs as much as a start that is one frame off.
const PIXELS_A_FRAME: f32 = 1.0;
/// Two fits are as good if they differ by less than this for each weld.
const TIED_FRAMES: f32 = 2.0;

/// A weld that has ended.
#[derive(Debug)]
pub(super) struct Made {
    pub result: WeldResult,
    /// To judge it again, should it turn out to be another of the part's welds.
    pub readings: Vec<Reading>,
}

impl Made {
    /// From 0.
    pub fn position(&self) -> usize {
        self.result.position.map_or(0, |number| number - 1)
    }
}

pub(super) struct Aligner<'a> {
    pub card: &'a Card,
    pub schedule: Schedule<'a>,
    /// The dark frames before the part.
    pub lead: usize,
    /// And after it.
    pub trail: usize,
}

impl Aligner<'_> {
    /// A part's first weld was taken for its first position. If it has too few, finds the positions that fit its welds
    /// best, and judges them again there. Tells whether they would fit as well one position on.
    pub fn realign(&self, welds: &mut [Made], now: usize) -> bool {
        let spare = self.schedule.welds().saturating_sub(welds.len());
        let fits = Vec::from_iter((0..=spare).filter_map(|first| self.fit(welds, first)));
        let least = fits.iter().map(|(_, misfit)| *misfit).fold(f32::MAX, f32::min);
        let mut best = fits.iter().filter(|(_, misfit)| *misfit <= least + welds.len() as f32 * TIED_FRAMES);
        let (Some((positions, _)), is_tied) = (best.next(), best.next().is_some()) else { return false };
        for (weld, &position) in welds.iter_mut().zip(positions).filter(|_| positions[0] > 0) {
            let WeldResult { start_frame, windows, judged_windows, .. } = weld.result;
            let mut check =
                WeldCheck::new(self.card, &self.schedule.0.positions[position], Some(position + 1), start_frame);
            weld.readings.iter().for_each(|&reading| drop(check.push(reading, now)));
            let (result, _) = check.finish(weld.result.course.clone(), tail_frames(&self.schedule.0.separation), now);
            weld.result = WeldResult { windows, judged_windows, ..result };
        }
        is_tied && positions[0] == 0
    }

    /// The positions of a part's welds if the first has a given one, and how badly their times and places fit those.
    fn fit(&self, welds: &[Made], first: usize) -> Option<(Vec<usize>, f32)> {
        let mut positions = vec![first];
        // A lead that is like none that was taught says nothing. Nor does the usual one, if the recording also ends as
        // usual after the last weld that there is: the laser may then be what starts and stops the camera.
        let fits_lead = |position| is_like(self.lead, self.schedule.lead_of(position));
        let telling = usize::from(is_like(self.trail, self.schedule.0.trail))..self.schedule.welds();
        let is_lead_against = !fits_lead(first) && telling.into_iter().any(fits_lead);
        let mut misfit = if is_lead_against { self.schedule.delay(0, 1).least } else { 0 } as f32;
        for [before, weld] in welds.array_windows() {
            let (from, delay) = (*positions.last()?, weld.result.start_frame - before.result.start_frame);
            let position = self.schedule.position_after(from, delay)?;
            misfit += self.schedule.lateness(from, position, delay).abs() as f32;
            positions.push(position);
        }
        let places = welds.iter().zip(&positions).map(|(weld, &position)| self.pixels_off(weld, position));
        let misfit = misfit + places.sum::<f32>() / PIXELS_A_FRAME;
        Some((positions, misfit))
    }

    /// How far a weld starts from a position's usual place, beyond the band round that.
    fn pixels_off(&self, weld: &Made, position: usize) -> f32 {
        let bands = self.schedule.0.positions[position].bands.iter();
        let of_place = bands.filter(|band| matches!(band.measure, Measure::PoolX | Measure::PoolY) && !band.is_own);
        let off = of_place.map(|band| {
            let readings = weld.readings.iter().take(PLACE_FRAMES).enumerate();
            let samples = readings.filter_map(|(frame, reading)| sample(band, reading, Phase::Body(frame)));
            let distances = samples.map(|sample| sample.distance().abs().into());
            let allowed = band.margins.first().map_or(0.0, |margin| margin.deviation);
            (median(distances).unwrap_or(0.0) as f32 - allowed).max(0.0)
        });
        off.sum()
    }

    /// Fails each weld that starts out of its time, by the weld before it and by the one before that. So a weld is not
    /// blamed for following a late one, whether in step with that or on time.
    pub fn check_timing(&self, welds: &mut [Made]) -> Vec<Stretch> {
        let mut found = Vec::new();
        for index in 1..welds.len() {
            let (weld, position) = (&welds[index], welds[index].position());
            let Some(leeway) = self.schedule.0.positions.get(position).and_then(|position| position.delay_leeway)
            else {
                continue;
            };
            let lateness = |earlier: &Made| {
                let late = self.schedule.lateness(
                    earlier.position(),
                    position,
                    weld.result.start_frame - earlier.result.start_frame,
                );
                (late.unsigned_abs() > leeway).then_some(late)
            };
            let by_earlier: Option<Vec<isize>> =
                welds[index.saturating_sub(2)..index].iter().rev().map(lateness).collect();
            if let Some(by_earlier) = by_earlier {
                let fault = Stretch {
                    weld: Some(position + 1),
                    ..Stretch::of(Fault::Timing { late: by_earlier[0] }, weld.result.course.span)
                };
                welds[index].result.fail_for(fault.clone());
                found.push(fault);
            }
        }
        found
    }
}
