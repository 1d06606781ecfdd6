//! The options that several commands share.

use std::path::PathBuf;

use clap::builder::RangedI64ValueParser;
use clap::{Args, ValueEnum, value_parser};
use weldscope::classify::Card;
use weldscope::frames::Size;

#[derive(Args)]
#[command(next_help_heading = "Detection")]
pub struct Detection {
    /// Where detection runs. auto never picks a software adapter, and gpu never falls back to the CPU
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    pub backend: Backend,
    /// auto is the model's setup if that suits the recording, and is otherwise calibrated. published is the paper's
    #[arg(long, value_name = "auto|published|FILE")]
    pub setup: Option<PathBuf>,
    /// The values that become grey 0 and 255 [default: the setup's, or the recording's own]
    #[arg(long, num_args = 2, value_names = ["LO", "HI"], allow_negative_numbers = true, action = clap::ArgAction::Set)]
    pub range: Option<Vec<f64>>,
    /// The frame size of raw little-endian 16-bit frames. In training, also that behind CSVs that do not say
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Frames a second, in place of the file's
    #[arg(long, value_name = "N", value_parser = positive)]
    pub fps: Option<f64>,
    /// Look only at this part of the frame
    #[arg(long, num_args = 4, value_names = ["X", "Y", "WIDTH", "HEIGHT"], action = clap::ArgAction::Set)]
    pub region: Option<Vec<u16>>,
    /// What a pixel spans on the workpiece, to give the pool and the spatters in mm
    #[arg(long, value_name = "MM", value_parser = positive)]
    pub scale: Option<f64>,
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
    /// The number of welds that each input should hold [default: 1, or one of the model's parts]
    #[arg(long, value_name = "N")]
    pub welds: Option<usize>,
    /// The welding speed, to give places in the report along the seam
    #[arg(long, value_name = "MM/S", value_parser = positive)]
    pub speed: Option<f64>,
    #[command(flatten)]
    pub rules: Rules,
}

#[derive(Args)]
#[command(next_help_heading = "Verdicts")]
pub struct Rules {
    /// The probability above which a window is flagged [default: the model's]
    #[arg(long, value_name = "P")]
    pub threshold: Option<f64>,
    /// The defects that fail a weld [default: the model's]
    #[arg(long, value_name = "DEFECT", value_delimiter = ',')]
    pub fail_on: Vec<String>,
    /// Exit with 1 unless every verdict is pass
    #[arg(long)]
    pub check: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Backend {
    Auto,
    Gpu,
    Cpu,
}

pub(super) fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (1e-4..1e7).contains(value)).ok_or("it must be a positive number")
}

pub(super) fn window() -> RangedI64ValueParser<u16> {
    value_parser!(u16).range(*Card::WINDOWS.start() as i64..=*Card::WINDOWS.end() as i64)
}
