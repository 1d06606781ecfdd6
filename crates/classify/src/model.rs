use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use candle_core::{DType, Device, Tensor};
use serde::Serialize;
use weldscope_detect::Features;

use crate::forest::Forest;
use crate::inputs::{STATISTICS, statistics};
use crate::nets::{Init, Net, Pass, Sizes, Weights};
use crate::{Card, Error, Feature, Result, file};

/// A trained model, ready to run. Clones share their weights.
///
/// ```
/// use weldscope_classify::Model;
/// use weldscope_detect::Features;
///
/// let model = Model::builtin()?;
/// let window = vec![Features::from([4.0, 10.0, 700.0, 1900.0, 0.0, 0.0]); model.card().window];
/// assert!(model.out_of_range(&window).is_none());
/// assert_eq!(model.predict(&[&window])?[0].probabilities.len(), model.card().defects.len());
/// # Ok::<(), weldscope_classify::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    card: Card,
    tensors: BTreeMap<String, Tensor>,
    nets: Arc<[Box<dyn Net>]>,
    forest: Option<Arc<Forest>>,
    /// Of the file that it was read from, if it was.
    file_checksum: Option<u32>,
}

/// One window's probability of each defect.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The whole model's.
    pub probabilities: Vec<f64>,
    /// The nets' own, without the forest.
    pub of_nets: Vec<f64>,
}

/// A window mean that training never saw the like of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct OutOfRange {
    /// The feature.
    pub feature: Feature,
    /// Its mean over the window.
    pub mean: f64,
    /// The means that the model may judge.
    pub range: [f64; 2],
}

impl fmt::Display for OutOfRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// From here a number has three digits without a decimal.
        const WHOLE_NUMBERS_FROM: f64 = 100.0;
        let Self { feature, mean, range: [lo, hi] } = *self;
        let (side, limit) = if mean < lo { ("below the lowest", lo) } else { ("above the highest", hi) };
        let name = feature.name().replace('_', " ");
        let digits = if limit.abs() < WHOLE_NUMBERS_FROM { 1 } else { 0 };
        write!(f, "the {name} averages {mean:.digits$}, {side} that the model knows, {limit:.digits$}")
    }
}

/// One net's weights among a model's tensors.
struct Saved<'a> {
    tensors: &'a BTreeMap<String, Tensor>,
    member: usize,
}

impl Weights for Saved<'_> {
    fn get(&mut self, name: &str, shape: &[usize], _: Init) -> candle_core::Result<Tensor> {
        match self.tensors.get(&Model::tensor_name(self.member, name)) {
            Some(tensor) if tensor.dims() == shape && tensor.dtype() == DType::F32 => Ok(tensor.clone()),
            _ => Err(candle_core::Error::Msg(format!("it lacks a tensor {name} of shape {shape:?}"))),
        }
    }
}

impl Card {
    pub(crate) fn sizes(&self) -> Sizes {
        Sizes { frames: self.window, channels: self.scaling.channels(self.features.len()), outputs: self.defects.len() }
    }

    /// Windows as a net's input.
    pub(crate) fn input(&self, windows: &[&[Features]]) -> Result<Tensor> {
        let Sizes { frames, channels, .. } = self.sizes();
        if windows.iter().any(|window| window.len() != frames) {
            return Err(Error::Data(format!("the model takes windows of {frames} frames")));
        }
        let mut values = Vec::with_capacity(windows.len() * frames * channels);
        for window in windows {
            self.scaling.extend(&mut values, &self.features, window);
        }
        Ok(Tensor::from_vec(values, (windows.len(), frames, channels), &Device::Cpu)?)
    }
}

impl Model {
    /// The model that ships with weldscope, trained on the paper's 24 welds.
    pub fn builtin() -> Result<Self> {
        Self::from_bytes(weldscope_models::BUILTIN)
    }

    /// A model without weights, from [`Card::taught`].
    pub fn taught(card: Card) -> Result<Self> {
        Self::new(card, BTreeMap::new())
    }

    /// Whether a file that starts with these bytes could be a model: a length, then JSON.
    pub fn may_start_with(head: &[u8]) -> bool {
        // The length has eight bytes, lowest first, and is far below 2^32.
        head.get(4..9) == Some(b"\0\0\0\0{")
    }

