//! Teaching from good welds, and training and evaluation on labelled ones.

#[cfg(feature = "train")]
pub mod study;
mod teaching;
mod welds;

pub use teaching::{Teaching, Unlike};
pub(crate) use welds::Welds;
