//! From a submission's results to detections.

use std::ops::ControlFlow;

use super::buffers::{COUNT_BYTES, Capacity};
use super::device::failed;
use super::shared::Record;
use crate::Result;
use crate::method::Detection;

/// A submission that the device has done.
pub(super) struct Finished<'a> {
    pub frames: usize,
    pub capacity: Capacity,
    /// Mapped.
    pub readback: &'a wgpu::Buffer,
}

/// Adds a submission's detections. If its spatters overflowed, it breaks with the capacity that they need instead.
pub(super) fn collect(
    Finished { frames, capacity, readback }: Finished<'_>,
    detections: &mut Vec<Detection>,
) -> Result<ControlFlow<Capacity>> {
    let results = readback.get_mapped_range(..).map_err(failed)?;
    let (count, records) = results.split_at(COUNT_BYTES);
    let count = bytemuck::pod_read_unaligned::<u32>(count) as usize;
    if count > capacity.spatters {
        return Ok(ControlFlow::Break(capacity.grown_for(count)));
    }
    let records = records.chunks_exact(size_of::<Record>()).map(bytemuck::pod_read_unaligned::<Record>);
    let first = detections.len();
    detections.extend(records.clone().take(frames).map(|zone| Detection { zone: zone.blob(), spatters: Vec::new() }));
    let new = &mut detections[first..];
    for record in records.skip(capacity.frames).take(count) {
        let detection =
            new.get_mut(record.frame as usize).ok_or_else(|| failed("it returned a frame that it was not given"))?;
        detection.spatters.extend(record.blob());
    }
    new.iter_mut().for_each(|detection| detection.spatters.sort_unstable_by_key(|blob| blob.rect));
    Ok(ControlFlow::Continue(()))
}
