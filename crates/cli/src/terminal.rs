//! Results go to standard output, and progress and messages to standard error.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Users' text without the characters that would steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Unlike `print!`, this does not panic on a closed pipe.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).context("standard output")
}

pub fn print(text: &str) -> Result<()> {
    write(format!("{}\n", printable(text)).as_bytes())
}

pub fn message(text: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// An error's text without the name of its file.
pub fn cause(error: &anyhow::Error) -> String {
    error.chain().skip(1).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

pub fn error(error: &anyhow::Error) {
    message(&format!("error: {error:#}"));
}

/// A bar that shows only on a terminal, and only once the work has proved long.
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Progress {
    const STEPS: f64 = 1000.0;
    const QUIET: Duration = Duration::from_millis(300);

    pub fn new(task: &str) -> Self {
        let bar = ProgressBar::with_draw_target(Some(Self::STEPS as u64), ProgressDrawTarget::hidden());
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left").expect("a valid template");
        Self { bar: bar.with_style(style).with_message(printable(task)), started: Instant::now() }
    }

    pub fn set(&self, share: f64) {
        if self.bar.is_hidden() && self.started.elapsed() > Self::QUIET {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position((share * Self::STEPS) as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