    /// Reads a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (card, tensors) = file::read(bytes)?;
        Ok(Self { file_checksum: Some(crc32fast::hash(bytes)), ..Self::new(card, tensors)? })
    }

    /// The CRC-32 of its whole file, which tells it from any other model.
    pub fn checksum(&self) -> Result<u32> {
        self.file_checksum.map_or_else(|| Ok(crc32fast::hash(&self.to_bytes()?)), Ok)
    }

    /// Writes a model file. Equal models give equal bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        file::write(&self.card, &self.tensors)
    }

    pub(crate) fn tensor_name(member: usize, name: &str) -> String {
        format!("net{member}.{name}")
    }

    pub(crate) fn new(card: Card, tensors: BTreeMap<String, Tensor>) -> Result<Self> {
        if let Some(part) = card.fault() {
            return Err(Error::Damaged(format!("it has impossible {part}")));
        }
        let Some(net) = card.net else {
            return Ok(Self { card, tensors, nets: Arc::new([]), forest: None, file_checksum: None });
        };
        let nets = (0..card.members).map(|member| net.build(card.sizes(), &mut Saved { tensors: &tensors, member }));
        let nets = nets.collect::<candle_core::Result<_>>().map_err(|error| Error::Damaged(error.to_string()))?;
        let forest = if card.forest_share > 0.0 {
            Some(Arc::new(Forest::load(&tensors, card.defects.len(), STATISTICS * card.features.len())?))
        } else {
            None
        };
        Ok(Self { card, tensors, nets, forest, file_checksum: None })
    }

    /// What the model knows and predicts.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// The same weights under a changed card.
    pub fn with_card(self, card: Card) -> Result<Self> {
        Self::new(card, self.tensors)
    }

    /// The last feature whose mean over a window lies outside the training range.
    pub fn out_of_range(&self, window: &[Features]) -> Option<OutOfRange> {
        // The zone level comes last, and tells an engineer the most.
        self.card.features.iter().zip(&self.card.feature_ranges).rev().find_map(|(&feature, &range)| {
            let mean = feature.mean(window);
            (!(range[0]..=range[1]).contains(&mean)).then_some(OutOfRange { feature, mean, range })
        })
    }

    /// Predicts each window, even one that is out of range or shows no weld. A taught model predicts nothing.
    /// The last digits can depend on how many are given at once.
    pub fn predict(&self, windows: &[&[Features]]) -> Result<Vec<Prediction>> {
        if windows.is_empty() || self.nets.is_empty() {
            return Ok(Vec::new());
        }
        let (input, defects) = (self.card.input(windows)?, self.card.defects.len());
        let mut means = vec![0.0; windows.len() * defects];
        for net in self.nets.iter() {
            let logits = net.forward(&input, &mut Pass::Inference)?.flatten_all()?.to_vec1::<f32>()?;
            for (mean, logit) in means.iter_mut().zip(logits) {
                *mean += 1.0 / (1.0 + (-f64::from(logit)).exp()) / self.nets.len() as f64;
            }
        }
        windows.iter().zip(means.chunks(defects)).map(|(window, of_nets)| self.blend(window, of_nets)).collect()
    }

    /// Moves the nets' probabilities towards the forest's, by the forest's share.
    fn blend(&self, window: &[Features], of_nets: &[f64]) -> Result<Prediction> {
        let mut probabilities = of_nets.to_vec();
        if let Some(forest) = &self.forest {
            let of_forest = forest.probabilities(&statistics(&self.card.features, window), of_nets.len());
            for (probability, of_forest) in probabilities.iter_mut().zip(of_forest) {
                *probability += self.card.forest_share * (of_forest - *probability);
            }
        }
        // A NaN would compare below every threshold, and so pass a weld.
        if !probabilities.iter().all(|probability| probability.is_finite()) {
            return Err(Error::Data("the model gave a probability that is not a number".into()));
        }
        Ok(Prediction { probabilities, of_nets: of_nets.to_vec() })
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.card.fmt(f)
    }
}
