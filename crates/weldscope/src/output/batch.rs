//! The folder of several inputs' results: a folder for each, and a list of all.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::pending::PendingFolder;
use super::report::page;
use super::tables::{text_cell, text_table};
use crate::error::Result;
use crate::input::InputSource;
use crate::input::files::file_name;
use crate::verdict::Summary;

const SUMMARY: &str = "summary.csv";
const INDEX: &str = "index.html";

/// One input's line in a batch's index and summary.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct BatchEntry {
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
            explanation: summary.explanation.to_string(),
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

/// Each input's stem, numbered where two would collide, even on a disk that ignores case.
pub(crate) fn folder_names(inputs: &[InputSource]) -> Vec<String> {
    let stem = |input: &InputSource| match input.path() {
        Some(folder) if folder.is_dir() => file_name(&folder.canonicalize().unwrap_or_default()),
        path => path.unwrap_or(input.name().as_ref()).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let mut stems: HashSet<String> = inputs.iter().map(|input| stem(input).to_lowercase()).collect();
    let mut taken: HashSet<String> = ["", ".", "..", SUMMARY, INDEX].map(String::from).into();
    let name = |input| {
        let stem = stem(input);
        if taken.insert(stem.to_lowercase()) {
            return stem;
        }
        (2..).map(|number| format!("{stem}-{number}")).find(|name| stems.insert(name.to_lowercase())).unwrap_or(stem)
    };
    inputs.iter().map(name).collect()
}

/// Writes the list of several inputs, unless none of them has results.
pub(crate) fn write_index(out: &Path, entries: &[BatchEntry], inputs: &[PathBuf]) -> Result<()> {
    if entries.len() < 2 || entries.iter().all(|entry| entry.folder.is_none()) {
        return Ok(());
    }
    let index = page("Reports", "summary.csv lists the verdicts.", &json!(entries), &weldscope_www::index_script());
    let mut folder = PendingFolder::new(out, inputs)?;
    folder.append(SUMMARY, &summary_csv(entries))?;
    folder.append(INDEX, &index)?;
    folder.finish()
}

fn summary_csv(entries: &[BatchEntry]) -> Vec<u8> {
    let row = |entry: &BatchEntry| {
        let texts =
            [&entry.name, entry.folder.as_deref().unwrap_or(""), &entry.verdict, &entry.explanation].map(text_cell);
        let counts =
            [entry.frames, entry.welds, entry.spatters].map(|count| count.map_or_else(String::new, |n| n.to_string()));
        texts.into_iter().chain(counts).collect()
    };
    text_table(["input", "folder", "verdict", "explanation", "frames", "welds", "spatters"], entries.iter().map(row))
}
