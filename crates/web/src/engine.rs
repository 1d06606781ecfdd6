use std::cell::RefCell;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::File;
use weldscope::classify::Model;
use weldscope::detect::{Detector, Settings};
use weldscope::frames::Size;
use weldscope::output::{View, spatters_rows};
use weldscope::{
    Advice, Backend, BackendChoice, Error, Extraction, InputSource, Job, Judge, JudgeOptions, Measurement, Measurer,
    Opened, Options, Overrides, Results, Scene, SetupChoice, Simulation, Step, TeachOptions, Teaching, jobs,
};

use crate::advice::{of_open_input, wording};
use crate::blob_reader::source;
use crate::frame_stages::FrameStages;
use crate::picked;
use crate::setups::Sensors;

#[derive(Deserialize)]
struct Choices {
    #[serde(flatten)]
    options: JudgeOptions,
    fps: Option<f64>,
    speed_mm_s: Option<f64>,
    mm_per_pixel: Option<f64>,
}

#[derive(Deserialize)]
struct TeachChoices {
    sensitivity: f64,
    window: Option<usize>,
    fps: Option<f64>,
    limits: Vec<String>,
}

/// The input on the screen.
struct OpenInput {
    source: InputSource,
    raw_size: Option<Size>,
    /// What the next run starts from. A run that is cancelled takes it along, and the input is then opened anew.
    reading: Option<Reading>,
}

enum Reading {
    Opened(Opened),
    Measured(Box<Measurement>),
}

/// What a job ends with.
enum Outcome {
    Measured(Box<Measurement>, Backend),
    Taught(Box<Teaching>),
}

/// A taught model.
#[wasm_bindgen(getter_with_clone)]
pub struct Taught {
    /// Its file.
    #[wasm_bindgen(readonly)]
    pub bytes: Vec<u8>,
    /// What to tell of it: pairs of a label and a text, as JSON.
    #[wasm_bindgen(readonly)]
    pub lines: String,
}

/// The library's state. Its methods must be called one at a time.
#[wasm_bindgen]
pub struct Engine {
    model: Model,
    sensors: Sensors,
    choice: BackendChoice,
    /// There is none while a job has it.
    backend: Option<Backend>,
    input: Option<OpenInput>,
    job: Option<Job<'static, Outcome>>,
    /// The rows of `spatters.csv` that the page has yet to take.
    spatter_rows: Rc<RefCell<Vec<u8>>>,
    files: Vec<(&'static str, Vec<u8>)>,
    taught: Option<Teaching>,
}

fn nothing_open() -> JsError {
    JsError::new("no recording is open")
}

#[wasm_bindgen]
impl Engine {
    /// Starts on the CPU, with the built-in model.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Self, JsError> {
        Ok(Self {
            model: Model::builtin()?,
            sensors: Sensors::default(),
            choice: BackendChoice::Cpu,
            backend: None,
            input: None,
            job: None,
            spatter_rows: Rc::default(),
            files: Vec::new(),
            taught: None,
        })
    }

    /// Takes `auto`, `gpu` or `cpu`, and gives [`Self::backend`].
    pub async fn use_backend(&mut self, preference: &str) -> Result<String, JsError> {
        self.choice = match preference {
            "gpu" => BackendChoice::GpuOrCpu,
            "auto" => BackendChoice::Auto,
            _ => BackendChoice::Cpu,
        };
        self.backend = None;
        self.backend().await
    }

    /// The back end in use, as JSON. Why it is not the one that was asked for is told once.
    pub async fn backend(&mut self) -> Result<String, JsError> {
        let mut backend = self.take_backend().await?;
        let fell_back = backend.take_fall_back().map(|cause| cause.to_string());
        if fell_back.is_some() {
            self.choice = BackendChoice::Cpu;
        }
        let detector: &Detector = self.backend.insert(backend).detector();
        Ok(json!({ "backend": detector.backend(), "adapter": detector.adapter(), "fellBack": fell_back }).to_string())
    }

    async fn take_backend(&mut self) -> Result<Backend, Error> {
        match self.backend.take() {
            Some(backend) => Ok(backend),
            None => Backend::open(self.choice).await,
        }
    }

    /// Whether a file starts as a model does.
    pub fn is_model(file: &File) -> Result<bool, JsError> {
        Ok(Model::may_start_with(&source(file).bytes(0, 16)?))
    }

