//! The parts of the GPU's work on their own, for a benchmark to time.

use weldscope_frames::Frames;
use weldscope_shaders::STAGES;
use wgpu::BufferUsages as Usage;

use super::buffers::{Capacity, buffer, frame_bytes};
use super::run::{Mode, fill, map};
use super::{Gpu, failed};
use crate::Result;
use crate::method::{Detection, Plan};

/// Frames that lie in the device's memory.
#[derive(Debug)]
pub struct Resident(wgpu::Buffer);

impl Gpu {
    /// Sets the frames of one submission, as far as the device's limits allow, in place of the usual number.
    pub fn set_batch(&mut self, frames: Option<usize>) {
        (self.batch, self.buffers) = (frames, None);
    }

    /// The frames of one submission, in a batch of these.
    pub fn batch_of(&self, frames: Frames<'_>) -> usize {
        Capacity::for_batch(frames.size(), frames.len(), self.batch, &self.device.limits()).frames
    }

    /// Copies frames to the device, to stay there.
    pub fn keep(&self, plan: &Plan, frames: Frames<'_>) -> Result<Resident> {
        let bytes = frames.len() * frame_bytes(plan.size);
        if bytes as u64 > self.device.limits().max_buffer_size {
            return Err(failed("it has no buffer large enough for all the frames"));
        }
        let kept = buffer(&self.device, "resident", bytes, Usage::COPY_SRC, true);
        fill(&kept, plan, frames)?;
        kept.unmap();
        self.check().map(|()| Resident(kept))
    }

    /// Detects in the frames that were given to [`Self::keep`], with no upload. Each submission's frames are still
    /// copied within the device, and its boxes come back.
    pub async fn detect_resident(
        &mut self,
        plan: &Plan,
        frames: Frames<'_>,
        kept: &Resident,
    ) -> Result<Vec<Detection>> {
        self.detect_in(Mode::Resident(&kept.0), plan, frames).await
    }

    /// Sends frames up as detection does, and does nothing with them.
    pub async fn upload_only(&mut self, plan: &Plan, frames: Frames<'_>) -> Result<()> {
        self.detect_in(Mode::UploadOnly, plan, frames).await.map(drop)
    }

    /// Each stage's seconds a frame over one submission, by the device's own clock. Not every adapter has one.
    pub async fn stage_seconds(&mut self, plan: &Plan, frames: Frames<'_>) -> Result<Vec<(&'static str, f64)>> {
        if !self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(Vec::new());
        }
        let (count, batch) = (2 * STAGES.len() as u32, self.batch_of(frames));
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let queries = self.device.create_query_set(&descriptor);
        let first = (frames.len() - batch) / 2;
        self.detect_in(Mode::Timed(&queries), plan, frames.slice(first..first + batch)).await?;

        let [resolved, readback] = [Usage::QUERY_RESOLVE | Usage::COPY_SRC, Usage::MAP_READ | Usage::COPY_DST]
            .map(|usage| buffer(&self.device, "timestamps", 8 * count as usize, usage, false));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&queries, 0..count, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &readback, 0, None);
        self.queue.submit([encoder.finish()]);
        let mapped = map(&readback, wgpu::MapMode::Read);
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failed)?;
        mapped.await.map_err(failed)?.map_err(failed)?;

        let ticks = readback.get_mapped_range(..).map_err(failed)?;
        let tick = f64::from(self.queue.get_timestamp_period()) * 1e-9 / batch as f64;
        let spans = ticks.chunks_exact(16).map(bytemuck::pod_read_unaligned::<[u64; 2]>);
        Ok(STAGES
            .iter()
            .zip(spans)
            .map(|(stage, [start, end])| (stage.name, end.saturating_sub(start) as f64 * tick))
            .collect())
    }
}
