//! The places where spots turn up again and again, more often than the spatter round them explains.

use weldscope_frames::Size;

use super::grid::{Fading, Grid};
use crate::method::Shape;

/// The sides of the places of small, middling and large spots, whose centres are ever less sure.
const SIDES: [f32; 3] = [2.0, 4.0, 8.0];
/// A spot belongs to the first of those that is at least this share of its width.
const SIDE_PER_WIDTH: f32 = 0.3;
/// A district is this many places a side.
const DISTRICT: usize = 16;
/// A place is haunted by this many earlier spots, and more where chance gives some.
const LEAST_VISITS: f32 = 1.4;
/// The deviations by which the visits must exceed what chance gives.
const DEVIATIONS: f32 = 3.0;

/// The last frames in which a spot was there.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    last: u32,
    /// The lowest is for the last.
    bits: u32,
}

impl Place {
    fn bits_at(self, frame: u32) -> u32 {
        self.bits.unbounded_shl(frame.wrapping_sub(self.last))
    }
}

#[derive(Clone, Debug)]
struct OfSize {
    places: Grid<Place>,
    visits: Grid<Fading>,
}

#[derive(Clone, Debug)]
pub(super) struct Haunts {
    by_size: [OfSize; SIDES.len()],
}

fn size_of(shape: &Shape) -> usize {
    SIDES.iter().position(|&side| side >= SIDE_PER_WIDTH * shape.width).unwrap_or(SIDES.len() - 1)
}

impl Haunts {
    pub fn new(size: Size) -> Self {
        let of_side =
            |side: f32| OfSize { places: Grid::new(size, side), visits: Grid::new(size, DISTRICT as f32 * side) };
        Self { by_size: SIDES.map(of_side) }
    }

    /// Takes in a spot of some frames ago.
    pub fn add(&mut self, shape: &Shape, frame: u32, age: u32) {
        let OfSize { places, visits } = &mut self.by_size[size_of(shape)];
        let place = places.own(shape.centre);
        *place = Place { last: frame, bits: place.bits_at(frame) | 1 << age };
        visits.own(shape.centre).add(frame, 1.0);
    }

    pub fn is_haunted(&self, shape: &Shape, frame: u32) -> bool {
        let OfSize { places, visits } = &self.by_size[size_of(shape)];
        let here = places.round(shape.centre).fold(0, |bits, place| bits | place.bits_at(frame)).count_ones() as f32;
        let by_chance =
            visits.round(shape.centre).map(|visits| visits.at(frame)).sum::<f32>() / (DISTRICT * DISTRICT) as f32;
        here >= LEAST_VISITS + by_chance + DEVIATIONS * by_chance.sqrt()
    }
}
