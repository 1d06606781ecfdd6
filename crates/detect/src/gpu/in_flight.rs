//! A batch's way through the device, with several submissions under way at once.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};

use super::Gpu;
use super::buffers::{Buffers, Capacity, Slot};
use super::collect::Finished;
use super::commands::Commands;
use super::device::Mapping;
use crate::Result;
use crate::method::Plan;

/// Submissions under way at once, so that the host fills one while the device works on another.
const IN_FLIGHT: usize = 3;

struct Submission {
    frames: usize,
    slot: Slot,
    staging_mapped: Mapping,
    readback_mapped: Mapping,
}

impl Gpu {
    /// Splits some of a batch's frames into submissions, for buffers of at least the `wanted` capacity. `encode` makes
    /// each one's commands. `finish` sees each one once the device has done it, in order, and may break off.
    pub(super) async fn submit_all<B>(
        &mut self,
        plan: &Plan,
        wanted: Capacity,
        frames: Range<usize>,
        encode: impl FnMut(&mut Commands<'_>) -> Result<()>,
        finish: impl FnMut(Finished<'_>) -> Result<ControlFlow<B>>,
    ) -> Result<ControlFlow<B>> {
        if frames.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        let wanted = Capacity { has_levels: plan.setup.drop_thresholds.is_some(), ..wanted };
        let kept = self.buffers.take().filter(|buffers| buffers.capacity.holds(wanted));
        let mut buffers = kept.unwrap_or_else(|| Buffers::new(&self.device.raw, &self.pipelines.layout, wanted));
        buffers.write_plan(&self.device.queue, plan);
        let outcome = self.keep_in_flight(&mut buffers, frames, encode, finish).await;
        // The device's own report comes first, since it is the cause of whatever else failed.
        self.device.check()?;
        let flow = outcome?;
        self.buffers = Some(buffers);
        Ok(flow)
    }

    async fn keep_in_flight<B>(
        &self,
        buffers: &mut Buffers,
        frames: Range<usize>,
        mut encode: impl FnMut(&mut Commands<'_>) -> Result<()>,
        mut finish: impl FnMut(Finished<'_>) -> Result<ControlFlow<B>>,
    ) -> Result<ControlFlow<B>> {
        let capacity = buffers.capacity;
        let mut parts =
            frames.clone().step_by(capacity.frames).map(|start| start..frames.end.min(start + capacity.frames));
        let mut in_flight = VecDeque::new();
        loop {
            for part in parts.by_ref().take(IN_FLIGHT - in_flight.len()) {
                in_flight.push_back(self.submit(buffers, part, &mut encode)?);
            }
            let Some(oldest) = in_flight.pop_front() else { return Ok(ControlFlow::Continue(())) };
            self.device.wait(oldest.staging_mapped, in_flight.is_empty()).await?;
            self.device.wait(oldest.readback_mapped, in_flight.is_empty()).await?;
            let flow = finish(Finished { frames: oldest.frames, capacity, readback: &oldest.slot.readback })?;
            buffers.recycle(oldest.slot);
            if flow.is_break() {
                return Ok(flow);
            }
        }
    }

    fn submit(
        &self,
        buffers: &mut Buffers,
        frames: Range<usize>,
        encode: impl FnOnce(&mut Commands<'_>) -> Result<()>,
    ) -> Result<Submission> {
        let slot = buffers.slot(&self.device.raw);
        let mut commands = Commands::new(&self.device.raw, &self.pipelines, buffers, &slot, frames.clone());
        encode(&mut commands)?;
        slot.staging.unmap();
        self.device.queue.submit([commands.finish()]);
        Ok(Submission {
            frames: frames.len(),
            staging_mapped: Mapping::request(&slot.staging, wgpu::MapMode::Write),
            readback_mapped: Mapping::request(&slot.readback, wgpu::MapMode::Read),
            slot,
        })
    }
}
