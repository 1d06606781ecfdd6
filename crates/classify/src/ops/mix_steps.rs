use candle_core::{Result, Tensor, bail};

use super::matrix::Matrix;
use super::{Kernel, Real, apply};

/// For each window, `(outputs, steps)` shares times its `(steps, width)` values.
pub(crate) fn mix_steps(shares: &Tensor, x: &Tensor) -> Result<Tensor> {
    let ((batch, outputs, steps), width) = (shares.dims3()?, x.dims3()?.2);
    if x.dims() != [batch, steps, width] {
        bail!("mixing steps: shares {:?} and input {:?} do not fit", shares.shape(), x.shape());
    }
    apply(MixSteps { outputs, steps, width }, [shares, x, x], (batch, outputs, width))
}

struct MixSteps {
    outputs: usize,
    steps: usize,
    width: usize,
}

fn matrices<T: Real>(values: &[T], rows: usize, columns: usize) -> impl Iterator<Item = Matrix<'_, T>> {
    values.chunks_exact(rows * columns).map(move |values| Matrix::new(values, columns))
}

impl Kernel for MixSteps {
    const NAME: &'static str = "mix steps";

    fn forward<T: Real>(&self, [shares, x, _]: [&[T]; 3]) -> Vec<T> {
        let windows = matrices(shares, self.outputs, self.steps).zip(matrices(x, self.steps, self.width));
        windows.map(|(shares, x)| shares.times(x)).collect::<Vec<_>>().concat()
    }

    fn backward<T: Real>(&self, [shares, x, _]: [&[T]; 3], _: &[T], grad: &[T]) -> [Vec<T>; 3] {
        let windows = matrices(shares, self.outputs, self.steps).zip(matrices(x, self.steps, self.width));
        let (shares_grad, x_grad): (Vec<_>, Vec<_>) = (windows.zip(matrices(grad, self.outputs, self.width)))
            .map(|((shares, x), grad)| (grad.times(x.t()), shares.t().times(grad)))
            .unzip();
        [shares_grad.concat(), x_grad.concat(), Vec::new()]
    }
}
