use candle_core::{D, Result, Tensor, bail};

use super::{EPSILON, Kernel, Real, apply};

/// A batch after its norm, with what the running statistics need.
pub(crate) struct Normed {
    pub output: Tensor,
    pub mean: Tensor,
    pub unbiased_variance: Tensor,
}

/// Normalises each channel of the last dimension by the batch's own statistics, then scales and shifts it.
pub(crate) fn batch_norm(x: &Tensor, weight: &Tensor, bias: &Tensor) -> Result<Normed> {
    let channels = x.dim(D::Minus1)?;
    if weight.dims() != [channels] || bias.dims() != [channels] {
        bail!("batch norm: input {:?} and weight {:?} do not fit", x.shape(), weight.shape());
    }
    let (plain, rows) = (x.detach(), (x.elem_count() / channels) as f64);
    let moments = apply(Moments { channels }, [&plain, &plain, &plain], (2, channels))?;
    Ok(Normed {
        output: apply(BatchNorm, [x, weight, bias], x.shape())?,
        mean: moments.get(0)?,
        unbiased_variance: (moments.get(1)? * (rows / (rows - 1.0).max(1.0)))?,
    })
}

/// Each channel's mean of `term(a, b, centre)`.
#[inline(always)]
fn channel_means<T: Real>(a: &[T], b: &[T], centres: &[T], term: impl Fn(T, T, T) -> T) -> Vec<T> {
    let channels = centres.len();
    let mut means = vec![T::zero(); channels];
    for (a, b) in a.chunks_exact(channels).zip(b.chunks_exact(channels)) {
        for (((mean, &a), &b), &centre) in means.iter_mut().zip(a).zip(b).zip(centres) {
            *mean += term(a, b, centre);
        }
    }
    means.iter_mut().for_each(|mean| *mean /= T::from_f64((a.len() / channels) as f64));
    means
}

#[inline(always)]
fn moments<T: Real>(x: &[T], channels: usize) -> [Vec<T>; 2] {
    let means = channel_means(x, x, &vec![T::zero(); channels], |x, _, _| x);
    let variances = channel_means(x, x, &means, |x, _, mean| (x - mean) * (x - mean));
    [means, variances]
}

#[inline(always)]
fn means_and_factors<T: Real>(x: &[T], channels: usize) -> [Vec<T>; 2] {
    let [means, variances] = moments(x, channels);
    [means, variances.into_iter().map(|variance| (variance + T::from_f64(EPSILON)).sqrt().recip()).collect()]
}

/// A row of means and a row of variances.
struct Moments {
    channels: usize,
}

impl Kernel for Moments {
    const NAME: &'static str = "moments";

    #[inline(always)]
    fn forward<T: Real>(&self, [x, ..]: [&[T]; 3]) -> Vec<T> {
        moments(x, self.channels).concat()
    }

    fn backward<T: Real>(&self, _: [&[T]; 3], _: &[T], _: &[T]) -> [Vec<T>; 3] {
        Default::default()
    }
}

struct BatchNorm;

impl Kernel for BatchNorm {
    const NAME: &'static str = "batch norm";

    #[inline(always)]
    fn forward<T: Real>(&self, [x, weight, bias]: [&[T]; 3]) -> Vec<T> {
        let ([means, factors], mut y) = (means_and_factors(x, weight.len()), x.to_vec());
        for row in y.chunks_exact_mut(weight.len()) {
            for i in 0..weight.len() {
                row[i] = (row[i] - means[i]) * factors[i] * weight[i] + bias[i];
            }
        }
        y
    }

    #[inline(always)]
    fn backward<T: Real>(&self, [x, weight, _]: [&[T]; 3], _: &[T], grad: &[T]) -> [Vec<T>; 3] {
        let channels = weight.len();
        let [means, factors] = means_and_factors(x, channels);
        let mean_grad = channel_means(grad, x, &means, |grad, _, _| grad);
        let along = channel_means(grad, x, &means, |grad, x, mean| grad * (x - mean));
        let mut x_grad = grad.to_vec();
        for (row, x) in x_grad.chunks_exact_mut(channels).zip(x.chunks_exact(channels)) {
            for i in 0..channels {
                let slope = along[i] * factors[i] * factors[i];
                row[i] = (row[i] - mean_grad[i] - (x[i] - means[i]) * slope) * factors[i] * weight[i];
            }
        }
        let rows = T::from_f64((x.len() / channels) as f64);
        let weight_grad = along.iter().zip(&factors).map(|(&along, &factor)| along * factor * rows).collect();
        [x_grad, weight_grad, mean_grad.into_iter().map(|mean| mean * rows).collect()]
    }
}
