//! Video, through the user's ffmpeg. It is decoded into a temporary file, since several passes follow.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use weldscope_frames::{Format, Greyed, Info, Sample, Size};

use super::unpacked::Unpacked;
use crate::error::{About, Error, Result};

/// The path is an argument of its own, and can name no other protocol or option.
fn tool(name: &str, path: &Path) -> Result<Command> {
    let mut url = OsString::from("file:");
    url.push(std::path::absolute(path)?);
    let mut command = Command::new(name);
    command.args(["-v", "error", "-protocol_whitelist", "file"]).stdin(Stdio::null());
    command.args((name == "ffmpeg").then_some("-noautorotate")).arg("-i").arg(url);
    Ok(command)
}

fn not_started(error: io::Error) -> Error {
    Error::Invalid(format!(
        "this is a video, which needs ffmpeg and ffprobe on the PATH, from ffmpeg.org or your package manager ({error})"
    ))
}

fn complaint(messages: &[u8]) -> Error {
    Error::Invalid(format!(
        "ffmpeg cannot read this video: {}",
        String::from_utf8_lossy(messages).lines().next().unwrap_or("it has no frames")
    ))
}

pub(super) fn decode(path: &Path) -> Result<Unpacked> {
    let query = ["-select_streams", "v:0", "-show_entries", "stream=width,height,pix_fmt,nb_frames", "-of", "json"];
    let probed = tool("ffprobe", path)?.args(query).output().map_err(not_started)?;
    let stream = &serde_json::from_slice::<serde_json::Value>(&probed.stdout).unwrap_or_default()["streams"][0];
    let stored = stream["pix_fmt"].as_str().ok_or_else(|| complaint(&probed.stderr))?;
    let size = Size::new(stream["width"].as_u64().unwrap_or(0), stream["height"].as_u64().unwrap_or(0))?;
    // Grey stays at its own depth, so that its values are not scaled.
    let is_deep = ["9", "10", "12", "14", "16", "32", "48", "64"]
        .iter()
        .any(|bits| stored.contains(&format!("{bits}le")) || stored.contains(&format!("{bits}be")));
    if stored.starts_with("grayf") {
        return Err(Error::invalid("the video holds floats; export its frames as TIFF"));
    }
    let (pixel_format, channels) = match (stored.starts_with("gray"), is_deep) {
        (true, _) => (stored.replace("be", "le"), 1),
        (false, true) => ("rgb48le".into(), 3),
        (false, false) => ("rgb24".into(), 3),
    };
    // A video's rate is that of its playback, so none is given.
    let mut info = Info::new(Format::Video, size, if is_deep { Sample::U16 } else { Sample::U8 });

    let no_room = format!("its frames cannot be kept in {}", std::env::temp_dir().display());
    let (mut spool, mut messages) = (tempfile::tempfile().about(&no_room)?, tempfile::tempfile()?);
    // One frame a second in and out, so that none is dropped or doubled.
    let output = ["-map", "0:v:0", "-vf", "setpts=N/TB", "-r", "1", "-f", "rawvideo", "-pix_fmt", &pixel_format, "-"];
    let mut ffmpeg = tool("ffmpeg", path)?
        .args(output)
        .stdout(Stdio::piped())
        .stderr(messages.try_clone()?)
        .spawn()
        .map_err(not_started)?;
    let (mut decoded, mut frames) = (ffmpeg.stdout.take().ok_or_else(|| Error::invalid("ffmpeg has no output"))?, 0);
    let mut frame = vec![0; size.pixels() * channels * info.sample.bytes()];
    while decoded.read_exact(&mut frame).is_ok() {
        let grey = Greyed::new(frame.clone(), channels, info.sample.bytes(), false);
        spool.write_all(&grey.bytes).about(&no_room)?;
        (info.false_colour, frames) = (info.false_colour | grey.false_colour, frames + 1);
    }

    let (finished, mut said) = (ffmpeg.wait()?.success(), Vec::new());
    messages.rewind()?;
    messages.take(1024).read_to_end(&mut said)?;
    if frames == 0 {
        return Err(complaint(&said));
    }
    let listed: u64 = stream["nb_frames"].as_str().and_then(|count| count.parse().ok()).unwrap_or(0);
    info.missing_frames = listed.saturating_sub(frames).max(u64::from(!finished || !said.is_empty()));
    Unpacked::new(spool, info)
}
