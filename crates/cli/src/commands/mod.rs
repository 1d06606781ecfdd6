//! Each command: its arguments into the library's job, and the result onto the terminal.

mod analyze;
mod convert;
mod learn;

pub use analyze::{analyze, demo, features};
pub use convert::{convert, info, simulate};
pub use learn::{calibrate, evaluate, teach, train};
