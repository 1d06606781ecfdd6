use candle_core::{DType, Device, Result, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::Architecture;
use crate::nets::{Init, Net, Pass, Sizes, Weights};

/// One net with its optimiser. All chance comes from `random`, since candle's own generator cannot be seeded.
pub(super) struct Learner {
    net: Box<dyn Net>,
    trained: Vec<(String, Var)>,
    running: Vec<(String, Var)>,
    optimiser: AdamW,
    pub random: ChaCha8Rng,
}

/// Draws new weights, and keeps a list of them.
struct Fresh {
    dtype: DType,
    trained: Vec<(String, Var)>,
    running: Vec<(String, Var)>,
    random: ChaCha8Rng,
}

impl Weights for Fresh {
    fn get(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Tensor> {
        let values = (0..shape.iter().product()).map(|_| match init {
            Init::Uniform(bound) => self.random.random_range(-bound..bound),
            Init::Constant(value) | Init::Running(value) => value,
        });
        let values = Tensor::from_iter(values, &Device::Cpu)?.reshape(shape)?;
        let var = Var::from_tensor(&self.constant(values)?)?;
        let list = if matches!(init, Init::Running(_)) { &mut self.running } else { &mut self.trained };
        list.push((name.to_owned(), var.clone()));
        Ok(var.into_inner())
    }

    fn constant(&self, tensor: Tensor) -> Result<Tensor> {
        tensor.to_dtype(self.dtype)
    }
}

impl Learner {
    pub fn new(net: Architecture, sizes: Sizes, dtype: DType, weight_decay: f64, random: ChaCha8Rng) -> Result<Self> {
        let mut fresh = Fresh { dtype, trained: Vec::new(), running: Vec::new(), random };
        let net = net.build(sizes, &mut fresh)?;
        let Fresh { trained, running, random, .. } = fresh;
        let vars = trained.iter().map(|(_, var)| var.clone()).collect();
        let optimiser = AdamW::new(vars, ParamsAdamW { weight_decay, ..Default::default() })?;
        Ok(Self { net, trained, running, optimiser, random })
    }

    pub fn tensors(&self) -> impl Iterator<Item = (&str, &Tensor)> {
        self.trained.iter().chain(&self.running).map(|(name, var)| (name.as_str(), var.as_tensor()))
    }

    pub fn step(&mut self, input: &Tensor, labels: &Tensor, learning_rate: f64) -> Result<()> {
        let mut pass = Pass::Training { seed: self.random.random(), updates: Vec::new() };
        let loss = cross_entropy(&self.net.forward(input, &mut pass)?, labels)?;
        self.optimiser.set_learning_rate(learning_rate);
        self.optimiser.backward_step(&loss)?;
        if let Pass::Training { updates, .. } = pass {
            for update in updates {
                if let Some((_, var)) = self.running.iter().find(|(_, var)| var.id() == update.statistic.id()) {
                    var.set(&update.value)?;
                }
            }
        }
        Ok(())
    }
}

/// Binary cross-entropy. candle's own gives NaN on saturated logits.
fn cross_entropy(logits: &Tensor, labels: &Tensor) -> Result<Tensor> {
    let softplus = (logits.relu()? + (logits.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
    (softplus - (logits * labels)?)?.mean_all()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn learner(net: Architecture, sizes: Sizes) -> Learner {
        Learner::new(net, sizes, DType::F64, 0.0, ChaCha8Rng::seed_from_u64(1)).unwrap()
    }

    /// Checks up to `most` values of each tensor, in training mode, with one fixed dropout mask.
    fn assert_gradients_match(net: Architecture, frames: usize, most: usize) {
        const STEP: f64 = 1e-6;
        let mut learner = learner(net, Sizes { frames, channels: 4, outputs: 2 });
        let values: Vec<f64> = (0..3 * frames * 4).map(|_| learner.random.random_range(-2.0..2.0)).collect();
        let input = Tensor::from_vec(values, (3, frames, 4), &Device::Cpu).unwrap();
        let labels = Tensor::new(&[[1.0f64, 0.0], [0.0, 0.0], [1.0, 1.0]], &Device::Cpu).unwrap();
        let loss = || {
            let logits = learner.net.forward(&input, &mut Pass::Training { seed: 5, updates: Vec::new() }).unwrap();
            cross_entropy(&logits, &labels).unwrap()
        };
        let gradients = loss().backward().unwrap();
        let flat = |tensor: &Tensor| tensor.flatten_all().unwrap().to_vec1::<f64>().unwrap();
        let mut moving = 0;
        for (name, var) in &learner.trained {
            let (start, found) =
                (flat(var), flat(gradients.get(var).unwrap_or_else(|| panic!("{name} has no gradient"))));
            let largest = (0..found.len()).max_by(|&a, &b| found[a].abs().total_cmp(&found[b].abs())).unwrap();
            for index in (0..start.len()).step_by(start.len().div_ceil(most)).chain([largest]) {
                let set_shifted = |shift: f64| {
                    let mut moved = start.clone();
                    moved[index] += shift;
                    var.set(&Tensor::from_vec(moved, var.shape(), &Device::Cpu).unwrap()).unwrap();
                };
                let [up, down] = [STEP, -STEP].map(|shift| {
                    set_shifted(shift);
                    loss().to_scalar::<f64>().unwrap()
                });
                set_shifted(0.0);
                let expected = (up - down) / (2.0 * STEP);
                let error = (found[index] - expected).abs();
                assert!(
                    error < 1e-8 + 1e-4 * expected.abs(),
                    "{net} {name}[{index}]: {} is not {expected}",
                    found[index]
                );
            }
            moving += usize::from(found[largest].abs() > 1e-9);
        }
        // A bias before a softmax or a batch norm rightly has none.
        assert!(moving + 5 >= learner.trained.len(), "{net}: only {moving} tensors have a gradient");
    }

    #[test]
    fn every_gradient_of_the_compact_net_matches_finite_differences() {
        assert_gradients_match(Architecture::Compact, 22, usize::MAX);
    }

    #[test]
    fn every_tensor_of_the_published_nets_matches_finite_differences() {
        Architecture::ALL[1..].iter().for_each(|&(net, _)| assert_gradients_match(net, 9, 2));
    }

    #[test]
    fn the_published_nets_have_the_published_sizes() {
        let parameters = |net| {
            let learner = learner(net, Sizes { frames: 64, channels: 4, outputs: 4 });
            learner.trained.iter().map(|(_, var)| var.elem_count()).sum::<usize>()
        };
        assert_eq!(parameters(Architecture::CnnTransformer), 1_855_941);
        assert_eq!((parameters(Architecture::Transformer) + 5_000) / 10_000, 165);
        assert_eq!((parameters(Architecture::Mlp) + 5_000) / 10_000, 43);
    }

    #[test]
    fn saturated_logits_give_a_finite_loss() {
        let logits = Tensor::new(&[[500.0f32, -500.0]], &Device::Cpu).unwrap();
        let loss = cross_entropy(&logits, &logits.zeros_like().unwrap()).unwrap();
        assert_eq!(loss.to_scalar::<f32>().unwrap(), 250.0);
    }
}
