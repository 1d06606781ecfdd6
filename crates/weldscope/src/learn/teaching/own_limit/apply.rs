//! Puts a limit of the user's into a taught position.

use weldscope_classify::{Band, Curve, Margin, Measure, Point, Position, Rig, digits};

use super::{MOST_FRAMES, OwnLimit, Subject, Unit};
use crate::error::Result;

/// Where good welds vary this many times as much as usual, as when the pool ignites, a limit in percent widens too.
const UNSTEADY_WIDENING: f32 = 1.5;
/// The usual course has arrived, or not yet faded, within this share of the way from what is typical to the limit.
const NEAR_SHARE: f32 = 0.25;

impl OwnLimit {
    /// Its ends in the units of the features, where `usual` is the usual value.
    fn ends(&self, usual: f64, rig: &Rig) -> Result<[Option<f64>; 2]> {
        let is_length = matches!(
            self.subject,
            Subject::Measure(Measure::PoolWidth | Measure::PoolLength | Measure::PoolX | Measure::PoolY)
        );
        let (offset, factor) = match self.unit {
            Unit::OfFeatures => (0.0, 1.0),
            Unit::Percent if usual != 0.0 => (usual, usual.abs() / 100.0),
            Unit::Percent => return Err(self.error("is in percent of a measure that is usually 0")),
            Unit::Millimetres if is_length => {
                (0.0, rig.settings.mm_per_pixel.ok_or_else(|| self.error("needs the scale"))?.recip())
            }
            Unit::Milliseconds if self.subject == Subject::Duration => {
                (0.0, rig.fps.ok_or_else(|| self.error("needs the frame rate"))? / 1000.0)
            }
            _ => return Err(self.error("has a unit that does not fit its measure")),
        };
        let [low, high] = self.ends.map(|end| end.map(|end| offset + factor * end));
        if low.is_some_and(|low| low >= usual) || high.is_some_and(|high| high <= usual) {
            let unit = if self.subject == Subject::Duration {
                " frames"
            } else if is_length {
                " pixels"
            } else {
                ""
            };
            return Err(self.error(&format!("would fail the good welds, which typically have {}{unit}", digits(usual))));
        }
        Ok([low, high])
    }

    /// Puts it in place of what was taught, on the sides that it names.
    pub(in crate::learn::teaching) fn apply(&self, position: &mut Position, rig: &Rig) -> Result<()> {
        let is_off = self.is_off();
        if self.subject == Subject::Timing {
            position.delay_leeway = None;
            return Ok(());
        }
        let Subject::Measure(measure) = self.subject else {
            let [least, most] =
                self.ends(position.usual_frames as f64, rig)?.map(|end| end.map(|end| end.min(MOST_FRAMES)));
            position.least_frames =
                least.map(|least| least.ceil() as usize).or(position.least_frames.filter(|_| !is_off));
            position.most_frames = most.map(|most| most as usize).or(position.most_frames.filter(|_| !is_off));
            return Ok(());
        };
        match position.bands.iter().find(|band| band.measure == measure && !band.is_own) {
            Some(taught) => {
                let ends = self.ends(measure.unscaled(taught.typical), rig)?;
                let own = Vec::from_iter(
                    [false, true].into_iter().zip(ends).filter_map(|(is_high, end)| self.band(taught, end?, is_high)),
                );
                if self.frames > position.least_frames.unwrap_or(position.usual_frames) {
                    return Err(
                        self.error(&format!("is on more frames than a weld of {} surely has", position.usual_frames))
                    );
                }
                position.bands.extend(own);
            }
            None if is_off => {}
            None => return Err(self.error("is on a measure that these welds do not have, or are too short to show")),
        }
        let is_replaced = |band: &&mut Band| !band.is_own && band.measure == measure;
        for margin in position.bands.iter_mut().filter(is_replaced).flat_map(|band| &mut band.margins) {
            margin.below = margin.below.filter(|_| !is_off && self.ends[0].is_none());
            margin.above = margin.above.filter(|_| !is_off && self.ends[1].is_none());
        }
        Ok(())
    }

    /// There is none if no value can lie past its end.
    fn band(&self, taught: &Band, end: f64, is_high: bool) -> Option<Band> {
        let allowed = Some((taught.measure.scaled(end) - taught.typical).abs())
            .filter(|allowed| allowed.is_finite() && *allowed > 0.0)?;
        let (below, above) = if is_high { (None, Some(allowed)) } else { (Some(allowed), None) };
        let margins = vec![Margin { frames: self.frames, below, above, deviation: 0.0 }];
        let band = Band { is_own: true, margins, ..taught.clone() };
        let calm = |point: Point| Point {
            widening: if point.widening > UNSTEADY_WIDENING { point.widening } else { 1.0 },
            ..point
        };
        if self.unit == Unit::Percent {
            return Some(Band { course: changed(&taught.course, calm), ending: changed(&taught.ending, calm), ..band });
        }
        // A pool grows from nothing, and dies. So until the usual course first arrives, and once it fades, the limit
        // gives way by as much as that lies towards it.
        let is_towards = |offset: f32| !taught.measure.is_place() && offset != 0.0 && (offset > 0.0) == is_high;
        let mut has_arrived = false;
        let course = changed(&taught.course, |point| {
            has_arrived |= !is_towards(point.usual - taught.typical)
                || (point.usual - taught.typical).abs() < NEAR_SHARE * allowed;
            if has_arrived { Point { usual: taught.typical, widening: 1.0 } } else { calm(point) }
        });
        let is_fading = |point: Point| is_towards(point.usual) && point.usual.abs() >= NEAR_SHARE * allowed;
        let ending =
            changed(
                &taught.ending,
                |point| if is_fading(point) { calm(point) } else { Point { usual: 0.0, widening: 1.0 } },
            );
        Some(Band { course, ending, drift: 0.0, ..band })
    }
}

fn changed(curve: &Curve, mut change: impl FnMut(Point) -> Point) -> Curve {
    Curve(curve.0.iter().map(|&(frame, point)| (frame, point.map(&mut change))).collect())
}
