use candle_core::{Result, Tensor};

use super::{Kernel, Real, apply};

/// The hyperbolic tangent.
pub(crate) fn tanh(x: &Tensor) -> Result<Tensor> {
    apply(Tanh, [x, x, x], x.shape())
}

struct Tanh;

impl Kernel for Tanh {
    const NAME: &'static str = "tanh";

    #[inline(always)]
    fn forward<T: Real>(&self, [x, ..]: [&[T]; 3]) -> Vec<T> {
        let mut y = x.to_vec();
        y.iter_mut().for_each(|y| *y = y.fast_tanh());
        y
    }

    #[inline(always)]
    fn backward<T: Real>(&self, _: [&[T]; 3], output: &[T], grad: &[T]) -> [Vec<T>; 3] {
        [grad.iter().zip(output).map(|(&grad, &y)| grad * (T::one() - y * y)).collect(), Vec::new(), Vec::new()]
    }
}
