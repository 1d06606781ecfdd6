use super::sources;
use crate::input::{InputSource, from_root, paths_of};
use crate::learn::{Teaching, Welds};
use crate::progress::Job;
use crate::setup::Options;

/// Makes a model of good welds, which need no labels. `window` is usually [`Teaching::USUAL_WINDOW`]: a shorter one
/// gives earlier alarms, and wider limits.
pub fn teach<'a>(
    inputs: impl IntoIterator<Item = impl Into<InputSource>>,
    window: usize,
    options: &'a Options,
) -> Job<'a, Teaching> {
    let inputs = sources(inputs, options);
    Job::new(&options.progress, async move {
        let Welds { assumed, measured } = Welds::read(&inputs, None, options).await?;
        let mut files = paths_of(&inputs);
        files.extend(options.setup.path().map(from_root));
        Ok(Teaching { inputs: files, ..Teaching::new(&measured, &assumed, window)? })
    })
}
