use candle_core::{D, Result, Tensor, bail};

use super::matrix::Matrix;
use super::{Activation, Kernel, Real, apply, with_last};

/// `activation(x * weight^T + bias)` over the last dimension.
pub(crate) fn dense(x: &Tensor, weight: &Tensor, bias: &Tensor, activation: Activation) -> Result<Tensor> {
    let (outputs, inputs) = weight.dims2()?;
    if x.dim(D::Minus1)? != inputs || bias.dims() != [outputs] {
        bail!("dense: input {:?}, weight {:?} and bias {:?} do not fit", x.shape(), weight.shape(), bias.shape());
    }
    apply(
        Dense { inputs, outputs, activation, input_needs_grad: x.track_op() },
        [x, weight, bias],
        with_last(x, outputs),
    )
}

struct Dense {
    inputs: usize,
    outputs: usize,
    activation: Activation,
    input_needs_grad: bool,
}

impl Kernel for Dense {
    const NAME: &'static str = "dense";

    #[inline(always)]
    fn forward<T: Real>(&self, [x, weight, bias]: [&[T]; 3]) -> Vec<T> {
        let mut y = Matrix::new(x, self.inputs).times(Matrix::new(weight, self.inputs).t());
        for row in y.chunks_exact_mut(self.outputs) {
            row.iter_mut().zip(bias).for_each(|(y, &bias)| *y += bias);
        }
        self.activation.apply_in_place(&mut y);
        y
    }

    #[inline(always)]
    fn backward<T: Real>(&self, [x, weight, _]: [&[T]; 3], output: &[T], grad: &[T]) -> [Vec<T>; 3] {
        let grad_before_activation;
        let grad = if self.activation.is_identity() {
            grad
        } else {
            grad_before_activation = self.activation.input_grad(output, grad);
            &grad_before_activation
        };
        let mut bias_grad = vec![T::zero(); self.outputs];
        for row in grad.chunks_exact(self.outputs) {
            bias_grad.iter_mut().zip(row).for_each(|(sum, &grad)| *sum += grad);
        }
        let grad = Matrix::new(grad, self.outputs);
        let x_grad = if self.input_needs_grad { grad.times(Matrix::new(weight, self.inputs)) } else { Vec::new() };
        [x_grad, grad.t().times(Matrix::new(x, self.inputs)), bias_grad]
    }
}
