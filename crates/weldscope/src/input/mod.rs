//! Opens a path, a folder, a video, an array or a table of features, and says what is known about it.

mod description;
mod features_table;
#[cfg(feature = "native")]
pub(crate) mod files;
#[cfg(feature = "native")]
pub(crate) mod folder;
mod misfit;
pub(crate) mod own_files;
mod simulation;
mod source;
mod source_tag;
pub(crate) mod table;
#[cfg(feature = "native")]
mod unpacked;
#[cfg(feature = "native")]
mod video;

pub use description::{DetectionFacts, Gap, Input};
pub use features_table::read_features;
pub use misfit::{Misfit, Misfits};
pub use simulation::{Scene, Simulation};
pub use source::{Content, InputSource, Opened};
pub(crate) use source::{from_root, paths_of};
pub use source_tag::SourceTag;
