use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::sources;
use crate::error::{About, Result};
use crate::input::{InputSource, from_root, paths_of};
use crate::learn::{TeachOptions, Teaching, Welds};
use crate::measure::{Backend, Measurer};
use crate::output::today;
use crate::progress::Job;
use crate::setup::{Options, Overrides, SetupChoice};
use crate::verdict::{Analysis, Judge, JudgeOptions, Summary};

/// Makes a model of good welds or parts, which need no labels.
pub fn teach<'a>(
    inputs: impl IntoIterator<Item = impl Into<InputSource>>,
    teach_options: impl Into<TeachOptions>,
    options: &'a Options,
) -> Job<'a, Teaching> {
    let (inputs, mut teach_options) = (sources(inputs, options), teach_options.into());
    teach_options.date = teach_options.date.or_else(today);
    Job::new(&options.progress, async move {
        teach_options.validate()?;
        let bad = sources(&teach_options.known_bad, options);
        let Welds { assumed, mut measured } = Welds::read(&inputs, None, options).await?;
        measured.iter_mut().zip(distinct_names(&inputs)).for_each(|((input, _), name)| input.name = name);
        let teaching = Teaching::new(&measured, &assumed, teach_options)?;
        let known_bad = judge_all(&bad, &teaching, options).await?;
        let mut files = paths_of(inputs.iter().chain(&bad));
        files.extend(options.setup.path().map(from_root));
        Ok(Teaching { inputs: files, known_bad, features: measured, ..teaching })
    })
}

async fn judge_all(inputs: &[InputSource], teaching: &Teaching, options: &Options) -> Result<Vec<Summary>> {
    if inputs.is_empty() {
        return Ok(Vec::new());
    }
    let judge =
        Judge::new(teaching.model.clone(), &JudgeOptions { model_name: Some("taught".into()), ..Default::default() })?;
    let options = Options {
        setup: SetupChoice::Exact(judge.rig().settings()),
        overrides: Overrides::default(),
        ..options.clone()
    };
    let mut backend = Backend::open(options.backend).await?;
    let mut measurer = Measurer::new(&options, judge.rig(), &mut backend)?;
    let mut summaries = Vec::new();
    for (source, name) in inputs.iter().zip(distinct_names(inputs)) {
        let (mut input, features) = measurer.features(source).await?;
        input.name = name;
        summaries.push(Analysis::new(input, features, &judge).about(source)?.summary);
    }
    Ok(summaries)
}

/// Each input's name, after its folder's where several share it, as the tables of stored results do.
fn distinct_names(inputs: &[InputSource]) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    inputs.iter().for_each(|input| *counts.entry(input.name()).or_default() += 1);
    let name = |input: &InputSource| {
        let whole: Option<PathBuf> = input.path().map(from_root);
        match whole.as_deref().and_then(Path::parent).and_then(Path::file_name) {
            Some(folder) if counts[input.name()] > 1 => format!("{}/{}", folder.display(), input.name()),
            _ => input.name().into(),
        }
    };
    inputs.iter().map(name).collect()
}
