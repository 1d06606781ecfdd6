//! The files that an analysis gives, as bytes.

mod tables;
mod text;

pub use tables::{
    FEATURES_HEADER, SPATTERS_HEADER, features_rows, spatters_rows, summary_csv, text_cell, text_table, windows_csv,
};

#[cfg(feature = "train")]
pub(crate) use text::wrapped;

/// A value as indented JSON, with a final newline.
pub fn json(value: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).expect("outputs have only string keys");
    bytes.push(b'\n');
    bytes
}
