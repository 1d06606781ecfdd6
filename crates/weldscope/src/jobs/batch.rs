//! Analysis straight into a folder, in memory that does not grow with the number of spatters.

use std::path::{Path, PathBuf};

use super::sources;
use crate::error::{About, Result};
use crate::input::{InputSource, paths_of};
use crate::measure::{Backend, Measurer};
use crate::output::ResultsFolder;
use crate::output::batch::{BatchEntry, folder_names, write_index};
use crate::output::in_files;
use crate::progress::Job;
use crate::setup::Options;
use crate::verdict::{Judge, Summary};

/// One input's results, on the disk.
#[derive(Clone, Debug)]
pub struct Written {
    /// The verdict and how it came about.
    pub summary: Summary,
    /// The folder of its files.
    pub folder: PathBuf,
}

/// Analyses one input, and writes its results into a folder.
pub fn analyze_into<'a>(
    input: impl Into<InputSource>,
    folder: impl Into<PathBuf>,
    judge: &'a Judge,
    options: &'a Options,
) -> Job<'a, Written> {
    let (input, folder) = (input.into(), folder.into());
    Job::new(&options.progress, async move {
        let mut backend = Backend::open(options.backend).await?;
        let measurer = Measurer::new(options, judge.rig(), &[], &mut backend)?;
        Writer { measurer, judge, options, inputs: &paths_of([&input]) }.write(&input, folder).await
    })
}

/// Analyses each input into a folder of its own in `out`, and lists them there. Inputs of one camera share a calibration.
///
/// `each` hears of every input as it ends. One that fails does not stop the others.
pub fn analyze_all<'a>(
    inputs: impl IntoIterator<Item = impl Into<InputSource>>,
    out: &'a Path,
    judge: &'a Judge,
    options: &'a Options,
    mut each: impl FnMut(Result<Written>) + 'a,
) -> Job<'a, ()> {
    let inputs = sources(inputs);
    Job::new(&options.progress, async move {
        let paths = paths_of(&inputs);
        let mut backend = Backend::open(options.backend).await?;
        let measurer = Measurer::new(options, judge.rig(), &inputs, &mut backend)?;
        let mut writer = Writer { measurer, judge, options, inputs: &paths };
        let mut entries = Vec::new();
        for (index, (input, folder)) in inputs.iter().zip(folder_names(&inputs)).enumerate() {
            options.progress.begin_part(index, inputs.len());
            let outcome = writer.write(input, out.join(&folder)).await;
            entries.push(match &outcome {
                Ok(written) => BatchEntry::judged(input.name().into(), folder, &written.summary),
                Err(error) => BatchEntry::failed(input.name().into(), error.cause().worded(in_files)),
            });
            each(outcome);
        }
        write_index(out, &entries, &paths)
    })
}

struct Writer<'a> {
    measurer: Measurer<'a>,
    judge: &'a Judge,
    options: &'a Options,
    /// The files that no result may replace.
    inputs: &'a [PathBuf],
}

impl Writer<'_> {
    async fn write(&mut self, input: &InputSource, path: PathBuf) -> Result<Written> {
        let opened = input.open(self.options.raw_size)?;
        let mut folder = ResultsFolder::new(&path, self.inputs)?;
        let mut measurement = self.measurer.measure(input, opened, |sightings| folder.add(&sightings)).await?;
        let results = super::judge(&mut measurement, self.judge, self.options).await.about(input)?;
        folder.finish(&results)?;
        Ok(Written { summary: results.analysis.summary, folder: path })
    }
}
