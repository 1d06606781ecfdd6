//! Follows the spots that move by no more than a few pixels a frame.

use crate::distance::distance;
use crate::method::{Blob, Shape};

/// The pixels from one sighting to the next, for a small spot.
const REACH: f32 = 3.5;
/// A wide spot's centre is less sure, so it may be further off by this share of its width.
const REACH_PER_WIDTH: f32 = 0.15;
/// One spot's width changes by less than this factor from frame to frame.
const MOST_GROWTH: f32 = 1.8;
/// A trail waits this many frames for its spot.
const PATIENCE: u32 = 3;
/// The sightings that a trail keeps. A drop is seen to fly if it gets anywhere within these.
const KEPT: usize = 16;
/// A spot has got somewhere after this many pixels, and this share of its width.
const LEAST_WAY: f32 = 1.2;
const LEAST_WAY_PER_WIDTH: f32 = 0.05;
/// A spot that stays within this share of that way rests.
const RESTING_SHARE: f32 = 0.3;
/// A steady spot's velocities in the two halves of its trail differ by less than this share of their mean.
const MOST_SWERVE: f32 = 0.8;

/// What a trail tells about its spot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Motion {
    /// It is where it was.
    Resting,
    /// It is new, or jumps about.
    Unknown,
    /// It has moved one way for some frames.
    Steady,
}

#[derive(Clone, Copy, Debug, Default)]
struct Point {
    frame: u32,
    place: [f32; 2],
}

impl Point {
    fn frames_to(self, later: Self) -> f32 {
        later.frame.wrapping_sub(self.frame) as f32
    }

    fn velocity_to(self, later: Self) -> [f32; 2] {
        [0, 1].map(|axis| (later.place[axis] - self.place[axis]) / self.frames_to(later))
    }
}

/// One spot's last places.
#[derive(Clone, Debug)]
pub(super) struct Trail {
    /// A ring.
    points: [Point; KEPT],
    sightings: usize,
    width: f32,
    is_continued: bool,
}

impl Trail {
    fn new() -> Self {
        Self { points: Default::default(), sightings: 0, width: 0.0, is_continued: false }
    }

    fn with(mut self, shape: &Shape, frame: u32) -> Self {
        self.points[self.sightings % KEPT] = Point { frame, place: shape.centre };
        Self { sightings: self.sightings + 1, width: shape.width, is_continued: false, ..self }
    }

    fn back(&self, sightings: usize) -> Point {
        self.points[(self.sightings - 1 - sightings) % KEPT]
    }

    pub fn place(&self) -> [f32; 2] {
        self.back(0).place
    }

    pub fn sightings(&self) -> usize {
        self.sightings
    }

    pub fn motion(&self) -> Motion {
        let steps = self.sightings.min(KEPT) - 1;
        let [first, middle, last] = [steps, steps / 2, 0].map(|sightings| self.back(sightings));
        let least_way = LEAST_WAY + LEAST_WAY_PER_WIDTH * self.width;
        let way = distance(first.place, last.place);
        if steps > 0 && way < RESTING_SHARE * least_way {
            return Motion::Resting;
        }
        if steps < 2 || way < least_way {
            return Motion::Unknown;
        }
        if distance(first.velocity_to(middle), middle.velocity_to(last)) > MOST_SWERVE * way / first.frames_to(last) {
            return Motion::Unknown;
        }
        Motion::Steady
    }

    /// Twice in one place may be two drops of a jet.
    pub fn has_long_rested(&self) -> bool {
        self.sightings > 2 && self.motion() == Motion::Resting
    }

    /// In pixels a frame, with the frames that it was taken over. A new trail has none.
    pub fn velocity(&self) -> Option<([f32; 2], f32)> {
        let (first, last) = (self.back(self.sightings.min(KEPT) - 1), self.back(0));
        (self.sightings > 1).then(|| (first.velocity_to(last), first.frames_to(last)))
    }
}

/// Whether two widths can be one spot's.
pub(super) fn is_alike(one: f32, other: f32) -> bool {
    one.max(other) < MOST_GROWTH * one.min(other)
}

/// Each spot's trail: the nearest of the `earlier` ones, or a new one. Those that still wait are left in `earlier`.
pub(super) fn follow(earlier: &mut Vec<Trail>, spots: &[Blob], frame: u32) -> Vec<Trail> {
    let trail_of = |Blob { shape, .. }: &Blob| {
        let (reach, [_, y]) = (REACH + REACH_PER_WIDTH * shape.width, shape.centre);
        let [from, to] = [y - reach, y + reach].map(|y| earlier.partition_point(|trail| trail.place()[1] < y));
        let near = earlier[from..to]
            .iter_mut()
            .filter(|trail| is_alike(trail.width, shape.width))
            .map(|trail| (distance(trail.place(), shape.centre), trail));
        match near.filter(|(apart, _)| *apart <= reach).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, trail)) => {
                trail.is_continued = true;
                trail.clone().with(shape, frame)
            }
            None => Trail::new().with(shape, frame),
        }
    };
    let trails = spots.iter().map(trail_of).collect();
    earlier.retain(|trail| !trail.is_continued && frame.wrapping_sub(trail.back(0).frame) < PATIENCE);
    trails
}
