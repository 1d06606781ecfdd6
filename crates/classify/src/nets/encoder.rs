use candle_core::{Result, Tensor};

use super::layers::{Affine, Linear, Start};
use super::{Pass, Weights};
use crate::ops;

/// A post-norm transformer layer. Its feed-forward part is twice its width, as in the paper.
pub(super) struct EncoderLayer {
    heads: usize,
    qkv: Linear,
    mix: Linear,
    attention_norm: Affine,
    widen: Linear,
    narrow: Linear,
    feed_forward_norm: Affine,
}

impl EncoderLayer {
    pub fn new(weights: &mut dyn Weights, name: &str, width: usize, heads: usize, start: Start) -> Result<Self> {
        let name = |part: &str| format!("{name}.{part}");
        Ok(Self {
            heads,
            qkv: Linear::starting(Start::Xavier, weights, &name("qkv"), width, 3 * width)?,
            mix: Linear::starting(start, weights, &name("mix"), width, width)?,
            attention_norm: Affine::new(weights, &name("attended"), width)?,
            widen: Linear::starting(start, weights, &name("widen"), width, 2 * width)?,
            narrow: Linear::starting(start, weights, &name("narrow"), 2 * width, width)?,
            feed_forward_norm: Affine::new(weights, &name("fed"), width)?,
        })
    }

    pub fn forward(&self, x: &Tensor, dropout: f64, pass: &mut Pass) -> Result<Tensor> {
        let attended = ops::attention(&self.qkv.forward(x)?, self.heads, pass.dropout(dropout))?;
        let mixed = self.mix.activated(&attended, pass.dropout_alone(dropout))?;
        let x = self.attention_norm.layer_norm(&(x + mixed)?)?;

        let widened = self.widen.activated(&x, pass.relu_and_dropout(dropout))?;
        let narrowed = self.narrow.activated(&widened, pass.dropout_alone(dropout))?;
        self.feed_forward_norm.layer_norm(&(x + narrowed)?)
    }
}
