//! What ffprobe tells about a video without decoding it.

use std::path::Path;

use serde::Deserialize;

use super::tools::{complaint, not_started, tool};
use crate::error::Result;

const ENTRIES: &str = "format=format_name,nb_streams:stream=width,height,pix_fmt,color_range,nb_frames,time_base,duration_ts:packet=pts,dts,duration,flags";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    format: Container,
    streams: Vec<Stream>,
    packets: Vec<Packet>,
    pixel_formats: Vec<PixelFormat>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Container {
    pub format_name: String,
    pub nb_streams: usize,
}

/// Times are in units of its `time_base`, which is a fraction of a second such as `1/1000`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Stream {
    pub width: u64,
    pub height: u64,
    pix_fmt: String,
    /// `pc` for the full range.
    pub color_range: String,
    pub nb_frames: String,
    pub time_base: String,
    pub duration_ts: f64,
}

/// One stored frame.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Packet {
    /// When it is shown.
    pub pts: Option<f64>,
    /// When it is decoded.
    pub dts: Option<f64>,
    pub duration: f64,
    flags: String,
}

impl Packet {
    /// A video that was trimmed keeps the frames from which its first are decoded, and marks them to be discarded.
    pub fn is_shown(&self) -> bool {
        !self.flags.contains('D')
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PixelFormat {
    pub name: String,
    pub flags: PixelFlags,
    pub components: Vec<Component>,
}

/// Each is 0 or 1.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PixelFlags {
    pub rgb: u8,
    pub palette: u8,
}

#[derive(Deserialize)]
pub(super) struct Component {
    pub bit_depth: u32,
}

/// A file's first video stream.
pub(super) struct Probe {
    pub container: Container,
    pub stream: Stream,
    pub packets: Vec<Packet>,
    pub pixel_format: PixelFormat,
}

impl Probe {
    pub fn is_avi(&self) -> bool {
        self.container.format_name == "avi"
    }
}

pub(super) fn probe(path: &Path) -> Result<Probe> {
    // ffprobe gives the table of pixel formats in the same run, which is quicker than starting it twice.
    let query = ["-select_streams", "v:0", "-show_entries", ENTRIES, "-show_pixel_formats", "-of", "json=compact=1"];
    let output = tool("ffprobe", path)?.args(query).output().map_err(not_started)?;
    let Answer { format, streams, packets, pixel_formats } = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let stream = streams.into_iter().next().unwrap_or_default();
    let pixel_format = pixel_formats.into_iter().find(|known| known.name == stream.pix_fmt);
    let pixel_format = pixel_format.ok_or_else(|| complaint(&output.stderr))?;
    Ok(Probe { container: format, stream, packets, pixel_format })
}
