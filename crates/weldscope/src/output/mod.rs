//! All prose, CSV, JSON, HTML and pictures, and writing them safely.

#[cfg(feature = "native")]
pub(crate) mod batch;
mod calibration;
#[cfg(feature = "native")]
mod calibration_picture;
#[cfg(feature = "train")]
pub(crate) mod checkpoints;
#[cfg(feature = "native")]
mod clips;
mod findings;
#[cfg(feature = "native")]
mod folder_lock;
mod info;
#[cfg(feature = "native")]
mod interruption;
#[cfg(feature = "native")]
mod json_lines;
pub(crate) mod key_frames;
#[cfg(feature = "native")]
mod listing;
mod measurements;
mod model_description;
#[cfg(feature = "native")]
pub(crate) mod out_folder;
#[cfg(feature = "native")]
pub(crate) mod pending;
mod picture;
mod report;
mod results;
mod run;
mod sentences;
#[cfg(feature = "native")]
mod staging;
#[cfg(feature = "native")]
mod stored;
#[cfg(feature = "train")]
mod study;
mod tables;
mod taught_limits;
mod teaching;
mod text;
mod tracks;
mod view;

pub use calibration::{Calibrated, findings_lines, setup_toml};
#[cfg(feature = "native")]
pub use clips::Clips;
pub use info::Description;
#[cfg(feature = "native")]
pub use interruption::abandon_unfinished;
#[cfg(feature = "native")]
pub use json_lines::json_lines;
pub use key_frames::KeyFrame;
pub use model_description::ModelDescription;
#[cfg(feature = "native")]
pub use out_folder::{MovedAside, Unlisted};
#[cfg(feature = "native")]
pub use pending::{check_file, check_folder, save_model};
pub use picture::{Overlay, Picture};
pub use results::{Results, UsedSetup};
pub(crate) use run::today;
pub use run::{Given, GivenBy, Run};
pub use sentences::{features_notes, in_files};
#[cfg(feature = "train")]
pub use study::Section;
pub use tables::{FEATURES_HEADER, SPATTERS_HEADER, features_rows, spatters_rows};
pub use text::labelled;
pub use view::View;

/// A value as indented JSON, with a final newline.
pub fn json(value: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).expect("outputs have only string keys");
    bytes.push(b'\n');
    bytes
}
