use weldscope_frames::{Frame, Frames, Supply};

use crate::Result;
use crate::cpu::Cpu;
#[cfg(feature = "gpu")]
use crate::gpu::{Adapter, Gpu};
use crate::method::{Detection, Inspection, Plan};

/// Either back end, behind one interface.
///
/// ```
/// use weldscope_detect::{CountRange, Detector, Plan, Setup};
/// use weldscope_frames::{Encoding, Frames, Size};
///
/// let (size, encoding) = (Size::new(64, 48)?, Encoding::UNSIGNED);
/// let mut words = vec![500; size.pixels()];
/// words[20 * 64 + 30] = 900;
///
/// let plan = Plan::literal(Setup::PUBLISHED, size, encoding, CountRange::of_values([500.0, 9000.0], encoding)?)?;
/// let found = pollster::block_on(Detector::cpu().detect(&plan, Frames::new(&words, size, encoding)))?;
/// assert_eq!(found[0].spatters[0].rect.centre(), [30, 20]);
/// # Ok::<(), weldscope_detect::Error>(())
/// ```
#[derive(Debug)]
pub enum Detector {
    /// SIMD and threads.
    Cpu(Cpu),
    /// WGSL compute shaders.
    #[cfg(feature = "gpu")]
    Gpu(Box<Gpu>),
}

impl Detector {
    /// The CPU back end, with the best instructions that this processor has.
    pub fn cpu() -> Self {
        Self::Cpu(Cpu::default())
    }

    /// The GPU back end on the best adapter, which may be a software one.
    /// Without the feature `gpu`, there is none.
    pub async fn gpu() -> Result<Self> {
        #[cfg(feature = "gpu")]
        return Ok(Self::Gpu(Box::new(Gpu::new(Adapter::find().await?).await?)));
        #[cfg(not(feature = "gpu"))]
        Err(crate::Error::NoAdapter)
    }

    /// The GPU back end if there is a hardware adapter that works, and otherwise the CPU's.
    pub async fn hardware_gpu_or_cpu() -> Self {
        #[cfg(feature = "gpu")]
        if let Ok(adapter) = Adapter::find().await
            && !adapter.is_software()
            && let Ok(gpu) = Gpu::new(adapter).await
        {
            return Self::Gpu(Box::new(gpu));
        }
        Self::cpu()
    }

    /// `cpu` or `gpu`.
    pub fn backend(&self) -> &'static str {
        match self {
            Self::Cpu(_) => "cpu",
            #[cfg(feature = "gpu")]
            Self::Gpu(_) => "gpu",
        }
    }

    /// What the back end runs on, for a person to read.
    pub fn adapter(&self) -> String {
        match self {
            Self::Cpu(cpu) => cpu.to_string(),
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => gpu.adapter().to_string(),
        }
    }

    /// Finds the zone and the spatters of each frame.
    pub async fn detect(&mut self, plan: &Plan, frames: impl Supply) -> Result<Vec<Detection>> {
        match self {
            Self::Cpu(cpu) => cpu.detect(plan, frames).await,
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => gpu.detect(plan, frames).await,
        }
    }

    /// Like [`Self::detect`], with each frame's [`Plan::inspect`], which is done while the frame is still in the cache.
    pub async fn detect_and_inspect(
        &mut self,
        plan: &Plan,
        frames: impl Supply,
    ) -> Result<Vec<(Detection, Inspection)>> {
        let mut inspections = Vec::new();
        let detections = self.detect(plan, Inspected { frames, plan, inspections: &mut inspections }).await?;
        Ok(detections.into_iter().zip(inspections).collect())
    }
}

/// Frames that are inspected as they are handed out.
struct Inspected<'a, S> {
    frames: S,
    plan: &'a Plan,
    inspections: &'a mut Vec<Inspection>,
}

impl<S: Supply> Supply for Inspected<'_, S> {
    async fn frames(&mut self) -> weldscope_frames::Result<Frames<'_>> {
        let (frames, plan) = (self.frames.frames().await?, self.plan);
        *self.inspections =
            weldscope_frames::map_indexes(frames.len(), || (), |(), index| plan.inspect(frames.get(index)));
        Ok(frames)
    }

    async fn map<State, T: Send>(
        &mut self,
        scratch: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Frame<'_>) -> T + Sync,
    ) -> weldscope_frames::Result<Vec<T>> {
        let plan = self.plan;
        let both = self.frames.map(scratch, |state, frame| (work(state, frame), plan.inspect(frame))).await?;
        let (results, inspections) = both.into_iter().unzip();
        *self.inspections = inspections;
        Ok(results)
    }
}
