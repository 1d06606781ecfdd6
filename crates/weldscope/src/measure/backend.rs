use weldscope_detect::Detector;

#[cfg(all(feature = "native", feature = "gpu"))]
use super::race::Race;
use super::{Batch, Extraction};
use crate::error::{Error, Result};
use crate::setup::BackendChoice;

/// The back end that detection runs on. It is opened once for a job's inputs, and may change on the way.
#[derive(Debug)]
pub struct Backend {
    detector: Detector,
    choice: BackendChoice,
    #[cfg(all(feature = "native", feature = "gpu"))]
    race: Option<Race>,
    fell_back: Option<weldscope_detect::Error>,
}

impl Backend {
    /// Opens the back end that work starts on.
    pub async fn open(choice: BackendChoice) -> Result<Self> {
        let mut fell_back = None;
        let detector = match choice {
            BackendChoice::Cpu => Detector::cpu(),
            BackendChoice::Auto if cfg!(feature = "native") => Detector::cpu(),
            BackendChoice::Auto => Detector::hardware_gpu_or_cpu().await,
            BackendChoice::Gpu => Detector::gpu().await?,
            BackendChoice::GpuOrCpu => Detector::gpu().await.unwrap_or_else(|cause| {
                fell_back = Some(cause);
                Detector::cpu()
            }),
        };
        Ok(Self {
            detector,
            choice,
            #[cfg(all(feature = "native", feature = "gpu"))]
            race: (choice == BackendChoice::Auto).then(Race::default),
            fell_back,
        })
    }

    /// What is running now.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// The same, to run by itself.
    pub fn into_detector(self) -> Detector {
        self.detector
    }

    /// Why the CPU has taken over from a GPU, if it has since the last call.
    pub fn take_fall_back(&mut self) -> Option<weldscope_detect::Error> {
        self.fell_back.take()
    }

    /// Does an extraction's next step. If the GPU fails, the CPU carries on from the same frame.
    pub(super) async fn step(&mut self, extraction: &mut Extraction) -> Result<Option<Batch>> {
        match self.try_step(extraction).await {
            Err(Error::Detect(failure @ weldscope_detect::Error::Gpu(_))) if self.choice != BackendChoice::Gpu => {
                *self = Self { fell_back: Some(failure), ..Self::open(BackendChoice::Cpu).await? };
                self.try_step(extraction).await
            }
            outcome => outcome,
        }
    }

    async fn try_step(&mut self, extraction: &mut Extraction) -> Result<Option<Batch>> {
        #[cfg(all(feature = "native", feature = "gpu"))]
        if let Some(race) = &mut self.race {
            return race.step(extraction, &mut self.detector).await;
        }
        extraction.step(&mut self.detector).await
    }
}
