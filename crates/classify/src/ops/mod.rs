//! Fused candle operations with their own backward passes.
//!
//! candle's fused softmax and layer norm drop gradients, and their composed forms make a dozen passes over memory.
//! These serve training and inference alike, and run in `f64` too, so that finite differences can check them.

mod activation;
mod attention;
mod batch_norm;
mod dense;
mod dropout;
mod layer_norm;
mod lstm_cell;
mod matrix;
mod mix_steps;
mod real;
mod tanh;

use candle_core::{CpuStorage, CustomOp3, DType, Layout, Result, Shape, Storage, Tensor, bail};
use fearless_simd::{Level, dispatch};

pub(crate) use self::activation::Activation;
pub(crate) use self::attention::attention;
pub(crate) use self::batch_norm::batch_norm;
pub(crate) use self::dense::dense;
pub(crate) use self::dropout::Dropout;
pub(crate) use self::layer_norm::layer_norm;
pub(crate) use self::lstm_cell::lstm_cell;
pub(crate) use self::mix_steps::mix_steps;
use self::real::Real;
pub(crate) use self::tanh::tanh;

/// Added to a variance before it divides. It is PyTorch's default, which the paper's nets use.
pub(crate) const EPSILON: f64 = 1e-5;

/// An operation on up to three contiguous inputs. Its methods are inlined into code for the processor's own vectors.
/// One that needs fewer inputs is given the same tensor again.
trait Kernel: Send + Sync + 'static {
    const NAME: &'static str;

    fn forward<T: Real>(&self, inputs: [&[T]; 3]) -> Vec<T>;

    /// Each input's gradient, left empty where none is needed.
    fn backward<T: Real>(&self, inputs: [&[T]; 3], output: &[T], grad: &[T]) -> [Vec<T>; 3];
}

/// A kernel as a candle operation.
struct Fused<K> {
    kernel: K,
    output_shape: Shape,
}

fn apply<K: Kernel>(kernel: K, [a, b, c]: [&Tensor; 3], shape: impl Into<Shape>) -> Result<Tensor> {
    a.contiguous()?.apply_op3(&b.contiguous()?, &c.contiguous()?, Fused { kernel, output_shape: shape.into() })
}

/// A tensor's dimensions with another last one.
fn with_last(tensor: &Tensor, last: usize) -> Vec<usize> {
    [&tensor.dims()[..tensor.rank() - 1], &[last]].concat()
}

fn values<'a, T: Real>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [T]> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("a fused operation needs contiguous tensors") };
    Ok(&storage.as_slice()?[start..end])
}

impl<K: Kernel> Fused<K> {
    fn forward<T: Real>(&self, [a, b, c]: [(&CpuStorage, &Layout); 3]) -> Result<CpuStorage> {
        let inputs = [values::<T>(a.0, a.1)?, values(b.0, b.1)?, values(c.0, c.1)?];
        Ok(T::to_cpu_storage_owned(dispatch!(Level::new(), _simd => self.kernel.forward(inputs))))
    }

    fn backward<T: Real>(&self, tensors: [&Tensor; 5]) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let storages = tensors.map(Tensor::storage_and_layout);
        let [a, b, c, output, grad] = storages.each_ref().map(|(storage, layout)| match &**storage {
            Storage::Cpu(storage) => values::<T>(storage, layout),
            _ => bail!("{} runs only on the CPU", K::NAME),
        });
        let (inputs, output, grad) = ([a?, b?, c?], output?, grad?);
        let [a, b, c] = dispatch!(Level::new(), _simd => self.kernel.backward(inputs, output, grad));
        let shaped = |values: Vec<T>, like: &Tensor| {
            (!values.is_empty()).then(|| Tensor::from_vec(values, like.shape(), like.device())).transpose()
        };
        Ok((shaped(a, tensors[0])?, shaped(b, tensors[1])?, shaped(c, tensors[2])?))
    }
}

impl<K: Kernel> CustomOp3 for Fused<K> {
    fn name(&self) -> &'static str {
        K::NAME
    }

    fn cpu_fwd(
        &self,
        a: &CpuStorage,
        a_layout: &Layout,
        b: &CpuStorage,
        b_layout: &Layout,
        c: &CpuStorage,
        c_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let inputs = [(a, a_layout), (b, b_layout), (c, c_layout)];
        let output = match a {
            CpuStorage::F64(_) if cfg!(test) => self.forward::<f64>(inputs),
            _ => self.forward::<f32>(inputs),
        };
        Ok((output?, self.output_shape.clone()))
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        output: &Tensor,
        grad: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        // Leaving early keeps every backward pass out of a build that only predicts.
        if !cfg!(feature = "train") {
            bail!("this build cannot train");
        }
        let tensors = [a, b, c, output, &grad.contiguous()?];
        match a.dtype() {
            DType::F64 if cfg!(test) => self.backward::<f64>(tensors),
            _ => self.backward::<f32>(tensors),
        }
    }
}
