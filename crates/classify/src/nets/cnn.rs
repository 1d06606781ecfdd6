use candle_core::{Result, Tensor};

use super::layers::{ConvBlock, Filters, Linear, Start};
use super::{Net, Pass, Sizes, Weights};

const DROPOUT: f64 = 0.3;

/// Three convolutions, each with a max-pool; the mean over time; a deep head.
pub(super) struct Cnn {
    stem: Vec<ConvBlock>,
    hidden: Vec<Linear>,
    output: Linear,
}

impl Cnn {
    pub fn new(sizes: Sizes, weights: &mut dyn Weights) -> Result<Self> {
        let (mut shape, mut stem) = ((sizes.frames, sizes.channels), Vec::new());
        for (index, filters) in [Filters(64, 7, 1), Filters(128, 5, 1), Filters(256, 3, 1)].into_iter().enumerate() {
            stem.push(ConvBlock::new(weights, &format!("stem.{index}"), shape, filters, Start::WithoutBias, true)?);
            shape = (shape.0 / 2, filters.0);
        }
        let hidden = ([256, 512, 256, 128].windows(2).enumerate())
            .map(|(index, pair)| Linear::new(weights, &format!("head.{index}"), pair[0], pair[1]))
            .collect::<Result<_>>()?;
        Ok(Self { stem, hidden, output: Linear::new(weights, "head.3", 128, sizes.outputs)? })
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
            x = layer.gated(&x, pass.relu(DROPOUT))?;
        }
        self.output.forward(&x)
    }
}
