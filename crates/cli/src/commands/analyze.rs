use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pollster::block_on;
use weldscope::detect::Settings;
use weldscope::frames::Recording;
use weldscope::output::{self, BatchEntry, KeyFrame, SPATTERS_HEADER};
use weldscope::{
    Analysis, Extraction, Input, Judge, JudgeOptions, Simulation, Summary, Tracking, Verdict, read_features, setup_toml,
};

use crate::args::{Analyze, Demo, Detection, Verdicts};
use crate::detection::Extractor;
use crate::outputs::PendingFolder;
use crate::setups::{AutoSetup, load_model};
use crate::terminal::{self, file_name};
use crate::{Exit, inputs};

/// The files that a batch puts beside its inputs' folders.
const BATCH_FILES: [&str; 2] = ["summary.csv", "index.html"];

pub fn files(args: &Analyze) -> Result<Exit> {
    let mut analyzer = Analyzer::new(&args.detection, &args.verdicts, args.verdicts.options(), &args.inputs)?;
    let (mut exit, mut entries, mut any_judged) = (Exit::Done, Vec::new(), false);
    for (path, folder) in args.inputs.iter().zip(folder_names(&args.inputs)) {
        let out = args.out.join(&folder);
        match analyzer.file(path, &out) {
            Ok(summary) => {
                exit = exit.max(show(&summary, &out, &args.verdicts));
                entries.push(BatchEntry::judged(file_name(path), folder, &summary));
                any_judged = true;
            }
            Err(error) => {
                terminal::error(&error);
                exit = Exit::Error;
                entries.push(BatchEntry::failed(file_name(path), terminal::cause(&error)));
            }
        }
    }
    if entries.len() > 1 && any_judged {
        let mut folder = PendingFolder::new(&args.out, &args.inputs)?;
        folder.append(BATCH_FILES[0], &output::summary_csv(&entries))?;
        folder.append(BATCH_FILES[1], &output::index_html(&entries))?;
        folder.finish()?;
    }
    Ok(exit)
}

pub fn demo(args: &Demo) -> Result<Exit> {
    let mut options = args.verdicts.options();
    options.model_name.get_or_insert_with(|| "builtin".into());
    let mut analyzer = Analyzer::new(&args.detection, &args.verdicts, options, &[])?;

    let recording = Simulation::new(args.scene.into()).into_recording()?;
    let out = args.out.join("demo");
    let summary = analyzer.recording(Path::new("simulated weld"), recording, &out, Input::into_simulated)?;
    Ok(show(&summary, &out, &args.verdicts))
}

/// Each input's stem, numbered where two would collide, even on a disk that ignores case.
fn folder_names(inputs: &[PathBuf]) -> Vec<String> {
    let stem = |path: &PathBuf| match path.is_dir() {
        true => file_name(&path.canonicalize().unwrap_or_default()),
        false => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let mut stems: HashSet<String> = inputs.iter().map(|path| stem(path).to_lowercase()).collect();
    let mut taken: HashSet<String> = ["", ".", ".."].into_iter().chain(BATCH_FILES).map(String::from).collect();
    let name = |path| {
        let stem = stem(path);
        if taken.insert(stem.to_lowercase()) {
            return stem;
        }
        (2..).map(|number| format!("{stem}-{number}")).find(|name| stems.insert(name.to_lowercase())).unwrap_or(stem)
    };
    inputs.iter().map(name).collect()
}

/// The files matter more than the terminal, so a closed pipe neither stops a batch nor hides a failed check.
fn show(summary: &Summary, out: &Path, verdicts: &Verdicts) -> Exit {
    let _ = terminal::print(&format!("{summary}  Report    {}\n", out.join("report.html").display()));
    if verdicts.rules.check && summary.verdict != Verdict::Pass { Exit::CheckFailed } else { Exit::Done }
}

struct Analyzer<'a> {
    judge: Judge,
    settings: Settings,
    auto: Option<AutoSetup<'a>>,
    extractor: Extractor,
    detection: &'a Detection,
    speed: Option<f64>,
    inputs: &'a [PathBuf],
}

impl<'a> Analyzer<'a> {
    fn new(
        detection: &'a Detection,
        verdicts: &Verdicts,
        options: JudgeOptions,
        inputs: &'a [PathBuf],
    ) -> Result<Self> {
        let judge = Judge::new(load_model(verdicts.model.as_deref())?, &options)?;
        let settings = detection.settings(judge.model().card().rig.settings())?;
        let auto = AutoSetup::new(detection, &judge.model().card().rig, inputs);
        Ok(Self {
            judge,
            settings,
            auto,
            extractor: Extractor::new(detection)?,
            detection,
            speed: verdicts.speed,
            inputs,
        })
    }

    fn file(&mut self, path: &Path, out: &Path) -> Result<Summary> {
        if let Some(recording) = inputs::open_unless_table(path, self.detection.size)? {
            return self.recording(path, recording, out, |input| input);
        }
        let (input, features) = inputs::parse(path, |bytes| read_features(&file_name(path), bytes))?;
        let analysis =
            Analysis::new(input.at_rate(self.detection.fps), features, &self.judge).with_context(|| file_name(path))?;
        let mut folder = PendingFolder::new(out, self.inputs)?;
        folder.append("spatters.csv", SPATTERS_HEADER)?;
        self.save(analysis, &[], folder)
    }

    fn recording(
        &mut self,
        path: &Path,
        recording: Recording,
        out: &Path,
        mark: fn(Input) -> Input,
    ) -> Result<Summary> {
        let (mut extraction, mut features) = (Extraction::new(recording, self.settings.clone())?, Vec::new());
        let mut tracking = Tracking::new(extraction.info().size);
        let mut folder = PendingFolder::new(out, self.inputs)?;
        folder.append("spatters.csv", SPATTERS_HEADER)?;
        let input = self.extractor.run(path, &mut extraction, self.auto.as_mut(), |batch, _| {
            features.extend_from_slice(&batch.features);
            folder.append("spatters.csv", &tracking.push(&batch))
        })?;
        let (last_rows, tracks) = tracking.finish();
        folder.append("spatters.csv", &last_rows)?;
        // An earlier run's setup must not stand beside these results, unless it is the one that made them.
        let earlier = out.join("setup.toml");
        let is_named = |named: &PathBuf| same_file::is_same_file(named, &earlier).unwrap_or(false);
        let is_stale = earlier.exists() && !self.detection.setup.as_ref().is_some_and(is_named);
        let calibrated = self.auto.as_ref().and_then(|auto| auto.file_for(&extraction));
        if let Some(setup) = calibrated.or_else(|| is_stale.then(|| setup_toml(extraction.settings(), None))) {
            folder.append("setup.toml", setup.as_bytes())?;
        }
        let analysis = Analysis::new(mark(input), features, &self.judge).with_context(|| file_name(path))?;
        let analysis = analysis.with_tracks(tracks);
        let key_frames = block_on(output::key_frames(&analysis, &mut extraction)).with_context(|| file_name(path))?;
        self.save(analysis, &key_frames, folder)
    }

    fn save(&self, analysis: Analysis, key_frames: &[KeyFrame], mut folder: PendingFolder<'_>) -> Result<Summary> {
        output::files(&analysis, key_frames, self.speed)
            .iter()
            .try_for_each(|(name, bytes)| folder.append(name, bytes))?;
        folder.finish()?;
        Ok(analysis.summary)
    }
}
