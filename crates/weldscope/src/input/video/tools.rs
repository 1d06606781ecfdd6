//! Starts ffmpeg and ffprobe, and words their failures.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Error, Result};

/// The path is an argument of its own, and can name no other protocol or option.
pub(super) fn tool(name: &str, path: &Path) -> Result<Command> {
    let mut url = OsString::from("file:");
    url.push(std::path::absolute(path)?);
    let mut command = Command::new(name);
    command.args(["-v", "error", "-protocol_whitelist", "file"]).stdin(Stdio::null());
    command.args((name == "ffmpeg").then_some("-noautorotate")).arg("-i").arg(url);
    Ok(command)
}

pub(super) fn not_started(error: io::Error) -> Error {
    Error::Invalid(format!(
        "this is a video, which needs ffmpeg and ffprobe on the PATH, from ffmpeg.org or your package manager ({error})"
    ))
}

pub(super) fn complaint(messages: &[u8]) -> Error {
    Error::Invalid(format!(
        "ffmpeg cannot read this video: {}",
        String::from_utf8_lossy(messages).lines().next().unwrap_or("it has no frames")
    ))
}
