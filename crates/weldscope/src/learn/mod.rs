//! Teaching from good welds, and training and evaluation on labelled ones.

mod habits;
#[cfg(feature = "train")]
pub mod study;
mod teaching;
mod welds;

pub use teaching::{Difference, OwnLimit, TeachOptions, Teaching, Unlike};
pub(crate) use welds::Welds;
