//! What the host does with the boxes of either back end. It reads only the pixels in and near them.

use weldscope_frames::Frame;

use super::drops::{self, DropSearch, Patch};
use super::pool::{Outline, core_level};
use super::{Blob, Corrected, Detection, Plan, Pool, Shape, peaks, surroundings};

/// What a back end found beside the zone.
pub(crate) enum Spots<'a> {
    /// The components of the paper's mask.
    Boxes(Vec<Blob>),
    /// The patches of a search for drops.
    Patches(&'a DropSearch, &'a mut [Patch]),
}

/// One thread's scratch space.
#[derive(Debug, Default)]
pub(crate) struct Finisher {
    outline: Outline,
    counts: Vec<i32>,
}

impl Finisher {
    /// The frame must have been repaired.
    pub fn finish(&mut self, plan: &Plan, frame: Frame<'_>, zone: Option<Blob>, spots: Spots<'_>) -> Detection {
        let (view, rect) = (Corrected::new(plan, frame), zone.map(|zone| zone.rect));
        self.outline.trace(plan, frame, rect);
        let spatters = match spots {
            Spots::Boxes(mut spatters) => {
                spatters.sort_unstable_by_key(|blob| blob.rect);
                peaks::confirm(plan, frame, &mut spatters);
                spatters
                    .iter_mut()
                    .for_each(|blob| blob.shape = Shape::measure(view, blob.rect, None, &mut self.counts));
                spatters
            }
            Spots::Patches(search, patches) => drops::select((plan, search), view, rect, &self.outline, patches),
        };
        let outline = Some(&self.outline).filter(|outline| !outline.runs().is_empty());
        Detection {
            zone,
            spatters,
            pool: outline.filter(|_| !plan.setup.outside_light).map(|outline| Pool::measure(plan, frame, outline)),
            core_level: outline
                .zip(plan.setup.core_pixels)
                .map(|(outline, pixels)| core_level(frame, outline, pixels as usize)),
            surroundings: plan.setup.core_pixels.map(|_| surroundings::level(plan, view)),
        }
    }
}
