pub mod analyze;
pub mod calibrate;
pub mod convert;
pub mod evaluate;
pub mod features;
pub mod info;
mod study;
pub mod teach;
pub mod train;
