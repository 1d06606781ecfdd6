//! A limit that the user sets in place of a taught one.

use std::fmt;
use std::str::FromStr;

use weldscope_classify::{Band, Curve, Margin, Measure, Point, Position, Rig, digits};

use super::leeway::BRIEFEST;
use crate::error::{Error, Result};
use crate::input::table::plain;

const DURATION: &str = "duration";
const FORMS: &str = "such as pool_width=14..22, spatter_count=..30, pool_length=15% or glow=off";
/// Where good welds vary this many times as much as usual, as when the pool ignites, a limit in percent widens too.
const UNSTEADY_WIDENING: f32 = 1.5;
/// The most frames of a mean, and of a weld.
const MOST_FRAMES: f64 = 1e8;

/// A limit on one measure, or on a weld's `duration`. It is read from text:
///
/// | Text | Meaning |
/// | --- | --- |
/// | `pool_width=14..22`, `spatter_count=..30` | Between two values, or on one side of one, in the units of the features |
/// | `pool_width=1.4..2.2mm`, `duration=55..65ms` | The same with the model's scale or rate |
/// | `pool_length=15%`, `pool_length=-10..20%` | That far from the usual course |
/// | `pool_width=14..22@50` | For means of 50 frames, and not of 4 |
/// | `glow=off` | Not watched |
///
/// ```
/// let limit: weldscope::OwnLimit = "pool_width=1.4..2.2mm".parse()?;
/// assert!("pool_width=22..14".parse::<weldscope::OwnLimit>().is_err());
/// # Ok::<(), weldscope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct OwnLimit {
    text: String,
    /// None is the duration.
    measure: Option<Measure>,
    /// The lowest and the highest. With neither, it is off.
    ends: [Option<f64>; 2],
    unit: Unit,
    frames: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    OfFeatures,
    Percent,
    Millimetres,
    Milliseconds,
}

impl fmt::Display for OwnLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for OwnLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable = || Error::Invalid(format!("{text:?} is not a limit, {FORMS}"));
        let (name, rest) = text.split_once('=').ok_or_else(unreadable)?;
        let measure = Measure::ALL.into_iter().find(|measure| plain(name) == measure.name());
        if measure.is_none() && plain(name) != DURATION {
            let known = Measure::ALL.map(Measure::name).join(", ");
            return Err(Error::Invalid(format!("there is no measure named {name:?}; they are {known} and {DURATION}")));
        }
        let (values, frames) = match rest.split_once('@') {
            Some((values, frames)) => {
                (values, frames.trim().parse().ok().filter(|frames| (1..MOST_FRAMES as usize).contains(frames)))
            }
            None => (rest, Some(BRIEFEST)),
        };
        let units = [("%", Unit::Percent), ("mm", Unit::Millimetres), ("ms", Unit::Milliseconds)];
        let (suffix, unit) =
            units.into_iter().find(|(suffix, _)| values.contains(suffix)).unwrap_or(("", Unit::OfFeatures));
        let number = |text: &str| match text.trim().trim_end_matches(suffix).trim() {
            "" => Ok(None),
            text => text
                .parse()
                .ok()
                .filter(|value: &f64| value.abs() < f64::from(f32::MAX))
                .map(Some)
                .ok_or_else(unreadable),
        };
        let ends = match values.split_once("..") {
            _ if values.trim() == "off" => [None, None],
            Some((low, high)) if !high.starts_with('.') => {
                Some([number(low)?, number(high)?]).filter(|ends| *ends != [None, None]).ok_or_else(unreadable)?
            }
            None if unit == Unit::Percent => number(values)?
                .filter(|&percent| percent > 0.0)
                .map(|percent| [Some(-percent), Some(percent)])
                .ok_or_else(unreadable)?,
            _ => return Err(unreadable()),
        };
        if let [Some(low), Some(high)] = ends
            && low >= high
        {
            return Err(Error::Invalid(format!("in {text:?}, the lower end must come first")));
        }
        Ok(Self { text: text.trim().into(), measure, ends, unit, frames: frames.ok_or_else(unreadable)? })
    }
}

impl OwnLimit {
    fn error(&self, cause: &str) -> Error {
        Error::Invalid(format!("the limit {self} {cause}"))
    }

    /// Its ends in the units of the features, where `usual` is the usual value.
    fn ends(&self, usual: f64, rig: &Rig) -> Result<[Option<f64>; 2]> {
        let is_length =
            matches!(self.measure, Some(Measure::PoolWidth | Measure::PoolLength | Measure::PoolX | Measure::PoolY));
        let (offset, factor) = match self.unit {
            Unit::OfFeatures => (0.0, 1.0),
            Unit::Percent if usual != 0.0 => (usual, usual.abs() / 100.0),
            Unit::Percent => return Err(self.error("is in percent of a measure that is usually 0")),
            Unit::Millimetres if is_length => {
                (0.0, rig.settings.mm_per_pixel.ok_or_else(|| self.error("needs the scale"))?.recip())
            }
            Unit::Milliseconds if self.measure.is_none() => {
                (0.0, rig.fps.ok_or_else(|| self.error("needs the frame rate"))? / 1000.0)
            }
            _ => return Err(self.error("has a unit that does not fit its measure")),
        };
        let [low, high] = self.ends.map(|end| end.map(|end| offset + factor * end));
        if low.is_some_and(|low| low >= usual) || high.is_some_and(|high| high <= usual) {
            let unit = if self.measure.is_none() {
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
    pub(super) fn apply(&self, position: &mut Position, rig: &Rig) -> Result<()> {
        let is_off = self.ends == [None, None];
        let Some(measure) = self.measure else {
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
        // A surge is a matter of the count too.
        let is_replaced = |band: &&mut Band| {
            !band.is_own
                && (band.measure == measure
                    || (measure, band.measure) == (Measure::SpatterCount, Measure::SpatterSurge))
        };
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
            has_arrived |=
                !is_towards(point.usual - taught.typical) || (point.usual - taught.typical).abs() < allowed / 4.0;
            if has_arrived { Point { usual: taught.typical, widening: 1.0 } } else { calm(point) }
        });
        let is_fading = |point: Point| is_towards(point.usual) && point.usual.abs() >= allowed / 4.0;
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
