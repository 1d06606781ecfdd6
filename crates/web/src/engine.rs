use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::File;
use weldscope::classify::Model;
use weldscope::detect::{self, Detector, Features, Plan, Settings};
use weldscope::frames::{self, Recording};
use weldscope::output::{self, SPATTERS_HEADER, View};
use weldscope::{Analysis, Error, Extraction, Input, Judge, JudgeOptions, Scene, Simulation};

use crate::picked_file::{Bytes, PickedFile};
use crate::shot::Shot;

/// A table or a model is read whole, and a tab has little memory.
const MAX_WHOLE_FILE: f64 = (256 << 20) as f64;

#[derive(Deserialize)]
struct Choices {
    #[serde(flatten)]
    options: JudgeOptions,
    fps: Option<f64>,
    speed_mm_s: Option<f64>,
}

/// The open input.
#[derive(Default)]
struct Session {
    input: Input,
    /// A table has none.
    extraction: Option<Extraction<Bytes>>,
    features: Vec<Features>,
    /// The plan of the last picture, with the settings that it was made for.
    preview: Option<(Settings, Plan)>,
    files: Vec<(&'static str, Vec<u8>)>,
}

/// The library's state. Its methods must be called one at a time.
#[wasm_bindgen]
pub struct Engine {
    model: Model,
    detector: Detector,
    /// Why the CPU runs although the GPU was asked for.
    fell_back: Option<String>,
    session: Session,
}

async fn head(file: &File) -> Result<Vec<u8>, JsError> {
    Ok(PickedFile::new(file).read(0..file.size().min(4096.0) as u64).await?.to_vec())
}

async fn parse_whole<T, E: std::error::Error>(
    file: &File,
    parse: impl FnOnce(&[u8]) -> Result<T, E>,
) -> Result<T, JsError> {
    if file.size() > MAX_WHOLE_FILE {
        return Err(JsError::new("the file is over the page's limit of 256 MiB for a table or a model"));
    }
    Ok(parse(PickedFile::new(file).read(0..file.size() as u64).await?)?)
}

fn no_recording() -> JsError {
    JsError::new("no recording is open")
}

#[wasm_bindgen]
impl Engine {
    /// Starts on the CPU, with the built-in model.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Self, JsError> {
        Ok(Self { model: Model::builtin()?, detector: Detector::cpu(), fell_back: None, session: Session::default() })
    }

    /// Takes `auto`, `gpu` or `cpu`, and gives [`Self::backend`].
    pub async fn use_backend(&mut self, preference: &str) -> String {
        let opened = match preference {
            "gpu" => Detector::gpu().await,
            "auto" => Ok(Detector::hardware_gpu_or_cpu().await),
            _ => Ok(Detector::cpu()),
        };
        self.fell_back = opened.as_ref().err().map(ToString::to_string);
        self.detector = opened.unwrap_or_else(|_| Detector::cpu());
        self.backend()
    }

    /// The back end in use, as JSON. Why it is not the one that was asked for is told once.
    pub fn backend(&mut self) -> String {
        json!({ "backend": self.detector.backend(), "adapter": self.detector.adapter(), "fellBack": self.fell_back.take() }).to_string()
    }

    /// Whether a file starts as a model does.
    pub async fn is_model(file: &File) -> Result<bool, JsError> {
        Ok(Model::may_start_with(&head(file).await?))
    }

    /// Loads a model file, or the built-in model, and gives its settings as JSON.
    pub async fn use_model(&mut self, file: Option<File>) -> Result<String, JsError> {
        self.model =
            if let Some(file) = file { parse_whole(&file, Model::from_bytes).await? } else { Model::builtin()? };
        Ok(serde_json::to_string(&self.model.card().rig.settings())?)
    }

    /// Opens a recording or a features CSV, and says whether it is a recording.
    pub async fn open(&mut self, file: &File) -> Result<bool, JsError> {
        self.session = Session::default();
        match Recording::open(Bytes::Picked(PickedFile::new(file))).await {
            Err(frames::Error::UnknownFormat) if weldscope::may_be_table(&head(file).await?) => {
                let read = parse_whole(file, |bytes| weldscope::read_features(&file.name(), bytes)).await?;
                (self.session.input, self.session.features) = read;
                Ok(false)
            }
            opened => self.begin(opened?, Input { name: file.name(), ..Input::default() }),
        }
    }

