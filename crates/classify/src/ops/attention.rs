use candle_core::{Result, Tensor, bail};

use super::matrix::Matrix;
use super::real::{dot, largest, sum};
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

/// The three parts of each step of the input, in order.
#[derive(Clone, Copy)]
enum Part {
    Queries,
    Keys,
    Values,
}

/// Heads are numbered through the whole batch.
impl Attention {
    /// Where a head starts in a tensor with `step_width` values a step.
    #[inline(always)]
    fn start(&self, head: usize, step_width: usize) -> usize {
        let (window, head_in_window) = (head / self.heads, head % self.heads);
        window * self.steps * step_width + head_in_window * self.head_width()
    }

    /// Where one part of a head starts in the input, or in its gradient.
    #[inline(always)]
    fn part_start(&self, head: usize, part: Part) -> usize {
        let offset = match part {
            Part::Queries => 0,
            Part::Keys => self.width,
            Part::Values => 2 * self.width,
        };
        self.start(head, self.input_width()) + offset
    }

    #[inline(always)]
    fn part<'a, T: Real>(&self, qkv: &'a [T], head: usize, part: Part) -> Matrix<'a, T> {
        Matrix::strided(&qkv[self.part_start(head, part)..], self.steps, self.head_width(), self.input_width())
    }

    #[inline(always)]
    fn input_width(&self) -> usize {
        3 * self.width
    }

    #[inline(always)]
    fn head_width(&self) -> usize {
        self.width / self.heads
    }

    #[inline(always)]
    fn scale<T: Real>(&self) -> T {
        T::from_f64(self.head_width() as f64).sqrt().recip()
    }

    /// The softmax of one head's scores, before dropout.
    #[inline(always)]
    fn weigh<T: Real>(&self, qkv: &[T], head: usize, weights: &mut [T]) {
        let (queries, keys) = (self.part(qkv, head, Part::Queries), self.part(qkv, head, Part::Keys));
        queries.times_into(keys.t(), self.scale(), weights, self.steps);
        for row in weights.chunks_exact_mut(self.steps) {
            let most = largest(row);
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
        for head in 0..self.batch * self.heads {
            self.weigh(qkv, head, &mut weights);
            self.dropout.apply(&mut weights, head * self.steps * self.steps);
            let values = self.part(qkv, head, Part::Values);
            let head_output = &mut output[self.start(head, self.width)..];
            Matrix::new(&weights, self.steps).times_into(values, T::one(), head_output, self.width);
        }
        output
    }

    #[inline(always)]
    fn backward<T: Real>(&self, [qkv, ..]: [&[T]; 3], _: &[T], grad: &[T]) -> [Vec<T>; 3] {
        let (steps, stride) = (self.steps, self.input_width());
        let mut qkv_grad = vec![T::zero(); qkv.len()];
        let mut weights = vec![T::zero(); steps * steps];
        let mut scratch = vec![T::zero(); steps * steps];
        for head in 0..self.batch * self.heads {
            let [queries, keys, values] =
                [Part::Queries, Part::Keys, Part::Values].map(|part| self.part(qkv, head, part));
            let grad = Matrix::strided(&grad[self.start(head, self.width)..], steps, self.head_width(), self.width);
            // Computing the weights again is cheaper than keeping them for the whole batch.
            self.weigh(qkv, head, &mut weights);
            scratch.copy_from_slice(&weights);
            self.dropout.apply(&mut scratch, head * steps * steps);
            let values_grad = &mut qkv_grad[self.part_start(head, Part::Values)..];
            Matrix::new(&scratch, steps).t().times_into(grad, T::one(), values_grad, stride);

            grad.times_into(values.t(), T::one(), &mut scratch, steps);
            self.dropout.apply(&mut scratch, head * steps * steps);
            for (row_grad, row) in scratch.chunks_exact_mut(steps).zip(weights.chunks_exact(steps)) {
                let along = dot(row_grad, row);
                row_grad.iter_mut().zip(row).for_each(|(grad, &weight)| *grad = weight * (*grad - along));
            }
            let score_grad = Matrix::new(&scratch, steps);
            score_grad.times_into(keys, self.scale(), &mut qkv_grad[self.part_start(head, Part::Queries)..], stride);
            score_grad.t().times_into(
                queries,
                self.scale(),
                &mut qkv_grad[self.part_start(head, Part::Keys)..],
                stride,
            );
        }
        [qkv_grad, Vec::new(), Vec::new()]
    }
}
