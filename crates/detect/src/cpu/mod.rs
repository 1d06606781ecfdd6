//! The CPU back end: a screen rules out nearly every pixel, and the exact filter and the labelling see the rest.

mod bitmap;
mod boxes;
mod drops;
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
use self::drops::PatchFinder;
use self::kernel::Kernel;
use self::label::Labeller;
use self::rise_mask::RiseMask;
use self::screen::Screen;
use crate::Result;
use crate::method::drops::{DropSearch, Patch};
use crate::method::{Blob, Detection, Finisher, Plan, Spots, Stages};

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
        let search = Search::new(plan);
        let detections = frames.map(
            || Worker::new(plan, self),
            |worker, frame| self.detect_frame(plan, &search, worker, frame, &mut |_| {}),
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
        let (search, mut worker) = (Search::new(plan), Worker::new(plan, self));
        frames.iter().map(|frame| self.detect_frame(plan, &search, &mut worker, frame, &mut lap)).collect()
    }

    /// One frame's response and mask under any plan, for viewing.
    pub fn stages(&self, plan: &Plan, frame: Frame<'_>) -> Stages {
        let Some(search) = DropSearch::new(plan) else { return Stages::new(plan, frame) };
        let mut scratch = Vec::new();
        let frame = plan.stuck.repaired(frame, &mut scratch);
        dispatch!(self.level, simd => drops::stages(simd, plan, &search, frame))
    }

    /// All patches of one frame, which must have been repaired.
    pub(crate) fn patches(&self, search: &DropSearch, floors: &[u16], frame: Frame<'_>) -> Vec<Patch> {
        let mut finder = PatchFinder::new(search, frame.size);
        dispatch!(self.level, simd => drops::find(simd, &mut finder, search, floors, frame));
        finder.patches
    }

    /// Not generic, so that it is compiled here, for speed, even where its caller is compiled for size.
    fn detect_frame(
        &self,
        plan: &Plan,
        search: &Search<'_>,
        Worker { copy, screen, rises, mask, labeller, patches, finisher }: &mut Worker,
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
        let spots = match search {
            Search::Filter(kernel) => {
                let rises = rises.as_ref();
                dispatch!(self.level, simd => spatter_mask::fill(simd, kernel, screen, rises, frame.words, zone, mask));
                lap("filter");
                select_spatters(plan, frame, zone, labeller.take_boxes(mask))
            }
            Search::Drops { search, floors } => {
                let finder = patches.get_or_insert_with(|| PatchFinder::new(search, plan.size));
                dispatch!(self.level, simd => drops::find(simd, finder, search, floors, frame));
                Spots::Patches(search, &mut finder.patches)
            }
        };
        lap("spatters");
        let found = finisher.finish(plan, frame, zone.map(|rect| Blob::measure(frame, rect)), spots);
        lap("shapes");
        Ok(found)
    }
}

/// How a plan finds spatter. All threads share it.
enum Search<'a> {
    Filter(Kernel<'a>),
    Drops { search: DropSearch, floors: Vec<u16> },
}

impl<'a> Search<'a> {
    fn new(plan: &'a Plan) -> Self {
        match DropSearch::new(plan) {
            Some(search) => Self::Drops { floors: search.floors(plan), search },
            None => Self::Filter(Kernel::new(plan)),
        }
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
    patches: Option<PatchFinder>,
    finisher: Finisher,
}

impl Worker {
    fn new(plan: &Plan, cpu: &Cpu) -> Self {
        Self {
            copy: Vec::new(),
            screen: Screen::new(plan),
            rises: RiseMask::new(plan, cpu.vector_bits() / 16),
            mask: Bitmap::new(plan.size),
            labeller: Labeller::default(),
            patches: None,
            finisher: Finisher::default(),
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
