//! One frame's spots, and the search among them.

use crate::method::Blob;

#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub at: [f32; 2],

    pub peak: f32,
    pub blob: Blob,
    pub particle: Option<u64>,
}

/// One frame's spots.
#[derive(Debug, Default)]
pub(super) struct Layer {
    pub spots: Vec<Spot>,
    /// The place and the index of those that had no track when last looked at, sorted by `y`.
    pub free: Vec<([f32; 2], usize)>,
}

impl Layer {
    /// The free spots within a radius, with their squared distances.
    pub fn near(&self, [x, y]: [f32; 2], radius: f32) -> impl Iterator<Item = (usize, f32)> {
        let band = &self.free[self.free.partition_point(|(at, _)| at[1] < y - radius)..];
        let band = band.iter().take_while(move |(at, _)| at[1] <= y + radius);
        band.map(move |(at, index)| (*index, squared_distance(*at, [x, y])))
            .filter(move |(_, squared)| *squared <= radius * radius)
    }

    pub fn drop_taken(&mut self) {
        self.free.retain(|&(_, index)| self.spots[index].particle.is_none());
    }
}

pub(super) fn squared_distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}
