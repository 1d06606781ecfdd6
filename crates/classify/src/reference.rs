//! What good parts look like: how their welds are told apart, and the band round each measure's usual course.
//!
//! Times are in frames, and a measure's values are [scaled](Measure::scaled).

use serde::{Deserialize, Serialize};

use crate::Measure;

/// More frames than this can only be damage, and sums of them could overflow.
const MOST_FRAMES: usize = 1 << 28;

/// A good part. A seam is a part of one weld.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// How its welds are told apart.
    pub separation: Separation,
    /// Its welds, in order.
    pub positions: Vec<Position>,
    /// The frames before the first weld of the taught recordings.
    pub lead: Extent,
    /// The frames after their last.
    pub trail: Extent,
    /// The bands were narrowed by this factor.
    pub sensitivity: f64,
}

/// The least and the most of some frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    /// The least.
    pub least: usize,
    /// The most.
    pub most: usize,
}

/// How welds are found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Separation {
    /// What tells the laser from a seam that glows on.
    pub cue: Cue,
    /// A glow under this is no light at all. There is none if the surroundings do not light up.
    pub least_glow: Option<f32>,
    /// A weld is over once the laser has been off for this long, and the weld has had its time.
    pub least_gap: usize,
    /// What is shorter is a flash.
    pub least_weld: usize,
    /// Where seams have any length, one that follows sooner than this may be the same seam after a dropout.
    pub least_rest: usize,
}

/// What shows that the laser is on, once it has been.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// That there is a zone.
    Zone,
    /// That the zone's peak reaches this.
    Peak(f64),
    /// That the surroundings glow.
    Glow,
}

/// One weld of a part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// How long it usually takes.
    pub usual_frames: usize,
    /// The least that it may take, if any.
    pub least_frames: Option<usize>,
    /// The most, if any.
    pub most_frames: Option<usize>,
    /// From the start of the weld before to its own.
    pub delay: Extent,
    /// The frames by which it may start sooner or later than that, unless that is not watched.
    pub delay_leeway: Option<usize>,
    /// Whether the taught recordings all showed it start.
    pub is_start_seen: bool,
    /// Its last frames, in which the pool dies. They are counted from its end.
    pub fade: usize,
    /// The laser may seem to be off for this long in its middle.
    pub longest_gap: usize,
    /// And for this long within half a window of its start, or in its fade.
    pub longest_flicker: usize,
    /// One for each measure that the taught welds had, and one for each limit of the user's own.
    pub bands: Vec<Band>,
}

/// Where one measure must stay along a weld.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    /// The measure.
    pub measure: Measure,
    /// Whether the user set it.
    pub is_own: bool,
    /// The median of its course.
    pub typical: f32,
    /// From the weld's start to its fade.
    pub course: Curve,
    /// How far it was still moving in a frame where that ends. A longer weld may go on so, or stay.
    pub drift: f32,
    /// What is added from the fade's start on.
    pub ending: Curve,
    /// From the briefest to the longest.
    pub margins: Vec<Margin>,
}

/// How far the mean of some frames in a row may lie from the course.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Margin {
    /// Their number.
    pub frames: usize,
    /// Below it, if that is watched.
    pub below: Option<f32>,
    /// Above it, if that is.
    pub above: Option<f32>,
    /// The standard deviation of such means in good welds.
    pub deviation: f32,
}

/// Frames in order, each with its point, or none where the good welds had nothing to measure. Between them it is
/// straight, and beyond them level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve(pub Vec<(f32, Option<Point>)>);

/// One place on a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub struct Point {
    /// The measure's usual value.
    pub usual: f32,
    /// A factor on the margins, where good welds vary more than elsewhere.
    pub widening: f32,
}

impl From<[f32; 2]> for Point {
    fn from([usual, widening]: [f32; 2]) -> Self {
        Self { usual, widening }
    }
}

impl From<Point> for [f32; 2] {
    fn from(point: Point) -> Self {
        [point.usual, point.widening]
    }
}

