//! The GPU back end: frames go up in batches, the shaders run within WebGPU's default limits, and boxes come back.

mod adapter;
mod buffers;
#[cfg(not(target_arch = "wasm32"))]
mod measure;
mod run;
mod shared;

use std::sync::{Arc, OnceLock};

use weldscope_frames::{Frames, Size, Supply, map_indexes};
use weldscope_shaders::STAGES;

pub use self::adapter::Adapter;
use self::buffers::{Buffers, Capacity, MAX_MASK_WORDS, mask_words};
#[cfg(not(target_arch = "wasm32"))]
pub use self::measure::Resident;
use self::run::Mode;
use crate::method::{Detection, Plan, peaks};
use crate::{Error, Result};

/// The GPU back end.
#[derive(Debug)]
pub struct Gpu {
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    pipelines: [wgpu::ComputePipeline; STAGES.len()],
    buffers: Option<Buffers>,
    /// The frames of a submission, if not the usual.
    batch: Option<usize>,
    /// The first error that the device reported. No result is trusted after it.
    failure: Arc<OnceLock<String>>,
}

fn failed(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}

impl Gpu {
    /// Opens a device, and compiles the shaders. They need no more than WebGPU's default limits.
    pub async fn new(adapter: Adapter) -> Result<Self> {
        // Only a benchmark uses larger buffers, or the clock.
        let wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, .. } = adapter.0.limits();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.0.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..Default::default() },
            ..Default::default()
        };
        let (device, queue) = adapter.0.request_device(&descriptor).await.map_err(failed)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("the device was lost. {message}"))));

        let layout = Buffers::layout(&device);
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let pipelines = STAGES.map(|stage| {
            let (label, source) = (Some(stage.name), wgpu::ShaderSource::Wgsl(stage.source.into()));
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let gpu = Self { adapter, device, queue, layout, pipelines, buffers: None, batch: None, failure };
        gpu.check().map(|()| gpu)
    }

    /// The adapter in use.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// Whether frames of this size fit WebGPU's default limits.
    pub fn fits(size: Size) -> bool {
        mask_words(size) <= MAX_MASK_WORDS
    }

    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(failed(cause)))
    }

    pub(crate) async fn detect(&mut self, plan: &Plan, mut frames: impl Supply) -> Result<Vec<Detection>> {
        self.detect_in(Mode::Usual, plan, frames.frames().await?).await
    }

    async fn detect_in(&mut self, mode: Mode<'_>, plan: &Plan, frames: Frames<'_>) -> Result<Vec<Detection>> {
        plan.check(frames)?;
        if !Self::fits(plan.size) {
            return Err(failed(format!("frames of {} pixels are too large for it; use the CPU back end", plan.size)));
        }
        let mut detections = Vec::with_capacity(frames.len());
        let mut wanted = Capacity::for_batch(plan.size, frames.len(), self.batch, &self.device.limits());
        while detections.len() < frames.len() {
            let suffices = |Buffers { capacity, .. }: &Buffers| {
                capacity.size == wanted.size && capacity.frames >= wanted.frames && capacity.spatters >= wanted.spatters
            };
            let kept = self.buffers.take().filter(suffices);
            let mut buffers = kept.unwrap_or_else(|| Buffers::new(&self.device, &self.layout, wanted));
            let outcome = self.run((plan, frames, mode), &mut buffers, &mut detections).await;
            if let Some(needed) = self.check().and(outcome)? {
                wanted = Capacity { spatters: needed + needed / 4, ..buffers.capacity };
            }
            self.buffers = Some(buffers);
        }
        if plan.setup.confirm_peaks && !matches!(mode, Mode::UploadOnly) {
            let confirmed = map_indexes(frames.len(), Vec::new, |scratch, index| {
                let mut spatters = detections[index].spatters.clone();
                peaks::confirm(plan, plan.stuck.repaired(frames.get(index), scratch), &mut spatters);
                spatters
            });
            detections.iter_mut().zip(confirmed).for_each(|(detection, spatters)| detection.spatters = spatters);
        }
        Ok(detections)
    }
}
