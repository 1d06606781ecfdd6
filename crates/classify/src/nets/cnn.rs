use candle_core::{Result, Tensor};

use super::convolution::{ConvBlock, Norm, PUBLISHED_STEM, Sequence};
use super::layers::{Linear, Start};
use super::{Net, Pass, Sizes, Weights};

// These are the paper's.
const DROPOUT: f64 = 0.3;
const HIDDEN_WIDTHS: [usize; 3] = [512, 256, 128];

/// Three convolutions, each with a max-pool; the mean over time; a deep head.
pub(super) struct Cnn {
    stem: Vec<ConvBlock>,
    hidden: Vec<Linear>,
    output: Linear,
}

impl Cnn {
    pub fn new(sizes: Sizes, weights: &mut dyn Weights) -> Result<Self> {
        let mut sequence = Sequence { steps: sizes.frames, channels: sizes.channels };
        let mut stem = Vec::new();
        for (index, &filters) in PUBLISHED_STEM.iter().enumerate() {
            let name = format!("stem.{index}");
            let block = ConvBlock::new(weights, &name, sequence, filters, Start::WithoutBias, Norm::Batch)?;
            // The max-pool halves the steps.
            sequence = Sequence { steps: block.output.steps / 2, ..block.output };
            stem.push(block);
        }
        let mut inputs = sequence.channels;
        let mut hidden = Vec::new();
        for (index, width) in HIDDEN_WIDTHS.into_iter().enumerate() {
            hidden.push(Linear::new(weights, &format!("head.{index}"), inputs, width)?);
            inputs = width;
        }
        let output = Linear::new(weights, &format!("head.{}", hidden.len()), inputs, sizes.outputs)?;
        Ok(Self { stem, hidden, output })
    }
}

/// candle's own max-pool scales its gradient wrongly, and its `max` gives a tie's gradient to both sides.
fn max_of_pairs(x: &Tensor) -> Result<Tensor> {
    let (batch, steps, channels) = x.dims3()?;
    let pairs = x.narrow(1, 0, steps / 2 * 2)?.reshape((batch, steps / 2, 2 * channels))?;
    pairs.narrow(2, 0, channels)?.contiguous()?.maximum(&pairs.narrow(2, channels, channels)?.contiguous()?)
}

impl Net for Cnn {
    fn forward(&self, windows: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        let mut x = windows.clone();
        for block in &self.stem {
            x = max_of_pairs(&block.forward(&x, DROPOUT, pass)?)?;
        }
        x = x.mean(1)?;
        for layer in &self.hidden {
            x = layer.activated(&x, pass.relu_and_dropout(DROPOUT))?;
        }
        self.output.forward(&x)
    }
}
