//! Video, through the user's ffmpeg. It is decoded into a temporary file, since several passes follow.

mod losses;
mod pixels;
mod probe;
mod tools;

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::Stdio;

use weldscope_frames::{Format, Info, Size};

use self::pixels::Pixels;
use self::tools::{complaint, not_started, tool};
use super::unpacked::Unpacked;
use crate::error::{About, Error, Result};

/// One frame a second, so that with `-r 1` none is dropped or doubled, and the same range in and out, so that no value
/// is stretched. `-fps_mode` would need ffmpeg 5.1.
const FILTERS: &str = "setpts=N/TB,scale=in_range=full:out_range=full:flags=neighbor";
/// Enough of ffmpeg's messages for the first line.
const MESSAGE_BYTES: u64 = 1024;

pub(super) fn decode(path: &Path) -> Result<Unpacked> {
    let probe = probe::probe(path)?;
    let size = Size::new(probe.stream.width, probe.stream.height)?;
    let pixels = Pixels::like(&probe.pixel_format)?;
    // A video's rate is that of its playback, so none is given.
    let is_stretched_in_players = pixels.is_stretched_in_players(&probe.stream.color_range);
    let mut info = Info { frames: 0, is_stretched_in_players, ..Info::new(Format::Video, size, pixels.sample()) };

    let no_room = format!("its frames cannot be kept in {}", std::env::temp_dir().display());
    let (mut spool, mut messages) = (tempfile::tempfile().about(&no_room)?, tempfile::tempfile()?);
    let mut ffmpeg = tool("ffmpeg", path)?
        .args(["-map", "0:v:0", "-vf", FILTERS, "-r", "1", "-f", "rawvideo", "-pix_fmt", &pixels.name(), "-"])
        .stdout(Stdio::piped())
        .stderr(messages.try_clone()?)
        .spawn()
        .map_err(not_started)?;
    let mut decoded = ffmpeg.stdout.take().ok_or_else(|| Error::invalid("ffmpeg has no output"))?;
    let mut frame = vec![0; size.pixels() * pixels.bytes_a_pixel()];
    while decoded.read_exact(&mut frame).is_ok() {
        let grey = pixels.grey(&frame);
        spool.write_all(&grey.bytes).about(&no_room)?;
        info.false_colour |= grey.false_colour;
        info.frames += 1;
    }

    let (finished, mut said) = (ffmpeg.wait()?.success(), Vec::new());
    messages.rewind()?;
    messages.take(MESSAGE_BYTES).read_to_end(&mut said)?;
    if info.frames == 0 {
        return Err(complaint(&said));
    }
    losses::add(&probe, !finished || !said.is_empty(), &mut info);
    Unpacked::new(spool, info)
}
