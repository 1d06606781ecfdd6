//! A simulated weld, for illustration and timing. It says nothing about accuracy, and never trains a shipped model.

use std::f32::consts::TAU;
use std::io;
use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, LogNormal, Poisson, StandardNormal};
use weldscope_frames::{ReadAt, Recording, Sample, Size, Source, npy_header};

use crate::error::Result;

const BACKGROUND: f32 = 600.0;
const NOISE: f32 = 7.0;
const FULL_SCALE: f32 = 16383.0;
/// A droplet is too cool to see after this many frames.
const DROPLET_LIFE: usize = 60;
/// Each frame's noise starts at its own place in one long strip.
const NOISE_STARTS: usize = 1 << 15;

/// What a simulation shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scene {
    /// A steady weld.
    Sound,
    /// A weld whose keyhole closes midway for a while: the pool runs hotter and the spatter stops.
    Faulty,
    /// The sensor's noise alone.
    LaserOff,
}

/// The recipe of a simulated recording. Equal recipes give equal frames.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    /// What it shows.
    pub scene: Scene,
    /// The frame size.
    pub size: Size,
    /// The number of frames.
    pub frames: usize,
    /// The rate of spatter, where 1 is usual.
    pub spatter: f32,
    /// Seeds all chance.
    pub seed: u64,
}

impl Simulation {
    /// The frame rate that a simulation stands for.
    pub const FPS: f64 = 150.0;

    /// Ten seconds through a camera like the paper's.
    pub fn new(scene: Scene) -> Self {
        Self { scene, size: Size::PUBLISHED, frames: 1500, spatter: 1.0, seed: 0 }
    }

    /// The recording, whose frames are drawn as they are read.
    pub fn into_recording(self) -> Result<Recording> {
        let mut random = self.random(0);
        let mut normal = |deviation: f32| deviation * random.sample::<f32, _>(StandardNormal);
        let stripes: Vec<f32> = (0..self.size.width()).map(|_| BACKGROUND + normal(12.0)).collect();
        let file = SimulatedFile {
            header: npy_header(self.frames, self.size, Sample::U16),
            sensor: stripes
                .iter()
                .cycle()
                .take(self.size.pixels())
                .map(|stripe| (stripe + normal(NOISE)) as u16)
                .collect(),
            noise: (0..self.size.pixels() + NOISE_STARTS).map(|_| normal(NOISE).round() as i16).collect(),
            simulation: self,
        };
        let size = file.header.len() as u64 + 2 * self.size.pixels() as u64 * self.frames as u64;
        Ok(Recording::open(&Source::new(file, size))?)
    }

