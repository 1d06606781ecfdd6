//! The CPU back end: a screen rules out nearly every pixel, and the exact filter and the labelling see the rest.

mod bitmap;
mod label;
mod lanes;
mod rise_mask;
mod screen;
mod spatter_mask;

use std::cmp::Reverse;
use std::fmt;

use fearless_simd::{Level, dispatch, prelude::*};
use weldscope_frames::{Frame, Frames, Supply};

use self::bitmap::Bitmap;
use self::label::Labeller;
use self::rise_mask::RiseMask;
use self::screen::Screen;
use self::spatter_mask::Kernel;

use crate::Result;
use crate::method::{Blob, Detection, Plan, Rect, Region, Stages, peaks};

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

    /// Detects on this thread with no screen and no vector code, filtering every pixel in all four directions.
    pub fn detect_plainly(plan: &Plan, frames: Frames<'_>) -> Result<Vec<Detection>> {
        plan.check(frames)?;
        let (mut copy, mut mask, mut labeller, width) =
            (Vec::new(), Bitmap::new(plan.size), Labeller::default(), plan.size.width());
        let (Region { columns, rows }, zone_from) = (&plan.region, plan.least_zone_count());
        let detect = |frame: Frame<'_>| {
            let (stages, frame) = (Stages::new(plan, frame), plan.stuck.repaired(frame, &mut copy));
            let mut label = |is_set: &dyn Fn(usize) -> bool| {
                for y in rows.clone() {
                    columns.clone().filter(|x| is_set(y * width + x)).for_each(|x| mask.set(x, y, 1));
                }
                Vec::from_iter(labeller.take_boxes(&mut mask)).into_iter()
            };
            let zone = select_zone(plan, label(&|index| zone_from.is_some_and(|from| frame.count(index) >= from)));
            let mut found = select_spatters(plan, frame, zone, label(&|index| stages.mask[index]));
            peaks::confirm(plan, frame, &mut found.spatters);
            found
        };
        Ok(frames.iter().map(detect).collect())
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
        dispatch!(self.level, simd => spatter_mask::fill(simd, kernel, (screen, rises.as_ref()), (frame.words, zone), mask));
        lap("filter");
        let mut found = select_spatters(plan, frame, zone, labeller.take_boxes(mask));
        peaks::confirm(plan, frame, &mut found.spatters);
        lap("spatters");
        Ok(found)
    }
}

/// One thread's scratch space.
struct Worker {
    copy: Vec<u16>,
    screen: Screen,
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

fn select_zone(plan: &Plan, boxes: impl Iterator<Item = Rect>) -> Option<Rect> {
    boxes.min_by_key(|rect| (Reverse(rect.area()), *rect)).filter(|rect| rect.area() >= plan.setup.zone_min_area)
}

fn select_spatters(plan: &Plan, frame: Frame<'_>, zone: Option<Rect>, boxes: impl Iterator<Item = Rect>) -> Detection {
    let mut spatters: Vec<Blob> = boxes
        .filter(|rect| u32::from(rect.w.max(rect.h)) <= plan.setup.spatter_max_side && !plan.excludes(zone, *rect))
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
