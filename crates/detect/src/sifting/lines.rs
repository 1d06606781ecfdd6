//! A spot that goes on in a line from two in the last frames flies, however busy its place.

use super::trail::is_alike;
use crate::distance::distance;
use crate::method::Shape;

/// The pixels of a step. A shorter one is for a trail to judge, and a longer one seldom meets the same place twice.
const STEPS: std::ops::RangeInclusive<f32> = 2.0..=48.0;
/// One step differs from the last by up to this many pixels, and this share of its length.
const SLACK: f32 = 1.0;
const SLACK_SHARE: f32 = 0.12;

/// A spot that may fly.
#[derive(Clone, Copy, Debug)]
pub(super) struct Possible {
    pub shape: Shape,
    /// Its last step, if it was found in a line.
    pub step: Option<[f32; 2]>,
    /// Whether it is known to move, by that or by what came after it.
    pub moves: bool,
}

/// Those of the last two frames, each sorted by `y`.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    last: Vec<Possible>,
    before: Vec<Possible>,
}

fn band(spots: &mut [Possible], y: f32, reach: f32) -> &mut [Possible] {
    let [from, to] = [y - reach, y + reach].map(|y| spots.partition_point(|spot| spot.shape.centre[1] < y));
    &mut spots[from..to]
}

impl Lines {
    /// The frames that are kept.
    pub const FRAMES: u32 = 2;

    /// The last step of a new spot that goes on in a line.
    pub fn step_to(&mut self, shape: &Shape) -> Option<[f32; 2]> {
        let [x, y] = shape.centre;
        let mut found = None;
        for last in band(&mut self.last, y, *STEPS.end()) {
            let [last_x, last_y] = last.shape.centre;
            if (x - last_x).abs() > *STEPS.end() || !is_alike(last.shape.width, shape.width) {
                continue;
            }
            let (step, length) = ([x - last_x, y - last_y], distance(last.shape.centre, shape.centre));
            let slack = SLACK + SLACK_SHARE * length;
            match last.step {
                _ if !STEPS.contains(&length) => {}
                Some(known) if distance(known, step) <= slack => return Some(step),
                None if found.is_none() => {
                    let place = [last_x - step[0], last_y - step[1]];
                    let fits = |first: &&mut Possible| {
                        distance(first.shape.centre, place) <= slack && is_alike(first.shape.width, shape.width)
                    };
                    if let Some(first) = band(&mut self.before, place[1], slack).iter_mut().find(fits) {
                        (first.moves, last.moves, found) = (true, true, Some(step));
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// Takes a frame's spots, and gives those of two frames before it, of which no more can be learnt.
    pub fn advance(&mut self, mut possible: Vec<Possible>) -> Vec<Possible> {
        possible.sort_by(|a, b| a.shape.centre[1].total_cmp(&b.shape.centre[1]));
        std::mem::replace(&mut self.before, std::mem::replace(&mut self.last, possible))
    }
}
