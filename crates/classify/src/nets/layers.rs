//! Layers on `(batch, steps, channels)`, which start as PyTorch's do.

use candle_core::{Device, Result, Tensor};

use super::{Init, Pass, Weights};
use crate::ops::{self, Gate};

#[derive(Clone, Copy)]
pub(super) enum Start {
    Usual,
    WithoutBias,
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
        let xavier = Init::Uniform((6.0 / (inputs + outputs) as f64).sqrt());
        let init = if matches!(start, Start::Xavier) { xavier } else { usual };
        let weight = weights.get(&format!("{name}.weight"), &[outputs, inputs], init)?;
        let bias = match start {
            Start::WithoutBias => Tensor::zeros(outputs, weight.dtype(), weight.device())?,
            _ => weights.get(&format!("{name}.bias"), &[outputs], usual)?,
        };
        Ok(Self { weight, bias })
    }

    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.gated(x, Gate::default())
    }

    pub fn gated(&self, x: &Tensor, gate: Gate) -> Result<Tensor> {
        ops::dense(x, &self.weight, &self.bias, gate)
    }
}

/// The channels, taps and stride of a convolution.
#[derive(Clone, Copy)]
pub(super) struct Filters(pub usize, pub usize, pub usize);

/// A convolution over time with zero padding, an optional batch norm, ReLU and dropout.
pub(super) struct ConvBlock {
    /// For each output step, the padded steps under its taps.
    taps: Tensor,
    padding: [usize; 2],
    linear: Linear,
    norm: Option<BatchNorm>,
    pub steps: usize,
}

impl ConvBlock {
    pub fn new(
        weights: &mut dyn Weights,
        name: &str,
        (steps, inputs): (usize, usize),
        Filters(channels, taps, stride): Filters,
        start: Start,
        batch_norm: bool,
    ) -> Result<Self> {
        let outputs = steps.div_ceil(stride);
        let padding = ((outputs - 1) * stride + taps).saturating_sub(steps);
        let under_taps = (0..outputs).flat_map(|step| (0..taps).map(move |tap| (step * stride + tap) as u32));
        Ok(Self {
            taps: Tensor::from_iter(under_taps, &Device::Cpu)?,
            padding: [padding / 2, padding - padding / 2],
            linear: Linear::starting(start, weights, &format!("{name}.conv"), taps * inputs, channels)?,
            norm: batch_norm.then(|| BatchNorm::new(weights, &format!("{name}.norm"), channels)).transpose()?,
            steps: outputs,
        })
    }

    pub fn forward(&self, x: &Tensor, dropout: f64, pass: &mut Pass) -> Result<Tensor> {
        let padded = x.pad_with_zeros(1, self.padding[0], self.padding[1])?.contiguous()?;
        let unfolded = padded.index_select(&self.taps, 1)?.reshape((x.dim(0)?, self.steps, ()))?;
        match &self.norm {
            Some(norm) => pass.relu(dropout).apply(&norm.forward(&self.linear.forward(&unfolded)?, pass)?),
            None => self.linear.gated(&unfolded, pass.relu(dropout)),
        }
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
    const MOMENTUM: f64 = 0.1;

    pub fn new(weights: &mut dyn Weights, name: &str, channels: usize) -> Result<Self> {
        Ok(Self {
            affine: Affine::new(weights, name, channels)?,
            mean: weights.get(&format!("{name}.running_mean"), &[channels], Init::Running(0.0))?,
            variance: weights.get(&format!("{name}.running_var"), &[channels], Init::Running(1.0))?,
        })
    }

    pub fn forward(&self, x: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        let (normed, [mean, variance]) = match pass.seed {
            Some(_) => ops::batch_norm(x, &self.affine.weight, &self.affine.bias)?,
            None => {
                let scale = (&self.affine.weight / (&self.variance + ops::EPSILON)?.sqrt()?)?;
                return x.broadcast_mul(&scale)?.broadcast_add(&(&self.affine.bias - (&self.mean * &scale)?)?);
            }
        };
        for (running, new) in [(&self.mean, mean), (&self.variance, variance)] {
            let blended = ((running.detach() * (1.0 - Self::MOMENTUM))? + (new * Self::MOMENTUM)?)?;
            pass.updates.push((running.clone(), blended));
        }
        Ok(normed)
    }
}
