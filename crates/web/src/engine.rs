use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::File;
use weldscope::classify::Model;
use weldscope::detect::{self, Detector, Features, Findings, Settings, Track};
use weldscope::frames::{self, Member, Recording};
use weldscope::output::{self, SPATTERS_HEADER, View};
use weldscope::{
    Analysis, Error, Extraction, Input, Judge, JudgeOptions, Sampler, Scene, Simulation, Tracking, read_features,
    setup_toml,
};

use crate::blob_reader::source;
use crate::blob_stream::BlobStream;
use crate::setups::Sensors;
use crate::shot::Shot;

#[derive(Deserialize)]
struct Choices {
    #[serde(flatten)]
    options: JudgeOptions,
    fps: Option<f64>,
    speed_mm_s: Option<f64>,
    mm_per_pixel: Option<f64>,
}

/// When a run calibrates in place of using its settings.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Calibrate {
    #[default]
    Never,
    IfUnsuited,
    Always,
}

/// The open input.
#[derive(Default)]
pub(crate) struct Session {
    pub input: Input,
    /// A table has none.
    extraction: Option<Extraction>,
    pub features: Vec<Features>,
    calibrate: Calibrate,
    fps: Option<f64>,
    findings: Option<Findings>,
    /// While a run is under way.
    tracking: Option<Tracking>,
    tracks: Vec<Track>,
    files: Vec<(&'static str, Vec<u8>)>,
}

/// The library's state. Its methods must be called one at a time.
#[wasm_bindgen]
pub struct Engine {
    model: Model,
    detector: Detector,
    /// Why the CPU runs although the GPU was asked for.
    fell_back: Option<String>,
    pub(crate) session: Session,
    pub(crate) sensors: Sensors,
    pub(crate) lessons: Vec<(Input, Vec<Features>)>,
}

fn parse_whole<T, E: std::error::Error>(file: &File, parse: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T, JsError> {
    Ok(parse(&source(file).whole()?)?)
}

fn no_recording() -> JsError {
    JsError::new("no recording is open")
}

#[wasm_bindgen]
impl Engine {
    /// Starts on the CPU, with the built-in model.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Self, JsError> {
        Ok(Self {
            model: Model::builtin()?,
            detector: Detector::cpu(),
            fell_back: None,
            session: Session::default(),
            sensors: Sensors::default(),
            lessons: Vec::new(),
        })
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
    pub fn is_model(file: &File) -> Result<bool, JsError> {
        Ok(Model::may_start_with(&source(file).bytes(0, 16)?))
    }

    /// Loads a model file, or the built-in model, and gives its settings as JSON.
    pub fn use_model(&mut self, file: Option<File>) -> Result<String, JsError> {
        self.model = if let Some(file) = file { parse_whole(&file, Model::from_bytes)? } else { Model::builtin()? };
        Ok(self.sensors.write(&self.model.card().rig.settings())?)
    }

    /// Reads a setup file, and gives its settings as JSON.
    pub fn read_setup(&mut self, file: &File) -> Result<String, JsError> {
        let settings = parse_whole(file, |bytes| Settings::from_toml(&String::from_utf8_lossy(bytes)))?;
        Ok(self
            .sensors
            .write(&Settings { range: settings.range.or(self.model.card().rig.settings.range), ..settings })?)
    }

    /// Opens one file, and says what it is: a `recording`, a `table` of features, or `unknown`.
    /// With a size such as `320x256`, an unknown file is raw frames.
    pub fn open(&mut self, file: &File, raw_size: Option<String>) -> Result<String, JsError> {
        self.session = Session::default();
        let source = source(file);
        match Recording::open_or_raw(&source, raw_size.map(|size| size.parse()).transpose()?) {
            Err(frames::Error::UnknownFormat) => Ok("unknown".into()),
            Err(frames::Error::NotAMatrix) => {
                (self.session.input, self.session.features) =
                    parse_whole(file, |bytes| read_features(&file.name(), bytes))?;
                Ok("table".into())
            }
            opened => self.begin(opened?.with_stream(&source, BlobStream::new(file)), file.name(), false),
        }
    }

    /// Opens files of one frame each as a `recording`.
    pub fn open_series(&mut self, name: String, files: Vec<File>) -> Result<String, JsError> {
        self.session = Session::default();
        let members =
            files.into_iter().map(|file| Member { name: file.name(), open: Box::new(move || Ok(source(&file))) });
        self.begin(Recording::open_series(members.collect())?, name, false)
    }

    /// Opens the simulated `recording` that is `sound` or `faulty`.
    pub fn open_sample(&mut self, scene: &str) -> Result<String, JsError> {
        let simulation = Simulation::new(if scene == "sound" { Scene::Sound } else { Scene::Faulty });
        self.begin(simulation.into_recording()?, "simulated weld".into(), true)
    }

    fn begin(&mut self, recording: Recording, name: String, simulated: bool) -> Result<String, JsError> {
        let input = Input { name, simulated, ..Input::default() };
        self.session =
            Session { input, extraction: Some(Extraction::new(recording, Settings::default())?), ..Session::default() };
        Ok("recording".into())
    }

    /// Starts extraction afresh, with settings in JSON. `calibrate` is `never`, `if_unsuited` or `always`.
    pub fn start(&mut self, settings: &str, calibrate: &str, fps: Option<f64>) -> Result<(), JsError> {
        let session = &mut self.session;
        let extraction = session.extraction.as_mut().ok_or_else(no_recording)?;
        extraction.restart(self.sensors.read(settings)?)?;
        session.features.clear();
        (session.calibrate, session.fps) = (serde_json::from_value(calibrate.into())?, fps);
        (session.tracking, session.findings) = (Some(Tracking::new(extraction.info().size)), None);
        Ok(())
    }

    /// The settings that the extraction runs with, as JSON.
    pub fn settings(&mut self) -> Result<String, JsError> {
        Ok(self.sensors.write(self.session.extraction.as_ref().ok_or_else(no_recording)?.settings())?)
    }

    async fn calibrate_if_wanted(&mut self) -> Result<(), JsError> {
        let Session { extraction, calibrate, fps, findings, .. } = &mut self.session;
        let extraction = extraction.as_mut().ok_or_else(no_recording)?;
        let misfit = extraction.misfit(&self.model.card().rig, *fps);
        if let (Calibrate::Always, _) | (Calibrate::IfUnsuited, Some(_)) = (*calibrate, &misfit) {
            // The range follows from the noise, so only the region and the scale are kept.
            let own = Some(extraction.settings().clone()).filter(|_| matches!(calibrate, Calibrate::Always));
            let mut sampler = Sampler::new(1, Settings { range: None, ..own.unwrap_or_default() });
            sampler.take_from(extraction.recording()).await?;
            let calibration = sampler.calibrate().await?;
            let cause = misfit.unwrap_or("The setup was calibrated, and so is not the model's.".into());
            extraction.restart_calibrated(calibration.settings, cause)?;
            (*calibrate, *findings) = (Calibrate::Never, Some(calibration.findings));
        }
        Ok(())
    }

    /// Does one step, and gives its rows of `spatters.csv`, or nothing at the end. If the GPU fails, the CPU takes over.
    pub async fn step(&mut self) -> Result<Option<Vec<u8>>, JsError> {
        self.calibrate_if_wanted().await?;
        let Session { input, extraction, features, tracking, tracks, .. } = &mut self.session;
        let extraction = extraction.as_mut().ok_or_else(no_recording)?;
        match extraction.step(&mut self.detector).await {
            Ok(Some(batch)) => {
                features.extend_from_slice(&batch.features);
                Ok(tracking.as_mut().map(|tracking| tracking.push(&batch)))
            }
            Ok(None) => {
                let described = extraction.describe(&input.name, &self.detector);
                *input = if input.simulated { described.into_simulated() } else { described };
                let Some((last_rows, all)) = tracking.take().map(Tracking::finish) else { return Ok(None) };
                *tracks = all;
                Ok(Some(last_rows))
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
        let Choices { options, fps, speed_mm_s, mm_per_pixel } = serde_json::from_str(choices)?;
        let Session { input, extraction, features, tracks, findings, files, .. } = &mut self.session;
        let mut input = input.clone().at_rate(fps);
        input.detection.iter_mut().for_each(|found| found.mm_per_pixel = mm_per_pixel.or(found.mm_per_pixel));
        let mut analysis = Analysis::new(input, features.clone(), &Judge::new(self.model.clone(), &options)?)?;
        let (mut key_frames, mut setup) = (Vec::new(), None);
        if let Some(extraction) = extraction {
            analysis = analysis.with_tracks(tracks.clone());
            key_frames = output::key_frames(&analysis, extraction).await?;
            let mut settings = extraction.settings().clone();
            settings.mm_per_pixel = mm_per_pixel.or(settings.mm_per_pixel);
            setup = Some(("setup.toml", setup_toml(&settings, findings.as_ref()).into_bytes()));
        }
        *files = output::files(&analysis, &key_frames, speed_mm_s).into_iter().chain(setup).collect();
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
        let extraction = self.session.extraction.as_mut().ok_or_else(no_recording)?;
        let info = extraction.info().clone();
        let (plan, pixels) = extraction.frame(frame, Some(self.sensors.read(settings)?)).await?;
        Shot::new(&info, &plan, frame, pixels).await
    }
}
