//! The GPU back end: frames go up in batches, the shaders run within WebGPU's default limits, and boxes come back.

mod adapter;
mod buffers;
mod collect;
mod commands;
mod device;
mod in_flight;
#[cfg(not(target_arch = "wasm32"))]
mod measure;
mod pipelines;
mod shared;

use std::ops::ControlFlow;

use weldscope_frames::{Frames, Size, Supply};

pub use self::adapter::Adapter;
use self::buffers::{Buffers, Capacity, MAX_MASK_WORDS, mask_words};
use self::collect::{collect, finish};
use self::commands::Commands;
use self::device::{Device, failed};
#[cfg(not(target_arch = "wasm32"))]
pub use self::measure::Resident;
use self::pipelines::Pipelines;
use crate::Result;
use crate::method::{Detection, Plan};

/// The GPU back end.
#[derive(Debug)]
pub struct Gpu {
    device: Device,
    pipelines: Pipelines,
    /// Those of the last batch, for the next to use.
    buffers: Option<Buffers>,
    /// The frames of a submission, if not the usual.
    submission_frames: Option<usize>,
}

impl Gpu {
    /// Opens a device, and compiles the shaders. They need no more than WebGPU's default limits.
    pub async fn new(adapter: Adapter) -> Result<Self> {
        let device = Device::open(adapter).await?;
        let pipelines = Pipelines::new(&device.raw);
        device.check()?;
        Ok(Self { device, pipelines, buffers: None, submission_frames: None })
    }

    /// The adapter in use.
    pub fn adapter(&self) -> &Adapter {
        &self.device.adapter
    }

    /// Whether frames of this size fit WebGPU's default limits.
    pub fn fits(size: Size) -> bool {
        mask_words(size) <= MAX_MASK_WORDS
    }

    pub(crate) async fn detect(&mut self, plan: &Plan, mut frames: impl Supply) -> Result<Vec<Detection>> {
        let frames = frames.frames().await?;
        let encode = |commands: &mut Commands<'_>| {
            commands.upload(plan, frames)?;
            commands.run_stages();
            Ok(())
        };
        self.detect_by(plan, frames, encode).await
    }

    /// Detects in a batch, given what encodes each of its submissions.
    async fn detect_by(
        &mut self,
        plan: &Plan,
        frames: Frames<'_>,
        mut encode: impl FnMut(&mut Commands<'_>) -> Result<()>,
    ) -> Result<Vec<Detection>> {
        check_fit(plan, frames)?;
        let mut found = Vec::with_capacity(frames.len());
        let mut capacity = self.capacity_for(frames);
        loop {
            let lacking = found.len()..frames.len();
            match self.submit_all(plan, capacity, lacking, &mut encode, |done| collect(done, &mut found)).await? {
                ControlFlow::Break(larger) => capacity = larger,
                ControlFlow::Continue(()) => break,
            }
        }
        Ok(finish(plan, frames, &found))
    }

    fn capacity_for(&self, frames: Frames<'_>) -> Capacity {
        Capacity::for_batch(frames.size(), frames.len(), self.submission_frames, &self.device.raw.limits())
    }
}

/// Checks that frames are those of a plan, and not too large for a GPU.
fn check_fit(plan: &Plan, frames: Frames<'_>) -> Result<()> {
    plan.check(frames)?;
    if !Gpu::fits(plan.size) {
        return Err(failed(format!("frames of {} pixels are too large for it; use the CPU back end", plan.size)));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use pollster::block_on;
    use weldscope_frames::Encoding;

    use super::*;
    use crate::Error;
    use crate::method::{CountRange, Setup};

    #[test]
    fn a_device_that_is_destroyed_in_mid_batch_gives_an_error() {
        if std::env::var_os("WELDSCOPE_SKIP_GPU").is_some() {
            return;
        }
        let (size, encoding) = (Size::new(64, 48).unwrap(), Encoding::UNSIGNED);
        let words = vec![500; 8 * size.pixels()];
        let frames = Frames::new(&words, size, encoding);
        let plan = Plan::literal(Setup::PUBLISHED, size, encoding, CountRange::between(0, 9000)).unwrap();

        // With nothing in flight, with others in flight, in a slot that is used again, and at the very end.
        for fatal_frame in [0, 2, 4, 7] {
            let mut gpu = block_on(Gpu::new(block_on(Adapter::find()).unwrap())).unwrap();
            gpu.set_batch(Some(1));
            let device = gpu.device.raw.clone();
            let encode = |commands: &mut Commands<'_>| {
                commands.upload(&plan, frames)?;
                commands.run_stages();
                if commands.frames.contains(&fatal_frame) {
                    device.destroy();
                }
                Ok(())
            };
            let outcome = block_on(gpu.detect_by(&plan, frames, encode));
            assert!(matches!(outcome, Err(Error::Gpu(_))), "at frame {fatal_frame}: {outcome:?}");
            assert!(matches!(block_on(gpu.detect(&plan, frames)), Err(Error::Gpu(_))));
            assert!(matches!(block_on(gpu.upload_only(&plan, frames)), Err(Error::Gpu(_))));
        }
    }
}
