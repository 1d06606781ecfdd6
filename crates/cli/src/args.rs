//! The commands and their options.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use weldscope::classify::{Architecture, Card};
use weldscope::frames::Size;
use weldscope::{JudgeOptions, Scene};

/// Defect predictions from high-speed infrared recordings of laser welding.
#[derive(Parser)]
#[command(name = "weldscope", version, after_help = "Start with: weldscope demo")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The CPU threads to use [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate a weld and analyze it
    Demo(Demo),
    /// Judge recordings, and write their features, windows, summary and report
    #[command(after_help = "Example: weldscope analyze weld.ptw --model builtin --out results")]
    Analyze(Analyze),
    /// Write a recording's per-frame features to standard output, as CSV
    #[command(after_help = "Example: weldscope features weld.npy > features.csv")]
    Features(Features),
    /// Show a recording's format, size and frame rate
    Info(Info),
    /// Save a recording's values as a NumPy array of frames x rows x columns
    Convert(Convert),
    /// Save a simulated recording as a NumPy array
    Simulate(Simulate),
    /// Fit a model to labelled welds
    #[command(
        after_help = "Example: weldscope train my-welds --fail-on porosity --tolerance porosity=0.2 --out my.model"
    )]
    Train(Train),
    /// Score a recipe on welds that are held out of its training
    #[command(after_help = "Example: weldscope evaluate my-welds --out evaluation")]
    Evaluate(Evaluate),
}

#[derive(Args)]
pub struct Demo {
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "out")]
    pub out: PathBuf,
    /// What to simulate
    #[arg(long, value_enum, default_value_t = SceneName::Faulty)]
    pub scene: SceneName,
    #[command(flatten)]
    pub detection: Detection,
    #[command(flatten)]
    pub verdicts: Verdicts,
}

#[derive(Args)]
pub struct Analyze {
    /// Recordings, folders of frames, or features CSVs
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The folder for the results, which gets one folder for each input
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub detection: Detection,
    #[command(flatten)]
    pub verdicts: Verdicts,
}

#[derive(Args)]
pub struct Features {
    /// A recording, or a folder of frames
    pub input: PathBuf,
    /// Take the setup and the range from this model
    #[arg(long, value_name = "builtin|FILE")]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub detection: Detection,
}

