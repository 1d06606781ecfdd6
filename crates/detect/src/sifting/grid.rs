//! What is remembered of each part of the frame.

use weldscope_frames::Size;

/// The frames that are remembered.
pub(super) const MEMORY: u32 = u32::BITS;

/// A number that fades with time. What is added in each frame sums to that of the whole memory.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fading {
    last: u32,
    value: f32,
}

impl Fading {
    pub fn at(self, frame: u32) -> f32 {
        self.value * (1.0 - frame.wrapping_sub(self.last) as f32 / MEMORY as f32).max(0.0)
    }

    pub fn add(&mut self, frame: u32, value: f32) {
        *self = Self { last: frame, value: self.at(frame) + value };
    }
}

/// Square cells over a frame, with one to spare on each side.
#[derive(Clone, Debug)]
pub(super) struct Grid<T> {
    side: f32,
    columns: usize,
    cells: Vec<T>,
}

impl<T: Clone + Default> Grid<T> {
    pub fn new(size: Size, side: f32) -> Self {
        let [columns, rows] = [size.width(), size.height()].map(|pixels| (pixels as f32 / side) as usize + 3);
        Self { side, columns, cells: vec![T::default(); columns * rows] }
    }

    fn index(&self, [x, y]: [f32; 2], shift: f32) -> usize {
        (y / self.side + shift) as usize * self.columns + (x / self.side + shift) as usize
    }

    pub fn own(&mut self, place: [f32; 2]) -> &mut T {
        let index = self.index(place, 1.0);
        &mut self.cells[index]
    }

    /// The square of four that has a place nearest its middle.
    pub fn round(&self, place: [f32; 2]) -> impl Iterator<Item = &T> {
        let first = self.index(place, 0.5);
        [0, 1, self.columns, self.columns + 1].into_iter().map(move |offset| &self.cells[first + offset])
    }
}
