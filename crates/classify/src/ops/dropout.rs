use super::Real;

/// 2^32 over the golden ratio, which spreads neighbouring positions far apart.
const SPREAD: u32 = 0x9e37_79b9;

/// A dropout mask that is a hash of each position, so that the backward pass can draw it again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    pub rate: f64,
    pub seed: u32,
}

impl Dropout {
    pub const NONE: Self = Self { rate: 0.0, seed: 0 };

    /// Zeroes and rescales values whose first has position `first`.
    #[inline(always)]
    pub(super) fn apply<T: Real>(self, values: &mut [T], first: usize) {
        if self.rate == 0.0 {
            return;
        }
        let dropped_below = (self.rate * f64::from(u32::MAX)) as u32;
        let gain = T::from_f64(1.0 / (1.0 - self.rate));
        for (index, value) in values.iter_mut().enumerate() {
            let hash = mix_bits(((first + index) as u32).wrapping_mul(SPREAD) ^ self.seed);
            *value *= if hash < dropped_below { T::zero() } else { gain };
        }
    }
}

/// MurmurHash3's finaliser without its last step, which changes only the low bits.
#[inline(always)]
fn mix_bits(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
    (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35)
}
