use candle_core::{Result, Tensor, bail};

use super::{Kernel, Real, apply};

/// One LSTM step. `gates` holds the input, forget, candidate and output gates side by side, before their squashing.
/// A state is `(batch, 2 * width)`: the output, then the cell.
pub(crate) fn lstm_cell(gates: &Tensor, state: &Tensor) -> Result<Tensor> {
    let (batch, double) = state.dims2()?;
    if gates.dims() != [batch, 2 * double] {
        bail!("LSTM cell: gates {:?} and state {:?} do not fit", gates.shape(), state.shape());
    }
    apply(LstmCell { width: double / 2 }, [gates, state, state], state.shape())
}

const GATES: usize = 4;
/// The place of the one gate that a tanh squashes. The others take a sigmoid.
const CANDIDATE: usize = 2;

struct LstmCell {
    width: usize,
}

impl LstmCell {
    #[inline(always)]
    fn squashed<T: Real>(&self, gates: &[T]) -> Vec<T> {
        let mut squashed = gates.to_vec();
        for (index, gate) in squashed.chunks_exact_mut(self.width).enumerate() {
            match index % GATES {
                CANDIDATE => gate.iter_mut().for_each(|x| *x = x.fast_tanh()),
                _ => gate.iter_mut().for_each(|x| *x = x.sigmoid()),
            }
        }
        squashed
    }

    #[inline(always)]
    fn parts<'a, T, const N: usize>(&self, values: &'a [T], row: usize) -> [&'a [T]; N] {
        std::array::from_fn(|part| &values[(N * row + part) * self.width..][..self.width])
    }
}

impl Kernel for LstmCell {
    const NAME: &'static str = "LSTM cell";

    #[inline(always)]
    fn forward<T: Real>(&self, [gates, state, _]: [&[T]; 3]) -> Vec<T> {
        let (gates, mut next) = (self.squashed(gates), state.to_vec());
        for (row, next) in next.chunks_exact_mut(2 * self.width).enumerate() {
            let [input, forget, candidate, output] = self.parts(&gates, row);
            let (hidden, cell) = next.split_at_mut(self.width);
            for i in 0..self.width {
                cell[i] = forget[i] * cell[i] + input[i] * candidate[i];
                hidden[i] = output[i] * cell[i].fast_tanh();
            }
        }
        next
    }

    #[inline(always)]
    fn backward<T: Real>(&self, [gates, state, _]: [&[T]; 3], next: &[T], grad: &[T]) -> [Vec<T>; 3] {
        let (gates, one, width) = (self.squashed(gates), T::one(), self.width);
        let (mut gates_grad, mut state_grad) = (vec![T::zero(); gates.len()], vec![T::zero(); state.len()]);
        let rows = gates_grad.chunks_exact_mut(GATES * width).zip(state_grad.chunks_exact_mut(2 * width));
        for (row, (gates_grad, state_grad)) in rows.enumerate() {
            let [input, forget, candidate, output] = self.parts(&gates, row);
            let ([_, before], [_, cell]) = (self.parts(state, row), self.parts(next, row));
            let [hidden_grad, cell_grad] = self.parts(grad, row);
            let (first, second) = gates_grad.split_at_mut(2 * width);
            let ((input_grad, forget_grad), (candidate_grad, output_grad)) =
                (first.split_at_mut(width), second.split_at_mut(width));
            let before_grad = &mut state_grad[width..];
            for i in 0..width {
                let squashed = cell[i].fast_tanh();
                let total = cell_grad[i] + hidden_grad[i] * output[i] * (one - squashed * squashed);
                input_grad[i] = total * candidate[i] * input[i] * (one - input[i]);
                forget_grad[i] = total * before[i] * forget[i] * (one - forget[i]);
                candidate_grad[i] = total * input[i] * (one - candidate[i] * candidate[i]);
                output_grad[i] = hidden_grad[i] * squashed * output[i] * (one - output[i]);
                before_grad[i] = total * forget[i];
            }
        }
        [gates_grad, state_grad, Vec::new()]
    }
}
