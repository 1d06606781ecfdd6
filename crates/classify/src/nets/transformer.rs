//! The CNN-transformers: an optional convolutional stem, post-norm encoder layers, an attention pool and a head.

use candle_core::{Device, Result, Tensor};

use super::convolution::{ConvBlock, Filters, Norm, PUBLISHED_STEM, Sequence};
use super::encoder::EncoderLayer;
use super::layers::{Linear, Start};
use super::{Net, Pass, Sizes, Weights};
use crate::ops;

/// The paper's, which the compact net keeps.
const DROPOUT: f64 = 0.1;
/// The usual base of the wavelengths of sinusoidal positions, and the paper's.
const WAVELENGTH_BASE: f64 = 10_000.0;

pub(super) struct Plan {
    stem: &'static [Filters],
    stem_norm: Norm,
    /// The steps that an adaptive average pool makes of the stem's.
    tokens: Option<usize>,
    width: usize,
    heads: usize,
    layers: usize,
}

impl Plan {
    pub const PUBLISHED: Self =
        Self { stem: PUBLISHED_STEM, stem_norm: Norm::Batch, tokens: Some(100), width: 256, heads: 8, layers: 3 };
    pub const WITHOUT_STEM: Self = Self { stem: &[], tokens: None, ..Self::PUBLISHED };
    /// Strides cut a window to an eighth of its steps before attention, which is what makes it cheap.
    pub const COMPACT: Self = Self {
        stem: &[Filters { channels: 16, taps: 4, stride: 2 }, Filters { channels: 32, taps: 4, stride: 4 }],
        stem_norm: Norm::None,
        tokens: None,
        width: 32,
        heads: 2,
        layers: 1,
    };
}

pub(super) struct Transformer {
    stem: Vec<ConvBlock>,
    resample: Option<Tensor>,
    embed: Linear,
    positions: Tensor,
    encoder: Vec<EncoderLayer>,
    score_hidden: Linear,
    score_output: Linear,
    head_hidden: Linear,
    head_output: Linear,
}

impl Transformer {
    pub fn new(plan: &Plan, sizes: Sizes, weights: &mut dyn Weights) -> Result<Self> {
        let mut sequence = Sequence { steps: sizes.frames, channels: sizes.channels };
        let mut stem = Vec::new();
        for (index, &filters) in plan.stem.iter().enumerate() {
            let name = format!("stem.{index}");
            let block = ConvBlock::new(weights, &name, sequence, filters, Start::Usual, plan.stem_norm)?;
            sequence = block.output;
            stem.push(block);
        }
        let Sequence { steps, channels } = sequence;
        let width = plan.width;
        // The paper draws only its plain transformer's weights by Xavier's rule.
        let start = if stem.is_empty() { Start::Xavier } else { Start::Usual };
        let layer = |index| EncoderLayer::new(weights, &format!("encoder.{index}"), width, plan.heads, start);
        let encoder = (0..plan.layers).map(layer).collect::<Result<_>>()?;
        let mut linear = |name, inputs, outputs| Linear::starting(start, weights, name, inputs, outputs);
        Ok(Self {
            embed: linear("embed", channels, width)?,
            score_hidden: linear("score.0", width, width / 2)?,
            score_output: linear("score.1", width / 2, 1)?,
            head_hidden: linear("head.0", width, width / 2)?,
            head_output: linear("head.1", width / 2, sizes.outputs)?,
            resample: plan.tokens.map(|tokens| weights.constant(adaptive_pool(steps, tokens)?)).transpose()?,
            positions: weights.constant(sinusoids(plan.tokens.unwrap_or(steps), width)?)?,
            stem,
            encoder,
        })
    }

    /// The mean over steps, weighted by a softmax of their scores.
    fn attention_pool(&self, x: &Tensor) -> Result<Tensor> {
        let scores = self.score_output.forward(&ops::tanh(&self.score_hidden.forward(x)?)?)?.t()?;
        // The softmax is spelt out, since candle's fused one drops gradients.
        let shares = scores.broadcast_sub(&scores.detach().max_keepdim(2)?)?.exp()?;
        ops::mix_steps(&shares.broadcast_div(&shares.sum_keepdim(2)?)?, x)?.squeeze(1)
    }
}

