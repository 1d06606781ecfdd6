use candle_core::{Device, Result, Tensor};

use super::layers::{BatchNorm, Linear, Start};
use super::{Pass, Weights};

/// The shape of a convolution.
#[derive(Clone, Copy)]
pub(super) struct Filters {
    pub channels: usize,
    pub taps: usize,
    pub stride: usize,
}

/// The paper's three convolutions, which its CNN and its CNN-transformer share.
pub(super) const PUBLISHED_STEM: &[Filters] = &[
    Filters { channels: 64, taps: 7, stride: 1 },
    Filters { channels: 128, taps: 5, stride: 1 },
    Filters { channels: 256, taps: 3, stride: 1 },
];

/// The size of one window between two layers.
#[derive(Clone, Copy)]
pub(super) struct Sequence {
    pub steps: usize,
    pub channels: usize,
}

/// What lies between a convolution and its ReLU.
#[derive(Clone, Copy)]
pub(super) enum Norm {
    None,
    Batch,
}

/// A convolution over time with zero padding, an optional batch norm, ReLU and dropout.
pub(super) struct ConvBlock {
    /// For each output step, the padded steps under its taps.
    taps: Tensor,
    padding_before: usize,
    padding_after: usize,
    linear: Linear,
    norm: Option<BatchNorm>,
    pub output: Sequence,
}

impl ConvBlock {
    pub fn new(
        weights: &mut dyn Weights,
        name: &str,
        input: Sequence,
        Filters { channels, taps, stride }: Filters,
        start: Start,
        norm: Norm,
    ) -> Result<Self> {
        let steps = input.steps.div_ceil(stride);
        let padding = ((steps - 1) * stride + taps).saturating_sub(input.steps);
        let under_taps = (0..steps).flat_map(|step| (0..taps).map(move |tap| (step * stride + tap) as u32));
        Ok(Self {
            taps: Tensor::from_iter(under_taps, &Device::Cpu)?,
            padding_before: padding / 2,
            padding_after: padding - padding / 2,
            linear: Linear::starting(start, weights, &format!("{name}.conv"), taps * input.channels, channels)?,
            norm: match norm {
                Norm::None => None,
                Norm::Batch => Some(BatchNorm::new(weights, &format!("{name}.norm"), channels)?),
            },
            output: Sequence { steps, channels },
        })
    }

    pub fn forward(&self, x: &Tensor, dropout: f64, pass: &mut Pass) -> Result<Tensor> {
        let padded = x.pad_with_zeros(1, self.padding_before, self.padding_after)?.contiguous()?;
        let unfolded = padded.index_select(&self.taps, 1)?.reshape((x.dim(0)?, self.output.steps, ()))?;
        let activation = pass.relu_and_dropout(dropout);
        match &self.norm {
            Some(norm) => activation.apply(&norm.forward(&self.linear.forward(&unfolded)?, pass)?),
            None => self.linear.activated(&unfolded, activation),
        }
    }
}
