//! The commands and their options.

mod groups;
mod options;

use std::path::PathBuf;

use clap::{Arg, Args, Parser, Subcommand, ValueEnum, value_parser};
use weldscope::classify::Architecture;
use weldscope::frames::Size;
use weldscope::study::Tolerance;
use weldscope::{OwnLimit, Scene, Teaching};

pub use self::groups::{Backend, Detection, Rules, Verdicts};
use self::groups::{positive, window};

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
    #[command(after_help = "Example: weldscope demo --scene sound --out results")]
    Demo(Demo),
    /// Judge recordings, and write their features, windows, summary and report
    #[command(after_help = "Example: weldscope analyze weld.ptw --model builtin --out results")]
    Analyze(Analyze),
    /// Find the detection settings for a camera, and save them as a file to edit
    #[command(after_help = "Example: weldscope calibrate weld1.seq weld2.seq --scale 0.12 --out camera.toml")]
    #[command(mut_args(for_calibrate))]
    Calibrate(Calibrate),
    /// Make a model of about ten good welds or parts, with no labels
    #[command(after_help = "Example: weldscope teach good/*.seq --setup camera.toml --out line1.model")]
    Teach(Teach),
    /// Judge live frames from standard input, and write JSON Lines
    #[command(
        after_help = "Example: weldscope convert weld.seq - | weldscope watch --size 640x512 --model line1.model"
    )]
    #[command(mut_arg("size", |arg| arg.required(true).help("The frame size. Frames are little-endian 16-bit counts")))]
    Watch(Watch),
    /// Write a recording's per-frame features to standard output, as CSV
    #[command(after_help = "Example: weldscope features weld.npy > features.csv")]
    Features(Features),
    /// Show a recording's format, size and frame rate, or a model's limits, date and sources
    #[command(after_help = "Example: weldscope info weld.ptw --json")]
    Info(Info),
    /// Save a recording's values as a NumPy array of frames x rows x columns
    #[command(after_help = "Example: weldscope convert weld.seq weld.npy")]
    Convert(Convert),
    /// Save a simulated recording as a NumPy array
    #[command(after_help = "Example: weldscope simulate trial.npy --size 640x512 --scene faulty --seed 3")]
    Simulate(Simulate),
    /// Fit a model to labelled welds
    #[command(
        after_help = "Example: weldscope train my-welds --fail-on porosity --tolerance porosity=0.2 --out my.model"
    )]
    Train(Train),
    /// Score a recipe on welds that are held out of its training
    #[command(after_help = "Example: weldscope evaluate my-welds --out evaluation")]
    Evaluate(Evaluate),
    /// Time every path on this computer, and check that they agree
    #[command(after_help = "Example: weldscope bench --size 640x512 --adapter nvidia --batch 128 --json")]
    #[command(mut_arg("size", |arg| arg.help("The size of the simulated frames, or of raw ones [default: 320x256]")))]
    #[command(mut_arg("backend", |arg| arg.help("cpu leaves the adapters out, and gpu insists on one")))]
    Bench(Bench),
    /// Print a shell's completion script
    #[command(
        after_help = "Example: weldscope completions bash > ~/.local/share/bash-completion/completions/weldscope"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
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
    /// Recordings, folders of frames, features CSVs, or folders of any of those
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
pub struct Calibrate {
    /// Recordings from one camera, or a folder of them. The best show a weld, and begin with the laser off
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The setup file to write. A picture of what was found goes beside it, with .png added to its name
    #[arg(long, value_name = "SETUP.toml")]
    pub out: PathBuf,
    #[command(flatten)]
    pub detection: Detection,
}

#[derive(Args)]
pub struct Teach {
    /// Good welds or parts, as recordings, folders of frames, features CSVs, or folders of any of those
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    pub out: PathBuf,
    /// Narrows the bands by this factor: at 2, half the change fails a weld
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = positive)]
    pub sensitivity: f64,
    /// A limit of your own, such as pool_width=14..22, spatter_count=..30, pool_length=15%, duration=55..65ms or glow=off
    #[arg(long, value_name = "MEASURE=LOW..HIGH")]
    pub limit: Vec<OwnLimit>,
    /// Known-bad welds to check the model against. Exits with 1 unless all of them fail
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    pub bad: Vec<PathBuf>,
    /// The welds in a part. With 1, each weld is judged by itself [default: as the inputs show]
    #[arg(long, value_name = "N")]
    pub welds: Option<usize>,
    /// Keep the good welds' features and their setup in this new folder, to teach again without the recordings
    #[arg(long, value_name = "DIR")]
    pub keep_features: Option<PathBuf>,
    /// The frames in each row of windows.csv [default: 64, or fewer for short welds]
    #[arg(long, value_name = "FRAMES", value_parser = window())]
    pub window: Option<u16>,
    #[command(flatten)]
    pub detection: Detection,
}

