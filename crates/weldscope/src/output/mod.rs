//! The files that an analysis gives, as bytes.

mod batch;
mod report;
mod tables;
mod text;
mod tracks;
mod view;

pub use batch::{BatchEntry, summary_csv};
pub use report::{KeyFrame, index_html, key_frames, report_html};
pub use tables::{FEATURES_HEADER, SPATTERS_HEADER, features_rows, spatters_rows, text_cell, text_table};
pub use text::labelled;
#[cfg(feature = "train")]
pub(crate) use text::wrapped;
pub use view::View;

use crate::Analysis;

/// The name and content of each of an analysis's files but `spatters.csv`, which is written batch by batch.
pub fn files(analysis: &Analysis, key_frames: &[KeyFrame], speed_mm_s: Option<f64>) -> [(&'static str, Vec<u8>); 5] {
    let rows = features_rows(0, &analysis.features, analysis.summary.input.origin.as_ref());
    [
        ("report.html", report_html(analysis, key_frames, speed_mm_s)),
        ("features.csv", [FEATURES_HEADER, &rows].concat()),
        ("windows.csv", tables::windows_csv(analysis)),
        ("tracks.csv", tracks::tracks_csv(analysis)),
        ("summary.json", json(&analysis.summary)),
    ]
}

/// A value as indented JSON, with a final newline.
pub fn json(value: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).expect("outputs have only string keys");
    bytes.push(b'\n');
    bytes
}
