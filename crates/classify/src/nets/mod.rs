//! The networks. One definition of each serves training and inference.

mod cnn;
mod layers;
mod lstm;
mod mlp;
mod transformer;

use std::fmt;
use std::str::FromStr;

use candle_core::{Result, Tensor};
use serde::{Deserialize, Serialize};

use self::transformer::{Plan, Transformer};
use crate::ops::{Dropout, Gate};

/// Which network a model is built on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Architecture {
    /// A CNN-transformer of about 13,000 parameters.
    Compact,
    /// The paper's CNN-transformer.
    CnnTransformer,
    /// The paper's transformer.
    Transformer,
    /// The paper's CNN.
    Cnn,
    /// The paper's bidirectional LSTM.
    Lstm,
    /// The paper's multi-head perceptron on window statistics.
    Mlp,
}

impl Architecture {
    /// Every network, with its name.
    pub const ALL: [(Self, &str); 6] = [
        (Self::Compact, "compact"),
        (Self::CnnTransformer, "cnn-transformer"),
        (Self::Transformer, "transformer"),
        (Self::Cnn, "cnn"),
        (Self::Lstm, "lstm"),
        (Self::Mlp, "mlp"),
    ];

    pub(crate) fn build(self, sizes: Sizes, weights: &mut dyn Weights) -> Result<Box<dyn Net>> {
        Ok(match self {
            Self::Compact => Box::new(Transformer::new(&Plan::COMPACT, sizes, weights)?),
            Self::CnnTransformer => Box::new(Transformer::new(&Plan::PUBLISHED, sizes, weights)?),
            Self::Transformer => Box::new(Transformer::new(&Plan::WITHOUT_STEM, sizes, weights)?),
            Self::Cnn => Box::new(cnn::Cnn::new(sizes, weights)?),
            Self::Lstm => Box::new(lstm::Lstm::new(sizes, weights)?),
            Self::Mlp => Box::new(mlp::Mlp::new(sizes, weights)?),
        })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::ALL[*self as usize].1)
    }
}

impl FromStr for Architecture {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let found = Self::ALL.iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        found.map(|(net, _)| *net).ok_or_else(|| format!("the nets are {}", Self::ALL.map(|(_, name)| name).join(", ")))
    }
}

/// The shape of a net's input and output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    pub frames: usize,
    pub channels: usize,
    pub outputs: usize,
}

pub(crate) trait Net: Send + Sync {
    /// From `(batch, frames, channels)` to `(batch, outputs)` logits.
    fn forward(&self, windows: &Tensor, pass: &mut Pass) -> Result<Tensor>;
}

/// How a new tensor starts.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only training makes new tensors"))]
pub(crate) enum Init {
    /// Evenly within plus and minus this.
    Uniform(f64),
    Constant(f64),
    /// Not trained, but kept up by batch norm.
    Running(f64),
}

/// Supplies a net's tensors: from a file, or new.
pub(crate) trait Weights {
    fn get(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Tensor>;

    /// A tensor that is neither trained nor saved, in the type of the others.
    fn constant(&self, tensor: Tensor) -> Result<Tensor> {
        tensor.to_dtype(candle_core::DType::F32)
    }
}

/// One run through a net. The default is inference.
#[derive(Default)]
pub(crate) struct Pass {
    /// In training, where the next dropout mask comes from.
    pub seed: Option<u32>,
    /// In training, each running statistic with its new value.
    pub updates: Vec<(Tensor, Tensor)>,
}

impl Pass {
    fn dropout(&mut self, rate: f64) -> Dropout {
        self.seed = self.seed.map(|seed| seed.wrapping_mul(747_796_405).wrapping_add(2_891_336_453));
        self.seed.map_or_else(Dropout::default, |seed| Dropout { rate, seed })
    }

    fn drop_only(&mut self, rate: f64) -> Gate {
        Gate { relu: false, dropout: self.dropout(rate) }
    }

    fn relu(&mut self, rate: f64) -> Gate {
        Gate { relu: true, dropout: self.dropout(rate) }
    }
}
