use super::layer::Spot;
use crate::method::Blob;
use crate::quantile::median_or_zero;

/// The points that a path keeps, so that a track of any length takes the same memory.
const PATH_POINTS: usize = 8;

/// One sighting of a spatter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sighting {
    /// Its frame.
    pub frame: usize,
    /// The same for all sightings of one spatter. A spot that joined no track has a number of its own.
    pub particle: u64,
    /// Its box.
    pub blob: Blob,
}

/// One spatter's flight, in pixels, frames and the file's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// Its number, as in its [`Sighting`]s.
    pub particle: u64,
    /// The first frame that it was seen in.
    pub first_frame: usize,
    /// The last.
    pub last_frame: usize,
    /// The number of frames that it was seen in.
    pub sightings: u32,
    /// Its highest peak.
    pub peak: f32,
    /// Every `2^thinning`th sighting, in half pixels.
    points: [[u16; 2]; PATH_POINTS],
    /// The widths at the same sightings.
    widths: [f32; PATH_POINTS],
    thinning: u8,
    end: [f32; 2],
    sums: Sums,
}

/// Over a track's sightings, for its speed and the line through its peaks. An age is in frames since the first sighting.
#[derive(Clone, Debug, Default, PartialEq)]
struct Sums {
    age: f64,
    age_squared: f64,
    peak: f64,
    age_times_peak: f64,
    /// Of all but the first.
    speed: f64,
}

fn in_pixels(halves: [u16; 2]) -> [f32; 2] {
    halves.map(|halves| f32::from(halves) / 2.0)
}

impl Track {
    pub(super) fn new(particle: u64, frame: usize) -> Self {
        Self {
            particle,
            first_frame: frame,
            last_frame: frame,
            sightings: 0,
            peak: f32::MIN,
            points: Default::default(),
            widths: Default::default(),
            thinning: 0,
            end: [0.0; 2],
            sums: Sums::default(),
        }
    }

    /// `velocity` is its flight's there, which is 0 at the first sighting.
    pub(super) fn push(&mut self, frame: usize, spot: &Spot, [dx, dy]: [f32; 2]) {
        let in_halves = spot.at.map(|at| (2.0 * at + 0.5) as u16);
        if self.sightings >> self.thinning == PATH_POINTS as u32 {
            for index in 1..PATH_POINTS / 2 {
                (self.points[index], self.widths[index]) = (self.points[2 * index], self.widths[2 * index]);
            }
            self.thinning += 1;
        }
        if self.sightings.is_multiple_of(1 << self.thinning) {
            let index = (self.sightings >> self.thinning) as usize;
            (self.points[index], self.widths[index]) = (in_halves, spot.blob.shape.width);
        }
        let (age, peak) = ((frame - self.first_frame) as f64, f64::from(spot.peak));
        self.sums.age += age;
        self.sums.age_squared += age * age;
        self.sums.peak += peak;
        self.sums.age_times_peak += age * peak;
        self.sums.speed += f64::from(dx * dx + dy * dy).sqrt();
        self.last_frame = frame;
        self.end = in_pixels(in_halves);
        self.peak = self.peak.max(spot.peak);
        self.sightings = self.sightings.saturating_add(1);
    }

    /// The same flight between other frames, for a recording whose repeated frames were kept from the tracker.
    pub fn retimed(mut self, first_frame: usize, last_frame: usize) -> Self {
        let stretch = (last_frame - first_frame) as f64 / self.lifetime();
        self.sums.age *= stretch;
        self.sums.age_squared *= stretch * stretch;
        self.sums.age_times_peak *= stretch;
        self.sums.speed /= stretch;
        Self { first_frame, last_frame, ..self }
    }

    /// A few `[x, y]` along its path, with the first and the last.
    pub fn path(&self) -> impl Iterator<Item = [f32; 2]> {
        let before_end = (self.sightings - 1).div_ceil(1 << self.thinning) as usize;
        self.points[..before_end].iter().copied().map(in_pixels).chain([self.end])
    }

    /// The `[x, y]` of its first sighting.
    pub fn start(&self) -> [f32; 2] {
        in_pixels(self.points[0])
    }

    /// The median of its widths across its motion blur, in pixels. The lens's own blur is still in it.
    pub fn diameter(&self) -> f64 {
        let kept = self.sightings.div_ceil(1 << self.thinning) as usize;
        (100.0 * median_or_zero(self.widths[..kept].iter().map(|&width| width.into()))).round() / 100.0
    }

    /// The frames from its first sighting to its last.
    pub fn lifetime(&self) -> f64 {
        (self.last_frame - self.first_frame) as f64
    }

    /// Its mean speed while it was seen, in pixels a frame.
    pub fn speed(&self) -> f64 {
        self.sums.speed / f64::from(self.sightings - 1)
    }

    /// From its first place to its last, in degrees anticlockwise from the picture's right: 90 is up.
    pub fn direction(&self) -> f64 {
        let [x, y] = self.start().map(f64::from);
        (y - f64::from(self.end[1])).atan2(f64::from(self.end[0]) - x).to_degrees().rem_euclid(360.0)
    }

    /// How much its peak falls a frame, by least squares.
    pub fn cooling(&self) -> f64 {
        let Sums { age, age_squared, peak, age_times_peak, .. } = self.sums;
        let n = f64::from(self.sightings);
        (age * peak - n * age_times_peak) / (n * age_squared - age * age)
    }
}
