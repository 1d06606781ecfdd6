use candle_core::{Result, Tensor};

use super::layers::Linear;
use super::{Init, Net, Pass, Sizes, Weights};
use crate::ops::{self, Activation};

// These are the paper's.
const WIDTH: usize = 128;
const LAYERS: usize = 4;

/// Four bidirectional layers, and a linear one on the last step's output.
pub(super) struct Lstm {
    layers: Vec<Layer>,
    output: Linear,
}

struct Layer {
    forward: Direction,
    backward: Direction,
}

struct Direction {
    /// Over a step's input and the last output, side by side.
    weight: Tensor,
    /// Only the sum of the two biases counts. PyTorch keeps both, so training moves that sum twice as fast.
    input_bias: Tensor,
    hidden_bias: Tensor,
}

impl Direction {
    fn new(weights: &mut dyn Weights, name: &str, inputs: usize) -> Result<Self> {
        let init = Init::Uniform((WIDTH as f64).sqrt().recip());
        let mut get = |part: &str, shape: &[usize]| weights.get(&format!("{name}.{part}"), shape, init);
        Ok(Self {
            weight: get("weight", &[4 * WIDTH, inputs + WIDTH])?,
            input_bias: get("input_bias", &[4 * WIDTH])?,
            hidden_bias: get("hidden_bias", &[4 * WIDTH])?,
        })
    }

    /// The output after each step. Steps stay apart, since slicing one tensor would make the backward pass quadratic.
    fn run<'a>(&self, batch: usize, steps: impl Iterator<Item = &'a Vec<Tensor>>) -> Result<Vec<Tensor>> {
        let bias = (&self.input_bias + &self.hidden_bias)?;
        let mut state = Tensor::zeros((batch, 2 * WIDTH), bias.dtype(), bias.device())?;
        let mut output = state.narrow(1, 0, WIDTH)?.contiguous()?;
        let step = |inputs: &Vec<Tensor>| {
            let joined = Tensor::cat(&inputs.iter().chain([&output]).collect::<Vec<_>>(), 1)?;
            state = ops::lstm_cell(&ops::dense(&joined, &self.weight, &bias, Activation::IDENTITY)?, &state)?;
            output = state.narrow(1, 0, WIDTH)?.contiguous()?;
            Ok(output.clone())
        };
        steps.map(step).collect()
    }
}

impl Lstm {
    pub fn new(sizes: Sizes, weights: &mut dyn Weights) -> Result<Self> {
        let layer = |index: usize| {
            let inputs = if index == 0 { sizes.channels } else { 2 * WIDTH };
            let mut direction = |way: &str| Direction::new(weights, &format!("lstm.{index}.{way}"), inputs);
            Ok(Layer { forward: direction("forward")?, backward: direction("backward")? })
        };
        let layers = (0..LAYERS).map(layer).collect::<Result<_>>()?;
        Ok(Self { layers, output: Linear::new(weights, "head.0", 2 * WIDTH, sizes.outputs)? })
    }
}

impl Net for Lstm {
    fn forward(&self, windows: &Tensor, _: &mut Pass) -> Result<Tensor> {
        let (batch, frames, _) = windows.dims3()?;
        let step = |frame| Ok(vec![windows.get_on_dim(1, frame)?.contiguous()?]);
        // Each step's input, as the parts that a layer joins side by side.
        let mut steps: Vec<Vec<Tensor>> = (0..frames).map(step).collect::<Result<_>>()?;
        for (index, layer) in self.layers.iter().enumerate() {
            // Only the last step is read, and the top layer's backward direction starts there.
            let needed = if index + 1 == LAYERS { 1 } else { frames };
            let ahead = layer.forward.run(batch, steps.iter())?;
            let mut behind = layer.backward.run(batch, steps.iter().rev().take(needed))?;
            behind.reverse();
            let ahead = ahead.into_iter().skip(frames - needed);
            steps = ahead.zip(behind).map(|(ahead, behind)| vec![ahead, behind]).collect();
        }
        self.output.forward(&Tensor::cat(&steps[0], 1)?)
    }
}
