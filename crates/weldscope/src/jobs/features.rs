use weldscope_classify::Rig;
use weldscope_detect::Features;

use crate::error::Result;
use crate::input::{Input, InputSource};
use crate::measure::{Backend, Batch, Extraction, Measurer};
use crate::output::{FEATURES_HEADER, features_rows};
use crate::progress::Job;
use crate::setup::Options;

/// Every frame's features, with what is known about the input. `rig` is a model's, or [`Rig::PUBLISHED`].
pub fn features<'a>(
    input: impl Into<InputSource>,
    rig: &'a Rig,
    options: &'a Options,
) -> Job<'a, (Input, Vec<Features>)> {
    let input = input.into();
    Job::new(&options.progress, async move {
        let mut backend = Backend::open(options.backend).await?;
        Measurer::new(options, rig, &mut backend)?.features(&input).await
    })
}

/// Hands a recording's `features.csv` to `write`, a piece at a time, and gives what is known about the recording.
pub fn stream_features<'a>(
    input: impl Into<InputSource>,
    rig: &'a Rig,
    options: &'a Options,
    mut write: impl FnMut(&[u8]) -> Result<()> + 'a,
) -> Job<'a, Input> {
    let source = input.into();
    Job::new(&options.progress, async move {
        let mut backend = Backend::open(options.backend).await?;
        let mut measurer = Measurer::new(options, rig, &mut backend)?;
        let mut extraction = Extraction::from(measurer.plan(&source, source.recording(options.raw_size)?).await?);
        let tag = measurer.describe(&source, &extraction).at_rate(options.fps).origin;
        let write_rows = |batch: Batch| {
            if batch.first == 0 {
                write(FEATURES_HEADER)?;
            }
            write(&features_rows(batch.first, &batch.features, tag.as_ref()))
        };
        Ok(measurer.extract(&source, &mut extraction, write_rows).await?.at_rate(options.fps))
    })
}
