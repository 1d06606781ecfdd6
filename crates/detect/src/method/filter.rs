/// How many sigmas the filter reaches. It gives the published nine taps at the published sigma.
const REACH_IN_SIGMAS: f64 = 4.4;

/// The integer half-LoG that looks from a pixel along one direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    weights: Vec<i32>,
}

impl Filter {
    /// What each lobe of the weights sums to, and so one grey level in a response.
    pub const SCALE: i32 = 1 << 14;
    /// The taps at the largest sigma.
    pub(crate) const MAX_TAPS: usize = 37;

    /// The filter of a sigma from 1 to 8.
    pub fn new(sigma: f64) -> Self {
        let taps = (REACH_IN_SIGMAS * sigma).ceil() as usize + 1;
        let shape: Vec<f64> = (0..taps)
            .map(|i| (i as f64 / sigma).powi(2))
            .map(|square| (1.0 - square) * (-square / 2.0).exp())
            .collect();
        let mut weights = vec![0; taps];
        for sign in [1, -1] {
            let lobe: Vec<f64> = shape.iter().map(|value| (f64::from(sign) * value).max(0.0)).collect();
            let total: f64 = lobe.iter().sum();
            let mut scaled: Vec<i32> =
                lobe.iter().map(|value| (value / total * f64::from(Self::SCALE)).round_ties_even() as i32).collect();
            let rounding = Self::SCALE - scaled.iter().sum::<i32>();
            if let Some(largest) = scaled.iter_mut().rev().max() {
                *largest += rounding;
            }
            weights.iter_mut().zip(scaled).for_each(|(weight, part)| *weight += sign * part);
        }
        Self { weights }
    }

    /// The weights, from the pixel itself outwards.
    pub fn weights(&self) -> &[i32] {
        &self.weights
    }

    /// How far from a pixel the last tap lies.
    pub fn reach(&self) -> usize {
        self.weights.len() - 1
    }

    /// The width of the border in which the mask is empty.
    pub fn margin(&self) -> usize {
        self.reach() / 2
    }
}
