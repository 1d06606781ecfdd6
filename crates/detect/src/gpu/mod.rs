//! The GPU back end: frames go up in batches, the shaders run within WebGPU's default limits, and boxes come back.

mod adapter;
mod buffers;
mod shared;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use futures_channel::oneshot;
use weldscope_frames::{Frames, Size};
use weldscope_shaders::{Grid, STAGES, WORKGROUP};

pub use self::adapter::Adapter;
use self::buffers::{Buffers, Capacity, MAX_MASK_WORDS, mask_words};
use self::shared::{Params, Record};
use crate::{Detection, Error, Plan, Result, peaks};

/// Submissions under way at once, so that upload, compute and readback overlap.
const IN_FLIGHT: usize = 3;

/// The GPU back end.
#[derive(Debug)]
pub struct Gpu {
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    pipelines: [wgpu::ComputePipeline; STAGES.len()],
    buffers: Option<Buffers>,
    /// The first error that the device reported. No result is trusted after it.
    failure: Arc<OnceLock<String>>,
}

struct Submission {
    frames: usize,
    index: Option<wgpu::SubmissionIndex>,
    readback: wgpu::Buffer,
    mapped: oneshot::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
}

fn failed(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}

impl Gpu {
    /// Opens a device with WebGPU's default limits, and compiles the shaders.
    pub async fn new(adapter: Adapter) -> Result<Self> {
        let (device, queue) = adapter.0.request_device(&Default::default()).await.map_err(failed)?;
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
        let gpu = Self { adapter, device, queue, layout, pipelines, buffers: None, failure };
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

    pub(crate) async fn detect(&mut self, plan: &Plan, frames: Frames<'_>) -> Result<Vec<Detection>> {
        plan.check(frames)?;
        if !Self::fits(plan.size) {
            return Err(failed(format!("frames of {} pixels are too large for it; use the CPU back end", plan.size)));
        }
        let mut detections = Vec::with_capacity(frames.len());
        let mut wanted = Capacity::for_batch(plan.size, frames.len());
        while detections.len() < frames.len() {
            let suffices = |Buffers { capacity, .. }: &Buffers| {
                capacity.size == wanted.size && capacity.frames >= wanted.frames && capacity.spatters >= wanted.spatters
            };
            let kept = self.buffers.take().filter(suffices);
            let mut buffers = kept.unwrap_or_else(|| Buffers::new(&self.device, &self.layout, wanted));
            let outcome = self.run(plan, frames, &mut buffers, &mut detections).await;
            if let Some(needed) = self.check().and(outcome)? {
                wanted = Capacity { spatters: needed + needed / 4, ..buffers.capacity };
            }
            self.buffers = Some(buffers);
        }
        if plan.setup.confirm_peaks {
            let mut scratch = Vec::new();
            for (frame, detection) in frames.iter().zip(&mut detections) {
                peaks::confirm(plan, plan.stuck.repaired(frame, &mut scratch), &mut detection.spatters);
            }
        }
        Ok(detections)
    }

    /// Adds the frames that `done` still lacks. If the spatters overflow, it stops and says how many there were.
    async fn run(
        &self,
        plan: &Plan,
        frames: Frames<'_>,
        buffers: &mut Buffers,
        done: &mut Vec<Detection>,
    ) -> Result<Option<usize>> {
        let capacity = buffers.capacity;
        let params = Params::new(plan, capacity.frames, capacity.spatters);
        self.queue.write_buffer(&buffers.params, 0, bytemuck::bytes_of(&params));
        if let Some(offsets) = &plan.offsets {
            let in_pairs = [offsets, &[0][..offsets.len() % 2]].concat();
            self.queue.write_buffer(&buffers.pattern, 0, bytemuck::cast_slice(&in_pairs));
        }
        let mut starts = (done.len()..frames.len()).step_by(capacity.frames);
        let mut in_flight = VecDeque::new();
        loop {
            for start in starts.by_ref().take(IN_FLIGHT - in_flight.len()) {
                let part = frames.slice(start..frames.len().min(start + capacity.frames));
                self.upload(plan, part, buffers)?;
                in_flight.push_back(self.submit(part.len(), buffers));
            }
            let Some(Submission { frames, index, readback, mapped }) = in_flight.pop_front() else { return Ok(None) };
            // A browser polls by itself.
            if !cfg!(target_arch = "wasm32") {
                self.device.poll(wgpu::PollType::Wait { submission_index: index, timeout: None }).map_err(failed)?;
            }
            mapped.await.map_err(failed)?.map_err(failed)?;
            let overflow = collect(&readback.get_mapped_range(..).map_err(failed)?, frames, capacity, done)?;
            buffers.recycle(readback);
            if overflow.is_some() {
                return Ok(overflow);
            }
        }
    }

    fn upload(&self, plan: &Plan, frames: Frames<'_>, buffers: &Buffers) -> Result<()> {
        let stride = 4 * plan.size.pixels().div_ceil(2);
        let bytes = wgpu::BufferSize::new((frames.len() * stride) as u64);
        let staging = bytes.and_then(|bytes| self.queue.write_buffer_with(&buffers.pixels, 0, bytes));
        let mut staging = staging.ok_or_else(|| failed("it has no memory for the frames"))?;
        let mut scratch = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let bytes: &[u8] = bytemuck::cast_slice(plan.stuck.repaired(frame, &mut scratch).words);
            staging.slice(index * stride..index * stride + bytes.len()).copy_from_slice(bytes);
        }
        Ok(())
    }

    fn submit(&self, frames: usize, buffers: &mut Buffers) -> Submission {
        let readback = buffers.readback(&self.device);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&buffers.masks, 0, None);
        encoder.clear_buffer(&buffers.results, 0, Some(size_of::<u32>() as u64));
        {
            let words = mask_words(buffers.capacity.size) as u32;
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_bind_group(0, &buffers.bind_group, &[]);
            for (stage, pipeline) in STAGES.iter().zip(&self.pipelines) {
                let (invocations, masks) = match stage.grid {
                    Grid::Quads => (8 * words, 1),
                    Grid::WordsOfBothMasks => (words, 2),
                    Grid::Words => (words, 1),
                    Grid::Frames => (WORKGROUP, 1),
                };
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(invocations.div_ceil(WORKGROUP), frames as u32, masks);
            }
        }
        encoder.copy_buffer_to_buffer(&buffers.results, 0, &readback, 0, None);
        let index = self.queue.submit([encoder.finish()]);
        let (sender, mapped) = oneshot::channel();
        readback.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        Submission { frames, index, readback, mapped }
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
