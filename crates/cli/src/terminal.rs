//! Results go to standard output, and progress and messages to standard error.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use weldscope::{Error, Listener, Progress, Result, Warning};

use crate::advice;

/// A bar shows only once its task has proved this long, so that quick ones do not flicker.
const QUIET: Duration = Duration::from_millis(300);
const BAR_STEPS: f64 = 1000.0;

/// Users' text without the characters that would steer a terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// Unlike `print!`, this does not panic on a closed pipe.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    let written = out.write_all(bytes).and_then(|()| out.flush());
    written.map_err(|error| Error::In("standard output".into(), Box::new(error.into())))
}

pub fn print(text: &str) -> Result<()> {
    clear_progress();
    write(format!("{}\n", printable(text)).as_bytes())
}

pub fn message(text: &str) {
    clear_progress();
    // There is nowhere left to report a failure.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

pub fn error(error: &Error) {
    message(&format!("error: {}", advice::message(error)));
}

/// What shows a job's progress and warnings.
pub fn progress() -> Progress {
    Progress::to(Terminal)
}

pub fn clear_progress() {
    *bar() = None;
}

struct Terminal;

impl Listener for Terminal {
    fn progress(&self, task: &str, share: f64) {
        let mut bar = bar();
        bar.take_if(|bar| bar.task != task);
        bar.get_or_insert_with(|| Bar::new(task)).set(share);
    }

    fn warning(&self, warning: &Warning) {
        message(&warning.to_string());
    }
}

fn bar() -> MutexGuard<'static, Option<Bar>> {
    static BAR: Mutex<Option<Bar>> = Mutex::new(None);
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It shows only on a terminal.
struct Bar {
    task: String,
    bar: ProgressBar,
    started: Instant,
}

impl Bar {
    fn new(task: &str) -> Self {
        let bar = ProgressBar::with_draw_target(Some(BAR_STEPS as u64), ProgressDrawTarget::hidden());
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left").expect("a valid template");
        Self { task: task.into(), bar: bar.with_style(style).with_message(printable(task)), started: Instant::now() }
    }

    fn set(&self, share: f64) {
        if self.bar.is_hidden() && self.started.elapsed() > QUIET {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position((share * BAR_STEPS) as u64);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