#[derive(Args)]
pub struct Info {
    /// A recording, or a folder of frames
    pub input: PathBuf,
    /// The frame size of raw little-endian 16-bit frames
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Convert {
    /// A recording, or a folder of frames
    pub input: PathBuf,
    /// The file to write
    #[arg(value_name = "OUT.npy")]
    pub out: PathBuf,
    /// The frame size of raw little-endian 16-bit frames
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
}

#[derive(Args)]
pub struct Simulate {
    /// The file to write
    #[arg(value_name = "OUT.npy")]
    pub out: PathBuf,
    /// What to simulate
    #[arg(long, value_enum, default_value_t = SceneName::Sound)]
    pub scene: SceneName,
    /// The frame size
    #[arg(long, value_name = "WxH", default_value = "320x256")]
    pub size: Size,
    /// The number of frames
    #[arg(long, value_name = "N", default_value_t = 1500, value_parser = value_parser!(u32).range(1..))]
    pub frames: u32,
    /// The rate of spatter, in percent of the usual
    #[arg(long, value_name = "PERCENT", default_value_t = 100)]
    pub spatter: u16,
    /// Seeds the noise and the spatter
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Train {
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    pub out: PathBuf,
    #[command(flatten)]
    pub study: Study,
}

#[derive(Args)]
pub struct Evaluate {
    #[command(flatten)]
    pub study: Study,
    /// Write report.html, evaluation.json, and each plot as SVG beside its CSV
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write every held-out window's probabilities
    #[arg(long, value_name = "CSV")]
    pub predictions: Option<PathBuf>,
    /// Print JSON in place of tables
    #[arg(long)]
    pub json: bool,
    /// Also give the peeking score, which picks each fold's epoch on that same fold, as the paper does
    #[arg(long)]
    pub peek: bool,
    /// Also score six window lengths and the 15 subsets of the features
    #[arg(long)]
    pub sweep: bool,
}

#[derive(Args)]
pub struct Study {
    /// A folder with labels.csv, and features CSVs or recordings
    pub data: PathBuf,
    /// compact, or one of the paper's: cnn-transformer, transformer, cnn, lstm, mlp
    #[arg(long, value_name = "NAME", default_value = "compact")]
    pub net: Architecture,
    /// Seeds the training, and the split into folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The frames in a window
    #[arg(long, value_name = "FRAMES", default_value_t = 64)]
    #[arg(value_parser = value_parser!(u16).range(*Card::WINDOWS.start() as i64..=*Card::WINDOWS.end() as i64))]
    pub window: u16,
    /// The length of training [default: the net's own]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub epochs: Option<u16>,
    /// The defects that fail a weld [default: incomplete_penetration, or all if there is no such column]
    #[arg(long, value_name = "DEFECT", value_delimiter = ',')]
    pub fail_on: Vec<String>,
    /// Sizes up to this count as sound, for one defect or for all
    #[arg(long, value_name = "[DEFECT=]MM", value_parser = tolerance)]
    pub tolerance: Vec<(Option<String>, f64)>,
    /// A table of weld and fold [default: four folds, stratified on the failing defects]
    #[arg(long, value_name = "CSV")]
    pub folds: Option<PathBuf>,
    /// Hold out one weld at a time, or all welds of one speed and power
    #[arg(long, value_enum, conflicts_with = "folds")]
    pub hold_out: Option<HoldOut>,
    /// Keep each finished fold here, to be used again [default: kept only until the run ends]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    #[command(flatten)]
    pub detection: Detection,
}

#[derive(Args)]
#[command(next_help_heading = "Detection")]
pub struct Detection {
    /// Where detection runs. auto never picks a software adapter, and gpu never falls back to the CPU
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    pub backend: Backend,
    /// auto is the model's setup, guarded against stuck pixels and noise. published is the paper's, literally
    #[arg(long, value_name = "auto|published|FILE")]
    pub setup: Option<PathBuf>,
    /// The values that become grey 0 and 255 [default: the recording's own]
    #[arg(long, num_args = 2, value_names = ["LO", "HI"], allow_negative_numbers = true, action = clap::ArgAction::Set)]
    pub range: Option<Vec<f64>>,
    /// The frame size of raw little-endian 16-bit frames. In training, also that behind CSVs that do not say
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Frames a second, in place of the file's
    #[arg(long, value_name = "N", value_parser = positive)]
    pub fps: Option<f64>,
    /// The scale of the filter, from 1 to 8 [published: 1.8]
    #[arg(long, value_name = "PIXELS")]
    pub sigma: Option<f64>,
    /// The response that a spatter exceeds [published: 2]
    #[arg(long, value_name = "GREY")]
    pub spatter_threshold: Option<f64>,
    /// The most that a spatter is wide or high [published: 4]
    #[arg(long, value_name = "PIXELS")]
    pub max_side: Option<u32>,
    /// The grey that the welding zone exceeds [published: 20]
    #[arg(long, value_name = "GREY")]
    pub zone_threshold: Option<u32>,
    /// The least area of the zone's box [published: 11]
    #[arg(long, value_name = "PIXELS")]
    pub zone_min_area: Option<u32>,
    /// Spatters this near the zone's centre are dropped [published: 30]
    #[arg(long, value_name = "PIXELS")]
    pub radius: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Verdicts")]
pub struct Verdicts {
    /// The model, and your word that the input comes from its rig. Without it there is no pass or fail
    #[arg(long, value_name = "builtin|FILE")]
    pub model: Option<PathBuf>,
    /// The probability above which a window is flagged [default: the model's]
    #[arg(long, value_name = "P")]
    pub threshold: Option<f64>,
    /// The defects that fail a weld [default: the model's]
    #[arg(long, value_name = "DEFECT", value_delimiter = ',')]
    pub fail_on: Vec<String>,
    /// The number of welds that each input should hold [default: 1]
    #[arg(long, value_name = "N")]
    pub welds: Option<usize>,
    /// The welding speed, to give places in the report along the seam
    #[arg(long, value_name = "MM/S", value_parser = positive)]
    pub speed: Option<f64>,
    /// Exit with 1 unless every verdict is pass
    #[arg(long)]
    pub check: bool,
}

impl Verdicts {
    pub fn options(&self) -> JudgeOptions {
        JudgeOptions {
            model_name: self.model.as_deref().map(crate::terminal::file_name),
            threshold: self.threshold,
            fail_on: self.fail_on.clone(),
            welds: self.welds,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Backend {
    Auto,
    Gpu,
    Cpu,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum HoldOut {
    Weld,
    Process,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SceneName {
    Sound,
    Faulty,
    LaserOff,
}

impl From<SceneName> for Scene {
    fn from(name: SceneName) -> Self {
        match name {
            SceneName::Sound => Self::Sound,
            SceneName::Faulty => Self::Faulty,
            SceneName::LaserOff => Self::LaserOff,
        }
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (1e-4..1e7).contains(value)).ok_or("it must be a positive number")
}

fn tolerance(text: &str) -> Result<(Option<String>, f64), &'static str> {
    let (name, mm) = text.rsplit_once('=').map_or((None, text), |(name, mm)| (Some(name.to_owned()), mm));
    let mm = mm.parse().ok().filter(|mm| (0.0..1e6).contains(mm));
    Ok((name, mm.ok_or("it must be a size in mm, such as 0.2 or sagging=0.2")?))
}
