//! The CPU back end: a screen rules out nearly every pixel, and the exact filter and the labelling see the rest.

mod bitmap;
mod label;
mod lanes;
mod screen;
mod spatter_mask;

use std::cmp::Reverse;
use std::fmt;

use fearless_simd::{Level, dispatch, prelude::*};
use weldscope_frames::{Frame, Supply};

use self::bitmap::Bitmap;
use self::label::Labeller;
use self::screen::Screen;
use self::spatter_mask::Kernel;

use crate::{Blob, Detection, Plan, Rect, Result, peaks};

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
        let scratch = || (Vec::new(), Screen::new(plan), Bitmap::new(plan.size), Labeller::default());
        let detections = frames.map(scratch, |(copy, screen, mask, labeller), frame| {
            plan.check(frame.into())?;
            let frame = plan.stuck.repaired(frame, copy);
            dispatch!(self.level, simd => screen::read(simd, screen, frame, mask));
            let zone = select_zone(plan, labeller.take_boxes(mask));
            dispatch!(self.level, simd => spatter_mask::fill(simd, &kernel, screen, (frame.words, zone), mask));
            Ok(select_spatters(plan, frame, zone, labeller.take_boxes(mask)))
        });
        detections.await?.into_iter().collect()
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

fn select_zone(plan: &Plan, boxes: impl Iterator<Item = Rect>) -> Option<Rect> {
    boxes.min_by_key(|rect| (Reverse(rect.area()), *rect)).filter(|rect| rect.area() >= plan.setup.zone_min_area)
}

fn select_spatters(plan: &Plan, frame: Frame<'_>, zone: Option<Rect>, boxes: impl Iterator<Item = Rect>) -> Detection {
    let mut spatters: Vec<Blob> = boxes
        .filter(|rect| u32::from(rect.w.max(rect.h)) <= plan.setup.spatter_max_side && !plan.excludes(zone, *rect))
        .map(|rect| measure(frame, rect))
        .collect();
    spatters.sort_unstable_by_key(|blob| blob.rect);
    peaks::confirm(plan, frame, &mut spatters);
    Detection { zone: zone.map(|rect| measure(frame, rect)), spatters }
}

fn measure(frame: Frame<'_>, rect: Rect) -> Blob {
    let rows = |rect: Rect| {
        (rect.y..rect.y + rect.h).map(move |y| {
            let words = &frame.words[usize::from(y) * frame.size.width() + usize::from(rect.x)..][..rect.w.into()];
            words.iter().map(move |word| word ^ frame.encoding.flip)
        })
    };
    Blob {
        rect,
        sum: rows(rect.sampling_box()).map(|row| u64::from(row.map(u32::from).sum::<u32>())).sum(),
        peak: rows(rect).fold(0, |peak, row| row.fold(peak, u16::max)),
    }
}
