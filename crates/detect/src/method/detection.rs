use serde::Serialize;
use weldscope_frames::{Encoding, Frame, Size};

use super::{Pool, Shape};

/// A bounding box. Boxes sort by `y`, `x`, `h`, `w`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Rect {
    /// The top row.
    pub y: u16,
    /// The left column.
    pub x: u16,
    /// The height.
    pub h: u16,
    /// The width.
    pub w: u16,
}

impl Rect {
    /// The number of pixels.
    pub fn area(self) -> u32 {
        u32::from(self.w) * u32::from(self.h)
    }

    /// The method's `[x, y]` centre, rounded down to a pixel.
    pub fn centre(self) -> [u16; 2] {
        [self.x + self.w / 2, self.y + self.h / 2]
    }

    /// The `[x, y]` of its middle, where a pixel's own centre is a whole number.
    pub fn middle(self) -> [f32; 2] {
        [(self.x, self.w), (self.y, self.h)].map(|(start, side)| f32::from(start) + f32::from(side - 1) / 2.0)
    }

    /// With some pixels more on each side, as far as a frame has them.
    pub(crate) fn grown(self, by: u16, size: Size) -> Self {
        let span = |start: u16, side: u16, end: usize| {
            let first = start.saturating_sub(by);
            (first, end.min(usize::from(start) + usize::from(side) + usize::from(by)) as u16 - first)
        };
        let ((x, w), (y, h)) = (span(self.x, self.w, size.width()), span(self.y, self.h, size.height()));
        Self { y, x, h, w }
    }

    /// The box round both.
    pub(crate) fn joined(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self { y, x, h: (self.y + self.h).max(other.y + other.h) - y, w: (self.x + self.w).max(other.x + other.w) - x }
    }

    pub(crate) fn contains(self, [x, y]: [u16; 2]) -> bool {
        self.holds(Self { x, y, w: 1, h: 1 })
    }

    /// Whether all of another lies in it.
    pub(crate) fn holds(self, other: Self) -> bool {
        let starts_within = self.x <= other.x && self.y <= other.y;
        starts_within && other.x + other.w <= self.x + self.w && other.y + other.h <= self.y + self.h
    }

    /// Whether any of another lies in it.
    pub(crate) fn meets(self, other: Self) -> bool {
        other.x < self.x + self.w
            && self.x < other.x + other.w
            && other.y < self.y + self.h
            && self.y < other.y + other.h
    }

    /// Where the published data took a level: one pixel back along each odd side, cut to the frame.
    pub fn sampling_box(self) -> Self {
        let moved = |start: u16, side: u16| match start.checked_sub(side % 2) {
            Some(start) => (start, side),
            None => (0, (side - 1).max(1)),
        };
        let ((x, w), (y, h)) = (moved(self.x, self.w), moved(self.y, self.h));
        Self { y, x, h, w }
    }
}

/// A spatter or a welding zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blob {
    /// Its bounding box.
    pub rect: Rect,
    /// The sum of the counts in its sampling box.
    pub sum: u64,
    /// The largest count in its bounding box.
    pub peak: u16,
    /// A spatter's place and size, from its light.
    pub shape: Shape,
}

impl Blob {
    /// With the shape of its box.
    pub fn new(rect: Rect, sum: u64, peak: u16) -> Self {
        Self { rect, sum, peak, shape: Shape::of_box(rect) }
    }

    pub(crate) fn measure(frame: Frame<'_>, rect: Rect) -> Self {
        let rows = |rect: Rect| {
            (rect.y..rect.y + rect.h).map(move |y| {
                let words = &frame.words[usize::from(y) * frame.size.width() + usize::from(rect.x)..][..rect.w.into()];
                words.iter().map(move |word| word ^ frame.encoding.flip)
            })
        };
        let sum = rows(rect.sampling_box()).map(|row| u64::from(row.map(u32::from).sum::<u32>())).sum();
        Self::new(rect, sum, rows(rect).fold(0, |peak, row| row.fold(peak, u16::max)))
    }

    /// The mean value in its sampling box, in the file's units.
    pub fn level(&self, encoding: Encoding) -> f64 {
        encoding.mean(self.sum, self.rect.sampling_box().area().into())
    }

    /// Its largest value, in the file's units.
    pub fn peak_value(&self, encoding: Encoding) -> f64 {
        encoding.value(self.peak.into())
    }
}

/// What one frame shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detection {
    /// The welding zone, while the laser is on.
    pub zone: Option<Blob>,
    /// The spatters, sorted by their boxes.
    pub spatters: Vec<Blob>,
    /// The melt pool round the zone.
    pub pool: Option<Pool>,
    /// The mean value of the pool's hottest pixels, if the setup takes that for the zone's level.
    pub core_level: Option<f64>,
    /// The level of the picture round the weld, if the setup was calibrated on a pool.
    pub surroundings: Option<f32>,
}

impl Detection {
    /// Leaves the spatters that fly, given a [`Sifter`](crate::Sifter)'s answer for each.
    pub fn keep(&mut self, flies: &[bool]) {
        let mut flies = flies.iter();
        self.spatters.retain(|_| flies.next() == Some(&true));
    }
}
