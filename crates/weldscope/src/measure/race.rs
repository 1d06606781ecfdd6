//! How the automatic back end picks the faster path: by timing both on the recording itself.

use std::time::{Duration, Instant};

use weldscope_detect::{Detector, Gpu};

use super::{Batch, Extraction};
use crate::error::Result;

/// A GPU takes some tenths of a second to start. With this much work left, trying one that loses costs little.
const WORTH_A_TRY: Duration = Duration::from_secs(3);
/// A GPU's first batch also makes its buffers.
const GPU_BATCHES: usize = 3;

#[derive(Debug, PartialEq, Eq)]
enum Turn {
    Stay,
    TryGpu,
    BackToCpu,
}

/// Times are seconds a frame.
#[derive(Debug, Default)]
pub(super) enum Race {
    #[default]
    OnCpu,
    Trying {
        cpu: f64,
        best_of_gpu: f64,
        batches: usize,
    },
    Decided,
}

impl Race {
    /// Times an extraction's next step, and changes the detector when its turn has come.
    pub async fn step(&mut self, extraction: &mut Extraction, detector: &mut Detector) -> Result<Option<Batch>> {
        let started = Instant::now();
        let Some(batch) = extraction.step(detector).await? else { return Ok(None) };
        let (info, frames) = (extraction.planner().info(), batch.features.len());
        if Gpu::fits(info.size) {
            match self.after_batch(started.elapsed(), frames, info.frames - batch.first - frames) {
                Turn::Stay => {}
                Turn::TryGpu => *detector = Detector::hardware_gpu_or_cpu().await,
                Turn::BackToCpu => *detector = Detector::cpu(),
            }
        }
        Ok(Some(batch))
    }

    fn after_batch(&mut self, took: Duration, frames: usize, frames_left: usize) -> Turn {
        let pace = took.as_secs_f64() / frames.max(1) as f64;
        match self {
            Self::OnCpu if pace * frames_left as f64 >= WORTH_A_TRY.as_secs_f64() => {
                *self = Self::Trying { cpu: pace, best_of_gpu: f64::MAX, batches: 0 };
                Turn::TryGpu
            }
            Self::Trying { cpu, best_of_gpu, batches } => {
                *best_of_gpu = best_of_gpu.min(pace);
                *batches += 1;
                if *batches < GPU_BATCHES {
                    return Turn::Stay;
                }
                let turn = if *best_of_gpu < *cpu { Turn::Stay } else { Turn::BackToCpu };
                *self = Self::Decided;
                turn
            }
            Self::OnCpu | Self::Decided => Turn::Stay,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Turn::{BackToCpu, Stay, TryGpu};
    use super::*;

    fn turns(milliseconds: [u64; 5], frames_left: usize) -> [Turn; 5] {
        let mut race = Race::default();
        milliseconds.map(|took| race.after_batch(Duration::from_millis(took), 100, frames_left))
    }

    #[test]
    fn a_gpu_is_tried_only_on_long_work_and_kept_only_if_it_wins() {
        assert_eq!(turns([10; 5], 20_000), [Stay, Stay, Stay, Stay, Stay]);
        assert_eq!(turns([10, 90, 4, 4, 4], 40_000), [TryGpu, Stay, Stay, Stay, Stay]);
        assert_eq!(turns([10, 90, 12, 12, 10], 40_000), [TryGpu, Stay, Stay, BackToCpu, Stay]);
    }
}
