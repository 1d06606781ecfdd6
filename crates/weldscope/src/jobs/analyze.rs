use crate::error::{About, Result};
use crate::input::{InputSource, from_root, paths_of};
use crate::measure::{Backend, Filmed, Measurement, Measurer, Sightings};
use crate::output::key_frames::telling_frames;
use crate::output::{KeyFrame, Picture, Results, Run, UsedSetup};
use crate::progress::Job;
use crate::setup::Options;
use crate::verdict::{Analysis, Judge};

/// Measures and judges a recording or a table of features. All its sightings are held in memory.
pub fn analyze<'a>(input: impl Into<InputSource>, judge: &'a Judge, options: &'a Options) -> Job<'a, Results> {
    let input = input.into();
    Job::new(&options.progress, async move {
        let options = &judge.options_for_measuring(options);
        let mut backend = Backend::open(options.backend).await?;
        let mut sightings = Sightings::default();
        let keep = |later| {
            sightings.append(later);
            Ok(())
        };
        let mut measurer = Measurer::new(options, judge.rig(), &mut backend)?;
        let mut measurement = measurer.measure(&input, input.open(options.raw_size)?, keep).await?;
        Ok(Results { sightings, ..judge_input(&input, &mut measurement, judge, options).await? })
    })
}

/// Like [`judge`], for results that say where their input lies.
pub(super) async fn judge_input(
    input: &InputSource,
    measurement: &mut Measurement,
    judge: &Judge,
    options: &Options,
) -> Result<Results> {
    let results = self::judge(measurement, judge, options).await.about(input)?;
    let run = Run { input_path: input.whole_path(), ..results.run };
    Ok(Results { run, inputs: paths_of([input]), ..results })
}

/// Judges what has been measured. That is quick, so it can be done again with another judge, rate, scale or speed.
pub async fn judge(measurement: &mut Measurement, judge: &Judge, options: &Options) -> Result<Results> {
    let mut input = measurement.input.clone().at_rate(options.fps);
    if let Some(detection) = &mut input.detection {
        detection.mm_per_pixel = options.overrides.mm_per_pixel.or(detection.mm_per_pixel);
    }
    let mut analysis = Analysis::new(input, measurement.features.clone(), judge)?;
    let (mut key_frames, mut setup) = (Vec::new(), None);
    if let Some(Filmed { tracks, extraction }) = &mut measurement.filmed {
        analysis = analysis.with_tracks(tracks.clone());
        for (index, caption) in telling_frames(&analysis) {
            key_frames.push(KeyFrame::new(caption, Picture::new(&extraction.snapshot(index, None).await?)));
        }
        let mut settings = extraction.planner().settings().clone();
        settings.mm_per_pixel = analysis.track_units().mm_per_pixel;
        let findings = extraction.planner().findings().cloned();
        setup = Some(UsedSetup { settings, findings, file: options.setup.path().map(from_root) });
    }
    let run = Run::new(&analysis, judge, options);
    Ok(Results { analysis, sightings: Sightings::default(), setup, key_frames, run, inputs: Vec::new() })
}