    /// Loads a model file, or the built-in model.
    pub fn use_model(&mut self, file: Option<File>) -> Result<(), JsError> {
        self.model = match file {
            Some(file) => Model::from_bytes(&source(&file).whole()?)?,
            None => Model::builtin()?,
        };
        Ok(())
    }

    /// Reads a setup file, and gives its settings as JSON.
    pub fn read_setup(&mut self, file: &File) -> Result<String, JsError> {
        let setup = SetupChoice::from_bytes(file.name(), &source(file).whole()?)?;
        Ok(self.sensors.write(&setup.settings(&Settings::default()))?)
    }

    /// Opens one file, and says what it is: a `recording`, a `table` of features, or `unknown`.
    /// With a size such as `320x256`, an unknown file is raw frames.
    pub fn open(&mut self, file: File, raw_size: Option<String>) -> Result<String, JsError> {
        self.open_source(picked::file(file), raw_size.map(|size| size.parse()).transpose()?)
    }

    /// Opens files of one frame each as a `recording`.
    pub fn open_series(&mut self, name: String, files: Vec<File>) -> Result<String, JsError> {
        self.open_source(picked::series(name, files), None)
    }

    /// Opens the simulated `recording` that is `sound` or `faulty`.
    pub fn open_sample(&mut self, scene: &str) -> Result<String, JsError> {
        self.open_source(Simulation::new(if scene == "sound" { Scene::Sound } else { Scene::Faulty }).into(), None)
    }

    fn open_source(&mut self, source: InputSource, raw_size: Option<Size>) -> Result<String, JsError> {
        self.job = None;
        self.input = None;
        let (kind, reading) = match source.open(raw_size) {
            Ok(Opened::Table(input, features)) => {
                ("table", Reading::Measured(Box::new(Measurement { input: *input, features, filmed: None })))
            }
            Ok(recording) => ("recording", Reading::Opened(recording)),
            Err(error) if matches!(error.cause(), Error::Advised { advice: Advice::GiveFrameSize, .. }) => {
                return Ok("unknown".into());
            }
            Err(error) => return Err(of_open_input(error)),
        };
        self.input = Some(OpenInput { source, raw_size, reading: Some(reading) });
        Ok(kind.into())
    }

    /// Starts to measure the open recording, with a setup in JSON.
    pub async fn start_measuring(&mut self, setup: &str, fps: Option<f64>) -> Result<(), JsError> {
        let options = Options { fps, ..self.sensors.options(setup)? };
        let (mut backend, rig) = (self.take_backend().await?, self.model.card().rig.clone());
        let input = self.input.as_mut().ok_or_else(nothing_open)?;
        let (source, raw_size, reading) = (input.source.clone(), input.raw_size, input.reading.take());
        self.spatter_rows = Rc::default();
        let rows = self.spatter_rows.clone();
        let keep = move |sightings| {
            rows.borrow_mut().extend(spatters_rows(&sightings));
            Ok(())
        };
        self.job = Some(Job::new(&options.progress.clone(), async move {
            let mut measurer = Measurer::new(&options, &rig, &mut backend)?;
            let measured = async {
                match reading {
                    Some(Reading::Measured(earlier)) => measurer.measure_again(&source, *earlier, keep).await,
                    Some(Reading::Opened(opened)) => measurer.measure(&source, opened, keep).await,
                    None => measurer.measure(&source, source.open(raw_size)?, keep).await,
                }
            };
            // The page names the open input itself.
            let measurement = measured.await.map_err(|error| Error::Invalid(error.cause().worded(wording)))?;
            Ok(Outcome::Measured(Box::new(measurement), backend))
        }));
        Ok(())
    }

    /// Starts to make a model of good welds, one file each, with a setup and choices in JSON.
    pub fn start_teaching(&mut self, files: Vec<File>, setup: &str, choices: &str) -> Result<(), JsError> {
        let TeachChoices { sensitivity, window, fps, limits } = serde_json::from_str(choices)?;
        let limits = limits.iter().map(|limit| limit.parse()).collect::<Result<_, Error>>()?;
        let now = String::from(js_sys::Date::new_0().to_iso_string());
        let date = now.split_once('T').map(|(date, _)| date.into());
        let teach_options = TeachOptions { sensitivity, window, limits, date, ..TeachOptions::default() };
        let options = Options { fps, backend: self.choice, ..self.sensors.options(setup)? };
        self.input = None;
        self.job = Some(Job::new(&options.progress.clone(), async move {
            let teaching = jobs::teach(files.into_iter().map(picked::file), teach_options, &options).finish().await?;
            Ok(Outcome::Taught(Box::new(teaching)))
        }));
        Ok(())
    }

