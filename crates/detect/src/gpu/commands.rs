//! The steps that one submission is made of.

use std::ops::Range;
use std::sync::Mutex;

use weldscope_frames::{Frames, map_indexes};
use weldscope_shaders::{Grid, Purpose, STAGES, Stage, WORKGROUP};

use super::buffers::{Buffers, COUNT_BYTES, Capacity, Slot, frame_bytes, mask_words};
use super::device::failed;
use super::pipelines::Pipelines;
use crate::Result;
use crate::method::Plan;
use crate::method::drops::{LEVELS, cells_before};

/// One submission's commands, as they are encoded.
pub(super) struct Commands<'a> {
    encoder: wgpu::CommandEncoder,
    pipelines: &'a Pipelines,
    buffers: &'a Buffers,
    slot: &'a Slot,
    /// Which frames of the batch it is for.
    pub frames: Range<usize>,
}

impl<'a> Commands<'a> {
    pub fn new(
        device: &wgpu::Device,
        pipelines: &'a Pipelines,
        buffers: &'a Buffers,
        slot: &'a Slot,
        frames: Range<usize>,
    ) -> Self {
        Self { encoder: device.create_command_encoder(&Default::default()), pipelines, buffers, slot, frames }
    }

    /// Sends up its own frames of a batch.
    pub fn upload(&mut self, plan: &Plan, batch: Frames<'_>) -> Result<()> {
        let staging = &self.slot.staging;
        fill(staging, plan, batch.slice(self.frames.clone()))?;
        self.copy_frames(staging, 0);
        Ok(())
    }

    /// Takes its frames from a buffer that [`fill`] has filled, from that buffer's `first` frame on.
    pub fn copy_frames(&mut self, source: &wgpu::Buffer, first: usize) {
        let bytes = |frames: usize| frames as u64 * frame_bytes(self.buffers.capacity.size) as u64;
        self.encoder.copy_buffer_to_buffer(source, bytes(first), &self.buffers.pixels, 0, bytes(self.frames.len()));
    }

    /// Takes the frames through all stages, and brings the results back.
    pub fn run_stages(&mut self) {
        self.clear();
        self.dispatch(0..STAGES.len(), &Default::default());
        self.read_back();
    }

    /// Clears what the stages only add to: the masks, and the count of spatters.
    pub fn clear(&mut self) {
        self.encoder.clear_buffer(&self.buffers.masks, 0, None);
        self.encoder.clear_buffer(&self.buffers.results, 0, Some(COUNT_BYTES as u64));
    }

    /// Runs some stages in one pass.
    pub fn dispatch(&mut self, stages: Range<usize>, pass: &wgpu::ComputePassDescriptor<'_>) {
        let mut pass = self.encoder.begin_compute_pass(pass);
        pass.set_bind_group(0, &self.buffers.bind_group, &[]);
        let Capacity { size, has_levels, .. } = self.buffers.capacity;
        let words = mask_words(size) as u32;
        for stage in stages.filter(|&stage| runs(&STAGES[stage], has_levels)) {
            let (invocations, masks) = match STAGES[stage].grid {
                Grid::Quads => (8 * words, 1),
                Grid::WordsOfBothMasks => (words, 2),
                Grid::Words => (words, 1),
                Grid::Frames => (WORKGROUP, 1),
                Grid::CellsOf(level) => ((cells_before(size, level + 1) - cells_before(size, level)) as u32, 1),
                Grid::Cells => (cells_before(size, LEVELS) as u32, 1),
            };
            pass.set_pipeline(&self.pipelines.stages[stage]);
            pass.dispatch_workgroups(invocations.div_ceil(WORKGROUP), self.frames.len() as u32, masks);
        }
    }

    /// Copies the results to where the host can read them.
    pub fn read_back(&mut self) {
        self.encoder.copy_buffer_to_buffer(&self.buffers.results, 0, &self.slot.readback, 0, None);
    }

    pub fn finish(self) -> wgpu::CommandBuffer {
        self.encoder.finish()
    }
}

/// Whether a plan needs a stage.
pub(super) fn runs(stage: &Stage, finds_drops: bool) -> bool {
    stage.purpose != if finds_drops { Purpose::Filter } else { Purpose::Drops }
}

/// Copies repaired frames into a mapped buffer, on every thread, since one cannot keep up with a GPU's bus.
pub(super) fn fill(buffer: &wgpu::Buffer, plan: &Plan, frames: Frames<'_>) -> Result<()> {
    let stride = frame_bytes(plan.size);
    let mut view = buffer.get_mapped_range_mut(..(frames.len() * stride) as u64).map_err(failed)?;
    let mut rest = view.slice(..);
    let targets: Vec<_> = (0..frames.len()).map(|_| Mutex::new(rest.split_off(..stride))).collect();
    map_indexes(frames.len(), Vec::new, |scratch, index| {
        let bytes: &[u8] = bytemuck::cast_slice(plan.stuck.repaired(frames.get(index), scratch).words);
        let target = targets[index].lock().ok()?.take();
        target.map(|target| target.into_slice(..bytes.len()).copy_from_slice(bytes))
    });
    Ok(())
}
