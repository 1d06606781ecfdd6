//! The one loop from an input to its features and tracks.

use weldscope_classify::Rig;
use weldscope_detect::{Features, Settings, Track};
use weldscope_frames::Recording;

use super::{Backend, Batch, Extraction, Sightings, Tracking};
use crate::error::{About, Result};
use crate::input::{Input, InputSource, Opened};
use crate::setup::{Options, Planner, calibrate_if_unsuited};

/// One input, measured.
#[derive(Debug)]
pub struct Measurement {
    /// What is known about it, before anything that the user said of its rate.
    pub input: Input,
    /// Every frame's features.
    pub features: Vec<Features>,
    /// What a recording has, and a table of features has not.
    pub filmed: Option<Filmed>,
}

/// What is measured of a recording, beside its features.
#[derive(Debug)]
pub struct Filmed {
    /// Every spatter's flight.
    pub tracks: Vec<Track>,
    /// The finished extraction, which can still show any frame.
    pub extraction: Extraction,
}

/// Measures inputs one after another, under one set of options and on one back end.
#[derive(Debug)]
pub struct Measurer<'a> {
    options: &'a Options,
    rig: &'a Rig,
    settings: Settings,
    backend: &'a mut Backend,
}

impl<'a> Measurer<'a> {
    /// `rig` is the model's.
    pub fn new(options: &'a Options, rig: &'a Rig, backend: &'a mut Backend) -> Result<Self> {
        Ok(Self { options, rig, settings: options.settings(&rig.settings)?, backend })
    }

    /// Makes a recording's plan, with a calibration where the options ask for one.
    pub async fn plan(&mut self, source: &InputSource, recording: Recording) -> Result<Planner> {
        self.finish_plan(source, Planner::new(recording, self.settings.clone())?).await
    }

    async fn finish_plan(&mut self, source: &InputSource, mut planner: Planner) -> Result<Planner> {
        loop {
            calibrate_if_unsuited(&mut planner, self.rig, self.options).await.about(source)?;
            if !planner.step().await.about(source)? {
                return Ok(planner);
            }
            self.options.progress.pause(source.name(), planner.progress(0.0)).await;
        }
    }

    /// Hands each batch of a planned recording to `take`, and gives what is known about the recording.
    pub(crate) async fn extract(
        &mut self,
        source: &InputSource,
        extraction: &mut Extraction,
        mut take: impl FnMut(Batch) -> Result<()>,
    ) -> Result<Input> {
        while let Some(batch) = self.backend.step(extraction).await.about(source)? {
            take(batch)?;
            self.options.progress.pause(source.name(), extraction.progress()).await;
        }
        Ok(self.describe(source, extraction))
    }

    pub(crate) fn describe(&self, source: &InputSource, extraction: &Extraction) -> Input {
        let input = extraction.describe(source.name(), self.backend.detector());
        if source.is_simulated() { input.into_simulated() } else { input }
    }

    /// An input's features alone, with what is known about it at the rate that the user gave.
    pub(crate) async fn features(&mut self, source: &InputSource) -> Result<(Input, Vec<Features>)> {
        let (input, features) = match source.open(self.options.raw_size)? {
            Opened::Table(input, features) => (*input, features),
            Opened::Recording(recording) => {
                let mut extraction = Extraction::from(self.plan(source, *recording).await?);
                let mut features = Vec::new();
                let keep = |batch: Batch| {
                    features.extend(batch.features);
                    Ok(())
                };
                (self.extract(source, &mut extraction, keep).await?, features)
            }
        };
        Ok((input.at_rate(self.options.fps), features))
    }

    /// Measures an input. Sightings go to `take` as they become final, since they can outgrow the memory.
    pub async fn measure(
        &mut self,
        source: &InputSource,
        opened: Opened,
        take: impl FnMut(Sightings) -> Result<()>,
    ) -> Result<Measurement> {
        match opened {
            Opened::Table(input, features) => Ok(Measurement { input: *input, features, filmed: None }),
            Opened::Recording(recording) => {
                let planner = self.plan(source, *recording).await?;
                self.track(source, planner, take).await
            }
        }
    }

    /// Measures an input anew, under these options. What was learnt of its recording is not read again.
    pub async fn measure_again(
        &mut self,
        source: &InputSource,
        earlier: Measurement,
        take: impl FnMut(Sightings) -> Result<()>,
    ) -> Result<Measurement> {
        let Some(filmed) = earlier.filmed else { return Ok(earlier) };
        let mut planner = filmed.extraction.into_planner();
        planner.restart(self.settings.clone())?;
        let planner = self.finish_plan(source, planner).await?;
        self.track(source, planner, take).await
    }

    async fn track(
        &mut self,
        source: &InputSource,
        planner: Planner,
        mut take: impl FnMut(Sightings) -> Result<()>,
    ) -> Result<Measurement> {
        let mut tracking = Tracking::new(planner.info().size);
        let mut extraction = Extraction::from(planner);
        let mut features = Vec::new();
        let link = |batch: Batch| {
            features.extend_from_slice(&batch.features);
            take(tracking.push(&batch))
        };
        let input = self.extract(source, &mut extraction, link).await?;
        let (last, tracks) = tracking.finish();
        take(last)?;
        Ok(Measurement { input, features, filmed: Some(Filmed { tracks, extraction }) })
    }
}