    /// Opens the simulated weld that is `sound` or `faulty`.
    pub async fn open_sample(&mut self, scene: &str) -> Result<bool, JsError> {
        let simulation = Simulation::new(if scene == "sound" { Scene::Sound } else { Scene::Faulty });
        let recording = Recording::open(Bytes::Simulated(simulation.into_source())).await?;
        self.begin(recording, Input { name: "simulated weld".into(), simulated: true, ..Input::default() })
    }

    fn begin(&mut self, recording: Recording<Bytes>, input: Input) -> Result<bool, JsError> {
        self.session =
            Session { input, extraction: Some(Extraction::new(recording, Settings::default())?), ..Session::default() };
        Ok(true)
    }

    /// Starts extraction afresh, with settings in JSON.
    pub fn start(&mut self, settings: &str) -> Result<(), JsError> {
        self.session.extraction.as_mut().ok_or_else(no_recording)?.restart(serde_json::from_str(settings)?)?;
        (self.session.features, self.session.preview) = (Vec::new(), None);
        Ok(())
    }

    /// Does one step, and gives its rows of `spatters.csv`, or nothing at the end. If the GPU fails, the CPU takes over.
    pub async fn step(&mut self) -> Result<Option<Vec<u8>>, JsError> {
        let Session { input, extraction, features, .. } = &mut self.session;
        let extraction = extraction.as_mut().ok_or_else(no_recording)?;
        match extraction.step(&mut self.detector).await {
            Ok(Some(batch)) => {
                features.extend_from_slice(&batch.features);
                Ok(Some(output::spatters_rows(&batch)))
            }
            Ok(None) => {
                let described = extraction.describe(&input.name, &self.detector);
                *input = if input.simulated { described.into_simulated() } else { described };
                Ok(None)
            }
            Err(Error::Detect(failure @ detect::Error::Gpu(_))) => {
                (self.detector, self.fell_back) = (Detector::cpu(), Some(failure.to_string()));
                Ok(Some(Vec::new()))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The share of the extraction that is done.
    pub fn progress(&self) -> f64 {
        self.session.extraction.as_ref().map_or(1.0, Extraction::progress)
    }

    /// Judges the features by choices in JSON, makes the files, and gives the view as JSON.
    pub async fn judge(&mut self, choices: &str) -> Result<String, JsError> {
        let Choices { options, fps, speed_mm_s } = serde_json::from_str(choices)?;
        let Session { input, extraction, features, files, .. } = &mut self.session;
        let analysis =
            Analysis::new(input.clone().at_rate(fps), features.clone(), &Judge::new(self.model.clone(), &options)?)?;
        let key_frames = if let Some(extraction) = extraction {
            output::key_frames(&analysis, extraction).await?
        } else {
            Vec::new()
        };
        *files = output::files(&analysis, &key_frames, speed_mm_s).into();
        files.push(("spatters.csv", SPATTERS_HEADER.into()));
        Ok(serde_json::to_string(&View::new(&analysis))?)
    }

    /// Hands over one of the files. Of `spatters.csv` it has only the header.
    pub fn file(&mut self, name: &str) -> Vec<u8> {
        let found = self.session.files.iter_mut().find(|(known, _)| *known == name);
        found.map(|(_, bytes)| std::mem::take(bytes)).unwrap_or_default()
    }

    /// One frame under settings in JSON, which need not be those of the last extraction.
    pub async fn picture(&mut self, frame: usize, settings: &str) -> Result<Shot, JsError> {
        let settings: Settings = serde_json::from_str(settings)?;
        let Session { extraction, preview, .. } = &mut self.session;
        let extraction = extraction.as_mut().ok_or_else(no_recording)?;
        let plan = match preview.take().filter(|(known, _)| *known == settings) {
            Some((_, plan)) => plan,
            None => extraction.preview(settings).await?,
        };
        let (_, plan) = preview.insert((settings, plan));
        Shot::new(plan, frame, extraction.recording().frames(frame..frame + 1).await?.get(0)).await
    }
}
