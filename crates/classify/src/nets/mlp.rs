use candle_core::{Result, Tensor};

use super::layers::{BatchNorm, Linear};
use super::{Net, Pass, Sizes, Weights};

// These are the paper's.
const DROPOUT: f64 = 0.1;
const TRUNK_HIDDEN_WIDTH: usize = 512;
const TRUNK_WIDTH: usize = 256;
const HEAD_HIDDEN_WIDTH: usize = 128;
const HEAD_WIDTH: usize = 64;
const JOINED_WIDTH: usize = 256;

/// A trunk on each feature's mean and deviation, one head a defect, and a layer that joins them all.
pub(super) struct Mlp {
    trunk: [Block; 2],
    heads: Vec<Head>,
    join: Block,
    output: Linear,
}

struct Head {
    hidden: Linear,
    output: Linear,
}

struct Block {
    linear: Linear,
    norm: BatchNorm,
}

impl Block {
    fn new(weights: &mut dyn Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        Ok(Self {
            linear: Linear::new(weights, name, inputs, outputs)?,
            norm: BatchNorm::new(weights, &format!("{name}.norm"), outputs)?,
        })
    }

    fn forward(&self, x: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        gelu_and_dropout(&self.norm.forward(&self.linear.forward(x)?, pass)?, pass)
    }
}

fn gelu_and_dropout(x: &Tensor, pass: &mut Pass) -> Result<Tensor> {
    pass.dropout_alone(DROPOUT).apply(&x.gelu_erf()?)
}

impl Mlp {
    pub fn new(sizes: Sizes, weights: &mut dyn Weights) -> Result<Self> {
        let head = |index: usize| {
            let mut linear =
                |part, inputs, outputs| Linear::new(weights, &format!("heads.{index}.{part}"), inputs, outputs);
            Ok(Head {
                hidden: linear(0, TRUNK_WIDTH, HEAD_HIDDEN_WIDTH)?,
                output: linear(1, HEAD_HIDDEN_WIDTH, HEAD_WIDTH)?,
            })
        };
        Ok(Self {
            heads: (0..sizes.outputs).map(head).collect::<Result<_>>()?,
            trunk: [
                Block::new(weights, "trunk.0", 2 * sizes.channels, TRUNK_HIDDEN_WIDTH)?,
                Block::new(weights, "trunk.1", TRUNK_HIDDEN_WIDTH, TRUNK_WIDTH)?,
            ],
            join: Block::new(weights, "join", TRUNK_WIDTH + HEAD_WIDTH * sizes.outputs, JOINED_WIDTH)?,
            output: Linear::new(weights, "output", JOINED_WIDTH, sizes.outputs)?,
        })
    }
}

impl Net for Mlp {
    fn forward(&self, windows: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        let means = windows.mean_keepdim(1)?;
        let deviations = windows.broadcast_sub(&means)?.sqr()?.mean(1)?.sqrt()?;
        let mut shared = Tensor::cat(&[means.squeeze(1)?, deviations], 1)?;
        for block in &self.trunk {
            shared = block.forward(&shared, pass)?;
        }
        let head = |head: &Head| head.output.forward(&gelu_and_dropout(&head.hidden.forward(&shared)?, pass)?);
        let mut parts: Vec<Tensor> = self.heads.iter().map(head).collect::<Result<_>>()?;
        parts.push(shared);
        self.output.forward(&self.join.forward(&Tensor::cat(&parts, 1)?, pass)?)
    }
}
