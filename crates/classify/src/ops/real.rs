use candle_core::WithDType;
use num_traits::Float;

/// The `f32` values in the widest vector, AVX-512's. It sets the order of every sum, and so a trained model's bytes.
const LANES: usize = 16;

/// `f32` or `f64`, with the functions that a loop can vectorise.
pub(super) trait Real: WithDType + Float {
    fn fast_exp(self) -> Self;

    #[inline(always)]
    fn sigmoid(self) -> Self {
        Self::one() / (Self::one() + (-self).fast_exp())
    }

    #[inline(always)]
    fn fast_tanh(self) -> Self {
        let half_way = (self + self).sigmoid();
        half_way + half_way - Self::one()
    }
}

impl Real for f64 {
    fn fast_exp(self) -> Self {
        self.exp()
    }
}

impl Real for f32 {
    /// A Taylor series for the fraction and the exponent bits for the rest, as libm's call would stop vectorisation.
    #[inline(always)]
    fn fast_exp(self) -> Self {
        /// 1.5 * 2^23. Adding it rounds to a whole number, which lands in the lowest bits.
        const ROUNDER: f32 = 12_582_912.0;
        /// Keeps the exponent within its bits. A sigmoid or a softmax has saturated long before.
        const LARGEST_INPUT: f32 = 60.0;
        const EXPONENT_BIAS: u32 = 127;
        const FRACTION_BITS: u32 = 23;
        let x = self.clamp(-LARGEST_INPUT, LARGEST_INPUT);
        let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
        let r = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
        let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r / 720.0)))));
        series * f32::from_bits(shifted.to_bits().wrapping_add(EXPONENT_BIAS) << FRACTION_BITS)
    }
}

/// Folds pairs in independent lanes, which a compiler may not do by itself with floating point.
#[inline(always)]
fn fold_pairs<T: Real>(a: &[T], b: &[T], start: T, term: impl Fn(T, T) -> T, join: impl Fn(T, T) -> T) -> T {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut total = start;
    if !a_groups.is_empty() {
        let mut lanes = [start; LANES];
        for (a, b) in a_groups.iter().zip(b_groups) {
            for lane in 0..LANES {
                lanes[lane] = join(lanes[lane], term(a[lane], b[lane]));
            }
        }
        for width in [LANES / 2, LANES / 4, LANES / 8, LANES / 16] {
            for lane in 0..width {
                lanes[lane] = join(lanes[lane], lanes[lane + width]);
            }
        }
        total = lanes[0];
    }
    a_rest.iter().zip(b_rest).fold(total, |total, (&a, &b)| join(total, term(a, b)))
}

#[inline(always)]
pub(super) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    fold_pairs(a, b, T::zero(), |a, b| a * b, |a, b| a + b)
}

#[inline(always)]
pub(super) fn sum<T: Real>(values: &[T]) -> T {
    fold_pairs(values, values, T::zero(), |a, _| a, |a, b| a + b)
}

#[inline(always)]
pub(super) fn largest<T: Real>(values: &[T]) -> T {
    fold_pairs(values, values, values[0], |a, _| a, |a, b| if a > b { a } else { b })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_exponential_is_close_to_the_exact_one() {
        for x in (-2000..2000).map(|step| step as f32 / 100.0) {
            assert!((x.fast_exp() / x.exp() - 1.0).abs() < 2e-6, "{x}");
        }
    }
}
