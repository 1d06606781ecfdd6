use candle_core::{Result, Tensor, bail};

use super::matrix::Matrix;
use super::real::{dot, fold_pairs, sum};
use super::{Dropout, Kernel, Real, apply};

/// Multi-head self-attention. The input is `(batch, steps, 3 * width)`: queries, keys and values side by side.
pub(crate) fn attention(qkv: &Tensor, heads: usize, dropout: Dropout) -> Result<Tensor> {
    let (batch, steps, triple) = qkv.dims3()?;
    if !triple.is_multiple_of(3 * heads) {
        bail!("attention: {:?} does not split into {heads} heads", qkv.shape());
    }
    let width = triple / 3;
    apply(Attention { batch, steps, width, heads, dropout }, [qkv, qkv, qkv], (batch, steps, width))
}

struct Attention {
    batch: usize,
    steps: usize,
    width: usize,
    heads: usize,
    dropout: Dropout,
}

impl Attention {
    /// Where head number `index` of the whole batch starts, in a tensor of `parts` widths a step.
    #[inline(always)]
    fn start(&self, index: usize, parts: usize) -> usize {
        index / self.heads * self.steps * parts * self.width + index % self.heads * (self.width / self.heads)
    }

    #[inline(always)]
    fn head<'a, T: Real>(&self, values: &'a [T], index: usize, part: usize, parts: usize) -> Matrix<'a, T> {
        let values = &values[self.start(index, parts) + part * self.width..];
        Matrix::strided(values, self.steps, self.width / self.heads, parts * self.width)
    }

    #[inline(always)]
    fn scale<T: Real>(&self) -> T {
        T::from_f64((self.width / self.heads) as f64).sqrt().recip()
    }

    /// The softmax of one head's scores, before dropout.
    #[inline(always)]
    fn weigh<T: Real>(&self, qkv: &[T], index: usize, weights: &mut [T]) {
        self.head(qkv, index, 0, 3).times_into(self.head(qkv, index, 1, 3).t(), self.scale(), weights, self.steps);
        for row in weights.chunks_exact_mut(self.steps) {
            let most = fold_pairs(row, row, row[0], |a, _| a, |a, b| if a > b { a } else { b });
            row.iter_mut().for_each(|score| *score -= most);
        }
        weights.iter_mut().for_each(|score| *score = score.fast_exp());
        for row in weights.chunks_exact_mut(self.steps) {
            let factor = sum(row).recip();
            row.iter_mut().for_each(|weight| *weight *= factor);
        }
    }
}

impl Kernel for Attention {
    const NAME: &'static str = "attention";

    #[inline(always)]
    fn forward<T: Real>(&self, [qkv, ..]: [&[T]; 3]) -> Vec<T> {
        let mut output = vec![T::zero(); qkv.len() / 3];
        let mut weights = vec![T::zero(); self.steps * self.steps];
        for index in 0..self.batch * self.heads {
            self.weigh(qkv, index, &mut weights);
            self.dropout.apply(&mut weights, index * self.steps * self.steps);
            let head = &mut output[self.start(index, 1)..];
            Matrix::new(&weights, self.steps).times_into(self.head(qkv, index, 2, 3), T::one(), head, self.width);
        }
        output
    }

    #[inline(always)]
    fn backward<T: Real>(&self, [qkv, ..]: [&[T]; 3], _: &[T], grad: &[T]) -> [Vec<T>; 3] {
        let (steps, stride) = (self.steps, 3 * self.width);
        let mut qkv_grad = vec![T::zero(); qkv.len()];
        let [mut weights, mut scratch] = [(); 2].map(|()| vec![T::zero(); steps * steps]);
        for index in 0..self.batch * self.heads {
            let [queries, keys, values] = [0, 1, 2].map(|part| self.head(qkv, index, part, 3));
            let (grad, head_grad) = (self.head(grad, index, 0, 1), &mut qkv_grad[self.start(index, 3)..]);
            // Computing the weights again is cheaper than keeping them for the whole batch.
            self.weigh(qkv, index, &mut weights);
            scratch.copy_from_slice(&weights);
            self.dropout.apply(&mut scratch, index * steps * steps);
            Matrix::new(&scratch, steps).t().times_into(grad, T::one(), &mut head_grad[2 * self.width..], stride);

            grad.times_into(values.t(), T::one(), &mut scratch, steps);
            self.dropout.apply(&mut scratch, index * steps * steps);
            for (row_grad, row) in scratch.chunks_exact_mut(steps).zip(weights.chunks_exact(steps)) {
                let along = dot(row_grad, row);
                row_grad.iter_mut().zip(row).for_each(|(grad, &weight)| *grad = weight * (*grad - along));
            }
            let score_grad = Matrix::new(&scratch, steps);
            score_grad.times_into(keys, self.scale(), head_grad, stride);
            score_grad.t().times_into(queries, self.scale(), &mut head_grad[self.width..], stride);
        }
        [qkv_grad, Vec::new(), Vec::new()]
    }
}
