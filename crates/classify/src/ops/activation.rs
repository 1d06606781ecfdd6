use candle_core::{Result, Tensor};

use super::{Kernel, Real, apply};

/// A dropout mask that is a hash of each position, so that the backward pass can draw it again.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dropout {
    pub rate: f64,
    pub seed: u32,
}

impl Dropout {
    /// Zeroes and rescales values whose first has position `first`.
    #[inline(always)]
    pub(super) fn apply<T: Real>(self, values: &mut [T], first: usize) {
        if self.rate == 0.0 {
            return;
        }
        let (dropped_below, gain) = ((self.rate * f64::from(u32::MAX)) as u32, T::from_f64(1.0 / (1.0 - self.rate)));
        for (index, value) in values.iter_mut().enumerate() {
            let mut hash = ((first + index) as u32).wrapping_mul(0x9e37_79b9) ^ self.seed;
            hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
            hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
            *value *= if hash < dropped_below { T::zero() } else { gain };
        }
    }
}

/// An optional ReLU, then dropout. The default lets everything through.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gate {
    pub relu: bool,
    pub dropout: Dropout,
}

impl Gate {
    pub fn is_open(self) -> bool {
        !self.relu && self.dropout.rate == 0.0
    }

    pub fn apply(self, x: &Tensor) -> Result<Tensor> {
        if self.is_open() { Ok(x.clone()) } else { apply(self, [x, x, x], x.shape()) }
    }

    #[inline(always)]
    pub(super) fn pass<T: Real>(self, values: &mut [T]) {
        if self.relu {
            for value in values.iter_mut() {
                *value = if *value < T::zero() { T::zero() } else { *value };
            }
        }
        self.dropout.apply(values, 0);
    }

    #[inline(always)]
    pub(super) fn pass_back<T: Real>(self, output: &[T], grad: &[T]) -> Vec<T> {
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

impl Kernel for Gate {
    const NAME: &'static str = "gate";

    #[inline(always)]
    fn forward<T: Real>(&self, [x, ..]: [&[T]; 3]) -> Vec<T> {
        let mut y = x.to_vec();
        self.pass(&mut y);
        y
    }

    #[inline(always)]
    fn backward<T: Real>(&self, _: [&[T]; 3], output: &[T], grad: &[T]) -> [Vec<T>; 3] {
        [self.pass_back(output, grad), Vec::new(), Vec::new()]
    }
}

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
