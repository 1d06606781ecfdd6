//! The parts of the GPU's work on their own, for a benchmark to time.

use std::convert::Infallible;
use std::ops::ControlFlow;

use weldscope_frames::Frames;
use weldscope_shaders::STAGES;
use wgpu::BufferUsages as Usage;

use super::buffers::{buffer, frame_bytes};
use super::commands::{Commands, fill, runs};
use super::device::{Mapping, failed};
use super::{Gpu, check_fit};
use crate::Result;
use crate::method::{Detection, Plan};

/// Each stage's start and end.
const TIMESTAMPS: u32 = 2 * STAGES.len() as u32;

/// Frames that lie in the device's memory.
#[derive(Debug)]
pub struct Resident(wgpu::Buffer);

impl Gpu {
    /// Sets the frames of one submission, as far as the device's limits allow, in place of the usual number.
    pub fn set_batch(&mut self, frames: Option<usize>) {
        self.submission_frames = frames;
        self.buffers = None;
    }

    /// The frames of one submission, in a batch of these.
    pub fn batch_of(&self, frames: Frames<'_>) -> usize {
        self.capacity_for(frames).frames
    }

    /// Copies frames to the device, to stay there.
    pub fn keep(&self, plan: &Plan, frames: Frames<'_>) -> Result<Resident> {
        let bytes = frames.len() * frame_bytes(plan.size);
        if bytes as u64 > self.device.raw.limits().max_buffer_size {
            return Err(failed("it has no buffer large enough for all the frames"));
        }
        let kept = buffer(&self.device.raw, "resident", bytes, Usage::COPY_SRC, true);
        fill(&kept, plan, frames)?;
        kept.unmap();
        self.device.check()?;
        Ok(Resident(kept))
    }

    /// Detects in the frames that were given to [`Self::keep`], with no upload. Each submission's frames are still
    /// copied within the device, and its boxes come back.
    pub async fn detect_resident(
        &mut self,
        plan: &Plan,
        frames: Frames<'_>,
        kept: &Resident,
    ) -> Result<Vec<Detection>> {
        let encode = |commands: &mut Commands<'_>| {
            commands.copy_frames(&kept.0, commands.frames.start);
            commands.run_stages();
            Ok(())
        };
        self.detect_by(plan, frames, encode).await
    }

    /// Sends frames up as detection does, and does nothing with them.
    pub async fn upload_only(&mut self, plan: &Plan, frames: Frames<'_>) -> Result<()> {
        check_fit(plan, frames)?;
        let encode = |commands: &mut Commands<'_>| commands.upload(plan, frames);
        let (capacity, go_on) = (self.capacity_for(frames), ControlFlow::<Infallible>::Continue(()));
        let ControlFlow::Continue(()) = self.submit_all(plan, capacity, 0..frames.len(), encode, |_| Ok(go_on)).await?;
        Ok(())
    }

    /// Each stage's seconds a frame over one submission, by the device's own clock. Not every adapter has one.
    pub async fn stage_seconds(&mut self, plan: &Plan, frames: Frames<'_>) -> Result<Vec<(&'static str, f64)>> {
        if !self.device.raw.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(Vec::new());
        }
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: TIMESTAMPS };
        let queries = self.device.raw.create_query_set(&descriptor);
        let batch = self.batch_of(frames);
        let first = (frames.len() - batch) / 2;
        let middle = frames.slice(first..first + batch);
        let encode = |commands: &mut Commands<'_>| {
            commands.upload(plan, middle)?;
            run_timed_stages(commands, &queries);
            Ok(())
        };
        self.detect_by(plan, middle, encode).await?;

        let seconds_a_tick = f64::from(self.device.queue.get_timestamp_period()) * 1e-9;
        let tick_a_frame = seconds_a_tick / batch as f64;
        let ticks = self.stage_ticks(&queries).await?;
        let timed = STAGES.iter().zip(ticks).filter(|(stage, _)| runs(stage, plan.setup.drop_thresholds.is_some()));
        Ok(timed.map(|(stage, ticks)| (stage.name, ticks as f64 * tick_a_frame)).collect())
    }

    /// Reads how long each stage took.
    async fn stage_ticks(&self, queries: &wgpu::QuerySet) -> Result<Vec<u64>> {
        let bytes = TIMESTAMPS as usize * size_of::<u64>();
        let [resolved, readback] = [Usage::QUERY_RESOLVE | Usage::COPY_SRC, Usage::MAP_READ | Usage::COPY_DST]
            .map(|usage| buffer(&self.device.raw, "timestamps", bytes, usage, false));
        let mut encoder = self.device.raw.create_command_encoder(&Default::default());
        encoder.resolve_query_set(queries, 0..TIMESTAMPS, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readback, 0, None);
        self.device.queue.submit([encoder.finish()]);
        self.device.wait(Mapping::request(&readback, wgpu::MapMode::Read), true).await?;

        let timestamps = readback.get_mapped_range(..).map_err(failed)?;
        let spans = timestamps.chunks_exact(size_of::<[u64; 2]>()).map(bytemuck::pod_read_unaligned::<[u64; 2]>);
        Ok(spans.map(|[start, end]| end.saturating_sub(start)).collect())
    }
}

/// Each stage gets a pass of its own, since timestamps are portable only at the ends of a pass.
fn run_timed_stages(commands: &mut Commands<'_>, query_set: &wgpu::QuerySet) {
    commands.clear();
    for stage in 0..STAGES.len() {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(2 * stage as u32),
            end_of_pass_write_index: Some(2 * stage as u32 + 1),
        });
        commands.dispatch(stage..stage + 1, &wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    }
    commands.read_back();
}