impl Net for Transformer {
    fn forward(&self, windows: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        let mut x = windows.clone();
        for block in &self.stem {
            x = block.forward(&x, DROPOUT, pass)?;
        }
        // The paper pools and then embeds. The result is the same this way, and 64 steps cost less to embed than 100.
        x = self.embed.forward(&x)?;
        if let Some(resample) = &self.resample {
            x = ops::mix_steps(&resample.broadcast_left(x.dim(0)?)?, &x)?;
        }
        x = x.broadcast_add(&self.positions)?;
        if self.stem.is_empty() {
            x = pass.dropout_alone(DROPOUT).apply(&x)?;
        }
        for layer in &self.encoder {
            x = layer.forward(&x, DROPOUT, pass)?;
        }
        let pooled = self.attention_pool(&x)?;
        self.head_output.forward(&self.head_hidden.activated(&pooled, pass.relu_and_dropout(DROPOUT))?)
    }
}

/// PyTorch's adaptive average pool as a `(tokens, steps)` matrix.
fn adaptive_pool(steps: usize, tokens: usize) -> Result<Tensor> {
    let shares = (0..tokens).flat_map(|token| {
        let pooled = token * steps / tokens..((token + 1) * steps).div_ceil(tokens);
        (0..steps).map(move |step| if pooled.contains(&step) { 1.0 / pooled.len() as f64 } else { 0.0 })
    });
    Tensor::from_iter(shares, &Device::Cpu)?.reshape((tokens, steps))
}

/// Each step's position, as pairs of a sine and a cosine of ever longer wavelengths.
fn sinusoids(steps: usize, width: usize) -> Result<Tensor> {
    let waves = (0..steps).flat_map(|step| {
        (0..width).step_by(2).flat_map(move |channel| {
            let angle = step as f64 / WAVELENGTH_BASE.powf(channel as f64 / width as f64);
            let (sine, cosine) = angle.sin_cos();
            [sine, cosine]
        })
    });
    Tensor::from_iter(waves, &Device::Cpu)?.reshape((steps, width))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nets::Init;

    /// What `tests/published_logits.py` prints.
    const PYTORCH: [[f64; 4]; 2] =
        [[-0.017281, 1.644495, -1.8155, -0.474645], [-0.168712, 1.434952, -0.266844, -0.305564]];

    fn noise(name: &str, shape: &[usize]) -> Result<Tensor> {
        let first: usize = name.bytes().map(usize::from).sum();
        let values = (first..).map(|i| ((i * i * 7919 + i * 104_729) % 2003) as f32 / 1001.0 - 1.0);
        Tensor::from_iter(values.take(shape.iter().product()), &Device::Cpu)?.reshape(shape)
    }

    struct Noise;

    impl Weights for Noise {
        fn get(&mut self, name: &str, shape: &[usize], _: Init) -> Result<Tensor> {
            match *shape {
                [_, inputs] => noise(name, shape)? * (2.0 / (inputs as f64).sqrt()),
                _ => noise(name, shape)?.affine(0.2, f64::from(name.ends_with("weight") || name.ends_with("var"))),
            }
        }
    }

    #[test]
    fn the_published_net_gives_pytorchs_logits() -> Result<()> {
        let net = Transformer::new(&Plan::PUBLISHED, Sizes { frames: 64, channels: 4, outputs: 4 }, &mut Noise)?;
        let windows =
            noise("windows", &[2, 64, 4])?.broadcast_mul(&Tensor::new(&[[[1f32]], [[30.0]]], &Device::Cpu)?)?;
        let logits = net.forward(&windows, &mut Pass::Inference)?.flatten_all()?.to_vec1::<f32>()?;
        for (ours, theirs) in logits.into_iter().zip(PYTORCH.as_flattened()) {
            assert!((f64::from(ours) - theirs).abs() < 1e-4, "{ours} is not {theirs}");
        }
        Ok(())
    }
}
