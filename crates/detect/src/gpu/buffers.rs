use weldscope_frames::Size;
use wgpu::{Buffer, BufferUsages as Usage, Device};

use super::shared::{Params, Record};

/// A mask word has 16 nodes in each of two masks, and a node's extent takes 12 bytes: the largest buffer.
const EXTENT_BYTES_PER_WORD: usize = 2 * 16 * 12;
/// The extents of one submission: small enough that one's upload overlaps another's compute.
const SUBMISSION_BYTES: usize = 48 << 20;
const MAX_SUBMISSION_FRAMES: usize = 1024;
/// The mask words of the largest frame. Its extents fit WebGPU's default 128 MiB binding, and no invocation loops
/// more than a software adapter allows.
pub(super) const MAX_MASK_WORDS: usize = 1 << 18;

pub(super) fn mask_words(size: Size) -> usize {
    size.width().div_ceil(32) * size.height()
}

/// What a set of buffers has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Capacity {
    pub size: Size,
    pub frames: usize,
    pub spatters: usize,
}

impl Capacity {
    /// Room for one submission of a batch with usual spatter.
    pub fn for_batch(size: Size, frames: usize) -> Self {
        let most = (SUBMISSION_BYTES / (mask_words(size) * EXTENT_BYTES_PER_WORD)).clamp(1, MAX_SUBMISSION_FRAMES);
        let frames = frames.min(most);
        Self { size, frames, spatters: 64 * frames }
    }

    fn results_bytes(self) -> usize {
        size_of::<u32>() + (self.frames + self.spatters) * size_of::<Record>()
    }
}

/// The queue runs in order, so all submissions share one set of buffers, but for the one that each is read back from.
#[derive(Debug)]
pub(super) struct Buffers {
    pub capacity: Capacity,
    pub params: Buffer,
    pub pixels: Buffer,
    pub pattern: Buffer,
    pub masks: Buffer,
    pub results: Buffer,
    pub bind_group: wgpu::BindGroup,
    readbacks: Vec<Buffer>,
}

fn buffer(device: &Device, label: &str, bytes: usize, usage: Usage) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes as u64,
        usage,
        mapped_at_creation: false,
    })
}

impl Buffers {
    /// The bindings of `common.wgsl`.
    pub fn layout(device: &Device) -> wgpu::BindGroupLayout {
        let entry = |binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match binding {
                    0 => wgpu::BufferBindingType::Uniform,
                    _ => wgpu::BufferBindingType::Storage { read_only: matches!(binding, 1 | 7) },
                },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = (0..8).map(entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn new(device: &Device, layout: &wgpu::BindGroupLayout, capacity: Capacity) -> Self {
        let words = capacity.frames * mask_words(capacity.size);
        let storage = |label, bytes, usage| buffer(device, label, bytes, usage | Usage::STORAGE);
        let params = buffer(device, "params", size_of::<Params>(), Usage::UNIFORM | Usage::COPY_DST);
        let pixels = storage("pixels", capacity.frames * capacity.size.pixels().div_ceil(2) * 4, Usage::COPY_DST);
        let pattern = storage("pattern", capacity.size.pixels().div_ceil(2) * 4, Usage::COPY_DST);
        let grey = storage("grey", words * 32, Usage::empty());
        let masks = storage("masks", words * 2 * 4, Usage::COPY_DST);
        let parents = storage("parents", words * 2 * 16 * 4, Usage::empty());
        let extents = storage("extents", words * EXTENT_BYTES_PER_WORD, Usage::empty());
        let results = storage("results", capacity.results_bytes(), Usage::COPY_DST | Usage::COPY_SRC);
        let entries: Vec<_> = (0..)
            .zip([&params, &pixels, &grey, &masks, &parents, &extents, &results, &pattern])
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let bind_group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Self { capacity, params, pixels, pattern, masks, results, bind_group, readbacks: Vec::new() }
    }

    /// A buffer to copy the results into. [`Self::recycle`] gives it back.
    pub fn readback(&mut self, device: &Device) -> Buffer {
        let new = || buffer(device, "readback", self.capacity.results_bytes(), Usage::MAP_READ | Usage::COPY_DST);
        self.readbacks.pop().unwrap_or_else(new)
    }

    pub fn recycle(&mut self, readback: Buffer) {
        readback.unmap();
        self.readbacks.push(readback);
    }
}
