use std::sync::Arc;

use weldscope_frames::Size;
use wgpu::{Buffer, BufferUsages as Usage, Device};

use super::shared::{Params, Record};
use crate::method::Plan;
use crate::method::drops::{LEVELS, cells_before};

/// A mask word has 16 nodes in each of two masks, and a node's extent takes 12 bytes: the largest buffer.
const EXTENT_BYTES_PER_WORD: usize = 2 * 16 * 12;
/// The extents of one submission: small enough that one's upload overlaps another's compute.
const SUBMISSION_BYTES: usize = 48 << 20;
/// Tiny frames would otherwise exceed the workgroups that a dispatch may have.
const MAX_SUBMISSION_FRAMES: usize = 1024;
/// No buffer is larger, whatever the device allows.
const MAX_BUFFER_BYTES: u64 = 1 << 30;
/// The spatters a frame that there is room for at first. An overflow only costs running a submission again.
const USUAL_SPATTERS: usize = 64;
/// The count of spatters, with which the results begin.
pub(super) const COUNT_BYTES: usize = size_of::<u32>();
/// The mask words of the largest frame. Its extents fit WebGPU's default 128 MiB binding, and no invocation loops
/// more than a software adapter allows.
pub(super) const MAX_MASK_WORDS: usize = 1 << 18;

pub(super) fn mask_words(size: Size) -> usize {
    size.width().div_ceil(32) * size.height()
}

/// Frames lie whole words apart.
pub(super) fn frame_bytes(size: Size) -> usize {
    4 * size.pixels().div_ceil(2)
}

/// What a set of buffers has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Capacity {
    pub size: Size,
    pub frames: usize,
    pub spatters: usize,
    /// Whether there is room for the levels of a search for drops.
    pub has_levels: bool,
}

impl Capacity {
    /// Room for one submission of a batch with usual spatter.
    pub fn for_batch(size: Size, frames: usize, wanted: Option<usize>, limits: &wgpu::Limits) -> Self {
        let fitting = |bytes: usize| bytes / (mask_words(size) * EXTENT_BYTES_PER_WORD);
        let largest = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(MAX_BUFFER_BYTES) as usize;
        let most = wanted.unwrap_or(fitting(SUBMISSION_BYTES)).min(fitting(largest)).clamp(1, MAX_SUBMISSION_FRAMES);
        let frames = frames.min(most);
        Self { size, frames, spatters: USUAL_SPATTERS * frames, has_levels: false }
    }

    /// With room for some spatters and a quarter more, so that a slightly busier submission does not overflow again.
    pub fn grown_for(self, spatters: usize) -> Self {
        Self { spatters: spatters + spatters / 4, ..self }
    }

    pub fn holds(self, wanted: Self) -> bool {
        let is_alike = self.size == wanted.size && self.has_levels == wanted.has_levels;
        is_alike && self.frames >= wanted.frames && self.spatters >= wanted.spatters
    }

    fn results_bytes(self) -> usize {
        COUNT_BYTES + (self.frames + self.spatters) * size_of::<Record>()
    }
}

/// The host's side of one submission. It is kept, since a fresh buffer costs a page fault for every 4 KiB.
#[derive(Debug)]
pub(super) struct Slot {
    pub staging: Buffer,
    pub readback: Buffer,
}

/// The queue runs in order, so all submissions share one set of buffers, but for their slots.
#[derive(Debug)]
pub(super) struct Buffers {
    pub capacity: Capacity,
    params: Buffer,
    pub pixels: Buffer,
    pattern: Buffer,
    pub masks: Buffer,
    pub results: Buffer,
    pub bind_group: wgpu::BindGroup,
    /// What `pattern` holds.
    offsets: Option<Arc<[i16]>>,
    slots: Vec<Slot>,
}

pub(super) fn buffer(device: &Device, label: &str, bytes: usize, usage: Usage, mapped_at_creation: bool) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size: bytes as u64, usage, mapped_at_creation })
}

impl Buffers {
    /// The bindings of `common.wgsl`.
    pub fn layout(device: &Device) -> wgpu::BindGroupLayout {
        use wgpu::BufferBindingType::{Storage, Uniform};
        let (input, output) = (Storage { read_only: true }, Storage { read_only: false });
        // In the order in which `new` binds the buffers.
        let kinds = [Uniform, input, output, output, output, output, output, input, output];
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn new(device: &Device, layout: &wgpu::BindGroupLayout, capacity: Capacity) -> Self {
        let words = capacity.frames * mask_words(capacity.size);
        let storage = |label, bytes, usage| buffer(device, label, bytes, usage | Usage::STORAGE, false);
        let params = buffer(device, "params", size_of::<Params>(), Usage::UNIFORM | Usage::COPY_DST, false);
        let pixels = storage("pixels", capacity.frames * frame_bytes(capacity.size), Usage::COPY_DST);
        let pattern = storage("pattern", frame_bytes(capacity.size), Usage::COPY_DST);
        let grey = storage("grey", words * 32, Usage::empty());
        let masks = storage("masks", words * 2 * 4, Usage::COPY_DST);
        let parents = storage("parents", words * 2 * 16 * 4, Usage::empty());
        let extents = storage("extents", words * EXTENT_BYTES_PER_WORD, Usage::empty());
        let results = storage("results", capacity.results_bytes(), Usage::COPY_DST | Usage::COPY_SRC);
        let cells = if capacity.has_levels { capacity.frames * cells_before(capacity.size, LEVELS) } else { 1 };
        let cells = storage("cells", cells * 4, Usage::empty());
        let entries: Vec<_> = (0..)
            .zip([&params, &pixels, &grey, &masks, &parents, &extents, &results, &pattern, &cells])
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let bind_group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Self { capacity, params, pixels, pattern, masks, results, bind_group, offsets: None, slots: Vec::new() }
    }

    /// Gives the shaders a plan's constants, and its fixed pattern unless they have it already.
    pub fn write_plan(&mut self, queue: &wgpu::Queue, plan: &Plan) {
        let params = Params::new(plan, self.capacity.frames, self.capacity.spatters);
        queue.write_buffer(&self.params, 0, bytemuck::bytes_of(&params));
        if let Some(offsets) = &plan.offsets
            && self.offsets != plan.offsets
        {
            let mut in_pairs = offsets.to_vec();
            in_pairs.resize(offsets.len().next_multiple_of(2), 0);
            queue.write_buffer(&self.pattern, 0, bytemuck::cast_slice(&in_pairs));
            self.offsets.clone_from(&plan.offsets);
        }
    }

    /// A slot whose staging buffer is mapped. [`Self::recycle`] gives it back.
    pub fn slot(&mut self, device: &Device) -> Slot {
        self.slots.pop().unwrap_or_else(|| Slot {
            staging: buffer(device, "staging", self.pixels.size() as usize, Usage::MAP_WRITE | Usage::COPY_SRC, true),
            readback: buffer(
                device,
                "readback",
                self.capacity.results_bytes(),
                Usage::MAP_READ | Usage::COPY_DST,
                false,
            ),
        })
    }

    /// Both of its buffers must be mapped.
    pub fn recycle(&mut self, slot: Slot) {
        slot.readback.unmap();
        self.slots.push(slot);
    }
}
