use candle_core::{Result, Tensor};

use super::layers::{BatchNorm, Linear};
use super::{Net, Pass, Sizes, Weights};

const DROPOUT: f64 = 0.1;

/// A trunk on each feature's mean and deviation, one head a defect, and a layer that joins them all.
pub(super) struct Mlp {
    trunk: [Block; 2],
    heads: Vec<[Linear; 2]>,
    join: Block,
    output: Linear,
}

struct Block(Linear, BatchNorm);

impl Block {
    fn new(weights: &mut dyn Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        Ok(Self(
            Linear::new(weights, name, inputs, outputs)?,
            BatchNorm::new(weights, &format!("{name}.norm"), outputs)?,
        ))
    }

    fn forward(&self, x: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        activate(&self.1.forward(&self.0.forward(x)?, pass)?, pass)
    }
}

fn activate(x: &Tensor, pass: &mut Pass) -> Result<Tensor> {
    pass.drop_only(DROPOUT).apply(&x.gelu_erf()?)
}

impl Mlp {
    pub fn new(sizes: Sizes, weights: &mut dyn Weights) -> Result<Self> {
        let head = |index: usize| {
            let mut linear =
                |part, inputs, outputs| Linear::new(weights, &format!("heads.{index}.{part}"), inputs, outputs);
            Ok([linear(0, 256, 128)?, linear(1, 128, 64)?])
        };
        Ok(Self {
            heads: (0..sizes.outputs).map(head).collect::<Result<_>>()?,
            trunk: [
                Block::new(weights, "trunk.0", 2 * sizes.channels, 512)?,
                Block::new(weights, "trunk.1", 512, 256)?,
            ],
            join: Block::new(weights, "join", 256 + 64 * sizes.outputs, 256)?,
            output: Linear::new(weights, "output", 256, sizes.outputs)?,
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
        let head = |[first, second]: &[Linear; 2]| second.forward(&activate(&first.forward(&shared)?, pass)?);
        let mut parts: Vec<Tensor> = self.heads.iter().map(head).collect::<Result<_>>()?;
        parts.push(shared);
        self.output.forward(&self.join.forward(&Tensor::cat(&parts, 1)?, pass)?)
    }
}
