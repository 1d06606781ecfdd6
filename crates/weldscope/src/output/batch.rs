use serde::Serialize;

use super::{text_cell, text_table};
use crate::Summary;

/// One input's line in a batch's index and summary.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BatchEntry {
    name: String,
    folder: Option<String>,
    verdict: String,
    explanation: String,
    frames: Option<u64>,
    welds: Option<u64>,
    spatters: Option<u64>,
}

impl BatchEntry {
    /// An input whose results are in `folder`.
    pub fn judged(name: String, folder: String, summary: &Summary) -> Self {
        Self {
            name,
            folder: Some(folder),
            verdict: summary.verdict.to_string(),
            explanation: summary.explanation().into(),
            frames: Some(summary.frames as u64),
            welds: Some(summary.welds.len() as u64),
            spatters: Some(summary.spatters),
        }
    }

    /// An input that could not be read.
    pub fn failed(name: String, cause: String) -> Self {
        Self { name, verdict: "error".into(), explanation: cause, ..Self::default() }
    }
}

/// A batch's `summary.csv`.
pub fn summary_csv(entries: &[BatchEntry]) -> Vec<u8> {
    let row = |entry: &BatchEntry| {
        let texts =
            [&entry.name, entry.folder.as_deref().unwrap_or(""), &entry.verdict, &entry.explanation].map(text_cell);
        let counts =
            [entry.frames, entry.welds, entry.spatters].map(|count| count.map_or_else(String::new, |n| n.to_string()));
        texts.into_iter().chain(counts).collect()
    };
    text_table(["input", "folder", "verdict", "explanation", "frames", "welds", "spatters"], entries.iter().map(row))
}
