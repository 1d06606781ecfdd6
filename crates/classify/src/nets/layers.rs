//! Layers on `(batch, steps, channels)`.

use candle_core::{Result, Tensor};

use super::pass::Update;
use super::{Init, Pass, Weights};
use crate::ops::{self, Activation};

/// How a new linear layer's weights are drawn.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// As PyTorch's `Linear` and `Conv1d` draw them.
    Usual,
    /// The same, but the bias stays 0 and is not saved.
    WithoutBias,
    /// Xavier-uniform, with the usual bias.
    Xavier,
}

pub(super) struct Linear {
    weight: Tensor,
    bias: Tensor,
}

impl Linear {
    pub fn new(weights: &mut dyn Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        Self::starting(Start::Usual, weights, name, inputs, outputs)
    }

    pub fn starting(
        start: Start,
        weights: &mut dyn Weights,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        let usual = Init::Uniform((inputs as f64).sqrt().recip());
        let init = match start {
            Start::Usual | Start::WithoutBias => usual,
            Start::Xavier => Init::Uniform((6.0 / (inputs + outputs) as f64).sqrt()),
        };
        let weight = weights.get(&format!("{name}.weight"), &[outputs, inputs], init)?;
        let bias = match start {
            Start::WithoutBias => Tensor::zeros(outputs, weight.dtype(), weight.device())?,
            Start::Usual | Start::Xavier => weights.get(&format!("{name}.bias"), &[outputs], usual)?,
        };
        Ok(Self { weight, bias })
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.activated(x, Activation::IDENTITY)
    }

    pub fn activated(&self, x: &Tensor, activation: Activation) -> Result<Tensor> {
        ops::dense(x, &self.weight, &self.bias, activation)
    }
}

/// A scale and a shift for each channel.
pub(super) struct Affine {
    weight: Tensor,
    bias: Tensor,
}

impl Affine {
    pub fn new(weights: &mut dyn Weights, name: &str, channels: usize) -> Result<Self> {
        Ok(Self {
            weight: weights.get(&format!("{name}.weight"), &[channels], Init::Constant(1.0))?,
            bias: weights.get(&format!("{name}.bias"), &[channels], Init::Constant(0.0))?,
        })
    }

    pub fn layer_norm(&self, x: &Tensor) -> Result<Tensor> {
        ops::layer_norm(x, &self.weight, &self.bias)
    }
}

pub(super) struct BatchNorm {
    affine: Affine,
    mean: Tensor,
    variance: Tensor,
}

impl BatchNorm {
    /// PyTorch's default, which the paper's nets use.
    const MOMENTUM: f64 = 0.1;

    pub fn new(weights: &mut dyn Weights, name: &str, channels: usize) -> Result<Self> {
        Ok(Self {
            affine: Affine::new(weights, name, channels)?,
            mean: weights.get(&format!("{name}.running_mean"), &[channels], Init::Running(0.0))?,
            variance: weights.get(&format!("{name}.running_var"), &[channels], Init::Running(1.0))?,
        })
    }

    pub fn forward(&self, x: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        let Pass::Training { updates, .. } = pass else { return self.by_running_statistics(x) };
        let normed = ops::batch_norm(x, &self.affine.weight, &self.affine.bias)?;
        for (running, new) in [(&self.mean, normed.mean), (&self.variance, normed.unbiased_variance)] {
            let value = ((running.detach() * (1.0 - Self::MOMENTUM))? + (new * Self::MOMENTUM)?)?;
            updates.push(Update { statistic: running.clone(), value });
        }
        Ok(normed.output)
    }

    fn by_running_statistics(&self, x: &Tensor) -> Result<Tensor> {
        let scale = (&self.affine.weight / (&self.variance + ops::EPSILON)?.sqrt()?)?;
        let shift = (&self.affine.bias - (&self.mean * &scale)?)?;
        x.broadcast_mul(&scale)?.broadcast_add(&shift)
    }
}
