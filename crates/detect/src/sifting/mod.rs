//! Keeps the spots that fly, and takes out those that stay put, drift with the workpiece, or flicker in place.
//!
//! It looks only at earlier frames, so a stream is sifted as a file is, with no delay. The price is that a new spot
//! counts until it has shown that it stays: once if it lies still, and a few times if it flickers.

mod clutter;
mod drift;
mod grid;
mod haunts;
mod lines;
mod trail;

use weldscope_frames::Size;

use self::clutter::Clutter;
use self::drift::Drift;
use self::haunts::Haunts;
use self::lines::{Lines, Possible};
use self::trail::{Motion, Trail};
use crate::method::{Blob, Shape};

/// Sifts the spatters of one frame after another, in memory that does not grow.
///
/// ```
/// use weldscope_detect::{Blob, Rect, Sifter};
/// use weldscope_frames::Size;
///
/// let spot = |x, y| Blob::new(Rect { x, y, w: 3, h: 3 }, 0, 900);
/// let mut sifter = Sifter::new(Size::PUBLISHED);
/// for frame in 0..10 {
///     let flies = sifter.sift(&[spot(20 + 7 * frame, 50), spot(100, 200)]);
///     assert_eq!(flies, [true, frame == 0]);
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Sifter {
    frame: u32,
    /// Of the spots of the last few frames, sorted by `y`.
    trails: Vec<Trail>,
    lines: Lines,
    haunts: Haunts,
    clutter: Clutter,
    drift: Drift,
}

impl Sifter {
    /// For frames of some size.
    pub fn new(size: Size) -> Self {
        Self {
            frame: 0,
            trails: Vec::new(),
            lines: Lines::default(),
            haunts: Haunts::new(size),
            clutter: Clutter::new(size),
            drift: Drift::default(),
        }
    }

    /// Takes the next frame's spatters, and tells of each whether it flies.
    pub fn sift(&mut self, spatters: &[Blob]) -> Vec<bool> {
        self.frame = self.frame.wrapping_add(1);
        let trails = trail::follow(&mut self.trails, spatters, self.frame);
        let verdicts = Vec::from_iter(spatters.iter().zip(&trails).map(|(blob, trail)| self.judge(&blob.shape, trail)));

        let mut possible = Vec::with_capacity(spatters.len());
        for ((&Blob { shape, .. }, trail), verdict) in spatters.iter().zip(&trails).zip(&verdicts) {
            if trail.motion() == Motion::Steady {
                self.drift.learn(trail);
            }
            match *verdict {
                Verdict::Flies { step } => possible.push(Possible { shape, step, moves: true }),
                Verdict::New | Verdict::InClutter => possible.push(Possible { shape, step: None, moves: false }),
                Verdict::Drifts => self.clutter.add(&shape, self.frame),
                Verdict::Stays => {
                    self.haunts.add(&shape, self.frame, 0);
                    self.clutter.add(&shape, self.frame);
                }
            }
        }
        for unexplained in self.lines.advance(possible).iter().filter(|spot| !spot.moves) {
            self.haunts.add(&unexplained.shape, self.frame, Lines::FRAMES);
        }
        self.trails.extend(trails);
        self.trails.sort_by(|a, b| a.place()[1].total_cmp(&b.place()[1]));
        verdicts.iter().map(|verdict| matches!(verdict, Verdict::Flies { .. } | Verdict::New)).collect()
    }

    fn judge(&mut self, shape: &Shape, trail: &Trail) -> Verdict {
        let motion = trail.motion();
        if motion != Motion::Resting && self.drift.carries(trail) {
            return Verdict::Drifts;
        }
        let step = if trail.has_long_rested() { None } else { self.lines.step_to(shape) };
        if step.is_some() || motion == Motion::Steady {
            Verdict::Flies { step }
        } else if motion == Motion::Resting || self.haunts.is_haunted(shape, self.frame) {
            Verdict::Stays
        } else if self.clutter.explains(shape, self.frame) {
            Verdict::InClutter
        } else {
            Verdict::New
        }
    }
}

/// What is known of a spot. The first two are counted.
#[derive(Clone, Copy)]
enum Verdict {
    /// With its last step, if it is fast.
    Flies {
        step: Option<[f32; 2]>,
    },
    /// Nothing speaks for it or against it.
    New,
    /// Only its neighbours speak against it, so it may yet start a line.
    InClutter,
    Drifts,
    Stays,
}