#[derive(Args)]
pub struct Watch {
    /// The model, and your word that the frames come from its rig
    #[arg(long, value_name = "builtin|FILE")]
    pub model: PathBuf,
    /// The number of welds that the stream should hold [default: any]
    #[arg(long, value_name = "N")]
    pub welds: Option<usize>,
    /// The time between heartbeats
    #[arg(long, value_name = "SECONDS", default_value_t = 1.0, value_parser = positive)]
    pub heartbeat: f64,
    /// Raise an alarm after this long without a frame [default: 1, or the time of ten frames if that is longer]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    pub stall: Option<f64>,
    /// Raise an alarm after this many equal frames, or with 0 never
    #[arg(long, value_name = "FRAMES", default_value_t = weldscope::Watch::FROZEN_AFTER)]
    pub frozen: usize,
    /// Save the frames round each alarm in this folder, as .npy
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,
    /// The frames to save before an alarm, and as many after [default: 200, or what fits in 128 MiB]
    #[arg(long, value_name = "N", requires = "save", value_parser = value_parser!(u16).range(1..))]
    pub save_frames: Option<u16>,
    #[command(flatten)]
    pub detection: Detection,
    #[command(flatten)]
    pub rules: Rules,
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
    /// A recording, a folder of frames, or a model
    pub input: PathBuf,
    /// The frame size of raw little-endian 16-bit frames
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Write a model's setup to this file
    #[arg(long, value_name = "SETUP.toml")]
    pub write_setup: Option<PathBuf>,
}

#[derive(Args)]
pub struct Convert {
    /// A recording, or a folder of frames
    pub input: PathBuf,
    /// The file to write, or - for raw 16-bit frames on standard output, as watch takes them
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
pub struct Bench {
    /// A recording, or a folder of frames [default: a simulated weld]
    pub input: Option<PathBuf>,
    /// Time only the GPU adapters with this in their name
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// The frames in one submission to a GPU [default: about 8 MB of them]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub batch: Option<u16>,
    /// The most frames to hold in memory and time [default: 1500, or what fits in 240 MiB]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub frames: Option<u32>,
    /// The rate of simulated spatter, in percent of the usual
    #[arg(long, value_name = "PERCENT", default_value_t = 100, conflicts_with = "input")]
    pub spatter: u16,
    /// The time for each measurement
    #[arg(long, value_name = "SECONDS", default_value_t = 0.4, value_parser = positive)]
    pub seconds: f64,
    /// Print JSON in place of tables
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub detection: Detection,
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
    #[arg(long, value_name = "FRAMES", default_value_t = Teaching::USUAL_WINDOW as u16)]
    #[arg(value_parser = window())]
    pub window: u16,
    /// The length of training [default: the net's own]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub epochs: Option<u16>,
    /// The defects that fail a weld [default: incomplete_penetration, or all if there is no such column]
    #[arg(long, value_name = "DEFECT", value_delimiter = ',')]
    pub fail_on: Vec<String>,
    /// Sizes up to this count as sound, for one defect or for all
    #[arg(long, value_name = "[DEFECT=]MM", value_parser = tolerance)]
    pub tolerance: Vec<Tolerance>,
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

/// `calibrate` takes the shared options, so that one set serves a whole script, but lists only those that act on it.
fn for_calibrate(arg: Arg) -> Arg {
    match arg.get_id().as_str() {
        "backend" | "setup" | "fps" | "spatter_threshold" | "zone_threshold" => arg.hide(true),
        "range" => arg.help("The values that become grey 0 and 255 [default: calibrated]"),
        "size" => arg.help("The frame size of raw little-endian 16-bit frames"),
        _ => arg,
    }
}

fn tolerance(text: &str) -> Result<Tolerance, &'static str> {
    let (defect, mm) = text.rsplit_once('=').map_or((None, text), |(name, mm)| (Some(name.to_owned()), mm));
    let mm = mm.parse().ok().filter(|mm| (0.0..1e6).contains(mm));
    Ok(Tolerance { defect, mm: mm.ok_or("it must be a size in mm, such as 0.2 or sagging=0.2")? })
}
