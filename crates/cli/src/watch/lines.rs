//! The JSON Lines on standard output.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use weldscope::{AlarmKind, Notice, Totals, Verdict};

use crate::terminal;

/// The lines that are not the library's notices.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Line<'a> {
    Heartbeat {
        #[serde(flatten)]
        totals: &'a Totals,
        /// Since the last heartbeat.
        fps: f64,
        welding: bool,
        blind: Vec<AlarmKind>,
    },
    Saved {
        file: String,
        first_frame: usize,
        frames: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
    Summary {
        verdict: Verdict,
        #[serde(flatten)]
        totals: &'a Totals,
        ended: &'static str,
        bytes_left_over: usize,
        blind: Vec<AlarmKind>,
    },
}

#[derive(Serialize)]
struct Stamped<T> {
    #[serde(flatten)]
    line: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
}

fn append(text: &mut Vec<u8>, line: impl Serialize, is_stamped: bool) -> Result<()> {
    serde_json::to_writer(&mut *text, &Stamped { line, time: is_stamped.then(|| format!("{:.3}", Timestamp::now())) })?;
    text.push(b'\n');
    Ok(())
}

pub fn write(line: &Line<'_>) -> Result<()> {
    let mut text = Vec::new();
    append(&mut text, line, true)?;
    terminal::write(&text)
}

/// Windows have no time, so that equal frames give equal lines.
pub fn write_notices(notices: &[Notice]) -> Result<()> {
    let mut text = Vec::new();
    notices.iter().try_for_each(|notice| append(&mut text, notice, !matches!(notice, Notice::Window { .. })))?;
    if text.is_empty() { Ok(()) } else { terminal::write(&text) }
}
