//! The CPU back end: a screen rules out nearly every pixel, and the exact filter and the labelling see the rest.

mod bitmap;
mod boxes;
mod kernel;
mod label;
mod lanes;
mod plain;
mod rise_mask;
mod screen;
mod spatter_mask;

use std::fmt;

use fearless_simd::{Level, dispatch, prelude::*};
use weldscope_frames::{Frame, Frames, Supply};

use self::bitmap::Bitmap;
use self::boxes::{select_spatters, select_zone};
use self::kernel::Kernel;
use self::label::Labeller;
use self::rise_mask::RiseMask;
use self::screen::Screen;
use crate::Result;
use crate::method::{Detection, Plan};

/// The CPU back end. Natively, it spreads frames over rayon's current pool.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    level: Level,
}

impl Default for Cpu {
    fn default() -> Self {
        Self { level: Level::new() }
    }
}

impl Cpu {
    /// One back end for each vector width that this processor can run.
    pub fn every_width() -> Vec<Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let middle = Level::new().as_avx2().map(Level::Avx2);
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let middle = None;
        let mut all: Vec<Self> = [Some(Level::baseline()), middle, Some(Level::new())]
            .into_iter()
            .flatten()
            .map(|level| Self { level })
            .collect();
        all.dedup_by_key(|cpu| cpu.vector_bits());
        all
    }

    /// The width of the vectors in use.
    pub fn vector_bits(&self) -> usize {
        fn bits<S: Simd>(_: S) -> usize {
            8 * S::u8s::LEN
        }
        dispatch!(self.level, simd => bits(simd))
    }

    pub(crate) async fn detect(&self, plan: &Plan, mut frames: impl Supply) -> Result<Vec<Detection>> {
        let kernel = Kernel::new(plan);
        let detections = frames.map(
            || Worker::new(plan, self),
            |worker, frame| self.detect_frame(plan, &kernel, worker, frame, &mut |_| {}),
        );
        detections.await?.into_iter().collect()
    }

    /// Detects on this thread, and calls `lap` with each stage's name as it ends, so that a caller can time them.
    pub fn detect_in_laps(
        &self,
        plan: &Plan,
        frames: Frames<'_>,
        mut lap: impl FnMut(&'static str),
    ) -> Result<Vec<Detection>> {
        let (kernel, mut worker) = (Kernel::new(plan), Worker::new(plan, self));
        frames.iter().map(|frame| self.detect_frame(plan, &kernel, &mut worker, frame, &mut lap)).collect()
    }

    /// Not generic, so that it is compiled here, for speed, even where its caller is compiled for size.
    fn detect_frame(
        &self,
        plan: &Plan,
        kernel: &Kernel<'_>,
        Worker { copy, screen, rises, mask, labeller }: &mut Worker,
        frame: Frame<'_>,
        lap: &mut dyn FnMut(&'static str),
    ) -> Result<Detection> {
        plan.check(frame.into())?;
        let frame = plan.stuck.repaired(frame, copy);
        dispatch!(self.level, simd => screen::read(simd, screen, frame, mask));
        if let Some(rises) = rises {
            dispatch!(self.level, simd => rise_mask::read(simd, rises, frame, plan.offsets.as_deref()));
        }
        lap("screen");
        let zone = select_zone(plan, labeller.take_boxes(mask));
        lap("zone");
        let rises = rises.as_ref();
        dispatch!(self.level, simd => spatter_mask::fill(simd, kernel, screen, rises, frame.words, zone, mask));
        lap("filter");
        let found = select_spatters(plan, frame, zone, labeller.take_boxes(mask));
        lap("spatters");
        Ok(found)
    }
}

/// One thread's scratch space.
struct Worker {
    /// For a frame whose stuck pixels are repaired.
    copy: Vec<u16>,
    screen: Screen,
    /// Where peaks are confirmed, it rules out tiles in place of the screen.
    rises: Option<RiseMask>,
    mask: Bitmap,
    labeller: Labeller,
}

impl Worker {
    fn new(plan: &Plan, cpu: &Cpu) -> Self {
        Self {
            copy: Vec::new(),
            screen: Screen::new(plan),
            rises: RiseMask::new(plan, cpu.vector_bits() / 16),
            mask: Bitmap::new(plan.size),
            labeller: Labeller::default(),
        }
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-bit SIMD", self.vector_bits())?;
        #[cfg(not(target_arch = "wasm32"))]
        match rayon::current_num_threads() {
            1 => f.write_str(", 1 thread")?,
            threads => write!(f, ", {threads} threads")?,
        }
        Ok(())
    }
}
