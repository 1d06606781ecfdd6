//! Readers for thermal camera recordings.
//!
//! A reader opens no file of its own. It asks a [`Source`] for byte ranges and decodes any frame from them, so the same
//! code reads a file, a browser's `File` and a buffer, and memory does not grow with the pixels of a recording.
//!
//! ```
//! use weldscope_frames::{Recording, Source};
//!
//! let mut recording = Recording::open(&Source::from(b"20,5;21,0\n22,5;99,0\n".to_vec()))?;
//! let frame = pollster::block_on(recording.frames(0..1))?.get(0);
//! assert_eq!(frame.encoding.value(frame.count(3).into()), 99.0);
//! # Ok::<(), weldscope_frames::Error>(())
//! ```

mod buffer;
mod colour;
pub mod delimited;
mod encoding;
mod error;
mod fields;
mod formats;
mod frame;
mod info;
mod layout;
mod recording;
mod sample;
mod size;
mod source;
mod span;
mod supply;
mod timeline;

pub use buffer::Buffer;
pub use colour::{Greyed, Planes};
pub use encoding::Encoding;
pub use error::{Error, Result};
pub use formats::npy::npy_header;
pub use formats::series::Member;
pub use frame::{Frame, Frames};
pub use info::{Format, Info, Planck};
pub use positioned_io::ReadAt;
pub use recording::{Part, Recording, evenly_spaced};
pub use sample::{Kind, Sample};
pub use size::Size;
pub use source::{Source, Stream};
pub use supply::{Supply, map_indexes};
pub use timeline::{Hole, Timeline};