    /// Does one step of the job, and gives the share of it that is done, or nothing at its end.
    pub async fn step(&mut self) -> Result<Option<f64>, JsError> {
        let job = self.job.as_mut().ok_or_else(|| JsError::new("no job is under way"))?;
        match job.step().await.map_err(|error| JsError::new(&error.worded(wording)))? {
            Step::Working(share) => return Ok(Some(share)),
            Step::Done(Outcome::Taught(teaching)) => self.taught = Some(*teaching),
            Step::Done(Outcome::Measured(measurement, backend)) => {
                // The user may have chosen another meanwhile.
                self.backend.get_or_insert(backend);
                self.input.as_mut().ok_or_else(nothing_open)?.reading = Some(Reading::Measured(measurement));
            }
        }
        Ok(None)
    }

    /// Ends the job, and frees what it holds.
    pub fn cancel(&mut self) {
        self.job = None;
    }

    /// Hands over the rows of `spatters.csv` that have come since the last call.
    pub fn spatter_rows(&mut self) -> Vec<u8> {
        self.spatter_rows.take()
    }

    /// Hands over the model that has just been taught.
    pub fn taught(&mut self) -> Result<Taught, JsError> {
        let teaching = self.taught.take().ok_or_else(|| JsError::new("nothing has been taught"))?;
        Ok(Taught { bytes: teaching.model.to_bytes()?, lines: serde_json::to_string(&teaching.lines(wording))? })
    }

    fn measurement(&mut self) -> Result<&mut Measurement, JsError> {
        match self.input.as_mut().and_then(|input| input.reading.as_mut()) {
            Some(Reading::Measured(measurement)) => Ok(measurement),
            _ => Err(nothing_open()),
        }
    }

    fn extraction(&mut self) -> Result<&mut Extraction, JsError> {
        Ok(&mut self.measurement()?.filmed.as_mut().ok_or_else(nothing_open)?.extraction)
    }

    /// The settings that the recording was measured with, as JSON.
    pub fn settings(&mut self) -> Result<String, JsError> {
        let settings = self.extraction()?.planner().settings().clone();
        Ok(self.sensors.write(&settings)?)
    }

    /// Judges the input by choices in JSON, and makes its files. It gives as JSON the `view`, and the `explanation` and
    /// the `notes` in the page's words.
    pub async fn judge(&mut self, choices: &str) -> Result<String, JsError> {
        let Choices { options, fps, speed_mm_s, mm_per_pixel } = serde_json::from_str(choices)?;
        let judge = Judge::new(self.model.clone(), &options)?;
        let overrides = Overrides { mm_per_pixel, ..Overrides::default() };
        let options = Options { fps, speed_mm_s, overrides, ..Options::default() };
        let mut results = jobs::judge(self.measurement()?, &judge, &options).await.map_err(of_open_input)?;
        results.run.time = Some(js_sys::Date::new_0().to_iso_string().into());
        self.files = results.files();
        self.files.extend(results.setup.as_ref().map(|setup| (Results::SETUP_FILE, setup.toml().into_bytes())));

        #[derive(serde::Serialize)]
        struct Judged<'a> {
            view: View<'a>,
            explanation: String,
            notes: Vec<String>,
        }
        Ok(serde_json::to_string(&Judged {
            view: View::new(&results.analysis),
            explanation: results.summary().explanation.worded(wording),
            notes: results.summary().notes.iter().map(|note| note.worded(wording)).collect(),
        })?)
    }

    /// Hands over one of the files. Of `spatters.csv` it has only the header.
    pub fn file(&mut self, name: &str) -> Vec<u8> {
        let found = self.files.iter_mut().find(|(known, _)| *known == name);
        found.map(|(_, bytes)| std::mem::take(bytes)).unwrap_or_default()
    }

    /// One frame under settings in JSON, which need not be those that it was measured with.
    pub async fn picture(&mut self, frame: usize, settings: &str) -> Result<FrameStages, JsError> {
        let settings = self.sensors.read(settings)?;
        FrameStages::new(&self.extraction()?.snapshot(frame, Some(settings)).await?)
    }
}
