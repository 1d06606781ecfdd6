use candle_core::Tensor;

use crate::ops::{Activation, Dropout};

/// One run through a net.
pub(crate) enum Pass {
    Inference,
    #[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only training makes one"))]
    Training {
        /// Where the next dropout mask comes from.
        seed: u32,
        /// What the batch norms so far ask for, once the step is done.
        updates: Vec<Update>,
    },
}

/// A running statistic of a batch norm, with its new value.
#[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only training reads one"))]
pub(crate) struct Update {
    pub statistic: Tensor,
    pub value: Tensor,
}

impl Pass {
    /// A new mask in training, and none in inference.
    pub(super) fn dropout(&mut self, rate: f64) -> Dropout {
        match self {
            Self::Inference => Dropout::NONE,
            Self::Training { seed, .. } => {
                *seed = next_seed(*seed);
                Dropout { rate, seed: *seed }
            }
        }
    }

    pub(super) fn dropout_alone(&mut self, rate: f64) -> Activation {
        Activation { relu: false, dropout: self.dropout(rate) }
    }

    pub(super) fn relu_and_dropout(&mut self, rate: f64) -> Activation {
        Activation { relu: true, dropout: self.dropout(rate) }
    }
}

/// A step of the linear congruential generator inside the 32-bit PCG.
fn next_seed(seed: u32) -> u32 {
    seed.wrapping_mul(747_796_405).wrapping_add(2_891_336_453)
}