impl Extent {
    /// Of some numbers of frames. It is 0 to 0 if there are none.
    pub fn of(frames: impl Iterator<Item = usize> + Clone) -> Self {
        Self { least: frames.clone().min().unwrap_or(0), most: frames.max().unwrap_or(0) }
    }
}

impl Curve {
    /// Its point at a frame.
    pub fn at(&self, frame: usize) -> Option<Point> {
        let frame = frame as f32;
        let next = self.0.partition_point(|&(knot, _)| knot <= frame);
        let &(from, before) = self.0.get(next.saturating_sub(1))?;
        let Some(&(to, after)) = self.0.get(next).filter(|_| next > 0) else { return before };
        let share = (frame - from) / (to - from);
        let Some((before, after)) = before.zip(after) else { return if share < 0.5 { before } else { after } };
        let between = |before: f32, after: f32| before + share * (after - before);
        Some(Point { usual: between(before.usual, after.usual), widening: between(before.widening, after.widening) })
    }

    /// The frame from which it is level.
    pub fn end(&self) -> f32 {
        self.0.last().map_or(0.0, |&(knot, _)| knot)
    }

    /// Its points.
    pub fn points(&self) -> impl Iterator<Item = Point> + Clone {
        self.0.iter().filter_map(|&(_, point)| point)
    }

    fn is_sound(&self) -> bool {
        self.0.is_sorted_by(|a, b| a.0 < b.0)
            && self.points().all(|point| point.usual.is_finite() && point.widening.is_finite() && point.widening > 0.0)
    }
}

impl Reference {
    /// The most welds in a part.
    pub const MOST_WELDS: usize = 4096;

    /// Whether a part has more than one weld.
    pub fn has_several_welds(&self) -> bool {
        self.positions.len() > 1
    }

    /// Whether some weld has a band for a measure.
    pub fn watches(&self, measure: Measure) -> bool {
        self.positions.iter().flat_map(|position| &position.bands).any(|band| band.measure == measure)
    }

    pub(crate) fn is_sound(&self) -> bool {
        let Self { separation, lead, trail, .. } = self;
        (1..=Self::MOST_WELDS).contains(&self.positions.len())
            && separation.least_gap > 0
            && are_frames([
                separation.least_gap,
                separation.least_weld,
                separation.least_rest,
                lead.least,
                lead.most,
                trail.least,
                trail.most,
            ])
            && self.positions.iter().all(Position::is_sound)
    }
}

impl Position {
    fn is_sound(&self) -> bool {
        let is_sound = |band: &Band| {
            let is_margin = |margin: &Margin| {
                let mut sides = [margin.below, margin.above].into_iter().flatten();
                (1..=MOST_FRAMES).contains(&margin.frames) && sides.all(|side| side.is_finite() && side > 0.0)
            };
            band.course.is_sound()
                && band.ending.is_sound()
                && band.drift.is_finite()
                && band.margins.iter().all(is_margin)
        };
        are_frames([self.usual_frames, self.delay.least, self.delay.most, self.fade])
            && are_frames([self.least_frames, self.most_frames, self.delay_leeway].into_iter().flatten())
            && self.bands.iter().all(is_sound)
    }
}

fn are_frames(numbers: impl IntoIterator<Item = usize>) -> bool {
    numbers.into_iter().all(|frames| frames <= MOST_FRAMES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_straight_between_its_points_and_level_beyond_them() {
        let curve = Curve(vec![(2.0, Some([10.0, 1.0].into())), (6.0, Some([30.0, 3.0].into()))]);
        let at = |frame| curve.at(frame).map(<[f32; 2]>::from);
        assert_eq!([0, 3, 99].map(at), [[10.0, 1.0], [15.0, 1.5], [30.0, 3.0]].map(Some));
        assert_eq!([2, 3].map(|frame| Curve(vec![(0.0, None), curve.0[1]]).at(frame)), [None, curve.0[1].1]);
    }
}
