//! Readers for thermal camera recordings.
//!
//! A reader does no I/O of its own. It asks a [`Source`] for byte ranges and decodes the slices that it is lent, so
//! the same code reads a file, a browser's `File` and a buffer, and memory does not grow with the recording.

mod error;
mod frame;
mod layout;
pub mod npy;
mod ptw;
mod recording;
mod source;
mod supply;

pub use error::{Error, Result};
pub use frame::{Encoding, Frame, Frames, Size};
pub use layout::{Format, Info, Sample};
pub use positioned_io::ReadAt;
pub use recording::{Part, Recording};
pub use source::{Buffer, Positioned, Source};
pub use supply::Supply;
