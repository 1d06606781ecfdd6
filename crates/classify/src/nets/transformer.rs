//! The CNN-transformers: an optional convolutional stem, post-norm encoder layers, an attention pool and a head.

use candle_core::{Device, Result, Tensor};

use super::layers::{Affine, ConvBlock, Filters, Linear, Start};
use super::{Net, Pass, Sizes, Weights};
use crate::ops;

const DROPOUT: f64 = 0.1;

pub(super) struct Plan {
    stem: &'static [Filters],
    batch_norm: bool,
    /// The steps that an adaptive average pool makes of the stem's.
    tokens: Option<usize>,
    width: usize,
    heads: usize,
    layers: usize,
}

impl Plan {
    pub const PUBLISHED: Self = Self {
        stem: &[Filters(64, 7, 1), Filters(128, 5, 1), Filters(256, 3, 1)],
        batch_norm: true,
        tokens: Some(100),
        width: 256,
        heads: 8,
        layers: 3,
    };
    pub const WITHOUT_STEM: Self = Self { stem: &[], tokens: None, ..Self::PUBLISHED };
    /// Strides cut a window to an eighth of its steps before attention, which is what makes it cheap.
    pub const COMPACT: Self = Self {
        stem: &[Filters(16, 4, 2), Filters(32, 4, 4)],
        batch_norm: false,
        tokens: None,
        width: 32,
        heads: 2,
        layers: 1,
    };
}

struct EncoderLayer {
    qkv: Linear,
    mix: Linear,
    attended: Affine,
    widen: Linear,
    narrow: Linear,
    fed: Affine,
}

pub(super) struct Transformer {
    stem: Vec<ConvBlock>,
    resample: Option<Tensor>,
    embed: Linear,
    positions: Tensor,
    heads: usize,
    encoder: Vec<EncoderLayer>,
    score: [Linear; 2],
    head: [Linear; 2],
}

impl Transformer {
    pub fn new(plan: &Plan, sizes: Sizes, weights: &mut dyn Weights) -> Result<Self> {
        let (mut steps, mut channels, width) = (sizes.frames, sizes.channels, plan.width);
        let mut stem = Vec::new();
        for (index, &filters) in plan.stem.iter().enumerate() {
            let name = format!("stem.{index}");
            let block = ConvBlock::new(weights, &name, (steps, channels), filters, Start::Usual, plan.batch_norm)?;
            (steps, channels) = (block.steps, filters.0);
            stem.push(block);
        }
        let start = if stem.is_empty() { Start::Xavier } else { Start::Usual };
        let layer = |index: usize| {
            let name = |part: &str| format!("encoder.{index}.{part}");
            Ok(EncoderLayer {
                qkv: Linear::starting(Start::Xavier, weights, &name("qkv"), width, 3 * width)?,
                mix: Linear::starting(start, weights, &name("mix"), width, width)?,
                attended: Affine::new(weights, &name("attended"), width)?,
                widen: Linear::starting(start, weights, &name("widen"), width, 2 * width)?,
                narrow: Linear::starting(start, weights, &name("narrow"), 2 * width, width)?,
                fed: Affine::new(weights, &name("fed"), width)?,
            })
        };
        let encoder = (0..plan.layers).map(layer).collect::<Result<_>>()?;
        let mut linear = |name, inputs, outputs| Linear::starting(start, weights, name, inputs, outputs);
        Ok(Self {
            embed: linear("embed", channels, width)?,
            score: [linear("score.0", width, width / 2)?, linear("score.1", width / 2, 1)?],
            head: [linear("head.0", width, width / 2)?, linear("head.1", width / 2, sizes.outputs)?],
            resample: plan.tokens.map(|tokens| weights.constant(adaptive_pool(steps, tokens)?)).transpose()?,
            positions: weights.constant(sinusoids(plan.tokens.unwrap_or(steps), width)?)?,
            heads: plan.heads,
            stem,
            encoder,
        })
    }
}

impl Net for Transformer {
    fn forward(&self, windows: &Tensor, pass: &mut Pass) -> Result<Tensor> {
        let mut x = windows.clone();
        for block in &self.stem {
            x = block.forward(&x, DROPOUT, pass)?;
        }
        // Averaging steps commutes with the embedding, which is cheaper on the fewer steps before it.
        x = self.embed.forward(&x)?;
        if let Some(resample) = &self.resample {
            x = ops::mix_steps(&resample.broadcast_left(x.dim(0)?)?, &x)?;
        }
        x = x.broadcast_add(&self.positions)?;
        if self.stem.is_empty() {
            x = pass.drop_only(DROPOUT).apply(&x)?;
        }
        for layer in &self.encoder {
            let attended = ops::attention(&layer.qkv.forward(&x)?, self.heads, pass.dropout(DROPOUT))?;
            x = layer.attended.layer_norm(&(x + layer.mix.gated(&attended, pass.drop_only(DROPOUT))?)?)?;
            let widened = layer.widen.gated(&x, pass.relu(DROPOUT))?;
            x = layer.fed.layer_norm(&(x + layer.narrow.gated(&widened, pass.drop_only(DROPOUT))?)?)?;
        }
        let scores = self.score[1].forward(&ops::tanh(&self.score[0].forward(&x)?)?)?.t()?;
        let shares = scores.broadcast_sub(&scores.detach().max_keepdim(2)?)?.exp()?;
        let pooled = ops::mix_steps(&shares.broadcast_div(&shares.sum_keepdim(2)?)?, &x)?.squeeze(1)?;
        self.head[1].forward(&self.head[0].gated(&pooled, pass.relu(DROPOUT))?)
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

fn sinusoids(steps: usize, width: usize) -> Result<Tensor> {
    let waves = (0..steps * width / 2).flat_map(|pair| {
        let angle = (2 * pair / width) as f64 / 10_000f64.powf((2 * pair % width) as f64 / width as f64);
        <[f64; 2]>::from(angle.sin_cos())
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
        let logits = net.forward(&windows, &mut Pass::default())?.flatten_all()?.to_vec1::<f32>()?;
        for (ours, theirs) in logits.into_iter().zip(PYTORCH.as_flattened()) {
            assert!((f64::from(ours) - theirs).abs() < 1e-4, "{ours} is not {theirs}");
        }
        Ok(())
    }
}
