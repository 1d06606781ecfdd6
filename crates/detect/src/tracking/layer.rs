//! One frame's spots, and the search among them.

use weldscope_frames::Encoding;

use crate::distance::squared_distance;
use crate::method::Blob;

/// A spatter's box in one frame, which may or may not join a track.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub at: [f32; 2],
    pub peak: f32,
    pub blob: Blob,
    pub particle: Option<u64>,
}

/// A spot that had no track when last looked at.
#[derive(Clone, Copy, Debug)]
pub(super) struct FreeSpot {
    pub at: [f32; 2],
    pub index: usize,
}

/// A free spot that a search found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nearby {
    pub index: usize,
    pub squared_distance: f32,
}

/// One frame's spots.
#[derive(Debug, Default)]
pub(super) struct Layer {
    pub spots: Vec<Spot>,
    /// Sorted by `y`.
    pub free: Vec<FreeSpot>,
    /// The same before any was taken.
    all: Vec<FreeSpot>,
}

impl Layer {
    /// It must be empty.
    pub fn fill(&mut self, spatters: &[Blob], encoding: Encoding) {
        self.spots.extend(spatters.iter().map(|&blob| Spot {
            at: blob.shape.centre,
            peak: blob.peak_value(encoding) as f32,
            blob,
            particle: None,
        }));
        self.free.extend(self.spots.iter().enumerate().map(|(index, spot)| FreeSpot { at: spot.at, index }));
        self.free.sort_by(|a, b| a.at[1].total_cmp(&b.at[1]));
        self.all.clone_from(&self.free);
    }

    /// The free spots within a radius.
    pub fn near(&self, at: [f32; 2], radius: f32) -> impl Iterator<Item = Nearby> {
        near(&self.free, at, radius)
    }

    /// The number of spots within a radius, but for those of one particle.
    pub fn others_near(&self, at: [f32; 2], radius: f32, particle: u64) -> usize {
        near(&self.all, at, radius).filter(|near| self.spots[near.index].particle != Some(particle)).count()
    }

    /// The nearest free spot within a radius.
    pub fn nearest(&self, at: [f32; 2], radius: f32) -> Option<Nearby> {
        self.near(at, radius).min_by(|a, b| a.squared_distance.total_cmp(&b.squared_distance))
    }

    pub fn drop_taken(&mut self) {
        self.free.retain(|spot| self.spots[spot.index].particle.is_none());
    }
}

fn near(sorted: &[FreeSpot], [x, y]: [f32; 2], radius: f32) -> impl Iterator<Item = Nearby> {
    let band = &sorted[sorted.partition_point(|spot| spot.at[1] < y - radius)..];
    let band = band.iter().take_while(move |spot| spot.at[1] <= y + radius);
    band.map(move |spot| Nearby { index: spot.index, squared_distance: squared_distance(spot.at, [x, y]) })
        .filter(move |spot| spot.squared_distance <= radius * radius)
}
