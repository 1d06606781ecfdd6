use std::ops::Range;

use weldscope_detect::Features;

use crate::{Error, Result, Rig};

/// Labelled welds from one rig.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// Where the features came from.
    pub rig: Rig,
    /// The names of what was measured.
    pub defects: Vec<String>,
    /// The welds.
    pub welds: Vec<Weld>,
}

/// One weld's features and cross-sections.
#[derive(Clone, Debug)]
pub struct Weld {
    /// Its name in the labels.
    pub name: String,
    /// Every frame of its file.
    pub frames: Vec<Features>,
    /// Its cuts, in welding order.
    pub cuts: Vec<Cut>,
    /// The laser's settings, if known.
    pub process: Option<Process>,
}

/// One cross-section.
#[derive(Clone, Debug)]
pub struct Cut {
    /// The frame at which it was welded. If any cut of a weld has none, they share the weld equally.
    pub frame: Option<usize>,
    /// Each defect's size in mm.
    pub sizes: Vec<f64>,
}

/// The laser's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Process {
    /// The welding speed.
    pub speed_mm_s: f64,
    /// The laser power.
    pub power_w: f64,
}

/// A window with its label.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// Its first frame in the file.
    pub start: usize,
    /// Its frames.
    pub frames: &'a [Features],
    /// The sizes at its cut.
    pub sizes: &'a [f64],
}

impl Weld {
    /// From the first frame with a zone to the last.
    pub fn extent(frames: &[Features]) -> Range<usize> {
        match (frames.iter().position(Features::has_zone), frames.iter().rposition(Features::has_zone)) {
            (Some(first), Some(last)) => first..last + 1,
            _ => 0..0,
        }
    }

    /// The frames that each cut stands for: those nearest to it, or an equal share.
    pub fn parts(&self) -> impl Iterator<Item = (Range<usize>, &Cut)> {
        let (weld, cuts) = (Self::extent(&self.frames), &self.cuts);
        let placed: Option<Vec<usize>> = cuts.iter().map(|cut| cut.frame).collect();
        let border = move |index: usize| {
            if index == 0 {
                weld.start
            } else if index == cuts.len() {
                weld.end
            } else if let Some(frames) = &placed {
                frames[index - 1].midpoint(frames[index]).clamp(weld.start, weld.end)
            } else {
                weld.start + index * (weld.len() / cuts.len())
            }
        };
        cuts.iter().enumerate().map(move |(index, cut)| (border(index)..border(index + 1), cut))
    }

    /// Windows from the start of each part, `stride` apart, that never cross into the next part.
    /// A stride of 0 counts as 1.
    pub fn samples(&self, window: usize, stride: usize) -> impl Iterator<Item = Sample<'_>> {
        self.parts().flat_map(move |(part, cut)| {
            let starts = (part.start..(part.end + 1).saturating_sub(window)).step_by(stride.max(1));
            starts.map(move |start| Sample { start, frames: &self.frames[start..start + window], sizes: &cut.sizes })
        })
    }

    /// The windows that it is scored on.
    pub fn evaluation_samples(&self, window: usize) -> impl Iterator<Item = Sample<'_>> {
        self.samples(window, window / 2)
    }

    /// Checks that every cut has a size for each of some defects.
    pub(super) fn check_sizes(&self, defects: usize) -> Result<()> {
        if self.cuts.iter().any(|cut| cut.sizes.len() < defects) {
            return Err(Error::Data(format!("a cut of {} lacks the size of a defect", self.name)));
        }
        Ok(())
    }

    /// The largest size of a defect at any cut.
    pub fn worst(&self, defect: usize) -> f64 {
        self.cuts.iter().map(|cut| cut.sizes[defect]).fold(0.0, f64::max)
    }
}
