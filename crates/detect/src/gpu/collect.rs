//! From a submission's results to each frame's records, and from those to its detection.

use std::ops::ControlFlow;

use weldscope_frames::{Frames, map_indexes};

use super::buffers::{COUNT_BYTES, Capacity};
use super::device::failed;
use super::shared::Record;
use crate::Result;
use crate::method::drops::DropSearch;
use crate::method::{Detection, Finisher, Plan, Spots};

/// A submission that the device has done.
pub(super) struct Finished<'a> {
    pub frames: usize,
    pub capacity: Capacity,
    /// Mapped.
    pub readback: &'a wgpu::Buffer,
}

/// What the shaders found in one frame.
pub(super) struct Found {
    zone: Record,
    /// In no order.
    spots: Vec<Record>,
}

/// Adds a submission's frames. If its spatters overflowed, it breaks with the capacity that they need instead.
pub(super) fn collect(
    Finished { frames, capacity, readback }: Finished<'_>,
    found: &mut Vec<Found>,
) -> Result<ControlFlow<Capacity>> {
    let results = readback.get_mapped_range(..).map_err(failed)?;
    let (count, records) = results.split_at(COUNT_BYTES);
    let count = bytemuck::pod_read_unaligned::<u32>(count) as usize;
    if count > capacity.spatters {
        return Ok(ControlFlow::Break(capacity.grown_for(count)));
    }
    let records = records.chunks_exact(size_of::<Record>()).map(bytemuck::pod_read_unaligned::<Record>);
    let first = found.len();
    found.extend(records.clone().take(frames).map(|zone| Found { zone, spots: Vec::new() }));
    for record in records.skip(capacity.frames).take(count) {
        let of_frame = found[first..].get_mut(record.frame as usize);
        of_frame.ok_or_else(|| failed("it returned a frame that it was not given"))?.spots.push(record);
    }
    Ok(ControlFlow::Continue(()))
}

/// The host does the rest, by the same code as the CPU back end.
pub(super) fn finish(plan: &Plan, frames: Frames<'_>, found: &[Found]) -> Vec<Detection> {
    let search = DropSearch::new(plan);
    map_indexes(frames.len(), <(Finisher, Vec<u16>)>::default, |(finisher, scratch), index| {
        let (frame, Found { zone, spots }) = (plan.stuck.repaired(frames.get(index), scratch), &found[index]);
        let mut patches = Vec::new();
        let spots = if let Some(search) = &search {
            patches.extend(spots.iter().map(|record| record.patch()));
            Spots::Patches(search, &mut patches)
        } else {
            Spots::Boxes(spots.iter().filter_map(|record| record.blob()).collect())
        };
        finisher.finish(plan, frame, zone.blob(), spots)
    })
}
