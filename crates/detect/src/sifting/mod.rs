//! Keeps the spots that fly, and takes out those that stay put, drift with the workpiece, or flicker in place.
//!
//! It looks only at earlier frames, so a stream is sifted as a file is, with no delay. The price is that a new spot
//! counts until it has shown that it stays: once if it lies still, and up to three times if it flickers.

mod clutter;
mod drift;
mod grid;
mod haunts;
mod trail;

use weldscope_frames::Size;

use self::clutter::Clutter;
use self::drift::Drift;
use self::haunts::Haunts;
use self::trail::{Motion, Trail};
use crate::method::Blob;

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
            haunts: Haunts::new(size),
            clutter: Clutter::new(size),
            drift: Drift::default(),
        }
    }

    /// Takes the next frame's spatters, and tells of each whether it flies.
    pub fn sift(&mut self, spatters: &[Blob]) -> Vec<bool> {
        self.frame = self.frame.wrapping_add(1);
        let trails = trail::follow(&mut self.trails, spatters, self.frame);
        let motions: Vec<Motion> = trails.iter().map(Trail::motion).collect();
        let flies = |((blob, trail), motion): ((&Blob, &Trail), &Motion)| match *motion {
            Motion::Resting => false,
            _ if self.drift.carries(trail) => false,
            Motion::Unknown => {
                !self.haunts.is_haunted(&blob.shape, self.frame) && !self.clutter.explains(&blob.shape, self.frame)
            }
            Motion::Steady => true,
        };
        let verdicts: Vec<bool> = spatters.iter().zip(&trails).zip(&motions).map(flies).collect();

        for (((blob, trail), motion), &flies) in spatters.iter().zip(&trails).zip(&motions).zip(&verdicts) {
            match *motion {
                Motion::Steady => self.drift.learn(trail),
                _ => self.haunts.add(&blob.shape, self.frame),
            }
            if !flies {
                self.clutter.add(&blob.shape, self.frame);
            }
        }
        self.trails.extend(trails);
        self.trails.sort_by(|a, b| a.place()[1].total_cmp(&b.place()[1]));
        verdicts
    }
}
