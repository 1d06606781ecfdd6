//! Judges a live stream: frames and the clock in, notices and the final verdict out, in constant memory.

mod blindness;
mod camera;
mod pace;
mod seams;
mod watch;

pub(crate) use blindness::Blindness;
pub use watch::{Ending, Watch};
