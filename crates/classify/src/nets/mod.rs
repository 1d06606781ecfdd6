//! The networks. One definition of each serves training and inference.
//!
//! New weights are drawn in the order in which a net asks for them, so that order decides a trained model's bytes.

mod cnn;
mod convolution;
mod encoder;
mod layers;
mod lstm;
mod mlp;
mod pass;
mod transformer;

use std::fmt;
use std::str::FromStr;

use candle_core::{Result, Tensor};
use serde::{Deserialize, Serialize};

pub(crate) use self::pass::Pass;
use self::transformer::{Plan, Transformer};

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
        (Self::Compact, Self::Compact.name()),
        (Self::CnnTransformer, Self::CnnTransformer.name()),
        (Self::Transformer, Self::Transformer.name()),
        (Self::Cnn, Self::Cnn.name()),
        (Self::Lstm, Self::Lstm.name()),
        (Self::Mlp, Self::Mlp.name()),
    ];

    const fn name(self) -> &'static str {
        match self {
            Self::Compact => "compact",
            Self::CnnTransformer => "cnn-transformer",
            Self::Transformer => "transformer",
            Self::Cnn => "cnn",
            Self::Lstm => "lstm",
            Self::Mlp => "mlp",
        }
    }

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
        f.pad(self.name())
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
