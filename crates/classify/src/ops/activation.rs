use candle_core::{Result, Tensor};

use super::{Dropout, Kernel, Real, apply};

/// An optional ReLU, then dropout.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Activation {
    pub relu: bool,
    pub dropout: Dropout,
}

impl Activation {
    pub const IDENTITY: Self = Self { relu: false, dropout: Dropout::NONE };

    pub fn is_identity(self) -> bool {
        !self.relu && self.dropout.rate == 0.0
    }

    pub fn apply(self, x: &Tensor) -> Result<Tensor> {
        if self.is_identity() { Ok(x.clone()) } else { apply(self, [x, x, x], x.shape()) }
    }

    #[inline(always)]
    pub(super) fn apply_in_place<T: Real>(self, values: &mut [T]) {
        if self.relu {
            for value in values.iter_mut() {
                *value = if *value < T::zero() { T::zero() } else { *value };
            }
        }
        self.dropout.apply(values, 0);
    }

    #[inline(always)]
    pub(super) fn input_grad<T: Real>(self, output: &[T], grad: &[T]) -> Vec<T> {
        let mut grad = grad.to_vec();
        if self.relu {
            for (grad, &output) in grad.iter_mut().zip(output) {
                *grad = if output > T::zero() { *grad } else { T::zero() };
            }
        }
        self.dropout.apply(&mut grad, 0);
        grad
    }
}

impl Kernel for Activation {
    const NAME: &'static str = "activation";

    #[inline(always)]
    fn forward<T: Real>(&self, [x, ..]: [&[T]; 3]) -> Vec<T> {
        let mut y = x.to_vec();
        self.apply_in_place(&mut y);
        y
    }

    #[inline(always)]
    fn backward<T: Real>(&self, _: [&[T]; 3], output: &[T], grad: &[T]) -> [Vec<T>; 3] {
        [self.input_grad(output, grad), Vec::new(), Vec::new()]
    }
}
