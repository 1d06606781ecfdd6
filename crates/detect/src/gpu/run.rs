//! One batch's way through the device: up, through the stages, and back, with several submissions under way at once.

use std::collections::VecDeque;

use futures_channel::oneshot;
use weldscope_frames::{Frames, map_indexes};
use weldscope_shaders::{Grid, STAGES, WORKGROUP};

use super::buffers::{Buffers, Capacity, Slot, frame_bytes, mask_words};
use super::shared::{Params, Record};
use super::{Gpu, failed};
use crate::Result;
use crate::method::{Detection, Plan};

/// Submissions under way at once, so that the host fills one while the device works on another.
const IN_FLIGHT: usize = 3;

/// How a batch is run. All but the first serve measurement.
#[derive(Clone, Copy)]
#[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a browser measures only the whole"))]
pub(super) enum Mode<'a> {
    Usual,
    /// The frames are in this buffer on the device already.
    Resident(&'a wgpu::Buffer),
    UploadOnly,
    /// Each stage's start and end go into these queries.
    Timed(&'a wgpu::QuerySet),
}

type Mapped = oneshot::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>;

struct Submission {
    frames: usize,
    index: Option<wgpu::SubmissionIndex>,
    slot: Slot,
    mapped: [Mapped; 2],
}

pub(super) fn map(buffer: &wgpu::Buffer, mode: wgpu::MapMode) -> Mapped {
    let (sender, mapped) = oneshot::channel();
    buffer.map_async(mode, .., move |outcome| drop(sender.send(outcome)));
    mapped
}

/// Copies repaired frames into a mapped buffer, on every thread, since one cannot keep up with a GPU's bus.
pub(super) fn fill(buffer: &wgpu::Buffer, plan: &Plan, frames: Frames<'_>) -> Result<()> {
    let stride = frame_bytes(plan.size);
    let mut view = buffer.get_mapped_range_mut(..(frames.len() * stride) as u64).map_err(failed)?;
    let mut rest = view.slice(..);
    let targets: Vec<_> = (0..frames.len()).map(|_| std::sync::Mutex::new(rest.split_off(..stride))).collect();
    map_indexes(frames.len(), Vec::new, |scratch, index| {
        let bytes: &[u8] = bytemuck::cast_slice(plan.stuck.repaired(frames.get(index), scratch).words);
        let target = targets[index].lock().ok()?.take();
        target.map(|target| target.into_slice(..bytes.len()).copy_from_slice(bytes))
    });
    Ok(())
}

impl Gpu {
    /// Adds the frames that `done` still lacks. If the spatters overflow, it stops and says how many there were.
    pub(super) async fn run(
        &self,
        (plan, frames, mode): (&Plan, Frames<'_>, Mode<'_>),
        buffers: &mut Buffers,
        done: &mut Vec<Detection>,
    ) -> Result<Option<usize>> {
        let capacity = buffers.capacity;
        let params = Params::new(plan, capacity.frames, capacity.spatters);
        self.queue.write_buffer(&buffers.params, 0, bytemuck::bytes_of(&params));
        if let Some(offsets) = plan.offsets.as_ref().filter(|_| buffers.offsets != plan.offsets) {
            let in_pairs = [offsets, &[0][..offsets.len() % 2]].concat();
            self.queue.write_buffer(&buffers.pattern, 0, bytemuck::cast_slice(&in_pairs));
            buffers.offsets.clone_from(&plan.offsets);
        }
        let mut starts = (done.len()..frames.len()).step_by(capacity.frames);
        let mut in_flight = VecDeque::new();
        loop {
            for start in starts.by_ref().take(IN_FLIGHT - in_flight.len()) {
                let (part, slot) =
                    (frames.slice(start..frames.len().min(start + capacity.frames)), buffers.slot(&self.device));
                if !matches!(mode, Mode::Resident(_)) {
                    fill(&slot.staging, plan, part)?;
                }
                in_flight.push_back(self.submit(start..start + part.len(), mode, buffers, slot));
            }
            let Some(Submission { frames, index, slot, mapped }) = in_flight.pop_front() else { return Ok(None) };
            // A browser polls by itself.
            if !cfg!(target_arch = "wasm32") {
                self.device.poll(wgpu::PollType::Wait { submission_index: index, timeout: None }).map_err(failed)?;
            }
            for mapped in mapped {
                mapped.await.map_err(failed)?.map_err(failed)?;
            }
            let overflow = match mode {
                Mode::UploadOnly => {
                    done.resize(done.len() + frames, Detection::default());
                    None
                }
                _ => collect(&slot.readback.get_mapped_range(..).map_err(failed)?, frames, capacity, done)?,
            };
            buffers.recycle(slot);
            if overflow.is_some() {
                return Ok(overflow);
            }
        }
    }

    fn submit(&self, frames: std::ops::Range<usize>, mode: Mode<'_>, buffers: &Buffers, slot: Slot) -> Submission {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let stride = frame_bytes(buffers.capacity.size) as u64;
        let (source, offset) = match mode {
            Mode::Resident(all) => (all, frames.start as u64 * stride),
            _ => (&slot.staging, 0),
        };
        slot.staging.unmap();
        encoder.copy_buffer_to_buffer(source, offset, &buffers.pixels, 0, frames.len() as u64 * stride);
        if !matches!(mode, Mode::UploadOnly) {
            encoder.clear_buffer(&buffers.masks, 0, None);
            encoder.clear_buffer(&buffers.results, 0, Some(size_of::<u32>() as u64));
            // Timestamps are portable only at the ends of a pass.
            let per_pass = if matches!(mode, Mode::Timed(_)) { 1 } else { STAGES.len() };
            for first in (0..STAGES.len()).step_by(per_pass) {
                self.encode_pass(&mut encoder, first..first + per_pass, frames.len(), mode, buffers);
            }
            encoder.copy_buffer_to_buffer(&buffers.results, 0, &slot.readback, 0, None);
        }
        let index = self.queue.submit([encoder.finish()]);
        let mapped = [map(&slot.staging, wgpu::MapMode::Write), map(&slot.readback, wgpu::MapMode::Read)];
        Submission { frames: frames.len(), index, slot, mapped }
    }

    fn encode_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        stages: std::ops::Range<usize>,
        frames: usize,
        mode: Mode<'_>,
        buffers: &Buffers,
    ) {
        let timestamp_writes = match mode {
            Mode::Timed(query_set) => Some(wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(2 * stages.start as u32),
                end_of_pass_write_index: Some(2 * stages.start as u32 + 1),
            }),
            _ => None,
        };
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_bind_group(0, &buffers.bind_group, &[]);
        let words = mask_words(buffers.capacity.size) as u32;
        for stage in stages {
            let (invocations, masks) = match STAGES[stage].grid {
                Grid::Quads => (8 * words, 1),
                Grid::WordsOfBothMasks => (words, 2),
                Grid::Words => (words, 1),
                Grid::Frames => (WORKGROUP, 1),
            };
            pass.set_pipeline(&self.pipelines[stage]);
            pass.dispatch_workgroups(invocations.div_ceil(WORKGROUP), frames as u32, masks);
        }
    }
}

/// Turns one submission's results into detections, unless they overflowed: then it gives the number of spatters.
fn collect(results: &[u8], frames: usize, capacity: Capacity, done: &mut Vec<Detection>) -> Result<Option<usize>> {
    let (count, records) = results.split_at(size_of::<u32>());
    let count = bytemuck::pod_read_unaligned::<u32>(count) as usize;
    if count > capacity.spatters {
        return Ok(Some(count));
    }
    let records = records.chunks_exact(size_of::<Record>()).map(bytemuck::pod_read_unaligned::<Record>);
    let first = done.len();
    done.extend(records.clone().take(frames).map(|zone| Detection { zone: zone.blob(), spatters: Vec::new() }));
    let new = &mut done[first..];
    for record in records.skip(capacity.frames).take(count) {
        let detection =
            new.get_mut(record.frame as usize).ok_or_else(|| failed("it returned a frame that it was not given"))?;
        detection.spatters.extend(record.blob());
    }
    new.iter_mut().for_each(|detection| detection.spatters.sort_unstable_by_key(|blob| blob.rect));
    Ok(None)
}
