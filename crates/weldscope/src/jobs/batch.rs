//! Analysis straight into a folder, in memory that does not grow with the number of spatters.

use std::path::{Path, PathBuf};

use super::analyze::judge_input;
use super::sources;
use crate::error::{About, Error, Result};
use crate::input::{InputSource, paths_of};
use crate::measure::{Backend, Measurer};
use crate::output::batch::folder_names;
use crate::output::out_folder::{OutFolder, PendingResult, at_risk};
use crate::output::{MovedAside, Unlisted, in_files};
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
    /// The result of another input that lay in that folder.
    pub moved_aside: Option<MovedAside>,
}

/// Analyses one input, and writes its results into a folder. Another input's result there is moved aside.
pub fn analyze_into<'a>(
    input: impl Into<InputSource>,
    folder: impl Into<PathBuf>,
    judge: &'a Judge,
    options: &'a Options,
) -> Job<'a, Written> {
    let (input, folder) = (input.into(), folder.into());
    Job::new(&options.progress, async move {
        let options = &judge.options_for_measuring(options);
        let mut backend = Backend::open(options.backend).await?;
        let measurer = Measurer::new(options, judge.rig(), &mut backend)?;
        let inputs = paths_of([&input]);
        let out = OutFolder::round(&folder, &inputs);
        let mut writer = Writer { measurer, judge, options, out, inputs: &inputs, is_batch: false };
        let written = writer.write(&input, folder).await?;
        writer.out.finish().map(|()| written)
    })
}

/// Analyses each input into a folder of its own in `out`, and lists all that `out` then holds. A
/// folder of recordings or tables stands for those.
///
/// `each` hears of every input as it ends. One that fails does not stop the others.
pub fn analyze_all<'a>(
    inputs: impl IntoIterator<Item = impl Into<InputSource>>,
    out: impl Into<PathBuf>,
    judge: &'a Judge,
    options: &'a Options,
    mut each: impl FnMut(Result<Written>) + 'a,
) -> Job<'a, Option<Unlisted>> {
    let (inputs, out) = (sources(inputs, options), out.into());
    Job::new(&options.progress, async move {
        let paths = at_risk(paths_of(&inputs));
        let options = &judge.options_for_measuring(options);
        let mut backend = Backend::open(options.backend).await?;
        let measurer = Measurer::new(options, judge.rig(), &mut backend)?;
        let mut writer =
            Writer { measurer, judge, options, out: OutFolder::new(&out, &paths), inputs: &paths, is_batch: true };
        for (index, (input, folder)) in inputs.iter().zip(folder_names(&inputs)).enumerate() {
            options.progress.begin_part(index, inputs.len());
            each(writer.write(input, out.join(folder)).await);
        }
        let unlisted = writer.out.unlisted();
        writer.out.finish().map(|()| unlisted)
    })
}

struct Writer<'a> {
    measurer: Measurer<'a>,
    judge: &'a Judge,
    options: &'a Options,
    out: OutFolder<'a>,
    /// The files that no result may replace.
    inputs: &'a [PathBuf],
    /// Whether folders are named after their inputs, and not by the caller.
    is_batch: bool,
}

/// Why an input has no new result.
enum Failure {
    /// It could not be read or judged, so its earlier result no longer holds.
    Input(Error),
    /// The result could not be written, which says nothing against the earlier one.
    Output(Error),
}

impl Writer<'_> {
    async fn write(&mut self, input: &InputSource, folder: PathBuf) -> Result<Written> {
        let in_words = |error: &Error| error.cause().worded(in_files);
        match self.try_write(input, &folder).await {
            Ok(written) => Ok(written),
            Err(Failure::Input(error)) => match self.out.place_failure(input, in_words(&error), &folder, self.is_batch)
            {
                Ok(()) => Err(error),
                Err(second) => {
                    let both = format!("{}. Any earlier result of it still stands: {second}", in_words(&error));
                    Err(Error::Invalid(both)).about(input)
                }
            },
            Err(Failure::Output(error)) => {
                self.out.note_unwritten(input, in_words(&error), &folder);
                Err(error)
            }
        }
    }

    async fn try_write(&mut self, input: &InputSource, folder: &Path) -> std::result::Result<Written, Failure> {
        let opened = input.open(self.options.raw_size).map_err(Failure::Input)?;
        let pending = if self.is_batch { self.out.begin(folder) } else { PendingResult::new(folder, self.inputs) };
        let mut pending = pending.map_err(Failure::Output)?;
        let mut is_disk_at_fault = false;
        let add = |sightings| pending.add(&sightings).inspect_err(|_| is_disk_at_fault = true);
        let mut measurement = match self.measurer.measure(input, opened, add).await {
            Err(error) if is_disk_at_fault => return Err(Failure::Output(error)),
            measured => measured.map_err(Failure::Input)?,
        };
        let results = judge_input(input, &mut measurement, self.judge, self.options).await.map_err(Failure::Input)?;
        let moved_aside = self.out.place(pending, &results, self.is_batch.then_some(input)).map_err(Failure::Output)?;
        Ok(Written { summary: results.analysis.summary, folder: folder.into(), moved_aside })
    }
}
