use std::fmt;

use serde_json::json;
use weldscope_frames::Info;

use crate::input::Misfit;

/// The holes that the text lists. The JSON has all.
const HOLES_LISTED: usize = 10;

/// What a recording holds.
#[derive(Clone, Debug)]
pub struct Description {
    /// Its format, size and rate.
    pub info: Info,
    /// The first frame's lowest and highest apparent temperature, where the file has its calibration.
    pub first_frame_apparent_celsius: Option<[f64; 2]>,
}

impl Description {
    /// As indented JSON.
    pub fn json(&self) -> Vec<u8> {
        let info = &self.info;
        super::json(&json!({
            "format": info.format.name(),
            "width": info.size.width(),
            "height": info.size.height(),
            "frames": info.frames,
            "fps": info.fps,
            "pixel": info.sample.to_string(),
            "missing_frames": info.missing_frames,
            "gaps": info.gaps,
            "false_colour": info.false_colour,
            "planck": info.planck,
            "first_frame_apparent_celsius": self.first_frame_apparent_celsius,
        }))
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = &self.info;
        let mut line = |name: &str, value: &dyn fmt::Display| writeln!(f, "{name:9}{value}");
        line("format", &info.format.name())?;
        line("width", &info.size.width())?;
        line("height", &info.size.height())?;
        line("frames", &info.frames)?;
        if info.missing_frames > 0 {
            line("missing", &format!("at least {}: it was cut off or has gaps", info.missing_frames))?;
        }
        for hole in info.gaps.iter().take(HOLES_LISTED) {
            line("gap", &format!("{} missing after frame {}", hole.missing, hole.after_frame))?;
        }
        if info.gaps.len() > HOLES_LISTED {
            line("gap", &format!("and {} more", info.gaps.len() - HOLES_LISTED))?;
        }
        line("fps", &info.fps.map_or("unknown".into(), |fps| format!("{fps:.2}")))?;
        line("pixel", &info.sample)?;
        if let Some([lo, hi]) = self.first_frame_apparent_celsius {
            line("frame 0", &format!("{lo:.1} to {hi:.1} °C, apparent (as a black body)"))?;
        }
        if info.false_colour {
            line("note", &Misfit::FalseColour)?;
        }
        Ok(())
    }
}
