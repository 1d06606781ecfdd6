use candle_core::{D, Result, Tensor, bail};

use super::real::{dot, sum};
use super::{EPSILON, Kernel, Real, apply};

/// Normalises the last dimension, then scales and shifts it.
pub(crate) fn layer_norm(x: &Tensor, weight: &Tensor, bias: &Tensor) -> Result<Tensor> {
    if weight.dims() != [x.dim(D::Minus1)?] || bias.dims() != weight.dims() {
        bail!("layer norm: input {:?} and weight {:?} do not fit", x.shape(), weight.shape());
    }
    apply(LayerNorm, [x, weight, bias], x.shape())
}

struct LayerNorm;

/// Normalises a row in place, and gives the factor that it was scaled by.
#[inline(always)]
fn normalise<T: Real>(row: &mut [T]) -> T {
    let width = T::from_f64(row.len() as f64);
    let mean = sum(row) / width;
    row.iter_mut().for_each(|x| *x -= mean);
    let factor = (dot(row, row) / width + T::from_f64(EPSILON)).sqrt().recip();
    row.iter_mut().for_each(|x| *x *= factor);
    factor
}

impl Kernel for LayerNorm {
    const NAME: &'static str = "layer norm";

    #[inline(always)]
    fn forward<T: Real>(&self, [x, weight, bias]: [&[T]; 3]) -> Vec<T> {
        let mut y = x.to_vec();
        for row in y.chunks_exact_mut(weight.len()) {
            normalise(row);
            row.iter_mut().zip(weight).zip(bias).for_each(|((y, &weight), &bias)| *y = *y * weight + bias);
        }
        y
    }

    #[inline(always)]
    fn backward<T: Real>(&self, [x, weight, _]: [&[T]; 3], _: &[T], grad: &[T]) -> [Vec<T>; 3] {
        let width = weight.len();
        let mut weight_grad = vec![T::zero(); width];
        let mut bias_grad = vec![T::zero(); width];
        let mut scaled = vec![T::zero(); width];
        let mut x_grad = x.to_vec();
        for (row, grad) in x_grad.chunks_exact_mut(width).zip(grad.chunks_exact(width)) {
            let factor = normalise(row);
            for i in 0..width {
                weight_grad[i] += grad[i] * row[i];
                bias_grad[i] += grad[i];
                scaled[i] = grad[i] * weight[i];
            }
            let [mean, along] = [sum(&scaled), dot(&scaled, row)].map(|total| total / T::from_f64(width as f64));
            row.iter_mut().zip(&scaled).for_each(|(x, &scaled)| *x = factor * (scaled - mean - *x * along));
        }
        [x_grad, weight_grad, bias_grad]
    }
}
