//! Where many spots do not fly, as on a nozzle's rim or a rough bead, a new one that is no brighter is one of them.

use weldscope_frames::Size;

use super::grid::{Fading, Grid};
use crate::method::Shape;

/// A neighbourhood is two cells of this many pixels a side.
const SIDE: f32 = 12.0;
/// It is cluttered by this many sightings within the memory.
const LEAST_SIGHTINGS: f32 = 8.0;
/// A spot stands out from them if it is this many times as high as their mean.
const STANDING_OUT: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    sightings: Fading,
    heights: Fading,
}

#[derive(Clone, Debug)]
pub(super) struct Clutter(Grid<Cell>);

impl Clutter {
    pub fn new(size: Size) -> Self {
        Self(Grid::new(size, SIDE))
    }

    /// Takes in a spot that does not fly.
    pub fn add(&mut self, shape: &Shape, frame: u32) {
        let cell = self.0.own(shape.centre);
        cell.sightings.add(frame, 1.0);
        cell.heights.add(frame, shape.height);
    }

    pub fn explains(&self, shape: &Shape, frame: u32) -> bool {
        let sum = |part: fn(&Cell) -> Fading| self.0.round(shape.centre).map(|cell| part(cell).at(frame)).sum::<f32>();
        let sightings = sum(|cell| cell.sightings);
        sightings > LEAST_SIGHTINGS && shape.height * sightings < STANDING_OUT * sum(|cell| cell.heights)
    }
}
