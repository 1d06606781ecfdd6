use candle_core::WithDType;
use num_traits::Float;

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
        const ROUNDER: f32 = 12_582_912.0;
        let x = self.clamp(-60.0, 60.0);
        let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
        let r = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
        let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r / 720.0)))));
        series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
    }
}

/// Folds pairs in sixteen independent lanes, which a compiler may not do by itself with floating point.
#[inline(always)]
pub(super) fn fold_pairs<T: Real>(a: &[T], b: &[T], start: T, term: impl Fn(T, T) -> T, join: impl Fn(T, T) -> T) -> T {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut total = start;
    if !a_groups.is_empty() {
        let mut lanes = [start; 16];
        for (a, b) in a_groups.iter().zip(b_groups) {
            for lane in 0..16 {
                lanes[lane] = join(lanes[lane], term(a[lane], b[lane]));
            }
        }
        for width in [8, 4, 2, 1] {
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
