use crate::Result;
use crate::layout::{Decoded, Layout, Storage};

/// How to get a recording's frames the slow way.
pub struct Decoder<'a> {
    /// Gives one frame's stored pixels.
    pub decode: &'a dyn Fn(usize) -> Result<Vec<u8>>,
    /// The number of frames.
    pub frames: usize,
    /// The length of each.
    pub frame_bytes: usize,
    /// Whether a jump ahead decodes all frames on the way. Then only one thread asks.
    pub in_order: bool,
}

/// Somewhere to keep frames that are slow to decode.
pub trait FrameStore: Send + Sync + 'static {
    /// What the decoder gives for a frame, now or earlier.
    fn frame(&self, index: usize, decoder: &Decoder<'_>) -> Result<Vec<u8>>;
}

impl Layout {
    /// Plain pixels that can be read in any order stay as they are.
    pub(crate) fn through(self, store: impl FrameStore) -> Self {
        let (in_order, frames, frame_bytes) = (self.in_order(), self.info.frames, self.info.frame_bytes());
        let stride = self.stride() as u64;
        let decode: Box<dyn Fn(usize) -> Result<Vec<u8>> + Send + Sync> = match self.storage {
            Storage::Coded { decode, .. } => Box::new(move |index| Ok(decode(index)?.bytes)),
            Storage::Even { source, .. } if in_order => {
                Box::new(move |index| source.bytes(index as u64 * stride, frame_bytes as u64))
            }
            storage => return Self { storage, ..self },
        };
        let through = move |index| store.frame(index, &Decoder { decode: &decode, frames, frame_bytes, in_order });
        Self {
            storage: Storage::Coded { decode: Box::new(move |index| through(index).map(Decoded::plain)), in_order },
            ..self
        }
    }
}
