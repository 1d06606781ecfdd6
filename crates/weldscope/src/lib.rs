//! Measurements and defect predictions from high-speed infrared recordings of laser welding.
//!
//! Each job is one call. An input is a path to a recording, a folder of frames or a table of features, or any other
//! [`InputSource`].
//!
//! # Judge a weld
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # let simulated = weldscope::Simulation::new(weldscope::Scene::Faulty);
//! # weldscope::jobs::convert(simulated, "weld.npy", &Default::default()).run()?;
//! use weldscope::{Judge, Options, Verdict};
//!
//! let judge = Judge::open("builtin")?; // or a model file. Naming one says that the weld comes from its rig.
//! let results = weldscope::analyze("weld.npy", &judge, &Options::default())?;
//! results.write("results/weld")?;
//! assert_eq!(results.verdict(), Verdict::Fail);
//! # Ok::<(), weldscope::Error>(())
//! ```
//!
//! # Calibrate a camera, and teach it good welds
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # let simulated = weldscope::Simulation::new(weldscope::Scene::Sound);
//! # let simulated = weldscope::Simulation { size: "160x128".parse()?, frames: 400, ..simulated };
//! # weldscope::jobs::convert(simulated, "weld.npy", &Default::default()).run()?;
//! let calibrated = weldscope::calibrate(["weld.npy"], &weldscope::Options::default())?;
//! calibrated.save("camera.toml")?;
//! assert!(calibrated.findings.pool_peak.is_some());
//! # Ok::<(), weldscope::Error>(())
//! ```
//!
//! Teaching calibrates by itself, unless [`Options::setup`] names a setup.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # for seed in 1..=3 {
//! #     let simulated = weldscope::Simulation::new(weldscope::Scene::Sound);
//! #     let simulated = weldscope::Simulation { size: "160x128".parse()?, frames: 400, seed, ..simulated };
//! #     weldscope::jobs::convert(simulated, format!("good{seed}.npy"), &Default::default()).run()?;
//! # }
//! use weldscope::{Options, TeachOptions};
//!
//! let good = ["good1.npy", "good2.npy", "good3.npy"]; // About ten are best.
//! let teaching = weldscope::teach(good, TeachOptions::default(), &Options::default())?;
//! teaching.save("line1.model")?;
//! # assert_eq!(weldscope::load_model("line1.model")?.card().training_welds, 3);
//! # Ok::<(), weldscope::Error>(())
//! ```
//!
//! # Train on labelled welds
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # std::fs::create_dir("my-welds")?;
//! # let mut labels = String::from("weld,porosity\n");
//! # for weld in 0..8 {
//! #     let row = |frame: usize| format!("4,9,700,{}\n", 2000 + 900 * (weld % 2) + (frame * frame + weld) % 50);
//! #     let rows: String = (0..200).map(row).collect();
//! #     let header = "spatter_area,spatter_count,spatter_level,zone_level\n";
//! #     std::fs::write(format!("my-welds/{weld}.csv"), format!("{header}{rows}"))?;
//! #     labels += &format!("{weld},{}\n", weld % 2);
//! # }
//! # std::fs::write("my-welds/labels.csv", labels)?;
//! use weldscope::study::StudyOptions;
//!
//! let trained = weldscope::train("my-welds", &StudyOptions::default())?;
//! trained.save("my.model")?;
//! assert!(trained.model.card().defects[0].has_skill());
//! # Ok::<(), weldscope::Error>(())
//! ```
//!
//! # More
//!
//! | To | Use |
//! | --- | --- |
//! | Judge a live camera | [`Watch`] |
//! | Get only the features, or score a recipe | [`features`], [`evaluate`] |
//! | Analyse many inputs, or very long ones, straight into a folder | [`jobs::analyze_all`] |
//! | Show progress, cancel, or work in a browser | [`jobs`], and [`Options::progress`] |
//! | Act on why there is no verdict | [`Reason`] |
//!
//! | Cargo feature | Gives. All are on by default |
//! | --- | --- |
//! | `native` | Files, video, the clock and the calls that block. Leave it out for a browser |
//! | `gpu` | The GPU back end, with wgpu |
//! | `train` | [`train`] and [`evaluate`] |
//!
//! The parts of a job can also be driven one by one:
//!
//! ```
//! use weldscope::detect::{Detector, Settings};
//! use weldscope::{Analysis, Extraction, Judge, JudgeOptions, Scene, Simulation, Verdict};
//!
//! # pollster::block_on(async {
//! let recording = Simulation::new(Scene::Faulty).into_recording()?;
//! let mut extraction = Extraction::new(recording, Settings::default())?;
//! let (mut detector, mut features) = (Detector::cpu(), Vec::new());
//! while let Some(batch) = extraction.step(&mut detector).await? {
//!     features.extend(batch.features);
//! }
//!
//! // Naming the model says that the recording comes from its rig.
//! let options = JudgeOptions { model_name: Some("builtin".into()), ..Default::default() };
//! let judge = Judge::new(weldscope::classify::Model::builtin()?, &options)?;
//! let analysis = Analysis::new(extraction.describe("simulated weld", &detector), features, &judge)?;
//! assert_eq!(analysis.summary.verdict, Verdict::Fail);
//! # Ok::<(), weldscope::Error>(())
//! # }).unwrap();
//! ```

// In the order in which a recording meets them. None imports one that comes after it.
mod advice;
mod error;
mod progress;
mod words;

mod input;

mod setup;

mod measure;

mod verdict;

mod learn;

mod live;

pub mod output;

pub mod jobs;

pub use advice::{Advice, Wording};
pub use error::{Error, Result};
#[cfg(feature = "native")]
pub use input::files::load_model;
pub use input::{
    Content, DetectionFacts, Gap, Input, InputSource, Misfit, Misfits, Opened, Scene, Simulation, SourceTag,
    read_features,
};
#[cfg(feature = "native")]
pub use jobs::blocking::{analyze, calibrate, features, teach};
#[cfg(feature = "train")]
pub use jobs::blocking::{evaluate, train};
#[cfg(feature = "train")]
pub use learn::study;
pub use learn::{Difference, OwnLimit, TeachOptions, Teaching, Unlike};
pub use live::{Ending, Watch};
pub use measure::{
    Backend, Batch, Extraction, Filmed, Measurement, Measurer, PoolSummary, Sightings, Snapshot, Spread, TrackMeasures,
    TrackSummary, TrackUnits, Tracking,
};
#[cfg(feature = "native")]
pub use output::save_model;
pub use output::{Calibrated, Results};
pub use progress::{Job, Listener, Progress, Step, Warning};
pub use setup::{BackendChoice, Options, Overrides, Planner, Sampler, SetupChoice, assumed_rig, common_rig};
pub use verdict::{
    AlarmKind, Analysis, DrawnBand, Explanation, Fault, Finding, Judge, JudgeOptions, ModelSummary, Monitor, Note,
    Notice, PartResult, Reason, Reasons, Rule, Status, Stretch, Summary, Totals, Verdict, WeldEnd, WeldResult, Window,
};
pub use {weldscope_classify as classify, weldscope_detect as detect, weldscope_frames as frames};
