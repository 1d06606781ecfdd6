//! The CPU back end: a screen rules out nearly every pixel, and the exact filter and the labelling see the rest.

mod bitmap;
mod label;
mod masks;

use std::cmp::Reverse;
use std::fmt;

use fearless_simd::{Level, dispatch, prelude::*};
use weldscope_frames::{Frame, Supply};

use self::label::Labeller;
use self::masks::Masks;

use crate::{Blob, Detection, Plan, Rect, Result};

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
        let scratch = || (Vec::new(), Masks::new(plan), Labeller::default());
        let detections = frames.map(scratch, |(copy, masks, labeller), frame| {
            plan.check(frame.into())?;
            let frame = plan.stuck.repaired(frame, copy);
            dispatch!(self.level, simd => masks::fill(simd, masks, frame.words));
            Ok(select(plan, frame, masks, labeller))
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

fn select(plan: &Plan, frame: Frame<'_>, masks: &mut Masks, labeller: &mut Labeller) -> Detection {
    let setup = &plan.setup;
    let largest = labeller.take_boxes(&mut masks.zone).min_by_key(|rect| (Reverse(rect.area()), *rect));
    let zone = largest.filter(|rect| rect.area() >= setup.zone_min_area);
    let is_excluded = |rect: &Rect| {
        let apart = |zone: Rect, axis: usize| u32::from(zone.centre()[axis].abs_diff(rect.centre()[axis]));
        zone.is_some_and(|zone| apart(zone, 0).pow(2) + apart(zone, 1).pow(2) <= setup.exclusion_radius.pow(2))
    };
    let mut spatters: Vec<Blob> = labeller
        .take_boxes(&mut masks.spatter)
        .filter(|rect| u32::from(rect.w.max(rect.h)) <= setup.spatter_max_side && !is_excluded(rect))
        .map(|rect| measure(frame, rect))
        .collect();
    spatters.sort_unstable_by_key(|blob| blob.rect);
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
