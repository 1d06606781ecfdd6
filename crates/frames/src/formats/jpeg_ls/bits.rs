//! A scan's bytes as a stream of bits.

/// The scan's bits with the stuffing taken out, and zeros after their end.
pub(super) struct Bits {
    bytes: Vec<u8>,
    pub length: usize,
    pub position: usize,
}

impl Bits {
    pub fn new(scan: &[u8]) -> Self {
        let mut bytes = Vec::with_capacity(scan.len() + 2 * size_of::<u64>());
        let (mut held, mut count) = (0u64, 0);
        let mut after_ff = false;
        for &byte in scan {
            // A 0 bit is stuffed in after each 0xff of data, so a 1 there begins a marker.
            if after_ff && byte >= 0x80 {
                break;
            }
            let width = 8 - usize::from(after_ff);
            held = held << width | u64::from(byte);
            count += width;
            after_ff = byte == 0xff;
            if count >= 32 {
                count -= 32;
                bytes.extend(((held >> count) as u32).to_be_bytes());
            }
        }
        let length = 8 * bytes.len() + count;
        bytes.extend(((held << (32 - count)) as u32).to_be_bytes());
        // Lets `peek` load a whole word at the last bit.
        bytes.extend([0; size_of::<u64>()]);
        Self { bytes, length, position: 0 }
    }

    /// At least the next 57 bits, from the top.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let word = self
            .bytes
            .get(self.position / 8..)
            .and_then(<[u8]>::first_chunk)
            .map_or(0, |word| u64::from_be_bytes(*word));
        word << (self.position % 8)
    }

    #[inline(always)]
    pub fn take(&mut self, count: u32) -> i32 {
        // Two shifts, since one of 64 would overflow where the count is 0.
        let value = self.peek() >> 1 >> (63 - count);
        self.position += count as usize;
        value as i32
    }
}