    fn random(&self, stream: usize) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(stream as u64);
        random
    }

    fn share(&self, frame: usize) -> f32 {
        frame as f32 / self.frames as f32
    }

    fn is_welding(&self, frame: usize) -> bool {
        self.scene != Scene::LaserOff && (0.03..0.95).contains(&self.share(frame))
    }

    fn is_faulty(&self, frame: usize) -> bool {
        self.scene == Scene::Faulty && (0.48..0.74).contains(&self.share(frame))
    }

    fn pool(&self, frame: usize) -> [f32; 2] {
        let share = self.share(frame);
        [self.size.width() as f32 * (0.16 + 0.68 * share), self.size.height() as f32 * (0.62 - 0.2 * share)]
    }

    /// Everything hot in a frame.
    fn spots(&self, frame: usize) -> Vec<Spot> {
        let mut spots = Vec::new();
        let seam_step = (self.frames / self.size.width()).max(1) * 3;
        for welded in (0..frame).step_by(seam_step).filter(|&welded| self.is_welding(welded)) {
            let warmth = 170.0 * (-4.0 * self.share(frame - welded)).exp() * ((frame - welded) as f32 / 20.0).min(1.0);
            spots.push(Spot { at: self.pool(welded), height: warmth, widths: [2.6, 2.6] });
        }
        for born in (frame.saturating_sub(DROPLET_LIFE)..=frame).filter(|&born| self.is_welding(born)) {
            let (mut random, [x, y], age) = (self.random(born + 1), self.pool(born), (frame - born) as f32);
            let (faulty, flicker) = (self.is_faulty(born), random.random_range(-1.0..1.0f32));
            let plume = [x - 3.0 + 2.0 * flicker, y - 11.0 + random.random_range(-2.0..2.0)];
            if born == frame {
                let usual = if faulty { 6900.0 * (1.0 + 0.25 * flicker) } else { 2750.0 * (1.0 + 0.1 * flicker) };
                // The odd flare sets the recording's range, as in real welds.
                let height = if frame % 190 == 60 { 11_000.0 } else { usual };
                spots.push(Spot { at: [x, y], height, widths: [4.2, 3.4] });
                spots.push(Spot { at: plume, height: 260.0 + 90.0 * flicker, widths: [6.0, 8.0] });
            }
            let bursts = 1.0 + 0.45 * (born as f32 / 37.0).sin();
            let rate = self.spatter * if faulty { 0.015 } else { 0.62 * bursts };
            for _ in 0..Poisson::new(rate).map_or(0.0, |births| births.sample(&mut random)) as usize {
                let ((sine, cosine), speed) = (random.random_range(0.0..TAU).sin_cos(), random.random_range(2.0..9.0));
                let heat = LogNormal::new(6.7, 0.55).map_or(0.0, |heat| heat.sample(&mut random));
                spots.push(Spot {
                    at: [x + speed * cosine * age, y + (speed * sine - 1.5 + 0.04 * age) * age],
                    height: heat * 0.955f32.powf(age) * (age / 3.0).min(1.0),
                    widths: [random.random_range(0.55..0.95); 2],
                });
            }
        }
        spots
    }
}

struct Spot {
    at: [f32; 2],
    height: f32,
    widths: [f32; 2],
}

impl Spot {
    /// The pixels that it reaches along one axis, and its profile over them.
    fn profile(&self, axis: usize, side: usize) -> (Range<usize>, Vec<f32>) {
        let (centre, width) = (self.at[axis], self.widths[axis]);
        let [start, end] = [centre - 4.0 * width, centre + 4.0 * width + 1.0].map(|edge| (edge as usize).min(side));
        (start..end, (start..end).map(|pixel| (-((pixel as f32 - centre) / width).powi(2) / 2.0).exp()).collect())
    }

    fn draw(&self, frame: &mut [u16], size: Size) {
        let ((columns, across), (rows, down)) = (self.profile(0, size.width()), self.profile(1, size.height()));
        for (y, down) in rows.zip(down) {
            for (count, across) in frame[y * size.width()..][columns.clone()].iter_mut().zip(&across) {
                *count = (f32::from(*count) + self.height * down * across + 0.5).min(FULL_SCALE) as u16;
            }
        }
    }
}

/// A [`Simulation`] as a `.npy` file, which takes no memory until it is read.
struct SimulatedFile {
    simulation: Simulation,
    header: Vec<u8>,
    sensor: Vec<u16>,
    noise: Vec<i16>,
}

impl ReadAt for SimulatedFile {
    /// Gives at most the rest of the header, or of one frame.
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        let Some(position) = position.checked_sub(self.header.len() as u64) else {
            return self.header.read_at(position, bytes);
        };
        let frame_bytes = 2 * self.sensor.len() as u64;
        let frame = (position / frame_bytes) as usize;
        if frame >= self.simulation.frames {
            return Ok(0);
        }
        let noise = &self.noise[frame.wrapping_mul(12_347) % NOISE_STARTS..];
        let mut counts: Vec<u16> =
            self.sensor.iter().zip(noise).map(|(count, &noise)| count.wrapping_add_signed(noise)).collect();
        self.simulation.spots(frame).iter().for_each(|spot| spot.draw(&mut counts, self.simulation.size));
        counts.iter_mut().for_each(|count| *count = count.to_le());
        bytemuck::cast_slice::<_, u8>(&counts).read_at(position % frame_bytes, bytes)
    }
}
