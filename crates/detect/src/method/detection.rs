use serde::Serialize;
use weldscope_frames::Encoding;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blob {
    /// Its bounding box.
    pub rect: Rect,
    /// The sum of the counts in its sampling box.
    pub sum: u64,
    /// The largest count in its bounding box.
    pub peak: u16,
}

impl Blob {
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Detection {
    /// The welding zone, while the laser is on.
    pub zone: Option<Blob>,
    /// The spatters, sorted by their boxes.
    pub spatters: Vec<Blob>,
}
