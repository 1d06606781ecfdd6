use std::ops::Range;

use serde::Serialize;

use crate::{Error, Hole, Kind, Sample, Size, Timeline};

/// From about a frame a day to beyond any thermal camera. A clock that stood still or ran back gives a rate outside.
const BELIEVABLE_FPS: Range<f64> = 1e-5..1e7;
const ZERO_CELSIUS: f64 = 273.15;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A NumPy array.
    Npy,
    /// A zip of NumPy arrays.
    Npz,
    /// A Cedip or FLIR Altair film.
    Ptw,
    /// One FLIR block.
    Fff,
    /// FLIR blocks, end to end.
    Seq,
    /// FLIR blocks of JPEG-LS.
    Csq,
    /// A JPEG with a FLIR block or DJI's counts inside.
    RadiometricJpeg,
    /// TIFF or BigTIFF.
    Tiff,
    /// PNG.
    Png,
    /// A plain JPEG.
    Jpeg,
    /// A Windows bitmap.
    Bmp,
    /// A matrix of numbers as text.
    Text,
    /// Pixels with no header.
    Raw,
    /// Pixels that were decoded from a video.
    Video,
}

impl Format {
    /// A short name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Npy => "npy",
            Self::Npz => "npz",
            Self::Ptw => "ptw",
            Self::Fff => "fff",
            Self::Seq => "seq",
            Self::Csq => "csq",
            Self::RadiometricJpeg => "rjpeg",
            Self::Tiff => "tiff",
            Self::Png => "png",
            Self::Jpeg => "jpeg",
            Self::Bmp => "bmp",
            Self::Text => "text",
            Self::Raw => "raw",
            Self::Video => "video",
        }
    }

    pub(crate) fn damaged(self, cause: impl ToString) -> Error {
        Error::Damaged { format: self, cause: cause.to_string() }
    }
}

/// A FLIR camera's calibration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Planck {
    pub(crate) r1: f64,
    pub(crate) r2: f64,
    pub(crate) b: f64,
    pub(crate) f: f64,
    pub(crate) o: f64,
}

impl Planck {
    /// The temperature in °C of a black body that would give a count. A real surface is hotter, and bright metal far hotter.
    pub fn apparent_celsius(&self, count: f64) -> Option<f64> {
        let kelvin = self.b / (self.r1 / (self.r2 * (count + self.o)) + self.f).ln();
        (kelvin > 0.0 && kelvin.is_finite()).then_some(kelvin - ZERO_CELSIUS)
    }
}

/// What a recording holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Info {
    /// The format of the file, or of a folder's files.
    pub format: Format,
    /// The size of each frame.
    pub size: Size,
    /// How a pixel is stored.
    pub sample: Sample,
    /// The number of whole frames, at least 1.
    pub frames: usize,
    /// How many more there should be, at the least. Above 0, the recording has holes or was cut off.
    pub missing_frames: u64,
    /// The holes between its frames. Those of the missing frames that are in none were cut off, or cannot be placed.
    pub gaps: Vec<Hole>,
    /// Stored frames a second, where the file tells.
    pub fps: Option<f64>,
    /// When the first frame was taken, in Unix time, where the file tells.
    pub started: Option<f64>,
    /// What turns counts into temperatures, where the file has it.
    pub planck: Option<Planck>,
    /// Whether the frames are coloured pictures. Their pixels are then brightness, and not counts.
    pub false_colour: bool,
    /// Whether it is a video whose values a player stretches, since they have a limited range or an odd depth.
    pub is_stretched_in_players: bool,
}

impl Info {
    /// One whole frame, with nothing else known.
    pub fn new(format: Format, size: Size, sample: Sample) -> Self {
        Self {
            format,
            size,
            sample,
            frames: 1,
            missing_frames: 0,
            gaps: Vec::new(),
            fps: None,
            started: None,
            planck: None,
            false_colour: false,
            is_stretched_in_players: false,
        }
    }

    /// What to call its values.
    pub fn unit(&self) -> &'static str {
        if self.false_colour {
            "brightness"
        } else if self.sample.kind() == Kind::Float {
            "file units"
        } else {
            "counts"
        }
    }

    /// Takes a timeline's holes, and adds them to the missing frames.
    pub fn set_holes(&mut self, timeline: Option<Timeline>) {
        if let Some(timeline) = timeline {
            self.missing_frames = self.missing_frames.saturating_add(timeline.missing());
            self.gaps = timeline.holes;
        }
    }

    pub(crate) fn frame_bytes(&self) -> usize {
        self.size.pixels() * self.sample.bytes()
    }

    /// Takes the first believable of some frame rates.
    pub(crate) fn set_rate(&mut self, candidates: impl IntoIterator<Item = f64>) {
        self.fps = candidates.into_iter().find(|fps| BELIEVABLE_FPS.contains(fps));
    }
}
