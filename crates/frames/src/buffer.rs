use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; 8]);

/// Reusable bytes that start on a cache line, so that no vector load is split.
#[derive(Debug, Default)]
pub struct Buffer(Vec<CacheLine>);

impl Buffer {
    /// All that it has room for.
    #[inline]
    pub fn words(&self) -> &[u16] {
        bytemuck::cast_slice(&self.0)
    }

    /// The first `length` bytes, with whatever they last held.
    pub fn bytes(&mut self, length: usize) -> &mut [u8] {
        let lines = length.div_ceil(size_of::<CacheLine>());
        if lines > self.0.len() {
            self.0.resize(lines, CacheLine::zeroed());
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..length]
    }
}
